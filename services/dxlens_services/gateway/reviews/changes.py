"""What a change makes of a review: its new state, and the events for its history."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import structs

from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import age_of
from dxlens.api.reviews import NewReview, Review, ReviewChange, ReviewedCode, ReviewEvent, Status

_PREVIEW_CHARACTERS = 120


class Revision(NamedTuple):
    review: Review
    events: list[ReviewEvent]


class _Action(NamedTuple):
    name: Any
    code: str = ""
    value: str = ""


def create(new: NewReview, by: str, *, done: bool = False) -> Revision:
    now = datetime.now(UTC)
    review = Review(
        id=uuid.uuid4().hex,
        version=1,
        status="done" if done else "in_progress" if new.codes else "new",
        model_version=new.model_version,
        created_at=now,
        updated_at=now,
        updated_by=by,
        exported_at=None,
        **_content(new.encounter, new.codes),
    )
    return _with_events(review, [_Action("created"), *_code_actions([], new.codes)])


def revise(old: Review, change: ReviewChange, by: str) -> Revision:
    """A change that changes nothing has no events, and leaves the version as it is."""
    encounter = change.encounter or old.encounter
    codes = old.codes if change.codes is None else change.codes
    actions = [*_edit_actions(old.encounter, encounter), *_code_actions(old.codes, codes)]
    worked_on = bool(actions) or codes != old.codes
    status = change.status or _status_after(old.status, worked_on)
    if status != old.status:
        actions.append(_Action("status", value=status))
    elif not worked_on:
        return Revision(old, [])
    review = structs.replace(
        old,
        version=old.version + 1,
        status=status,
        model_version=change.model_version,
        updated_at=datetime.now(UTC),
        updated_by=by,
        # What was exported is out of date, so the review no longer expires.
        exported_at=None,
        **_content(encounter, codes),
    )
    return _with_events(review, actions)


def codes_with(verdict: str, codes: Sequence[ReviewedCode]) -> list[str]:
    return [line.code for line in codes if line.verdict == verdict]


def _status_after(status: Status, worked_on: bool) -> Status:
    """Work starts a new review and reopens a finished one. A query stays open."""
    return "in_progress" if worked_on and status != "waiting" else status


def _content(encounter: EncounterRequest, codes: list[ReviewedCode]) -> dict[str, Any]:
    patient = encounter.patient
    opening = encounter.notes[0].text.lstrip()[: 4 * _PREVIEW_CHARACTERS]
    return {
        "encounter": encounter,
        "codes": codes,
        "encounter_id": encounter.id,
        "patient_id": patient_id(encounter),
        "age": age_of(patient, encounter.admitted, encounter.date),
        "sex": patient and patient.sex,
        "setting": encounter.setting,
        "date": encounter.date or encounter.admitted,
        "note_count": len(encounter.notes),
        "preview": " ".join(opening.split())[:_PREVIEW_CHARACTERS],
        "claim": codes_with("accepted", codes),
    }


def patient_id(encounter: EncounterRequest) -> str:
    if encounter.patient and encounter.patient.id:
        return encounter.patient.id
    return next((note.patient_id for note in encounter.notes if note.patient_id), "")


def _edit_actions(old: EncounterRequest, new: EncounterRequest) -> Iterator[_Action]:
    """Only the names of the fields: the history must not keep text that was taken out."""
    fields = [name for name in old.__struct_fields__ if getattr(old, name) != getattr(new, name)]
    if fields:
        yield _Action("edited", value=" ".join(fields))


def _code_actions(old: list[ReviewedCode], new: list[ReviewedCode]) -> Iterator[_Action]:
    before, after = ({line.code: line for line in lines} for lines in (old, new))
    for code in before | after:
        absent = ReviewedCode(code, "undecided")
        was, now = before.get(code, absent), after.get(code, absent)
        if now.verdict != was.verdict:
            yield _Action("verdict", code, now.verdict)
        if now.poa != was.poa and code in after:
            yield _Action("poa", code, now.poa or "")
    if [code for code in before if code in after] != [code for code in after if code in before]:
        yield _Action("order", value=" ".join(after))


def _with_events(review: Review, actions: list[_Action]) -> Revision:
    stamp = review.version, review.updated_at, review.updated_by, review.model_version
    return Revision(review, [ReviewEvent(*stamp, *action) for action in actions])
