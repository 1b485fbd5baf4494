"""A diagnosis that the record later rules out, or that it only suspected along the way."""

import re
from collections import defaultdict

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.notes import Mention
from dxlens.coding.profiles import Kind
from dxlens.coding.regexes import regex
from dxlens.coding.rules.record.asking import ask
from dxlens.coding.rules.record.passages import discharge_note, passage_of, position
from dxlens.nlp.reading import Assertion, Section

# These say that it never was. A plain "no" may only say that it is over.
_NEVER_WAS_BEFORE = regex(
    r"\b(?:(?:ruled?|ruling|rules) out(?: for)?|exclud(?:ed|es|ing)|(?:is|was|were|are) not"
    r"|(?:does|did) not (?:have|represent|meet(?: \w+)? criteria for)|never had|rather than"
    r"|not (?:consistent with|true|an?)|(?:do|did) not (?:think|believe|feel)(?: \w+){1,4}"
    r"|no longer (?:suspect|think|believe)(?: \w+){0,3}|misdiagnos\w+ (?:as|with)|, not)"
    r"(?: (?:an?|the|acute|true|any))* $"
)
_NEVER_WAS_AFTER = regex(
    r"(?:[^,.;]{0,40}?|,[^.;]{0,80}?,)\b(?:ruled out|excluded|not (?:supported|confirmed"
    r"|borne out)|disproved?n?"
    r"|withdrawn|in error|(?:was|is) (?:wrong|incorrect))"
)
_ONLY_OVER = regex(
    r"\b(?:further|more|longer|recurren\w+|new|residual|ongoing|active|repeat|additional|other"
    r"|worsening|persistent|since|now|remain\w*|resol\w+|cleared|today|again|follow.up)\b"
)
_AT_FIRST = regex(
    r"\b(?:initial(?:ly)?|at first|originally|first)\b[^,]{0,30}?"
    r"\b(?:thought|suspect\w*|concern\w*|felt|presum\w+|believed|mistaken|label+ed|called)\b[^,]*$"
)
_AS_A_CAUSE = regex(r"[ -](?:related|associated|induced|defining)\b", re.IGNORECASE)
_SIDE = regex(r"\b(left|right)\b")
_DENIALS_READ = 4


@rule("III.C", any_version=True)
def withhold_what_is_ruled_out(encounter: Encounter) -> None:
    """The last word counts. Any denial ends a suspicion, but only an outright one a diagnosis."""
    denials: dict[str, list[Finding]] = defaultdict(list)
    for finding in encounter.findings:
        if finding.mention.assertion is Assertion.NEGATED:
            denials[finding.named.code[:CATEGORY_LENGTH]].append(finding)
    for candidate in encounter.in_play() if denials else ():
        if candidate.profile.kind is Kind.SYMPTOM or not candidate.evidence:
            continue
        for denial in _later_denials(encounter, candidate, denials):
            if _overrules(encounter, denial, candidate):
                candidate.add_evidence([denial])
                encounter.withhold(candidate, "negated", "The record later rules it out.")
                break
            if _conflicts(encounter, denial, candidate):
                _ask_whether_it_stands(encounter, candidate, denial)
                break


def _later_denials(
    encounter: Encounter, candidate: Candidate, denials: dict[str, list[Finding]]
) -> list[Mention]:
    names = {finding.named for finding in candidate.findings}
    categories = {code[:CATEGORY_LENGTH] for code in (candidate.code, *(n.code for n in names))}
    if categories.isdisjoint(denials):
        return []
    last = position(_last_affirmed(encounter, candidate))
    later = [
        denial.mention
        for category in sorted(categories)
        for denial in denials.get(category, ())
        if position(denial.mention) > last and _is_about(denial, candidate)
    ]
    return later[-_DENIALS_READ:]


def _last_affirmed(encounter: Encounter, candidate: Candidate) -> Mention:
    """A "rule out" that is copied forward from note to note says nothing new."""
    firm = [each for each in candidate.evidence if each.assertion is not Assertion.UNCERTAIN]
    last = candidate.evidence[-1]
    if last.assertion is Assertion.UNCERTAIN and passage_of(encounter, last).before.endswith(
        ("rule out ", "r/o ")
    ):
        return (firm or candidate.evidence[:1])[-1]
    return last


def _is_about(denial: Finding, candidate: Candidate) -> bool:
    """To deny pneumonia denies each kind of it. To deny one kind leaves the others."""
    named = denial.named
    if _denies_only_a_link(denial):
        return False
    if any(finding.named is named for finding in candidate.findings):
        return not denial.is_vague or candidate.assertion is Assertion.UNCERTAIN
    general = named.default.specificity.is_settled_by(candidate.profile.specificity)
    return general or (candidate.code.startswith(named.code) and not denial.is_vague)


