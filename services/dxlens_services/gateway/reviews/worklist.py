"""The worklist's calls. Each checks the `review` scope, and names its reviews for the audit log."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from dxlens.api.encounters import EncounterRequest, check_encounter
from dxlens.api.reviews import (
    MAX_PAGE_REVIEWS,
    ExportRequest,
    ImportQuery,
    ImportReport,
    NewReview,
    Review,
    ReviewChange,
    ReviewHistory,
    ReviewPage,
    ReviewQuery,
)
from dxlens.errors import DxlensError, InvalidInputError, NotFoundError, PreconditionError
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.reviews import changes
from dxlens_services.gateway.reviews.code_checks import CodeChecks
from dxlens_services.gateway.reviews.database import CONNECTIONS, Database
from dxlens_services.gateway.reviews.exports import export
from dxlens_services.gateway.reviews.imports import read_reviews
from dxlens_services.gateway.reviews.store import Store
from dxlens_services.gateway.reviews.upkeep import expire_for_ever, scrub_for_ever
from dxlens_services.runtime.calls import Call

T = TypeVar("T")

_REVIEW_ID = re.compile("[0-9a-f]{32}")
_EXPORT_PAGE_CHARACTERS = 16_000_000
# An import commits this many at a time, so that coders' verdicts do not wait for all of it.
_IMPORTED_AT_ONCE = 200
_PROBLEMS_TOLD = 20


class ExportPage(NamedTuple):
    """`after` is empty on the last page, which has no review."""

    content: bytes
    review_count: int
    after: str


class Worklist:
    def __init__(self, gateway: Gateway) -> None:
        settings = gateway.settings
        self._database = Database(settings.database, settings.state_folder)
        self._store = Store(self._database)
        self._checks = CodeChecks(gateway.model_info.system, gateway.checked_claim)
        self._model_version = gateway.bundle.version
        self._keep_days = settings.review_days
        # Its own threads: a database that hangs must not hold up predictions.
        self._threads = ThreadPoolExecutor(CONNECTIONS, "worklist")

    def start(self) -> None:
        self._upkeep = asyncio.gather(
            expire_for_ever(self._database, timedelta(days=self._keep_days), self._run),
            scrub_for_ever(self._database, self._run),
        )

    async def stop(self) -> None:
        self._upkeep.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self._upkeep
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
        self._database.close()

    async def create(self, new: NewReview, call: Call) -> tuple[Review, bool]:
        """The review, and whether it is new. An encounter that is there already is not added."""
        call.principal.require("review")

        def add() -> tuple[Review, bool]:
            revision = changes.create(self._checked(new), call.principal.name)
            [repeated] = self._store.add([revision])
            return repeated or revision.review, repeated is None

        review, is_new = await self._run(add)
        call.documents.append(review.id)
        return review, is_new

    async def search(self, query: ReviewQuery, call: Call) -> ReviewPage:
        call.principal.require("review")
        found, total, counts = await self._run(self._store.search, query)
        call.documents += [review.id for review in found]
        return ReviewPage(total, counts, found, self._keep_days)

    async def get(self, review_id: str, call: Call) -> Review:
        return await self._run(self._store.get, _allowed(review_id, call))

    async def history(self, review_id: str, call: Call) -> ReviewHistory:
        return ReviewHistory(await self._run(self._store.history, _allowed(review_id, call)))

    async def change(self, review_id: str, change: ReviewChange, call: Call) -> Review:
        return await self._run(self._change, _allowed(review_id, call), change, call.principal.name)

    async def delete(self, review_id: str, call: Call) -> None:
        await self._run(self._store.delete, _allowed(review_id, call))

    async def export(self, request: ExportRequest, call: Call) -> ExportPage:
        """Training data leaves a claim still to be billed, so it does not count as its export."""
        call.principal.require("review")
        of_claims = request.format != "training"
        page = request.after, request.again or not of_claims, MAX_PAGE_REVIEWS
        found = await self._run(self._store.finished, *page, _EXPORT_PAGE_CHARACTERS)
        call.documents += [review.id for review in found]
        content = await self._run(export, found, request, self._checks)
        if of_claims and found:
            await self._run(self._store.mark_exported, found, call.principal.name, request.format)
        return ExportPage(content, len(found), found[-1].id if found else "")

    async def add_file(self, content: bytes, query: ImportQuery, call: Call) -> ImportReport:
        call.principal.require("review")
        problems: list[str] = []
        revisions = iter(await self._run(self._read, content, query, call.principal.name, problems))
        report = ImportReport(failed=len(problems), problems=problems[:_PROBLEMS_TOLD])
        while batch := list(islice(revisions, _IMPORTED_AT_ONCE)):
            repeats = await self._run(self._store.add, batch)
            added = [new.review.id for new, old in zip(batch, repeats, strict=True) if old is None]
            call.documents += added
            report.added += len(added)
            report.already_there += len(batch) - len(added)
        return report

    def _read(
        self, content: bytes, query: ImportQuery, by: str, problems: list[str]
    ) -> list[changes.Revision]:
        """A line with verdicts arrives finished, unless a coder still has something to do."""
        revisions = []
        for place, read in read_reviews(content, query, self._checks.icd_version):
            try:
                new = self._checked(read())
                accepted = changes.codes_with("accepted", new.codes)
                done = bool(new.codes) and not (
                    changes.codes_with("undecided", new.codes)
                    or self._checks.unbillable(accepted, new.encounter.date)
                )
                revisions.append(changes.create(new, by, done=done))
            except DxlensError as error:
                problems.append(f"{place}: {error}")
        return revisions

    def _checked(self, new: NewReview) -> NewReview:
        _check_storable(new.encounter)
        codes = self._checks.spelled(new.codes)
        return NewReview(new.encounter, codes, new.model_version or self._model_version)

    def _change(self, review_id: str, change: ReviewChange, by: str) -> Review:
        change.model_version = change.model_version or self._model_version
        if change.encounter:
            _check_storable(change.encounter)
        if change.codes:
            change.codes = self._checks.spelled(change.codes)

        def revise(old: Review) -> changes.Revision:
            revision = changes.revise(old, change, by)
            if change.status == "done" and not change.allow_unbillable:
                self._refuse_unbillable(revision.review)
            return revision

        return self._store.change(review_id, change.version, change.idempotency_key, revise)

    def _refuse_unbillable(self, review: Review) -> None:
        if codes := self._checks.unbillable(review.claim, review.encounter.date):
            raise PreconditionError(
                f"The claim has codes that cannot be billed: {', '.join(codes)}. "
                "Replace them, or send allow_unbillable."
            )

    async def _run(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


def _allowed(review_id: str, call: Call) -> str:
    # Anything else in that place could be a piece of a note, which the audit log must not get.
    is_id = _REVIEW_ID.fullmatch(review_id)
    call.documents.append(review_id if is_id else "")
    call.principal.require("review")
    if not is_id:
        raise NotFoundError("There is no such review.")
    return review_id


def _check_storable(encounter: EncounterRequest) -> None:
    check_encounter(encounter)
    if "\0" in encounter.id + changes.patient_id(encounter):
        raise InvalidInputError("An id must not hold NUL.")
