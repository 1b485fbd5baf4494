"""The mother's codes: chapter 15, the weeks of gestation, and the outcome of delivery."""

import re
from functools import cache

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CodeGroup, group
from dxlens.coding.details.thesaurus import NO_WORDS, Words, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.profiles import Profile
from dxlens.coding.regexes import regex
from dxlens.coding.rules.causes import scopes_of
from dxlens.coding.rules.obstetrics.gestation import (
    DELIVERED,
    POSTPARTUM,
    POSTPARTUM_VISIT,
    PRENATAL_VISIT,
    TERM_WEEKS,
    TRIMESTERS,
    Gestation,
    gestation_of,
)
from dxlens.nlp.reading import Assertion
from dxlens.terminology.fixed_tables import read_fixed

_OBSTETRIC = group("O")
_LOSSES = group("O00-O08")
_STAGES = "complicating pregnancy childbirth puerperium first second third trimester"
_FIRST_CODED_WEEK, _LAST_CODED_WEEK = 8, 42
_COMPLICATED = regex(r"(?<!no )\b(?:tear|lacerat|dystocia|hemorrhag|vacuum|forceps|twin|breech)")
_SHORTHAND = {"OA": "occiput anterior", "OP": "occiput posterior", "AF": "amniotic fluid"}
_CESAREAN = regex(r"ces|caes|section|ltcs", re.IGNORECASE)


@rule("I.C.15.a")
def code_the_pregnancy(encounter: Encounter) -> None:
    """Chapter 15's codes come first, and say how far along the pregnancy is."""
    gestation = gestation_of(encounter)
    if gestation is None or encounter.suggested(_LOSSES):
        return
    _withhold_obstetric_shorthand(encounter)
    for candidate in encounter.suggested(group("P Z38")) if encounter.patient.age else ():
        encounter.withhold(candidate, "family", "It belongs on the baby's record.", "I.C.16.a.1")
    _add_obstetric_codes(encounter, gestation)
    for candidate in encounter.suggested(_OBSTETRIC):
        staged = _at_stage(encounter, candidate.profile, gestation)
        why = f"The patient is {_stage_in_words(gestation)}."
        encounter.recode(candidate, staged, why, guideline="I.C.15.a.3")
    if gestation.delivered:
        _add_outcome_of_delivery(encounter, gestation)
    else:
        _add_routine_care(encounter, gestation)
    _add_weeks(encounter, gestation)
    for other in encounter.suggested(group("O Z34"))[:1]:
        for state in encounter.suggested(group("Z33.1 Z32.01")):
            encounter.withhold(state, "less_specific", f"{other.code} is more specific.", by=other)


def _withhold_obstetric_shorthand(encounter: Encounter) -> None:
    for candidate in encounter.in_play():
        written = {mention.text for mention in candidate.evidence}
        if len(written) == 1 and (meaning := _SHORTHAND.get(written.pop())):
            encounter.withhold(candidate, "no_anchor", f"In an obstetric note, it means {meaning}.")


def _add_obstetric_codes(encounter: Encounter, gestation: Gestation) -> None:
    """Any condition complicates a pregnancy, unless the provider says that it does not."""
    for condition in encounter.in_play():
        row = next((row for codes, row in _obstetric_codes() if condition.code in codes), None)
        if row is None or not row["obstetric"] or not condition.evidence:
            continue
        if gestation.postpartum and not encounter.inpatient and not _is_near(condition, gestation):
            continue
        heading = row["obstetric"]
        if condition.code == "I10":
            heading = _hypertension(encounter, condition)
        elif heading in group("O91") and words("lactation") <= _said_of(condition):
            heading += "3"
        profile = _at_stage(encounter, encounter.profiles[heading], gestation)
        why = (
            f"{condition.code} is coded from chapter 15 while the patient is "
            f"{_stage_in_words(gestation)}."
        )
        if row["also"]:
            encounter.derive(profile, [condition], why, required=True, guideline="I.C.15.c")
        else:
            encounter.recode(condition, profile, why)


def _hypertension(encounter: Encounter, hypertension: Candidate) -> str:
    if stated := encounter.suggested(group("O10-O14")):
        return stated[0].code
    said = _said_of(hypertension)
    if words("essential") <= said:
        return "O10.0"
    in_history = hypertension.assertion is Assertion.HISTORICAL
    return "O10.9" if in_history or said & words("chronic preexisting longstanding") else "O16"


def _is_near(condition: Candidate, gestation: Gestation) -> bool:
    sentences = {match.sentence for match in gestation.cues.get(POSTPARTUM, ())}
    return any(scope.sentence in sentences for scope in scopes_of(condition))


def _at_stage(encounter: Encounter, profile: Profile, gestation: Gestation) -> Profile:
    """The sibling for childbirth, the puerperium or the trimester, the first that there is."""
    if profile.code in group("O47") and gestation.weeks:
        profile = encounter.profiles["O47.0" if gestation.weeks.completed < TERM_WEEKS else "O47.1"]
    stages, own = words(_STAGES), encounter.picker.node(profile)
    if own is None:
        return profile
    leaves = [node for node in own.category.nodes_under(own.category.code) if node.is_leaf]
    if own.is_leaf:
        siblings = [
            each for each in leaves if each.title.words - stages == own.title.words - stages
        ]
    else:
        siblings = [each for each in leaves if each.code.startswith(own.code)]
    if own.is_leaf and words("lactation") <= own.title.words:
        return profile
    for stage in _stages(gestation):
        wanted, lenient = words(stage), words("complicating pregnancy")
        if fits := [
            each for each in siblings if each.title.words & stages - lenient == wanted - lenient
        ]:
            least = min(fits, key=lambda each: (len(each.title.words - stages), each.is_other))
            return encounter.profiles[least.code]
    return profile.default


