"""A finding: a condition that a note names, with all that the note says of it."""

from __future__ import annotations

from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dxlens.api.predictions import Step
from dxlens.coding.details.abbreviations import listed_abbreviations
from dxlens.coding.details.clauses import Word
from dxlens.coding.details.sentences import NoteText, Sentence
from dxlens.coding.notes import ASSERTIONS, NEGATED, SECTIONS, Mention
from dxlens.coding.profiles import Profile, Profiles

if TYPE_CHECKING:
    from dxlens.coding.details.scope import Scope
    from dxlens.coding.picking.statement import Statement

# Of one code, in one note.
MOST_MENTIONS = 400


class Finding:
    """first, after: the tokens of its phrase. named: the code or heading that the phrase names.

    codes: what its details make of that. A second one is for a second side or complication.
    scope, statement: what is said of it. A denied or hypothetical finding has neither.
    steps: for each code, the details that led to it.
    includes: the findings beside it that its code also accounts for.
    is_vague: it is a word such as "bleeding" or "pain", mostly a detail of another condition.
    """

    __slots__ = (
        "after",
        "codes",
        "first",
        "includes",
        "is_vague",
        "mention",
        "named",
        "note_text",
        "scope",
        "statement",
        "steps",
        "words",
    )

    def __init__(
        self, note_text: NoteText, mention: Mention, named: Profile, first: int, after: int
    ) -> None:
        self.note_text, self.mention, self.named = note_text, mention, named
        self.first, self.after = first, after
        self.codes, self.is_vague = [named.default], named.is_vague
        self.words: list[Word] = []
        self.scope: Scope | None = None
        self.statement: Statement | None = None
        self.steps: dict[Profile, Step] = {}
        self.includes: list[Finding] = []

    def __repr__(self) -> str:
        return f"<finding {self.named.code}: {self.codes}>"

    @property
    def code(self) -> Profile:
        return self.codes[0]

    @property
    def sentence(self) -> Sentence:
        return self.note_text.sentence_at(self.first)

    @property
    def stems(self) -> frozenset[str]:
        """The words of its phrase, less those that the phrase denies: "without bleeding"."""
        is_denied = self.mention.assertion is NEGATED
        return frozenset([w.stem for w in self.words if is_denied or w.assertion is not NEGATED])

    def says(self, text: str) -> bool:
        return self.scope is not None and self.scope.says(text)

    def says_nearby(self, text: str) -> bool:
        return self.scope is not None and self.scope.says_nearby(text)


def findings_in(text: NoteText, profiles: Profiles) -> list[Finding]:
    note = text.note
    firsts, afters = note.reading.wording_tokens()
    kept = _first_and_last(note.reading.wordings["target"])
    columns = note.reading.wordings[kept], firsts[kept], afters[kept]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    findings = [
        Finding(
            text,
            Mention(note, start, end, ASSERTIONS[assertion], SECTIONS[section]),
            profiles.at(position),
            first,
            after,
        )
        for (position, start, end, assertion, section), first, after in rows
        if position >= 0
    ]
    if profiles.code_set.icd_version == 10:
        findings += [
            Finding(text, match.mention, profiles[match.value], match.first, match.after)
            for match in islice(listed_abbreviations(text, findings), MOST_MENTIONS)
        ]
    return sorted(findings, key=attrgetter("first"))


def _first_and_last(targets: NDArray[np.int32]) -> NDArray[np.bool_] | slice:
    """Of the phrases that name one code, those that are read: the middle of a flood is not."""
    if len(targets) <= MOST_MENTIONS:
        return slice(None)
    order = np.argsort(targets, kind="stable")
    ranked, place = targets[order], np.arange(len(targets))
    before, after = (
        place - ranked.searchsorted(ranked),
        ranked.searchsorted(ranked, "right") - place,
    )
    kept = np.empty(len(targets), np.bool_)
    kept[order] = np.minimum(before, after - 1) < MOST_MENTIONS // 2
    return kept
