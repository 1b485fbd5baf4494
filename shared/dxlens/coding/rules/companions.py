"""The second codes that the tabular list asks for: "code first" and "use additional code"."""

from functools import cache

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.thesaurus import thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.picker import asks_for
from dxlens.coding.picking.statement import Statement
from dxlens.coding.rules.causes import scopes_of
from dxlens.coding.rules.general_codes import prefer_specific
from dxlens.terminology.notes import notes_of

# The code already states these conditions, and the second code only adds their type or stage.
_STATED_BY_THE_FIRST = group("I50 L97 N18")
_MANIFESTATIONS = (
    (group("E08.43 E09.43 E10.43 E11.43 E13.43"), "gastroparesis", "K31.84"),
    (group("F01-F03"), "wandering", "Z91.83"),
)


@rule("I.A.13")
def add_required_companions(encounter: Encounter) -> None:
    """Hypertensive kidney disease needs the stage of that disease, even if it is unspecified."""
    for candidate in encounter.in_play():
        for heading in _companions(candidate.code):
            present = encounter.suggested(group(heading[:CATEGORY_LENGTH]))
            if not present:
                picks = encounter.picker.pick(encounter.profiles[heading], all_said(candidate))
                present = [encounter.offer(each.profile, candidate.evidence) for each in picks]
            why = f"The tabular list asks for it beside {candidate.code}."
            for companion in present:
                encounter.require(companion, candidate, why)


@rule("I.A.13")
def code_dementia_as_a_manifestation(encounter: Encounter) -> None:
    """Dementia beside Parkinson's or Alzheimer's disease is F02, after the code for the disease."""
    diseases = [
        each for each in encounter.suggested(group("A81 G10 G2 G3")) if asks_for(each.code, "F02")
    ]
    for dementia in encounter.among(group("F02 F03")) if diseases else ():
        if dementia.withheld and dementia.withheld.by not in diseases:
            continue
        said = all_said(dementia)
        for disease in diseases:
            said |= all_said(disease)
        profile = encounter.picker.pick(encounter.profiles["F02"], said)[0].profile
        why = f"Dementia in {diseases[0].code} is coded as its manifestation."
        if dementia.code in group("F03") or dementia.code == "F02.80":
            dementia = encounter.recode(dementia, profile, why)
        encounter.require(dementia, diseases[0], why)


@rule("I.B.7")
def add_manifestations(encounter: Encounter) -> None:
    """E11.43 says only that an autonomic nerve is affected, and K31.84 says how."""
    for codes, word, code in _MANIFESTATIONS:
        for condition in encounter.suggested(codes):
            if words(word) <= all_said(condition).said:
                why = f"It names the manifestation of {condition.code}."
                encounter.derive(encounter.profiles[code], [condition], why, required=True)


@rule("I.A.13")
def add_venous_ulcers(encounter: Encounter) -> None:
    """I87.2 gives only the cause of a stasis ulcer, and L97 its site and depth."""
    uncoded = not encounter.suggested(group("L97"))
    for cause in encounter.suggested(group("I87.2")) if uncoded else ():
        why = f"It gives the site of the ulcer that {cause.code} causes."
        scopes = [each for each in scopes_of(cause) if each.says("ulcer")]
        with_a_site = [each for each in scopes if not thesaurus().sites.isdisjoint(each.said)]
        for scope in with_a_site or scopes[:1]:
            said = Statement(said=frozenset(scope.said))
            for ulcer in encounter.picker.pick(encounter.profiles["L97.9"], said):
                encounter.derive(ulcer.profile, [cause], why, required=True)
        prefer_specific(encounter, encounter.suggested(group("L97")))


@rule("I.A.13")
def add_associated_symptoms(encounter: Encounter) -> None:
    """ "BPH with retention" is one phrase, and the tabular list wants the retention coded too."""
    for candidate in encounter.suggested(group("D70 N40.1 N40.3")):
        said = all_said(candidate).said
        for line in notes_of(candidate.code).use_additional:
            named = words(" ".join(line.words)) - words("urinary urination bladder")
            if line.prefixes and named <= said and line.prefixes[0] in group("R"):
                why = f"The tabular list asks for it beside {candidate.code}."
                profile = encounter.profiles[line.prefixes[0]]
                symptom = encounter.derive(profile, [candidate], why, required=True)
                prefer_specific(encounter, encounter.suggested(group(symptom.code[:3])))


@cache
def _companions(code: str) -> list[str]:
    """The headings of the conditions that a code states, and that must be coded beside it."""
    notes, found = notes_of(code), []
    for line in (*notes.use_additional, *(notes.code_first if notes.manifestation else ())):
        categories = {prefix[:CATEGORY_LENGTH] for prefix in line.prefixes}
        if (
            not line.conditional
            and len(categories) == 1
            and line.prefixes[0] in _STATED_BY_THE_FIRST
        ):
            found.append(line.prefixes[-1] if line.prefixes[0] in group("L97") else min(categories))
    return found


def all_said(candidate: Candidate) -> Statement:
    """All that is said of it and of what comes with it, as the details of another code."""
    said: frozenset[str] = frozenset()
    denied = said
    for finding in candidate.findings:
        if statement := finding.statement:
            said |= statement.said | statement.accompanying
            denied |= statement.denied
    return Statement(said=said, denied=denied - said)
