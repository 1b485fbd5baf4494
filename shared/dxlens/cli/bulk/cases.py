"""The cases in a user's files, one at a time."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dxlens.api.documents import DocumentKey, DocumentList
from dxlens.api.notes import Note, check_note
from dxlens.api.predictions import NoteError
from dxlens.cli.bulk.inputs import Input, InputFinder
from dxlens.documents.formats import TYPES_BY_ENDING, document_format, nothing_to_code
from dxlens.documents.reader_process import ReaderProcess
from dxlens.errors import DxlensError, InvalidInputError
from dxlens.io.cases import Case, NoteColumns, cases_of
from dxlens.io.reader import STDIN, TABLE_FORMATS, format_of, read_bytes, read_rows
from dxlens.io.rows import Columns
from dxlens.io.skipped import Skipped
from dxlens.tabular.answers import (
    CodingOptions,
    Request,
    encodable,
    fields_of,
    request_of,
    with_place,
)

# The events and the statuses by which an HL7 message withdraws a document.
_MAY_WITHDRAW = re.compile(rb"T09|T1[01]|\|(?:CA|OB)\b")


@dataclass
class CaseReader:
    """`keep`: more columns that each table must have. They stay in a case's `rows`."""

    columns: NoteColumns
    encoding: str | None = None
    keep: Sequence[str] = ()
    skipped: Skipped = field(default_factory=Skipped)
    documents: ReaderProcess = field(default_factory=ReaderProcess)

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InvalidInputError(f"There is no text encoding named {self.encoding!r}.") from None

    def find(self, paths: Sequence[Path]) -> list[Input]:
        return InputFinder(self._wanted, self.encoding, self.skipped).find(paths)

    def read(self, inputs: Sequence[Input]) -> Iterator[Case]:
        withdrawn = self._withdrawn(inputs)
        for each in inputs:
            yield from self._table(each) if each.is_table else self._document(each, withdrawn)

    def requests(
        self, inputs: Sequence[Input], options: CodingOptions
    ) -> Iterator[tuple[Case, Request | NoteError]]:
        """Each case with its checked request, for a command that codes them one at a time."""
        for case in self.read(inputs):
            try:
                request = request_of(case, options, self.documents)
                if isinstance(request, Note):
                    check_note(request)
            except DxlensError as error:
                yield case, with_place(NoteError.of(encodable(case.id), error), case)
            else:
                yield case, request

    def _wanted(self, name: str) -> Columns:
        return self.columns.wanted(name, self.keep)

    def _table(self, table: Input) -> Iterator[Case]:
        path, wanted, case = table.path, self._wanted(table.name), None
        if self.columns.encounter_column and not (path.is_file() or path.is_dir()):
            raise InvalidInputError("--encounter-column needs a file: a pipe cannot be read twice.")
        try:
            for case in cases_of(
                lambda: read_rows(path, wanted, self.encoding), self.columns, table.name
            ):
                case.place = f"{path}, {case.place}"
                if table.in_folder and not case.id.startswith(f"{table.name}:"):
                    case.id = f"{table.name}:{case.id}"
                yield case
        except InvalidInputError as error:
            # One damaged file must not keep the rest of a folder from being coded.
            if not table.in_folder:
                raise
            yield Case("", table.name, problem=str(error))
            return
        if case is None:
            raise InvalidInputError(f"{path} has a header but no notes.")

    def _document(self, file: Input, withdrawn: set[DocumentKey]) -> Iterator[Case]:
        place = "Standard input" if file.path == STDIN else str(file.path)
        try:
            data = read_bytes(file.path)
        except InvalidInputError as error:
            yield Case("", file.name, problem=str(error))
            return
        try:
            content_type = self._content_type(file.path, data)
            if document_format(data, content_type) != "hl7v2":
                # It is one case whatever it holds, so a worker can read it.
                yield Case(place, file.name, document=(data, content_type))
                return
            found = self.documents.read_all(data, content_type)
        except DxlensError as error:
            yield Case(place, file.name, problem=str(error))
            return
        yield from self._messages(found, place, file.name, withdrawn)

    def _messages(
        self, found: DocumentList, place: str, name: str, withdrawn: set[DocumentKey]
    ) -> Iterator[Case]:
        reason = "HL7 messages that are cancelled, replaced or without text"
        if not (found.documents or found.withdrawn):
            yield Case(place, name, problem=str(nothing_to_code(found)))
            return
        for _ in found.skipped:
            self.skipped.add(reason, f"in {place}")
        for number, document in enumerate(found.documents, 1):
            if DocumentKey(document.patient_id, document.id) in withdrawn:
                self.skipped.add(reason, f"in {place}")
                continue
            case_id = f"{name}:{number}" if len(found.documents) > 1 else name
            yield Case(place, case_id, fields_of(document), warning=document.warning)

    def _withdrawn(self, inputs: Sequence[Input]) -> set[DocumentKey]:
        """Interface engines write a file a message, so what replaces a note is in another file."""
        withdrawn: set[DocumentKey] = set()
        for path in (each.path for each in inputs if len(inputs) > 1):
            if format_of(path) in (".hl7", ".er7") and path.is_file():
                with suppress(DxlensError):
                    if _MAY_WITHDRAW.search(data := read_bytes(path)):
                        found = self.documents.read_all(data, self._content_type(path, data))
                        withdrawn.update(found.withdrawn)
        return withdrawn

    def _content_type(self, path: Path, data: bytes) -> str:
        ending = format_of(path)
        if ending and ending not in TYPES_BY_ENDING and document_format(data) == "text":
            raise InvalidInputError(
                f"its name does not say what it holds. A table ends in {', '.join(TABLE_FORMATS)} "
                "and a plain note in .txt, with .gz after that if it is gzipped"
            )
        charset = f"; charset={self.encoding}" if self.encoding else ""
        return TYPES_BY_ENDING.get(ending, "") + charset
