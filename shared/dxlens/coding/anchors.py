"""The words that back a code which the note models choose and no phrase names."""

from collections.abc import Iterator, Sequence

import numpy as np

from dxlens.coding.notes import ASSERTIONS, SECTIONS, Mention, ScoredNote


def mentions_of(note: ScoredNote, features: Sequence[int]) -> list[Mention]:
    """The mentions of these features. Of those that overlap, the first is kept."""
    return list(_without_overlaps(_all_mentions(note, features)))


def anchors_in(note: ScoredNote, features: Sequence[int], may_share_span: bool) -> list[Mention]:
    """The same, less the mentions that a phrase of the lexicon has a claim on.

    A mention may not cut into a phrase, as "diabetes" does in "diabetes insipidus", nor touch one
    that names no code. With `may_share_span` it may be the very words of another code's phrase.
    """
    phrases = note.reading.wordings
    starts, ends, targets = phrases["start"], phrases["end"], phrases["target"]

    def is_free(mention: Mention) -> bool:
        touched = range(ends.searchsorted(mention.start, "right"), starts.searchsorted(mention.end))
        return all(
            targets[at] >= 0
            and mention.start <= starts[at]
            and ends[at] <= mention.end
            and (may_share_span or ends[at] - starts[at] < mention.end - mention.start)
            for at in touched
        )

    return list(_without_overlaps(filter(is_free, _all_mentions(note, features))))


def _all_mentions(note: ScoredNote, features: Sequence[int]) -> Iterator[Mention]:
    rows = note.reading.mentions
    wanted = (rows["target"][:, None] == np.asarray(features)).any(axis=1)
    for _, start, end, assertion, section in rows[wanted].tolist():
        yield Mention(note, start, end, ASSERTIONS[assertion], SECTIONS[section])


def _without_overlaps(mentions: Iterator[Mention]) -> Iterator[Mention]:
    reached = 0
    for mention in mentions:
        if mention.start >= reached:
            reached = mention.end
            yield mention
