"""The coding rules, applied in order to one note's candidates."""

from typing import Any

from numpy.typing import NDArray

from dxlens.coding.rules.combining import combine
from dxlens.coding.rules.counting import choose_mentions, count_mentions, offer_history_codes
from dxlens.coding.rules.pairs import flag_conflicts, prefer_specific, withhold_explained_symptoms
from dxlens.coding.rules.salience import withhold_answered_complaints, withhold_incidental
from dxlens.coding.rules.worksheet import Remarks, Sheet, candidates_of, stand
from dxlens.kernels.compiling import step

# The author of a shorter note has already left out what does not matter.
BRIEF_CHARACTERS = 800


@step
def review(
    sheet: Sheet, combinations: NDArray[Any], remarks: Remarks, characters: int, inpatient: bool
) -> None:
    """Withhold some of the candidates, flag some and offer new ones, all in place."""
    brief = characters < BRIEF_CHARACTERS
    choose_mentions(sheet, inpatient)
    count_mentions(sheet)
    withhold_incidental(sheet, brief)
    for candidate in candidates_of(sheet):
        if not candidate.reason:
            stand(sheet, candidate)
    if not brief:
        withhold_answered_complaints(sheet)
    offer_history_codes(sheet, remarks)
    prefer_specific(sheet)
    combine(sheet, combinations, remarks)
    withhold_explained_symptoms(sheet, brief)
    flag_conflicts(sheet, remarks)
