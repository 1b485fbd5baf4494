"""Finding the mentions of a few features among all of a note's."""

from dxlens.coding.rules.worksheet import Sheet, attach
from dxlens.kernels.compiling import Ints, Record, helper
from dxlens.nlp.reading import END, START, TARGET


@helper
def attach_mentions(
    sheet: Sheet,
    candidate: Record,
    features: Ints,
    mentions: Ints,
    wordings: Ints,
    may_share_span: bool,
    most: int,
) -> None:
    """Attach the mentions of these features, less those that a phrase has a claim on.

    A mention may not cut into a phrase, as "diabetes" does in "diabetes insipidus", nor touch one
    that names no code. With `may_share_span` it may be the very words of another code's phrase.
    Of mentions that overlap, only the first is kept.
    """
    count = first = reached = 0
    for row in range(len(mentions)):
        wanted = False
        for feature in features:
            wanted |= feature == mentions[row, TARGET]
        start, end = mentions[row, START], mentions[row, END]
        if not wanted or start < reached:
            continue
        while first < len(wordings) and wordings[first, END] <= start:
            first += 1
        phrase = first
        while wanted and phrase < len(wordings) and wordings[phrase, START] < end:
            before, after = wordings[phrase, START] - start, end - wordings[phrase, END]
            wanted = min(before, after) >= 0 and wordings[phrase, TARGET] >= 0
            wanted &= may_share_span or before + after > 0
            phrase += 1
        if wanted:
            attach(sheet, candidate, mentions, row, False)
            count, reached = count + 1, end
            if count == most:
                break
