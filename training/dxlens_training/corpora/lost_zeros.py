"""ICD-9 codes that lost their zeros to a spreadsheet and now look like other codes."""

import re
from collections.abc import Collection

from dxlens.errors import InvalidInputError
from dxlens.io.rows import Numeric
from dxlens.terminology.spelling import normalise_code
from dxlens_training.corpora.raw import RawRecord

_NUMBER = re.compile(r"\d{3}(\.?\d{1,2})?", re.ASCII)
_LOSABLE_ZERO = re.compile(r"^0|\.\d?0$")


def check_zeros(raw_records: list[RawRecord]) -> None:
    """Refuse a code such as 389, which was 038.9 and is now a kind of hearing loss.

    A cell of type number is suspect if it could stand for another billable code. Text is suspect
    if it is no billable code either, among full codes of which none has kept such a zero.
    """
    first_places = {
        (label, isinstance(label, Numeric)): raw.place
        for raw in reversed(raw_records)
        for label in raw.labels
        if _NUMBER.fullmatch(label)
    }
    codes = {code for code, _ in first_places}
    texts_suspect = not any(map(_LOSABLE_ZERO.search, codes)) and any(len(c) > 3 for c in codes)
    suspects = {key: place for key, place in first_places.items() if key[1] or texts_suspect}
    if not suspects:
        return

    from dxlens_training.icd.code_sets import icd9_entries

    billable = {code for code, known in icd9_entries().items() if known.billable}
    for (code, is_number), place in sorted(suspects.items()):
        originals = _originals(code, billable)
        if originals and (is_number or normalise_code(code, 9) not in billable):
            raise InvalidInputError(
                f"{place}: {code} may be {' or '.join(originals)} with its zeros lost, as when a "
                "spreadsheet reads codes as numbers. Export the codes again, as text."
            )


def _originals(code: str, billable: Collection[str]) -> list[str]:
    """The other billable codes that read as the same number."""
    endings = ("0",) if "." in code else (".0", ".00")
    spellings = ["0" + code, "00" + code, *(code + ending for ending in endings)]
    codes = (normalise_code(spelling, 9) for spelling in spellings if _NUMBER.fullmatch(spelling))
    return [original for original in codes if original in billable]
