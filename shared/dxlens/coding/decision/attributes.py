"""What the decision knows of a candidate. No attribute holds a word of the note, or its code."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Kind, Profile
from dxlens.nlp.reading import Assertion, Section

SITE_MODELS_CHOOSE = "the site's note models choose it"
SITE_MODELS_PASS = "the site's note models do not choose it"
STATEMENT = "in a short statement or list"

_HEADS_ITEM = "heads an item of the assessment"
# From the place that gives a condition the most weight to the one that gives it the least.
_PLACES = {
    Section.SUMMARY: "in the assessment but heading no item",
    Section.NONE: "under no heading",
    Section.REASONING: "only in the discussion of an assessed problem",
    Section.PLAN: "in the plan but not the assessment",
    Section.COMPLAINT: "a complaint that is not in the assessment",
    Section.COURSE: "no further than the hospital course",
    Section.BACKGROUND: "no further than the past history",
    Section.MEDICATIONS: "no further than the medications",
    Section.NARRATIVE: "no further than the present illness",
    Section.EARLIER: "only in the story of earlier events",
    Section.RESULTS: "only in results",
    Section.FINDINGS: "only in the examination",
    Section.SYSTEMS: "only in the review of systems",
}
_ASSERTIONS = {
    Assertion.PRESENT: "stated as present",
    Assertion.UNCERTAIN: "only suspected",
    Assertion.HISTORICAL: "only as history",
    Assertion.FAMILY: "said of a relative",
}
_TIMES_NAMED = ("named once", "named twice", "named three times or more")
_UNSTRUCTURED = frozenset({Section.NONE, Section.SUMMARY})
_PLANNING = frozenset({Section.PLAN, Section.REASONING})

# The start of a line, sentence or numbered item, and then a few words such as "Acute left".
_ITEM_START = re.compile(r"(?:^|[\n:;#]|[.)][\s,])[^\w\n]*(?:[\w'/-]+[ ,]+){0,4}$")
_ITEM_REACH = 60
_CARE = re.compile(
    r"continu|start|stop|increas|refill|order|check|monitor|treat|refer|control|stable|\bmg\b"
)
_CARE_REACH = 80
_MENTIONS_READ = 6


class Attributes(NamedTuple):
    """Each is a phrase that no other attribute has, or None where there is nothing to say."""

    setting: str
    record: str
    note_type: str | None
    kind: str
    chronic: str | None
    vague: str | None
    origin: str | None
    place: str
    assessed: str | None
    planned: str | None
    complaint: str | None
    care: str | None
    times_named: str
    assertion: str | None
    rank: str | None
    rival: str | None
    pdd: str | None
    network: str | None
    site_models: str | None


class Describer:
    """Describes the candidates of one encounter, which are judged beside one another."""

    def __init__(self, encounter: Encounter) -> None:
        self._encounter = encounter
        in_play = encounter.in_play()
        self._inherited = _inherited_mentions(encounter)
        self._first_assessed = {
            candidate: min(places)
            for candidate in in_play
            if (places := [_position(m) for m in self._mentions(candidate) if m.in_summary])
        }
        self._diagnoses = [c for c in self._first_assessed if c.profile.kind is Kind.DIAGNOSIS]
        self._opening = min(self._first_assessed.values(), default=None)
        self._groups = {c.code[0] for c in self._diagnoses if _heads_any(self._mentions(c))}
        self._record = self._kind_of_record(in_play)

    def __call__(self, candidate: Candidate) -> Attributes:
        profile, mentions = candidate.profile, self._mentions(candidate)
        sections = {mention.section for mention in mentions}
        heads_item = _heads_any(mentions)
        return Attributes(
            self._encounter.request.setting,
            self._record,
            self._note_type(mentions),
            _kind(profile),
            "chronic" if profile.chronic else "not chronic",
            "an unspecified code" if profile.specificity.vagueness else "a specific code",
            _origin(candidate),
            _HEADS_ITEM if heads_item else _place(sections),
            "in the assessment" if Section.SUMMARY in sections else "outside the assessment",
            "taken up in the plan" if sections & _PLANNING else None,
            "the reason for the visit" if Section.COMPLAINT in sections else None,
            "treated or tested" if _is_cared_for(mentions) else "no treatment or test beside it",
            _TIMES_NAMED[min(len(mentions), len(_TIMES_NAMED)) - 1],
            _ASSERTIONS.get(candidate.assertion),
            self._rank(candidate),
            self._rival(candidate, heads_item),
            *self._note_models(candidate),
        )

    def _mentions(self, candidate: Candidate) -> list[Mention]:
        inherited = self._inherited.get(candidate)
        return list({*candidate.evidence, *inherited}) if inherited else candidate.evidence

    def _kind_of_record(self, in_play: Sequence[Candidate]) -> str:
        if self._encounter.brief and _is_statement(self._encounter):
            return STATEMENT
        if self._diagnoses:
            return "the note assesses a diagnosis"
        return "the note assesses no diagnosis"

    def _note_type(self, mentions: Sequence[Mention]) -> str | None:
        if len(self._encounter.notes) == 1:
            return None
        types = {mention.note.type for mention in mentions}
        if "discharge" in types:
            return "in the discharge summary"
        return "only in a test report" if types == {"result"} else "not in a discharge summary"

    def _rank(self, candidate: Candidate) -> str | None:
        position = self._first_assessed.get(candidate)
        if position is None:
            return None
        return "first in the assessment" if position == self._opening else "later in the assessment"

    def _rival(self, candidate: Candidate, heads_item: bool) -> str | None:
        profile = candidate.profile
        others = [each for each in self._diagnoses if each is not candidate]
        if any(
            each.code in profile.may_be_from or each.code in profile.symptom_of for each in others
        ):
            return "an assessed diagnosis may account for it"
        if not heads_item and candidate.code[0] in self._groups:
            return "another code of its chapter heads an item"
        return None

    def _note_models(self, candidate: Candidate) -> tuple[str | None, str | None, str | None]:
        """The note models see neither relatives nor combinations, so derived codes get no score."""
        encounter, profile = self._encounter, candidate.profile
        if profile.label is None or candidate.by_rule:
            return None, None, None
        if profile.model_decides:
            chosen = encounter.models_choose(profile)
            return None, None, SITE_MODELS_CHOOSE if chosen else SITE_MODELS_PASS
        if profile.billed_notes:
            return None, None, None
        scores = encounter.best_note(profile.label).probabilities
        return (
            "PDD scores it high" if scores.item(1, profile.label) >= 0.5 else "PDD scores it low",
            "the network scores it high"
            if scores.item(2, profile.label) >= 0.5
            else "the network scores it low",
            None,
        )


def _inherited_mentions(encounter: Encounter) -> dict[Candidate, list[Mention]]:
    """ "Anemia" in the assessment speaks for the iron deficiency anemia of the history."""
    inherited: dict[Candidate, list[Mention]] = {}
    for candidate in encounter.candidates.values():
        withheld = candidate.withheld
        if withheld and withheld.by and withheld.reason != "integral_symptom":
            inherited.setdefault(withheld.by, []).extend(candidate.evidence)
    return inherited


def _is_statement(encounter: Encounter) -> bool:
    sections = {finding.mention.section for finding in encounter.findings}
    return len(encounter.notes) == 1 and len(sections) <= 1 and sections <= _UNSTRUCTURED


def _position(mention: Mention) -> tuple[int, int]:
    return mention.note.number, mention.start


def _kind(profile: Profile) -> str:
    if profile.kind is Kind.CIRCUMSTANCE:
        return "a status or circumstance"
    return "a symptom or minor finding" if profile.minor else "a diagnosis"


def _origin(candidate: Candidate) -> str | None:
    if candidate.findings:
        return "named by the note"
    return "derived by a guideline" if candidate.by_rule else "named by a learned term"


def _place(sections: set[Section]) -> str:
    return next((place for section, place in _PLACES.items() if section in sections), "elsewhere")


def _heads_any(mentions: Sequence[Mention]) -> bool:
    return any(
        m.section is Section.SUMMARY
        and _ITEM_START.search(m.note.text, max(0, m.start - _ITEM_REACH), m.start)
        for m in mentions
    )


def _is_cared_for(mentions: Sequence[Mention]) -> bool:
    return any(
        _CARE.search(m.note.text[max(0, m.start - 20) : m.end + _CARE_REACH].lower())
        for m in mentions[-_MENTIONS_READ:]
    )