def _denies_only_a_link(denial: Finding) -> bool:
    """ "The neuropathy is not diabetic" and "no HIV-related illness" leave the disease itself."""
    mention = denial.mention
    if _AS_A_CAUSE.match(mention.note.text, mention.end):
        return True
    described = (each for each in denial.sentence.findings if each.first < denial.first)
    is_adjective = mention.text.lower().endswith(("ic", "ive"))
    return any(
        each.mention.assertion is Assertion.PRESENT
        and (is_adjective or (each.scope and each.scope.cause_words and each.code.code[0] != "R"))
        for each in described
    )


def _overrules(encounter: Encounter, denial: Mention, candidate: Candidate) -> bool:
    before, after = passage_of(encounter, denial)
    sides = set(_SIDE.findall(f"{before[-30:]}{denial.text.lower()}{after[:30]}"))
    own = set(_SIDE.findall(candidate.profile.title.lower()))
    if sides and own and sides.isdisjoint(own):
        return False
    outright = bool(_NEVER_WAS_BEFORE.search(before[-60:]) or _NEVER_WAS_AFTER.match(after))
    # A note's list of diagnoses is its last word, even where it stands above the story.
    listed = any(m.note is denial.note and m.section is Section.SUMMARY for m in candidate.evidence)
    if candidate.assertion is Assertion.UNCERTAIN:
        return outright or not listed or (denial.in_summary and not _ONLY_OVER.search(before))
    if listed and not denial.in_summary:
        return False
    is_known = any(each.assertion is Assertion.HISTORICAL for each in candidate.evidence)
    if is_known and _is_qualified(before):
        return False
    if outright:
        return not _ONLY_OVER.search(before[-40:])
    return _is_first_impression(candidate, denial) and not _ONLY_OVER.search(f"{before} {after}")


def _is_first_impression(candidate: Candidate, denial: Mention) -> bool:
    """Only the emergency note names it, and the work-up does not find it."""
    if candidate.profile.chronic or candidate.profile.minor or denial.section is Section.FINDINGS:
        return False
    in_work_up = (
        denial.note.type in ("admission", "consult", "progress") and denial.note.number <= 2
    )
    return in_work_up and all(each.note.type == "emergency" for each in candidate.evidence)


def _is_qualified(before: str) -> bool:
    """To rule out "acute heart failure" leaves the chronic one."""
    return before.endswith(("acute ", "decompensated ", "exacerbation of "))


def _conflicts(encounter: Encounter, denial: Mention, candidate: Candidate) -> bool:
    """One note assesses it, and a later one sums up without it, with no word of its end."""
    if candidate.profile.minor or not candidate.in_summary or not denial.in_summary:
        return False
    if denial.note is candidate.evidence[-1].note:
        return False
    return not _ONLY_OVER.search(" ".join(passage_of(encounter, denial)))


def _ask_whether_it_stands(encounter: Encounter, candidate: Candidate, denial: Mention) -> None:
    question = (
        f"One note records “{candidate.evidence[-1].text}”, and a later one denies it. "
        "What is its status for this encounter?"
    )
    options = ("Confirmed, and still present", "Confirmed, and resolved", "Ruled out")
    ask(encounter, candidate.code, question, options, [candidate.evidence[-1], denial])


@rule("II.H", any_version=True)
def count_uncertainty_at_discharge(encounter: Encounter) -> None:
    """A suspicion is coded only if the discharge note still holds it."""
    discharge = discharge_note(encounter)
    for candidate in encounter.in_play():
        if candidate.assertion is not Assertion.UNCERTAIN:
            continue
        last = candidate.evidence[-1]
        if any(each.assertion is not Assertion.UNCERTAIN for each in candidate.evidence):
            continue
        if discharge and last.note.number < discharge.number:
            if not _is_detail_of_a_final_diagnosis(encounter, candidate, discharge.number):
                detail = "It was suspected during the stay, and the discharge note drops it."
                encounter.withhold(candidate, "uncertain", detail)
        elif not _is_listed(candidate, last) and _AT_FIRST.search(
            passage_of(encounter, last).before
        ):
            encounter.withhold(candidate, "uncertain", "It was suspected only at first.")


def _is_listed(candidate: Candidate, last: Mention) -> bool:
    earlier = candidate.evidence[:-1]
    return any(each.note is last.note and each.section is Section.SUMMARY for each in earlier)


def _is_detail_of_a_final_diagnosis(encounter: Encounter, candidate: Candidate, first: int) -> bool:
    """ "Likely left leg cellulitis" gives the site for the discharge note's "cellulitis"."""
    names = {finding.named for finding in candidate.findings}
    return any(
        finding.named in names and finding.mention.assertion is Assertion.PRESENT
        for text in encounter.texts[first:]
        for finding in text.findings
    )
