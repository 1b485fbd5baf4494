"""An encounter: its notes, the codes that it may earn, and what a rule can do to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from dxlens.api.encounters import EncounterRequest
from dxlens.api.predictions import Flag, Query, Step
from dxlens.coding.candidate import Candidate, Withholding
from dxlens.coding.code_groups import CodeGroup, starts_of
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.details.sentences import NoteText
from dxlens.coding.details.thesaurus import Words
from dxlens.coding.findings import Finding, findings_in
from dxlens.coding.notes import Mention, ScoredNote
from dxlens.coding.patient import Patient, patient_of
from dxlens.coding.picking.picker import Picker
from dxlens.coding.profiles import Profile

# The author of a shorter note has already left out what does not matter.
BRIEF_CHARACTERS = 800

T = TypeVar("T")
_CODE = attrgetter("code")


class Rule(NamedTuple):
    """guideline: its section of the Official Guidelines, or empty for a rule of our own.

    any_version: it names no code itself, and so serves ICD-9-CM as well.
    """

    name: str
    guideline: str
    apply: Callable[[Encounter], None]
    any_version: bool = True


def rule(
    guideline: str = "", *, any_version: bool = False
) -> Callable[[Callable[[Encounter], None]], Rule]:
    """Make a function a rule. The steps that it leaves carry its name and its guideline."""
    return lambda function: Rule(function.__name__, guideline, function, any_version)


class Encounter:
    """One note is an encounter of one note."""

    def __init__(self, request: EncounterRequest, notes: list[ScoredNote], picker: Picker) -> None:
        self.request = request
        self.notes = notes
        self.picker = picker
        self.profiles = picker.profiles
        self.is_icd10 = self.profiles.code_set.icd_version == 10
        self.texts = [NoteText(note) for note in notes]
        self.inpatient = request.setting == "inpatient"
        self.brief = sum(len(note.text) for note in notes) < BRIEF_CHARACTERS
        for text in self.texts:
            text.findings = findings_in(text, self.profiles)
        self.findings: list[Finding] = [each for text in self.texts for each in text.findings]
        self.candidates: dict[str, Candidate] = {}
        self.queries: list[Query] = []
        self.flags: list[Flag] = []
        self._by_start: dict[str, list[Candidate]] = {}
        self._starts: set[str] = set()
        self._found: dict[Phrases[Any], list[Match[Any]]] = {}
        self._rule = Rule("", "", lambda _: None)

    @cached_property
    def patient(self) -> Patient:
        return patient_of(self.request, [note.text for note in self.notes])

    @cached_property
    def patient_words(self) -> Words:
        return self.patient.words

    def find(self, phrases: Phrases[T]) -> list[Match[T]]:
        """A rule's own phrases in all the notes, whatever is asserted of them."""
        if phrases not in self._found:
            self._found[phrases] = [match for text in self.texts for match in phrases.find(text)]
        return self._found[phrases]

    def apply(self, rules: Iterable[Rule]) -> None:
        for self._rule in rules:
            if self.is_icd10 or self._rule.any_version:
                self._rule.apply(self)

    def close(self) -> None:
        """Cut the links that run in circles, so that its objects are freed at once."""
        for finding in self.findings:
            finding.scope, finding.includes = None, []
        for candidate in self.candidates.values():
            candidate.withheld, candidate.rests_on, candidate.yielded = None, [], []
        for text in self.texts:
            text.close()

    def candidate(self, profile: Profile) -> Candidate:
        """The code's candidate, which is added if there is none."""
        found = self.candidates.get(profile.code)
        if found is None:
            found = self.candidates[profile.code] = Candidate(profile)
            for start in starts_of(profile.category):
                self._by_start.setdefault(start, []).append(found)
                self._starts.add(start)
        return found

    def in_play(self) -> list[Candidate]:
        """The candidates that no rule has withheld."""
        return [each for each in self.candidates.values() if each.withheld is None]

    def among(self, codes: CodeGroup) -> list[Candidate]:
        """The candidates in a group of codes, withheld ones too, in the order of their codes."""
        found = []
        for start in self._starts & codes.starts:
            for candidate in self._by_start[start]:
                if candidate.code.startswith(codes.prefixes):
                    found.append(candidate)
        return sorted(found, key=_CODE) if len(found) > 1 else found

    def suggested(self, codes: CodeGroup) -> list[Candidate]:
        if self._starts.isdisjoint(codes.starts):
            return []
        return [each for each in self.among(codes) if each.suggested]

    def models_choose(self, profile: Profile) -> bool:
        label = profile.label
        return label is not None and any(note.chosen[label] for note in self.notes)

    def best_note(self, label: int) -> ScoredNote:
        """The note for which the note models score this label highest."""
        if len(self.notes) == 1:
            return self.notes[0]
        return max(self.notes, key=lambda note: note.probabilities[0, label])

    def explain(self, candidate: Candidate, text: str, guideline: str | None = None) -> None:
        """Leave a step of the rule that is being applied."""
        section = self._rule.guideline if guideline is None else guideline
        step = Step(self._rule.name, section, text)
        if step not in candidate.steps:
            candidate.steps.append(step)

    def withhold(
        self,
        candidate: Candidate,
        reason: str,
        detail: str,
        guideline: str | None = None,
        by: Candidate | None = None,
    ) -> None:
        """`by` is the candidate that it yields to, if that is the reason."""
        candidate.withheld = Withholding(reason, detail, by)
        if by:
            by.yielded.append(candidate)
        self.explain(candidate, detail, guideline)

    def restore(self, candidate: Candidate) -> None:
        """Put a withheld candidate back in play, without the step that withheld it."""
        if withheld := candidate.withheld:
            candidate.steps = [step for step in candidate.steps if step.text != withheld.detail]
            candidate.withheld = None

    def offer(self, profile: Profile, evidence: Iterable[Mention]) -> Candidate:
        """Put a code forward on other codes' evidence, even one that was withheld."""
        stated = profile.code in self.candidates
        offered = self.candidate(profile)
        if offered.withheld or not stated:
            offered.withheld, offered.evidence, offered.steps = None, [], []
            offered.by_rule = True
        offered.add_evidence(evidence)
        return offered

    def derive(
        self,
        profile: Profile,
        parts: Sequence[Candidate],
        why: str,
        *,
        required: bool = False,
        evidence: Iterable[Mention] = (),
        guideline: str | None = None,
    ) -> Candidate:
        """Add a code that follows from these candidates, or from other words of a note.

        With `required`, it is billed whenever its parts are. Otherwise the decision weighs it.
        """
        derived = self.offer(profile, [*evidence, *(m for part in parts for m in part.evidence)])
        derived.rests_on += [p for p in parts if p is not derived and p not in derived.rests_on]
        derived.required |= required
        self.explain(derived, why, guideline)
        return derived

    def require(self, companion: Candidate, of: Candidate, why: str) -> None:
        """Tie two codes that the record states, so that neither is billed without the other."""
        companion.required = True
        if of not in companion.rests_on:
            companion.rests_on.append(of)
        self.explain(companion, why)

    def recode(
        self,
        candidate: Candidate,
        profile: Profile,
        why: str,
        *,
        evidence: Iterable[Mention] = (),
        guideline: str | None = None,
    ) -> Candidate:
        """Give a condition another code. That code takes over its findings, evidence and steps."""
        if profile is candidate.profile:
            return candidate
        recoded = self.offer(profile, [*candidate.evidence, *evidence])
        recoded.by_rule &= candidate.by_rule
        recoded.required |= candidate.required
        recoded.findings += candidate.findings
        recoded.mentions += candidate.mentions
        recoded.rests_on += candidate.rests_on
        for vaguer in candidate.yielded:
            if vaguer.withheld and vaguer is not recoded:
                vaguer.withheld = vaguer.withheld._replace(by=recoded)
                recoded.yielded.append(vaguer)
        recoded.steps += [step for step in candidate.steps if step not in recoded.steps]
        self.explain(recoded, why, guideline)
        detail = f"{profile.code} is its code here. {why}"
        self.withhold(candidate, "recoded", detail, guideline, by=recoded)
        return recoded
