"""Whether each of an inpatient's conditions was present on admission (Appendix I)."""

import datetime
import re
from functools import cache, cached_property
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.claims.edit_table import is_external_cause
from dxlens.coding.code_groups import group
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention, ScoredNote
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.coding.rules.record.passages import forerunners, position
from dxlens.coding.sequencing.onset import Onset, onset_of, stated_onset
from dxlens.coding.sequencing.precedence import INFECTIONS
from dxlens.nlp.reading import Assertion, Section

# These mostly arise in hospital, if the first notes do not name them.
_WITHDRAWAL = group("F10.13 F10.23 F10.93 F11.13 F11.23 F11.93 F13.13 F13.23")
_ARISES_IN_HOSPITAL = group(
    "A04.7 D62 D69.5 D75.82 E16.0 E16.2 E83.39 E83.42 E86 E87 F05 G89.18 G92 G97 I46 I47"
    " G21.1 G24.02 G25.7 I80 I95 I97"
    " J95 J98.11 K56.0 K56.7 K59.0 K91 L27 L76 M96 N14 N17 N99 P59 R11 R33 R41.0 R50.82 T80 T81 T88"
)
# These may well be what the admission was for, so they must be named days later.
_MAY_ARISE_LATER = group("A40 A41 G93.4 I21.A I26 I48 I82 J13-J18 J69 J81.0 J96.0 N39.0 R65 R73.9")
_DAYS_OF_WORK_UP = 2
_BLEEDING = group(
    "I85.01 I85.11 K22.6 K25-K28 K55.21 K57.31 K57.91 K62.5 K66.1 K92 N92 N93 O00 R04 R31 S36"
)
_ARISES_IN_SURGERY = group("D62 G89.18 G96.11 G97 I97 J95 J98.11 K56.7 K91 L76 N99 R33 R50.82 T81")
_ARISES_IN_LABOR = group("D62 O41.12 O61-O68 O70-O77 O86 O89 O90 O99.03")
_DELIVERED = group("Z37 O80 O82 O70 O72")
_LASTS_ONCE_BEGUN = group("F05 I21 I26 I48 I63 I82 L89 T")
_ALWAYS_BEFORE = group("C D0 D1 D2 D3 E40-E46 E66 F17 P00-P08 P10-P15 Z")
_FOLLOWS_ITS_PART = group("B95-B97 T36-T50 Z16")
_FLARE = regex(
    r"\b(?:acute|exacerbation|crisis|ketoacidosis|hypoglycemia|hyperglycemia|withdrawal"
    r"|delirium)\b",
    re.IGNORECASE,
)
_ASSESSED_LATER = ("progress", "consult", "operative", "other")
# The first and the last mentions tell when a condition began. Those between repeat them.
_MENTIONS_READ = 3


class Indicator(NamedTuple):
    value: str
    why: str


@rule("Appendix I")
def assign_poa(encounter: Encounter) -> None:
    if encounter.inpatient:
        timeline = Timeline(encounter)
        for candidate in encounter.candidates.values():
            if candidate.suggested:
                candidate.poa, why = timeline.indicator(candidate)
                encounter.explain(candidate, why)


@rule("Appendix I")
def settle_poa(encounter: Encounter) -> None:
    """What occasioned the admission was there, unless the record states otherwise."""
    for candidate in encounter.candidates.values():
        if candidate.principal and candidate.poa == "N" and not candidate.code.startswith("O"):
            dated = [step for step in candidate.steps if step.rule == assign_poa.name]
            if dated[0].text != _STATED[Onset.STATED_ABSENT]:
                candidate.steps.remove(dated[0])
                candidate.poa = "Y"
                encounter.explain(candidate, "It occasioned the admission, so it was present then.")
    # The decision may have declined the code that is now the principal diagnosis.
    undated = [c for c in encounter.candidates.values() if c.suggested and c.poa is None]
    for candidate in undated if encounter.inpatient else ():
        candidate.poa, why = Timeline(encounter).indicator(candidate)
        encounter.explain(candidate, why)


