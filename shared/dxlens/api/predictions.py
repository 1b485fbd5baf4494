"""The answer to a note. Offsets count code points of the text as sent, end exclusive."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import msgspec

from dxlens.api import limits
from dxlens.api.notebook import notebook_html, short_repr
from dxlens.errors import DxlensError

AssertionName = Literal["present", "uncertain", "historical", "hypothetical", "negated", "family"]
Basis = Literal["model", "wording", "rule"]


class Evidence(msgspec.Struct, gc=False):
    """A mention in the note."""

    start: int
    end: int
    text: str
    assertion: AssertionName
    note: str = ""


class MatchedPattern(msgspec.Struct, frozen=True, gc=False):
    """A PDD pattern that the note holds, and its weight toward one code."""

    id: int
    unit: tuple[int, ...]
    conditions: tuple[str, ...]
    weight: float
    support: int
    seeded: bool


class Scores(msgspec.Struct, gc=False):
    """Each model's own probability."""

    pdd: float
    multirescnn: float


class Flag(msgspec.Struct, frozen=True, gc=False):
    """Something that a coder should check before accepting a code."""

    kind: str
    message: str
    codes: tuple[str, ...]


class Step(msgspec.Struct, frozen=True, gc=False):
    """One step toward a code. `guideline` is a section of the Official Guidelines, or empty."""

    rule: str
    guideline: str
    text: str


class DecisionPattern(msgspec.Struct, frozen=True, gc=False):
    """A pattern of the decision model that a code holds: its weight, and its record in training."""

    conditions: tuple[str, ...]
    weight: float
    support: int
    billed_share: float
    text: str


class Decision(msgspec.Struct, gc=False):
    """The bias and the patterns' weights add up to the log-odds that a coder bills the code."""

    bias: float
    patterns: list[DecisionPattern]


class Code(msgspec.Struct, gc=False):
    """A ranked code. The model fields are null for a code that no model scored."""

    code: str
    system: str | None
    title: str
    probability: float | None
    suggested: bool
    assertion: AssertionName
    billable: bool | None
    basis: Basis
    scores: Scores | None
    pdd_logit: float | None
    pdd_bias: float | None
    evidence: list[Evidence]
    patterns: list[MatchedPattern]
    flags: list[Flag]
    steps: list[Step] = []
    decision: Decision | None = None
    principal: bool = False
    poa: str | None = None
    severity: str | None = None
    hcc: list[str] = []


class ExcludedCode(msgspec.Struct, gc=False):
    """A code that an assertion or a coding rule withheld."""

    code: str
    title: str
    reason: str
    detail: str
    evidence: list[Evidence]
    steps: list[Step] = []
    probability: float | None = None
    decision: Decision | None = None
    # The code that says all that this one does, if that is why it was withheld.
    replaced_by: str | None = None


class Query(msgspec.Struct, gc=False):
    """A question for the clinician, whose answer could change `code`."""

    code: str
    question: str
    options: list[str]
    evidence: list[Evidence]


class Drg(msgspec.Struct, frozen=True, gc=False):
    """A working MS-DRG. `caveats` says what it was grouped without, such as procedures."""

    code: str
    title: str
    version: str
    mdc: str = ""
    procedures_given: bool = False
    caveats: tuple[str, ...] = ()


class AuditedCode(msgspec.Struct, gc=False):
    """A code and why it is in its list. `replacement` is what the record supports in its place."""

    code: str
    title: str
    reason: str
    evidence: list[Evidence]
    replacement: str | None = None
    flags: list[Flag] = []
    severity: str | None = None
    hcc: list[str] = []


class Audit(msgspec.Struct, gc=False):
    """The billed codes against the record. Each is in one list; `missing` were not billed."""

    supported: list[AuditedCode]
    unsupported: list[AuditedCode]
    missing: list[AuditedCode]
    more_specific: list[AuditedCode]
    # The group of the codes as they were billed, the first as principal.
    billed_drg: Drg | None = None


class Prediction(msgspec.Struct, dict=True):
    """Every suggested code in claim order, then the next best up to `top_k`."""

    id: str
    model_version: str
    demo: bool
    code_set_version: str | None
    codes: list[Code]
    excluded: list[ExcludedCode]
    setting: str = "inpatient"
    terminology_version: str | None = None
    flags: list[Flag] = []
    queries: list[Query] = []
    drg: Drg | None = None
    hcc_version: str | None = None
    audit: Audit | None = None

    def with_notes(self, notes: Mapping[str, str]) -> Self:
        """Keep the notes' texts, by id, for the notebook view. They are no part of the answer."""
        self.__dict__["notes"] = notes
        return self

    def to_dict(self) -> dict[str, Any]:
        """The answer as `/v1/predict` gives it."""
        return msgspec.json.decode(msgspec.json.encode(self))

    def __repr__(self) -> str:
        return short_repr(self)

    def _repr_html_(self) -> str:
        return notebook_html(self, self.__dict__.get("notes", {}))


class Problem(msgspec.Struct):
    """Why a call or a note failed. `code` is a kind from the error table."""

    code: str
    message: str
    retryable: bool

    @classmethod
    def of(cls, error: DxlensError) -> Self:
        return cls(error.kind, str(error), error.retryable)


class NoteError(msgspec.Struct):
    """Stands in a batch where a bad note's prediction would."""

    id: str
    error: Problem

    @classmethod
    def of(cls, note_id: str, error: DxlensError) -> Self:
        """An id over the limit is likely a note in the wrong field, so it is not repeated."""
        fit = isinstance(note_id, str) and len(note_id) <= limits.MAX_ID_CHARACTERS
        return cls(note_id if fit else "", Problem.of(error))

    def to_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)
