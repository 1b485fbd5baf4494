"""Questions for the clinician, where a detail that the record lacks would change a code."""

from functools import cache
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CodeGroup, group
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.picker import Picker
from dxlens.coding.profiles import Kind, Profile
from dxlens.coding.rules.record.asking import ask
from dxlens.nlp.reading import Assertion
from dxlens.terminology.fixed_tables import read_fixed

_SIDES_OF_THE_HEART = group("I44 I45 I50")
_UROSEPSIS = (
    "Sepsis due to a urinary tract infection",
    "Urinary tract infection without sepsis",
    "Urinary tract infection with bacteremia, without sepsis",
)


class Gap(NamedTuple):
    """lacks: what these codes leave unsaid. among: the options, if not their siblings."""

    codes: CodeGroup
    lacks: str
    among: tuple[str, ...]
    inpatient_only: bool


@rule("I.B.2")
def ask_for_missing_details(encounter: Encounter) -> None:
    """Only of conditions that the record deals with, and once for each."""
    asked = {query.code for query in encounter.queries}
    for candidate in encounter.candidates.values():
        if (
            not candidate.suggested
            or candidate.code in asked
            or not _is_dealt_with(encounter, candidate)
        ):
            continue
        for lacks, options in _gaps(encounter, candidate):
            question = f"{_what_is_said(candidate)} Can its {lacks} be specified?"
            ask(encounter, candidate.code, question, options, candidate.evidence)


def _what_is_said(candidate: Candidate) -> str:
    own = [each.mention for each in candidate.findings if each.mention in candidate.evidence]
    if own:
        return f"The record says “{own[-1].text}”."
    return f"The record supports “{candidate.profile.title}”."


def _is_dealt_with(encounter: Encounter, candidate: Candidate) -> bool:
    if not candidate.evidence or candidate.profile.kind is Kind.CIRCUMSTANCE:
        return False
    current = sum(each.assertion <= Assertion.UNCERTAIN for each in candidate.evidence)
    return candidate.principal or candidate.in_summary or encounter.brief or current > 1


def _gaps(encounter: Encounter, candidate: Candidate) -> list[tuple[str, list[str]]]:
    found = []
    if "nspecified" in candidate.profile.title and (sides := _sides(encounter, candidate)):
        found.append(("side", sides))
    for gap in _gaps_of(candidate.profile):
        if encounter.inpatient or not gap.inpatient_only:
            options = _options(encounter, candidate, gap)
            found += [(gap.lacks, options)] if len(options) > 1 else []
    return found


def _sides(encounter: Encounter, candidate: Candidate) -> list[str]:
    """The sides, if the code has a sibling for each and names none itself."""
    profile = candidate.profile
    if any(side in profile.title.lower() for side in ("left", "right", "bilateral")):
        return []
    if candidate.code in _SIDES_OF_THE_HEART or (profile.minor and not candidate.principal):
        return []
    return ["Right", "Left", "Both sides"] if _has_sides(encounter.picker, profile) else []


@cache
def _has_sides(picker: Picker, profile: Profile) -> bool:
    said = describe_title(profile.title).words
    return picker.category(profile.code).has_sides and all(
        side in picker.under(profile.code, side, said).title.lower() for side in ("right", "left")
    )


def _options(encounter: Encounter, candidate: Candidate, gap: Gap) -> list[str]:
    picker = encounter.picker
    if gap.among:
        nodes = [node for code in gap.among for node in picker.category(code).nodes_under(code)[:1]]
    elif (own := picker.node(candidate.profile)) and own.parent:
        under = own.category.nodes_under(own.parent.code)
        nodes = [each for each in under if each.parent is own.parent and each is not own]
    else:
        nodes = []
    profiles = [encounter.profiles[node.code] for node in nodes]
    return [each.title for each in profiles if each is not candidate.profile]


@cache
def _gaps_of(profile: Profile) -> tuple[Gap, ...]:
    return tuple(gap for gap in _table() if profile.code in gap.codes)


@cache
def _table() -> list[Gap]:
    return [
        Gap(
            group(row["codes"]),
            row["lacks"],
            group(row["options"]).prefixes,
            row["setting"] == "inpatient",
        )
        for row in read_fixed("queries.tsv")
    ]


@rule("I.C.1.d.1.a.ii")
def ask_what_urosepsis_means(encounter: Encounter) -> None:
    """There is nothing to ask once a note says "sepsis"."""
    for candidate in encounter.among(group("N39.0")):
        said = [each for each in candidate.evidence if each.text.lower().startswith("uro")]
        if said and not encounter.suggested(group("A40 A41")):
            question = f"“{said[0].text}” has more than one meaning. Which condition is meant?"
            ask(encounter, candidate.code, question, _UROSEPSIS, said)


@rule("Appendix I")
def ask_about_onset(encounter: Encounter) -> None:
    for candidate in encounter.candidates.values():
        if candidate.poa == "U" and candidate.evidence:
            question = f"Was “{candidate.evidence[0].text}” present at the time of admission?"
            options = ("Present on admission", "Not present on admission")
            ask(encounter, candidate.code, question, options, candidate.evidence)
