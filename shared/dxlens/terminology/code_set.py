"""Every code of one ICD version and every label of a bundle, sorted, with what is known of each."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.terminology import official
from dxlens.terminology.official import Arrays, position_in, starting_with
from dxlens.terminology.spelling import stem_of

FILE = "code_set.json"
SYSTEMS = {9: "ICD-9-CM", 10: "ICD-10-CM"}
_FLAGS = ("billable", "listed", "chronic", "poa_exempt")


class Entry(NamedTuple):
    """One code in one release. `default` is the billable code that it means if nothing is added.

    listed: the release has it, as a code or a heading. A retired code or a later one is not listed.
    """

    code: str
    title: str
    billable: bool
    chronic: bool = False
    default: str | None = None
    replacements: tuple[str, ...] = ()
    excludes1: tuple[str, ...] = ()
    listed: bool = True
    poa_exempt: bool = False


class Release(NamedTuple):
    """covered: the date falls in this release. If not, this is only the nearest one."""

    code_set: CodeSet
    covered: bool


class _Stored(msgspec.Struct):
    """What a bundle holds of its code set."""

    icd_version: int | None
    labels: list[str]


class CodeSet:
    """One release. Codes are addressed by position, and a code's subdivisions follow it directly.

    A code has the same position in every release, so a release also holds the codes that it does
    not list. Get one from `load` or `code_set_of`, and the others from `release_for`.

    icd_version, system: None for labels that are not ICD codes.
    version: the month in which the release took effect, such as "2026-10".
    defaults, label_positions: `default` and `label_for` of every position.
    title_numbers: for each position, the place of its title in `all_titles`.
    official_positions: where each official code is here, as labels that ICD lacks come between.
    """

    def __init__(self, icd_version: int | None, labels: tuple[str, ...], release: int) -> None:
        arrays = _official_arrays(icd_version)
        self.icd_version = icd_version
        self.labels = labels
        self.system = SYSTEMS.get(icd_version or 0)
        self.versions: list[str] = arrays["versions"].tolist()
        self.version = self.versions[release]

        self._codes, rows, is_official = _with_labels(arrays["codes"], labels, icd_version)
        self.official_positions = np.flatnonzero(is_official).astype(np.int32)
        flags = {name: arrays[name][release][rows] for name in _FLAGS}
        self._billable = flags["billable"] & is_official
        self._listed = flags["listed"] & is_official
        self._chronic, self._poa_exempt = flags["chronic"], flags["poa_exempt"]
        self.defaults = np.arange(len(rows), dtype=np.int32)
        steps = arrays["default_steps"][release][rows]
        self.defaults[steps != 0] = self.official_positions[(rows + steps)[steps != 0]]
        self._titles, self._replacements, self._excludes1 = (
            _Strings(arrays, name, release, rows) for name in ("title", "replacements", "excludes1")
        )
        self.title_numbers = self._titles.items
        self.label_positions = self._label_positions()

    @staticmethod
    def load(bundle: Bundle) -> CodeSet:
        """The newest release, with the bundle's labels."""
        if FILE in bundle:
            stored = bundle.json(FILE, _Stored)
            return code_set_of(stored.icd_version, stored.labels)
        arrays = bundle.arrays("code_set.npz", "icd_version", "codes", "label_positions")
        labels = arrays["codes"][np.setdiff1d(arrays["label_positions"], [-1])]
        return code_set_of(int(arrays["icd_version"]) or None, map(bytes.decode, labels))

    def save(self, writer: BundleWriter) -> None:
        writer.add_json(FILE, _Stored(self.icd_version, list(self.labels)))

    def release_for(self, date: datetime.date) -> Release:
        """The release in force on a date. ICD-9-CM and plain labels have one, for every date."""
        if self.icd_version != 10:
            return Release(self, True)
        month = f"{date.year:04}-{date.month:02}"
        started = sum(version <= month for version in self.versions)
        release = max(started - 1, 0)
        # A release lasts until the end of its fiscal year, on 30 September.
        year, _, first_month = self.versions[release].partition("-")
        ends = f"{int(year) + (first_month >= '10')}-10"
        return Release(_release(10, self.labels, release), started > 0 and month < ends)

    def __len__(self) -> int:
        return len(self._codes)

    def position(self, code: str) -> int | None:
        return position_in(self._codes, code)

    def starting_with(self, prefix: str) -> range:
        """The positions of a category or subcategory, such as "E11" or "I50.2"."""
        return starting_with(self._codes, prefix)

    def listed_under(self, prefix: str) -> Iterator[tuple[int, str]]:
        """The position and the code of each listed code or heading that starts with a prefix."""
        found = self.starting_with(prefix)
        positions = self._listed[found.start : found.stop].nonzero()[0] + found.start
        codes = map(bytes.decode, self._codes[positions].tolist())
        return zip(positions.tolist(), codes, strict=True)

    def prefixes(self, positions: range, length: int) -> list[str]:
        """The different beginnings of the codes at these positions."""
        cut = self._codes[positions.start : positions.stop].astype(f"S{length}")
        return [prefix.decode() for prefix in dict.fromkeys(cut.tolist())]

    def code(self, position: int) -> str:
        return self._codes.item(position).decode()

    def title(self, position: int) -> str:
        return self._titles[position] or self.code(position)

    def billable(self, position: int) -> bool:
        return self._billable.item(position)

    def listed(self, position: int) -> bool:
        """Whether this release has the code or heading. It lacks retired ones and later ones."""
        return self._listed.item(position)

    def chronic(self, position: int) -> bool:
        return self._chronic.item(position)

    def poa_exempt(self, position: int) -> bool:
        """Whether the code is exempt from present-on-admission reporting."""
        return self._poa_exempt.item(position)

    def default(self, position: int) -> int:
        """The billable code for a heading, a retired code (R51.9 for R51) or a later one.

        It is the same position if that is billable, or if each subdivision says something more.
        """
        return self.defaults.item(position)

    def label_for(self, position: int) -> int:
        """The position of the label that stands for a code, or -1.

        A label stands for its subdivisions, so R51.9 counts toward a model of the retired R51.
        It also stands for a heading that means it by default, as E11 means E11.9.
        """
        return self.label_positions.item(position)

    def replacements(self, position: int) -> list[str]:
        """The billable codes that took the place of a retired code."""
        return self._replacements[position].split()

    def excludes1(self, position: int) -> list[str]:
        """Prefixes of the codes that may not be billed with this one."""
        return list(map(sys.intern, self._excludes1[position].split()))

    def _label_positions(self) -> NDArray[np.int32]:
        own = self._codes.searchsorted([label.encode() for label in self.labels]).tolist()
        found = np.full(len(self), -1, np.int32)
        # In sorted order, so that the longest label over a code has the last word.
        for label in own if self.icd_version else ():
            below = self.starting_with(stem_of(self.code(label)))
            found[below.start : below.stop] = label
            for code in self.replacements(label):
                found[self.position(code)] = label
        found[own] = own
        return np.where(found < 0, found[self.defaults], found)


