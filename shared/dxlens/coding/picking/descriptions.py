"""What a note must say for a code, as read from its title."""

from __future__ import annotations

import re

import msgspec
from msgspec.structs import replace

from dxlens.coding.details.thesaurus import AND, NO_WORDS, WITH, Words, shared, thesaurus
from dxlens.coding.memo import Memo
from dxlens.terminology.words import words_of

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_INCLUDED = re.compile(r", including ([^,]*)")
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


class Claims(msgspec.Struct, frozen=True, gc=False):
    """outright: the words that must all be said. words: those and the words of the choices.

    choices: one word of each is enough. In ICD, "and" means "and/or".
    """

    outright: Words
    choices: tuple[Words, ...]
    words: Words

    @staticmethod
    def of(outright: Words, choices: tuple[Words, ...] = ()) -> Claims:
        if not choices:
            return Claims(outright, (), outright) if outright else NO_CLAIMS
        return Claims(outright, choices, outright.union(*choices))

    def __or__(self, other: Claims) -> Claims:
        if other is NO_CLAIMS or self is NO_CLAIMS:
            return self if other is NO_CLAIMS else other
        return _lasting(self.outright | other.outright, self.choices + other.choices)

    def are_met(self, said: Words, or_chosen: Words = NO_WORDS) -> bool:
        """or_chosen: words that count only toward a choice."""
        if not self.outright <= said:
            return False
        for choice in self.choices:
            if choice.isdisjoint(said) and choice.isdisjoint(or_chosen):
                return False
        return True

    def unmet(self, said: Words) -> Words:
        return (self.outright - said).union(*filter(said.isdisjoint, self.choices))

    def any_within(self, words: Words) -> bool:
        """Whether these words take in a whole claim."""
        return not self.outright.isdisjoint(words) or any(map(words.issuperset, self.choices))


NO_CLAIMS = Claims(NO_WORDS, (), NO_WORDS)


def _lasting(outright: Words, choices: tuple[Words, ...]) -> Claims:
    """Siblings' titles repeat each other, so their claims share their sets."""
    claims = Claims.of(shared(outright), tuple(map(shared, choices)))
    return replace(claims, words=shared(claims.words)) if choices else claims


class Description(msgspec.Struct, frozen=True, gc=False):
    """needs: what must be said of the condition itself.

    accompanied_by, cause: what may also be said by a finding that comes with it, or causes it.
    claims: those three together.
    absent: what must not be said.
    words: all that it accounts for, optional and implied words too.
    """

    needs: Claims
    accompanied_by: Claims
    cause: Claims
    claims: Claims
    absent: tuple[Words, ...]
    words: Words


def describe(
    needs: Claims, accompanied_by: Claims, cause: Claims, absent: list[Words], optional: Words
) -> Description:
    claims = needs | accompanied_by | cause
    words = thesaurus().with_implied(claims.words)
    words = shared(words if optional <= words else words | optional)
    lacking = tuple(map(shared, filter(None, absent)))
    return Description(needs, accompanied_by, cause, claims, lacking, words)


def read_title(title: str) -> Description:
    known, title = thesaurus(), title.lower().replace("mild to moderate", "mild or moderate")
    title, optional = _take_out(_BRACKETS, title, "(", "[")
    title, included = _take_out(_INCLUDED, title, ", including")
    title, _ = _take_out(_SILENT, title, "unspecified", "not ", "elsewhere", "unknown")
    title, either_way = _take_out(_EITHER_WAY, title, "or unspecified", "unspecified or")
    title, lacking = _take_out(_ABSENT, title, "without", "not ", "exc", "other than")
    absent = [known.words(part) - known.empty for each in lacking for part in _LISTED.split(each)]
    optional += either_way + included
    needs, accompanied_by, cause = map(_claims, _parts(title))
    may_be_said = known.words(" ".join(optional)) if optional else NO_WORDS
    return describe(needs, accompanied_by, cause, absent, may_be_said)


describe_title = Memo(read_title, 1 << 14).__getitem__


def _take_out(pattern: re.Pattern[str], title: str, *signs: str) -> tuple[str, list[str]]:
    """The title without the pattern's matches, and their groups. Few titles have any of `signs`."""
    for sign in signs:
        if sign in title and (found := pattern.findall(title)):
            return pattern.sub(" ", title), list(map("".join, found))
    return title, []


_Part = list[list[str]]


def _parts(title: str) -> tuple[_Part, _Part, _Part]:
    """The title's own words, those after "with" and those after "due to", each with its "or"s."""
    known, both = thesaurus(), "both " in title or "pain and" in title
    parts: tuple[_Part, _Part, _Part] = [], [], []
    part, either, empty = parts[0], False, known.empty
    for term in known.terms(words_of(title.replace("both ", ""))):
        if term.link is None:
            for word in term.words:
                if word not in empty:
                    part.append([*part.pop(), word] if either else [word])
                either = False
        elif term.link is AND:
            either = bool(part) and not both
        else:
            part, either = parts[1 if term.link is WITH else 2], False
    return parts


def _claims(part: _Part) -> Claims:
    if not part:
        return NO_CLAIMS
    choices = [frozenset(each) for each in part if len(each) > 1 and len(set(each)) > 1]
    outright = {each[0] for each in part if len(each) == 1 or len(set(each)) == 1}
    return _lasting(frozenset(outright), tuple(choices))
