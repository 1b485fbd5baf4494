"""One condition gets one code, however many mentions and phrases describe it."""

from collections import defaultdict
from itertools import combinations

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus, words
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.picking.episodes import episode_of
from dxlens.coding.picking.picker import asks_for
from dxlens.coding.picking.statement import Statement
from dxlens.coding.profiles import Profile
from dxlens.coding.rules.general_codes import give_way
from dxlens.nlp.reading import Section

# More codes than this in one category are a list of different conditions.
_MOST_MERGED = 6


@rule("I.B.2")
def merge_details(encounter: Encounter) -> None:
    """ "Systolic heart failure" here and "acute heart failure" there are one diagnosis."""
    by_category: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in encounter.in_play():
        if candidate.findings:
            by_category[candidate.code[:CATEGORY_LENGTH]].append(candidate)
    for siblings in by_category.values():
        for one, other in combinations(siblings if len(siblings) <= _MOST_MERGED else (), 2):
            one, other = one.successor, other.successor
            if one is not other and (merged := _code_for_both(encounter, one, other)):
                _merge(encounter, one, other, merged)


def _code_for_both(encounter: Encounter, one: Candidate, other: Candidate) -> Profile | None:
    # A category of "other" diseases is a mixed bag: Raynaud's is no kind of I73.9.
    category = encounter.profiles[one.code[:CATEGORY_LENGTH]]
    if category.title.startswith("Other") and one.code[:5] != other.code[:5]:
        return None
    if _are_two_sites(one, other):
        return None
    # "Acute heart failure" has no code that says acute, but its sibling's code may.
    phrases = (f.statement.phrase for f in one.findings + other.findings if f.statement)
    graded = NO_WORDS.union(*phrases) & thesaurus().on_an_axis
    both = stated_of(one) | stated_of(other) | Statement(said=graded)
    # "Initial" is only presumed, so any later episode that a mention states comes first.
    episode = "".join(sorted({episode_of(one.code), episode_of(other.code)}, reverse=True))
    picks = [
        encounter.picker.pick(each.profile, both.named_by(stated_of(each).phrase), None, episode)
        for each in (one, other)
    ]
    codes = {picked.profile for found in picks for picked in found}
    if codes <= {one.profile, other.profile} and _are_distinct(one.profile, other.profile):
        return None
    return codes.pop() if len(codes) == 1 else None


def _are_distinct(one: Profile, other: Profile) -> bool:
    """Two full codes that each name what the other does not, as vertigo and Ménière's do."""
    if one.specificity.is_opposite(other.specificity):
        return True
    if one.specificity.vagueness or other.specificity.vagueness or one.code[:5] == other.code[:5]:
        return False
    known, titles = thesaurus(), [describe_title(each.title) for each in (one, other)]
    return all(
        mine.needs.outright - known.no_nouns - theirs.words
        for mine, theirs in (titles, reversed(titles))
    )


def _are_two_sites(one: Candidate, other: Candidate) -> bool:
    return any(
        finding.scope and finding.scope.further_sites and other.profile in finding.codes
        for finding in one.findings
    )


def stated_of(candidate: Candidate) -> Statement:
    """What the note says of it that its code says too."""
    title = describe_title(candidate.profile.title).words
    phrase = said = NO_WORDS
    for finding in candidate.findings:
        if statement := finding.statement:
            phrase |= statement.phrase & title
            said |= statement.stated & title
    return Statement(phrase, said)


def _merge(encounter: Encounter, one: Candidate, other: Candidate, merged: Profile) -> None:
    for less, more in ((one, other), (other, one)):
        if merged is more.profile:
            give_way(encounter, less, more)
            return
    why = f"The record describes one condition as both {one.code} and {other.code}."
    encounter.recode(one, merged, why)
    encounter.recode(other, merged, why)


@rule("I.B.13")
def join_the_two_sides(encounter: Encounter) -> None:
    """A condition that is assessed on the right and on the left has ICD's code for both sides."""
    by_title: dict[tuple[str, Words], Candidate] = {}
    for candidate in encounter.in_play():
        if candidate.profile.specificity.side not in ("left", "right"):
            continue
        unsided = describe_title(candidate.profile.title).words - thesaurus().sides
        other = by_title.setdefault((candidate.profile.category, unsided), candidate)
        is_opposite = other.profile.specificity.is_opposite(candidate.profile.specificity)
        if not is_opposite or not _are_stated_together(encounter, other, candidate):
            continue
        both = Statement(said=unsided | words("bilateral"))
        picked = encounter.picker.pick(candidate.profile, both)
        if len(picked) == 1 and words("bilateral") <= picked[0].covers:
            why = f"The record gives it on both sides, as {other.code} and {candidate.code}."
            encounter.recode(other, picked[0].profile, why)
            encounter.recode(candidate, picked[0].profile, why)


def _are_stated_together(encounter: Encounter, one: Candidate, other: Candidate) -> bool:
    """In one sentence or one assessment. Further apart, one of the sides may be a slip."""

    def places(candidate: Candidate) -> set[object]:
        return {
            finding.note_text
            if encounter.brief or finding.mention.section is Section.SUMMARY
            else finding.sentence
            for finding in candidate.findings
            if finding.mention in candidate.evidence
        }

    return not places(one).isdisjoint(places(other))


@rule("I.B.9")
def withhold_included_conditions(encounter: Encounter) -> None:
    """The code for an ulcer with hemorrhage needs no second code for the hemorrhage."""
    for candidate in encounter.in_play():
        for included in (each for finding in candidate.findings for each in finding.includes):
            part = encounter.candidates.get(included.code.code)
            if candidate.withheld or part is None or part.withheld or part is candidate:
                continue
            nouns = frozenset(word.stem for word in included.words if not word.implied)
            if is_included(part.profile, nouns, candidate.profile):
                candidate.rests_on.append(part)
                candidate.add_evidence([included.mention])
                encounter.withhold(part, "combined", f"{candidate.code} includes it.", by=candidate)


def is_included(part: Profile, nouns: Words, whole: Profile) -> bool:
    if asks_for(whole.code, part.code):
        return False
    if whole.code in part.excludes1:
        return True
    known, title = thesaurus(), describe_title(whole.title).words
    claims = describe_title(part.title).claims
    if part.category == whole.category:
        return claims.are_met(title)
    return nouns - known.no_nouns <= title or claims.are_met(title)
