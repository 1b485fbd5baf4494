"""Weighs the candidates that the guidelines leave open, and withholds those that are not billed."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from dxlens.api.predictions import Decision, DecisionPattern
from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.attributes import STATEMENT, Attributes, Describer
from dxlens.coding.decision.habits import bill_preferred_siblings, check_learned_codes
from dxlens.coding.decision.model import probability_of
from dxlens.coding.decision.site import CodeRecord, Site
from dxlens.coding.decision.ties import follows, tied_to, with_ties
from dxlens.coding.encounter import Encounter, Rule
from dxlens.coding.memo import Memo

# The reasons for which the decision withholds a code.
INCIDENTAL, NOT_BILLED_HERE, BELOW_MINIMUM = "incidental", "not_billed_here", "below_minimum"
DECIMALS = 6
_REMEMBERED = 4_096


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
        self._verdicts = Memo(self._work_out_verdict, _REMEMBERED)

    def _decide(self, encounter: Encounter) -> None:
        describe, threshold = Describer(encounter), self.site.model.threshold
        verdicts = {each: self._weigh(each, describe) for each in encounter.in_play()}
        billed = with_ties(_passing(verdicts, threshold), verdicts)
        # A code that yielded to one that is not billed gets its turn after all.
        for candidate in _left_without_cause(encounter, billed, verdicts):
            encounter.restore(candidate)
            verdicts[candidate] = verdict = self._weigh(candidate, describe)
            if verdict.probability >= threshold:
                billed.add(candidate)
        if not billed:
            billed = with_ties(_likeliest(verdicts), verdicts)
        minimum = encounter.request.min_probability or 0.0
        too_unsure = tied_to({c for c in billed if verdicts[c].probability < minimum}, verdicts)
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
        verdict = self._verdicts[describe(candidate), self.site.codes.get(candidate.code)]
        candidate.probability = verdict.probability
        candidate.decision = Decision(self.site.model.bias, list(verdict.patterns))
        return verdict

    def _work_out_verdict(self, case: tuple[Attributes, CodeRecord | None]) -> Verdict:
        attributes, record = case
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
    open_ = [c for c, verdict in verdicts.items() if not verdict.shunned and not follows(c)]
    return {max(open_, key=lambda each: verdicts[each].probability)} if open_ else set()


def _left_without_cause(
    encounter: Encounter, billed: set[Candidate], weighed: Collection[Candidate]
) -> list[Candidate]:
    """The parts of a combination, and a code that the site replaces, share the other's fate."""
    return [
        candidate
        for candidate in encounter.candidates.values()
        if (withheld := candidate.withheld)
        and withheld.reason in ("integral_symptom", "less_specific")
        and (candidate.profile.billable is not False or candidate.profile.billed_notes)
        and withheld.by is not None
        and withheld.by in weighed
        and withheld.by not in billed
    ]
