#!/usr/bin/env python3
"""Run sketchlet's distinct, top or quantiles over a column of CSV or Parquet, on Spark.

Each partition is piped through the command, and the sketches are merged as a tree. The executors
need the driver's operating system and CPU, and like it `pyspark[sql]`, which brings pyarrow and
pandas. Options after `--` go to the command.

  spark-submit --master yarn sketchlet_spark.py top visits.parquet -c page -- -k 20

In a program, call `sketch` on any DataFrame, or `sketch_csv` on files.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from py4j.protocol import Py4JJavaError
from pyspark import SparkFiles, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql.types import AtomicType, BinaryType, DataType, FractionalType, IntegralType

Batches = Iterator[pa.RecordBatch]
Pieces = Iterable[bytes | pa.Buffer]

NO_CONNECT = (
    "Spark Connect cannot ship a program to the executors; use a classic session, as "
    "`spark-submit --master URL` starts when SPARK_REMOTE and --remote are not set"
)
# The command's exit statuses for bad data and for a wrong call. Any other is worth a retry.
REFUSING = (1, 2)
WRAPPERS = ("Job aborted", "Exception thrown in awaitResult")
LARGER_THAN_ANY_FILE = 1 << 44
LONGEST_HEAD = 1 << 20


class Sketch(NamedTuple):
    """What `--save` writes, and the number of rows left out for a null or empty value."""

    saved: bytes
    skipped: int


class Refused(Exception):
    """The command or the job refused its arguments or its data, or Spark could not read them."""


class _Outcome(NamedTuple):
    """A task returns its refusal. Raised, it would be retried and then wrapped in a Java trace."""

    saved: bytes = b""
    skipped: int = 0
    refusal: str = ""


def sketch(
    frame: DataFrame,
    command: str,
    *columns: str,
    weight: str | None = None,
    by: Sequence[str] = (),
    options: Sequence[str] = (),
    program: str = "sketchlet",
) -> Sketch:
    """Run `sketchlet COMMAND OPTIONS` over `columns` of a DataFrame, and return a `Sketch`.

    `weight` names a column and `by` lists some, as the command's --weight and --by do.
    """
    _refuse_connect(frame)
    roles = _roles("--field", columns, by, weight)
    cells = [_column(frame, name) for _, name in roles]
    table = frame.select(*(_as_bytes(frame, cell).alias(f"c{i}") for i, cell in enumerate(cells)))

    arguments = [command, *options, "--delimiter=,", "--quotes", "--line-ends=lf"]
    arguments += [f"{role}={field}" for field, (role, _) in enumerate(roles, start=2)]
    known = _known(options)
    arguments += [] if known.allow_nul else ["--allow-nul"]
    if known.format == "datasketches" and not known.key_type and len(columns) == 1:
        # Spark's own aggregate hashes an integer's bytes, and not its text.
        if isinstance(_type_of(frame, cells[0]), IntegralType):
            arguments.append("--key-type=int")
    numbers = [*(columns if command == "quantiles" else ()), *([weight] if weight else ())]
    for name in numbers if known.decimal == "comma" else ():
        if isinstance(_type_of(frame, _column(frame, name)), FractionalType):
            raise Refused(f"--decimal comma is for text, and the column {name!r} holds numbers")
    with _plain_errors():
        return _merge_partitions(table, _build_rows, _ship(frame.sparkSession, program), arguments)


def sketch_csv(
    spark: SparkSession,
    paths: Sequence[str],
    command: str,
    *columns: str,
    weight: str | None = None,
    by: Sequence[str] = (),
    options: Sequence[str] = (),
    program: str = "sketchlet",
    single_line: bool = False,
) -> Sketch:
    """As `sketch`, over files with a header. Spark only carries their bytes to the command.

    `single_line` promises that no cell holds a line end, so that large files can be split.
    """
    _refuse_connect(spark)
    arguments = [command, *options]
    for role, name in _roles("--column", columns, by, weight):
        arguments.append(role + "=" + name.replace(",", "\\,"))
    with _plain_errors():
        program = _ship(spark, program)
        if single_line:
            with _lines(spark, paths, may_split=True) as lines:
                heads = _heads(lines, _known(options).header_line)
                if all(_is_header(program, arguments, head) for head in set(heads.values())):
                    return _merge_partitions(lines, partial(_build_file, heads), program, arguments)
        with _lines(spark, paths, may_split=False) as lines:
            return _merge_partitions(lines, partial(_build_file, {}), program, arguments)


def _refuse_connect(frame_or_session: DataFrame | SparkSession) -> None:
    if type(frame_or_session).__module__.startswith("pyspark.sql.connect"):
        raise Refused(NO_CONNECT)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Turn Spark's failure into its causes. The trace stays in the exception's `__cause__`."""
    try:
        yield
    except Py4JJavaError as error:
        causes = [error.java_exception]
        while (cause := causes[-1].getCause()) is not None:
            causes.append(cause)
        said = [(cause.getMessage() or cause.toString()).strip() for cause in causes]
        # These wrappers only repeat their cause, and Python's trace ends with its message.
        said = [text for text in said if not text.startswith(WRAPPERS)] or said
        lines = [text.splitlines()[-1 if "Traceback" in text else 0] for text in said]
        raise Refused(": ".join(dict.fromkeys(lines))) from error
    except PySparkException as error:
        raise Refused(str(error).strip().partition("\n\tat ")[0]) from error


