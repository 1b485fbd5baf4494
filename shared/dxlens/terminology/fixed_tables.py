"""The built-in tables that a user's rows cannot extend, as the rules are written around them."""

import csv

from dxlens.terminology.tables import BUILT_IN


def read_fixed(name: str) -> list[dict[str, str]]:
    with (BUILT_IN / "fixed" / name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))
