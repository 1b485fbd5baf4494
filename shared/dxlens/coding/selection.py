"""Which codes a note earns: those it states, and those the models choose and an anchor backs."""

from dxlens.coding.mentions import attach_mentions
from dxlens.coding.rules.lists import items
from dxlens.coding.rules.profiles import NONE
from dxlens.coding.rules.verdicts import Reason
from dxlens.coding.rules.worksheet import (
    OWNER,
    Sheet,
    attach,
    candidate_for,
    candidates_of,
    give_way,
    index_of,
    is_backed,
    mention_count,
)
from dxlens.kernels.compiling import Ints, Record, helper
from dxlens.nlp.reading import TARGET


@helper
def select(
    sheet: Sheet,
    label_positions: Ints,
    mentions: Ints,
    wordings: Ints,
    billed: bool,
    with_rules: bool,
) -> None:
    """Put the candidates and their mentions on the sheet."""
    # A model's code stands for its subdivisions, unless a more billable one would serve better.
    as_labels = billed or not with_rules
    _add_stated(sheet, wordings, as_labels, with_rules)
    stated = mention_count(sheet)
    for label in range(len(label_positions)):
        if not sheet.chosen[label] or index_of(sheet, label_positions[label]) != NONE:
            continue
        candidate = candidate_for(sheet, label_positions[label])
        profile = sheet.profiles[candidate.position]
        if profile.unbillable:
            _take_from_subdivisions(sheet, candidate, stated, with_rules)
        if not candidate.seen and profile.anchors:
            anchors = items(sheet.lists, profile.anchors)
            attach_mentions(sheet, candidate, anchors, mentions, wordings, as_labels, len(mentions))
        if with_rules and not candidate.seen:
            candidate.reason = Reason.NO_ANCHOR.value
    for candidate in candidates_of(sheet):
        profile = sheet.profiles[candidate.position]
        if with_rules:
            candidate.backed = is_backed(sheet, candidate.position)
        elif profile.label != NONE:
            candidate.backed = sheet.chosen[profile.label]
        else:
            candidate.backed = not profile.catch_all


@helper
def _add_stated(sheet: Sheet, wordings: Ints, as_labels: bool, with_rules: bool) -> None:
    for row in range(len(wordings)):
        named = wordings[row, TARGET]
        if named < 0:
            continue
        profile = sheet.profiles[named]
        if not profile.known:
            candidate_for(sheet, named)  # So that it is learned.
        for position in items(sheet.lists, profile.states_labels if as_labels else profile.states):
            attach(sheet, candidate_for(sheet, position), wordings, row, position == named)
            if not with_rules:
                break  # Only the rules add the codes that a phrase implies.


@helper
def _take_from_subdivisions(sheet: Sheet, heading: Record, stated: int, with_rules: bool) -> None:
    """A chosen heading or retired code has the mentions of the codes that stand under it."""
    for row in range(stated):
        owner = sheet.candidates[sheet.mentions[row, OWNER]]
        if sheet.profiles[owner.position].stands_under == heading.position:
            if with_rules and not heading.seen:
                give_way(sheet, heading, owner)
            attach(sheet, heading, sheet.mentions, row, False)
