"""A cancer's treatment, its receptors, its complications, and when it is over."""

import re

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match, Phrases
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.regexes import regex
from dxlens.coding.rules.causes import is_due_to, scopes_of
from dxlens.coding.rules.neoplasms.sites import PRIMARY
from dxlens.nlp.reading import Assertion, Section

CANCERS = group("C")
_THERAPIES = Phrases(
    {
        "chemotherapy; chemo; folfox; folfiri; folfirinox; r chop; rchop; abvd; epoch; carboplatin;"
        " cisplatin; paclitaxel; docetaxel; gemcitabine; doxorubicin; taxol; pemetrexed": "Z51.11",
        "immunotherapy; pembrolizumab; keytruda; nivolumab; opdivo; atezolizumab; durvalumab;"
        " ipilimumab; cemiplimab": "Z51.12",
        "radiation; radiotherapy; xrt; ebrt; imrt; sbrt": "Z51.0",
        "{chemotherapy|chemo|radiation} {induced|related|oncology|oncologist|teaching}": None,
    }
)
_CAME_FOR = regex(
    r"\b(?:(?:here|in|presents?|present(?:ed|ing)|came|admitted|admission|encounter|visit|returns?|seen|comes?)"
    r"(?: \w+){0,3} for|(?:receiv|start|begin)(?:es|ing|s|ning)? .*\btoday"
    r"|^\W*(?:cycle|c\d+ ?d\d|fraction))\b"
)
_A_SESSION = regex(r"(?: therapy| treatment| infusion)? (?:visit|encounter|today)\b")
_NOT_THE_THERAPY = regex(
    r"\b(?:after|following|post|s/p|since|from|due to|prior to|before"
    r"|consult\w*|discuss\w*|evaluat\w*"
    r"|consider\w*|plan\w*|follow.?up|port|clearance|simulation|completed|last|will|next)\b"
)
_IN_THE_CLEAR = Phrases(
    {
        "no {evidence|sign} of {|active|residual|recurrent} {disease|recurrence}; NED": True,
        "{no|without} {|local|known} recurrence; {cancer|disease} free; survivor; cured": True,
        "psa {|is|remains} undetectable; undetectable psa; no disease since": True,
        "{not|never} {recurred|come back|returned}": True,
        "{in|complete} remission; off {|all} {therapy|treatment}; no further treatment": True,
    }
)
_UNDER_TREATMENT = regex(
    r"\b(?:on|receiving|undergoing|continues?|starts?|scheduled for|awaiting) (?:\w+ ){0,2}"
    r"(?:chemo|radia|immunother|adjuvant|treatment|therapy)"
)
_RECEPTORS = Phrases(
    {"er; pr; her2; her 2; hr; estrogen; progesterone; triple; hormone; tnbc": True}
)
_RESULTS = regex(
    r"((?:\b(?:er|pr|her-?2|hr|estrogen|progesterone|hormone|triple)(?:/neu| receptors?)?"
    r"(?:[ ,/]|and )*)+)(?:is |are |:? ?)[ (-]?(pos\w*|neg\w*|\+|(?<!\s)-(?![a-z]))"
)
_RECEPTOR_CODES = {
    r"\b(er|estrogen)\b": ("Z17.0", "Z17.1"),
    r"\b(pr|progesterone)\b": ("Z17.21", "Z17.22"),
    r"\bher": ("Z17.31", "Z17.32"),
}
_WITH_HER2 = {
    (True, True): "Z17.410",
    (True, False): "Z17.411",
    (False, True): "Z17.420",
    (False, False): "Z17.421",
}


@rule("I.C.2.m")
def count_the_history_of_a_current_cancer(encounter: Encounter) -> None:
    """ "Diagnosed last month" gives the site of the "lung cancer" that the record goes on about."""
    for current in encounter.suggested(PRIMARY):
        if not any(mention.assertion is Assertion.PRESENT for mention in current.mentions):
            continue
        for exact in encounter.suggested(group(current.code[:3])):
            told = [each for each in exact.mentions if each.assertion is Assertion.HISTORICAL]
            if told and current.profile.specificity.is_settled_by(exact.profile.specificity):
                told[0].assertion = Assertion.PRESENT
                encounter.explain(exact, "The record speaks of this cancer as current.")


