"""Which notes a bundle trained on, so that an evaluation can leave them out."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.models.labels import Labels
from dxlens_training.corpora import Corpus, Record

FILE = "training_notes.npz"


class Choice(NamedTuple):
    """Notes to score, whether they are held out (None if unknown), and what to tell the user."""

    records: list[Record]
    held_out: bool | None
    remarks: list[str]


def save_seen(records: Sequence[Record], writer: BundleWriter, start: Bundle | None = None) -> None:
    """`start` is the bundle that the training went on from."""
    hashes = np.union1d(_hashes(records), _seen_hashes([start] if start else []))
    writer.add_arrays(FILE, {"hashes": hashes}, optional=True)


def unseen_by(bundle: Bundle, records: Sequence[Record]) -> list[Record]:
    return list(compress(records, ~np.isin(_hashes(records), _seen_hashes([bundle]))))


def choose_notes(corpus: Corpus, split: str | None, bundles: Sequence[Bundle]) -> Choice:
    """The notes of this split, or of any, that all the bundles can fairly be scored on."""
    records = [record for record in corpus.records if split in (None, record.split)]
    if not records:
        raise InvalidInputError(f"The data has no note in the {split} split.")
    remarks = []
    held_out: bool | None
    if unseen := _of_new_patients(records, corpus, bundles):
        if len(unseen) < len(records):
            remarks.append(f"Left out {len(records) - len(unseen):,}: the patient was in training.")
        records, held_out = unseen, all(FILE in bundle for bundle in bundles) or None
        if not held_out:
            remarks.append(f"A bundle has no {FILE}, so its training notes cannot be left out.")
    else:
        held_out = False
        remarks.append(
            "Warning: the model trained on all of these patients, so the scores are far too good. "
            "Its card has held-out scores."
        )
    labels = Labels.load(bundles[0])
    if labels.exclusive and not corpus.exclusive:
        before = len(records)
        records = _with_first_label(records, {label.code for label in labels.labels})
        remarks.append(
            "The model gives one label a note, so each note keeps its first that the model knows. "
            f"Left out {before - len(records):,} with none."
        )
    return Choice(records, held_out, remarks)


def _seen_hashes(bundles: Sequence[Bundle]) -> NDArray[np.uint64]:
    known = [bundle.arrays(FILE)["hashes"] for bundle in bundles if FILE in bundle]
    return np.concatenate([np.empty(0, np.uint64), *known])


def _of_new_patients(
    records: list[Record], corpus: Corpus, bundles: Sequence[Bundle]
) -> list[Record]:
    seen = np.isin(_hashes(corpus.records), _seen_hashes(bundles))
    patients = {record.patient for record in compress(corpus.records, seen)}
    return [record for record in records if record.patient not in patients]


def _with_first_label(records: list[Record], known: set[str]) -> list[Record]:
    kept = ((record, [code for code in record.labels if code in known]) for record in records)
    return [replace(record, labels=(codes[0],)) for record, codes in kept if codes]


def _hashes(records: Sequence[Record]) -> NDArray[np.uint64]:
    # An export may change line ends and spacing.
    digests = (hashlib.sha256(b"".join(r.text.encode().split())).digest()[:8] for r in records)
    return np.frombuffer(b"".join(digests), "<u8")
