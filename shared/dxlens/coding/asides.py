"""Sentences that name a condition in passing: in advice, or in telling of another time."""

import re

from dxlens.coding.notes import Mention

_REACH = 200  # In characters.
_START = re.compile(r".*(?:\n|(?<!incl)\.[\s,])", re.DOTALL)
_END = re.compile(r"[\n;]|\.[\s,]")
_ADVICE_BEFORE = re.compile(
    r"\b(?:(?:discuss|review)(?!\w* (?:of systems|his|her|their))|explain|mention|remind|counsel"
    r"|caution|warn|educat|advis|instruct|consent|went (?:over|through)|i described|covered|talked"
    r"|guidance|told|taught|knows|aware|understands|read about|asked about|expect|avoid|risk|watch"
    r"|side.effect|leads? to|can cause)"
)
# What the patient has may be the ground for advice: "avoid NSAIDs given CKD".
_TAKEN_AS_KNOWN = re.compile(r"\b(?:his|her|their|known|given|(?:view|light|setting) of) $")
_ADVICE_AFTER = re.compile(
    r"\b(?:(?:were|was|precautions?) (?:explained|discussed|reviewed)|are common|warnings?)\b"
)
_ANOTHER_TIME = re.compile(
    r"\b(?:(?<!since )(?:19|20)\d\d|years? ago|once\b(?! (?:a|daily|weekly))|resolved|recovered"
    r"|cleared|cured|has gone|as a (?:toddler|boy|girl))\b"
)


def is_in_advice(mention: Mention) -> bool:
    """As in "we discussed X" and "X was explained"."""
    before = _before(mention)
    is_advice = _ADVICE_BEFORE.search(before) or _ADVICE_AFTER.search(_after(mention))
    return bool(is_advice) and not _TAKEN_AS_KNOWN.search(before)


def is_of_another_time(mention: Mention) -> bool:
    """As in "had X after a trip in 2019, which cleared"."""
    return _ANOTHER_TIME.search(_after(mention)) is not None


def _before(mention: Mention) -> str:
    text = mention.text_before(_REACH)
    start = _START.match(text)
    return text[start.end() if start else 0 :].lower()


def _after(mention: Mention) -> str:
    text = mention.note.text[mention.end : mention.end + _REACH]
    return _END.split(text, maxsplit=1)[0].lower()
