"""Learns what a site bills, starting from the decision that a model already has.

Every weight has a prior at its old value, so it moves only as far as the site's data demands.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import norm

from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.attributes import Describer
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.model import DecisionModel, Pattern, probability_of
from dxlens.coding.decision.site import SITE_MODEL_PATTERNS, CodeRecord, Replacement, Site
from dxlens.coding.encounter import Encounter
from dxlens_training.corpora import Record
from dxlens_training.decision.examples import Example
from dxlens_training.decision.fitting import (
    MAX_ORDER,
    MIN_WEIGHT,
    Floats,
    billed_of,
    discover,
    holders_of,
    log_odds,
    on_grid,
)
from dxlens_training.evaluation.matching import as_billed

Encounters = Callable[[], Iterator[tuple[Record, Encounter]]]

# A sibling replaces a code once it has stood in for it this often, and nearly every time.
MIN_REPLACEMENTS, MIN_REPLACED_SHARE = 3, 0.7
# Siblings share this many characters: F32.A and F33.9 do.
_FAMILY = 2
# With this many candidates, PDD looks for patterns of the site's own.
MIN_FOR_DISCOVERY = 1000
# A claim may omit a code by oversight. A rejection is deliberate, and counts this many times.
REJECTION_WEIGHT = 2.0

# Standard deviations of the priors, in log-odds.
_BIAS_SPREAD, _PATTERN_SPREAD, _SITE_MODELS_SPREAD = 0.3, 0.2, 1.0
# A site treats most codes as others do, and has a firm habit about a few.
_HABIT_SHARE, _USUAL_SPREAD, _HABIT_SPREAD = 0.05, 0.4, 5.0
_SHIFTS = np.arange(-14, 14.01, 1 / 8)
_SHIFT_PRIOR = np.log(
    (1 - _HABIT_SHARE) * norm.pdf(_SHIFTS, scale=_USUAL_SPREAD)
    + _HABIT_SHARE * norm.pdf(_SHIFTS, scale=_HABIT_SPREAD)
)
_ROUNDS = 4


class _Outcomes(NamedTuple):
    """By candidate: whether it was billed, and how many times that counts."""

    billed: NDArray[np.bool_]
    counts: Floats


def learn_site(start: Site, encounters: Encounters, only: Collection[str] | None = None) -> Site:
    """`encounters` yields each record as the guidelines leave it, and is read twice.

    only: the codes that the records were labelled for, if not all.
    """
    site = replace(start, replacements=_replacements(start, encounters()))
    habits = Decider(site).habits
    examples, counts, total = [], [], 0
    for total, (record, encounter) in enumerate(encounters(), 1):
        encounter.apply(habits)
        describe = Describer(encounter)
        for candidate in encounter.in_play():
            if (outcome := _outcome(candidate, record, encounter, only)) is not None:
                examples.append(Example(total, candidate.code, describe(candidate), outcome[0]))
                counts.append(outcome[1])
    site.encounters += total
    if examples:
        site.model, site.codes = _fit(
            site, examples, _Outcomes(billed_of(examples), np.array(counts))
        )
    return site


def _outcome(
    candidate: Candidate, record: Record, encounter: Encounter, only: Collection[str] | None
) -> tuple[bool, float] | None:
    """Whether it was billed and how many times that counts, or None if the record does not say."""
    judged = (*record.labels, *record.rejected, *record.undecided)
    code = as_billed(candidate.code, judged, encounter.profiles.code_set)
    if code in record.undecided or (only is not None and code not in only):
        return None
    return code in record.labels, REJECTION_WEIGHT if code in record.rejected else 1.0


def _replacements(
    start: Site, encounters: Iterator[tuple[Record, Encounter]]
) -> dict[str, Replacement]:
    """A stand-in is a billed sibling that the note does not state, of a code that is not billed."""
    offered: Counter[str] = Counter()
    stand_ins: dict[str, Counter[str]] = defaultdict(Counter)
    for code, known in start.replacements.items():
        offered[code], stand_ins[code][known.code] = known.offered, known.billed
    for record, encounter in encounters:
        code_set, describe = encounter.profiles.code_set, Describer(encounter)
        stated = [each for each in encounter.candidates.values() if _is_stated(each)]
        explained = {as_billed(each.code, record.labels, code_set) for each in stated}
        for candidate in stated:
            outcome = _outcome(candidate, record, encounter, None)
            if outcome is None:
                continue
            family = candidate.code[:_FAMILY]
            siblings = [c for c in record.labels if c.startswith(family) and c not in explained]
            expected = probability_of(start.model.log_odds(describe(candidate))) >= 0.5
            offered[candidate.code] += bool(outcome[0] or siblings or expected)
            if not outcome[0]:
                stand_ins[candidate.code].update(siblings)
    return {
        code: Replacement(sibling, offered[code], count)
        for code in sorted(stand_ins)
        for sibling, count in stand_ins[code].most_common(1)
        if count >= max(MIN_REPLACEMENTS, MIN_REPLACED_SHARE * offered[code])
    }


def _is_stated(candidate: Candidate) -> bool:
    """In play, or withheld only for a code that the note models learned."""
    withheld = candidate.withheld
    if withheld and not (withheld.by and not withheld.by.findings and not withheld.by.by_rule):
        return False
    return bool(candidate.findings) or candidate.by_rule


def _fit(
    site: Site, examples: Sequence[Example], outcomes: _Outcomes
) -> tuple[DecisionModel, dict[str, CodeRecord]]:
    """The patterns, which serve all codes, and each code's own weight are fitted in turns."""
    known = site.model.patterns
    patterns = (*known, *_new_patterns(known, examples, outcomes))
    # The first column, which every candidate holds, is the bias.
    held = holders_of([(), *(pattern.conditions for pattern in patterns)], examples)
    spreads = np.array([_BIAS_SPREAD, *map(_spread, patterns)])
    codes, code_of = np.unique([example.code for example in examples], return_inverse=True)
    rows_of = np.split(np.argsort(code_of, stable=True), np.bincount(code_of).cumsum()[:-1])
    before = [site.codes.get(code, CodeRecord(0, 0, 0.0)) for code in codes.tolist()]
    base = log_odds(site.model, examples) + np.array([each.weight for each in before])[code_of]

    changes = np.zeros(len(spreads))
    for _ in range(_ROUNDS):
        shared = base + held @ changes
        shifts = np.array([_shift(shared, outcomes, rows) for rows in rows_of])
        changes = _changes(held, base + shifts[code_of], outcomes, spreads)

    records = {
        code: CodeRecord(
            old.offered + len(rows),
            old.billed + int(outcomes.billed[rows].sum()),
            old.weight + shift,
        )
        for code, old, rows, shift in zip(
            codes.tolist(), before, rows_of, shifts.tolist(), strict=True
        )
    }
    moved = [
        Pattern(
            pattern.conditions,
            on_grid(pattern.weight + change),
            pattern.support + int(holders.sum()),
            pattern.billed + int(holders[outcomes.billed].sum()),
        )
        for pattern, change, holders in zip(patterns, changes[1:].tolist(), held.T[1:], strict=True)
    ]
    kept = moved[: len(known)] + [p for p in moved[len(known) :] if abs(p.weight) >= MIN_WEIGHT]
    model = replace(site.model, bias=on_grid(site.model.bias + changes[0]), patterns=tuple(kept))
    return model, dict(sorted((site.codes | records).items()))


