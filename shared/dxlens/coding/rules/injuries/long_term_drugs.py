"""The Z79 codes, for drugs that the patient takes for the long term."""

from collections import defaultdict
from enum import Enum, auto

from dxlens.coding.code_groups import group
from dxlens.coding.details.phrases import Match
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.notes import Mention
from dxlens.coding.rules.injuries.drugs import Drug, is_next_in_list, medicines_in
from dxlens.coding.rules.injuries.passages import after, as_present, before, pattern
from dxlens.nlp.reading import Assertion, Section

# These are mostly given for days, so the note must say that this time it is for longer.
_MOSTLY_BRIEF = group("Z79.1 Z79.2 Z79.3 Z79.52 Z79.891")
_DIABETES_DRUGS = group("Z79.4 Z79.84 Z79.85")
# What may stand between a cue and its drug.
_FILLER = r"""(?: (?:her|his|the|a|an|of|on|with|home|current|both|oral|daily|weekly|nightly|monthly
    |bedtime|low.dose|high.dose|dual|chronic|long.term|lifelong|maintenance|suppressive|taking
    |prophylactic|prescribed|injectable|subcutaneous|therapeutic|[\d.]+|mg|units?|dose|use))*:?$"""
# _TAKES, _STOPS and _NOT_TAKING come before the drug. _TAKEN and _STOPPED come after it.
_TAKES = pattern(
    rf"""(?:on|takes?|taking|uses?|using|continues?|continued|continuing|cont|refill(?:ed)?|resumed?
    |increased?|decreased?|titrated?|renew(?:ed)?|long.term|chronic|lifelong|daily|home|maintenance
    |(?:managed|controlled|treated|maintained|anticoagulated|compliant|adherent) (?:with|by|to)
    |requir(?:es|ing)|(?:medications?|meds|regimen)(?: includes?| are| is)?|remains on
    |(?:switched|changed|transitioned) (?:from \w+ )?to){_FILLER}"""
)
_TAKEN = pattern(
    r"""^\W*(?:therapy|use\b|dependent|requiring|treated|controlled|prophylaxis|suppression
    |(?:was |is |will be )?continued|(?:[\d.]+ ?(?:mg|units?) )?(?:daily|weekly|nightly))"""
)
_LASTING = pattern(
    r"""long.term|chronic(?:ally)?\b(?! (?:obstr|kidney|pain|low|back|bronch|sinus))|lifelong
    |indefinite|maintenance|suppressi|for (?:\w+ ){0,3}(?:years|months)|(?<=[- ])dependent
    |pain (?:contract|agreement)"""
)
_DAILY = pattern(r"daily|every day|each morning")
_STOPS = pattern(
    rf"""(?:stop(?:ped|ping|s)?|discontinu\w+|d/c'?e?d?|dc'?d|off|no longer|quit|completed|finished
    |(?:used to|previously|formerly)(?: be| take| taken| was| treated)?|prior|previous|former
    |(?:switch|chang|transition)\w+ from|weaned from|instead of){_FILLER}"""
)
_STOPPED = pattern(
    r"""^\W*(?:[\d.]+ ?mg |therapy |use )?(?:(?:which|that|but|it|this|was|were|is|has|had|been|now
    |since|will|be|being|then|recently)\W+)*(?:stopped|discontinued|d/c|dc'?d|completed|in the past
    |previously|until|for \w+ \w+,? (?:and )?then|(?:switched|changed) to|(?:\w+ )?years ago)"""
)
_NOT_TAKING = pattern(
    rf"""(?:not|never|no|without|n't|declin\w+|refus\w+|avoid\w*|consider\w*|discuss\w*|if|may
    |might|start\w*|begin|began|initiat\w+|placed|put|given|received|trial|course|bridg\w+
    |allerg\w+|intoleran\w+|candidate|need|hold\w*|held)(?: (?:currently|yet|be|been|to|for
    |want|need|requir\w+|take|use|go|going|him|starting))*{_FILLER}"""
)
_BRIEF = pattern(
    r"""(?:x|for) ?(?:\w+ ){0,2}?(?:\d+ ?)?(?:days?|d|weeks?|doses?)\b|taper|burst|dose ?pa[ck]
    |prn\b|as needed|drip|gtt|sliding|one.time|single dose|allerg|(?:dvt|vte) p|course|temporar
    |short.term|(?:while |during (?:the |this |her |his )?)(?:in|hosp|admi|stay)
    |in (?:the )?(?:hospital|ed|icu)\b|cream|ointment|drops|nasal|topical"""
)
_BRIEF_BEFORE = pattern(r"(?:sliding.scale|iv|intravenous|correction\w*|prn|stress.dose|topical)$")
# In characters.
_BRIEF_REACH, _CUE_REACH = 45, 70