class Timeline:
    """Dates the conditions of one stay."""

    def __init__(self, encounter: Encounter) -> None:
        self._encounter = encounter
        self._forerunners = forerunners(encounter)
        self._opening = {note for note in encounter.notes if _opens_the_stay(encounter, note)}
        self._operated = any(note.type == "operative" for note in encounter.notes)
        self._delivered = bool(encounter.among(_DELIVERED))
        self._known: dict[Candidate, Indicator] = {}

    def indicator(self, candidate: Candidate) -> Indicator:
        if self._encounter.profiles.code_set.poa_exempt(candidate.profile.position):
            return Indicator("exempt", "The code is exempt from present-on-admission reporting.")
        return self._dated(candidate)

    def _dated(self, candidate: Candidate) -> Indicator:
        if candidate not in self._known:
            # Two codes may rest on each other.
            self._known[candidate] = Indicator("Y", "")
            self._known[candidate] = self._by_parts(candidate) or self._by_mentions(candidate)
        return self._known[candidate]

    def _by_parts(self, candidate: Candidate) -> Indicator | None:
        parts = [each for each in candidate.rests_on if each.evidence]
        if not parts:
            return None
        follows = candidate.code in _FOLLOWS_ITS_PART or is_external_cause(candidate.code)
        if not follows and not candidate.by_rule:
            return None
        later = [each for each in parts if self._dated(each).value == "N"]
        if not follows:
            # Hypertensive heart disease was there before its heart failure flared.
            later = [
                each
                for each in later
                if not (each.profile.chronic and each.suggested and candidate.profile.chronic)
            ]
        if later and (not follows or len(later) == len(parts)):
            return Indicator("N", f"It goes with {later[0].code}, which arose after admission.")
        if follows or all(mention in _evidence_of(parts) for mention in candidate.evidence):
            return Indicator("Y", f"It goes with {parts[0].code}, which was present on admission.")
        return None

    def _by_mentions(self, candidate: Candidate) -> Indicator:
        flare = _is_a_flare(candidate.profile)
        mentions = self._mentions(candidate, flare)
        read = dict.fromkeys(mentions[:_MENTIONS_READ] + mentions[-_MENTIONS_READ:])
        # "Whether it was present" and "not present" are no evidence of it, but they date it.
        uncounted = [each for each in candidate.mentions[-_MENTIONS_READ:] if each not in read]
        for mention in reversed([*read, *uncounted]):
            if stated := stated_onset(self._encounter, mention):
                return Indicator(stated.value, _STATED[stated])
        if any(each.note in self._opening for each in mentions):
            return Indicator("Y", "The notes of the admission name it, so it was present then.")
        chronic = candidate.profile.chronic and candidate.code not in _ARISES_IN_HOSPITAL
        lasting = candidate.code in _ALWAYS_BEFORE or (chronic and not flare)
        if lasting and candidate.code not in _LASTS_ONCE_BEGUN:
            return Indicator("Y", "It is a lasting condition, so it was present on admission.")
        onsets = [onset for each in read if (onset := onset_of(self._encounter, each))]
        if onsets and onsets[0] is Onset.BEFORE:
            return Indicator("Y", "The record dates it to the admission, or before.")
        if Onset.AFTER in onsets and not self._is_in_history(mentions):
            return Indicator("N", "The record says that it arose during the stay.")
        return self._by_kind(candidate, mentions)

    def _mentions(self, candidate: Candidate, flare: bool) -> list[Mention]:
        """A known disease in the history does not date its flare."""
        found = list(candidate.evidence)
        for earlier in self._forerunners.get(candidate, ()):
            is_baseline = flare and earlier.profile.chronic and not _is_a_flare(earlier.profile)
            found += [
                each
                for each in earlier.evidence
                if each.assertion <= Assertion.UNCERTAIN
                and not (
                    is_baseline
                    and each.section is not Section.COMPLAINT
                    and self._flared_later(candidate)
                )
            ]
        return sorted(found, key=position)

    def _flared_later(self, candidate: Candidate) -> bool:
        if candidate.code in _WITHDRAWAL:
            return True
        return any(onset_of(self._encounter, m) is Onset.AFTER for m in candidate.evidence[:1])

    def _is_in_history(self, mentions: list[Mention]) -> bool:
        """A summary that stands alone tells of the admission in its own history."""
        told = (Section.NARRATIVE, Section.EARLIER, Section.COMPLAINT, Section.BACKGROUND)
        return any(
            m.section in told and m.note.type != "progress" for m in mentions if m.note.number == 0
        )

    def _by_kind(self, candidate: Candidate, mentions: list[Mention]) -> Indicator:
        code = candidate.code
        if mentions and not self._is_in_history(mentions):
            first = mentions[0].note
            if self._showed_on_arrival(candidate):
                return Indicator("Y", "Its signs were there on admission.")
            if self._delivered and code in _ARISES_IN_LABOR:
                return Indicator("N", "It arose in labor or after delivery.")
            if self._operated and code in _ARISES_IN_SURGERY and first.number:
                return Indicator("N", "It is first named after the operation.")
            if self._opening and first.type in _ASSESSED_LATER and self._days_in(first) != 0:
                is_late = (self._days_in(first) or 0) >= _DAYS_OF_WORK_UP
                if self._was_denied_on_arrival(candidate):
                    return Indicator("N", "The notes of the admission deny it.")
                if (
                    code in _ARISES_IN_HOSPITAL
                    or code in _WITHDRAWAL
                    or (is_late and code in _MAY_ARISE_LATER)
                ):
                    return Indicator("N", "It is first named after the day of admission.")
                if code.startswith("L89"):
                    return Indicator(
                        "U", "The record does not say whether it was present on admission."
                    )
        return Indicator("Y", "Nothing says that it arose after admission.")

    def _was_denied_on_arrival(self, candidate: Candidate) -> bool:
        denials = (each for each in candidate.mentions if each.assertion is Assertion.NEGATED)
        return any(each.note in self._opening for each in denials)

    def _showed_on_arrival(self, candidate: Candidate) -> bool:
        """A later diagnosis counts if it lay behind a sign that the patient came with."""
        if candidate.code in group("A40 A41 R65 G93.4"):
            return any(each.code in INFECTIONS for each in self._on_arrival)
        if candidate.code == "D62":
            return any(each.code in _BLEEDING for each in self._on_arrival)
        return any(candidate.code in each.profile.symptom_of for each in self._on_arrival)

    @cached_property
    def _on_arrival(self) -> list[Candidate]:
        return [
            candidate
            for candidate in self._encounter.candidates.values()
            if any(
                m.note in self._opening and m.assertion <= Assertion.UNCERTAIN
                for m in candidate.evidence[:1]
            )
        ]

    def _days_in(self, note: ScoredNote) -> int | None:
        admitted = self._encounter.request.admitted or self._encounter.notes[0].date
        if not admitted or not note.date:
            return None
        return (_day(note.date) - _day(admitted)).days


_STATED = {
    Onset.STATED_PRESENT: "The record states that it was present on admission.",
    Onset.STATED_ABSENT: "The record states that it was not present on admission.",
    Onset.STATED_UNDETERMINED: "The clinician cannot tell whether it was present on admission.",
}


@cache
def _is_a_flare(profile: Profile) -> bool:
    return bool(_FLARE.search(profile.title))


def _evidence_of(parts: list[Candidate]) -> set[Mention]:
    return {mention for part in parts for mention in part.evidence}


def _opens_the_stay(encounter: Encounter, note: ScoredNote) -> bool:
    if note.type in ("emergency", "admission"):
        return True
    return (
        not note.number and len(encounter.notes) > 1 and note.type in ("consult", "visit", "other")
    )


def _day(date: str) -> datetime.date:
    return datetime.date.fromisoformat(date[:10])
