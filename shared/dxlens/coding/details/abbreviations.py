"""Abbreviations that are mostly something else, and a diagnosis only as an entry of a list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import NoteText
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer import flags as f

if TYPE_CHECKING:
    from dxlens.coding.findings import Finding

_ABBREVIATIONS = Phrases(
    {
        "he": "K76.82",
        "hit": "D75.829",
        "ms": "G35",
        "pe": "I26.99",
        "psc": "K83.01",
        "ra": "M06.9",
        "sbp": "K65.2",
    }
)
_PARTS_ENTRIES = f.COMMA | f.SENTENCE | f.ITEM | f.LINE | f.BULLET
_LISTS_OF_DIAGNOSES = (Section.NONE, Section.BACKGROUND, Section.SUMMARY)
# In tokens: how near another diagnosis must be, to show what the list is of.
_NEIGHBOUR = 3


def listed_abbreviations(text: NoteText, named: Sequence[Finding]) -> Iterator[Match[str]]:
    """named: the note's other diagnoses. "PMH: RA, gout" has one, and "98% RA" has none."""
    entries = [
        match
        for match in _ABBREVIATIONS.find(text)
        if match.mention.text.isupper()
        and match.mention.section in _LISTS_OF_DIAGNOSES
        and _is_an_entry(text, match.first)
    ]
    tokens = {at for each in named for at in range(each.first, each.after)} if entries else set()
    for match in entries:
        at = match.first
        among_diagnoses = not tokens.isdisjoint(range(at - _NEIGHBOUR, at + _NEIGHBOUR + 1))
        if at not in tokens and (among_diagnoses or match.mention.section is Section.SUMMARY):
            yield match


def _is_an_entry(text: NoteText, at: int) -> bool:
    """One with a colon after it is a heading, as "PE:" is."""
    opens = at == 0 or text.flags[at] & (_PARTS_ENTRIES | f.COLON) or _is_and(text, at - 1)
    if at + 1 == len(text.flags):
        return bool(opens)
    following = text.flags[at + 1]
    closes = following & _PARTS_ENTRIES or _is_and(text, at + 1)
    return bool(opens and closes and not following & f.COLON)


def _is_and(text: NoteText, at: int) -> bool:
    return text.written(at, at + 1) == ["and"]
