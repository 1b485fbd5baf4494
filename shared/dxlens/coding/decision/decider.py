"""Weighs the candidates that the guidelines leave open, and withholds those that are not billed."""

from collections.abc import Collection
from functools import lru_cache, partial
from typing import NamedTuple

from dxlens.api.predictions import Decision, DecisionPattern
from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.attributes import STATEMENT, Attributes, Describer
from dxlens.coding.decision.habits import bill_preferred_siblings, check_learned_codes
from dxlens.coding.decision.model import probability_of
from dxlens.coding.decision.site import CodeRecord, Site
from dxlens.coding.encounter import Encounter, Rule
from dxlens.coding.profiles import Kind

# The reasons for which the decision withholds a code.
INCIDENTAL, NOT_BILLED_HERE, BELOW_MINIMUM = "incidental", "not_billed_here", "below_minimum"
DECIMALS = 6
_REMEMBERED = 20_000


class Verdict(NamedTuple):
    """shunned: the site's record of the code speaks against it, wherever it stands."""

    probability: float
    patterns: tuple[DecisionPattern, ...]
    shunned: bool
    in_statement: bool


class Decider:
    """habits: the rules that change candidates as the site would. rules: those, then the weighing.

    Threads may share one.
    """

    def __init__(self, site: Site) -> None:
        self.site = site
        siblings = partial(bill_preferred_siblings, habits=site.replacements)
        self.habits = [
            Rule("check_learned_codes", "", check_learned_codes),
            Rule("bill_preferred_siblings", "", siblings),
        ]
        self.rules = [*self.habits, Rule("decide", "", self._decide)]
        self._in_words = {pattern: pattern.in_words() for pattern in site.model.patterns}
        self._verdict = lru_cache(_REMEMBERED)(self._work_out_verdict)

    def _decide(self, encounter: Encounter) -> None:
        describe, threshold = Describer(encounter), self.site.model.threshold
        verdicts = {each: self._weigh(each, describe) for each in encounter.in_play()}
        billed = _with_ties(_passing(verdicts, threshold), verdicts)
        # A code that yielded to one that is not billed gets its turn after all.
        for candidate in _left_without_cause(encounter, billed, verdicts):
            encounter.restore(candidate)
            verdicts[candidate] = verdict = self._weigh(candidate, describe)
            if verdict.probability >= threshold:
                billed.add(candidate)
        if not billed:
            billed = _with_ties(_likeliest(verdicts), verdicts)
        minimum = encounter.request.min_probability or 0.0
        too_unsure = _tied_to({c for c in billed if verdicts[c].probability < minimum}, verdicts)
        for candidate, verdict in verdicts.items():
            chance = f"{verdict.probability:.0%}"
            if candidate not in billed:
                if verdict.shunned:
                    encounter.withhold(candidate, NOT_BILLED_HERE, "This site seldom bills it.")
                else:
                    detail = (
                        f"A coder is unlikely to bill it as it stands in the record ({chance})."
                    )
                    encounter.withhold(candidate, INCIDENTAL, detail)
            elif candidate in too_unsure:
                subject = "It" if verdict.probability < minimum else "A code that it goes with"
                detail = f"{subject} is below the minimum probability of {minimum:.0%}."
                encounter.withhold(candidate, BELOW_MINIMUM, detail)

    def _weigh(self, candidate: Candidate, describe: Describer) -> Verdict:
        verdict = self._verdict(describe(candidate), self.site.codes.get(candidate.code))
        candidate.probability = verdict.probability
        candidate.decision = Decision(self.site.model.bias, list(verdict.patterns))
        return verdict

    def _work_out_verdict(self, attributes: Attributes, record: CodeRecord | None) -> Verdict:
        model = self.site.model
        patterns = [self._in_words[pattern] for pattern in model.matches(attributes)]
        if record:
            patterns.append(record.as_pattern().in_words())
        patterns.sort(key=lambda pattern: -abs(pattern.weight))
        probability = probability_of(model.bias + sum(pattern.weight for pattern in patterns))
        shunned = record is not None and record.is_shunned
        in_statement = attributes.record == STATEMENT
        return Verdict(round(probability, DECIMALS), tuple(patterns), shunned, in_statement)


def _passing(verdicts: dict[Candidate, Verdict], threshold: float) -> set[Candidate]:
    """The author of a short statement has already chosen what matters."""
    return {
        candidate
        for candidate, verdict in verdicts.items()
        if verdict.probability >= threshold
        or (verdict.in_statement and not verdict.shunned and _is_stated(candidate))
        or (candidate.required and not candidate.rests_on)
    }


def _is_stated(candidate: Candidate) -> bool:
    return bool(candidate.findings) or candidate.by_rule


def _likeliest(verdicts: dict[Candidate, Verdict]) -> set[Candidate]:
    """Every encounter has a reason, so its best candidate is billed however weak it is."""
    open_ = [c for c, verdict in verdicts.items() if not verdict.shunned and not _follows(c)]
    return {max(open_, key=lambda each: verdicts[each].probability)} if open_ else set()


def _is_tied(candidate: Candidate) -> bool:
    """A combination or a required companion is billed with its parts, or none of them is."""
    if candidate.profile.kind is Kind.CIRCUMSTANCE:
        return False
    return candidate.required or any(
        part.withheld and part.withheld.by is candidate for part in candidate.rests_on
    )


def _follows(candidate: Candidate) -> bool:
    """A status or an external cause needs a billed part, and is no reason to bill that part."""
    return bool(candidate.rests_on) and not _is_tied(candidate)


def _parts(candidate: Candidate, among: Collection[Candidate]) -> set[Candidate]:
    """The candidates that it rests on, or those that have taken their places."""
    parts = set()
    for part in candidate.rests_on:
        passed = {candidate}
        while part not in passed and part.withheld and part.withheld.by:
            passed.add(part)
            part = part.withheld.by
        if part is not candidate and part in among:
            parts.add(part)
    return parts


def _tied_to(candidates: set[Candidate], among: Collection[Candidate]) -> set[Candidate]:
    """These candidates, and all that a chain of combinations and companions ties to them."""
    ties = [{each, *_parts(each, among)} for each in among if each.rests_on and _is_tied(each)]
    tied = set(candidates)
    while touched := [tie for tie in ties if not tie.isdisjoint(tied) and not tie <= tied]:
        tied.update(*touched)
    return tied


def _with_ties(passing: set[Candidate], among: Collection[Candidate]) -> set[Candidate]:
    followers = {each: parts for each in among if _follows(each) and (parts := _parts(each, among))}
    billed = _tied_to(passing - followers.keys(), among)
    for follower, parts in followers.items():
        if (follower.required or follower in passing) and not parts.isdisjoint(billed):
            billed.add(follower)
    return billed


def _left_without_cause(
    encounter: Encounter, billed: set[Candidate], weighed: Collection[Candidate]
) -> list[Candidate]:
    """The parts of a combination, and a code that the site replaces, share the other's fate."""
    return [
        candidate
        for candidate in encounter.candidates.values()
        if (withheld := candidate.withheld)
        and withheld.reason in ("integral_symptom", "less_specific")
        and withheld.by is not None
        and withheld.by in weighed
        and withheld.by not in billed
    ]
