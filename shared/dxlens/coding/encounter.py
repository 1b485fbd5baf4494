"""An encounter: its notes, the codes that it may earn, and what a rule can do to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import NamedTuple

from dxlens.api.encounters import EncounterRequest
from dxlens.api.predictions import Flag, Query, Step
from dxlens.coding.candidate import Candidate, Withholding
from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup
from dxlens.coding.findings import Finding
from dxlens.coding.notes import Mention, ScoredNote
from dxlens.coding.profiles import Profile, Profiles

# The author of a shorter note has already left out what does not matter.
BRIEF_CHARACTERS = 800

_CODE = attrgetter("code")


class Rule(NamedTuple):
    """`guideline` is its section of the Official Guidelines, or empty for a rule of our own."""

    name: str
    guideline: str
    apply: Callable[[Encounter], None]


def rule(guideline: str = "") -> Callable[[Callable[[Encounter], None]], Rule]:
    """Make a function a rule. The steps that it leaves carry its name and its guideline."""
    return lambda function: Rule(function.__name__, guideline, function)


class Encounter:
    """One note is an encounter of one note."""

    def __init__(
        self, request: EncounterRequest, notes: list[ScoredNote], profiles: Profiles
    ) -> None:
        self.request = request
        self.notes = notes
        self.profiles = profiles
        self.inpatient = request.setting == "inpatient"
        self.brief = sum(len(note.text) for note in notes) < BRIEF_CHARACTERS
        self.findings: list[Finding] = []
        self.candidates: dict[str, Candidate] = {}
        self.queries: list[Query] = []
        self.flags: list[Flag] = []
        self._by_category: dict[str, list[Candidate]] = {}
        self._rule = Rule("", "", lambda _: None)

    def apply(self, rules: Iterable[Rule]) -> None:
        for self._rule in rules:
            self._rule.apply(self)

    def candidate(self, profile: Profile) -> Candidate:
        """The code's candidate, which is added if there is none."""
        found = self.candidates.get(profile.code)
        if found is None:
            found = self.candidates[profile.code] = Candidate(profile)
            self._by_category.setdefault(profile.code[:CATEGORY_LENGTH], []).append(found)
        return found

    def in_play(self) -> list[Candidate]:
        """The candidates that no rule has withheld."""
        return [each for each in self.candidates.values() if each.withheld is None]

    def among(self, codes: CodeGroup) -> list[Candidate]:
        """The candidates in a group of codes, withheld ones too, in the order of their codes."""
        by_category = self._by_category
        if codes.categories.isdisjoint(by_category):
            return []
        found = [
            candidate
            for category in by_category.keys() & codes.categories
            for candidate in by_category[category]
            if candidate.code.startswith(codes.prefixes)
        ]
        return sorted(found, key=_CODE)

    def suggested(self, codes: CodeGroup) -> list[Candidate]:
        return [candidate for candidate in self.among(codes) if candidate.suggested]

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
