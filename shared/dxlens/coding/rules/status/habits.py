"""Body mass index, and the use of tobacco, alcohol and drugs."""

from bisect import bisect_right

from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.regexes import regex
from dxlens.coding.rules.general_codes import give_way
from dxlens.nlp.reading import Assertion

_WEIGHT_DIAGNOSES = group("E40-E46 E66 E88.A F50 R62.7 R63.4 R63.5 R63.6 R64")
_BMI = Phrases({"bmi; body mass index": True})
_VALUE = regex(r"[^\d.;\n]{0,20}?(\d\d(?:\.\d+)?)(?![\d%]|\w*(?:th|st|nd|rd)\b)")
_PERCENTILE = regex(
    r"[^;\n]{0,40}?(<|less than |below )?(?:the )?(\d{1,2})(?:\.\d)? ?(?:th|st|nd"
    r"|rd|%) ?(?:percentile|%?ile)"
)
_ADULT_BMI_FROM = 20
_ADULT_BANDS = ((70, "Z68.45"), (60, "Z68.44"), (50, "Z68.43"), (45, "Z68.42"), (40, "Z68.41"))
_CHILD_BANDS = ((95, "Z68.54"), (85, "Z68.53"), (5, "Z68.52"), (0, "Z68.51"))
_BLOOD_ALCOHOL = Phrases(
    {"{blood|serum} {alcohol|ethanol}; {alcohol|ethanol|etoh} level; bac; bal": True}
)
_LEVEL = regex(r"(?: level| was| is| of|[ :=])+(0?\.\d\d+|\d\d\d?\b)")
# In mg per 100 ml: where Y90.1 to Y90.8 begin.
_ALCOHOL_BANDS = (20, 40, 60, 80, 100, 120, 200, 240)
# The fourth character of F10 to F19, from use through abuse to dependence.
_PATTERNS_OF_USE = "912"


@rule("I.C.21.c.3")
def code_body_mass_index(encounter: Encounter) -> None:
    """A BMI is coded only beside a diagnosis that it bears on, and for a child by percentile."""
    for stated in encounter.suggested(group("Z68")):
        encounter.withhold(stated, "incidental", "A BMI is coded only beside a weight diagnosis.")
    diagnoses = encounter.suggested(_WEIGHT_DIAGNOSES)
    age = encounter.patient.age
    for match in encounter.find(_BMI) if diagnoses else ():
        mention = match.mention
        code = _bmi_code(mention.note.text[mention.end : mention.end + 60].lower(), age)
        if (
            code
            and mention.assertion is Assertion.PRESENT
            and not encounter.suggested(group("Z68"))
        ):
            why = f"It gives the BMI for {diagnoses[0].code}."
            # Z68.1 has subdivisions only from October 2026.
            profile = encounter.profiles.find(code)
            profile = profile if profile and profile.billable else encounter.profiles[code[:-1]]
            bmi = encounter.derive(profile, [], why, evidence=[mention])
            encounter.require(bmi, diagnoses[0], why)


def _bmi_code(following: str, age: float | None) -> str | None:
    if percentile := _PERCENTILE.match(following):
        value = int(percentile[2]) - bool(percentile[1])
        return next(code for least, code in _CHILD_BANDS if value >= least)
    found = _VALUE.match(following)
    if not found or (age is not None and age < _ADULT_BMI_FROM):
        return None
    bmi = float(found[1])
    exact = f"Z68.{int(bmi)}" if bmi >= 20 else "Z68.19" if bmi >= 18.5 else "Z68.18"
    return next((code for least, code in _ADULT_BANDS if bmi >= least), exact)


@rule("I.C.5.b.5")
def add_blood_alcohol_level(encounter: Encounter) -> None:
    disorders = encounter.suggested(group("F10"))
    for match in encounter.find(_BLOOD_ALCOHOL)[:1] if disorders else ():
        mention = match.mention
        if found := _LEVEL.match(mention.note.text, mention.end):
            # A level under 1 is in grams, as in "BAC 0.21".
            level = float(found[1]) * (1000 if "." in found[1][:2] else 1)
            profile = encounter.profiles[f"Y90.{bisect_right(_ALCOHOL_BANDS, level)}"]
            why = f"The tabular list asks for the blood alcohol level beside {disorders[0].code}."
            encounter.require(
                encounter.derive(profile, [], why, evidence=[mention]), disorders[0], why
            )


@rule("I.C.5.b.2")
def code_one_pattern_of_use(encounter: Encounter) -> None:
    """Of use, abuse and dependence of one substance, only the worst is coded."""
    disorders = encounter.suggested(group("F10-F19"))
    for milder in disorders:
        for worse in disorders:
            same_substance = milder.code[:CATEGORY_LENGTH] == worse.code[:CATEGORY_LENGTH]
            if same_substance and milder.suggested and _pattern(milder.code) < _pattern(worse.code):
                upgraded = encounter.profiles.find(worse.code[:5] + milder.code[5:])
                # "Alcohol withdrawal" beside "alcohol dependence" is dependence with withdrawal.
                if milder.code[5] != "0" and upgraded and upgraded.billable:
                    upgraded_to = encounter.recode(
                        milder, upgraded, f"The record also states {worse.code}."
                    )
                    if worse.code[5] == "0" and worse is not upgraded_to:
                        give_way(encounter, worse, upgraded_to)
                else:
                    give_way(encounter, milder, worse)
    for dependence in encounter.suggested(group("F17"))[:1]:
        for use in encounter.suggested(group("Z72.0")):
            give_way(encounter, use, dependence)


def _pattern(code: str) -> int:
    return _PATTERNS_OF_USE.find(code[4:5]) if len(code) > len("F10.1") else len(_PATTERNS_OF_USE)
