"""Preventive visits, vaccination and aftercare."""

import re

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.patient import ADULT_YEARS, DAYS_A_YEAR
from dxlens.coding.regexes import regex
from dxlens.nlp.reading import Assertion, Section

_WITH_FINDINGS = {
    "Z00.00": "Z00.01",
    "Z00.129": "Z00.121",
    "Z01.419": "Z01.411",
    "Z01.00": "Z01.01",
    "Z01.10": "Z01.118",
}
_ABNORMAL = Phrases(
    {
        "abnormal {finding|findings}; {new|incidental} finding; "
        "{noted|found|heard|detected} on exam": True,
        "exam {revealed|reveals|showed|shows|found|notable for}; "
        "newly {found|noted|detected}": True,
    }
)
_FIRST_WEEK = 8 / DAYS_A_YEAR

_VACCINES = Phrases(
    {
        "vaccine; vaccination; vaccinated; immunization; immunized; booster; tdap; dtap; mmr": True,
        "{flu|tetanus|covid|pneumonia|shingles} shot; shingrix; prevnar; pneumovax; gardasil": True,
        "pcv20; pcv13; ppsv23; fluzone; menactra": True,
        "{routine|childhood|month|year|school} shots; shots given": True,
        "{b12|b 12|allergy|steroid|cortisone|depo|testosterone} {shot|shot given}": None,
    }
)
_GIVEN = regex(
    r"\b(?:given|gave|administered|today|here for|presents? for|encounter for|visit for|updated)\b"
)
_REFUSED = regex(r"\b(?:declin|refus)")
_NOT_TODAY = regex(
    r"\b(?:ago|last|up to date|utd|current|will|due|recommend\w*|defer\w*|not|no|(?:19|20)\d\d)\b"
)

_AFTERCARE = Phrases(
    {
        "aftercare; after care; "
        "{postop|post op|postoperative|post operative} {visit|check|follow up|appointment}": True,
        "routine {postop|post op|postoperative|post operative}": True,
    }
)
# What was operated on, and the aftercare code for it. The first that fits is taken.
_OPERATIONS = {
    r"(?:hip|knee|shoulder|joint) (?:replacement|arthroplasty)|\bt[hk][ar]\b": "Z47.1",
    r"amputation|\b[ab]ka\b": "Z47.81",
    r"(?:kidney|renal) transplant": "Z48.22",
    r"liver transplant": "Z48.23",
    r"heart transplant": "Z48.21",
    r"lung transplant": "Z48.24",
    r"for (?:\w+ ){0,2}(?:cancer|carcinoma|tumor|neoplasm|melanoma)": "Z48.3",
    r"fusion|laminectomy|arthroscop|rotator cuff|acl|ortho"
    r"|discectomy|meniscectomy|bunion": "Z47.89",
    r"cabg|bypass graft|valve|endarterectomy|aneurysm|cardiac|coronary": "Z48.812",
    r"cholecystectomy|appendectomy|colectomy|hernia|gastr|bowel|lap chole": "Z48.815",
    r"hysterectomy|prostatectomy|nephrectomy|turp|oophorectomy": "Z48.816",
    r"cataract|eye|ear": "Z48.810",
    r"craniotomy|carpal tunnel": "Z48.811",
    r"lobectomy|thoracotomy|sinus|tonsil": "Z48.813",
    r"skin|graft|excision": "Z48.817",
    r"": "Z48.89",
}


@rule("I.C.21.c.13")
def settle_routine_examinations(encounter: Encounter) -> None:
    """The code follows the patient's age, and whether the examination found something new."""
    exams = encounter.suggested(group("Z00.0 Z00.1 Z01.0 Z01.1 Z01.41"))
    if not exams:
        return
    age = encounter.patient.age
    found = [
        m.mention for m in encounter.find(_ABNORMAL) if m.mention.assertion is Assertion.PRESENT
    ]
    found = [
        each
        for each in found
        if not re.search(r"normal|no ", each.note.text[each.end : each.end + 12])
    ]
    for exam in exams:
        code, why = exam.code, "The code follows the patient's age."
        if age is not None and code in group("Z00.0 Z00.12"):
            newborn = "Z00.110" if age < _FIRST_WEEK else "Z00.111"
            by_age = "Z00.129" if age < ADULT_YEARS else "Z00.00"
            same_age = by_age[:5] == code[:5]
            code = newborn if encounter.patient.is_newborn else code if same_age else by_age
        if found and code in _WITH_FINDINGS:
            code, why = _WITH_FINDINGS[code], "The examination found something abnormal."
        encounter.recode(exam, encounter.profiles[code], why)
    for plain, abnormal in _WITH_FINDINGS.items():
        for exam in (
            encounter.suggested(group(plain)) if encounter.suggested(group(abnormal)) else ()
        ):
            encounter.recode(exam, encounter.profiles[abnormal], "It found something abnormal.")


@rule("I.C.21.c.2")
def add_vaccination(encounter: Encounter) -> None:
    for match in encounter.find(_VACCINES):
        mention, text = match.mention, match.sentence.text.lower()
        if mention.section is Section.BACKGROUND or mention.assertion is Assertion.FAMILY:
            continue
        if _REFUSED.search(text):
            by_parent = re.search(r"parent|mother|father|mom|dad|guardian|caregiver", text)
            code, why = "Z28.82" if by_parent else "Z28.21", "A vaccine was refused."
        elif _GIVEN.search(text) and not _NOT_TODAY.search(text):
            code, why = "Z23", "A vaccine was given at this encounter."
        else:
            continue
        mention.assertion = Assertion.PRESENT
        derived = encounter.derive(encounter.profiles[code], [], why, evidence=[mention])
        for other in match.sentence.findings if code in group("Z28") else ():
            if other.code.code in group("Z28") and (
                stated := encounter.candidates.get(other.code.code)
            ):
                encounter.recode(stated, derived.profile, why)


@rule("I.C.21.c.7")
def add_aftercare(encounter: Encounter) -> None:
    """An injury or a complication that is still coded needs no aftercare code."""
    for match in encounter.find(_AFTERCARE):
        mention = match.mention
        in_its_place = mention.section in (Section.NONE, Section.COMPLAINT, Section.SUMMARY)
        if (
            mention.assertion is not Assertion.PRESENT
            or not in_its_place
            or encounter.suggested(group("S T8 Z47 Z48"))
        ):
            continue
        text = mention.note.text[max(0, mention.start - 150) : mention.end + 150].lower()
        code = next(code for operation, code in _OPERATIONS.items() if re.search(operation, text))
        why = "The encounter is for routine care after an operation."
        encounter.derive(encounter.profiles[code], [], why, required=True, evidence=[mention])