class Use(Enum):
    TAKEN = auto()
    STOPPED = auto()
    UNSAID = auto()


@rule("I.C.21.c.3")
def add_long_term_drugs(encounter: Encounter) -> None:
    """A drug counts unless the last thing said of it is that it was stopped."""
    taken: dict[str, dict[str, list[Mention]]] = defaultdict(dict)
    named = medicines_in(encounter)
    use = Use.UNSAID
    for at, match in enumerate(named):
        listed = use if at and is_next_in_list(named[at - 1], match) else Use.UNSAID
        following = named[at + 1] if at + 1 < len(named) else None
        has_code = match.value.long_term
        if not has_code and not (following and following.sentence is match.sentence):
            continue
        use = _use_of(match, listed)
        name = match.mention.text.lower()
        if has_code and use is Use.STOPPED:
            taken[has_code].pop(name, None)
        elif has_code and use is Use.TAKEN and _is_for_long(match):
            taken[has_code].setdefault(name, []).append(as_present(match.mention))
    for code, by_name in taken.items():
        mentions = [mention for each in by_name.values() for mention in each]
        profile = encounter.profiles.find(code)
        if profile and mentions:
            why = f"The patient takes “{mentions[0].text}” for the long term."
            required = encounter.inpatient and code in _DIABETES_DRUGS
            encounter.derive(profile, [], why, evidence=mentions, required=required)
        elif (stated := encounter.candidates.get(code)) and stated.suggested:
            encounter.withhold(stated, "historical", "The drug has been stopped.")


@rule("I.C.4.a.3")
def tie_drugs_to_diabetes(encounter: Encounter) -> None:
    """Type 1 diabetes implies its insulin, and a code for gestational diabetes names its drugs.
    Every other kind asks for the code of insulin."""
    for drug in encounter.suggested(_DIABETES_DRUGS):
        implying = "E10 O24.0 O24.4" if drug.code == "Z79.4" else "O24.4"
        for diabetes in encounter.suggested(group(implying))[:1]:
            encounter.withhold(drug, "combined", f"{diabetes.code} implies it.", by=diabetes)
    # Coders of office visits mostly omit the other drugs, so the decision weighs those.
    for drug in encounter.suggested(group("Z79.4")):
        for diabetes in encounter.suggested(group("E08 E09 E11 E13"))[:1]:
            encounter.require(
                drug, diabetes, f"The tabular list asks for it beside {diabetes.code}."
            )


def _use_of(match: Match[Drug], listed: Use) -> Use:
    """`listed` is what is said of the drug before it in the same list."""
    earlier, mention = before(match)[-_CUE_REACH:], match.mention
    if mention.assertion is Assertion.FAMILY:
        return Use.UNSAID
    if _STOPS.search(earlier) or _STOPPED.search(after(match).lstrip(" ,(-:")):
        return Use.STOPPED
    if _NOT_TAKING.search(earlier) or mention.assertion is Assertion.HYPOTHETICAL:
        return Use.UNSAID
    if _TAKES.search(earlier):
        return Use.TAKEN
    if listed is not Use.UNSAID or mention.assertion is not Assertion.PRESENT:
        return listed
    stated = mention.section is Section.MEDICATIONS or _TAKEN.search(after(match).lstrip(" -"))
    return Use.TAKEN if stated else Use.UNSAID


def _is_for_long(match: Match[Drug]) -> bool:
    drug, earlier = match.value, before(match)[-_BRIEF_REACH:]
    later = after(match)[:_BRIEF_REACH]
    if _LASTING.search(f"{earlier[-30:]} {later}"):
        return True
    if _BRIEF.search(later.partition(",")[0]) or _BRIEF_BEFORE.search(earlier):
        return False
    at_home = match.mention.section is Section.MEDICATIONS
    if drug.long_term == "Z79.52" and (at_home or _DAILY.search(f"{earlier[-12:]} {later}")):
        return True
    return drug.long_term not in _MOSTLY_BRIEF and drug.kind != "injected anticoagulant"
