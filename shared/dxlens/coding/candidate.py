"""A candidate: one code that an encounter may earn, with its evidence and its steps."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from dxlens.api.predictions import Decision, Flag, Step
from dxlens.coding.findings import Finding
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Profile
from dxlens.nlp.reading import Assertion


class Withholding(NamedTuple):
    """The `reason` and the `detail` of an excluded code, and the candidate that it yields to."""

    reason: str
    detail: str
    by: "Candidate | None" = None


class Candidate:
    """mentions: every mention of it, whatever the note asserts.

    yielded: the candidates that were withheld in its favour.
    findings: those of the mentions that are ICD's wording, and not a term learned in training.
    evidence: the mentions that count toward it, each once.
    backed: False for a runner-up, and for a plain label that the note models turn down.
    by_rule: a rule derived it, and the note does not name it.
    required: a guideline demands it wherever the codes that it `rests_on` are billed.
    rests_on: the candidates that a rule derived it from.
    """

    __slots__ = (
        "backed",
        "by_rule",
        "code",
        "decision",
        "evidence",
        "findings",
        "flags",
        "mentions",
        "poa",
        "principal",
        "probability",
        "profile",
        "required",
        "rests_on",
        "steps",
        "withheld",
        "yielded",
    )

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.code = profile.code
        self.mentions: list[Mention] = []
        self.findings: list[Finding] = []
        self.evidence: list[Mention] = []
        self.rests_on: list[Candidate] = []
        self.yielded: list[Candidate] = []
        self.steps: list[Step] = []
        self.flags: list[Flag] = []
        self.withheld: Withholding | None = None
        self.backed = True
        self.by_rule = self.required = self.principal = False
        self.probability: float | None = None
        self.decision: Decision | None = None
        self.poa: str | None = None

    def __repr__(self) -> str:
        return f"<{self.code} {self.withheld.reason if self.withheld else 'in play'}>"

    @property
    def suggested(self) -> bool:
        return self.backed and self.withheld is None

    @property
    def successor(self) -> "Candidate":
        """The candidate that now stands for its condition: itself, or one that took its place."""
        passed, candidate = {self}, self
        while (withheld := candidate.withheld) and withheld.by and withheld.by not in passed:
            candidate = withheld.by
            passed.add(candidate)
        return candidate

    @property
    def in_summary(self) -> bool:
        return any(mention.in_summary for mention in self.evidence)

    @property
    def is_named_exactly(self) -> bool:
        """Whether a phrase that counts names this very code, and not only its heading."""
        counted = set(self.evidence)
        return any(f.named is self.profile and f.mention in counted for f in self.findings)

    @property
    def assertion(self) -> Assertion:
        """The firmest of its evidence. A derived code is uncertain when any part of it is."""
        asserted = {mention.assertion for mention in self.evidence}
        if self.by_rule and Assertion.UNCERTAIN in asserted:
            return Assertion.UNCERTAIN
        return min(asserted, default=Assertion.PRESENT)

    def add_evidence(self, mentions: Iterable[Mention]) -> None:
        evidence = self.evidence
        for mention in list(mentions):
            place = _place(mention)
            at = (
                bisect_left(evidence, place, key=_place)
                if evidence and _place(evidence[-1]) >= place
                else len(evidence)
            )
            is_known = at < len(evidence) and _place(evidence[at]) == place
            evidence[at : at + is_known] = [mention]


_place = attrgetter("note.number", "start")
