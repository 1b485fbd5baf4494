"""The model-labelled encounters that the shipped decision is fitted on."""

import csv
import gzip
from importlib.resources import files
from pathlib import Path

import msgspec

from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.api.notes import Setting
from dxlens.coding.code_groups import CATEGORY_LENGTH

# The labels are FY2027 codes.
DATE = "2026-12-01"
_FOLDER = files(__package__) / "labelled"


class Labelled(msgspec.Struct):
    """codes: what a coder would bill, the first-listed code first.

    optional: codes, or their first characters, on which coders would differ.
    """

    id: str
    setting: Setting
    codes: list[str]
    optional: list[str]
    notes: list[EncounterNote]

    @property
    def request(self) -> EncounterRequest:
        return EncounterRequest(self.notes, self.id, setting=self.setting, date=DATE)

    def bills(self, code: str) -> bool | None:
        """None where coders would differ: on an optional code, or between it and its sibling."""
        if code not in self.codes:
            return None if code.startswith(tuple(self.optional)) else False
        # Several status codes of one category stand side by side, and are no alternatives.
        category = code[:CATEGORY_LENGTH]
        has_rival = code[0] != "Z" and any(each.startswith(category) for each in self.optional)
        return None if has_rival else True


def written() -> list[Labelled]:
    """Model-written visits, stays and diagnostic statements."""
    lines = (_FOLDER / "written.jsonl").read_bytes()
    return msgspec.json.Decoder(Labelled).decode_lines(lines)


def mtsamples(data: Path) -> list[Labelled]:
    """The MTSamples notes, whose text is read from `data`/mtsamples/notes.jsonl.gz."""
    with gzip.open(data / "mtsamples" / "notes.jsonl.gz") as lines:
        texts = {note["id"]: note["text"] for note in map(msgspec.json.decode, lines)}
    rows = csv.DictReader((_FOLDER / "mtsamples.csv").read_text().splitlines())
    return [
        msgspec.convert(
            row
            | {name: row[name].split() for name in ("codes", "optional")}
            | {"notes": [{"text": texts[row["id"]]}]},
            Labelled,
        )
        for row in rows
    ]
