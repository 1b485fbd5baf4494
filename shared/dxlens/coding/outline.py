"""Works out one note's whole answer in numbers: selection, the rules, the order, the evidence."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.mentions import attach_mentions
from dxlens.coding.ranking import SCALE, rank
from dxlens.coding.rules.counting import count_mentions
from dxlens.coding.rules.lists import items
from dxlens.coding.rules.places import UNCERTAIN, firmest
from dxlens.coding.rules.profiles import NONE
from dxlens.coding.rules.review import review
from dxlens.coding.rules.worksheet import (
    MAX_EVIDENCE,
    Sheet,
    candidates_of,
    count_for,
    mention_count,
    new_sheet,
)
from dxlens.coding.selection import select
from dxlens.kernels.compiling import Ints, Record, helper, kernel, step
from dxlens.models.pdd.links import Links, held_links
from dxlens.nlp.reading import ASSERTION, END, START, TARGET, Assertion

_PATTERNS_QUOTED = 10
_UNCERTAIN = int(Assertion.UNCERTAIN)


class Outline(NamedTuple):
    """unknown: the positions whose profiles must be learned. If there are any, the rest is void.

    codes: best first, rows of position, index, suggested, by rule, below threshold, assertion,
        and the bounds of its `evidence` and of its `links`.
    scores: for each of those, the three probabilities and PDD's logit.
    excluded: rows of position, `Reason`, cause, and the bounds of its `evidence`.
    evidence: rows of start, end and assertion.
    remarks: rows of a code's index, a `Remark`, and the position of a code that it names.
    """

    unknown: Ints
    codes: Ints
    scores: NDArray[np.float64]
    excluded: Ints
    evidence: Ints
    links: Ints
    remarks: Ints


@kernel
def outline(
    lists: Ints,
    profiles: NDArray[Any],
    combinations: NDArray[Any],
    label_positions: Ints,
    links: Links,
    most_sharing: int,
    billed: bool,
    mentions: Ints,
    wordings: Ints,
    probabilities: NDArray[np.float64],
    chosen: NDArray[np.bool_],
    pdd_logits: NDArray[np.float64],
    matched: Ints,
    characters: int,
    top_k: int,
    inpatient: bool,
    with_rules: bool,
) -> tuple[NDArray[Any], ...]:
    """The fields of an `Outline`.

    most_sharing: the most labels that have one feature for an anchor.
    probabilities: rows for the blend, PDD and the network.
    """
    stated, labels = 0, top_k
    for row in range(len(wordings)):
        stated += max(1, len(items(lists, profiles[max(wordings[row, TARGET], 0)].states)))
    for label in range(len(chosen)):
        labels += chosen[label]
    # Each code can bring two history codes, and each stated mention can serve a heading too.
    room = 2 * stated + most_sharing * len(mentions) + MAX_EVIDENCE * labels
    sheet = new_sheet(profiles, lists, chosen, 3 * (stated + labels) + len(combinations), room)
    remarks = [(0, 0, 0) for _ in range(0)]

    select(sheet, label_positions, mentions, wordings, billed, with_rules)
    if with_rules:
        review(sheet, combinations, remarks, characters, inpatient)
    else:
        count_mentions(sheet)
    shown = rank(sheet, label_positions, probabilities[0], top_k, with_rules)
    unknown = _unknown(sheet)
    shown = shown[: 0 if len(unknown) else len(shown)]

    shown_labels = np.empty(len(shown), np.int32)
    for at in range(len(shown)):
        shown_labels[at] = profiles[sheet.candidates[shown[at]].position].label
    held, bounds = held_links(links, matched, shown_labels)
    for at in range(len(shown)):
        if not sheet.candidates[shown[at]].mentions and bounds[at] < bounds[at + 1]:
            own = held[bounds[at] : min(bounds[at + 1], bounds[at] + _PATTERNS_QUOTED)]
            _quote_patterns(sheet, sheet.candidates[shown[at]], links, own, mentions)

    codes, excluded, evidence = _tabulate(sheet, shown, bounds)
    scores = np.zeros((len(shown), 4), np.float64)
    for at in range(len(shown)):
        label = shown_labels[at]
        if label != NONE:
            for model in range(3):
                scores[at, model] = np.rint(probabilities[model, label] * SCALE) / SCALE
            scores[at, 3] = pdd_logits[label]
    remarked = np.empty((len(remarks), 3), np.int32)
    for at in range(len(remarks)):
        remarked[at, 0], remarked[at, 1], remarked[at, 2] = remarks[at]
    return unknown, codes, scores, excluded, evidence, held, remarked


@step
def _quote_patterns(
    sheet: Sheet, candidate: Record, links: Links, own: Ints, mentions: Ints
) -> None:
    """A code with no anchor gets the words of its heaviest patterns."""
    features, count = np.empty(len(own) * links.features.shape[1], np.int32), 0
    for link in own:
        for feature in links.features[links.pattern[link]]:
            features[count] = feature
            count += feature >= 0
    first = mention_count(sheet)
    attach_mentions(sheet, candidate, features[:count], mentions, mentions[:0], True, MAX_EVIDENCE)
    for row in range(first, mention_count(sheet)):
        count_for(sheet, candidate, row)


@step
def _tabulate(sheet: Sheet, shown: Ints, link_bounds: Ints) -> tuple[Ints, Ints, Ints]:
    withheld = quotes = 0
    for candidate in candidates_of(sheet):
        withheld += candidate.reason != 0
        quotes += min(candidate.mentions, MAX_EVIDENCE) * (candidate.reason != 0)
    for index in shown:
        quotes += min(sheet.candidates[index].mentions, MAX_EVIDENCE)
    codes, excluded = np.empty((len(shown), 10), np.int32), np.empty((withheld, 5), np.int32)
    evidence = np.empty((quotes, 3), np.int32)
    last = at = 0
    for candidate in candidates_of(sheet):
        if candidate.reason:
            first, last = last, _copy_evidence(sheet, candidate, evidence, last)
            row = excluded[at]
            row[0], row[1], row[2] = candidate.position, candidate.reason, candidate.cause
            row[3], row[4] = first, last
            at += 1
    for at, index in enumerate(shown):
        candidate, row = sheet.candidates[index], codes[at]
        first, last = last, _copy_evidence(sheet, candidate, evidence, last)
        label = sheet.profiles[candidate.position].label
        # A combination is uncertain when any part of it is.
        doubted = candidate.by_rule and candidate.said & UNCERTAIN
        row[0], row[1], row[2] = candidate.position, index, candidate.backed
        row[3] = candidate.by_rule
        row[4] = candidate.backed and label != NONE and not sheet.chosen[label]
        row[5] = _UNCERTAIN if doubted else firmest(candidate.said)
        row[6], row[7], row[8], row[9] = first, last, link_bounds[at], link_bounds[at + 1]
    return codes, excluded, evidence


@helper
def _copy_evidence(sheet: Sheet, candidate: Record, evidence: Ints, count: int) -> int:
    for at in range(min(candidate.mentions, MAX_EVIDENCE)):
        mention = sheet.mentions[candidate.evidence[at]]
        evidence[count, 0], evidence[count, 1] = mention[START], mention[END]
        evidence[count, 2] = mention[ASSERTION]
        count += 1
    return count


@step
def _unknown(sheet: Sheet) -> Ints:
    positions, count = np.empty(len(candidates_of(sheet)), np.int32), 0
    for candidate in candidates_of(sheet):
        positions[count] = candidate.position
        count += not sheet.profiles[candidate.position].known
    return positions[:count]
