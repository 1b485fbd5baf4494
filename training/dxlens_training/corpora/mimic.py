"""MIMIC-IV as PhysioNet ships it: discharge summaries, joined to their stay's diagnoses."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dxlens.api.encounters import EncounterNote
from dxlens.errors import InvalidInputError
from dxlens.io.reader import read_rows
from dxlens.io.rows import Columns
from dxlens_training.corpora.corpus import IcdVersion
from dxlens_training.corpora.labelling import mixed_versions
from dxlens_training.corpora.raw import RawCorpus, RawRecord, parse_icd_version

_NOTES = Columns(["note_id", "subject_id", "hadm_id", "text"], ["note_type", "note_seq"])
_DIAGNOSES = Columns(["hadm_id", "seq_num", "icd_code", "icd_version"])


class _Diagnosis(NamedTuple):
    rank: int
    code: str
    icd_version: IcdVersion | None


class _Note(NamedTuple):
    """Sorted, a stay's summary comes before its addenda."""

    is_addendum: bool
    number: int
    id: str
    text: str


def read_mimic(folder: Path, icd_version: str) -> RawCorpus | None:
    """None if the folder holds neither of MIMIC-IV's two tables."""
    notes, diagnoses = _find(folder, "discharge"), _find(folder, "diagnoses_icd")
    if notes and diagnoses:
        return RawCorpus(
            "MIMIC-IV discharge summaries", _raw_records(notes, _stays(diagnoses), icd_version)
        )
    if notes or diagnoses:
        absent = "MIMIC-IV's diagnoses_icd.csv.gz" if notes else "MIMIC-IV-Note's discharge.csv.gz"
        raise InvalidInputError(
            f"{folder} lacks {absent}. The notes and the diagnoses are two downloads from "
            "PhysioNet: name a folder that holds both."
        )
    return None


def _find(folder: Path, table: str) -> Path | None:
    # `wget -r` puts a table at physionet.org/files/mimiciv/3.1/hosp/. Unlike `**`, these
    # patterns follow links.
    found = {
        path.parent.resolve(): path
        for depth in range(6)
        for ending in (".csv.gz", ".csv")
        for path in folder.glob("*/" * depth + table + ending)
        if path.is_file()
    }
    if len(found) > 1:
        raise InvalidInputError(
            f"{folder} holds {table} more than once: {', '.join(map(str, found.values()))}. "
            "Name a folder with one release of MIMIC-IV and one of MIMIC-IV-Note."
        )
    return next(iter(found.values()), None)


def _stays(path: Path) -> dict[str, list[_Diagnosis]]:
    stays = defaultdict(list)
    # Six million rows repeat the same few diagnoses, so each is parsed and held once.
    known: dict[tuple[str, ...], _Diagnosis] = {}
    for row in read_rows(path, _DIAGNOSES):
        key = rank, code, version = tuple(
            row.cells.get(name, "").strip() for name in ("seq_num", "icd_code", "icd_version")
        )
        if key not in known:
            place = f"{path}, {row.place}"
            if row.problem or not rank.isdecimal():
                raise InvalidInputError(f"{place}: {row.problem or 'seq_num must be a number'}.")
            known[key] = _Diagnosis(int(rank), code, parse_icd_version(version, place))
        if code:
            stays[row.cells["hadm_id"].strip()].append(known[key])
    return stays


def _raw_records(
    path: Path, stays: dict[str, list[_Diagnosis]], chosen: str
) -> Iterator[RawRecord]:
    """A stay is one record, which holds its summary and the addenda to it, wherever they stand."""
    raw_records: dict[str, RawRecord] = {}
    notes: dict[str, list[_Note]] = defaultdict(list)
    kept_version = None if chosen == "none" else parse_icd_version(chosen, "--icd-version")
    for row in read_rows(path, _NOTES):
        place, cells = f"{path}, {row.place}", row.cells
        if row.problem:
            yield RawRecord(place, problem=row.problem)
            continue
        stay = cells["hadm_id"].strip()
        diagnoses = sorted(stays.get(stay, ()), key=lambda diagnosis: diagnosis.rank)
        versions = {diagnosis.icd_version for diagnosis in diagnoses}
        if len(versions) != 1:
            cause = "is coded in both ICD versions" if versions else "has no diagnoses"
            yield RawRecord(place, problem=f"the stay {cause}")
            continue
        version = versions.pop()
        kept_version = kept_version or version
        # The other version's notes are let go at once: there are gigabytes of them.
        if chosen != "none" and version not in (None, kept_version):
            if not chosen:
                raise mixed_versions()
            yield RawRecord(place, problem=f"coded in ICD-{version}")
            continue
        if not cells["text"].strip():
            yield RawRecord(place, problem="the note is empty")
            continue
        number = cells.get("note_seq", "").strip()
        is_addendum = cells.get("note_type", "").strip().upper() == "AD"
        note = _Note(
            is_addendum, int(number) if number.isdecimal() else 0, cells["note_id"], cells["text"]
        )
        notes[stay].append(note)
        if stay not in raw_records:
            labels = tuple(diagnosis.code for diagnosis in diagnoses)
            patient = cells["subject_id"].strip()
            raw_records[stay] = RawRecord(
                place, labels=labels, patient=patient, icd_version=version
            )
    for stay, raw in raw_records.items():
        first, *others = ordered = sorted(set(notes.pop(stay)))
        raw.id, raw.text, raw.setting = first.id, first.text, "inpatient"
        if first.is_addendum:
            raw.problem = "the stay has an addendum but no discharge summary"
        elif others:
            raw.set_notes([EncounterNote(note.text, note.id, "discharge") for note in ordered])
        yield raw
