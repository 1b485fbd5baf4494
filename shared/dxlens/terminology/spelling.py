"""The one spelling of an ICD code: capitals, every zero, and the dot in its place."""

import re

from dxlens.errors import InvalidInputError

# Category, then subdivision. ICD-9 E codes alone have a category of four characters.
_SHAPES = {
    9: re.compile(r"(E[0-9]{3}(?=\.?[0-9]?$)|V[0-9]{2}|[0-9]{3})(?:\.?([0-9]{1,2}))?"),
    10: re.compile(r"([A-Z][0-9][0-9A-Z]|QA[0-9])(?:\.?([0-9A-Z]{1,4}))?"),
}
_EXAMPLES = {9: "038.9, 0389, V58.61 or E880.9", 10: "E11.9 or E119"}
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?(E[+-]?[0-9]+)?")
_LONGEST_QUOTED = 10


def normalise_code(raw: str, version: int) -> str:
    """Spell `raw` as ICD-9-CM or ICD-10-CM does: `0389` is 038.9 and `e119` is E11.9."""
    code = raw.strip().upper()
    if match := _SHAPES[version].fullmatch(code):
        return ".".join(filter(None, match.groups()))
    # A long value may be a note in the wrong column.
    value = repr(raw) if len(raw) <= _LONGEST_QUOTED else f"A value of {len(raw)} characters"
    if version == 9 and _NUMBER.fullmatch(code):
        raise InvalidInputError(
            f"{value} is not an ICD-9-CM code. A spreadsheet may have read it as a number, which "
            "turns 038.9 into 38.9 and 250.00 into 250. Export the codes again, as text."
        )
    raise InvalidInputError(
        f"{value} is not an ICD-{version}-CM code, which is written like {_EXAMPLES[version]}."
    )


def stem_of(code: str) -> str:
    """A code without the placeholders that await a seventh character: W19 for W19.XXX."""
    return code.rstrip("X").rstrip(".")