@rule("I.C.2.m")
def code_eradicated_cancers_as_history(encounter: Encounter) -> None:
    """A primary that is gone, with no treatment under way, is a history."""
    cancers = encounter.suggested(PRIMARY)
    cleared = encounter.find(_IN_THE_CLEAR) if cancers else []
    for cancer in cancers if cleared else ():
        scopes = scopes_of(cancer)
        around = [each for scope in scopes for each in (scope.sentence, *scope.sentences_after())]
        clear = [match.mention for match in cleared if match.sentence in around]
        treated = any(_UNDER_TREATMENT.search(sentence.text.lower()) for sentence in around)
        if clear and not treated and (history := cancer.profile.past_code):
            why = "It has been eradicated, and is no longer treated."
            encounter.recode(cancer, history, why, evidence=clear)


@rule("I.C.2.e.2")
def add_visits_for_therapy(encounter: Encounter) -> None:
    cancers = encounter.suggested(group("C D0 D3 D4"))
    for match in encounter.find(_THERAPIES) if cancers else ():
        if _is_the_reason(match):
            why = "The encounter is for this therapy, so it goes before the cancer."
            therapy = encounter.profiles[match.value]
            encounter.derive(therapy, [], why, required=True, evidence=[match.mention])


def _is_the_reason(therapy: Match[str]) -> bool:
    mention, sentence = therapy.mention, therapy.sentence
    if mention.assertion is not Assertion.PRESENT or mention.section in (
        Section.PLAN,
        Section.BACKGROUND,
    ):
        return False
    text = sentence.text.lower()
    if _A_SESSION.match(mention.note.text, mention.end) and not _NOT_THE_THERAPY.search(text):
        return True
    came = _CAME_FOR.search(text)
    opening = therapy.text.starts[sentence.first]
    before = text[came.start() if came else 0 : mention.start - opening]
    return (
        came is not None
        and came.start() <= mention.start - opening
        and not _NOT_THE_THERAPY.search(before)
    )


@rule("I.C.2")
def add_receptor_status(encounter: Encounter) -> None:
    """The tabular list asks for a breast cancer's receptors."""
    cancers = encounter.suggested(group("C50 D05"))
    sentences = {match.sentence: match for match in encounter.find(_RECEPTORS)} if cancers else {}
    for sentence, match in sentences.items():
        for code in _receptor_codes(sentence.text.lower().replace("tnbc", "triple negative")):
            if not encounter.suggested(
                group(code[:6] if len(code) > len("Z17.0") else "Z17.0 Z17.1")
            ):
                why = f"The tabular list asks for the receptor status beside {cancers[0].code}."
                status = encounter.derive(
                    encounter.profiles[code], [], why, evidence=[match.mention]
                )
                encounter.require(status, cancers[0], why)


def _receptor_codes(text: str) -> list[str]:
    results = [(names, result[0] in "p+") for names, result in _RESULTS.findall(text)]
    if any("triple" in names and not positive for names, positive in results):
        return [_WITH_HER2[False, False]]
    hormones = [positive for names, positive in results if re.search(r"\b(hr|hormone)\b", names)]
    her2 = [positive for names, positive in results if "her" in names]
    if hormones and her2:
        return [_WITH_HER2[hormones[0], her2[0]]]
    return [
        codes[not positive]
        for pattern, codes in _RECEPTOR_CODES.items()
        for names, positive in results
        if re.search(pattern, names)
    ]


@rule("I.C.2.c")
def code_complications_of_cancer(encounter: Encounter) -> None:
    """Anemia, pain, effusion and ascites have codes of their own when a cancer causes them."""
    if not encounter.suggested(CANCERS):
        return
    for codes, own in (("D64.9", "D63.0"), ("J90", "J91.0"), ("R18.8", "R18.0")):
        for each in filter(_is_from_cancer, encounter.suggested(group(codes))):
            encounter.recode(each, encounter.profiles[own], "The cancer causes it.")
    pains = encounter.among(group("G89.29 M25.5 M54 M79.6 M89.8X R07 R10 R52"))
    for pain in filter(_is_from_cancer, pains):
        if pain.assertion is Assertion.PRESENT:
            why = "The pain is due to the cancer."
            encounter.recode(pain, encounter.profiles["G89.3"], why, guideline="I.C.6.b.5")


def _is_from_cancer(candidate: Candidate) -> bool:
    return is_due_to(candidate, CANCERS) or any(
        each.says("malignant") for each in candidate.findings
    )
