"""Rewrites the src/lib.rs of a scratch checkout as one small test crate.

Usage: one_crate.py MODULE TEST...

Compiling is most of what a mutant costs. So the library keeps only the modules that MODULE and
the named test files reach, and those files become its unit tests.
"""

import re
import sys
from pathlib import Path

ITEM = re.compile(r"(?:#\[cfg\([^\]]*\]\n)?(?:pub )?(?:mod|use) (\w+)([^;]*);\n")
UNIT_TESTS = re.compile(r"#\[cfg\(test\)\](?=\s+(?:mod )?tests\b)")
LOOM_MODELS = re.compile(r"#\[cfg\(.*\)\](?=\n.*mod loom_models;)")
NEVER = "#[cfg(any())]"


def code_in(stem: Path) -> str:
    """The code, without comments, of the file or folder that `stem` names."""
    files = [stem.with_suffix(".rs"), *stem.rglob("*.rs")]
    text = "".join(file.read_text() for file in files if file.exists())
    return re.sub(r"//.*", "", text)


def reached(code: str, homes: dict[str, str]) -> set[str]:
    """The modules that `code` imports from, directly or through others."""
    found: set[str] = set()
    pending = [code]
    while pending:
        paths = re.findall(r"\b(?:crate|sketchlet)::(\{[^;]*|\w+)", pending.pop())
        names = re.findall(r"\w+", " ".join(paths))
        new = {homes[name] for name in names if name in homes} - found
        found |= new
        pending += [code_in(Path("src", module)) for module in new]
    return found


def as_unit_tests(test: str) -> str:
    root = Path("tests", f"{test}.rs")
    if not root.exists():
        root = Path("tests", test, "main.rs")
        for file in root.parent.glob("*.rs"):
            file.write_text(file.read_text().replace("crate::", f"crate::{test}_tests::"))
    return f'#[cfg(test)]\n#[path = "../{root}"]\nmod {test}_tests;\n'


def keep_only_unit_tests_of(module: str) -> None:
    for file in Path("src").rglob("*.rs"):
        code = LOOM_MODELS.sub(NEVER, file.read_text())
        is_inside = file.parts[1].removesuffix(".rs") == module
        file.write_text(code if is_inside else UNIT_TESTS.sub(NEVER, code))


def main(module: str, tests: list[str]) -> None:
    keep_only_unit_tests_of(module)
    library = Path("src/lib.rs")
    items = list(ITEM.finditer(library.read_text()))
    homes = {name: item[1] for item in items for name in re.findall(r"\w+", item[1] + item[2])}
    users = "".join(code_in(Path("tests", test)) for test in ["common", *tests])
    kept = reached(f"crate::{module};{users}", homes)
    library.write_text(
        "extern crate alloc;\nextern crate self as sketchlet;\n"
        + "".join(item[0] for item in items if item[1] in kept)
        + "".join(map(as_unit_tests, tests))
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
