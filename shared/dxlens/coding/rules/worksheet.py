"""The codes that one note may earn, their mentions, and what the rules make of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dxlens.coding.rules.places import ANYWHERE, PLACE
from dxlens.coding.rules.profiles import NONE
from dxlens.coding.rules.verdicts import Reason
from dxlens.kernels.compiling import Ints, Longs, Record, helper, step, view
from dxlens.kernels.hashing import joined, slot_of
from dxlens.kernels.intrinsics import trailing_zeros
from dxlens.nlp.reading import ASSERTION, SECTION, START

MAX_EVIDENCE = 50
# `Sheet.mentions` has a reading's columns, but the first is a candidate, and one more says whether
# the words name that very code.
OWNER, NAMES_IT = 0, SECTION + 1

CANDIDATE = np.dtype(
    [
        ("index", np.int32),
        ("position", np.int32),
        ("seen", np.int64),  # The places of all its mentions.
        ("kept", np.int64),  # The places where a mention counts for it.
        ("said", np.int64),  # The places of the mentions that count.
        ("mentions", np.int32),  # How many those are.
        ("named", np.bool_),  # One of them names this very code, and not only its heading.
        ("backed", np.bool_),  # False when models that learned it from billing data turn it down.
        ("by_rule", np.bool_),  # A rule offered it, and the note does not name it.
        ("part", np.bool_),  # A combination may be made of it.
        ("reason", np.int32),  # Why it is withheld, or 0.
        ("cause", np.int32),  # The code that displaced it, or NONE.
        ("past_code", np.int32),  # The history code that its past mentions count toward, or NONE.
        ("family_code", np.int32),
        ("evidence", np.int32, (MAX_EVIDENCE,)),  # The first that count, as rows of `mentions`.
    ],
    align=True,
)
_CANDIDATES, _MENTIONS = range(2)

# A candidate's index, a `Remark`, and the position of a code that the remark names.
Remarks = list[tuple[int, int, int]]


class Sheet(NamedTuple):
    """chosen: by label, whether the models put it at or above its threshold.

    sizes: how many of `candidates` and of `mentions` are filled.
    keys, indexes: a hash table from positions to candidates.
    standing: a bit for each position that the note's words earn. A rule may still withhold it.
    """

    profiles: NDArray[Any]
    lists: Ints
    chosen: NDArray[np.bool_]
    candidates: NDArray[Any]
    mentions: Ints
    sizes: Longs
    keys: Longs
    indexes: Ints
    standing: Longs
    found: Ints


@step
def new_sheet(
    profiles: NDArray[Any], lists: Ints, chosen: NDArray[np.bool_], codes: int, mentions: int
) -> Sheet:
    """With room for this many codes and mentions."""
    codes, slots = min(codes, len(profiles)), 2
    while slots <= 2 * codes:
        slots *= 2
    return Sheet(
        profiles,
        lists,
        chosen,
        np.empty(codes, CANDIDATE),
        np.empty((mentions, NAMES_IT + 1), np.int32),
        np.zeros(2, np.int64),
        np.zeros(slots, np.int64),
        np.empty(slots, np.int32),
        np.zeros(len(profiles) // 64 + 1, np.int64),
        np.empty(codes, np.int32),
    )


@view
def candidates_of(sheet: Sheet) -> NDArray[Any]:
    return sheet.candidates[: sheet.sizes[_CANDIDATES]]


@view
def mention_count(sheet: Sheet) -> int:
    return sheet.sizes[_MENTIONS]


@helper
def index_of(sheet: Sheet, position: int) -> int:
    """The code's place among the candidates, or NONE."""
    slot = slot_of(sheet.keys, joined(0, position))
    return sheet.indexes[slot] if sheet.keys[slot] else NONE


@helper
def candidate_for(sheet: Sheet, position: int) -> Record:
    """The code's candidate, which is added if there is none."""
    key = joined(0, position)
    slot = slot_of(sheet.keys, key)
    if not sheet.keys[slot]:
        index = sheet.sizes[_CANDIDATES]
        assert index < len(sheet.candidates)
        sheet.sizes[_CANDIDATES] += 1
        sheet.keys[slot], sheet.indexes[slot] = key, index
        added = sheet.candidates[index]
        added.index, added.position, added.seen, added.kept = index, position, 0, ANYWHERE
        added.past_code = added.family_code = NONE
        _start_over(added)
    return sheet.candidates[sheet.indexes[slot]]


