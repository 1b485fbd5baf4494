"""Every code of one ICD version and every label of a bundle, sorted, with what is known of each."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.terminology.spelling import stem_of

FILE = "code_set.npz"
SYSTEMS = {9: "ICD-9-CM", 10: "ICD-10-CM"}


class Entry(NamedTuple):
    """One code. `default` is the billable code that it means when nothing more is said."""

    code: str
    title: str
    billable: bool
    chronic: bool = False
    default: str | None = None
    replacements: tuple[str, ...] = ()
    excludes1: tuple[str, ...] = ()


class CodeSet:
    """Codes are addressed by position. A code's subdivisions follow it directly.

    icd_version, system: None for labels that are not ICD codes.
    label_positions: `label_for` of every position.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        self.icd_version: int | None = int(arrays["icd_version"]) or None
        self.system = SYSTEMS.get(self.icd_version or 0)
        self.version = str(arrays["version"])
        self.label_positions: NDArray[np.int32] = arrays["label_positions"]
        self._codes = arrays["codes"]
        self._billable = arrays["billable"]
        self._chronic = arrays["chronic"]
        self._default_steps = arrays["default_steps"]
        self._titles = _Strings(arrays, "titles")
        self._replacements = _Strings(arrays, "replacements")
        self._excludes1 = _Strings(arrays, "excludes1")

    @classmethod
    def from_entries(
        cls, entries: Sequence[Entry], labels: Sequence[str], icd_version: int | None, version: str
    ) -> Self:
        entries = sorted(entries)
        positions = {entry.code: position for position, entry in enumerate(entries)}
        codes = np.array([entry.code.encode() for entry in entries], dtype=np.bytes_)
        own = [positions[label] for label in sorted(labels)]
        label_positions = np.full(len(entries), -1, np.int32)
        # In sorted order, so that the longest label over a code has the last word.
        for label in own if icd_version else ():
            below = _starting_with(codes, stem_of(entries[label].code))
            label_positions[below.start : below.stop] = label
            label_positions[[positions[code] for code in entries[label].replacements]] = label
        label_positions[own] = own
        defaults = np.array([positions[entry.default or entry.code] for entry in entries], np.int32)
        label_positions = np.where(label_positions < 0, label_positions[defaults], label_positions)
        return cls(
            {
                "icd_version": np.array(icd_version or 0),
                "version": np.array(version),
                "codes": codes,
                "billable": np.array([entry.billable for entry in entries], bool),
                "chronic": np.array([entry.chronic for entry in entries], bool),
                "label_positions": label_positions,
                "default_steps": defaults - np.arange(len(entries), dtype=np.int32),
                **_Strings.pack("titles", [entry.title for entry in entries]),
                **_Strings.pack("replacements", [" ".join(e.replacements) for e in entries]),
                **_Strings.pack("excludes1", [" ".join(entry.excludes1) for entry in entries]),
            }
        )

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.arrays(FILE))

    def save(self, writer: BundleWriter) -> None:
        writer.add_arrays(FILE, self._arrays)

    def __len__(self) -> int:
        return len(self._codes)

    def position(self, code: str) -> int | None:
        wanted = code.encode(errors="replace")
        found = int(self._codes.searchsorted(wanted[: self._codes.itemsize]))
        return found if found < len(self._codes) and self._codes[found] == wanted else None

    def starting_with(self, prefix: str) -> range:
        """The positions of a category or subcategory, such as "E11" or "I50.2"."""
        return _starting_with(self._codes, prefix)

    def code(self, position: int) -> str:
        return self._codes[position].decode()

    def title(self, position: int) -> str:
        return self._titles[position]

    def billable(self, position: int) -> bool:
        return bool(self._billable[position])

    def chronic(self, position: int) -> bool:
        return bool(self._chronic[position])

    def default(self, position: int) -> int:
        """The billable code for a heading or a retired code (R51.9 for R51), else the same one."""
        return position + int(self._default_steps[position])

    def label_for(self, position: int) -> int:
        """The position of the label that stands for a code, or -1.

        A label stands for its subdivisions, so R51.9 counts toward a model of the retired R51.
        It also stands for a heading that means it by default, as E11 means E11.9.
        """
        return int(self.label_positions[position])

    def replacements(self, position: int) -> list[str]:
        """The billable codes that took the place of a retired code."""
        return self._replacements[position].split()

    def excludes1(self, position: int) -> list[str]:
        """Prefixes of the codes that may not be billed with this one."""
        return self._excludes1[position].split()


class _Strings:
    """A column of strings that is decoded an item at a time. Equal strings are stored once."""

    def __init__(self, arrays: dict[str, NDArray[Any]], name: str) -> None:
        self._text = arrays[f"{name}_text"].data
        self._bounds = np.cumsum(arrays[f"{name}_lengths"])
        self._items = np.cumsum(arrays[f"{name}_item_steps"])

    @staticmethod
    def pack(name: str, strings: Sequence[str]) -> dict[str, NDArray[Any]]:
        items = {string: item for item, string in enumerate(dict.fromkeys(strings))}
        encoded = [string.encode() for string in items]
        steps = np.diff([items[string] for string in strings], prepend=0)
        return {
            f"{name}_text": np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}_lengths": np.array([0, *map(len, encoded)], np.int32),
            f"{name}_item_steps": steps.astype(np.int32),
        }

    def __getitem__(self, position: int) -> str:
        item = self._items[position]
        return str(self._text[self._bounds[item] : self._bounds[item + 1]], "utf-8")


def _starting_with(codes: NDArray[np.bytes_], prefix: str) -> range:
    first = prefix.encode()
    bounds = np.array([first, first.ljust(codes.itemsize, b"\xff")], codes.dtype)
    return range(codes.searchsorted(bounds[0]), codes.searchsorted(bounds[1], "right"))
