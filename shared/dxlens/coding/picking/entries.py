"""The Index's entries in the thesaurus's words.

There are 200,000, and a note fits a handful. So their words are kept as numbers, where a kernel can
sift them, and only an entry that fits becomes an object.
"""

from __future__ import annotations

import sys
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from dxlens.coding.details import thesaurus as thesaurus_module
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus
from dxlens.coding.memo import Memo
from dxlens.coding.picking import sifting
from dxlens.coding.picking.descriptions import Claims, Description, describe
from dxlens.coding.picking.sifting import WordLists
from dxlens.coding.picking.statement import Statement
from dxlens.io.cache import Arrays, cached_arrays
from dxlens.kernels.compiling import Ints
from dxlens.terminology import official
from dxlens.terminology.wordings import Source, all_wordings

# An entry's row names a list of words for each of these parts of its wording.
_HEAD, _SUBTERMS, _ACCOMPANIED_BY, _CAUSE, _OPTIONAL, _ABSENT = range(6)
_REQUIRED, _COVERED = range(_HEAD, _CAUSE + 1), range(_HEAD, _OPTIONAL + 1)
_AFTER_WITH = range(_ACCOMPANIED_BY, _ACCOMPANIED_BY + 1)
# Each list as the entry has it, and with the words that those imply.
_KINDS_OF_LIST = ("said", "implied")
_NO_ROWS = np.empty(0, np.int32)


class Entry(msgspec.Struct, frozen=True, gc=False):
    """code, manifestation, residual: as in its `Wording`. words: all that it accounts for.

    is_plain: it has no "with", "without" or "due to".
    """

    code: str
    manifestation: str
    residual: bool
    is_plain: bool
    words: Words
    description: Description

    @property
    def required(self) -> Words:
        """The words that a note must say."""
        return self.description.claims.words


class EntryTable:
    """Rows are in the order of their codes."""

    def __init__(self, arrays: Arrays) -> None:
        self._codes, self._residual = arrays["codes"], arrays["residual"]
        self._manifestations, self._parts = arrays["manifestations"], arrays["parts"]
        self._words = list(map(sys.intern, arrays["words"].tobytes().decode().split("\n")))
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._said, self._implied = (_lists(arrays, n, len(self._words)) for n in _KINDS_OF_LIST)
        self._rarest = arrays["rarest"]
        self._headed, self._headed_bounds = arrays["headed"], arrays["headed_bounds"]
        self.entry = Memo(self._entry, 1 << 14).__getitem__
        self.saying = Memo(self._saying, 1 << 12).__getitem__
        self.span_of = cache(self._span_of)
        self._part = Memo(self._read_part, 1 << 13).__getitem__

    def of_category(self, category: str) -> Ints:
        found = self.span_of(category)
        return np.arange(found.start, found.stop, dtype=np.int32)

    def words_in(self, rows: Ints) -> Words:
        """All that these entries account for."""
        return self._words_of(self._implied.words_in(rows, _COVERED))

    def accompanying_in(self, rows: Ints) -> Words:
        """The words that these entries have after "with"."""
        return self._words_of(self._said.words_in(rows, _AFTER_WITH))

    def accompanied_by(self, rows: Ints, word: str) -> list[Entry]:
        found = self._said.with_word(rows, _AFTER_WITH, self._numbers[word])
        return list(map(self.entry, found.tolist()))

    def fitting(self, rows: Ints, statement: Statement, given: Words) -> list[Entry]:
        """The entries that a statement supports and does not contradict.

        given: the words that count as said. None of them may be ruled out.
        """
        if not len(rows):
            return []
        related = statement.accompanying | statement.causes
        stated = filter(None, map(self._numbers.get, given | related))
        found = self._said.with_only(rows, _REQUIRED, stated, self._rarest)
        return [
            entry
            for entry in map(self.entry, found.tolist())
            if (entry.is_plain and not related)
            or (
                statement.supports(entry.description, given)
                and not statement.contradicts(entry.description)
            )
        ]

    def _span_of(self, category: str) -> range:
        return official.starting_with(self._codes, category)

    def _saying(self, sense: Words) -> Ints:
        """The entries that account for all these words, and have one of them in their main term."""
        if not sense or not self._numbers.keys() >= sense:
            return _NO_ROWS
        numbers, bounds = [self._numbers[word] for word in sense], self._headed_bounds
        numbers.sort(key=lambda word: bounds.item(word + 1) - bounds.item(word))
        found = []
        for head in numbers:
            rows = self._headed[bounds.item(head) : bounds.item(head + 1)]
            for word in numbers:
                rows = rows if word == head else self._implied.with_word(rows, _COVERED, word)
            found.append(rows)
        return merged(found)

    def _entry(self, row: int) -> Entry:
        head, subterms, accompanied_by, cause, optional, absent = map(
            self._part, self._parts[row].tolist()
        )
        said = describe(head | subterms, accompanied_by, cause, [absent.words], optional.words)
        is_plain = said.claims is said.needs and not said.absent
        code, second = self._codes.item(row).decode(), self._manifestations.item(row).decode()
        return Entry(sys.intern(code), second, self._residual.item(row), is_plain, said.words, said)

    def _read_part(self, part: int) -> Claims:
        """An entry offers no choices: each of its words is needed."""
        return Claims.of(self._words_of(self._said.words_of(part)))

    def _words_of(self, numbers: np.ndarray) -> Words:
        return frozenset(set(map(self._words.__getitem__, numbers.tolist()))) or NO_WORDS