@helper
def _start_over(candidate: Record) -> None:
    candidate.said = candidate.mentions = candidate.reason = 0
    candidate.named = candidate.by_rule = candidate.part = False
    candidate.backed, candidate.cause = True, NONE


@helper
def place_of(sheet: Sheet, row: int) -> int:
    return PLACE[sheet.mentions[row, ASSERTION], sheet.mentions[row, SECTION]]


@helper
def attach(sheet: Sheet, candidate: Record, table: Ints, row: int, names_it: bool) -> int:
    """Give the candidate a row of a table of mentions. Returns its row on the sheet."""
    added = sheet.sizes[_MENTIONS]
    assert added < len(sheet.mentions)
    sheet.sizes[_MENTIONS] += 1
    for column in range(NAMES_IT):
        sheet.mentions[added, column] = table[row, column]
    sheet.mentions[added, OWNER], sheet.mentions[added, NAMES_IT] = candidate.index, names_it
    candidate.seen |= place_of(sheet, added)
    return added


@helper
def count_for(sheet: Sheet, candidate: Record, row: int) -> None:
    """Count a mention for the candidate, once, and keep its evidence in the note's order."""
    mentions, evidence = sheet.mentions, candidate.evidence
    candidate.said |= place_of(sheet, row)
    candidate.named |= mentions[row, NAMES_IT] != 0 and mentions[row, OWNER] == candidate.index
    at = held = min(candidate.mentions, MAX_EVIDENCE)
    while at and mentions[evidence[at - 1], START] >= mentions[row, START]:
        at -= 1
    if at == held or mentions[evidence[at], START] != mentions[row, START]:
        candidate.mentions += 1
        for later in range(min(held, MAX_EVIDENCE - 1), at, -1):
            evidence[later] = evidence[later - 1]
    if at < MAX_EVIDENCE:
        evidence[at] = row


@helper
def is_backed(sheet: Sheet, position: int) -> bool:
    """False where models that know when the code is billed have not chosen it."""
    profile = sheet.profiles[position]
    return not profile.model_decides or sheet.chosen[profile.label]


@helper
def is_suggested(candidate: Record) -> bool:
    return candidate.backed and not candidate.reason


@helper
def give_way(sheet: Sheet, candidate: Record, other: Record) -> None:
    retired = sheet.profiles[candidate.position].retired
    candidate.reason = Reason.RETIRED.value if retired else Reason.LESS_SPECIFIC.value
    candidate.cause = other.position


@helper
def stand(sheet: Sheet, candidate: Record) -> None:
    sheet.standing[candidate.position >> 6] |= 1 << (candidate.position & 63)


@helper
def offer(sheet: Sheet, position: int) -> Record:
    """Put a code forward. The caller then counts other codes' mentions for it."""
    stated = index_of(sheet, position) != NONE
    offered = candidate_for(sheet, position)
    if offered.reason or not stated:
        _start_over(offered)
        offered.backed, offered.by_rule = is_backed(sheet, position), True
        stand(sheet, offered)
    return offered


@view
def standing_among(sheet: Sheet, codes: int) -> Ints:
    """The indexes of the standing candidates in a set of codes. The next call overwrites them."""
    return sheet.found[: _find_standing(sheet, codes)]


@helper
def _find_standing(sheet: Sheet, codes: int) -> int:
    count = 0
    for at in range(codes + 1, sheet.lists[codes], 2):
        start, stop = sheet.lists[at], sheet.lists[at + 1]
        for block in range(start >> 6, (stop >> 6) + 1):
            bits = sheet.standing[block]
            while bits:
                position = block * 64 + trailing_zeros(bits)
                bits &= bits - 1
                if start <= position < stop:
                    sheet.found[count] = index_of(sheet, position)
                    count += 1
    return count
