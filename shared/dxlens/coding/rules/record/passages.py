"""The words around a mention, and all that a record says of one condition."""

from collections import defaultdict
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention, ScoredNote

# In characters: words further off than this are about something else.
_REACH = 140
# A code that is withheld for one of these reasons lives on in the code that it yields to.
_SAME_CONDITION = ("less_specific", "recoded", "combined", "retired", "revised")


class Passage(NamedTuple):
    """The rest of a mention's sentence, in lower case."""

    before: str
    after: str


def passage_of(encounter: Encounter, mention: Mention) -> Passage:
    text = encounter.texts[mention.note.number]
    sentence, note = text.sentence_of(mention), mention.note.text
    start = max(text.starts[sentence.first], mention.start - _REACH)
    end = min(text.ends[sentence.after - 1], mention.end + _REACH)
    return Passage(note[start : mention.start].lower(), note[mention.end : end].lower())


def position(mention: Mention) -> tuple[int, int]:
    return mention.note.number, mention.start


def discharge_note(encounter: Encounter) -> ScoredNote | None:
    """The first discharge note. Any notes after it are discharge notes too."""
    return next((note for note in encounter.notes if note.type == "discharge"), None)


def forerunners(encounter: Encounter) -> dict[Candidate, list[Candidate]]:
    """For each code, the withheld ones that named the same condition less well."""
    found = defaultdict(list)
    for candidate in encounter.candidates.values():
        if candidate.withheld and candidate.withheld.reason in _SAME_CONDITION:
            found[candidate.successor].append(candidate)
    return found
