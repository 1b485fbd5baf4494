"""The codes that ICD gives to two or more conditions together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.rules.lists import holds_code, items
from dxlens.coding.rules.verdicts import Reason, Remark
from dxlens.coding.rules.worksheet import (
    MAX_EVIDENCE,
    Remarks,
    Sheet,
    candidates_of,
    count_for,
    is_backed,
    is_suggested,
    offer,
    standing_among,
)
from dxlens.kernels.compiling import Record, helper, step


@step
def combine(sheet: Sheet, combinations: NDArray[Any], remarks: Remarks) -> None:
    for candidate in candidates_of(sheet):
        candidate.part = not candidate.reason
    # A fuller combination that fired has replaced these rules' codes.
    replaced = np.zeros(len(combinations), np.bool_)
    for row in range(len(combinations)):
        rule = combinations[row]
        if replaced[row] or not _is_met(sheet, rule) or not is_backed(sheet, rule.position):
            continue
        combined = offer(sheet, rule.position)
        for index in standing_among(sheet, rule.parts):
            part = sheet.candidates[index]
            if not part.part:
                continue
            combined.said |= part.said
            for at in range(min(part.mentions, MAX_EVIDENCE)):
                count_for(sheet, combined, part.evidence[at])
            if combined.by_rule:
                remarks.append((combined.index, Remark.COMBINATION.value, part.position))
        for index in standing_among(sheet, rule.replaces):
            other = sheet.candidates[index]
            if index != combined.index and is_suggested(other):
                other.reason, other.cause = Reason.COMBINED.value, rule.position
        for later in range(row + 1, len(combinations)):
            replaced[later] |= holds_code(sheet.lists, rule.replaces, combinations[later].position)


@helper
def _is_met(sheet: Sheet, rule: Record) -> bool:
    for need in items(sheet.lists, rule.needs):
        met = False
        for index in standing_among(sheet, need):
            met |= sheet.candidates[index].part
        if not met:
            return False
    return True
