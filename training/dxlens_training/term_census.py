"""Counts, for every word and bigram of a corpus, the patients that it occurs for."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from dxlens.kernels.compiling import kernel
from dxlens.kernels.hashing import joined, slot_of
from dxlens.kernels.lookup import Table, row_of, table_of
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.tokenizer.flags import BREAK, NUMBER
from dxlens.nlp.tokenizer.tokenizer import Tokens, tokenize

# These say nothing of a diagnosis, alone or in a bigram, and would be half of the count matrix.
# "No", "not" and single letters are not among them.
_FILLERS = """the an of and or to in on at by for from that this these which who it its there then
is are was were be been being has have had will would also el la los las un una de del en que se
por para al su"""
_MAX_LETTERS = 60
_PATIENTS, _LAST_PATIENT, _TEXT, _START, _END = range(5)


class TermCensus:
    """Add each patient's notes one after another."""

    def __init__(self) -> None:
        self._fillers = table_of(np.unique(tokenize(_FILLERS).hashes))
        self._texts: list[str] = []
        self._size = 0
        self._keys = np.zeros(1 << 16, np.int64)
        self._records = np.zeros((len(self._keys), 5), np.int32)

    def add(self, text: str, tokens: Tokens, patient: int, weight: int = 1) -> None:
        while 3 * (self._size + 2 * len(tokens.hashes)) > 2 * len(self._keys):
            self._keys, self._records = _doubled(self._keys, self._records)
        table = self._fillers, self._keys, self._records
        self._size += _add(*tokens, *table, len(self._texts), patient, weight)
        self._texts.append(text)

    def vocabulary(self, patients: int, size: int) -> Vocabulary:
        """The commonest terms that have so many patients, named as they were first written."""
        slots = np.flatnonzero(self._records[:, _PATIENTS] >= patients)
        order = np.lexsort((self._keys[slots], -self._records[slots, _PATIENTS]))
        slots = slots[order[:size]]
        places = self._records[slots, _TEXT:].tolist()
        names = [_name(self._texts[text][start:end]) for text, start, end in places]
        return Vocabulary(names, self._keys[slots], {})


def _name(written: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", written).lower().split())
    return name if name.isprintable() else "".join(filter(str.isprintable, name))


@kernel
def _add(
    hashes: NDArray[np.int64],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    flags: NDArray[np.int32],
    fillers: Table,
    keys: NDArray[np.int64],
    records: NDArray[np.int32],
    text: int,
    patient: int,
    weight: int,
) -> int:
    """Count the text's terms, and return how many are new."""
    new, follows = 0, False
    for last in range(len(hashes)):
        if row_of(fillers, hashes[last]):
            follows = False
            continue
        paired = follows and not flags[last] & (BREAK | flags[last - 1] & NUMBER)
        for first in range(last - paired, last + 1):
            if ends[last] - starts[first] > _MAX_LETTERS:
                continue
            term = hashes[last] if first == last else joined(hashes[first], hashes[last])
            slot = slot_of(keys, term)
            if not keys[slot]:
                keys[slot], new = term, new + 1
                records[slot, _TEXT], records[slot, _LAST_PATIENT] = text, patient - 1
                records[slot, _START], records[slot, _END] = starts[first], ends[last]
            records[slot, _PATIENTS] += weight * (records[slot, _LAST_PATIENT] != patient)
            records[slot, _LAST_PATIENT] = patient
        follows = True
    return new


@kernel
def _doubled(
    keys: NDArray[np.int64], records: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    new_keys = np.zeros(2 * len(keys), np.int64)
    new_records = np.zeros((len(new_keys), records.shape[1]), np.int32)
    for old in range(len(keys)):
        if keys[old]:
            slot = slot_of(new_keys, keys[old])
            new_keys[slot] = keys[old]
            for column in range(records.shape[1]):
                new_records[slot, column] = records[old, column]
    return new_keys, new_records
