"""Checked requests from the arguments of a Python call, for the library and the clients alike.

A Struct checks no types when it is built, so each request is converted as JSON would be. Dicts
may stand for typed objects, and `datetime.date` for an ISO date.
"""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict, TypeVar

import msgspec

from dxlens.api.claims import ClaimCode, ClaimRequest, check_claim_request, codes_of
from dxlens.api.encounters import EncounterNote, EncounterRequest, check_encounter
from dxlens.api.facts import Patient, Setting, check_id
from dxlens.api.notes import Note, check_note, check_text
from dxlens.api.validation import invalid
from dxlens.errors import InvalidInputError

T = TypeVar("T")
Notes = Iterable[EncounterNote | Mapping[str, Any] | str] | EncounterRequest | Mapping[str, Any]
Codes = Iterable[ClaimCode | Mapping[str, Any] | str] | ClaimRequest | Mapping[str, Any]
# Left as they are, to be refused: `to_builtins` would make base64 text of them.
_BINARY = (bytes, bytearray, memoryview)


class _Facts(TypedDict, total=False):
    id: str
    setting: Setting
    patient: Patient | Mapping[str, Any] | None
    date: datetime.date | str | None


class NoteOptions(_Facts, total=False):
    top_k: int
    all_mentions: bool
    billed: Sequence[str] | None
    min_probability: float | None


class ClaimOptions(_Facts, total=False):
    admitted: datetime.date | str | None
    procedures: Sequence[str]
    discharge_status: int | None


class EncounterOptions(NoteOptions, ClaimOptions, total=False):
    pass


def build_note(text: str, options: NoteOptions) -> Note:
    check_text(text)
    check_id(options.get("id", ""))
    note = convert({"text": text, **options}, Note)
    check_note(note)
    return note


def build_encounter(notes: Notes, options: EncounterOptions) -> EncounterRequest:
    """`notes` may also be a whole request, typed or as a dict, which `options` then amend."""
    fields = _fields(notes, EncounterRequest, "notes") | options
    given = _items(fields["notes"], "notes")
    fields["notes"] = [_encounter_note(note) for note in given]
    request = convert(fields, EncounterRequest)
    check_encounter(request)
    return request


def build_claim(codes: Codes, options: ClaimOptions) -> ClaimRequest:
    """`codes` may also be a whole request, typed or as a dict, which `options` then amend."""
    fields = _fields(codes, ClaimRequest, "codes") | options
    fields["codes"] = _items(fields["codes"], "codes")
    request = convert(fields, ClaimRequest)
    check_claim_request(request)
    request.codes = [*codes_of(request)]
    return request


def convert(fields: Any, kind: type[T]) -> T:
    plain = msgspec.to_builtins(fields, builtin_types=_BINARY, enc_hook=_plain)
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise invalid(error, kind) from None


def _encounter_note(note: Any) -> Any:
    """A `Note` brings its text, id and date. Its other options are the encounter's to set."""
    if isinstance(note, Note):
        return EncounterNote(note.text, note.id, date=note.date)
    return EncounterNote(note) if isinstance(note, str) else note


def _fields(given: Any, kind: type[msgspec.Struct], name: str) -> dict[str, Any]:
    if isinstance(given, kind):
        return msgspec.structs.asdict(given)
    return dict(given) if isinstance(given, Mapping) and name in given else {name: given}


def _items(given: Any, name: str) -> list[Any]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(given).__name__}.")
    return list(given)


def _plain(value: Any) -> Any:
    """The values that come out of a DataFrame, and mappings that are not dicts."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InvalidInputError(f"The request holds a {type(value).__name__}, which JSON cannot.")
