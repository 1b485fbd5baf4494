"""The worklist: stored encounters, what coders made of them, and the history of that."""

from datetime import datetime
from typing import Annotated, Literal, get_args

import msgspec

from dxlens.api import limits
from dxlens.api.claims import Poa
from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import Setting

MAX_PAGE_REVIEWS = 1_000

Status = Literal["new", "in_progress", "waiting", "done"]
STATUSES: tuple[Status, ...] = get_args(Status)
Verdict = Literal["accepted", "rejected", "undecided"]
ExportFormat = Literal["csv", "fhir", "training"]
# PostgreSQL stores no NUL, and no other control character belongs in a name.
Name = Annotated[str, msgspec.Meta(max_length=limits.MAX_ID_CHARACTERS, pattern=r"^[^\x00-\x1f]*$")]
PageSize = Annotated[int, msgspec.Meta(ge=0, le=MAX_PAGE_REVIEWS)]


class ReviewedCode(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """A line of the claim. The first accepted line is the principal or first-listed diagnosis."""

    code: Name
    verdict: Verdict = "accepted"
    poa: Poa | None = None


Lines = Annotated[list[ReviewedCode], msgspec.Meta(max_length=limits.MAX_CLAIM_CODES)]


class NewReview(msgspec.Struct, forbid_unknown_fields=True):
    """`model_version` is that of the suggestions that were judged. The default is the server's."""

    encounter: EncounterRequest
    codes: Lines = []
    model_version: Name = ""


class ReviewChange(msgspec.Struct, forbid_unknown_fields=True):
    """Each field that is given replaces the stored one, if the review is still at `version`.

    A retry with the same `idempotency_key` succeeds, and changes nothing.
    """

    version: Annotated[int, msgspec.Meta(ge=1, lt=2**31)]
    encounter: EncounterRequest | None = None
    codes: Lines | None = None
    status: Status | None = None
    allow_unbillable: bool = False
    model_version: Name = ""
    idempotency_key: Name = ""


class ReviewSummary(msgspec.Struct):
    """A review as the worklist shows it. `claim` has the accepted codes, in order."""

    id: str
    version: int
    status: Status
    encounter_id: str
    patient_id: str
    age: float | None
    sex: str | None
    setting: Setting
    date: str | None
    note_count: int
    preview: str
    claim: list[str]
    model_version: str
    created_at: datetime
    updated_at: datetime
    updated_by: str
    exported_at: datetime | None


class Review(ReviewSummary):
    encounter: EncounterRequest
    codes: list[ReviewedCode]


class ReviewQuery(msgspec.Struct, forbid_unknown_fields=True):
    """Each word of `q` must be in a review's ids, preview, accepted codes or last editor."""

    q: Name = ""
    status: Status | Literal["open"] | None = None
    setting: Setting | None = None
    sort: Literal["created_at", "updated_at", "date", "encounter_id", "status"] = "created_at"
    descending: bool = False
    limit: PageSize = 50
    offset: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0


class ReviewPage(msgspec.Struct):
    """`counts` has the matches of each status, whichever status was asked for.

    keep_days: how long a review stays after its claim is exported. Zero is for ever.
    """

    total: int
    counts: dict[str, int]
    reviews: list[ReviewSummary]
    keep_days: float


class ReviewEvent(msgspec.Struct):
    """One thing that was done to a review, and the version that it led to.

    value: the verdict, POA indicator, status, order of codes, edited fields or export format.
    """

    version: int
    at: datetime
    by: str
    model_version: str
    action: Literal["created", "edited", "verdict", "poa", "order", "status", "exported"]
    code: str
    value: str


class ReviewHistory(msgspec.Struct):
    events: list[ReviewEvent]


class ExportRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A page of finished reviews. The answer's `X-Next-After` header is the next page's `after`.

    again: include the claims that were exported before. Training data always includes them.
    """

    format: ExportFormat
    again: bool = False
    after: Name = ""


class ImportQuery(msgspec.Struct, forbid_unknown_fields=True):
    """`format` is the file's ending. `setting` is for the encounters that name none."""

    format: Literal["jsonl", "ndjson", "csv", "tsv", "xlsx", "parquet"] = "jsonl"
    setting: Setting = "inpatient"


class ImportReport(msgspec.Struct):
    """`problems` says why the first of the `failed` rows were left out."""

    added: int = 0
    already_there: int = 0
    failed: int = 0
    problems: list[str] = []