def _new_patterns(
    known: Sequence[Pattern], examples: Sequence[Example], outcomes: _Outcomes
) -> list[Pattern]:
    """The patterns that PDD finds in the site's own candidates. They start with no weight."""
    if len(examples) < MIN_FOR_DISCOVERY or outcomes.billed.all() or not outcomes.billed.any():
        return []
    have = {pattern.conditions for pattern in known}
    return [Pattern(each, 0.0, 0, 0) for each in discover(examples, MAX_ORDER) if each not in have]


def _spread(pattern: Pattern) -> float:
    is_guess = any(pattern.conditions == each.conditions for each in SITE_MODEL_PATTERNS)
    return _SITE_MODELS_SPREAD if is_guess else _PATTERN_SPREAD


def _shift(log_odds: Floats, outcomes: _Outcomes, rows: NDArray[np.intp]) -> float:
    """The posterior median of one code's weight. Unlike the mean, it ignores a faint habit."""
    signs = np.where(outcomes.billed[rows], 1.0, -1.0)
    likelihood = log_expit(signs * (log_odds[rows] + _SHIFTS[:, None])) @ outcomes.counts[rows]
    posterior = likelihood + _SHIFT_PRIOR
    mass = np.exp(posterior - posterior.max()).cumsum()
    return float(_SHIFTS[mass.searchsorted(mass[-1] / 2)])


def _changes(held: NDArray[np.bool_], base: Floats, outcomes: _Outcomes, spreads: Floats) -> Floats:
    """The likeliest changes to the bias and the patterns' weights."""
    design = held.astype(float)
    signs = np.where(outcomes.billed, 1.0, -1.0)

    def loss_and_gradient(changes: Floats) -> tuple[float, Floats]:
        margins = signs * (base + design @ changes)
        loss = -log_expit(margins) @ outcomes.counts + ((changes / spreads) ** 2).sum() / 2
        return loss, changes / spreads**2 - (signs * expit(-margins) * outcomes.counts) @ design

    return minimize(loss_and_gradient, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x