def merged(selections: list[Ints]) -> Ints:
    """The rows of all these ordered selections, in order and each once."""
    selections = [rows for rows in selections if len(rows)]
    if len(selections) <= 1:
        return selections[0] if selections else _NO_ROWS
    rows = np.concatenate(selections)
    rows.sort()
    return np.concatenate([rows[:1], rows[1:][rows[1:] != rows[:-1]]])


@cache
def entry_table() -> EntryTable:
    sources = [
        Path(each).read_bytes() for each in (__file__, sifting.__file__, thesaurus_module.__file__)
    ]
    inputs = [repr(official.manifest()).encode(), thesaurus().fingerprint, *sources]
    return EntryTable(cached_arrays("entries", inputs, _compile))


def _lists(arrays: Arrays, kind: str, size: int) -> WordLists:
    return WordLists(arrays["parts"], arrays[f"{kind}_words"], arrays[f"{kind}_bounds"], size)


class _Numbering(dict[object, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: object) -> int:
        self[key] = len(self)
        return self[key]


def _compile() -> Arrays:
    known, wordings, numbers = thesaurus(), all_wordings(), _Numbering({"": 0})
    written = _Numbering()
    parts = np.array(
        [
            written[part]
            for w in wordings
            for part in (w.head, w.words, w.accompanied_by, w.cause, w.optional, w.absent)
        ],
        np.int32,
    ).reshape(len(wordings), -1)
    said = [known.words_in(part) - known.empty for part in written]  # type: ignore[arg-type]
    arrays: Arrays = {"parts": parts}
    for name, lists in zip(_KINDS_OF_LIST, (said, [*map(known.with_implied, said)]), strict=True):
        in_a_row = [numbers[word] for each in lists for word in sorted(each)]
        arrays[f"{name}_words"] = np.array(in_a_row, np.uint16)
        arrays[f"{name}_bounds"] = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    indexed = np.flatnonzero([each.source is Source.INDEX for each in wordings])
    return arrays | {
        "codes": np.array([each.code for each in wordings], np.bytes_),
        "manifestations": np.array([each.manifestation for each in wordings], np.bytes_),
        "residual": np.array([each.residual for each in wordings]),
        "rarest": _lists(arrays, "said", len(numbers)).rarest(_REQUIRED),
        "words": np.frombuffer("\n".join(map(str, numbers)).encode(), np.uint8),
        **_by_main_term(indexed, parts[indexed, _HEAD], arrays, len(numbers)),
    }


def _by_main_term(rows: np.ndarray, heads: Ints, lists: Arrays, words: int) -> Arrays:
    """For each word, the rows that have it in their main term."""
    starts, lengths = lists["said_bounds"][heads], np.diff(lists["said_bounds"])[heads]
    places = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    held = lists["said_words"][places]
    return {
        "headed": np.repeat(rows, lengths)[held.argsort(kind="stable")].astype(np.int32),
        "headed_bounds": np.cumsum([0, *np.bincount(held, minlength=words)], dtype=np.int32),
    }
