"""What the words around a mention say of when its condition began."""

import re
from enum import Enum

from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention
from dxlens.coding.regexes import regex
from dxlens.coding.rules.record.passages import passage_of
from dxlens.nlp.reading import Section


class Onset(Enum):
    """The stated ones answer the very question. The others are told in passing."""

    STATED_PRESENT = "Y"
    STATED_ABSENT = "N"
    STATED_UNDETERMINED = "W"
    BEFORE = "before"
    AFTER = "after"


_POA = r"(?:poa\b|present (?:on|at|upon) (?:the time of )?(?:admission|arrival|birth))"
_STATEMENT = regex(
    r"\b(?:(?P<undetermined>(?:(?:unable to|can ?not|could not)(?: be)?(?: clinically)? determined?"
    rf"|undetermined)[^.]{{0,60}}?{_POA}|{_POA}[^.]{{0,20}}?(?:undetermined|cannot be determined))"
    rf"|(?P<absent>(?:not|non)[ -]{_POA}|{_POA}\W{{1,3}}(?:no|n)\b(?! \w)"
    r"|(?:absent|not (?:there|seen|noted|evident)) (?:on|at) (?:the )?admission)"
    rf"|(?P<present>{_POA}))"
)
_LATER_DAY = r"(?:[2-9]|[1-9]\d|two|three|four|five|six|seven|eight|nine|ten)\b"
_LATER_TIME = (
    rf"(?:hospital day|hd|on day|day of life|dol) ?#?{_LATER_DAY}(?! of \w+(?:in|one|ole)\b)"
    r"|(?:post-?op(?:erative)? day|pod|postpartum day|ppd) ?#?(?:\d|one|two|three|four|five|zero)"
    r"|(?:second|third|fourth|fifth|sixth|seventh|2nd|3rd|[4-9]th) "
    r"(?:(?:hospital|postoperative|postpartum) )?(?:day|night|morning|evening)"
    r"|at \d+ ?(?:hours|hrs?|h)(?: of (?:life|age))?\b"
    r"|after (?:the )?(?:anesthesia|surgery|operation|procedure|admission|extubation|delivery"
    r"|contrast"
    r"|cath\w*|diuresis)"
    r"|in the (?:pacu|recovery room)|intra-?operatively|post-?operatively|overnight|last night"
)
_AROSE = regex(
    r"\b(?:(?P<verb>develop(?:ed|ing|s)|(?:course|stay|hospitali[sz]ation|recovery|surgery"
    r"|procedure"
    r"|case|labor|delivery)\b[^,]{0,20}?(?:complicated|prolonged|c/b|notable)|went into|sustained"
    r"|became|acquired (?:in|during)|arose|complications?:)"
    rf"|(?P<time>{_LATER_TIME}))"
)
_QUALIFIED_BEFORE = regex(
    r"\b(?:post-?op(?:erative)?|post-?procedur(?:e|al)|intra-?op(?:erative)?|hospital.acquired"
    r"|nosocomial"
    r"|iatrogenic|hospital.onset|ventilator.associated|icu|expected"
    r"|new(?![ -]diagnos)(?:[ -]onset)?)"
    r"(?: [\w-]+){0,3} $"
)
_QUALIFIED_AFTER = regex(
    r"(?:[^,.]{0,30}[,(:-])? ?(?:new\b(?! diagnos| to )|hospital.acquired|nosocomial"
    r"|post-?op\w*\b(?! day)|expected)"
)
_IN_NAME = regex(r"post-?op|post-?procedur|intra-?op|hospital.acquired|ventilator|nosocomial")
_ON_ARRIVAL = regex(
    r"\b(?:(?:on|at|upon|since|from|before|prior to) (?:the time of )?(?:admission|arrival"
    r"|presentation|birth)"
    r"|admitted\b|present(?:ed|s|ing)\b|arrived|came (?:in|to)|brought (?:in|to)|at home"
    r"|in the (?:ed|er|emergency)\b"
    r"|(?:days?|weeks?|months?|years?) (?:ago|before|prior|earlier)|known|long-?standing"
    r"|pre-?existing"
    r"|community.acquired|readmi\w+|outside hospital|nursing (?:home|facility))"
)
_CLEARED = regex(r"\b(?:resol|improv|normali|clear|correct|wean|better|stopped|settled|by\b)")
_NEXT_SUBJECT = regex(r",? (?:and (?:he|she|then|was|on)|but|while|then)\b")
_BEFORE_THE_STAY = (Section.NARRATIVE, Section.EARLIER, Section.BACKGROUND, Section.COMPLAINT)
# In characters: how far a statement may stand behind its condition in a list.
_BESIDE = 45


def onset_of(encounter: Encounter, mention: Mention) -> Onset | None:
    if stated := stated_onset(encounter, mention):
        return stated
    if mention.note.type in ("emergency", "admission"):
        return None
    if mention.section in _BEFORE_THE_STAY and mention.note.type != "progress":
        return None
    before, after = passage_of(encounter, mention)
    after = _NEXT_SUBJECT.split(after, maxsplit=1)[0]
    arrived = [found.start() for found in _ON_ARRIVAL.finditer(before)]
    arose = [found.start() for found in _AROSE.finditer(before) if not _is_recovery(found, after)]
    if arose and arose[-1] > max(arrived, default=-1):
        return Onset.BEFORE if _ON_ARRIVAL.search(after[:_BESIDE]) else Onset.AFTER
    if arrived:
        return Onset.BEFORE
    later, earlier = _AROSE.search(after), _ON_ARRIVAL.search(after[:_BESIDE])
    if earlier and not (later and later.start() < earlier.start()):
        return Onset.BEFORE
    if (
        later
        and _is_beside(encounter, mention, later.start())
        and not _CLEARED.search(after, 0, later.start())
    ):
        return Onset.AFTER
    named = _IN_NAME.search(mention.text.lower())
    if named or _QUALIFIED_BEFORE.search(before[-_BESIDE:]) or _QUALIFIED_AFTER.match(after):
        return Onset.AFTER
    return None


def stated_onset(encounter: Encounter, mention: Mention) -> Onset | None:
    before, after = passage_of(encounter, mention)
    both = f"{before} {after}"
    if "poa" not in both and "admission" not in both and "sent " not in both:
        return None
    if (found := _STATEMENT.search(both)) and found["undetermined"] and found.start() < len(before):
        return Onset.STATED_UNDETERMINED
    found = _STATEMENT.search(after)
    if not (found and _is_beside(encounter, mention, found.start())):
        found = _STATEMENT.search(both)
        # Before the condition, it counts only as a label: "Not POA: ...".
        opens = found and found.start() < len(before)
        if not (found and opens and before[found.end() :].startswith(":")):
            return None
    if found["undetermined"]:
        return Onset.STATED_UNDETERMINED
    return Onset.STATED_ABSENT if found["absent"] else Onset.STATED_PRESENT


def _is_recovery(time: re.Match[str], after: str) -> bool:
    """ "By day 3 the cellulitis had cleared" dates its end."""
    return bool(
        time["time"]
        and (_CLEARED.search(after[:25]) or time.string.endswith("by ", 0, time.start()))
    )


def _is_beside(encounter: Encounter, mention: Mention, distance: int) -> bool:
    """Whether no new entry of a list stands between a mention and words this far behind it."""
    between = mention.note.text[mention.end : mention.end + distance]
    if "," not in between or "both" in between or "all " in between:
        return True
    comma = mention.end + between.index(",")
    findings = encounter.texts[mention.note.number].sentence_of(mention).findings
    return not any(comma < each.mention.start < mention.end + distance for each in findings)
