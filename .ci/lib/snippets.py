"""Reads the fenced blocks of the manual, for the checks that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def snippets(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
