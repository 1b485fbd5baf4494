"""A corpus in one table: notes or encounters, each with its label or labels."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from dxlens.api.facts import check_stay
from dxlens.api.notes import Note
from dxlens.cli.options import take
from dxlens.documents.reader_process import ReaderProcess
from dxlens.errors import DxlensError, InvalidInputError
from dxlens.io.cases import Case, NoteColumns, cases_of
from dxlens.io.cells import parse_codes, parse_setting, value_of
from dxlens.io.reader import read_rows
from dxlens.io.rows import Nested, Numeric, Row
from dxlens.tabular.answers import CodingOptions, request_of
from dxlens_training.corpora.corpus import Split
from dxlens_training.corpora.labelling import CODE_SHAPE
from dxlens_training.corpora.options import CorpusOptions
from dxlens_training.corpora.raw import RawCorpus, RawRecord, parse_icd_version

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
}
_PATIENT_COLUMNS = ("patient", "patient_id", "subject_id", "mrn")
# In a Python list or a NumPy array, as pandas writes them to CSV, or in a PostgreSQL array.
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s][^,]*)""")
_ADVICE = "Name other columns with options such as --text-column and --label-column (see --help)."


def read_table(path: Path, options: CorpusOptions) -> RawCorpus:
    return RawCorpus(path.name, _merge_repeats(_raw_records(path, options)))


def _merge_repeats(raw_records: Iterator[RawRecord]) -> Iterator[RawRecord]:
    """A query that joins notes to diagnoses repeats each note, with one code a row."""
    notes: dict[object, RawRecord] = {}
    for number, raw in enumerate(raw_records, 1):
        # With no id to go by, a copy under another class may be another note.
        repeats = raw.text and (raw.id or any(map(CODE_SHAPE.fullmatch, raw.labels)))
        key = (raw.id, raw.text, raw.patient, raw.split, raw.icd_version, raw.problem)
        first = notes.setdefault(key if repeats else number, raw)
        if first is raw:
            raw.id = raw.id or str(number)
        else:
            first.labels += raw.labels
            first.rejected += raw.rejected
    yield from notes.values()


def _raw_records(path: Path, options: CorpusOptions) -> Iterator[RawRecord]:
    if options.label_column and options.labels_column:
        raise InvalidInputError("Give --label-column or --labels-column, not both.")
    named_labels = options.label_column or options.labels_column
    label_columns = (named_labels,) if named_labels else ("labels", "label")
    patient_columns = (options.patient_column,) if options.patient_column else _PATIENT_COLUMNS
    split_column = options.split_column or "split"
    columns = take(asdict(options), NoteColumns)
    of_notes = columns.wanted(path.name, [*filter(None, [options.split_column])], _ADVICE)
    more = [split_column, "icd_version", "setting", "rejected", "undecided", *patient_columns]
    # An encounter's request calls its codes `billed`.
    any_labels = label_columns if named_labels else (*label_columns, "billed")
    wanted = replace(
        of_notes, required=[*of_notes.required, any_labels], optional=[*of_notes.optional, *more]
    )
    cases = cases_of(lambda: read_rows(path, wanted, options.encoding), columns, path.name)
    reader = ReaderProcess()
    for case in cases:
        rows, place = case.rows, f"{path}, {case.place}"
        present = [name for name in label_columns if name in rows[0].cells] or ["billed"]
        if len(present) > 1:
            raise InvalidInputError(
                f"{path} has both `label` and `labels`. "
                "Choose with --label-column label or --labels-column labels."
            )
        several = not options.label_column and (present != ["label"] or bool(named_labels))
        raw = RawRecord(
            place,
            id=case.id if options.encounter_column else columns.id_in(rows[0]),
            labels=_labels_in(rows, present[0], several),
            patient=_first_value(rows, *patient_columns).removesuffix(".0"),
            split=_split(_first_value(rows, split_column), place),
            icd_version=parse_icd_version(_first_value(rows, "icd_version"), place),
            rejected=_labels_in(rows, "rejected", True),
            undecided=_labels_in(rows, "undecided", True),
        )
        with suppress(InvalidInputError):
            raw.setting = parse_setting(_first_value(rows, "setting"))
        _add_notes(raw, case, columns, reader)
        yield raw


def _add_notes(raw: RawRecord, case: Case, columns: NoteColumns, reader: ReaderProcess) -> None:
    """The record gets the case's notes and facts, or else the reason why they cannot be coded."""
    row = case.rows[0]
    is_alone = not columns.encounter_column and columns.text_column in row.cells
    if (
        is_alone
        and not (row.problem or columns.named_facts.keys() - {"patient_id"})
        and case.problem
    ):
        # Nobody asked for this note's other fields, so a fault in one does not cost the note.
        case = Case(case.place, case.id, {"text": row.cells[columns.text_column]})
    case.id = ""
    case.fields.pop("billed", None)
    try:
        request = request_of(case, CodingOptions(), reader)
        if isinstance(request, Note):
            check_stay(request.patient, None, request.date)
    except DxlensError as error:
        # Without the row's place, so that rows with one fault are counted together.
        raw.problem = str(error).removesuffix(".").partition(" (see ")[0]
        raw.problem = raw.problem[:1].lower() + raw.problem[1:]
        return
    if isinstance(request, Note):
        raw.text = request.text
    else:
        raw.set_notes(request.notes)
        raw.admitted = request.admitted
    raw.demographics, raw.date = request.patient, request.date
    raw.patient = raw.patient or (request.patient.id if request.patient else "")


def _first_value(rows: Sequence[Row], *names: str) -> str:
    cells = (row.cells.get(name, "") for name in names for row in rows)
    return next((value for c in cells if not isinstance(c, Nested) and (value := value_of(c))), "")


def _labels_in(rows: Sequence[Row], column: str, several: bool) -> tuple[str, ...]:
    """An encounter's rows may each repeat its labels, or hold one each."""
    cells = dict.fromkeys(row.cells[column] for row in rows if column in row.cells)
    return tuple(label for cell in cells for label in _labels(cell, several))


def _split(cell: str, place: str) -> Split | None:
    if cell and cell.casefold() not in _SPLITS:
        raise InvalidInputError(f"{place}: the split must be train, dev or test, or empty.")
    return _SPLITS.get(cell.casefold())


def _labels(cell: str, several: bool) -> tuple[str, ...]:
    """Codes may be separated by anything. Other labels can hold spaces, and commas."""
    parts = parse_codes(cell)
    if not all(map(CODE_SHAPE.fullmatch, parts)):
        parts = _list_items(cell.strip()) if several or cell.startswith('["') else [cell]
    kind = Numeric if isinstance(cell, Numeric) else str
    return tuple(kind(label) for label in map(value_of, parts) if label)


def _list_items(cell: str) -> list[str]:
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)
    try:
        return [str(item) for item in json.loads(cell) if item is not None]
    except ValueError:
        return ["".join(item) for item in _ITEM.findall(cell[1:-1])]
