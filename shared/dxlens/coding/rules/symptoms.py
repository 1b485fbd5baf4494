"""A symptom that is a usual part of a diagnosis is not coded beside it."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention
from dxlens.nlp.reading import Assertion, Section
from dxlens.terminology.notes import notes_of


@rule("I.B.5", any_version=True)
def withhold_integral_symptoms(encounter: Encounter) -> None:
    for symptom in encounter.in_play():
        if symptom.profile.model_decides or symptom.required:
            continue
        for diagnosis in encounter.suggested(symptom.profile.symptom_of):
            if _explains(diagnosis, symptom, encounter.brief) and not _is_asked_for(
                symptom, diagnosis
            ):
                detail = f"It is a usual part of {diagnosis.code}."
                encounter.withhold(symptom, "integral_symptom", detail, by=diagnosis)
                break


def _explains(diagnosis: Candidate, symptom: Candidate, brief: bool) -> bool:
    """An old diagnosis accounts for no symptom. A suspected one does if a full note ends on it.
    A symptom in a full note's summary yields only to a diagnosis that is there too."""
    if brief:
        return any(mention.assertion is Assertion.PRESENT for mention in diagnosis.evidence)
    anywhere = not symptom.in_summary
    return any(
        mention.assertion <= Assertion.UNCERTAIN
        if _sums_up(mention)
        else anywhere and mention.assertion is Assertion.PRESENT
        for mention in diagnosis.evidence
    )


def _sums_up(mention: Mention) -> bool:
    """A discharge note needs no heading to do so."""
    is_unheaded = mention.section is Section.NONE
    return mention.in_summary or (is_unheaded and mention.note.type == "discharge")


def _is_asked_for(symptom: Candidate, diagnosis: Candidate) -> bool:
    """The tabular list wants some symptoms beside their diagnosis, as it does for N40.1."""
    lines = notes_of(diagnosis.code).use_additional
    return any(symptom.code.startswith(line.prefixes) for line in lines)


@rule("I.C.6.b.1.b")
def add_chronic_pain(encounter: Encounter) -> None:
    """The code for a pain's site does not say that it is chronic, and G89.29 does."""
    for pain in encounter.suggested(group("M25.5 M54 M79.6")):
        chronic = [
            each for each in pain.findings if each.says("chronic") and each.mention in pain.evidence
        ]
        if chronic and not encounter.suggested(group("G89.21 G89.22 G89.28 G89.3 G89.4")):
            why = f"It adds that the pain of {pain.code} is chronic."
            encounter.derive(encounter.profiles["G89.29"], [pain], why)


@rule("I.B.5")
def withhold_biliary_colic(encounter: Encounter) -> None:
    """The Index codes it as a stone in the bile duct, but gallstones account for it."""
    for stones in encounter.suggested(group("K80.0-K80.2"))[:1]:
        for duct in encounter.suggested(group("K80.4 K80.5")):
            if duct.findings and all(words("colic") <= each.stems for each in duct.findings):
                why = f"{stones.code} explains it."
                encounter.withhold(duct, "integral_symptom", why, by=stones)
