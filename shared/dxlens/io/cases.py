"""From a table's rows to cases. A case is what gets one answer: a note, or an encounter."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dxlens.api.arguments import build_encounter
from dxlens.api.encounters import EncounterRequest
from dxlens.errors import InvalidInputError
from dxlens.io import cells
from dxlens.io.note_types import note_type_of
from dxlens.io.reader import JSON_LINES, format_of
from dxlens.io.rows import Columns, Nested, Row

# Each fact that a row may state: how to read its cell, and its column's usual names.
_FACTS: dict[str, tuple[Callable[[str], Any], tuple[str, ...]]] = {
    "type": (note_type_of, ("type", "note_type")),
    "date": (cells.parse_date, ("date", "note_date")),
    "age": (cells.parse_age, ("age",)),
    "sex": (cells.parse_sex, ("sex", "gender")),
    "birth_date": (cells.parse_date, ("birth_date", "dob")),
    "patient_id": (cells.parse_identifier, ("patient_id", "patient", "subject_id", "mrn")),
    "admitted": (cells.parse_date, ("admitted", "admit_date", "admission_date")),
    "discharged": (cells.parse_date, ("discharged", "discharge_date")),
    "setting": (cells.parse_setting, ("setting",)),
    "billed": (cells.parse_codes, ("billed",)),
    "procedures": (cells.parse_codes, ("procedures",)),
    "discharge_status": (cells.parse_whole_number, ("discharge_status",)),
    "min_probability": (cells.parse_number, ("min_probability",)),
}
# The fields of a JSON request that a line may hold beside its text or its notes.
_REQUEST_FIELDS = ("date", "admitted", "setting", "billed", "procedures", "discharge_status")
_PATIENT_FIELDS = {"age": "age", "sex": "sex", "birth_date": "birth_date", "patient_id": "id"}
_ADVICE = "Name other columns with --text-column and --id-column."


@dataclass(frozen=True)
class NoteColumns:
    """Where a table keeps its notes and what it knows of them.

    A table of encounters is searched for every fact under its usual names, and so is any other
    with `all_columns`. Elsewhere a column called `date` or `type` could mean anything.
    """

    text_column: str = "text"
    id_column: str | None = None
    encounter_column: str | None = None
    type_column: str | None = None
    date_column: str | None = None
    age_column: str | None = None
    sex_column: str | None = None
    patient_column: str | None = None
    billed_column: str | None = None
    all_columns: bool = False

    def wanted(self, name: str, more: Sequence[str] = (), advice: str = _ADVICE) -> Columns:
        """The columns to read from the table called `name`. `more` are required too."""
        named = [self.id_column, self.encounter_column, *self.named_facts.values()]
        # MIMIC-IV and most warehouses call the id `note_id`.
        optional = ["id", "note_id", *self.fact_columns(name)]
        text: tuple[str, ...] = (self.text_column,)
        if _is_json(name) and not self.encounter_column:
            text, optional = (*text, "notes"), [*optional, "patient"]
        return Columns([text, *filter(None, named), *more], optional, advice, nested=["patient"])

    def fact_columns(self, name: str) -> dict[str, str]:
        """The fact that each column states. Of several for one fact, the first counts."""
        facts = {column: fact for fact, column in self.named_facts.items()}
        for fact, (_, usual) in _FACTS.items():
            if fact in self.named_facts:
                continue
            if self.all_columns or self.encounter_column:
                facts |= {column: fact for column in usual if column not in facts}
            elif _is_json(name) and fact in (*_REQUEST_FIELDS, "min_probability"):
                facts.setdefault(fact, fact)
        return {column: fact for column, fact in facts.items() if column != self.text_column}

    @cached_property
    def named_facts(self) -> dict[str, str]:
        named = {
            "type": self.type_column,
            "date": self.date_column,
            "age": self.age_column,
            "sex": self.sex_column,
            "patient_id": self.patient_column,
            "billed": self.billed_column,
        }
        return {fact: column for fact, column in named.items() if column}

    def id_in(self, row: Row) -> str:
        return row.cells.get(self.id_column or "id", row.cells.get("note_id", "")).strip()


@dataclass(slots=True)
class Case:
    """A note or an encounter to code. If it has a `problem`, it gets that error as its answer.

    fields: what the input says, under a request's names. A single note has `text`, and may have
        `type`; an encounter has `notes`.
    document: a file's bytes and content type, if its text has still to be read.
    warning: what the text lacks.
    """

    place: str
    id: str
    fields: dict[str, Any] = field(default_factory=dict)
    rows: Sequence[Row] = ()
    problem: str = ""
    document: tuple[bytes, str] | None = None
    warning: str = ""


def cases_of(rows: Callable[[], Iterable[Row]], columns: NoteColumns, name: str) -> Iterator[Case]:
    """`rows` reads the table from its start. A row with no id is `name` and its count."""
    facts = columns.fact_columns(name)
    billed = {column for column in facts if facts[column] == "billed" and not _is_json(name)}
    if column := columns.encounter_column:
        groups, read = _encounters(rows, column), _encounter_fields
    else:
        groups, read = (("", [row]) for row in rows()), _row_fields
    for number, (key, group) in enumerate(groups, 1):
        case_id = key or ("" if column else columns.id_in(group[0])) or f"{name}:{number}"
        case = Case(group[0].place, case_id, rows=group)
        if broken := next((row for row in group if row.problem), None):
            case.place, case.problem = broken.place, broken.problem
        elif column and not key:
            case.problem = f"`{column}` is empty, so the note belongs to no encounter"
        else:
            try:
                case.fields = read(group, columns, facts)
            except InvalidInputError as error:
                case.problem = str(error)
            # In a table, an empty cell says that nothing was billed.
            if billed and not billed.isdisjoint(group[0].cells):
                case.fields.setdefault("billed", [])
        yield case


def encounter_of_case(case: Case) -> EncounterRequest:
    """The checked request. A single note is an encounter of one."""
    if case.problem:
        raise InvalidInputError(f"{case.problem}.")
    return build_encounter(as_encounter_fields(case.fields, case.id), {"id": case.id})


def as_encounter_fields(fields: dict[str, Any], note_id: str) -> dict[str, Any]:
    """A case's fields in an encounter's shape."""
    if "notes" in fields:
        return fields
    rest = dict(fields)
    note = {"text": rest.pop("text"), "type": rest.pop("type", "other"), "id": note_id}
    return rest | {"notes": [note]}


def _encounters(rows: Callable[[], Iterable[Row]], column: str) -> Iterator[tuple[str, list[Row]]]:
    """In the order of their first rows. The rows are counted first, so that an encounter is
    yielded as soon as it is complete, and a sorted table is not held in memory."""

    def key_of(row: Row) -> str:
        return cells.parse_identifier(cells.value_of(row.cells.get(column, "")))

    rows_left = Counter(map(key_of, rows()))
    waiting: dict[str, list[Row]] = {}
    order = iter([key for key in rows_left if key])
    first = next(order, None)
    for row in rows():
        if not (key := key_of(row)):
            yield "", [row]
            continue
        waiting.setdefault(key, []).append(row)
        rows_left[key] -= 1
        while first is not None and not rows_left[first]:
            yield first, waiting.pop(first)
            first = next(order, None)
    if waiting or first is not None:
        raise InvalidInputError("The table changed while it was read.")


def _row_fields(group: list[Row], columns: NoteColumns, facts: dict[str, str]) -> dict[str, Any]:
    (row,) = group
    found = _facts_in(row, facts)
    if "discharged" in found:
        found["date"] = found.pop("discharged")
    fields = _with_patient(found)
    notes = row.cells.get("notes", "")
    if columns.text_column in row.cells and isinstance(notes, Nested):
        raise InvalidInputError(f"the line has both `{columns.text_column}` and `notes`")
    if notes.startswith("[") and columns.text_column not in row.cells:
        fields.pop("type", None)
        return fields | {"notes": [_note_fields(note) for note in _parse_notes(notes)]}
    return fields | {"text": str(row.cells.get(columns.text_column, ""))}


def _encounter_fields(
    group: list[Row], columns: NoteColumns, facts: dict[str, str]
) -> dict[str, Any]:
    notes: dict[tuple[str, ...], dict[str, str]] = {}
    shared: dict[str, Any] = {}
    for row in group:
        found = _facts_in(row, facts)
        note = {"text": str(row.cells.get(columns.text_column, "")), "id": columns.id_in(row)}
        note |= {name: found.pop(name) for name in ("type", "date") if name in found}
        # A query that joins notes to codes repeats each note.
        notes.setdefault(tuple(note.values()), note)
        for fact, value in found.items():
            before = shared.setdefault(fact, value)
            if isinstance(value, list):
                shared[fact] = list(dict.fromkeys(before + value))
            # A birthday may fall within the stay.
            elif before != value and not (fact == "age" and abs(before - value) <= 1):
                cause = "are of different patients" if fact == "patient_id" else f"differ in {fact}"
                raise InvalidInputError(f"the rows of the encounter {cause} (see {row.place})")
    listed = list(notes.values())
    if len({note["id"] for note in listed}) == 1 and len(listed) > 1:
        # The id column names the encounter, or nothing.
        listed = [note | {"id": ""} for note in listed]
    if written := [note["date"] for note in listed if "date" in note]:
        shared["date"] = max(*written, shared.get("admitted", ""))
    if "discharged" in shared:
        shared["date"] = shared.pop("discharged")
    return _with_patient(shared) | {"notes": listed}


def _facts_in(row: Row, facts: dict[str, str]) -> dict[str, Any]:
    stated = [(column, fact, row.cells.get(column, "")) for column, fact in facts.items()]
    if isinstance(patient := row.cells.get("patient"), Nested):
        given = json.loads(patient)
        if not isinstance(given, dict) or given.keys() - _PATIENT_FIELDS.values():
            raise InvalidInputError("`patient` may hold age, sex, birth_date and id")
        stated += (
            (f"patient.{name}", fact, "" if given.get(name) is None else str(given[name]))
            for fact, name in _PATIENT_FIELDS.items()
        )
    found: dict[str, Any] = {}
    for column, fact, cell in stated:
        if cell and fact not in found and not isinstance(cell, Nested):
            try:
                if value := cells.value_of(cell):
                    found[fact] = _FACTS[fact][0](value)
            except InvalidInputError as error:
                raise InvalidInputError(f"`{column}` {error}") from None
    return found


def _with_patient(found: dict[str, Any]) -> dict[str, Any]:
    patient = {name: found.pop(fact) for fact, name in _PATIENT_FIELDS.items() if fact in found}
    return found | {"patient": patient} if patient else found


def _parse_notes(notes: str) -> list[object]:
    try:
        return list(json.loads(notes))
    except ValueError:
        raise InvalidInputError("`notes` must be a list of notes") from None


def _note_fields(note: object) -> dict[str, Any]:
    if not isinstance(note, dict):
        return {"text": note}
    return {name: value for name, value in note.items() if value is not None}


def _is_json(name: str) -> bool:
    return format_of(Path(name)) in JSON_LINES
