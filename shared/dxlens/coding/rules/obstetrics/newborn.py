"""The newborn's codes: the birth, prematurity, and chapter 16's own codes for conditions."""

import re
from bisect import bisect_right

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention
from dxlens.coding.regexes import regex
from dxlens.coding.rules.obstetrics.gestation import TERM_WEEKS, weeks_in
from dxlens.nlp.reading import Assertion

_BIRTH = Phrases(
    {"born; delivered; liveborn; svd; nsvd; {cesarean|vaginal} {delivery|birth}; c section": True}
)
_PRETERM = Phrases(
    {
        "preterm; premature; prematurity; preemie": True,
        "{preterm|premature} {labor|rupture|atrial|ventricular}": None,
    }
)
_CESAREAN = regex(r"ca?esar|c.?section|\bltcs\b|\bc/s\b")
_BORN_ELSEWHERE = regex(r"born (?:at home|en route|in the (?:car|ambulance))|home birth")
_BORN_EARLIER = regex(
    r"transferred (?:\w+ )?from|outside hospital|readmi|from (?:home|the clinic)"
    r"|(?:[3-9]|\d\d).day.old|week.old"
)
_GRAMS = regex(r"(?<![\d.,])(?:(\d,?\d{3}|\d{3}) ?(?:g|gm|grams?)|(\d\.\d+) ?kg)\b")
_OPENING, _INTRODUCTION = 1_500, 300
# The least weight, in grams, of each last digit of P05.0, P05.1 and P07.0 to P07.1.
_WEIGHT_BANDS = (0, 500, 750, 1000, 1250, 1500, 1750, 2000, 2500)
_IN_A_NEWBORN = {
    "A41.9": "P36.9",
    "D69.6": "P61.0",
    "E16.2": "P70.4",
    "E80.6 R17": "P59.9",
    "E86.0": "P74.1",
    "H10": "P39.1",
    "J18.9": "P23.9",
    "J80": "P22.0",
    "J93": "P25.1",
    "J96": "P28.5",
    "N39.0": "P39.3",
    "R06.03": "P22.9",
    "R06.81": "P28.40",
    "R50.9": "P81.9",
    "R56.9": "P90",
    "R63.3": "P92.9",
    "O24.4": "P70.0",
    "O24.0 O24.1 O24.3": "P70.1",
    "O36.59": "P05.9",
    "O99.82 Z22.330": "P00.82",
    "O41.12": "P02.78",
}


@rule("I.C.16.a")
def code_the_newborn(encounter: Encounter) -> None:
    if not encounter.patient.is_newborn:
        return
    for codes, own in _IN_A_NEWBORN.items():
        for candidate in encounter.suggested(group(codes)):
            encounter.recode(candidate, encounter.profiles[own], "The patient is a newborn.")
    for candidate in encounter.suggested(group("F10-F19 O Z34 Z37 Z3A")):
        encounter.withhold(candidate, "family", "It belongs on the mother's record.", "I.C.15.a.2")
    _add_birth(encounter)
    _add_prematurity(encounter)
    if encounter.suggested(group("P07.2 P07.3")):
        for jaundice in encounter.suggested(group("P59.9")):
            if any(f.says("prematurity") or f.says("preterm") for f in jaundice.findings):
                encounter.recode(jaundice, encounter.profiles["P59.0"], "It is of prematurity.")


def _add_birth(encounter: Encounter) -> None:
    """Z38 is given once, by the hospital of birth."""
    births = [
        m.mention for m in encounter.find(_BIRTH) if m.mention.assertion <= Assertion.HISTORICAL
    ]
    told = encounter.notes[0].text[:_OPENING].lower()
    if not births or not encounter.inpatient or _BORN_EARLIER.search(told[:_INTRODUCTION]):
        return
    twin = re.search(r"\btwin\b", told)
    if _BORN_ELSEWHERE.search(told):
        code = "Z38.4" if twin else "Z38.1"
    else:
        code = ("Z38.3" if twin else "Z38.0") + ("1" if _CESAREAN.search(told) else "0")
    why = "The stay is that of the birth, so this code goes first."
    birth = encounter.derive(
        encounter.profiles[code],
        [],
        why,
        required=True,
        evidence=births[:3],
        guideline="I.C.16.a.2",
    )
    for other in encounter.suggested(group("Z38")):
        encounter.recode(other, birth.profile, why)


def _add_prematurity(encounter: Encounter) -> None:
    """The weeks and the weight are coded where the provider calls the infant preterm or small."""
    called = [
        m.mention for m in encounter.find(_PRETERM) if m.mention.assertion is Assertion.PRESENT
    ]
    if called and not encounter.suggested(group("P07.2 P07.3")):
        encounter.derive(
            encounter.profiles["P07.30"], [], "The infant is preterm.", evidence=called
        )
    preterm = encounter.suggested(group("P07.2 P07.3"))
    weeks = next(weeks_in(encounter, loosely=True), None)
    weight = _birth_weight(encounter)
    if preterm and weeks and weeks.completed < TERM_WEEKS:
        code = (
            f"P07.3{weeks.completed - 27}"
            if weeks.completed >= 28
            else f"P07.2{max(weeks.completed - 21, 1)}"
        )
        for each in preterm:
            why = f"The infant was born at {weeks.completed} completed weeks."
            encounter.recode(
                each, encounter.profiles[code], why, evidence=[weeks.mention], guideline="I.C.16.d"
            )
    if not weight:
        return
    grams, mention = weight
    band, why = bisect_right(_WEIGHT_BANDS, grams), f"The birth weight is {grams:,} g."
    small = encounter.suggested(group("P05.0 P05.1"))
    for each in small:
        encounter.recode(
            each, encounter.profiles[f"{each.code[:5]}{band}"], why, evidence=[mention]
        )
    light = encounter.suggested(group("P07.0 P07.1"))
    if (preterm or light) and not small and band < len(_WEIGHT_BANDS):
        profile = encounter.profiles[f"P07.{int(grams >= 1000)}{band}"]
        encounter.derive(profile, [], why, required=True, evidence=[mention], guideline="I.C.16.e")
        for each in light:
            encounter.recode(each, profile, why)


def _birth_weight(encounter: Encounter) -> tuple[int, Mention] | None:
    text = encounter.texts[0]
    found = _GRAMS.search(text.note.text, 0, _OPENING)
    if found is None:
        return None
    grams = int(found[1].replace(",", "")) if found[1] else round(float(found[2]) * 1000)
    return grams, text.mention_at(*found.span())
