"""The built-in tables that a user's rows cannot extend, as the rules are written around them."""

import csv

from dxlens.terminology.tables import BUILT_IN


def read_fixed(pattern: str) -> list[dict[str, str]]:
    """The rows of every table whose name fits, such as "details*.tsv"."""
    rows: list[dict[str, str]] = []
    for path in sorted((BUILT_IN / "fixed").glob(pattern)):
        with path.open(encoding="utf-8", newline="") as table:
            rows += csv.DictReader(table, delimiter="\t", restval="", quoting=csv.QUOTE_NONE)
    return rows
