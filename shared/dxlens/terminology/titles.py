"""What a code's title says of the patient."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

# What a title says is absent. A list after "without" runs on until a clause qualifies the code.
_QUALIFYING = r"right|left|bilateral|unspecified|stage|type|trimester|encounter|sequela|with|not"
ABSENT = re.compile(
    rf",? (?:without[^,]*(?:,(?![^,]*\b(?:{_QUALIFYING})\b)[^,]*)*"
    r"|(?:not (?!due|in )|nonruptured|except|other than)[^,]*)"
)
_UNSAID = re.compile(r"\([^)]*\)|\b(not|unspecified whether|unspecified as)\b[^,]*")
_NEUTRAL = re.compile(
    r"\b(un)?specified (parts?|sites?|type|side|organism|cause|severity|trimester|stage|level)\b"
    r"|\b(site|part|stage|region|type|level|organism|severity) unspecified\b"
    r"|\binitial encounter( for closed fracture)?|\bconsumption\b"
    r"|\b(unspecified|uncomplicated|unilateral|other|specified|nos|of|the|and|or|in|with)\b"
)
# Punctuation with something after it that a note would write.
_INNER = re.compile(r"[,/(\[] *(?!(?:unspecified|NOS)\W*$)\w")


@cache
def asserted_words(title: str) -> frozenset[str]:
    """The words of a title that assert something of the patient."""
    said = _UNSAID.sub("", ABSENT.sub("", title.lower()))
    words = re.findall(r"[a-z0-9]+", _NEUTRAL.sub("", said))
    return frozenset(word.removesuffix("s") for word in words)


def has_inner_punctuation(title: str) -> bool:
    return bool(_INNER.search(title))


def shared_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The words, or the characters, that all the sequences start with."""
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
