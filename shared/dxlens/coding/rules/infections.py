"""Infections: chapter 1."""

import re
from itertools import compress

from dxlens.api.predictions import Step
from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Phrases
from dxlens.coding.details.scope import Scope
from dxlens.coding.details.thesaurus import thesaurus
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.picker import asks_for
from dxlens.coding.picking.statement import Statement
from dxlens.coding.picking.stating import words_of_finding
from dxlens.coding.regexes import regex
from dxlens.coding.rules.causes import scopes_of
from dxlens.coding.rules.same_condition import stated_of
from dxlens.nlp.reading import Assertion

SEPSIS = group("A02.1 A22.7 A26.7 A32.7 A40 A41 A42.7 A54.86 B37.7 O85 P36")
_ORGAN_DYSFUNCTION = group("D65 G62.81 G72.81 G93.4 I21.A1 J80 J96.0 J96.2 J96.9 K72.0 N17")
_CONFIRMED_ONLY = {
    "B20": "I.C.1.a.1",
    "Z21": "I.C.1.a.1",
    "A92.5": "I.C.1.f.1",
    "J09": "I.C.10.c",
    "J10": "I.C.10.c",
    "U07.0": "I.C.10.e",
    "U07.1": "I.C.1.g.1.a",
    "J12.82": "I.C.1.g.1.a",
}
_ORGANISMS = group("B95-B97")
_BLAMED = regex(r"\b(?:the (?:cause|culprit|pathogen)|causative|organism (?:is|was))\b")
_PNEUMONIAS = {"B95.3": "J13", "B96.0": "J15.7", "B96.1": "J15.0"}
_SCREENED_FOR = group("A15 A50-A56 A64 A74.9 B15-B20 B97.4 J09-J11 U07.1 Z21")
_ALL_NEGATIVE = regex(
    r"(?:(?:,|,? and|/) ?[\w-]+(?: [\w-]+)?){1,4} (?:tests|screens|swabs|serologies|pcrs|naats)"
    r"(?: were| are| all| both)* (?:neg|non-?reactive)",
    re.IGNORECASE,
)
_LABORATORY_TEST = r"(?:CBC|CMP|BMP|TSH|ESR|CRP|ANA|RPR|A1c|LFTs|lipids|urinalysis|UA)"
_OTHER_ITEMS = r"(?: [\w-]+(?: [\w-]+)?,)*"
_AFTER_TESTS = regex(rf"(?:\b{_LABORATORY_TEST},{_OTHER_ITEMS} ){{2}}(?:(?:[\w-]+ ){{0,2}}and )?$")
_NEXT_ITEM = regex(r"[,.;\n]| and |$")
_LONGEST_ORDER = 80  # In characters.
_UROSEPSIS = Phrases({"urosepsis; uroseptic; uro sepsis": True})
_HIV_ILLNESS = Phrases({"aids; hiv disease; acquired immunodeficiency syndrome": True})


@rule("I.B.1")
def tell_pneumonia_from_its_organism(encounter: Encounter) -> None:
    """The lexicon reads "Klebsiella pneumonia" and "Klebsiella pneumoniae" as one phrase."""
    for finding in encounter.findings:
        code = _PNEUMONIAS.get(finding.named.code)
        if code and finding.mention.text.lower().endswith("pneumonia"):
            finding.named = encounter.profiles[code]
            finding.codes = [finding.named]
            step = Step(
                "tell_pneumonia_from_its_organism",
                "I.B.1",
                "It is the pneumonia, and not only its organism.",
            )
            finding.steps[finding.named] = step


@rule("I.A.19")
def deny_infections_that_test_negative(encounter: Encounter) -> None:
    """In "HIV and hepatitis C screens negative", the result is that of each test in the list."""
    for candidate in encounter.suggested(_SCREENED_FOR):
        for mention in candidate.mentions:
            if _ALL_NEGATIVE.match(mention.note.text, mention.end):
                mention.assertion = Assertion.NEGATED
                encounter.explain(candidate, "It is in a list of tests that were negative.")


@rule("I.A.19")
def set_aside_ordered_tests(encounter: Encounter) -> None:
    """In "CBC, TSH, HIV and hepatitis C", the infections are the names of tests."""
    for candidate in encounter.suggested(_SCREENED_FOR):
        for mention in candidate.mentions:
            is_listed = _AFTER_TESTS.search(mention.text_before(_LONGEST_ORDER))
            is_present = mention.assertion is Assertion.PRESENT
            if is_present and is_listed and _NEXT_ITEM.match(mention.note.text, mention.end):
                mention.assertion = Assertion.HYPOTHETICAL
                encounter.explain(candidate, "It is in a list of tests.")


@rule("II.H")
def code_only_when_confirmed(encounter: Encounter) -> None:
    """These are the exceptions to the rule that an inpatient's uncertain diagnosis is coded."""
    for candidate in encounter.suggested(group(" ".join(_CONFIRMED_ONLY))):
        if candidate.assertion is not Assertion.UNCERTAIN:
            continue
        guideline = next(
            g for code, g in _CONFIRMED_ONLY.items() if candidate.code.startswith(code)
        )
        if candidate.code in group("J09 J10"):
            said = describe_title(candidate.profile.title).words
            why = "The virus is only suspected, so it is coded as unidentified."
            unidentified = encounter.picker.under("J11", said=said)
            encounter.recode(candidate, unidentified, why, guideline=guideline)
        else:
            encounter.withhold(
                candidate, "uncertain", "It is coded only once confirmed.", guideline
            )


