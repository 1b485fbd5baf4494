"""Sites that share a phrase's noun: "liver and bone metastases", "pain in the neck and arm"."""

from dxlens.kernels.compiling import Ints, helper
from dxlens.kernels.hashing import joined
from dxlens.kernels.lookup import Table, look_up
from dxlens.nlp.lexicon.terms import Role, Terms
from dxlens.nlp.tokenizer import flags as f
from dxlens.nlp.tokenizer.spelling import pack

_AND, _OR = pack("and"), pack("or")
_SIGNS = f.SLASH | f.AMPERSAND
_PARTS = f.BREAK | f.ITEM | _SIGNS
_LONGEST_SITE = 3


@helper
def _gap(terms: Terms, flags: Ints, term: int) -> int:
    """The punctuation before a term. An unknown word counts as the end of a sentence."""
    if not 0 < term < len(terms.roles) or terms.firsts[term] != terms.afters[term - 1]:
        return f.STOP
    return flags[terms.firsts[term]] & _PARTS


@helper
def _is_conjunction(terms: Terms, flags: Ints, term: int) -> bool:
    if (_gap(terms, flags, term) & ~f.COMMA) | _gap(terms, flags, term + 1):
        return False
    return terms.meanings[term] == joined(_AND, 0) or terms.meanings[term] == joined(_OR, 0)


@helper
def _key(terms: Terms, first: int, last: int) -> int:
    """Of these terms, less their details. It is 0 unless they hold a word and no link."""
    key, worded = 0, False
    for term in range(first, last + 1):
        if terms.roles[term] == Role.LINK:
            return 0
        key += terms.meanings[term] if terms.roles[term] != Role.DETAIL else 0
        worded |= terms.roles[term] < Role.LINK
    return key if worded else 0


@helper
def _entry(entries: Table, site: int, noun: int) -> int:
    return look_up(entries, site + noun) if site and noun else 0


@helper
def site_before(
    terms: Terms, flags: Ints, entries: Table, phrase: tuple[int, int], end: int, floor: int
) -> tuple[int, int, int]:
    """The entry, first term and last term of the site that is listed before `end`, and from
    `floor` on. The entry is 0 if there is none."""
    first, last = phrase
    gap, closing = _gap(terms, flags, end), end - 1
    if not gap and _is_conjunction(terms, flags, closing):
        closing -= 1
    elif not gap or gap & ~(_SIGNS if end == first else _SIGNS | f.COMMA):
        return 0, 0, 0
    opening = closing
    while opening > max(floor, closing - _LONGEST_SITE + 1) and not _gap(terms, flags, opening):
        opening -= 1
    for start in range(max(opening, floor), closing + 1):
        if terms.roles[start] == Role.FILLER or terms.roles[closing] != Role.WORD:
            continue
        for cut in range(first + 1, last + 1):
            entry = _entry(entries, _key(terms, start, closing), _key(terms, cut, last))
            if entry:
                return entry, start, closing
    return 0, 0, 0


@helper
def site_after(
    terms: Terms, flags: Ints, entries: Table, phrase: tuple[int, int], end: int, ceiling: int
) -> tuple[int, int, int]:
    """The same, for the site that is listed after `end`, and before `ceiling`."""
    first, last = phrase
    gap, start = _gap(terms, flags, end + 1), end + 1
    if _is_conjunction(terms, flags, start):
        start += 1
    elif not gap or gap & ~(_SIGNS | f.COMMA):
        return 0, 0, 0
    # The noun ends at "of" or "in", or holds the like of them, as "metastatic to" does.
    cut = first
    while cut < last and terms.roles[cut + 1] != Role.FILLER:
        cut += 1
    if cut == last and terms.afters[first] - terms.firsts[first] > 1:
        cut = first
    while start < ceiling and terms.roles[start] == Role.FILLER and start - end < _LONGEST_SITE:
        start += 1
    for closing in range(start, min(start + _LONGEST_SITE, ceiling) if cut < last else 0):
        if closing > start and _gap(terms, flags, closing):
            break
        # A site ends its item: not "pain in the chest, and the abdomen is soft".
        after = terms.afters[closing]
        gap = f.STOP if after == len(flags) else flags[after] & _PARTS
        if not gap & f.COLON and (gap or _is_conjunction(terms, flags, closing + 1)):
            entry = _entry(entries, _key(terms, start, closing), _key(terms, first, cut))
            return entry, start, closing
    return 0, 0, 0
