"""Whether a mention is in the title of a problem, or in prose about it."""

import re

from dxlens.coding.notes import Mention

_REACH = 160
# What comes before the title: a line break, an item's number, a label or the last sentence.
_BOUNDARY = re.compile(r".*(?:[\n:;#]|\.[\s,])", re.DOTALL)
# A title is a noun phrase. These words make a clause of it, or an order.
_PROSE = re.compile(
    r"\b(?:i|we|he|she|they|it|his|her|their|the patient|this|is|are|was|were|has|have|had|will"
    r"|would|can|may|for|if|to(?<!due to)(?<!secondary to)|discussed|reviewed|presents?"
    r"|continue|start|stop|hold|add|give|take|increase|decrease|refill|resume|initiate|recommend"
    r"|order|check|repeat|avoid|consider|monitor|watch|call|return|because|about|regarding"
    r"|counsell?ed|cautioned|warned|educated|advised|explained|knows|understands)\b",
    re.IGNORECASE,
)


def is_in_title(mention: Mention) -> bool:
    before = mention.text_before(_REACH)
    boundary = _BOUNDARY.match(before)
    if boundary is None and mention.start > _REACH:
        return False
    return _PROSE.search(before, boundary.end() if boundary else 0) is None