@rule("I.C.1.a.2")
def tell_hiv_status_from_disease(encounter: Encounter) -> None:
    """HIV with no related illness, now or ever, is Z21. Once it has been B20, it stays so."""
    for disease in encounter.suggested(group("B20")):
        said = (
            f.says_nearby(word)
            for f in disease.findings
            for word in ("asymptomatic", "hiv positive")
        )
        ill = (m.mention.assertion <= Assertion.HISTORICAL for m in encounter.find(_HIV_ILLNESS))
        if any(said) and not any(ill):
            why = "The infection is asymptomatic, with no HIV-related illness."
            encounter.recode(disease, encounter.profiles["Z21"], why, guideline="I.C.1.a.2.d")
        else:
            for status in encounter.suggested(group("Z21 R75")):
                encounter.withhold(status, "less_specific", "B20 is more specific.", by=disease)


@rule("I.C.1.d.1.a.ii")
def withhold_urosepsis(encounter: Encounter) -> None:
    """The word has no code. It may mean sepsis, or only an infection of the urine."""
    for match in encounter.find(_UROSEPSIS):
        if match.mention.assertion > Assertion.UNCERTAIN:
            continue
        infection = encounter.candidate(encounter.profiles["N39.0"])
        if all(mention.text.lower().startswith("uro") for mention in infection.evidence):
            infection.add_evidence([match.mention])
            detail = "Urosepsis has no code of its own: ask the clinician what is meant."
            encounter.withhold(infection, "needs_query", detail)


@rule("I.C.1.d.1.b")
def add_severe_sepsis(encounter: Encounter) -> None:
    """Sepsis with an organ failure that the record ties to it is severe."""
    sepsis = encounter.suggested(SEPSIS)
    if not sepsis:
        return
    severe = encounter.suggested(group("R65.2"))
    failures = [each for each in encounter.suggested(_ORGAN_DYSFUNCTION) if _is_septic(each)]
    if failures and not severe:
        why = f"The record ties {failures[0].code} to the sepsis, which makes it severe."
        encounter.derive(encounter.profiles["R65.20"], [sepsis[0], *failures], why, required=True)
    for each in severe:
        encounter.require(each, sepsis[0], "It follows the code for the sepsis.")
    if len(severe) > 1:
        encounter.withhold(severe[0], "less_specific", "R65.21 is more specific.", by=severe[1])
    for each in encounter.suggested(group("R65.1 R78.81")):
        encounter.withhold(each, "combined", f"{sepsis[0].code} includes it.", by=sepsis[0])


def _is_septic(failure: Candidate) -> bool:
    return any(
        scope.says("septic")
        or any(o.stated and o.finding.code.code in SEPSIS for o in scope.others)
        or any(cause.code.code in SEPSIS for cause in scope.causes)
        for scope in scopes_of(failure)
    )


@rule("I.C.1.b")
def tie_organisms_to_infections(encounter: Encounter) -> None:
    """An organism is coded only as the cause of an infection whose own code does not name it."""
    organisms = encounter.suggested(_ORGANISMS)
    in_play = encounter.in_play() if organisms else []
    others = [each for each in in_play if each.code not in _ORGANISMS]
    titles = [describe_title(each.profile.title).words for each in others]
    for organism in organisms:
        name = _name_of(organism)
        naming = list(compress(others, map(name.issubset, titles))) if name else []
        naming += [each for each in others if each.code == _PNEUMONIAS.get(organism.code)]
        beside = {each.code for scope in scopes_of(organism) for each in _named_with(scope)}
        infections = [
            each
            for each in others
            if asks_for(each.code, organism.code)
            or (each.profile in beside and not each.profile.minor)
            if each not in naming
        ]
        if naming and not any(asks_for(each.code, organism.code) for each in infections):
            encounter.withhold(organism, "combined", f"{naming[0].code} includes it.", by=naming[0])
        elif stated := [each for each in infections if each.profile in beside]:
            _tie(encounter, organism, stated[0])
        elif not infections and others:
            encounter.withhold(organism, "incidental", "The record ties it to no infection.")


def _named_with(organism: Scope) -> list[Finding]:
    """The findings of its sentence, or of the one before "H. pylori is the cause"."""
    beside = [other.finding for other in organism.others]
    if not beside and _BLAMED.search(organism.sentence.text.lower()):
        return [each for before in organism.sentences_before() for each in before.findings]
    return beside


def _tie(encounter: Encounter, organism: Candidate, infection: Candidate) -> None:
    """Pneumonia has a code for each common organism. A urinary infection takes a second code."""
    picker, naming = encounter.picker, organism.findings[:1]
    name = frozenset(word for each in naming for word in words_of_finding(each, picker))
    own, name = stated_of(infection), name - thesaurus().no_nouns
    statement = Statement(own.phrase, own.said | name, causes=name)
    start = infection.findings[0].named if infection.findings else infection.profile
    picked = picker.pick(start, statement, statement)[0].profile
    gained = describe_title(picked.title).words - describe_title(infection.profile.title).words
    if not gained.isdisjoint(word.stem for each in naming for word in each.words):
        why = "The record ties its organism to it."
        infection = encounter.recode(infection, picked, why, evidence=organism.evidence)
        if not asks_for(infection.code, organism.code):
            encounter.withhold(organism, "combined", f"{infection.code} includes it.", by=infection)
            return
    encounter.require(organism, infection, f"It names the organism of {infection.code}.")


def _name_of(organism: Candidate) -> frozenset[str]:
    known = thesaurus()
    said = (word.stem for finding in organism.findings[:1] for word in finding.words)
    return frozenset(said) & describe_title(organism.profile.title).words - known.adjectives
