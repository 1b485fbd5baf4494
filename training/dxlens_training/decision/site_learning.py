"""Learns what a site bills, starting from the decision that a model already has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

import numpy as np
from msgspec.structs import replace

from dxlens.coding.candidate import Candidate
from dxlens.coding.decision.attributes import Describer
from dxlens.coding.decision.decider import Decider
from dxlens.coding.decision.model import probability_of
from dxlens.coding.decision.site import Replacement, Site
from dxlens.coding.encounter import Encounter
from dxlens_training.corpora import Record
from dxlens_training.decision.examples import Example
from dxlens_training.decision.fitting import (
    billed_of,
)
from dxlens_training.decision.site_weights import Outcomes, fit_weights
from dxlens_training.evaluation.matching import as_billed

Encounters = Callable[[], Iterator[tuple[Record, Encounter]]]

# A sibling replaces a code once it has stood in for it this often, and nearly every time.
MIN_REPLACEMENTS, MIN_REPLACED_SHARE = 3, 0.7
# Siblings share this many characters: F32.A and F33.9 do.
_FAMILY = 2
# A claim may omit a code by oversight. A rejection is deliberate, and counts this many times.
REJECTION_WEIGHT = 2.0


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
        site.model, site.codes = fit_weights(
            site, examples, Outcomes(billed_of(examples), np.array(counts))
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
