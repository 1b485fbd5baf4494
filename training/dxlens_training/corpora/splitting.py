"""The 70/10/20 split. It has no seed: the same notes get the same split, in any order."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import cycle

from dxlens_training.corpora.corpus import Record, Split
from dxlens_training.corpora.source import Entry

# Patients are assigned in this order, label by label. Of any two in a row, one goes to training.
_TURNS: tuple[Split, ...] = (
    *("train", "train", "test", "train", "dev"),
    *("train", "train", "test", "train", "train"),
)
_MOST_HELD_OUT_FIRST: tuple[Split, ...] = ("test", "dev", "train")
_LEAK = "the split column puts its patient or its text in a held-out split too"


def split_entries(entries: Sequence[Entry], skip: Callable[[str, str], None]) -> list[Record]:
    """Keep the splits that the entries name, and assign the rest."""
    groups = _groups(entries)
    members = defaultdict(list)
    for entry, group in zip(entries, groups, strict=True):
        members[group].append(entry)
    named = {
        group: next((s for s in _MOST_HELD_OUT_FIRST if any(e.split == s for e in held)), None)
        for group, held in members.items()
    }

    def assigned(splits: Sequence[Split], now_in: Split | None) -> dict[str, Split]:
        waiting = [group for group, split in named.items() if split == now_in]
        waiting.sort(key=lambda group: (min(e.labels[:1] for e in members[group]), group))
        return dict(zip(waiting, cycle(splits)))

    sides = {group: split for group, split in named.items() if split} | assigned(_TURNS, None)
    # A held-out split that nothing is in takes its share from the training notes.
    taken = set(sides.values()) - {"train"}
    sides |= assigned([split for split in _TURNS if split not in taken], "train")

    records = []
    for entry, group in zip(entries, groups, strict=True):
        if entry.split in (None, named[group]):
            records.append(entry.record(group, sides[group]))
        else:
            skip(_LEAK, entry.place)
    return records


def _groups(entries: Sequence[Entry]) -> list[str]:
    """A name for each entry, shared by all that a patient or a copied text links to it."""
    texts = [_text_hash(entry.text) for entry in entries]
    parents = {text: text for text in texts}

    def root(text: str) -> str:
        while parents[text] != text:
            parents[text] = parents[parents[text]]
            text = parents[text]
        return text

    first_text_of: dict[str, str] = {}
    for entry, text in zip(entries, texts, strict=True):
        if entry.patient:
            other = first_text_of.setdefault(entry.patient.casefold(), text)
            low, high = sorted((root(text), root(other)))
            parents[high] = low
    return [root(text) for text in texts]


def _text_hash(text: str) -> str:
    """Copies that differ only in case or spacing get the same hash."""
    return hashlib.sha256(text.lower().encode().translate(None, b" \t\r\n")).hexdigest()[:20]