def _roles(
    key_role: str, columns: Sequence[str], by: Sequence[str], weight: str | None
) -> list[tuple[str, str]]:
    roles = [(key_role, name) for name in columns] + [("--by", name) for name in by]
    return roles + ([("--weight", weight)] if weight else [])


def _known(options: Sequence[str]) -> argparse.Namespace:
    """Those of the command's options that the job has to know."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("--format", "--key-type", "--decimal"):
        parser.add_argument(name)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--header-line", type=int, default=1)
    parser.add_argument("--allow-nul", action="store_true")
    return parser.parse_known_args(options)[0]


def _find(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise Refused(f"cannot find the program {program}; name its path with --program")
    return os.path.abspath(path)


def _ship(spark: SparkSession, program: str) -> str:
    program = _find(program)
    spark.sparkContext.addFile(program)
    spark.sparkContext.addPyFile(__file__)
    return program


def _column(frame: DataFrame, name: str) -> Column:
    if name not in frame.columns:
        raise Refused(f"there is no column {name!r}; there are {', '.join(frame.columns)}")
    if frame.columns.count(name) > 1:
        raise Refused(f"several columns are named {name!r}")
    column = frame["`" + name.replace("`", "``") + "`"]
    if not isinstance(_type_of(frame, column), AtomicType):
        raise Refused(f"the column {name!r} does not hold single values")
    return column


def _type_of(frame: DataFrame, column: Column) -> DataType:
    return frame.select(column).schema[0].dataType


def _as_bytes(frame: DataFrame, column: Column) -> Column:
    is_binary = isinstance(_type_of(frame, column), BinaryType)
    return column if is_binary else column.cast("string").cast("binary")


def _binary(text: bytes) -> pa.Scalar:
    return pa.scalar(text, pa.large_binary())


def _joined(values: pa.Array, separator: bytes) -> pa.Buffer:
    whole = pa.LargeListArray.from_arrays([0, len(values)], values.cast(pa.large_binary()))
    return pc.binary_join(whole, _binary(separator))[0].as_buffer()


def _quoted_records(batch: pa.RecordBatch) -> pa.Buffer:
    """CSV with every cell in quotes. Arrow's own writer refuses bytes that are not UTF-8.

    A constant first field keeps a row of empty cells from passing for a blank line, uncounted.
    """
    cells = [pc.fill_null(cell.cast(pa.large_binary()), _binary(b"")) for cell in batch.columns]
    cells = [pc.replace_substring(cell, '"', '""') for cell in cells]
    records = pc.binary_join_element_wise(*cells, _binary(b'","'))
    records = pc.binary_join_element_wise(_binary(b'r,"'), records, _binary(b'"\n'), _binary(b""))
    return _joined(records, b"")


def _build_rows(program: str, arguments: list[str], batches: Batches) -> _Outcome:
    # A line number would be that of a partition's text, which the user never sees.
    built = _build(program, arguments, map(_quoted_records, batches))[0]
    return built._replace(refusal=re.sub(r"^standard input: (line \d+: )?", "", built.refusal))


@contextmanager
def _lines(spark: SparkSession, paths: Sequence[str], may_split: bool) -> Iterator[DataFrame]:
    """The bytes between the files' line feeds, with one file or part of one in each partition."""
    names = ["spark.sql.files.maxPartitionBytes", "spark.sql.files.openCostInBytes"]
    before = [spark.conf.get(name) for name in names]
    try:
        for name in names:
            spark.conf.set(name, before[0] if may_split else LARGER_THAN_ANY_FILE)
        yield spark.read.text(list(paths), lineSep="\n").selectExpr(
            "cast(value as binary) as line",
            "_metadata.file_path as path",
            "_metadata.file_size as size",
            "_metadata.file_block_start as start",
            "_metadata.file_block_length as length",
        )
    finally:
        for name, value in zip(names, before, strict=True):
            spark.conf.set(name, value)


