"""Ranks codes for the terms of a query, as an encoder does: by an entry, and then by the title.

"Wet macular degeneration right" has three terms in an entry for H35.32, and the fourth in the
titles of some codes under it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.terminology import wordings
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.search_words import Term, search_words
from dxlens.terminology.wordings import Postings, Source, Wording
from dxlens.terminology.words import Words

MOST_TERMS = 16
# A shorter word must match a whole word.
_SHORTEST_START = 3
_COMMON = 5_000
_NEUTRAL = frozenset(
    ["unspecified", "of", "and", "or", "the", "in", "site", "part", "initial", "encounter", "for"]
)
# What it costs a code's rank that the match has a word which the query lacks.
_ENTRY_WORD, _TITLE_WORD, _TITLE_WORD_UNDER_ENTRY = 1.5, 1.0, 0.2
# And that the match is a weak one.
_NOT_DEFAULT, _REFERRED, _EXTERNAL_CAUSE, _ONLY_OPTIONAL, _ONLY_A_START = 0.75, 0.5, 1.0, 4.0, 6.0

Rows = NDArray[np.int32]


class Name(NamedTuple):
    """A name for all the codes that start with `prefix`.

    needed: its words but for optional ones. cost: what it costs to be found by it at all.
    """

    prefix: str
    text: str
    needed: Words
    cost: float = 0


class Matches(NamedTuple):
    """For each code, the cost of its best match (infinite for none), and the name that gave it."""

    costs: NDArray[np.float64]
    names: NDArray[np.int32]
    texts: list[str]


class SearchIndex:
    """names: those that the compiled indexes lack, such as synonyms and drugs."""

    def __init__(self, code_set: CodeSet, names: Sequence[Name]) -> None:
        self._code_set = code_set
        titles = [search_words(code_set.title(at)) for at in range(len(code_set))]
        self._titles = _postings(titles)
        self._title_sizes = np.array([len(set(title) - _NEUTRAL) for title in titles])
        self._sources: list[tuple[Postings, Callable[[int], Name]]] = [
            (_postings(name.needed for name in names), names.__getitem__)
        ]
        if code_set.icd_version == 10:
            self._sources.append((wordings.by_word(), lambda row: _name(wordings.wording_at(row))))

    def match(self, terms: list[Term], code_set: CodeSet) -> Matches:
        """`code_set` is the release whose defaults count. Whole words rank before their starts."""
        whole, starts = self._match(terms, code_set, False), self._match(terms, code_set, True)
        better = starts.costs + _ONLY_A_START < whole.costs
        names = np.where(starts.names < 0, -1, starts.names + len(whole.texts))
        return Matches(
            np.where(better, starts.costs + _ONLY_A_START, whole.costs),
            np.where(better, names, whole.names),
            whole.texts + starts.texts,
        )

    def _match(self, terms: list[Term], code_set: CodeSet, by_start: bool) -> Matches:
        every = (1 << len(terms)) - 1
        in_title = np.zeros(len(code_set), np.int32)
        for bit, term in enumerate(terms):
            in_title[_rows_with(term, self._titles, by_start)] |= 1 << bit
        unasked = np.maximum(self._title_sizes - _typed_sizes(terms)[in_title], 0)
        costs = np.where(in_title == every, _TITLE_WORD * unasked, np.inf)
        matches = Matches(costs, np.full(len(code_set), -1, np.int32), [])
        for (prefix, held), (cost, text) in self._best_names(terms, by_start).items():
            below = code_set.starting_with(prefix)
            own = slice(below.start, below.stop)
            through_name = cost + _NOT_DEFAULT + _TITLE_WORD_UNDER_ENTRY * unasked[own]
            if below and (default := code_set.default(below.start)) in below:
                through_name[default - below.start] = cost
            better = ((in_title[own] | held) == every) & (through_name < costs[own])
            costs[own][better], matches.names[own][better] = (
                through_name[better],
                len(matches.texts),
            )
            matches.texts.append(text)
        return matches

    def _best_names(
        self, terms: list[Term], by_start: bool
    ) -> dict[tuple[str, int], tuple[float, str]]:
        """By its prefix and the bits of the terms that it holds, the name that adds least."""
        best: dict[tuple[str, int], tuple[float, str]] = {}
        asked = {word for term in terms for spelling in term for word in spelling}
        starts = tuple(word for term in terms for word in term[0]) if by_start else ()
        for name, held in self._names_with(terms, by_start):
            unasked = sum(word not in asked and not word.startswith(starts) for word in name.needed)
            cost = (
                name.cost + _ENTRY_WORD * unasked + _ONLY_OPTIONAL * (unasked == len(name.needed))
            )
            if cost < best.get((name.prefix, held), (np.inf,))[0]:
                best[name.prefix, held] = cost, name.text
        return best

    def _names_with(self, terms: list[Term], by_start: bool) -> Iterator[tuple[Name, int]]:
        """Each name that holds a term, with the bits of those that it holds."""
        for postings, name_at in self._sources:
            rows = [_rows_with(term, postings, by_start) for term in terms]
            held = np.zeros(max((each.max(initial=0) for each in rows), default=0) + 1, np.int32)
            for bit, each in enumerate(rows):
                held[each] |= 1 << bit
            # A very common term, such as "disease", finds no name by itself among other terms.
            telling = sum(1 << bit for bit, each in enumerate(rows) if len(each) < _COMMON)
            wanted = (held & telling != 0) | (np.bitwise_count(held) >= min(2, len(terms)))
            for row in np.flatnonzero(wanted).tolist():
                yield name_at(row), int(held[row])


def _postings(rows: Iterable[Iterable[str]]) -> Postings:
    by_word = defaultdict(list)
    for row, words in enumerate(rows):
        for word in set(words):
            by_word[word].append(row)
    return Postings(Postings.pack(by_word))


def _rows_with(term: Term, postings: Postings, by_start: bool) -> Rows:
    def with_word(word: str) -> Rows:
        is_start = by_start and len(word) >= _SHORTEST_START
        return postings.rows_starting(word) if is_start else postings.rows(word)

    typed, *others = term
    found = [reduce(np.intersect1d, map(with_word, typed))]
    # Only what was typed may be the start of a word.
    found += [reduce(np.intersect1d, map(postings.rows, spelling)) for spelling in others]
    return np.unique(np.concatenate(found))


def _typed_sizes(terms: list[Term]) -> NDArray[np.int64]:
    """For each set of terms, as bits, how many of a title's words they can account for."""
    sets = np.arange(1 << len(terms))
    neutral = [any(word.startswith(term[0][0]) for word in _NEUTRAL) for term in terms]
    sizes = [
        0 if skip else max(map(len, term[:3])) for term, skip in zip(terms, neutral, strict=True)
    ]
    return np.sum([(sets >> bit & 1) * size for bit, size in enumerate(sizes)], axis=0)


def _name(wording: Wording) -> Name:
    parts = [
        " ".join((*link, *words))
        for link, words in (
            ((), wording.head),
            ((), wording.words),
            (("with",), wording.accompanied_by),
            (("due to",), wording.cause),
            (("without",), wording.absent),
        )
        if words
    ]
    needed = (*wording.head, *wording.words, *wording.accompanied_by, *wording.cause)
    text = ", ".join(parts + ["specified"] * wording.residual).capitalize()
    cost = _REFERRED * wording.referred + _ENTRY_WORD * wording.residual
    cost += _EXTERNAL_CAUSE * (wording.source is Source.EXTERNAL_CAUSES)
    return Name(wording.code, text, needed, cost)
