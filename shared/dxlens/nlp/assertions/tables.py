"""Turns the cue and section tables into the phrase tables that the kernels search."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate, count, product
from math import prod

import numpy as np
from numpy.typing import NDArray

from dxlens.errors import InvalidInputError
from dxlens.kernels.hashing import joined
from dxlens.nlp.assertions import cue_flags as m
from dxlens.nlp.reading import Section
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.tables import OwnTables, read_rows

CUES, SECTIONS, WORD_LISTS = "cues.tsv", "sections.tsv", "cue_words.tsv"
MAX_PHRASES_A_ROW = 20_000

_PART = re.compile(r"\{[^{}]*\}|\([^][()]*\)|\[[^][()]*\]|[^][()\s]+|\S")
_WORD_LIST = re.compile(r"\{([^{}]*)\}")
_ACTION = m.MARKS | m.ACTS | m.ELSE_FORWARD | m.ELSE_BACKWARD | m.REACH
_KINDS = {section.name.lower(): section << m.SECTION_SHIFT for section in Section} | {
    "subheading": m.SUBHEADING | Section.FINDINGS << m.SECTION_SHIFT
}
_IMPLIED = {"": 0, "this stay": m.STAY} | {
    assertion.name.lower(): mark for assertion, mark in m.MARK_OF.items() if mark != m.PRESENT
}


def build_cues(own: OwnTables) -> NDArray[np.int64]:
    """Rows of (hash, entry). A phrase keeps each part it is given, and its last assertion."""
    phrases = _Phrases(CUES, own)
    for row in read_rows(CUES, own):
        meaning = _choose(CUES, row, "meaning", m.ASSERTIONS | m.PARTS)
        acts = meaning & _ACTION
        if acts:
            meaning |= _choose(CUES, row, "direction", m.DIRECTIONS)
            meaning |= _choose(CUES, row, "reach", m.REACHES)
        replaced = _ACTION if acts else 0 if meaning else -1
        phrases.add(row.get("phrase", ""), meaning, replaced)
    return phrases.rows()


def build_headings(own: OwnTables) -> NDArray[np.int64]:
    """Rows of (hash, entry). The last row for a heading wins."""
    phrases = _Phrases(SECTIONS, own)
    for row in read_rows(SECTIONS, own):
        kind = _choose(SECTIONS, row, "section", _KINDS)
        heading = row.get("heading", "")
        kind |= m.LETTER * (len(heading.strip()) == 1)
        phrases.add(heading, kind | _choose(SECTIONS, row, "assertion", _IMPLIED), -1)
    return phrases.rows()


def _choose(table: str, row: Mapping[str, str], column: str, choices: Mapping[str, int]) -> int:
    value = row.get(column, "").strip().lower()
    if value not in choices:
        raise InvalidInputError(
            f"{table}: the {column} of {next(iter(row.values()))!r} is {value!r}. "
            f"Use one of: {', '.join(filter(None, choices))}."
        )
    return choices[value]


class _Phrases:
    """Every phrase that the patterns stand for, and every start of one, by hash."""

    def __init__(self, table: str, own: OwnTables) -> None:
        self._table = table
        self._entries: dict[int, int] = {}
        self._starts: set[int] = set()
        self._lengths: dict[int, int] = {}
        # Thousands of phrases share their words and their starts.
        self._tokenize, self._joined = (
            cache(lambda word: tokenize(word).hashes.tolist()),
            cache(joined),
        )
        self._lists: dict[str, list[str]] = {}
        for row in read_rows(WORD_LISTS, own):
            self._lists.setdefault(row.get("list", ""), []).append(row.get("words", ""))

    def add(self, pattern: str, meaning: int, replaced: int) -> None:
        for phrase in self._expand(pattern):
            *starts, whole = accumulate(self._hashes(phrase) or [0], self._joined)
            if not whole:
                raise InvalidInputError(f"{self._table}: {pattern!r} can match no word at all.")
            sign = m.HYPHENATED * phrase.startswith("-")
            self._entries[whole] = self._entries.get(whole, 0) & ~replaced | meaning | m.CUE | sign
            self._starts.update(starts)
            self._lengths.update(zip([*starts, whole], count()))

    def rows(self) -> NDArray[np.int64]:
        longer = {start: self._entries.get(start, 0) | m.LONGER for start in sorted(self._starts)}
        # Short phrases come first, as they are the ones that are searched for most.
        rows = sorted((self._entries | longer).items(), key=lambda row: self._lengths[row[0]])
        return np.array(rows, np.int64)

    def _hashes(self, phrase: str) -> list[int]:
        return [each for word in phrase.split() for each in self._tokenize(word)]

    def _expand(self, pattern: str) -> Iterator[str]:
        """`a|b` is either phrase; within one, `(a|b)` is a choice and `[a|b]` an optional one."""
        for alternative in re.split(r"\|(?![^(\[]*[)\]])", pattern):
            choices = [self._options(part) for part in _PART.findall(alternative)]
            if (size := prod(map(len, choices))) > MAX_PHRASES_A_ROW:
                raise InvalidInputError(
                    f"{self._table}: {alternative!r} stands for {size:,} phrases; the limit is "
                    f"{MAX_PHRASES_A_ROW:,}."
                )
            yield from map(" ".join, product(*choices))

    def _options(self, part: str) -> list[str]:
        if part in "()[]":
            raise InvalidInputError(f"{self._table}: a {part} is unmatched, or inside another.")
        options = _WORD_LIST.sub(self._words, part.strip("()[]")).split("|")
        return [*options, ""] if part.startswith("[") else options

    def _words(self, name: re.Match[str]) -> str:
        if name[1] not in self._lists:
            raise InvalidInputError(f"{self._table}: {WORD_LISTS} has no list named {name[1]!r}.")
        return "|".join(self._lists[name[1]])