def _heads(lines: DataFrame, header_line: int) -> dict[str, bytes]:
    """The lines up to the header, of each file that is split."""

    def first_lines(batches: Batches) -> Batches:
        if (batch := next(batches, None)) is not None:
            head = _joined(batch["line"][:header_line], b"\n").to_pybytes()[:LONGEST_HEAD]
            yield pa.RecordBatch.from_pylist([{"path": batch["path"][0].as_py(), "head": head}])

    firsts = lines.where("start = 0 and length < size")
    found = firsts.mapInArrow(first_lines, "path string, head binary").collect()
    return {path: bytes(head) + b"\n" for path, head in found}


def _is_header(program: str, arguments: list[str], head: bytes) -> bool:
    """Whether `head` can stand above each part of its file. UTF-16 is not cut at a byte."""
    built, remarks = _build(program, arguments, [head])
    return not built.refusal and "no records" in remarks and b"\0" not in head


def _build_file(
    heads: dict[str, bytes], program: str, arguments: list[str], batches: Batches
) -> _Outcome:
    if (first := next(batches, None)) is None:
        return _build(program, arguments, [])[0]
    path, size, start = (first[name][0].as_py() for name in ("path", "size", "start"))

    def pieces() -> Pieces:
        yield heads[path] if start else b""
        fed = 0
        for number, batch in enumerate(chain([first], batches)):
            for piece in (b"\n" if number else b"", _joined(batch["line"], b"\n")):
                fed += len(piece)
                yield piece
        # Spark does not say whether a line feed came last. Only UTF-16 minds, and its size is even.
        if fed + 1 == size or (fed != size and fed % 2):
            yield b"\n"

    built, remarks = _build(program, arguments, pieces())
    if path in heads and "further header" in remarks:
        return _Outcome(refusal=f"{path}: its columns change, so leave out --single-line")
    place = f"{path}, counting from its header and then byte {start}" if start else path
    return built._replace(refusal=built.refusal.replace("standard input", place, 1))


