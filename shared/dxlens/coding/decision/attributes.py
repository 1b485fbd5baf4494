"""What the decision knows of a candidate. No attribute holds a word of the note, or its code."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from dxlens.coding.asides import is_in_advice, is_of_another_time
from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.ties import is_tied, parts_of
from dxlens.coding.decision.titles import is_in_title
from dxlens.coding.encounter import Encounter
from dxlens.coding.gravity import GRAVE, gravity
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Kind, Profile
from dxlens.nlp.reading import Assertion, Section

SITE_MODELS_CHOOSE = "the site's note models choose it"
SITE_MODELS_PASS = "the site's note models do not choose it"
STATEMENT = "in a short statement or list"

_GRAVE = "a grave condition"
_TITLE = "names an assessed problem"
# From the place that gives a condition the most weight to the one that gives it the least.
_PLACES = {
    Section.SUMMARY: "only in the prose of the assessment",
    Section.REASONING: "only in the prose of the assessment",
    Section.PLAN: "in the plan but not the assessment",
    Section.NONE: "under no heading",
    Section.COMPLAINT: "a complaint that is not assessed",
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
# By the first characters of an ICD-10-CM code.
_CHAPTERS = {
    ("A", "B"): "an infection",
    ("C", "D"): "a neoplasm or blood disorder",
    ("E",): "an endocrine or metabolic disorder",
    ("F", "G"): "a mental or nervous disorder",
    ("I",): "a circulatory disease",
    ("J",): "a respiratory disease",
    ("K", "N"): "a digestive or genitourinary disease",
    ("L", "M"): "a skin or musculoskeletal disorder",
    ("S", "T"): "an injury or poisoning",
    ("V", "W", "X", "Y"): "an external cause",
    ("Z79",): "a long-term drug",
    ("Z8", "Z9"): "a history or lasting status",
}
_TIMES_NAMED = ("named once", "named twice", "named three times or more")
_A_SENTENCE_OR_TWO = 300
_LISTED_SHARE = 0.75
# Length is measured in candidates, as templates and filler say nothing of a code.
_FEW = 4
_UNSTRUCTURED = frozenset({Section.NONE, Section.SUMMARY})
_OBSERVED = frozenset({Section.FINDINGS, Section.SYSTEMS, Section.RESULTS})
_PLANNING = frozenset({Section.PLAN, Section.REASONING})
_ASSESSING = _PLANNING | {Section.SUMMARY}

_CARE_STEMS = (
    "continu", "start", "stop", "increas", "refill", "treat", "control", "stable", " mg",
    "order", "check", "monitor", "refer",
)  # fmt: skip
_CARE_BEFORE, _CARE_AFTER = 20, 80
_MENTIONS_READ_FOR_CARE = 3


class Attributes(NamedTuple):
    """Each is a phrase that no other attribute has, or None where there is nothing to say."""

    setting: str
    record: str
    length: str
    kind: str
    chapter: str | None
    chronic: str
    vague: str
    grave: str | None
    origin: str
    detail: str | None
    note_type: str | None
    place: str
    observed: str | None
    rank: str
    planned: str | None
    aside: str | None
    complaint: str | None
    care: str
    times_named: str
    assertion: str | None
    rival: str | None
    pdd: str | None
    network: str | None
    site_models: str | None


class Describer:
    """Describes the candidates of one encounter, which are judged beside one another."""

    def __init__(self, encounter: Encounter) -> None:
        self._encounter = encounter
        self._inherited = _inherited_mentions(encounter)
        in_play = dict.fromkeys(encounter.in_play())
        self._companions = _share_mentions(in_play, self._inherited)
        self._titles = {each: self._first_title(each) for each in in_play}
        self._is_statement = _is_statement(encounter, assesses=any(self._titles.values()))
        if self._is_statement:
            # Whatever a statement names is one of its problems.
            self._titles = {c: _position(c.evidence[0]) for c in self._titles if c.evidence}
        assessed = {each: title for each, title in self._titles.items() if title}
        self._opening = min(assessed.values(), default=None)
        self._diagnoses = [each.code for each in assessed if each.profile.kind is Kind.DIAGNOSIS]
        self._chapters = {code[0] for code in self._diagnoses}
        self._of_encounter = (
            encounter.request.setting,
            self._kind_of_record(),
            "among few candidates" if len(self._titles) <= _FEW else "among many candidates",
        )

    def __call__(self, candidate: Candidate) -> Attributes:
        mentions = self._mentions(candidate)
        sections = {mention.section for mention in mentions}
        known, is_companion = candidate in self._titles, candidate in self._companions
        title = self._titles[candidate] if known else self._first_title(candidate)
        of_code = _of_code(candidate.profile, self._encounter.profiles.code_set.icd_version)
        return Attributes._make(
            (
                *self._of_encounter,
                *of_code,
                _GRAVE if gravity(candidate.profile, self._encounter.is_icd10) >= GRAVE else None,
                "goes with another code by guideline" if is_companion else _origin(candidate),
                _detail(candidate, None if is_companion else title),
                self._note_type(mentions),
                _TITLE if title else _place(sections),
                "only a finding of an examination or test" if sections <= _OBSERVED else None,
                self._rank(title),
                None if sections.isdisjoint(_PLANNING) else "discussed or planned for",
                _aside(mentions),
                "the reason for the visit" if Section.COMPLAINT in sections else None,
                "treated or tested"
                if _is_cared_for(mentions)
                else "no treatment or test beside it",
                _TIMES_NAMED[min(len(mentions), len(_TIMES_NAMED)) - 1],
                _ASSERTIONS.get(candidate.assertion),
                self._rival(candidate, bool(title)),
                *self._note_models(candidate),
            )
        )

    def _mentions(self, candidate: Candidate) -> list[Mention]:
        inherited = self._inherited.get(candidate)
        if not inherited:
            return candidate.evidence
        by_position = {_position(m): m for m in (*inherited, *candidate.evidence)}
        return [by_position[position] for position in sorted(by_position)]

    def _first_title(self, candidate: Candidate) -> tuple[int, int] | None:
        for mention in self._mentions(candidate):
            if mention.section in _ASSESSING and is_in_title(mention) and not is_in_advice(mention):
                return _position(mention)
        return None

    def _kind_of_record(self) -> str:
        if self._is_statement:
            return STATEMENT
        return f"the note assesses {'a' if self._diagnoses else 'no'} diagnosis"

    def _note_type(self, mentions: Sequence[Mention]) -> str | None:
        if len(self._encounter.notes) == 1:
            return None
        types = {mention.note.type for mention in mentions}
        if "discharge" in types:
            return "in the discharge summary"
        return "only in a test report" if types == {"result"} else "not in a discharge summary"

    def _rank(self, title: tuple[int, int] | None) -> str:
        if title is None:
            return "not an assessed problem"
        return "the first problem assessed" if title == self._opening else "a further problem"

    def _rival(self, candidate: Candidate, is_assessed: bool) -> str | None:
        causes = _possible_causes(candidate.profile)
        if causes and any(c.startswith(causes) and c != candidate.code for c in self._diagnoses):
            return "an assessed diagnosis may account for it"
        if not is_assessed and candidate.code[0] in self._chapters:
            return "another code of its chapter is assessed"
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
        of_pdd, of_network = scores.item(1, profile.label), scores.item(2, profile.label)
        return (
            "the note's PDD scores it high" if of_pdd >= 0.5 else "the note's PDD scores it low",
            "the network scores it high" if of_network >= 0.5 else "the network scores it low",
            None,
        )


def _inherited_mentions(encounter: Encounter) -> dict[Candidate, list[Mention]]:
    """An anemia in the assessment speaks for the iron deficiency anemia in the history."""
    inherited: dict[Candidate, list[Mention]] = {}
    for candidate in encounter.candidates.values():
        withheld = candidate.withheld
        if withheld and withheld.by and withheld.reason != "integral_symptom":
            inherited.setdefault(withheld.by, []).extend(candidate.evidence)
    return inherited


def _share_mentions(
    in_play: Collection[Candidate], inherited: dict[Candidate, list[Mention]]
) -> set[Candidate]:
    """A code that is billed whenever another is stands where that one does. Returns such codes."""
    pairs = []
    for candidate in in_play:
        for part in parts_of(candidate, in_play) if candidate.rests_on else ():
            if is_tied(candidate):
                pairs += [(candidate, part), (part, candidate)]
            elif candidate.required:
                pairs.append((candidate, part))
    for heir, other in pairs:
        inherited.setdefault(heir, []).extend(other.evidence)
    return {heir for heir, _ in pairs}


def _is_statement(encounter: Encounter, assesses: bool) -> bool:
    """A sentence or two, or a brief list of problems, with no history set against an assessment."""
    if not encounter.brief:
        return False
    mentions = [finding.mention for finding in encounter.findings]
    unstructured = all(mention.section in _UNSTRUCTURED for mention in mentions)
    if sum(len(note.text) for note in encounter.notes) < _A_SENTENCE_OR_TWO:
        return unstructured or not assesses
    listed = (each.assertion <= Assertion.HISTORICAL and is_in_title(each) for each in mentions)
    return unstructured and sum(listed) >= _LISTED_SHARE * len(mentions)


def _position(mention: Mention) -> tuple[int, int]:
    return mention.note.number, mention.start


@cache
def _of_code(profile: Profile, icd_version: int | None) -> tuple[str, str | None, str, str]:
    if profile.kind is Kind.CIRCUMSTANCE:
        kind = "a status or circumstance"
    else:
        kind = "a symptom or minor finding" if profile.minor else "a diagnosis"
    chapters = (name for starts, name in _CHAPTERS.items() if profile.code.startswith(starts))
    return (
        kind,
        next(chapters, None) if icd_version == 10 else None,
        "chronic" if profile.chronic else "not chronic",
        "an unspecified code" if profile.specificity.vagueness else "a specific code",
    )


@cache
def _possible_causes(profile: Profile) -> tuple[str, ...]:
    return profile.may_be_from.prefixes + profile.symptom_of.prefixes


def _origin(candidate: Candidate) -> str:
    if candidate.findings:
        return "named by the note"
    return "derived by a guideline" if candidate.by_rule else "named by a learned term"


def _detail(candidate: Candidate, title: tuple[int, int] | None) -> str | None:
    """The further the code's last characters are from the diagnosis, the more coders differ."""
    if not candidate.findings:
        return None
    if title and all(_position(each.mention) != title for each in candidate.findings):
        return "more specific than its assessment"
    if any(each.code is each.named for each in candidate.findings):
        return "its words name this very code"
    if any(each.steps for each in candidate.findings):
        return "picked from details"
    return "the default of a broader term"


def _place(sections: set[Section]) -> str:
    for section, place in _PLACES.items():
        if section in sections:
            return place
    return "elsewhere"


def _aside(mentions: Sequence[Mention]) -> str | None:
    if all(map(is_in_advice, mentions)):
        return "only in advice or a warning"
    return "only with a past date or an end" if all(map(is_of_another_time, mentions)) else None


def _is_cared_for(mentions: Sequence[Mention]) -> bool:
    for mention in mentions[-_MENTIONS_READ_FOR_CARE:]:
        start = max(0, mention.start - _CARE_BEFORE)
        around = mention.note.text[start : mention.end + _CARE_AFTER].lower()
        if any(map(around.__contains__, _CARE_STEMS)):
            return True
    return False
