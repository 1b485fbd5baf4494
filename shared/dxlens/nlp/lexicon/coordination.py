"""Sites that share a phrase's noun: "liver and bone metastases", "pain in the neck and arm"."""

from dxlens.kernels.compiling import Rows, helper
from dxlens.kernels.hashing import joined, multiply_add
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.lexicon.terms import Role
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.spelling import pack

_AND, _OR = joined(pack("and"), 0), joined(pack("or"), 0)
_SIGNS = f.SLASH | f.AMPERSAND
_PUNCTUATION = f.BREAK | f.ITEM | _SIGNS
_LONGEST_SITE = 3


@helper
def _gap(terms: Rows, term: int) -> int:
    """The punctuation before a term. An unknown word counts as the end of a sentence."""
    return (
        terms[term].flags & _PUNCTUATION
        if 0 < term < len(terms) and terms[term].adjacent
        else f.STOP
    )


@helper
def _is_conjunction(terms: Rows, term: int) -> bool:
    if (_gap(terms, term) & ~f.COMMA) | _gap(terms, term + 1):
        return False
    return terms[term].meaning == _AND or terms[term].meaning == _OR


@helper
def _key(terms: Rows, first: int, last: int) -> int:
    """The key of these terms, less their details. 0 unless they hold a word and no link."""
    key, worded = 0, False
    for term in range(first, last + 1):
        if terms[term].role == Role.LINK:
            return 0
        if terms[term].role != Role.DETAIL:
            key = multiply_add(key, 1, terms[term].meaning)
        worded |= terms[term].role < Role.LINK
    return key if worded else 0


@helper
def _entry(entries: Table, site: int, noun: int) -> int:
    return look_up(entries, multiply_add(site, 1, noun)) if site and noun else 0


@helper
def site_before(
    terms: Rows, entries: Table, phrase: tuple[int, int], end: int, floor: int
) -> tuple[int, int, int]:
    """The entry, first term and last term of the site that is listed before `end`, and from
    `floor` on. The entry is 0 if there is none."""
    first, last = phrase
    gap, closing = _gap(terms, end), end - 1
    if not gap and _is_conjunction(terms, closing):
        closing -= 1
    elif not gap or gap & ~(_SIGNS if end == first else _SIGNS | f.COMMA):
        return 0, 0, 0
    opening = closing
    while opening > max(floor, closing - _LONGEST_SITE + 1) and not _gap(terms, opening):
        opening -= 1
    for start in range(max(opening, floor), closing + 1):
        if terms[start].role == Role.FILLER or terms[closing].role != Role.WORD:
            continue
        for cut in range(first + 1, last + 1):
            entry = _entry(entries, _key(terms, start, closing), _key(terms, cut, last))
            if entry:
                return entry, start, closing
    return 0, 0, 0


@helper
def site_after(
    terms: Rows, entries: Table, phrase: tuple[int, int], end: int, ceiling: int
) -> tuple[int, int, int]:
    """The same, for the site that is listed after `end`, and before `ceiling`."""
    first, last = phrase
    gap, start = _gap(terms, end + 1), end + 1
    if _is_conjunction(terms, start):
        start += 1
    elif not gap or gap & ~(_SIGNS | f.COMMA):
        return 0, 0, 0
    # The noun ends at "of" or "in", or holds the like of them, as "metastatic to" does.
    cut = first
    while cut < last and terms[cut + 1].role != Role.FILLER:
        cut += 1
    if cut == last and terms[first].after - terms[first].first > 1:
        cut = first
    while start < ceiling and terms[start].role == Role.FILLER and start - end < _LONGEST_SITE:
        start += 1
    for closing in range(start, min(start + _LONGEST_SITE, ceiling) if cut < last else 0):
        if closing > start and _gap(terms, closing):
            break
        # A site ends its item: not "pain in the chest, and the abdomen is soft".
        gap = terms[closing].next_flags & _PUNCTUATION
        if not gap & f.COLON and (gap or _is_conjunction(terms, closing + 1)):
            entry = _entry(entries, _key(terms, start, closing), _key(terms, first, cut))
            return entry, start, closing
    return 0, 0, 0
