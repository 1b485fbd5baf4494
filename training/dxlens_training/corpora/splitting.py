"""The 70/10/20 split. It has no seed: the same notes get the same split, in any order."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

from dxlens.io.skipped import Skipped
from dxlens_training.corpora.corpus import Record, Split
from dxlens_training.corpora.raw import RawRecord

# Patients are assigned in this order, label by label. Of any two in a row, one goes to training.
_ROUND_ROBIN: tuple[Split, ...] = (
    *("train", "train", "test", "train", "dev"),
    *("train", "train", "test", "train", "train"),
)
_MOST_HELD_OUT_FIRST: tuple[Split, ...] = ("test", "dev", "train")
_LEAK = "the split column puts its patient or its text in a held-out split too"


def assign_splits(raw_records: Sequence[RawRecord], skipped: Skipped) -> list[Record]:
    """Keep the splits that the data names, and assign the rest."""
    groups = _groups(raw_records)
    members = defaultdict(list)
    for raw, group in zip(raw_records, groups, strict=True):
        members[group].append(raw)
    named = {
        group: next((s for s in _MOST_HELD_OUT_FIRST if any(raw.split == s for raw in held)), None)
        for group, held in members.items()
    }

    def assigned(splits: Sequence[Split], now_in: Split | None) -> dict[str, Split]:
        waiting = [group for group, split in named.items() if split == now_in]
        waiting.sort(key=lambda group: (min(raw.labels[:1] for raw in members[group]), group))
        return dict(zip(waiting, cycle(splits)))

    split_of = {group: split for group, split in named.items() if split} | assigned(
        _ROUND_ROBIN, None
    )
    # A held-out split that nothing is in takes its share from the training notes.
    taken = set(split_of.values()) - {"train"}
    split_of |= assigned([split for split in _ROUND_ROBIN if split not in taken], "train")

    records = []
    for raw, group in zip(raw_records, groups, strict=True):
        if raw.split in (None, named[group]):
            records.append(raw.record(group, split_of[group]))
        else:
            skipped.add(_LEAK, raw.place)
    return records


def _groups(raw_records: Sequence[RawRecord]) -> list[str]:
    """A name for each record, shared by all that a patient or a copied text links to it."""
    texts = [_text_hash(raw.text) for raw in raw_records]
    parents = {text: text for text in texts}

    def root(text: str) -> str:
        while parents[text] != text:
            parents[text] = parents[parents[text]]
            text = parents[text]
        return text

    first_text_of: dict[str, str] = {}
    for raw, text in zip(raw_records, texts, strict=True):
        if raw.patient:
            other = first_text_of.setdefault(raw.patient.casefold(), text)
            low, high = sorted((root(text), root(other)))
            parents[high] = low
    return [root(text) for text in texts]


def _text_hash(text: str) -> str:
    """Copies that differ only in case or spacing get the same hash."""
    return hashlib.sha256(text.lower().encode().translate(None, b" \t\r\n")).hexdigest()[:20]
