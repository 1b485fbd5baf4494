"""What each kind of corpus is read into, before its rows are checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

from dxlens.api.encounters import EncounterNote
from dxlens.api.facts import Patient, Setting
from dxlens.errors import InvalidInputError
from dxlens_training.corpora.corpus import IcdVersion, Record, Split

_VERSIONS: dict[str, IcdVersion] = {"9": 9, "9.0": 9, "10": 10, "10.0": 10}


@dataclass(slots=True)
class RawRecord:
    """A `Record` as its file has it. One with a `problem` is skipped for that reason."""

    place: str
    id: str = ""
    text: str = ""
    labels: tuple[str, ...] = ()
    patient: str = ""
    split: Split | None = None
    icd_version: IcdVersion | None = None
    problem: str = ""
    notes: tuple[EncounterNote, ...] = ()
    setting: Setting | None = None
    demographics: Patient | None = None
    admitted: str | None = None
    date: str | None = None
    rejected: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    def set_notes(self, notes: Sequence[EncounterNote]) -> None:
        self.notes, self.text = tuple(notes), "\n\n".join(note.text for note in notes)

    def record(self, group: str, split: Split) -> Record:
        shared = {field.name: getattr(self, field.name) for field in fields(Record)}
        return replace(Record(**shared), patient=group, split=split)


@dataclass
class RawCorpus:
    description: str
    records: Iterable[RawRecord]
    labels_every_mention: bool = False


def parse_icd_version(cell: str, place: str) -> IcdVersion | None:
    """Read 9, 10, ICD9 or ICD-10-CM. An empty cell says nothing."""
    name = cell.strip().upper().removeprefix("ICD").removesuffix("CM").strip(" -_")
    if name and name not in _VERSIONS:
        raise InvalidInputError(f"{place}: icd_version must be 9 or 10.")
    return _VERSIONS.get(name)
