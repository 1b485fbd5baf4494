"""A corpus in one table: a note a row, with its label or labels."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from dxlens.errors import InvalidInputError
from dxlens.io.reader import read_rows
from dxlens.io.rows import Columns, Numeric
from dxlens_training.corpora.corpus import Split
from dxlens_training.corpora.labelling import CODE_SHAPE
from dxlens_training.corpora.options import CorpusOptions
from dxlens_training.corpora.source import Entry, Source, parse_icd_version

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
}
# What databases, pandas, R and Excel write for an empty cell. "None" may well be a class.
_NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "<na>", "\\n"}
_PATIENT_COLUMNS = ("patient", "patient_id", "subject_id", "mrn")
_BETWEEN_CODES = re.compile(r"""[\s,;|'"\[\]{}]+""")
# In a Python list or a NumPy array, as pandas writes them to CSV, or in a PostgreSQL array.
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s][^,]*)""")
_ADVICE = "Name other columns with options such as --text-column and --label-column (see --help)."


def read_table(path: Path, options: CorpusOptions) -> Source:
    return Source(path.name, _joined(_entries(path, options)))


def _joined(entries: Iterator[Entry]) -> Iterator[Entry]:
    """A query that joins notes to diagnoses repeats each note, with one code a row."""
    notes: dict[object, Entry] = {}
    for number, entry in enumerate(entries, 1):
        # With no id to go by, a copy under another class may be another note.
        repeats = entry.text and (entry.id or any(map(CODE_SHAPE.fullmatch, entry.labels)))
        key = (entry.id, entry.text, entry.patient, entry.split, entry.icd_version, entry.problem)
        first = notes.setdefault(key if repeats else number, entry)
        if first is entry:
            entry.id = entry.id or str(number)
        else:
            first.labels += entry.labels
    yield from notes.values()


def _entries(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    if options.label_column and options.labels_column:
        raise InvalidInputError("Give --label-column or --labels-column, not both.")
    named_labels = options.label_column or options.labels_column
    label_columns = (named_labels,) if named_labels else ("labels", "label")
    patient_columns = (options.patient_column,) if options.patient_column else _PATIENT_COLUMNS
    id_column, split_column = options.id_column or "id", options.split_column or "split"
    named = [options.id_column, options.patient_column, options.split_column]
    columns = Columns(
        [options.text_column, label_columns, *filter(None, named)],
        [id_column, split_column, "icd_version", *patient_columns],
        _ADVICE,
    )
    for row in read_rows(path, columns, options.encoding):
        place, cells = f"{path}, {row.place}", row.cells
        present = [name for name in label_columns if name in cells]
        if len(present) > 1:
            raise InvalidInputError(
                f"{path} has both `label` and `labels`. "
                "Choose with --label-column label or --labels-column labels."
            )
        several = present == [options.labels_column or "labels"] and not options.label_column
        patients = (_value(cells.get(name, "")) for name in patient_columns)
        yield Entry(
            place,
            id=cells.get(id_column, "").strip(),
            text=cells.get(options.text_column, ""),
            labels=_labels(cells[present[0]], several) if present else (),
            # pandas writes 12.0 for 12 in a column that has an empty cell.
            patient=next(filter(None, patients), "").removesuffix(".0"),
            split=_split(_value(cells.get(split_column, "")), place),
            icd_version=parse_icd_version(_value(cells.get("icd_version", "")), place),
            problem=row.problem,
        )


def _value(cell: str) -> str:
    value = " ".join(cell.split())
    return "" if value.casefold() in _NO_VALUE else value


def _split(cell: str, place: str) -> Split | None:
    if cell and cell.casefold() not in _SPLITS:
        raise InvalidInputError(f"{place}: the split must be train, dev or test, or empty.")
    return _SPLITS.get(cell.casefold())


def _labels(cell: str, several: bool) -> tuple[str, ...]:
    """Codes may be separated by anything. Other labels can hold spaces, and commas."""
    parts = [part for part in _BETWEEN_CODES.split(cell) if part]
    if not all(map(CODE_SHAPE.fullmatch, parts)):
        parts = _listed(cell.strip()) if several or cell.startswith('["') else [cell]
    kind = Numeric if isinstance(cell, Numeric) else str
    return tuple(kind(label) for label in map(_value, parts) if label)


def _listed(cell: str) -> list[str]:
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)
    try:
        return [str(item) for item in json.loads(cell) if item is not None]
    except ValueError:
        return ["".join(item) for item in _ITEM.findall(cell[1:-1])]
