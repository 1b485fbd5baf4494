"""Reads and writes reviews. Each method is one transaction, and blocks its thread."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import structs

from dxlens.api.encounters import EncounterRequest
from dxlens.api.reviews import (
    Review,
    ReviewedCode,
    ReviewEvent,
    ReviewQuery,
    ReviewSummary,
)
from dxlens.errors import ConflictError, NotFoundError
from dxlens_services.gateway.reviews.changes import Revision
from dxlens_services.gateway.reviews.database import Database
from dxlens_services.gateway.reviews.search import SUMMARY, Matches, search
from dxlens_services.gateway.reviews.tables import codes, encounters, events, reviews

_EVENT = [events.c[name] for name in ReviewEvent.__struct_fields__]
_ENCOUNTER = msgspec.json.Decoder(EncounterRequest)
_EXPIRED_AT_ONCE = 1_000
_REPEATS_COMPARED = 20
_STAY = ("admitted", "procedures", "discharge_status", "billed")
_MISSING = "There is no such review. It may have been deleted, or have expired."


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, revisions: Sequence[Revision]) -> list[Review | None]:
        """Store each that is new. For each, gives the stored review that it repeats, or None."""
        repeated = []
        with self._database.writing() as connection:
            for review, history in revisions:
                repeated.append(_find_repeated(connection, review))
                if repeated[-1] is None:
                    connection.execute(reviews.insert(), summary_row(review, ""))
                    content = {
                        "review_id": review.id,
                        "json": msgspec.json.encode(review.encounter),
                    }
                    connection.execute(encounters.insert(), content)
                    _add_codes(connection, review)
                    _add_events(connection, [(review.id, event) for event in history])
        return repeated

    def get(self, review_id: str) -> Review:
        with self._database.reading() as connection:
            return _load(connection, review_id)

    def change(
        self, review_id: str, version: int, key: str, revise: Callable[[Review], Revision]
    ) -> Review:
        """Save what `revise` makes of the review, unless someone has changed it since `version`."""
        this = reviews.c.id == review_id
        with self._database.writing() as connection:
            last_key = connection.scalar(
                sa.select(reviews.c.idempotency_key).where(this).with_for_update()
            )
            old = _load(connection, review_id)
            if key and key == last_key:
                return old
            if old.version != version:
                raise ConflictError(
                    f"The review is at version {old.version}, not {version}: it was changed "
                    "after you read it. Read it again, and repeat your change."
                )
            review, history = revise(old)
            if review.version == old.version:
                return old
            connection.execute(reviews.update().where(this), summary_row(review, key))
            if review.encounter != old.encounter:
                own = encounters.update().where(encounters.c.review_id == review_id)
                connection.execute(own, {"json": msgspec.json.encode(review.encounter)})
                if (review.encounter.notes, review.patient_id) != (
                    old.encounter.notes,
                    old.patient_id,
                ):
                    self._database.note_erasure(connection)
            connection.execute(codes.delete().where(codes.c.review_id == review_id))
            _add_codes(connection, review)
            _add_events(connection, [(review_id, event) for event in history])
        return review

    def search(self, query: ReviewQuery) -> Matches:
        with self._database.reading() as connection:
            return search(connection, query)

    def history(self, review_id: str) -> list[ReviewEvent]:
        own = sa.select(*_EVENT).where(events.c.review_id == review_id).order_by(events.c.id)
        with self._database.reading() as connection:
            found = [ReviewEvent(*row) for row in connection.execute(own)]
        if not found:
            raise NotFoundError(_MISSING)
        return found

    def finished(self, after: str, exported: bool, limit: int, size: int) -> list[Review]:
        """The next finished reviews by id: at most `limit`, and about `size` characters."""
        wanted = sa.select(reviews.c.id).where(reviews.c.status == "done", reviews.c.id > after)
        if not exported:
            wanted = wanted.where(reviews.c.exported_at.is_(None))
        found: list[Review] = []
        with self._database.reading() as connection:
            for review_id in connection.scalars(wanted.order_by(reviews.c.id).limit(limit)).all():
                found.append(_load(connection, review_id))
                size -= sum(len(note.text) for note in found[-1].encounter.notes)
                if size <= 0:
                    break
        return found

    def mark_exported(self, exported: Sequence[Review], by: str, file_format: str) -> None:
        """A review that was changed meanwhile is left as not exported."""
        now = datetime.now(UTC)
        history = []
        with self._database.writing() as connection:
            for review in exported:
                unchanged = reviews.c.id == review.id, reviews.c.version == review.version
                marking = reviews.update().where(*unchanged).values(exported_at=now)
                if connection.execute(marking).rowcount:
                    stamp = review.version, now, by, review.model_version
                    history.append((review.id, ReviewEvent(*stamp, "exported", "", file_format)))
            _add_events(connection, history)

    def delete(self, review_id: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute(reviews.delete().where(reviews.c.id == review_id)).rowcount:
                raise NotFoundError(_MISSING)
            self._database.note_erasure(connection)

    def expire(self, exported_before: datetime) -> list[str]:
        """Delete some of the reviews that are due, and give their ids."""
        is_due = reviews.c.exported_at < exported_before
        some = sa.select(reviews.c.id).where(is_due).limit(_EXPIRED_AT_ONCE)
        deleting = reviews.delete().where(is_due, reviews.c.id.in_(some)).returning(reviews.c.id)
        with self._database.writing() as connection:
            if expired := list(connection.scalars(deleting)):
                self._database.note_erasure(connection)
        return expired


_ONE_REVIEW = (
    sa.select(*SUMMARY, encounters.c.json)
    .join(encounters)
    .where(reviews.c.id == sa.bindparam("id"))
)
_ITS_CODES = (
    sa.select(codes.c.code, codes.c.verdict, codes.c.poa)
    .where(codes.c.review_id == sa.bindparam("id"))
    .order_by(codes.c.position)
)


def _load(connection: sa.Connection, review_id: str) -> Review:
    row = connection.execute(_ONE_REVIEW, {"id": review_id}).first()
    if row is None:
        raise NotFoundError(_MISSING)
    lines = [ReviewedCode(*line) for line in connection.execute(_ITS_CODES, {"id": review_id})]
    fields: list[Any] = [*row[:-1], _ENCOUNTER.decode(row[-1]), lines]
    return Review(*fields)


def _find_repeated(connection: sa.Connection, new: Review) -> Review | None:
    """A stored review of the same notes that has every fact that the new one gives.

    The setting does not count: it has a default, so a caller cannot leave it out.
    """
    given = {
        name: value
        for name in ("encounter_id", "patient_id", "age", "sex", "date")
        if (value := getattr(new, name)) not in (None, "")
    }
    same = sa.select(reviews.c.id).filter_by(notes_digest=_digest(new.encounter), **given)
    for review_id in connection.scalars(same.limit(_REPEATS_COMPARED)).all():
        old = _load(connection, review_id)
        stay = [(getattr(new.encounter, name), getattr(old.encounter, name)) for name in _STAY]
        if all(fact == known for fact, known in stay if fact):
            return old
    return None


def summary_row(review: Review, idempotency_key: str) -> dict[str, Any]:
    words = [
        review.encounter_id or f"#{review.id[:6]}",
        review.patient_id,
        review.preview,
        review.updated_by,
    ]
    words += [*review.claim, *(code.replace(".", "") for code in review.claim if "." in code)]
    return {
        **{name: getattr(review, name) for name in ReviewSummary.__struct_fields__},
        "search_text": " ".join(words).casefold(),
        "notes_digest": _digest(review.encounter),
        "idempotency_key": idempotency_key,
    }


def _digest(encounter: EncounterRequest) -> str:
    """Spacing does not count, since pasting changes it."""
    texts = [" ".join(note.text.split()) for note in encounter.notes]
    return hashlib.sha256(msgspec.json.encode(texts)).hexdigest()[:32]


def _add_codes(connection: sa.Connection, review: Review) -> None:
    rows = [
        {"review_id": review.id, "position": position, **structs.asdict(line)}
        for position, line in enumerate(review.codes)
    ]
    if rows:
        connection.execute(codes.insert(), rows)


def _add_events(connection: sa.Connection, history: Sequence[tuple[str, ReviewEvent]]) -> None:
    rows = [{"review_id": review_id, **structs.asdict(event)} for review_id, event in history]
    if rows:
        connection.execute(events.insert(), rows)
