"""What a table's cells say of a patient or a stay. No error repeats a cell."""

import datetime
import re

from dxlens.api.facts import Setting, Sex
from dxlens.errors import InvalidInputError

# What databases, pandas, R and Excel write for an empty cell. "None" may well be a class.
_NO_VALUE = {"", "nan", "nat", "na", "n/a", "#n/a", "null", "<na>", "\\n"}

# A year comes first, since 01/02/2026 is another day in each country. A time may follow.
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))(?:[T ].*|\d{4,6}\b.*)?")
_AGE = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?(?:y|yo|yrs?|years?)?", re.IGNORECASE)
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(["f", "female", "woman"], "female"),
    **dict.fromkeys(["m", "male", "man"], "male"),
    **dict.fromkeys(["o", "x", "other"], "other"),
    **dict.fromkeys(["u", "unk", "unknown"], "unknown"),
}
_SETTINGS: dict[str, Setting] = {
    **dict.fromkeys(["inpatient", "ip", "i"], "inpatient"),
    **dict.fromkeys(["outpatient", "op", "o", "emergency", "observation"], "outpatient"),
}
_BETWEEN_CODES = re.compile(r"""[\s,;|'"\[\]{}]+""")


def value_of(cell: str) -> str:
    value = " ".join(cell.split())
    return "" if value.casefold() in _NO_VALUE else value


def parse_date(cell: str) -> str:
    if match := _DATE.fullmatch(cell):
        try:
            return datetime.date(*map(int, filter(None, match.groups()))).isoformat()
        except ValueError:
            pass
    raise InvalidInputError("must be a date with the year first, as in 2026-11-07")


def parse_age(cell: str) -> float:
    if match := _AGE.fullmatch(cell):
        return float(match[1].replace(",", "."))
    raise InvalidInputError("must be a number of years")


def parse_sex(cell: str) -> Sex:
    if sex := _SEXES.get(cell.casefold()):
        return sex
    raise InvalidInputError("must be female, male, other or unknown, or the first letter of one")


def parse_setting(cell: str) -> Setting:
    if setting := _SETTINGS.get(cell.casefold()):
        return setting
    raise InvalidInputError("must be inpatient or outpatient")


def parse_codes(cell: str) -> list[str]:
    return [code for code in _BETWEEN_CODES.split(cell) if code]


def parse_identifier(cell: str) -> str:
    """pandas writes 12.0 for 12 in a column that has an empty cell."""
    return cell.removesuffix(".0") if cell.removesuffix(".0").isdigit() else cell


def parse_whole_number(cell: str) -> int:
    if re.fullmatch(r"[0-9]{1,9}(\.0)?", cell):
        return int(float(cell))
    raise InvalidInputError("must be a whole number")


def parse_number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        raise InvalidInputError("must be a number") from None
