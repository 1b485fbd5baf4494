"""Where a pattern came from: the records, or a code's ICD wording."""

from enum import IntEnum
from typing import NamedTuple


class Origin(IntEnum):
    """Where two origins propose one pattern, the later in this list counts."""

    DATA = 0
    PART = 1  # One word or bigram of a longer phrase.
    RELATIVE = 2  # The wording of another code of its category.
    WORDING = 3  # The code's own wording, as the lexicon finds it.
    TERM = 4  # A phrase of one word, even inside a longer phrase.
    WORDS = 5  # All the words of a phrase, anywhere in the note.


# These name the whole diagnosis, so they start from a weight that all codes share. The others
# must earn theirs from the code's own records.
NAMING_ORIGINS = (Origin.WORDING, Origin.TERM, Origin.WORDS)


class Seed(NamedTuple):
    """A pattern of present features, ascending, and the label that it is proposed for."""

    label: int
    features: tuple[int, ...]
    origin: Origin
