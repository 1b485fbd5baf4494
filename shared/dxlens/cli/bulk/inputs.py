"""The files that a command's arguments stand for, and the ids of their notes."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dxlens.documents.formats import TYPES_BY_ENDING
from dxlens.errors import InvalidInputError
from dxlens.io.reader import STDIN, TABLE_FORMATS, format_of, parquet_parts, read_bytes, read_rows
from dxlens.io.rows import Columns, MissingColumnError
from dxlens.io.run_folder import recorded_run
from dxlens.io.skipped import Skipped

_OWN_OUTPUT = "results of dxlens"
_OWN_PAGE = b'<meta name="generator" content="dxlens">'
_OWN_COLUMNS = Columns(["model_version", "code_set_version"])


class Input(NamedTuple):
    """A file to code, or a folder of Parquet parts.

    name: a document's id. A table's row with no id gets this name and its number.
    in_folder: the table was found in a folder, so `name` goes before its rows' own ids too.
    """

    path: Path
    name: str
    is_table: bool = False
    in_folder: bool = False

    @property
    def files(self) -> list[Path]:
        return parquet_parts(self.path) if self.path.is_dir() else [self.path]


class InputFinder:
    """`columns_of` gives the columns that make a table of that name one of notes."""

    def __init__(
        self, columns_of: Callable[[str], Columns], encoding: str | None, skipped: Skipped
    ) -> None:
        self._columns_of, self._encoding, self._skipped = columns_of, encoding, skipped

    def find(self, paths: Sequence[Path]) -> list[Input]:
        inputs = []
        for path in paths:
            if path == STDIN:
                inputs.append(Input(path, ""))
            elif not path.exists():
                raise InvalidInputError(f"There is no file at {path}.")
            elif not path.is_dir():
                inputs.append(_named_file(path))
            elif parquet_parts(path) and not self._reason_to_skip_table(path):
                inputs.append(Input(path, _name_of(path), is_table=True))
            elif inside := list(self._inside(path, _name_of(path), top=True)):
                inputs += inside
            else:
                lines = [f"The folder {path} holds no note.", *self._skipped.lines()]
                raise InvalidInputError(" ".join(lines))
        return inputs

    def _inside(self, folder: Path, prefix: str, top: bool = False) -> Iterator[Input]:
        """A .txt file at the top keeps its name as its id. Other ids are paths, so none collide."""
        if "shards" in recorded_run(folder) and not top:
            self._skipped.add(_OWN_OUTPUT, folder)
            return
        for path in sorted(folder.iterdir()):
            name = f"{prefix}/{_decoded(path.name)}"
            # Office keeps a lock file beside each open document.
            if path.name.startswith((".", "~$")):
                continue
            is_parts = path.is_dir() and not path.is_symlink() and bool(parquet_parts(path))
            if path.is_dir() and not is_parts:
                if path.is_symlink():
                    self._skipped.add("links to folders", path)
                else:
                    yield from self._inside(path, name)
            elif is_parts or format_of(path) in TABLE_FORMATS:
                if reason := self._reason_to_skip_table(path):
                    self._skipped.add(reason, path)
                else:
                    yield Input(path, name, is_table=True, in_folder=True)
            elif reason := _reason_to_skip_document(path):
                self._skipped.add(reason, path)
            else:
                yield _named_file(path) if top and format_of(path) == ".txt" else Input(path, name)

    def _reason_to_skip_table(self, path: Path) -> str:
        if _is_standard_output(path):
            return _OWN_OUTPUT
        if not (path.is_file() or path.is_dir()):
            return "not a regular file"
        with suppress(InvalidInputError):
            next(read_rows(path, _OWN_COLUMNS, self._encoding), None)
            return _OWN_OUTPUT
        try:
            if next(read_rows(path, self._columns_of(path.name), self._encoding), None) is None:
                return "tables with no rows"
        except MissingColumnError:
            return "tables without the columns of notes"
        except InvalidInputError:
            # A damaged table may well hold notes. Reading it will say what is wrong.
            pass
        return ""


def text_files_only(paths: Sequence[Path]) -> list[Input]:
    """The inputs of a shard run from before folders were read whole, so that it can resume."""
    return [
        _named_file(file)
        for path in paths
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file == path or format_of(file) == ".txt"
    ]


def _named_file(path: Path) -> Input:
    kind = format_of(path)
    if kind in TABLE_FORMATS:
        return Input(path, _decoded(path.name), is_table=True)
    if kind in ("", ".txt"):
        stem = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
        return Input(path, _decoded(stem))
    return Input(path, f"{_name_of(path.parent)}/{_decoded(path.name)}")


def _reason_to_skip_document(path: Path) -> str:
    content_type = TYPES_BY_ENDING.get(format_of(path))
    if content_type is None:
        return "files of a kind that is not read"
    if path.exists() and not path.is_file():
        return "not a regular file"
    if _is_standard_output(path):
        return _OWN_OUTPUT
    with suppress(InvalidInputError):
        if content_type == "text/html" and _OWN_PAGE in read_bytes(path)[:1000]:
            return _OWN_OUTPUT
    return ""


def _is_standard_output(path: Path) -> bool:
    """As in `dxlens predict notes --json > notes/codes.jsonl`."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False


def _name_of(folder: Path) -> str:
    return _decoded(Path(os.path.normpath(folder.absolute())).name)


def _decoded(name: str) -> str:
    """The same in every locale, so that ids are."""
    return os.fsencode(name).decode(errors="replace")
