"""What a note states of a condition, as sets of words that a code can be held against."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from dxlens.coding.details.thesaurus import Words, thesaurus
from dxlens.coding.picking.descriptions import Choice, Description

NO_WORDS: Words = frozenset()


class Statement(NamedTuple):
    """phrase: the words that named the condition. said: all that is said of it, those too.

    accompanying, causes: the words of the conditions that come with it, and that cause it.
    """

    phrase: Words = NO_WORDS
    said: Words = NO_WORDS
    accompanying: Words = NO_WORDS
    causes: Words = NO_WORDS
    denied: Words = NO_WORDS

    def __or__(self, other: Statement) -> Statement:
        return Statement(*map(frozenset.union, self, other))

    def within(self, vocabulary: Words) -> Statement:
        """Less the words that decide nothing, so that equal cases share one memoised answer."""
        return Statement(*map(vocabulary.intersection, self))

    def rules_out(self, word: str) -> bool:
        """Whether another word on its axis is said: "right" against "left"."""
        rivals = thesaurus().rivals.get(word)
        if not rivals or word in self.said or word in self.accompanying:
            return False
        return word in self.denied or not self.said.isdisjoint(rivals)

    def presuming(self, words: Iterable[str]) -> Words:
        """Those of these words that nothing rules out."""
        return frozenset(word for word in words if not self.rules_out(word))

    def supports(self, description: Description, given: Words, either: Words = NO_WORDS) -> bool:
        """given: the words that count as said, such as those that the phrase implies.

        either: words that count only where the title offers a choice too.
        """
        # A body part that is only named is no cause: the eye, for "cataract due to eye disorders".
        only_named = description.cause and all(c <= thesaurus().sites for c in description.cause)
        return (
            _all_in(description.needs, given, NO_WORDS, either)
            and _all_in(description.accompanied_by, given, self.accompanying, either)
            and _all_in(
                description.cause, self.phrase if only_named else given, self.causes, either
            )
        )

    def contradicts(self, description: Description) -> bool:
        for choice in description.deniable:
            if all(map(self.rules_out, choice)):
                return True
        if not description.absent and not (self.denied and description.accompanied_by):
            return False
        affirmed = self.said | self.accompanying
        return any(lacking <= affirmed for lacking in description.absent) or any(
            choice <= self.denied and choice.isdisjoint(affirmed)
            for choice in description.accompanied_by
            if not choice <= self.phrase
        )


def _all_in(choices: tuple[Choice, ...], given: Words, more: Words, either: Words) -> bool:
    for choice in choices:
        unsaid = choice.isdisjoint(given) and choice.isdisjoint(more)
        if unsaid and (len(choice) == 1 or choice.isdisjoint(either)):
            return False
    return True
