"""From cases to requests, and from requests to answers. A bad case gets an error in its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from dxlens.api.arguments import build_encounter, convert
from dxlens.api.documents import Document
from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import Setting, Sex
from dxlens.api.markup import markup_of
from dxlens.api.notes import Note
from dxlens.api.predictions import Flag, NoteError, Prediction
from dxlens.documents.formats import as_one
from dxlens.documents.reader_process import ReaderProcess
from dxlens.errors import DxlensError, InvalidInputError
from dxlens.io.cases import Case, as_encounter_fields

Request = Note | EncounterRequest
Result = Prediction | NoteError

_ENCOUNTER_FIELDS = frozenset(("notes", "type", "admitted", "procedures", "discharge_status"))


class CaseCoder(Protocol):
    def predict_batch(self, notes: Sequence[Note], /) -> list[Result]: ...

    def predict_encounter(self, request: EncounterRequest, /) -> Prediction: ...


@dataclass(frozen=True)
class CodingOptions:
    """`setting` applies to every case. `date`, `age` and `sex` fill in where a case is silent."""

    top_k: int = 10
    setting: Setting | None = None
    all_mentions: bool = False
    min_probability: float | None = None
    date: str | None = None
    age: float | None = None
    sex: Sex | None = None


def answer_cases(
    coder: CaseCoder, cases: Sequence[Case], options: CodingOptions, reader: ReaderProcess
) -> Iterator[tuple[Request | None, Result]]:
    """Each case's request and its answer, in order. Single notes are coded as one batch."""
    requests = [_request_or_error(case, options, reader) for case in cases]
    notes = iter(coder.predict_batch([each for each in requests if isinstance(each, Note)]))
    for case, request in zip(cases, requests, strict=True):
        if isinstance(request, NoteError):
            yield None, with_place(request, case)
            continue
        result = next(notes) if isinstance(request, Note) else _encounter_result(coder, request)
        if isinstance(result, NoteError):
            result = with_place(result, case)
        elif case.warning:
            result.flags = [*result.flags, Flag("document_incomplete", case.warning, ())]
        yield request, result


def request_of(case: Case, options: CodingOptions, reader: ReaderProcess) -> Request:
    """Reads the case's document, and any RTF, HL7 or other markup that a cell holds."""
    if case.problem:
        raise InvalidInputError(f"{case.problem.removesuffix('.')}.")
    fields = case.fields
    if case.document:
        document = as_one(reader.read_all(*case.document))
        fields, case.warning = fields_of(document), document.warning
    elif "notes" in fields:
        notes = [
            note | {"text": _plain_text(note.get("text"), case, reader)} for note in fields["notes"]
        ]
        fields = fields | {"notes": notes}
    elif markup_of(fields["text"]):
        fields = fields_of(document := _read_cell(fields["text"], case, reader)) | fields
        fields["text"] = document.text
    fields = _with_options(fields, options) | {"id": encodable(case.id)}
    if _ENCOUNTER_FIELDS.isdisjoint(fields):
        # Half a surrogate pair would stop the conversion, and the note's own check says it better.
        note = convert(fields | {"text": ""}, Note)
        note.text = fields["text"]
        return note
    return build_encounter(as_encounter_fields(fields, fields["id"]), {})


def fields_of(document: Document) -> dict[str, Any]:
    """What a document says of itself, as a case's fields."""
    fields: dict[str, Any] = {"text": document.text}
    date = document.discharged or document.date
    # A result may be dated before the stay that it is filed under.
    admitted = document.admitted if date and (document.admitted or "") <= date else None
    stated = {"setting": document.setting, "date": date, "admitted": admitted}
    fields |= {name: value for name, value in stated.items() if value}
    if document.type != "other":
        fields["type"] = document.type
    if patient := document.patient:
        stated_of_patient = {"age": patient.age, "sex": patient.sex}
        fields["patient"] = {
            n: value for n, value in stated_of_patient.items() if value is not None
        }
    return fields


def encodable(text: str) -> str:
    """JSON escapes and file names can hold half a surrogate pair, which cannot be written."""
    return text.encode(errors="backslashreplace").decode()


def _with_options(fields: dict[str, Any], options: CodingOptions) -> dict[str, Any]:
    merged = {"date": options.date, "min_probability": options.min_probability} | fields
    merged |= {"top_k": options.top_k, "all_mentions": options.all_mentions}
    if options.setting:
        merged["setting"] = options.setting
    if options.age is not None or options.sex:
        own = fields.get("patient", {})
        age = None if "birth_date" in own else options.age
        merged["patient"] = {"age": age, "sex": options.sex} | own
    return merged


def _plain_text(text: object, case: Case, reader: ReaderProcess) -> object:
    if isinstance(text, str) and markup_of(text):
        return _read_cell(text, case, reader).text
    return "" if text is None else text


def _read_cell(text: str, case: Case, reader: ReaderProcess) -> Document:
    document = as_one(reader.read_all(encodable(text).encode(), "text/plain; charset=utf-8"))
    case.warning = f"{case.warning} {document.warning}".strip()
    return document


def _request_or_error(
    case: Case, options: CodingOptions, reader: ReaderProcess
) -> Request | NoteError:
    try:
        return request_of(case, options, reader)
    except DxlensError as error:
        return NoteError.of(encodable(case.id), error)


def _encounter_result(coder: CaseCoder, request: EncounterRequest) -> Result:
    try:
        return coder.predict_encounter(request)
    except InvalidInputError as error:
        return NoteError.of(request.id, error)


def with_place(failure: NoteError, case: Case) -> NoteError:
    """The failure, with where to find its case."""
    message = failure.error.message
    failure.error.message = encodable(f"{case.place}: {message}" if case.place else message)
    return failure