def _run(program: str, arguments: list[str], pieces: Pieces) -> tuple[_Outcome, str]:
    """Feed `pieces` to the command, and return its output or refusal, and its remarks."""
    # The top of the tree is merged on the driver, and all else on the executors.
    program = SparkFiles.get(os.path.basename(program)) if TaskContext.get() else program
    with tempfile.TemporaryFile() as remarks:
        process = subprocess.Popen(
            [program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=remarks
        )
        try:
            # A command that stops reading has a reason, which is reported below.
            with suppress(BrokenPipeError):
                process.stdin.writelines(pieces)
        except BaseException:
            process.kill()
            raise
        finally:
            output, _ = process.communicate()
        remarks.seek(0)
        said = remarks.read().decode(errors="replace").strip().removeprefix("sketchlet: ")
    if process.returncode in REFUSING and said:
        return _Outcome(refusal=said), ""
    if process.returncode != 0:
        raise Refused(f"{program} ended with status {process.returncode} {said}")
    return _Outcome(output), said


def _build(program: str, arguments: list[str], pieces: Pieces) -> tuple[_Outcome, str]:
    built, remarks = _run(program, [*arguments, "--save=-"], pieces)
    skipped = re.search(r"skipped ([\d,]+) record", remarks)
    return built._replace(skipped=int(skipped[1].replace(",", "")) if skipped else 0), remarks


def _merge(program: str, seed: str, ours: _Outcome, theirs: _Outcome) -> _Outcome:
    if refusals := [outcome.refusal for outcome in (ours, theirs) if outcome.refusal]:
        return _Outcome(refusal=min(refusals))
    merged, _ = _build(program, ["merge", "-", f"--seed={seed}"], [ours.saved, theirs.saved])
    return merged._replace(skipped=ours.skipped + theirs.skipped)


def _merge_partitions(
    frame: DataFrame,
    build: Callable[[str, list[str], Batches], _Outcome],
    program: str,
    arguments: list[str],
) -> Sketch:
    def task(batches: Batches) -> Batches:
        # An attempt's only effect is the row that it returns, so a retry counts nothing twice.
        yield pa.RecordBatch.from_pylist([build(program, arguments, batches)._asdict()])

    # A wrong option fails here, before any input is read.
    outcome, _ = _build(program, arguments, [])
    if not outcome.refusal:
        parts = frame.mapInArrow(task, "saved binary, skipped long, refusal string").rdd
        if parts.getNumPartitions() > 0:
            outcome = parts.treeReduce(partial(_merge, program, _known(arguments).seed))
    if outcome.refusal:
        raise Refused(outcome.refusal)
    return Sketch(bytes(outcome.saved), outcome.skipped)


def _parse(argv: list[str]) -> argparse.Namespace:
    end = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("command", choices=["distinct", "top", "quantiles"])
    add("paths", nargs="+", metavar="PATH", help="files or folders, wherever Spark can read")
    add("-c", "--column", action="append", required=True, help="the key; repeat it for several")
    add("--weight", metavar="COLUMN", help="count each row as the number in this column")
    add("--by", action="append", default=[], metavar="COLUMN", help="one answer for each value")
    add("--save", type=Path, metavar="FILE", help="save the sketch on the driver")
    add("--json", action="store_true", help="print JSON, with the bounds")
    add("--input-format", choices=["csv", "parquet"], help="default: as the paths end")
    add("-d", "--delimiter", metavar="CHAR", help="default: found in the header")
    add("--single-line", action="store_true", help="no cell holds a line end: split large files")
    add("--master", metavar="URL", help="default: spark-submit's")
    add("--program", default="sketchlet", metavar="PATH", help="the binary to ship")
    add("--log-level", default="OFF", metavar="LEVEL", help="Spark's, such as WARN for its traces")
    job = parser.parse_args(argv[:end])
    job.options = argv[end + 1 :]
    if job.save and not job.save.parent.is_dir():
        parser.error(f"cannot save in {job.save.parent}, which is not a folder")
    if job.input_format is None:
        suffixes = {suffix for path in job.paths for suffix in Path(path).suffixes}
        if (".parquet" in suffixes) == bool(suffixes & {".csv", ".tsv"}):
            parser.error("the names do not say whether this is CSV or Parquet; pass --input-format")
        job.input_format = "parquet" if ".parquet" in suffixes else "csv"
    return job


def _sketch_paths(job: argparse.Namespace) -> Sketch:
    if "SPARK_REMOTE" in os.environ or (job.master or "").startswith("sc://"):
        raise Refused(NO_CONNECT)
    shared = {"weight": job.weight, "by": job.by, "program": _find(job.program)}
    builder = SparkSession.builder.appName(f"sketchlet {job.command}")
    with _plain_errors():
        spark = (builder.master(job.master) if job.master else builder).getOrCreate()
        _refuse_connect(spark)
        spark.sparkContext.setLogLevel(job.log_level)
        if job.input_format == "parquet":
            frame = spark.read.parquet(*job.paths)
            return sketch(frame, job.command, *job.column, options=job.options, **shared)
    shared["options"] = job.options + ([f"--delimiter={job.delimiter}"] if job.delimiter else [])
    shared["single_line"] = job.single_line
    return sketch_csv(spark, job.paths, job.command, *job.column, **shared)


def main(argv: list[str]) -> int:
    job = _parse(argv)
    try:
        built = _sketch_paths(job)
    except (Refused, OSError) as error:
        sys.exit(f"sketchlet_spark: {error}")
    if built.skipped:
        print(f"sketchlet_spark: rows with an empty value: {built.skipped}", file=sys.stderr)
    # The command prints and saves, so its rules for replacing a file hold here too.
    call = [_find(job.program), "merge", "-", f"--seed={_known(job.options).seed}"]
    call += ["--json"] * job.json + ([f"--save={job.save}"] if job.save else [])
    return subprocess.run(call, input=built.saved, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
