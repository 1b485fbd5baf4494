"""What a note must say for a code, as read from its title."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from dxlens.coding.details.thesaurus import Link, Words, thesaurus
from dxlens.terminology.words import words_of

# One of these words is enough. In ICD, "and" means "and/or".
Choice = frozenset[str]

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SILENT = re.compile(
    r"unspecified (?:whether|as)\b[^,]*|not (?:elsewhere classified|otherwise specified|applicable)"
    r"|\b(?:other|specified) (?:and|or) unspecified"
    r"|\b(?:in )?(?:other )?diseases classified elsewhere"
    r"|\bstatus unknown|\bof unspecified duration"
)
_EITHER_WAY = re.compile(r"(\w+) or unspecified|unspecified or (\w+)")
# What "without" and "not" cover: a list, up to the next part of the title.
_NEXT_PART = r"right|left|bilateral|unspecified|stage|type|trimester|with|without|not|recurrent|in"
_ABSENT = re.compile(
    r"\b(?:without|not|except|excluding|other than) (?:specified as |mention of |evidence of )?"
    r"((?:loss of \w+|(?!\b(?:with|without|of|in)\b)[^,])+"
    rf"(?:,(?![^,]*\b(?:{_NEXT_PART})\b)[^,]*(?=,|$)(?<=disturbance)|, and anxiety)*)"
)
_LISTED = re.compile(r",| or | and ")


class Description(NamedTuple):
    """needs: what must be said of the condition itself.

    accompanied_by, cause: what may also be said by a finding that comes with it, or causes it.
    absent: what must not be said.
    words: all that it accounts for, optional and implied words too.
    claims: the first three together. deniable: those of them that a rival word can rule out.
    """

    needs: tuple[Choice, ...]
    accompanied_by: tuple[Choice, ...]
    cause: tuple[Choice, ...]
    absent: tuple[Words, ...]
    words: Words
    claims: tuple[Choice, ...]
    deniable: tuple[Choice, ...]


@cache
def only(word: str) -> Choice:
    """One set for each word, as there are hundreds of thousands of these choices."""
    return frozenset([word])


@lru_cache(maxsize=1 << 15)
def describe_title(title: str) -> Description:
    known, title = thesaurus(), title.lower().replace("mild to moderate", "mild or moderate")
    title, optional = _take_out(_BRACKETS, title, "(", "[")
    title, _ = _take_out(_SILENT, title, "unspecified", "not ", "elsewhere", "unknown")
    title, either_way = _take_out(_EITHER_WAY, title, "or unspecified", "unspecified or")
    title, lacking = _take_out(_ABSENT, title, "without", "not ", "exc", "other than")
    listed = (part for each in lacking for part in _LISTED.split(each))
    absent = [known.words(part) - known.empty for part in listed]
    both = "both " in title or "pain and" in title

    parts: dict[Link, list[Choice]] = {Link.AND: [], Link.WITH: [], Link.DUE_TO: []}
    choices, either = parts[Link.AND], False
    for term in known.terms(words_of(title.replace("both ", ""))):
        if term.link is Link.AND:
            either = bool(choices) and not both
        elif term.link:
            choices, either = parts[Link.WITH if term.link is Link.WITH else Link.DUE_TO], False
        for word in term.words:
            if word not in known.empty:
                choices.append(choices.pop() | {word} if either else only(word))
            either = False
    needs, accompanied_by, cause = parts.values()
    return describe(
        needs, accompanied_by, cause, absent, known.words(" ".join(optional + either_way))
    )


def _take_out(pattern: re.Pattern[str], title: str, *signs: str) -> tuple[str, list[str]]:
    """The title without the pattern's matches, and their groups. Few titles have any of `signs`."""
    if not any(map(title.__contains__, signs)):
        return title, []
    return pattern.sub(" ", title), ["".join(each) for each in pattern.findall(title)]


def describe(
    needs: list[Choice],
    accompanied_by: list[Choice],
    cause: list[Choice],
    absent: list[Words],
    optional: Words,
) -> Description:
    known, claims = thesaurus(), (*needs, *accompanied_by, *cause)
    return Description(
        tuple(needs),
        tuple(accompanied_by),
        tuple(cause),
        tuple(filter(None, absent)),
        known.with_implied(frozenset().union(*claims)) | optional,
        claims,
        tuple(choice for choice in claims if known.rivals.keys() >= choice),
    )
