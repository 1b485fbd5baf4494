"""The coding rules, applied in order to one note's candidates."""

from dxlens.api.notes import Note
from dxlens.rules.combining import combine
from dxlens.rules.counting import count_mentions, offer_history_codes
from dxlens.rules.pairs import flag_conflicts, prefer_specific, withhold_explained_symptoms
from dxlens.rules.salience import withhold_incidental
from dxlens.rules.worksheet import Worksheet

# The author of a shorter note has already left out what does not matter.
BRIEF_CHARACTERS = 800


def review(sheet: Worksheet, note: Note) -> None:
    """Withhold some of the candidates, flag some and offer new ones, all in place."""
    brief = len(note.text) < BRIEF_CHARACTERS
    counted, history = count_mentions(sheet.candidates.values(), note.setting)
    withhold_incidental(counted, brief)
    for candidate in counted:
        if not candidate.reason:
            sheet.stand(candidate)
    offer_history_codes(sheet, history)
    prefer_specific(sheet)
    combine(sheet)
    withhold_explained_symptoms(sheet, brief)
    flag_conflicts(sheet)