def _stages(gestation: Gestation) -> list[str]:
    if gestation.postpartum:
        return ["puerperium"]
    in_pregnancy = [f"pregnancy {gestation.trimester}", "pregnancy"]
    return ["childbirth", *in_pregnancy] if gestation.delivered else in_pregnancy


def _stage_in_words(gestation: Gestation) -> str:
    if gestation.delivered or gestation.postpartum:
        return "giving birth in this stay" if gestation.delivered else "in the puerperium"
    return f"in her {gestation.trimester}" if gestation.trimester else "pregnant"


def _said_of(candidate: Candidate) -> Words:
    return NO_WORDS.union(*(scope.said for scope in scopes_of(candidate)))


def _add_outcome_of_delivery(encounter: Encounter, gestation: Gestation) -> None:
    cues = gestation.cues[DELIVERED]
    told = " ".join(match.sentence.text for match in cues).lower()
    twins, stillborn = "twin" in told, "stillb" in told or encounter.suggested(group("O36.4"))
    outcome = ("Z37.4" if stillborn else "Z37.2") if twins else "Z37.1" if stillborn else "Z37.0"
    evidence = [match.mention for match in cues]
    if not encounter.suggested(group("Z37")):
        why = "Every delivery has a code for its outcome."
        encounter.derive(
            encounter.profiles[outcome],
            [],
            why,
            required=True,
            evidence=evidence,
            guideline="I.C.15.b.5",
        )
    plain = encounter.suggested(group("O80 O82"))
    others = [each for each in encounter.suggested(_OBSTETRIC) if each not in plain]
    for each in plain if others else ():
        detail = f"It is only for a delivery with no complication, and {others[0].code} is one."
        encounter.withhold(each, "less_specific", detail, "I.C.15.n.1", by=others[0])
    preterm = gestation.weeks and gestation.weeks.completed < TERM_WEEKS
    if not (plain or others or preterm or _COMPLICATED.search(told)):
        code = "O82" if any(_CESAREAN.search(mention.text) for mention in evidence) else "O80"
        why = "The record gives the delivery no complication or indication."
        encounter.derive(
            encounter.profiles[code],
            [],
            why,
            required=True,
            evidence=evidence,
            guideline="I.C.15.n.1",
        )


def _add_routine_care(encounter: Encounter, gestation: Gestation) -> None:
    routine = encounter.suggested(group("Z34"))
    complications = encounter.suggested(_OBSTETRIC)
    for each in routine if complications else ():
        detail = f"The pregnancy is not a normal one: {complications[0].code}."
        encounter.withhold(each, "less_specific", detail, "I.C.15.b.1", by=complications[0])
    if POSTPARTUM_VISIT in gestation.cues and not complications:
        evidence = [match.mention for match in gestation.cues[POSTPARTUM_VISIT]]
        why = "It is a routine visit after delivery."
        encounter.derive(encounter.profiles["Z39.2"], [], why, required=True, evidence=evidence)
    if complications or gestation.postpartum or not (routine or PRENATAL_VISIT in gestation.cues):
        return
    told = " ".join(note.text[:500] for note in encounter.notes).lower()
    # A stated count of pregnancies stands, as "her first pregnancy" may be an earlier one.
    said_first = re.search(r"first (?:pregnancy|baby)|primigravid", told)
    first = gestation.gravida == 1 if gestation.gravida else said_first
    later = gestation.gravida or re.search(
        r"(?:second|third|fourth) (?:pregnancy|baby)|multigravid", told
    )
    heading = "Z34.0" if first else "Z34.8" if later else "Z34.9"
    # The picker cannot tell the "first" of "first pregnancy" from that of "first trimester".
    profile = encounter.profiles[f"{heading}{('', *TRIMESTERS).index(gestation.trimester)}"]
    why = "It is a routine prenatal visit, with no complication."
    visit = encounter.derive(
        profile, [], why, required=True, evidence=gestation.evidence, guideline="I.C.15.b.1"
    )
    for each in routine:
        encounter.recode(each, visit.profile, why)


def _add_weeks(encounter: Encounter, gestation: Gestation) -> None:
    obstetric = encounter.suggested(group("O Z34"))
    if not gestation.weeks or not obstetric:
        return
    count, mention = gestation.weeks
    code = (
        "Z3A.01"
        if count < _FIRST_CODED_WEEK
        else "Z3A.49"
        if count > _LAST_CODED_WEEK
        else f"Z3A.{count:02}"
    )
    why = "It gives the completed weeks of gestation."
    weeks = encounter.derive(
        encounter.profiles[code],
        [],
        why,
        required=True,
        evidence=[mention],
        guideline="I.C.21.c.11",
    )
    for other in encounter.suggested(group("Z3A")):
        encounter.recode(other, weeks.profile, why)


@cache
def _obstetric_codes() -> list[tuple[CodeGroup, dict[str, str]]]:
    return [(group(row["codes"]), row) for row in read_fixed("obstetric_codes.tsv")]
