"""Whether the patient is pregnant, is giving birth or has just done so, and at how many weeks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.encounter import Encounter
from dxlens.coding.notes import Mention
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Assertion, Section

PREGNANT, DELIVERED, POSTPARTUM = "pregnant", "delivered", "postpartum"
PRENATAL_VISIT, POSTPARTUM_VISIT = "prenatal visit", "postpartum visit"
TRIMESTERS = ("first trimester", "second trimester", "third trimester")
TERM_WEEKS = 37
_FIRST_WEEKS = (0, 14, 28)
_CHILDBEARING_YEARS = range(10, 58)
_OPENING = 2_000

_CUES = Phrases(
    {
        "primigravida; multigravida; primip; "
        "{normal|normal first|uncomplicated|this|current} pregnancy; weeks along": PREGNANT,
        "pregnant; iup; intrauterine pregnancy; antepartum; "
        "{in|of|during this|complicating} pregnancy": PREGNANT,
        "{week|weeks|wk|wks} {|of} {gestation|gestational age|ega|ga}; {|in} labor": PREGNANT,
        "{first|second|third|1st|2nd|3rd} trimester; {twin|singleton|term} pregnancy": PREGNANT,
        "{prenatal|antenatal|ob|obstetric} "
        "{visit|care|check|checkup|appointment|intake}": PRENATAL_VISIT,
        "pregnancy routine {care|visit}; routine {prenatal|antenatal}; "
        "supervision of {|normal|normal first} pregnancy": PRENATAL_VISIT,
        "{postpartum|post partum} {visit|check|checkup|exam|follow up}": POSTPARTUM_VISIT,
        "svd; nsvd; vbac; delivered; "
        "{vaginal|cesarean|vacuum|forceps|term|preterm} delivery": DELIVERED,
        "{cesarean|c} section; cesarean; ltcs; delivery of {a|an}; "
        "liveborn; live {birth|born}": DELIVERED,
        "{vaginal|cesarean} birth; stillborn; stillbirth; {vacuum|forceps} assisted": DELIVERED,
        "postpartum; post partum; puerperium; puerperal; "
        "{after|since} {delivery|giving birth}": POSTPARTUM,
        "{prior|previous|past|last|future|planned|scheduled|elective "
        "repeat} {cesarean|c section}": None,
        "{prior|previous|past|last} {svd|nsvd|vaginal delivery|cesarean section|pregnancy}": None,
        "weeks along with; routine {prenatal|antenatal} {vitamin|multivitamin}": None,
        "{become|becomes|becoming|get|getting|be|was|were|when|while|if|if not} pregnant": None,
        "{first|1st} trimester {us|ultrasound|sono|dating}; "
        "{manual|heavy|hard|physical} labor": None,
        "{date|day|mode|route|time} of delivery; "
        "{para|p} {1|2|3|4|5} {vaginal delivery|cesarean}": None,
        "labor {day|intensive}; of labor; {was|were|be|is} delivered {to|through|with|into}": None,
    }
)
_WEEKS = regex(
    r"(?:(?P<lead>\b(?:at|ega|ga|iup)[: ]+)|(?P<span>\b(?:for|x|in|past|last|next|every|over) ?))?"
    r"(?<![\d./])(?P<weeks>[1-4]?\d)(?:(?P<days>w ?\dd|\+\d|[ -](?:and )?\d/7)(?![\d/])"
    r"|(?:\.\d)?[ -]?(?:weeks?|wks?|w)\b'?)"
    r"(?P<rest>(?:,? (?:and )?\d days?)?(?: weeks)?(?: of)? (?:gestation|pregnan"
    r"|ega|ga\b|intrauterine|twin|along(?! with)))?"
    r"(?P<other>[ -](?:ago|old|of age|after|post|later|prior|history|sized?|of \w+ing))?",
    re.IGNORECASE,
)
_DATED = regex(r"gestation|pregnan|ega|ga\b|intrauterine|twin|w ?\dd")
_GRAVIDA = regex(r"\b(?:G|[Gg]ravida )(\d{1,2})(?=,? ?(?:P|[Pp]ara )\d|\b)")
_AT = regex(r"[^.]{0,30}\bat \d")
_HISTORY = (Section.BACKGROUND, Section.EARLIER)


class Weeks(NamedTuple):
    completed: int
    mention: Mention


class Gestation(NamedTuple):
    """cues: the words that show each stage, by stage."""

    cues: dict[str, list[Match[str]]]
    weeks: Weeks | None
    gravida: int | None
    delivered: bool
    postpartum: bool

    @property
    def evidence(self) -> list[Mention]:
        stated = [match.mention for matches in self.cues.values() for match in matches[:1]]
        return [*stated, *([self.weeks.mention] if self.weeks else ())]

    @property
    def trimester(self) -> str:
        if self.weeks:
            return TRIMESTERS[sum(self.weeks.completed >= first for first in _FIRST_WEEKS) - 1]
        said = " ".join(match.mention.text.lower() for match in self.cues.get(PREGNANT, ()))
        stated = (name for n, name in enumerate(TRIMESTERS, 1) if name in said or str(n) in said)
        return next(stated, TRIMESTERS[-1] if self.delivered and "term" in said else "")


def gestation_of(encounter: Encounter) -> Gestation | None:
    """None unless the record shows a pregnancy, a delivery or the weeks after one."""
    age, sex = encounter.patient
    if sex == "male" or (age is not None and int(age) not in _CHILDBEARING_YEARS):
        return None
    cues: dict[str, list[Match[str]]] = {}
    for match in encounter.find(_CUES):
        if match.mention.assertion is Assertion.PRESENT and match.mention.section not in _HISTORY:
            cues.setdefault(match.value, []).append(match)
    coded = bool(encounter.suggested(group("O Z34 Z3A")))
    pregnant = PREGNANT in cues or PRENATAL_VISIT in cues
    gravida = _GRAVIDA.search(encounter.notes[0].text, 0, _OPENING)
    weeks = next(weeks_in(encounter, loosely=bool(cues or coded)), None)
    if gravida and not weeks:
        after = (
            each
            for each in weeks_in(encounter, loosely=True)
            if _AT.match(each.mention.note.text, gravida.end())
        )
        weeks = next(after, None)
    births = cues.get(DELIVERED, []) if encounter.inpatient else []
    dated = weeks and any(
        birth.text.sentence_of(weeks.mention) is birth.sentence
        for birth in births
        if birth.mention.note is weeks.mention.note
    )
    delivered = bool(births and (pregnant or coded or dated or len(births) > 1))
    after_birth = POSTPARTUM in cues or POSTPARTUM_VISIT in cues
    postpartum = after_birth and not delivered and not (pregnant and weeks)
    sure = weeks and (coded or gravida or not cues or pregnant)
    if not (pregnant or sure or delivered or postpartum):
        return None
    return Gestation(
        cues, None if postpartum else weeks, gravida and int(gravida[1]), delivered, postpartum
    )


def weeks_in(encounter: Encounter, loosely: bool) -> Iterator[Weeks]:
    """Completed weeks of gestation, at admission first. `loosely` lets "at 28 weeks" count."""
    for text in encounter.texts:
        opening = text.note.text[:_OPENING]
        for found in _WEEKS.finditer(opening) if loosely or _DATED.search(opening.lower()) else ():
            plain = found["days"] and found["days"][0] in "wW"
            if found["other"] or found["span"] or not (plain or found["rest"] or loosely):
                continue
            mention = text.mention_at(found.start("weeks"), found.end())
            # The denial of "no bleeding, 29 weeks" does not reach the weeks.
            is_current = mention.assertion in (Assertion.PRESENT, Assertion.NEGATED)
            if is_current and mention.section not in _HISTORY:
                yield Weeks(int(found["weeks"]), mention)
