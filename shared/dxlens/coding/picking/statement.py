"""What a note states of a condition, as sets of words that a code can be held against."""

from __future__ import annotations

from collections.abc import Iterable

from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus
from dxlens.coding.picking.descriptions import NO_CLAIMS, Description

# A statement as the key of a memo. Tuples take a third of the memory of sets.
Parts = tuple[tuple[str, ...], ...]


class Statement:
    """phrase: the words that named the condition. said: all that is said of it, those too.

    accompanying, causes: the words of the conditions that come with it, and that cause it.
    """

    __slots__ = ("_ruled_out", "accompanying", "causes", "denied", "phrase", "said")

    def __init__(
        self,
        phrase: Words = NO_WORDS,
        said: Words = NO_WORDS,
        accompanying: Words = NO_WORDS,
        causes: Words = NO_WORDS,
        denied: Words = NO_WORDS,
    ) -> None:
        self.phrase, self.said, self.denied = phrase, said, denied
        self.accompanying, self.causes = accompanying, causes
        self._ruled_out: Words | None = None

    def __or__(self, other: Statement) -> Statement:
        return Statement(*map(frozenset.union, self.parts, other.parts))

    @property
    def parts(self) -> tuple[Words, ...]:
        return self.phrase, self.said, self.accompanying, self.causes, self.denied

    @property
    def stated(self) -> Words:
        """The words of the condition, of what comes with it, and of its causes."""
        return self.said.union(self.accompanying, self.causes)

    @property
    def ruled_out(self) -> Words:
        """The words on an axis that are denied, or whose rival is said: "left" after "right"."""
        if self._ruled_out is None:
            known = thesaurus()
            rivals = map(known.rivals.__getitem__, self.said & known.on_an_axis)
            against = (self.denied & known.on_an_axis).union(*rivals)
            self._ruled_out = against.difference(self.said, self.accompanying)
        return self._ruled_out

    def saying(self, said: Words) -> Statement:
        return Statement(self.phrase, said, self.accompanying, self.causes, self.denied)

    def named_by(self, phrase: Words) -> Statement:
        return Statement(phrase, self.said, self.accompanying, self.causes, self.denied)

    def within(self, vocabulary: Words) -> Parts:
        """Less the words that decide nothing, so that equal cases share one memoised answer."""
        return tuple([tuple(sorted(part & vocabulary)) if part else () for part in self.parts])

    def supports(self, description: Description, given: Words, either: Words = NO_WORDS) -> bool:
        """given: the words that count as said, such as those that the phrase implies.

        either: words that count only where the title offers a choice too.
        """
        accompanied_by, cause = description.accompanied_by, description.cause
        if not description.needs.are_met(given, either):
            return False
        if accompanied_by is not NO_CLAIMS and not accompanied_by.are_met(
            given | self.accompanying, either
        ):
            return False
        if cause is NO_CLAIMS:
            return True
        # A body part that is only named is no cause: the eye, for "cataract due to eye disorders".
        known = thesaurus()
        if cause.words <= known.places:
            given = self.phrase | given & known.sides
        return cause.are_met(given | self.causes, either)

    def contradicts(self, description: Description) -> bool:
        if (ruled_out := self.ruled_out) and description.claims.any_within(ruled_out):
            return True
        if not description.absent and not (self.denied and description.accompanied_by.words):
            return False
        affirmed = self.said | self.accompanying
        if any(map(affirmed.issuperset, description.absent)):
            return True
        return description.accompanied_by.any_within(self.denied - affirmed - self.phrase)


def joined(statements: Iterable[Statement]) -> Statement:
    """All that these statements say."""
    parts = zip(*(each.parts for each in statements), strict=True)
    return Statement(*(NO_WORDS.union(*part) for part in parts))
