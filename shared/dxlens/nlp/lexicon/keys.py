"""Turns the text of terms and phrases into the hashes that the matcher looks up."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dxlens.io.cache import Arrays
from dxlens.kernels.compiling import Rows, kernel
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table, table_of
from dxlens.nlp.lexicon.matcher import MOST_TERMS
from dxlens.nlp.lexicon.terms import CONTINUES, Role, extended, extended_bare, read_terms
from dxlens.nlp.tokenizer.flags import STOP
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.wording_tables import Equivalent

# The meaning and the role of each term, by its hash.
_Terms = dict[int, tuple[int, int]]


def glossary_of(arrays: Arrays) -> Table:
    return table_of(arrays["term_keys"], arrays["roles"], meaning=arrays["meanings"])


def hash_phrases(
    lines: str, equivalents: Sequence[Equivalent], fixed: Arrays | None = None
) -> tuple[Arrays, NDArray[np.int64]]:
    """The arrays of a glossary with every word of the lines, and the keys of each line's phrase.

    A phrase's row holds its key and its bare key. Both are 0 if it has no term, or too many.
    `fixed` is an earlier glossary, whose words must read as they did.
    """
    hashes, owners = _tokenize_lines(lines)
    terms = {word: (word, int(Role.WORD)) for word in sorted(set(hashes.tolist()))}
    earlier = _terms_in(fixed) if fixed else {}
    _add_equivalents(terms, equivalents, earlier)
    for key, (meaning, role) in earlier.items():
        new_meaning, new_role = terms.get(key, (0, 0))
        only_a_start = role == CONTINUES
        terms[key] = (
            (new_meaning, new_role | role)
            if only_a_start
            else (meaning, role | new_role & CONTINUES)
        )
    arrays: Arrays = {
        "term_keys": np.array(list(terms), np.int64),
        "meanings": np.array([meaning for meaning, _ in terms.values()], np.int64),
        "roles": np.array([role for _, role in terms.values()], np.uint8),
    }
    flags = np.where(np.diff(owners, prepend=-1), STOP, 0).astype(np.int32)
    return arrays, _keys(read_terms(hashes, flags, glossary_of(arrays)), owners, lines.count("\n"))


def _terms_in(glossary: Arrays) -> _Terms:
    keys, meanings, roles = (glossary[name].tolist() for name in ("term_keys", "meanings", "roles"))
    return dict(zip(keys, zip(meanings, roles, strict=True), strict=True))


def _tokenize_lines(lines: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """All the words' hashes, and the line that each came from."""
    tokens = tokenize(lines.replace("\n", " "))
    ends = np.flatnonzero(np.frombuffer(lines.encode("ascii", "replace"), np.uint8) == ord("\n"))
    return tokens.hashes, np.searchsorted(ends, tokens.starts)


def _words_of(texts: Sequence[str]) -> list[list[int]]:
    hashes, owners = _tokenize_lines("".join(" ".join(text.split()) + "\n" for text in texts))
    bounds = np.searchsorted(owners, np.arange(len(texts) + 1))
    return [hashes[start:end].tolist() for start, end in pairwise(bounds)]


def _add_equivalents(terms: _Terms, equivalents: Sequence[Equivalent], earlier: _Terms) -> None:
    spellings = _words_of([each.words for each in equivalents])
    senses = _words_of([each.meaning for each in equivalents])
    # A meaning may be put in words that have equivalents themselves.
    plain = {s[0]: m for s, m in zip(spellings, senses, strict=True) if len(s) == 1}
    starts = set()
    for each, spelling, sense in zip(equivalents, spellings, senses, strict=True):
        if all(word in earlier for word in spelling):
            continue
        key, role = spelling[0], Role[each.role.upper()]
        for word in spelling[1:]:
            starts.add(key)
            key = joined(key, word)
        parts = [part for word in sense for part in plain.get(word, [word])]
        meaning = 0 if role is Role.FILLER else int(np.sum(parts, dtype=np.int64))
        terms[key] = meaning, role
    for key in sorted(starts):
        meaning, bits = terms.get(key, (0, Role.NONE))
        terms[key] = meaning, bits + CONTINUES


@kernel
def _keys(terms: Rows, owners: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    keys, lengths = np.zeros((count, 2), np.int64), np.zeros(count, np.int64)
    for term in terms[:-1]:
        phrase = owners[term.first]
        keys[phrase, 0] = extended(keys[phrase, 0], term.meaning, term.role)
        keys[phrase, 1] = extended_bare(keys[phrase, 1], term.meaning, term.role)
        lengths[phrase] += term.role != Role.FILLER
    for phrase in range(count):
        if lengths[phrase] > MOST_TERMS:
            keys[phrase, 0] = keys[phrase, 1] = 0
    return keys
