"""ICD presumes a link between two conditions that the Index joins by "with"."""

from collections import defaultdict
from functools import cache

from dxlens.api.predictions import Flag
from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, group
from dxlens.coding.details.thesaurus import NO_WORDS, Words, thesaurus
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.findings import Finding
from dxlens.coding.picking.category import Category
from dxlens.coding.picking.entries import Entry
from dxlens.coding.picking.statement import Statement
from dxlens.coding.picking.stating import words_of_finding
from dxlens.coding.profiles import Kind, Profile
from dxlens.coding.rules.causes import DIABETES, has_another_cause, is_diagnosed, is_due_to
from dxlens.coding.rules.general_codes import prefer_specific
from dxlens.coding.rules.same_condition import is_included, stated_of

# A provider must tie these to their complications in so many words (I.C.5.b.3, I.C.1.d.1).
_LINKED_ONLY_IF_STATED = group("A40 A41 F R65 S T")
_CAUSES_OF_DIABETES = group("C25 E22.0 E24 E83.11 E84 K85 K86")
_MOST_PARTS = 12


@rule("I.C.4.a.1")
def keep_to_one_type_of_diabetes(encounter: Encounter) -> None:
    """Diabetes of no stated type is type 2 only where the record states no type at all."""
    stated = encounter.suggested(group("E08 E09 E10 E13"))
    for candidate in encounter.suggested(group("E11")) if stated else ():
        if not any(finding.says("type 2") for finding in candidate.findings):
            category = stated[0].code[:CATEGORY_LENGTH]
            if same := encounter.profiles.find(category + candidate.code[CATEGORY_LENGTH:]):
                why = f"The record states the type of diabetes: {stated[0].code}."
                encounter.recode(candidate, same, why)


@rule("I.C.4.a.6")
def code_secondary_diabetes(encounter: Encounter) -> None:
    """Diabetes that another disease causes is E08, after the code for that disease."""
    for candidate in encounter.suggested(group("E11")):
        same = encounter.profiles.find("E08" + candidate.code[CATEGORY_LENGTH:])
        if same and is_due_to(candidate, _CAUSES_OF_DIABETES):
            encounter.recode(candidate, same, "It is due to another disease.")


@rule("I.A.15")
def link_by_convention(encounter: Encounter) -> None:
    """Diabetes here and a foot ulcer there are a diabetic ulcer, unless it has another cause."""
    conditions = [each for each in encounter.in_play() if _is_stated_condition(each)]
    by_noun: dict[str, list[Candidate]] = defaultdict(list)
    nouns = {each: _nouns(each) for each in conditions}
    for candidate, said in nouns.items():
        for noun in said:
            by_noun[noun].append(candidate)
    words_of = cache(lambda part: words_of_finding(_first_stated(part), encounter.picker))

    @cache
    def listed_under(category: Category) -> dict[Candidate, Words]:
        """The conditions that the category's entries name after "with", and their words."""
        return {
            part: words
            for noun in sorted(by_noun.keys() & category.accompanying)
            for part in by_noun[noun][:_MOST_PARTS]
            if part.profile.category != category.code
            and not (category.code in DIABETES and part.code in DIABETES)
            and (
                words := _words_if_listed(
                    part, nouns[part], words_of(part), category.entries_with(noun)
                )
            )
        }

    for host in conditions:
        if host.withheld or host.code in _LINKED_ONLY_IF_STATED:
            continue
        listed = listed_under(encounter.picker.category(host.code))
        parts = {part: words for part, words in listed.items() if not has_another_cause(part, host)}
        if parts:
            _link(encounter, host, parts)
    prefer_specific(encounter, encounter.suggested(DIABETES))


def _is_stated_condition(candidate: Candidate) -> bool:
    is_condition = candidate.profile.kind is not Kind.CIRCUMSTANCE
    return (
        is_condition
        and is_diagnosed(candidate)
        and any(finding.statement for finding in candidate.findings)
    )


def _first_stated(candidate: Candidate) -> Finding:
    return next(each for each in candidate.findings if each.statement)


def _nouns(candidate: Candidate) -> Words:
    """What its phrases say, less what only places or grades it."""
    known = thesaurus()
    finding = _first_stated(candidate)
    said = {word.stem for word in finding.words if not word.implied and word.stem.isalpha()}
    nouns = frozenset(said) - known.no_nouns
    return nouns - known.sites or nouns


def _words_if_listed(part: Candidate, nouns: Words, said: Words, entries: list[Entry]) -> Words:
    """All the words of a condition that an entry names after "with", and otherwise none."""
    finding = _first_stated(part)
    if finding.is_vague or part.code in group("L02.9"):
        return NO_WORDS
    sites = {word.stem for word in finding.words if not word.implied} & thesaurus().sites
    for entry in entries:
        listed = entry.description.accompanied_by.words
        # A bare "hemorrhage" or "abscess" means one at the host's own site, and no other.
        elsewhere = sites and listed.isdisjoint(thesaurus().sites) and len(listed) == 1
        if listed <= said and nouns <= entry.words and not (elsewhere and part.code[0] != "H"):
            return said | stated_of(part).said
    return NO_WORDS


def _link(encounter: Encounter, host: Candidate, parts: dict[Candidate, Words]) -> None:
    own = stated_of(host)
    statement = own | Statement(accompanying=NO_WORDS.union(*parts.values()))
    picks = encounter.picker.pick(host.profile, statement)
    if host.code in DIABETES:
        # "Other specified complication" is reached only by a condition on its own.
        plain = encounter.profiles[host.code[:CATEGORY_LENGTH]].default
        alone = (Statement(accompanying=words) for words in parts.values())
        picks += [
            picked
            for each in alone
            for picked in encounter.picker.pick(plain, each)
            if picked.profile.code.endswith(".69")
        ]
    for picked in picks:
        gained = picked.used - own.said
        linked = [part for part, words in parts.items() if gained & _nouns(part) & words]
        if picked.profile is not host.profile and linked:
            _combine(encounter, picked.profile, host, linked)
    if host.profile not in (picked.profile for picked in picks):
        combined = encounter.candidates.get(picks[0].profile.code)
        if combined and combined.suggested:
            encounter.withhold(host, "combined", f"{combined.code} includes it.", by=combined)


def _combine(
    encounter: Encounter, profile: Profile, host: Candidate, linked: list[Candidate]
) -> None:
    codes = (host.code, *(part.code for part in linked))
    why = f"ICD presumes that {' and '.join(codes)} are linked, and nothing says otherwise."
    combined = encounter.derive(profile, [host, *linked], why, required=host.code in DIABETES)
    if combined.by_rule:
        combined.flags.append(Flag("combination", f"Combines {' and '.join(codes)}.", codes))
    for part in linked:
        if part.suggested and is_included(part.profile, _nouns(part), profile):
            encounter.withhold(part, "combined", f"{profile.code} includes it.", by=combined)
