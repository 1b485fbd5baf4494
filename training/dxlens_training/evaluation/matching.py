"""Which billed code a suggestion stands for."""

from collections.abc import Collection

from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import stem_of


def as_billed(code: str, billed: Collection[str], code_set: CodeSet) -> str:
    """The code, or the retired code among `billed` that it replaces: R51 for R51.9."""
    if code in billed or code_set.system is None:
        return code
    for label in billed:
        position = code_set.position(label)
        if position is None or code_set.billable(position):
            continue
        if code.startswith(stem_of(label)) or code in code_set.replacements(position):
            return label
    return code
