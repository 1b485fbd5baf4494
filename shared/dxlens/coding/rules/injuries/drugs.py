"""The drugs and chemicals that a note names."""

from enum import StrEnum
from functools import cache
from typing import NamedTuple

from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.encounter import Encounter
from dxlens.coding.picking.episodes import INITIAL
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.coding.rules.injuries.passages import between, pattern
from dxlens.nlp.tokenizer.flags import DASH
from dxlens.terminology.fixed_tables import read_fixed
from dxlens.terminology.substances import substances
from dxlens.terminology.wording_tables import phrases_in

UNSPECIFIED = "T50.90"
_FIRST_CHEMICAL = "T51"
# Codes that are new in a release, and what earlier releases have for the same drugs.
_FORMERLY = {"T36.AX": "T36.8X", "T45.AX": "T45.1X"}
# The Table of Drugs also lists foods and salts. A name with one of these endings is a drug.
_GENERIC_NAME = regex(
    r"\w{3,}(?:cillin|mycin|cycline|oxacin|azole|vir|olol|pril|dipine|azepam|azine|amide"
    r"|thiazide|barbital|caine|platin|rubicin|profen|triptyline|ipramine|peridol|phylline"
    r"|idine|idone|sone)"
)
_NOT_TAKEN = """
    insulin {resistance|resistant|level|like|antibody|sensitivity|secretion|requirement|naive};
    {non|not} insulin; noninsulin;
    drug {screen|test|use|abuse|user|eluting|level|seeking|resistant};
    {iv|illicit|recreational|street|injection|intravenous} drug; steroid {injection|shot|sparing};
    {anticoagulation|coumadin|warfarin} clinic; lupus anticoagulant; {in|by} contrast; pill rolling;
    opioid {use disorder|dependence|abuse|withdrawal|naive|contract|agreement|risk};
    vitamin {a|d} {deficiency|level|insufficiency}; lithium battery; pill {box|organizer}
"""
_LISTED = pattern(
    r"(?:[\d.,/%()+&-]|\s|and\b|or\b|plus\b|with\b|mg\b|mcg\b|units?\b|daily\b|weekly\b|nightly\b"
    r"|[bt]id\b|q[dh]s?\b|po\b|er\b|xr\b|xl\b|twice\b|once\b|a day\b|at bedtime\b|her\b|his\b"
    r"|tablets?\b|of\b|oral\b|low.dose\b)*"
)


class Effect(StrEnum):
    """The columns of the Table of Drugs, as the character that each gives a code."""

    ACCIDENTAL = "1"
    SELF_HARM = "2"
    ASSAULT = "3"
    UNDETERMINED = "4"
    ADVERSE = "5"
    UNDERDOSING = "6"


class Drug(NamedTuple):
    """stem: what its codes of chapter 19 share. long_term: its Z79 code, if it has one."""

    kind: str
    stem: str
    long_term: str = ""

    @property
    def is_medicine(self) -> bool:
        return self.stem < _FIRST_CHEMICAL

    def code(self, encounter: Encounter, effect: Effect, episode: str = "") -> Profile | None:
        for stem in (self.stem, _FORMERLY.get(self.stem, self.stem)):
            found = encounter.picker.in_episode(stem + effect, episode + INITIAL)
            if found and found.billable:
                return found
        return None


def is_next_in_list(earlier: Match[Drug], later: Match[Drug]) -> bool:
    """Whether only a dose and an "and" stand between two drugs."""
    if earlier.sentence is not later.sentence:
        return False
    # In "constipation from morphine - senna", the dash opens the plan.
    if later.text.flags[later.first] & DASH:
        return False
    gap = between(later.text, earlier.after, later.first)
    return bool(_LISTED.fullmatch(gap.strip(" ,/+&()-")) or not gap.strip(" ,/+&()-"))


def medicines_in(encounter: Encounter) -> list[Match[Drug]]:
    return encounter.find(_medicines())


@cache
def _medicines() -> Phrases[Drug]:
    """The names that mean a drug wherever they stand."""
    generics = {n: drug for n, drug in _official().items() if _GENERIC_NAME.fullmatch(n)}
    return Phrases(generics | _common())


@cache
def poisons() -> Phrases[Drug]:
    """All that the Table of Drugs lists, for a sentence that tells of a poisoning."""
    return Phrases(_official() | _common())


@cache
def _common() -> dict[str, Drug | None]:
    named: dict[str, Drug | None] = {
        name: Drug(row["class"], row["poisoning"], row["long_term"])
        for row in read_fixed("drugs.tsv")
        for name in phrases_in(row["names"])
    }
    return named | dict.fromkeys(phrases_in(_NOT_TAKEN))


def _official() -> dict[str, Drug | None]:
    named: dict[str, Drug | None] = {}
    for each in substances():
        if each.accidental and len(each.words) <= 1 and len("".join(each.head)) > 3:
            drug = Drug(" ".join(each.head), each.stem)
            for name in ((*each.head, *each.words), (*each.words, *each.head)):
                named.setdefault(" ".join(name), drug)
    return named
