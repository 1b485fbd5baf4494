"""Weighs the evidence that each condition is the reason for the encounter."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.encounter import Encounter
from dxlens.coding.gravity import gravity
from dxlens.coding.notes import Mention, ScoredNote
from dxlens.coding.profiles import Kind
from dxlens.coding.regexes import regex
from dxlens.coding.rules.record.passages import discharge_note, passage_of, position
from dxlens.coding.sequencing.clues import Clue, Listing, NoteClues
from dxlens.nlp.reading import Assertion, Section

# What a clue is worth to the first condition that it points to: in the note that sums up a
# stay, in an earlier note of the stay, and in an outpatient's note.
_WORTH = {
    Clue.PRINCIPAL: (12.0, 3.0, 12.0),
    Clue.POSTOPERATIVE: (6.0, 3.5, 9.0),
    Clue.FINAL: (4.0, 2.0, 6.0),
    Clue.ASSESSED: (3.5, 3.0, 5.5),
    Clue.LISTED: (2.5, 1.5, 5.0),
    Clue.ADMITTING: (2.5, 2.5, 2.5),
    Clue.ADMITTED_FOR: (5.0, 3.5, 2.0),
    Clue.ADMITTED_WITH: (3.5, 2.0, 1.5),
    Clue.CAME_FOR: (1.5, 1.0, 1.5),
    Clue.FOUND: (2.0, 1.0, 0.5),
    Clue.TREATED: (1.5, 1.0, 1.0),
    Clue.COMPLAINT: (1.5, 1.5, 2.0),
    Clue.OPENING: (1.5, 0.5, 1.0),
    Clue.SECONDARY: (-2.0, -1.0, -2.0),
}
# The share of that worth for the first, the second and each later condition.
_BY_RANK = (1.0, 0.45, 0.3, 0.2)
# The share that a symptom passes to a diagnosis which may account for it.
_TO_ITS_EXPLANATION = 0.6
_FOR_EACH_DOUBLING, _FOR_EVERY_NOTE, _FOR_PROBABILITY = 0.6, 2.0, 2.0
_NOT_ON_ADMISSION, _ONLY_HISTORY, _DROPPED, _DECLINED = -7.0, -3.0, -2.5, -2.0
# Where nothing else led to the admission, a delivery's own complication is first (I.C.15.b.4).
_IN_LABOR = -0.5
_QUIET = -2.0
_IS_QUIET = regex(
    r"[^,.]{0,25}?\b(?<!not )(?<!poorly )(?<!un)(?:stable|(?:at|near) (?:\w+ )?baseline|compensated"
    r"|(?<!rate )controlled|unchanged|incidental|asymptomatic|home (?:dose|med|regimen))"
)
# Of this weight or less, a condition is background, and pushes no other down a list.
_BACKGROUND = -3.0
# An outpatient is as likely to come for a lasting or a slight condition as for a grave one.
_OUTPATIENT_SHARE = 0.25
# What these are due to is what is treated.
_CONSEQUENCES = group("D62 D50.0 E86 G89 I95.9 J90 J91 K92.0-K92.2 K62.5 M54 M25.5 M79.6 N13.3 R")
_MOST_EARLIER_NOTES = 4


class Weight(NamedTuple):
    """clues: those that speak for it, the strongest first."""

    total: float
    clues: list[Clue]


def weigh(encounter: Encounter, contenders: list[Candidate]) -> dict[Candidate, Weight]:
    scales = _Scales(encounter, contenders)
    return {candidate: scales.weight(candidate) for candidate in contenders}


class _Scales:
    def __init__(self, encounter: Encounter, contenders: list[Candidate]) -> None:
        self._encounter, self._contenders = encounter, set(contenders)
        self._diagnoses = [each for each in contenders if each.profile.kind is Kind.DIAGNOSIS]
        self._final = discharge_note(encounter) or encounter.notes[-1]
        self._named: dict[tuple[int, int], list[Candidate]] = defaultdict(list)
        self._mentions: dict[Candidate, list[Mention]] = defaultdict(list)
        self._explanations: dict[Candidate, list[Candidate]] = {}
        self._points: dict[Candidate, dict[tuple[Clue, bool], float]] = defaultdict(dict)
        by_note = self._index_mentions()
        for note in self._telling_notes():
            mentions = sorted(by_note[note].values(), key=position)
            for listing in NoteClues(encounter.texts[note.number], mentions).listings():
                self._credit(listing, note)

    def weight(self, candidate: Candidate) -> Weight:
        points = self._points[candidate]
        ranked = sorted(points, key=lambda each: -points[each])
        clues = list(dict.fromkeys(clue for clue, final in ranked if points[clue, final] >= 1))
        return Weight(sum(points.values()) + self._standing(candidate), clues)

    def _index_mentions(self) -> dict[ScoredNote, dict[int, Mention]]:
        """A withheld symptom or first impression stays in, as it points to the diagnosis."""
        by_note: dict[ScoredNote, dict[int, Mention]] = defaultdict(dict)
        for candidate in self._encounter.candidates.values():
            is_symptom = candidate.profile.kind is Kind.SYMPTOM
            explained = candidate.withheld and candidate.withheld.reason == "integral_symptom"
            heir = candidate if is_symptom and explained else candidate.successor
            is_symptom = heir.profile.kind is Kind.SYMPTOM
            if heir not in self._contenders and not is_symptom and not self._is_suspected(heir):
                continue
            for mention in candidate.evidence:
                if mention.assertion <= Assertion.HISTORICAL:
                    by_note[mention.note][mention.start] = mention
                    if heir not in (named := self._named[position(mention)]):
                        named.append(heir)
                        self._mentions[heir].append(mention)
        return by_note

    def _is_suspected(self, candidate: Candidate) -> bool:
        withheld = candidate.withheld
        return not self._encounter.inpatient and bool(withheld and withheld.reason == "uncertain")

    def _telling_notes(self) -> list[ScoredNote]:
        """Progress notes tell what happened later, and not why the patient came."""
        notes = [note for note in self._encounter.notes if note is not self._final]
        telling = [n for n in notes if not n.number or n.type not in ("progress", "result")]
        telling.sort(key=lambda note: note.type in ("consult", "other"))
        return [*telling[:_MOST_EARLIER_NOTES], self._final]

    def _credit(self, listing: Listing, note: ScoredNote) -> None:
        is_final = note is self._final or note.type == "discharge"
        worth = _WORTH[listing.clue][int(not is_final) if self._encounter.inpatient else 2]
        if not is_final and (
            (note.type == "consult" and note.number) or not self._encounter.inpatient
        ):
            worth /= 2
        seen: set[Candidate] = set()
        rank = 0
        for mention in listing.mentions:
            named = [each for each in self._named[position(mention)] if each not in seen]
            seen.update(named)
            share = 1.0 if worth < 0 else _BY_RANK[min(rank, len(_BY_RANK) - 1)]
            for candidate in named:
                for heir, part in (
                    self._heirs(candidate, mention) if worth > 0 else [(candidate, 1.0)]
                ):
                    points, key = self._points[heir], (listing.clue, is_final)
                    points[key] = max(points.get(key, worth * share * part), worth * share * part)
            if listing.clue is Clue.LISTED:
                # Plain statements are in no order of importance, so a symptom does not lead them.
                named = [each for each in named if each.profile.kind is not Kind.SYMPTOM]
            rank += any(self._takes_a_place(each) for each in named)

    def _takes_a_place(self, candidate: Candidate) -> bool:
        encounter = self._encounter
        is_weighed = encounter.inpatient or candidate.profile.kind is Kind.CIRCUMSTANCE
        if is_weighed and gravity(candidate.profile, encounter.is_icd10) <= _BACKGROUND:
            return False
        return candidate in self._contenders and candidate.suggested

    def _heirs(self, candidate: Candidate, mention: Mention) -> Iterator[tuple[Candidate, float]]:
        """The condition itself, and for a symptom what lies behind it."""
        if self._is_suspected(candidate):
            # An outpatient's symptoms are coded in place of what they are suspected to be (IV.H).
            for each in self._contenders:
                if (
                    candidate.code in each.profile.symptom_of
                    or candidate.code in each.profile.may_be_from
                ):
                    yield each, 1.0
            return
        is_symptom = candidate.profile.kind is Kind.SYMPTOM
        causes = (
            self._causes(candidate, mention)
            if is_symptom or candidate.code in _CONSEQUENCES
            else []
        )
        yield candidate, 0.5 if causes else 1.0
        if causes:
            yield causes[0], 1.0
        elif is_symptom and (self._encounter.inpatient or not _stands_alone(candidate)):
            yield from ((each, _TO_ITS_EXPLANATION) for each in self._explanations_of(candidate))

    def _causes(self, candidate: Candidate, mention: Mention) -> list[Candidate]:
        scopes = (f.scope for f in candidate.findings if f.mention is mention and f.scope)
        causes = (position(cause.mention) for scope in scopes for cause in scope.causes)
        named = (each for place in causes for each in self._named.get(place, ()))
        return [each for each in named if each in self._diagnoses and each is not candidate]

    def _explanations_of(self, symptom: Candidate) -> list[Candidate]:
        if symptom not in self._explanations:
            prefixes = symptom.profile.symptom_of.prefixes + symptom.profile.may_be_from.prefixes
            found = [each for each in self._diagnoses if each.code.startswith(prefixes)]
            stated = [c for m in symptom.evidence[-3:] for c in self._causes(symptom, m)]
            self._explanations[symptom] = stated or found
        return self._explanations[symptom]

    def _standing(self, candidate: Candidate) -> float:
        """What speaks for it apart from any clue: its kind, and how much of the record it fills."""
        encounter, mentions = self._encounter, self._mentions[candidate]
        current = [
            each
            for each in mentions
            if each.assertion <= Assertion.UNCERTAIN and each.section is not Section.BACKGROUND
        ]
        parts = max(1, len(candidate.rests_on)) if candidate.by_rule else 1
        # Naming it again in the same sentence adds nothing.
        sentences = {encounter.texts[each.note.number].sentence_of(each) for each in current}
        total = _FOR_EACH_DOUBLING * math.log2(1 + len(sentences) / parts)
        total += _FOR_PROBABILITY * (candidate.probability or 0.0)
        total += gravity(candidate.profile, encounter.is_icd10) * (
            1 if encounter.inpatient else _OUTPATIENT_SHARE
        )
        if len(encounter.notes) > 1:
            notes = {each.note for each in current}
            total += _FOR_EVERY_NOTE * len(notes) / len(encounter.notes)
            total += _DROPPED * (self._final.type == "discharge" and self._final not in notes)
        total += _ONLY_HISTORY * (not current) + _DECLINED * (not candidate.suggested)
        if (
            mentions
            and candidate.profile.chronic
            and gravity(candidate.profile, encounter.is_icd10) < 1
        ):
            last = max(mentions, key=position)
            quiet = _IS_QUIET.match(passage_of(encounter, last).after)
            total += _QUIET * bool(quiet) * (1 if encounter.inpatient else _OUTPATIENT_SHARE)
        if candidate.poa == "N":
            total += _IN_LABOR if candidate.code.startswith("O") else _NOT_ON_ADMISSION
        return total


def _stands_alone(symptom: Candidate) -> bool:
    """The author assesses it as a problem of its own."""
    return symptom.suggested and symptom.in_summary
