"""Moves the decision's weights toward a site's outcomes.

Every weight has a prior at its old value, so it moves only as far as the data demands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import norm

from dxlens.coding.decision.model import DecisionModel, Pattern
from dxlens.coding.decision.site import SITE_MODEL_PATTERNS, CodeRecord, Site
from dxlens_training.decision.examples import Example
from dxlens_training.decision.fitting import (
    MAX_ORDER,
    MIN_WEIGHT,
    Floats,
    discover,
    holders_of,
    log_odds,
    on_grid,
)

# With this many candidates, PDD looks for patterns of the site's own.
MIN_FOR_DISCOVERY = 1000

# Standard deviations of the priors, in log-odds.
_BIAS_SPREAD, _PATTERN_SPREAD, _SITE_MODELS_SPREAD = 0.3, 0.2, 1.0
_SCALE_SPREAD, _LEAST_SCALE = 0.2, 0.2
# A site treats most codes as others do, and has a firm habit about a few.
_HABIT_SHARE, _USUAL_SPREAD, _HABIT_SPREAD = 0.05, 0.4, 5.0
_SHIFTS = np.arange(-14, 14.01, 1 / 8)
_SHIFT_PRIOR = np.log(
    (1 - _HABIT_SHARE) * norm.pdf(_SHIFTS, scale=_USUAL_SPREAD)
    + _HABIT_SHARE * norm.pdf(_SHIFTS, scale=_HABIT_SPREAD)
)
_ROUNDS = 4


class Outcomes(NamedTuple):
    """By candidate: whether it was billed, and how many times that counts."""

    billed: NDArray[np.bool_]
    counts: Floats


def fit_weights(
    site: Site, examples: Sequence[Example], outcomes: Outcomes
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
    old = log_odds(site.model, examples)
    base = old + np.array([each.weight for each in before])[code_of]

    def fit(design: Floats, spreads: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        changes = np.zeros(len(spreads))
        for _ in range(_ROUNDS):
            shared = base + design @ changes
            shifts = np.array([_shift(shared, outcomes, rows) for rows in rows_of])
            changes = _changes(design, base + shifts[code_of], outcomes, spreads)
        decided = base + shifts[code_of] + design @ changes >= 0
        return changes, shifts, decided == outcomes.billed

    # The first change scales all the weights, which calibrates them and turns no decision.
    design = np.column_stack([old, held])
    changes, shifts, right = fit(design, np.append(_SCALE_SPREAD, spreads))
    scaled, plain_shifts, right_before = fit(design[:, :1], np.array([_SCALE_SPREAD]))
    if not _is_clearly_better(right, right_before):
        changes, shifts = np.append(scaled, np.zeros(len(spreads))), plain_shifts
    scale, changes = max(1 + changes[0], _LEAST_SCALE), changes[1:]

    records = {
        code: CodeRecord(
            record.offered + len(rows),
            record.billed + int(outcomes.billed[rows].sum()),
            record.weight + shift,
        )
        for code, record, rows, shift in zip(
            codes.tolist(), before, rows_of, shifts.tolist(), strict=True
        )
    }
    moved = [
        Pattern(
            pattern.conditions,
            on_grid(scale * pattern.weight + change),
            pattern.support + int(holders.sum()),
            pattern.billed + int(holders[outcomes.billed].sum()),
        )
        for pattern, change, holders in zip(patterns, changes[1:].tolist(), held.T[1:], strict=True)
    ]
    kept = moved[: len(known)] + [p for p in moved[len(known) :] if abs(p.weight) >= MIN_WEIGHT]
    bias = on_grid(scale * site.model.bias + changes[0])
    model = replace(site.model, bias=bias, patterns=tuple(kept))
    return model, dict(sorted((site.codes | records).items()))


def _is_clearly_better(right: NDArray[np.bool_], right_before: NDArray[np.bool_]) -> bool:
    """McNemar's test, on the decisions that the new weights turn."""
    mended, broken = (right & ~right_before).sum(), (right_before & ~right).sum()
    return bool(mended - broken > 2 * np.sqrt(mended + broken))


def _new_patterns(
    known: Sequence[Pattern], examples: Sequence[Example], outcomes: Outcomes
) -> list[Pattern]:
    """The patterns that PDD finds in the site's own candidates. They start with no weight."""
    if len(examples) < MIN_FOR_DISCOVERY or outcomes.billed.all() or not outcomes.billed.any():
        return []
    have = {pattern.conditions for pattern in known}
    return [Pattern(each, 0.0, 0, 0) for each in discover(examples, MAX_ORDER) if each not in have]


def _spread(pattern: Pattern) -> float:
    is_guess = any(pattern.conditions == each.conditions for each in SITE_MODEL_PATTERNS)
    return _SITE_MODELS_SPREAD if is_guess else _PATTERN_SPREAD


def _shift(log_odds: Floats, outcomes: Outcomes, rows: NDArray[np.intp]) -> float:
    """The posterior median of one code's weight. Unlike the mean, it ignores a faint habit."""
    signs = np.where(outcomes.billed[rows], 1.0, -1.0)
    likelihood = log_expit(signs * (log_odds[rows] + _SHIFTS[:, None])) @ outcomes.counts[rows]
    posterior = likelihood + _SHIFT_PRIOR
    mass = np.exp(posterior - posterior.max()).cumsum()
    return float(_SHIFTS[mass.searchsorted(mass[-1] / 2)])


def _changes(design: Floats, base: Floats, outcomes: Outcomes, spreads: Floats) -> Floats:
    """The likeliest changes to the bias and the patterns' weights."""
    signs = np.where(outcomes.billed, 1.0, -1.0)

    def loss_and_gradient(changes: Floats) -> tuple[float, Floats]:
        margins = signs * (base + design @ changes)
        loss = -log_expit(margins) @ outcomes.counts + ((changes / spreads) ** 2).sum() / 2
        return loss, changes / spreads**2 - (signs * expit(-margins) * outcomes.counts) @ design

    return minimize(loss_and_gradient, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x