def code_set_of(icd_version: int | None, labels: Iterable[str] = ()) -> CodeSet:
    """The newest release of an ICD version plus any label that it lacks, or only the labels."""
    newest = len(_official_arrays(icd_version)["versions"]) - 1
    return _release(icd_version, tuple(sorted(set(labels))), newest)


def all_titles(icd_version: int) -> list[tuple[str, str]]:
    """Each title that any release has, after one of the codes that have it."""
    arrays = _official_arrays(icd_version)
    text, bounds = arrays["title_text"].tobytes(), np.cumsum(arrays["title_lengths"]).tolist()
    codes = np.zeros(len(bounds) - 1, arrays["codes"].dtype)
    for steps in arrays["title_item_steps"]:
        codes[np.cumsum(steps)[:-1]] = arrays["codes"]
    titles = (text[start:end].decode() for start, end in pairwise(bounds))
    return list(zip(map(bytes.decode, codes.tolist()), titles, strict=True))


def pack_releases(releases: Mapping[str, Mapping[str, Entry]]) -> Arrays:
    """The arrays of a code set. Every release must have an entry for every code."""
    codes = sorted(next(iter(releases.values())))
    position = {code: at for at, code in enumerate(codes)}
    # A blank last row serves the labels that ICD lacks.
    tables = [[*map(each.__getitem__, codes), Entry("", "", False)] for each in releases.values()]

    def steps(entry: Entry) -> int:
        return position[entry.default] - position[entry.code] if entry.default else 0

    return {
        "versions": np.array(list(releases)),
        "codes": np.array(codes, np.bytes_),
        "default_steps": np.array([list(map(steps, table)) for table in tables], np.int32),
        **{name: np.array([[getattr(e, name) for e in t] for t in tables]) for name in _FLAGS},
        **_Strings.pack("title", [[entry.title for entry in table] for table in tables]),
        **_Strings.pack("replacements", [[" ".join(e.replacements) for e in t] for t in tables]),
        **_Strings.pack("excludes1", [[" ".join(e.excludes1) for e in t] for t in tables]),
    }


_release = lru_cache(maxsize=32)(CodeSet)


@cache
def _official_arrays(icd_version: int | None) -> Arrays:
    return official.arrays(f"icd{icd_version}cm") if icd_version else pack_releases({"": {}})


def _with_labels(
    codes: NDArray[np.bytes_], labels: Sequence[str], icd_version: int | None
) -> tuple[NDArray[np.bytes_], NDArray[np.int64], NDArray[np.bool_]]:
    """All the codes in order, the official row that describes each, and which are official.

    W19.XXX, which is W19 short of its seventh character, is described by W19's row.
    """
    added = [label for label in labels if position_in(codes, label) is None]
    stems = [position_in(codes, stem_of(label)) if icd_version else None for label in added]
    encoded = np.array([label.encode() for label in added], np.bytes_)
    codes = codes.astype(np.promote_types(codes.dtype, encoded.dtype))
    places = codes.searchsorted(encoded)
    return (
        np.insert(codes, places, encoded),
        np.insert(np.arange(len(codes)), places, [-1 if row is None else row for row in stems]),
        np.insert(np.ones(len(codes), bool), places, False),
    )


class _Strings:
    """A column of strings that is decoded an item at a time. Equal strings are stored once."""

    def __init__(self, arrays: Arrays, name: str, release: int, rows: NDArray[np.int64]) -> None:
        self._text = arrays[f"{name}_text"]
        self._bounds = np.cumsum(arrays[f"{name}_lengths"], dtype=np.int32)
        self.items = np.cumsum(arrays[f"{name}_item_steps"][release], dtype=np.int32)[rows]

    @staticmethod
    def pack(name: str, releases: Sequence[Sequence[str]]) -> Arrays:
        distinct = dict.fromkeys(string for strings in releases for string in strings)
        items = {string: item for item, string in enumerate(distinct)}
        encoded = [string.encode() for string in items]
        steps = np.diff([[items[string] for string in each] for each in releases], prepend=0)
        return {
            f"{name}_text": np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}_lengths": np.array([0, *map(len, encoded)], np.int32),
            f"{name}_item_steps": steps.astype(np.int32),
        }

    def __getitem__(self, position: int) -> str:
        item, bounds = self.items.item(position), self._bounds
        return str(self._text.data[bounds.item(item) : bounds.item(item + 1)], "utf-8")
