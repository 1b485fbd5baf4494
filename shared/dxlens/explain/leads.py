"""What a counterfactual tries next, given how the code stands in the latest prediction."""

import re
from collections.abc import Iterable, Iterator, Sequence

from dxlens.api.encounters import EncounterRequest
from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention
from dxlens.explain.edits import Edit, EditedText
from dxlens.nlp.reading import Assertion

# How far from a mention its cue is looked for, and its heading.
_CUE_REACH = 200
_HEADING_REACH = 2_000
_WORD = re.compile(r"[^\s.,;:()]+")
_SENTENCE_END = re.compile(r"[.!]\s|\n\s*\n")
_HEADING = re.compile(r"(?:^|[.,] ?)([^\W\d_][^\n.,:]{0,50}):", re.MULTILINE)


class Leads:
    """Each method gives groups of edits to the original notes, the most promising first.

    texts: the notes as they were for the prediction that the candidate is from.
    """

    def __init__(self, original: EncounterRequest, texts: Sequence[EditedText]) -> None:
        self._original, self._texts = original, texts
        self._places = {note.id: place for place, note in enumerate(original.notes)}

    def to_withdraw(self, candidate: Candidate, encounter: Encounter) -> Iterator[list[Edit]]:
        yield self._without(candidate.evidence)
        yield self._without(candidate.mentions)
        if not candidate.decision:
            # The note models choose it on weaker words too, which are not in its evidence.
            yield self._deletions(
                (note.id, start, end)
                for note in encounter.notes
                for start, end in note.reading.mentions[["start", "end"]].tolist()
            )

    def to_restore(self, candidate: Candidate) -> Iterator[list[Edit]]:
        """Delete the code that displaced it, or else its cue, or else assess it."""
        own = candidate.evidence
        if candidate.withheld and candidate.withheld.by:
            shared = {(mention.note, mention.start) for mention in own}
            others = candidate.withheld.by.evidence
            yield self._without(m for m in others if (m.note, m.start) not in shared)
        if own and candidate.assertion is not Assertion.PRESENT:
            firmest = min(own, key=lambda mention: mention.assertion)
            for spans in _surroundings(firmest):
                yield self._deletions((firmest.note.id, *span) for span in spans)
        if own:
            yield [self._assessment(own[0].text)]
        if own or candidate.withheld:
            yield [self._assessment(candidate.profile.title)]

    def _without(self, mentions: Iterable[Mention]) -> list[Edit]:
        return self._deletions((m.note.id, m.start, m.end) for m in mentions)

    def _deletions(self, spans: Iterable[tuple[str, int, int]]) -> list[Edit]:
        deletions = []
        for note_id, start, end in spans:
            place = self._places[note_id]
            if span := self._texts[place].original_span(start, end):
                deletions.append(Edit(place, *span))
        return deletions

    def _assessment(self, words: str) -> Edit:
        end = len(self._original.notes[-1].text)
        line = f"\n\nAssessment: {' '.join(words.split())}."
        return Edit(len(self._original.notes) - 1, end, end, line)


def _surroundings(mention: Mention) -> Iterator[list[tuple[int, int]]]:
    """The words of its sentence before it, then those after it, then the heading above."""
    text = mention.note.text
    start, end = max(mention.start - _CUE_REACH, 0), mention.end + _CUE_REACH
    for stop in _SENTENCE_END.finditer(text, start, mention.start):
        start = stop.end()
    yield [word.span() for word in _WORD.finditer(text, start, mention.start)]
    if next_stop := _SENTENCE_END.search(text, mention.end, end):
        end = next_stop.start()
    yield [word.span() for word in _WORD.finditer(text, mention.end, end)]
    above = _HEADING.finditer(text, max(start - _HEADING_REACH, 0), start)
    for heading in list(above)[-1:]:
        yield [word.span() for word in _WORD.finditer(text, *heading.span(1))]
