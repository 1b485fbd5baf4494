"""A general code gives way to one that says more."""

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.episodes import INITIAL
from dxlens.coding.picking.statement import Statement, joined
from dxlens.coding.regexes import regex

_SERONEGATIVE = regex(r"(?i)sero.?neg|\b(?:rf|rheumatoid factor)\b")


@rule("I.B.2", any_version=True)
def prefer_specific_codes(encounter: Encounter) -> None:
    prefer_specific(encounter, encounter.in_play())


@rule("I.A.9.b")
def presume_no_serology(encounter: Encounter) -> None:
    """Unlike "without complications", "without rheumatoid factor" is a finding and no default."""
    for candidate in encounter.suggested(group("M06.0")):
        told = (finding.sentence.text for finding in candidate.findings)
        if candidate.findings and not any(map(_SERONEGATIVE.search, told)):
            why = "The record does not call it seronegative."
            encounter.recode(candidate, encounter.profiles["M06.9"], why)


def prefer_specific(encounter: Encounter, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        for other in encounter.suggested(candidate.profile.rivals):
            if other is not candidate and _refines(other, candidate):
                give_way(encounter, candidate, _admitting(encounter, other, candidate))
                break


def _admitting(encounter: Encounter, specific: Candidate, general: Candidate) -> Candidate:
    """Retinopathy "without macular edema" cannot stand for macular edema, but its sibling can."""
    if not (encounter.is_icd10 and specific.findings and general.findings):
        return specific
    picker, own = encounter.picker, describe_title(specific.profile.title)
    stated = general.findings[0].stems
    if general.profile.category == specific.profile.category or stated <= own.words:
        return specific
    if any(each.scope and stated <= each.scope.denied.keys() for each in specific.findings):
        return specific
    statement = Statement(said=own.claims.words, accompanying=stated)
    sibling = picker.pick(specific.profile, statement)[0].profile
    if not stated <= describe_title(sibling.title).words:
        return specific
    why = f"The record also states {general.code}."
    return encounter.recode(specific, sibling, why, evidence=general.evidence)


@rule("I.B.2")
def settle_headings(encounter: Encounter) -> None:
    """A heading cannot be billed. It becomes a code under it that needs no more words, if any."""
    for heading in encounter.in_play():
        if heading.profile.billable is not False or heading.profile.billed_notes:
            continue
        statements = [each.statement for each in heading.findings if each.statement]
        said = Statement(said=describe_title(heading.profile.title).words | words("injury initial"))
        said = joined([said, *statements])
        nodes = encounter.picker.category(heading.code).nodes_under(heading.code)
        under = (n.code for n in nodes if n.is_leaf)
        profiles = (encounter.picker.in_episode(code, INITIAL) for code in under)
        fits = next((p for p in profiles if p and not encounter.picker.unstated(said, p)), None)
        if fits:
            encounter.recode(heading, fits, "It is the one billable code that needs no more words.")
        elif not heading.profile.replacements:
            encounter.withhold(heading, "catch_all", "Too vague to bill: it is only a heading.")


def give_way(encounter: Encounter, general: Candidate, specific: Candidate) -> None:
    if general.profile.replacements:
        encounter.withhold(general, "retired", general.profile.flags[0].message, by=specific)
    else:
        encounter.withhold(
            general, "less_specific", f"{specific.code} is more specific.", by=specific
        )


def _refines(other: Candidate, candidate: Candidate) -> bool:
    profile = candidate.profile
    if profile.specificity.is_opposite(other.profile.specificity):
        return False
    if other.code in profile.gives_way_if_unstated:
        # "Diabetes" names a heading, and means type 2 only for want of anything else.
        return not candidate.is_named_exactly
    return other.profile is not profile.stands_under and (
        other.code in profile.gives_way_to
        or other.profile.stands_under is profile
        or profile.specificity.is_settled_by(other.profile.specificity)
    )
