"""Which codes each edit applies to. The table is drawn from the Medicare Code Editor.

It ships with the package, so that the edits and the order of the codes are the same with or
without the `claims` extra. `python -m dxlens_training.icd.edit_table` writes it anew.
"""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("edit_table.tsv")


class Ages(NamedTuple):
    """In whole years, both ends included."""

    youngest: int
    oldest: int
    patients: str


# The editor's own bands. It has no age above 124.
EDITOR_AGES = {
    "newborn": Ages(0, 0, "newborns and infants under 1"),
    "pediatric": Ages(0, 17, "patients under 18"),
    "maternity": Ages(9, 64, "patients of 9 to 64"),
    "adult": Ages(15, 999, "patients of 15 and over"),
}
# The tabular list's note under Z68 is stricter than the editor.
_ADULT_BMI = Ages(20, 999, "patients of 20 and over; younger ones get a percentile, Z68.5")
_CHILD_BMI = Ages(2, 19, "patients of 2 to 19")


def is_manifestation(code: str) -> bool:
    """Whether an ICD-10-CM code must follow the code of its underlying disease."""
    return "manifestation" in _edits_of(code)


def is_external_cause(code: str) -> bool:
    return code.startswith(("V", "W", "X", "Y"))


def is_unacceptable_principal(code: str) -> bool:
    """Whether it may not be an inpatient's principal diagnosis, for any of the editor's reasons."""
    return "unacceptable" in _edits_of(code) or is_manifestation(code) or is_external_cause(code)


def sex_for(code: str) -> str | None:
    """`female` or `male`, if the code is for one sex."""
    edits = _edits_of(code)
    return "female" if "female" in edits else "male" if "male" in edits else None


def ages_for(code: str) -> Ages | None:
    if code.startswith("Z68."):
        return _CHILD_BMI if code.startswith("Z68.5") else _ADULT_BMI
    return next((EDITOR_AGES[edit] for edit in _edits_of(code) if edit in EDITOR_AGES), None)


def prefixes_of(code: str) -> list[str]:
    return [code[:length] for length in range(1, len(code) + 1)]


@lru_cache(maxsize=1 << 14)
def _edits_of(code: str) -> tuple[str, ...]:
    table = _table()
    return tuple(edit for prefix in prefixes_of(code) for edit in table.get(prefix, ()))


@cache
def _table() -> dict[str, list[str]]:
    edits = defaultdict(list)
    for row in TABLE.read_text().splitlines():
        if not row.startswith("#"):
            edit, prefixes = row.split("\t")
            for prefix in prefixes.split():
                edits[prefix].append(edit)
    return dict(edits)
