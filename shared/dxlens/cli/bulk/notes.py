"""The notes in a user's files, one at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dxlens.api.notes import Note, Setting, check_note
from dxlens.api.predictions import NoteError
from dxlens.errors import DxlensError, InvalidInputError
from dxlens.io.reader import STDIN, format_of, read_note, read_rows
from dxlens.io.rows import Columns

_ADVICE = "Name other columns with --text-column and --id-column."


@dataclass(frozen=True)
class NoteOptions:
    """Where a table keeps its notes, and how to code them."""

    text_column: str
    id_column: str | None
    encoding: str
    top_k: int
    setting: Setting
    all_mentions: bool


class _Found(NamedTuple):
    place: str
    id: str
    text: str
    problem: str = ""


def note_files(paths: Sequence[Path]) -> list[Path]:
    """The files to read. A folder stands for the .txt notes in it."""
    files = []
    for path in paths:
        if path == STDIN or (path.exists() and not path.is_dir()):
            files.append(path)
        elif not path.exists():
            raise InvalidInputError(f"There is no file at {path}.")
        elif inside := [file for file in sorted(path.iterdir()) if format_of(file) == ".txt"]:
            files += inside
        else:
            raise InvalidInputError(f"The folder {path} holds no .txt note.")
    return files


def read_notes(files: Sequence[Path], options: NoteOptions) -> Iterator[Note | NoteError]:
    """Each note, or the error that stands in its place and says where it is."""
    for path in files:
        if format_of(path) in ("", ".txt"):
            yield _single_note(path, options)
        else:
            yield from (_checked(found, options) for found in _table_notes(path, options))


def _single_note(path: Path, options: NoteOptions) -> Note | NoteError:
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    place, note_id = ("Standard input", "") if path == STDIN else (str(path), _file_name(name))
    try:
        return _checked(_Found(place, note_id, read_note(path, options.encoding)), options)
    except DxlensError as error:
        return NoteError.of(note_id, type(error)(_encodable(str(error))))


def _table_notes(path: Path, options: NoteOptions) -> Iterator[_Found]:
    required = [options.text_column, *filter(None, [options.id_column])]
    id_column, name, number = options.id_column or "id", _file_name(path.name), 0
    # MIMIC-IV and most warehouses call the id `note_id`.
    rows = read_rows(path, Columns(required, ["id", "note_id"], _ADVICE), options.encoding)
    for number, (place, cells, problem) in enumerate(rows, 1):
        note_id = cells.get(id_column, cells.get("note_id", "")).strip() or f"{name}:{number}"
        yield _Found(f"{path}, {place}", note_id, cells.get(options.text_column, ""), problem)
    if not number:
        raise InvalidInputError(f"{path} has a header but no notes.")


def _checked(found: _Found, options: NoteOptions) -> Note | NoteError:
    note_id = _encodable(found.id)
    note = Note(str(found.text), note_id, options.top_k, options.setting, options.all_mentions)
    try:
        if found.problem:
            raise InvalidInputError(f"{found.problem}.")
        check_note(note)
    except DxlensError as error:
        return NoteError.of(note_id, type(error)(_encodable(f"{found.place}: {error}")))
    return note


def _file_name(name: str) -> str:
    """The same in every locale, so that ids are."""
    return os.fsencode(name).decode(errors="replace")


def _encodable(text: str) -> str:
    """JSON escapes and file names can hold half a surrogate pair, which cannot be written."""
    return text.encode(errors="backslashreplace").decode()
