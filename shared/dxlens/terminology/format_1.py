"""Finds a user's own rows in a bundle of format 1, which holds its tables only in compiled form.

What the built-in tables of that format compiled to is known by fingerprint. All else in such a
bundle came from its user. tests/wording/format_1/make.py writes the fingerprints.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle

# The bundle's files that hold compiled tables.
FILES = ("code_set.npz", "lexicon.npz", "context.npz", "rules.json", "wording_features.npz")
BUILT_IN = Path(__file__).with_name("format_1.npz")
# The bit of a cue's or heading's entry that says that a longer phrase starts with it.
LONGER = 1 << 38

Longs = NDArray[np.int64]
Row = dict[str, str]


def has_own_tables(bundle: Bundle) -> bool:
    return "lexicon.npz" in bundle and bool(bundle.manifest.settings.get("tables"))


def fingerprints(keys: Longs, values: NDArray[Any]) -> Longs:
    """36 bits for each pair. A user's row is taken for a built-in one once in 500,000 times."""
    mixed = (keys.view(np.uint64) ^ values.astype(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)) * (
        np.uint64(0x9E3779B97F4A7C15)
    )
    return (mixed >> np.uint64(28)).view(np.int64)


def phrase_fingerprints(lexicon: Mapping[str, NDArray[Any]], codes: NDArray[np.bytes_]) -> Longs:
    checksums = np.array([*map(crc32, codes.tolist()), 0], np.int64)
    return fingerprints(
        lexicon["phrase_keys"], checksums[lexicon["targets"]] << 8 | lexicon["traits"]
    )


def own_phrases(bundle: Bundle) -> tuple[dict[str, NDArray[Any]], list[str | None], Longs]:
    """The lexicon's arrays with only the user's phrases; their codes; the keys of cancelled words.

    A hiding phrase of one word left no entry. It removed that of the word.
    """
    lexicon = bundle.arrays("lexicon.npz")
    stored = bundle.arrays("code_set.npz", "codes", "icd_version")
    codes, version = stored["codes"], int(stored["icd_version"])
    own = ~np.isin(phrase_fingerprints(lexicon, codes), _known(f"phrases{version}"))
    words = np.intersect1d(_built_in()[f"words{version}"], lexicon["meanings"])
    cancelled = np.setdiff1d(words, lexicon["phrase_keys"])
    lexicon |= {name: lexicon[name][own] for name in ("phrase_keys", "targets", "traits")}
    named = [codes[at].decode() if at >= 0 else None for at in lexicon["targets"].tolist()]
    return lexicon, named, cancelled


def with_own_entries(bundle: Bundle, name: str, rows: Longs) -> Longs:
    """Today's "cues" or "headings", as rows of hash and entry, with the user's entries on top."""
    old = bundle.arrays("context.npz", name)[name]
    meanings = old[:, 1] & ~LONGER
    own = (meanings != 0) & ~np.isin(fingerprints(old[:, 0], meanings), _known(name))
    entries = dict(rows.tolist())
    for key, meaning in zip(old[own, 0].tolist(), meanings[own].tolist(), strict=True):
        entries[key] = entries.get(key, 0) & LONGER | meaning
    for key in old[old[:, 1] & LONGER != 0, 0].tolist():
        entries[key] = entries.get(key, 0) | LONGER
    return np.array(list(entries.items()), np.int64)


def own_rule_rows(bundle: Bundle) -> dict[str, list[Row]]:
    """The rows that would compile to the user's part of the rules."""
    version = int(bundle.arrays("code_set.npz", "icd_version")["icd_version"])
    if not version:
        return {}
    rules = bundle.json("rules.json", dict[str, Any])
    built_in = msgspec.json.decode(_built_in()[f"rules{version}"].tobytes())
    tables: dict[str, list[Row]] = {}
    for table, row in _rule_rows(rules, built_in):
        tables.setdefault(f"{table}.tsv", []).append({"icd": str(version), **row})
    return tables


def _rule_rows(rules: dict[str, Any], built_in: dict[str, Any]) -> Iterator[tuple[str, Row]]:
    def changed(name: str) -> list[tuple[str, Any]]:
        return [(k, value) for k, value in rules[name].items() if built_in[name].get(k) != value]

    def added_links(name: str) -> list[tuple[str, str]]:
        """A user's links follow the built-in ones."""
        return [(k, " ".join(v[len(built_in[name].get(k, ())) :])) for k, v in changed(name)]

    def added_items(name: str) -> list[Any]:
        return rules[name][len(built_in[name]) :]

    for codes, about in changed("catch_all"):
        yield "catch_all", {"codes": codes, "about": about}
    for column in ("past", "family"):
        for codes, meaning in changed(column):
            yield "history", {"codes": codes, column: meaning}
    for name, when in ("gives_way_to", ""), ("gives_way_unstated", "unstated"):
        for codes, links in added_links(name):
            yield "general_codes", {"codes": codes, "gives_way_to": links, "when": when}
    for codes, links in added_links("symptom_of"):
        yield "symptoms", {"codes": codes, "part_of": links}
    for weight in ("reportable", "slight"):
        for codes in added_items(weight):
            yield "symptoms", {"codes": codes, "weight": weight}
    for codes, links in added_links("may_be_from"):
        yield "complaints", {"codes": codes, "may_be_from": links}
    for code, also in changed("implied"):
        yield "implied", {"code": code, "also": " ".join(also)}
    for each in added_items("combinations"):
        needs, replaces = " + ".join(map(" ".join, each["needs"])), " ".join(each["replaces"])
        yield "combinations", {"code": each["code"], "needs": needs, "replaces": replaces}


def _known(name: str) -> Longs:
    # Stored as the steps between sorted values, a byte at a time, which compresses best.
    return np.cumsum(np.ascontiguousarray(_built_in()[name].T).view("<u4").ravel(), dtype=np.int64)


@cache
def _built_in() -> dict[str, NDArray[Any]]:
    return dict(np.load(BUILT_IN, allow_pickle=False))
