"""A later note restates a diagnosis: with another stage, type or side, or more exactly."""

from itertools import permutations

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CATEGORY_LENGTH, CodeGroup, group
from dxlens.coding.details.thesaurus import thesaurus
from dxlens.coding.encounter import Encounter, rule
from dxlens.coding.picking.descriptions import describe_title
from dxlens.coding.regexes import regex
from dxlens.coding.rules.record.asking import ask
from dxlens.coding.rules.record.passages import passage_of
from dxlens.nlp.reading import Assertion

# A patient has one of each row's alternatives at a time.
_ALTERNATIVES = [
    (what, [group(each) for each in alternatives.split("|")])
    for what, alternatives in (
        ("stage", "N18.1|N18.2|N18.31|N18.32|N18.4|N18.5|N18.6"),
        ("stage", "N18.1|N18.2|N18.3|N18.4|N18.5|N18.6"),
        ("type", "I50.2|I50.3|I50.4"),
        ("type", "I48.0|I48.1|I48.2"),
        ("type", "I21.0-I21.3|I21.4|I21.A1|I5A"),
        ("type", "E08|E09|E10|E11|E13"),
        ("type", "F20|F25|F31|F32 F33"),
        ("type", "O13|O14.0|O14.1|O14.2"),
        ("type", "G45.9|I63"),
        ("severity", "E43|E44.0|E44.1"),
        ("severity", "J45.2|J45.3|J45.4|J45.5"),
        ("severity", "F32.0 F33.0|F32.1 F33.1|F32.2 F33.2|F32.3 F33.3"),
        ("class", "E66.811|E66.812|E66.813"),
    )
]
# With no type stated, diabetes and depression get a code that claims one.
_NO_TYPE_STATED = group("F32.9 F32.A")
_EXPLAINED = regex(
    r"\b(?:not|rather than|revis\w+|reclassif\w+|correct\w*|actually|in fact|now|progress\w+"
    r"|instead|previously|formerly|clarif\w+|confirm\w+|restag\w+|mislabel\w+|error)\b"
)
# A first impression, and what it may turn out to be.
_WORKING_DIAGNOSES = [
    (group(first), group(final))
    for first, final in (
        ("I20.0 I20.9 I24.9", "I21 I51.81 I40 I30"),
        ("K52.9 A09", "A00-A08 K50 K51 K52.1 K52.8 K55.0 K57"),
        (
            "K92.2 K92.0 K92.1 K62.5",
            "I85.01 I85.11 K22.6 K25.0 K25.4 K26.0 K26.4 K29.71 K55.21 K57.31",
        ),
        ("I49.9", "I44 I47 I48 I49.0-I49.5"),
        ("F29 F39 F23", "F20 F25 F30 F31 F32.3 F33.3"),
        ("J22 J98.8 J06.9", "J09-J21 U07.1"),
        ("J18", "J09-J16 J69"),
        ("I60-I62", "S06.3-S06.6"),
        ("K63.5", "D12"),
        ("K56.609", "K56.0-K56.5 K40.3 K41.3 K42.0 K43.0"),
    )
]
_UNSPECIFIED_INJURY = (
    "Unspecified",
    "Fracture of unspecified",
    "Other fracture",
    "Other extra",
    "Other intra",
)
# The bones of a wrist, an elbow or an ankle lie in two regions.
_SHARED_JOINTS = {"65", "45", "98"}
_SIDE = regex(r"\b(?:left|right)\b")
# More codes than this are a list of problems, and no one story.
_MOST_COMPARED = 60


@rule("I.B.14")
def take_the_later_statement(encounter: Encounter) -> None:
    """Of two stages or types that exclude each other, the later note's stands."""
    for what, alternatives in _ALTERNATIVES if len(encounter.notes) > 1 else ():
        stated = [
            (candidate, codes)
            for codes in alternatives
            for candidate in encounter.suggested(codes)
            if candidate.evidence and _states_its_kind(candidate)
        ]
        if len({codes for _, codes in stated}) < 2:
            continue
        latest, own = max(stated, key=lambda each: _last_note(each[0]))
        for earlier, codes in stated:
            if codes is not own and _last_note(earlier) < _last_note(latest):
                _revise(encounter, earlier, latest, what)


def _states_its_kind(candidate: Candidate) -> bool:
    if candidate.code.startswith("E11"):
        return any(finding.says("type 2") for finding in candidate.findings)
    return candidate.code not in _NO_TYPE_STATED


def _last_note(candidate: Candidate) -> int:
    return candidate.evidence[-1].note.number


def _revise(encounter: Encounter, earlier: Candidate, later: Candidate, what: str) -> None:
    detail = f"A later note gives another {what}: {later.code}."
    encounter.withhold(earlier, "revised", detail, by=later)
    encounter.explain(later, f"It is the record's last word, and overrules {earlier.code}.")
    if earlier.assertion is Assertion.UNCERTAIN or any(
        _EXPLAINED.search(" ".join(passage_of(encounter, each))) for each in later.evidence[:3]
    ):
        return
    question = f"The notes differ on the {what} of “{later.evidence[-1].text}”. Which applies?"
    options = [each.profile.title for each in sorted((earlier, later), key=lambda c: c.code)]
    if what == "side":
        options.append("Both sides")
    ask(encounter, later.code, question, options, [earlier.evidence[-1], later.evidence[-1]])


@rule("I.B.14")
def settle_conflicting_sides(encounter: Encounter) -> None:
    """The notes name one side each, and none names both: one of them has slipped."""
    by_title: dict[str, Candidate] = {}
    for candidate in encounter.in_play() if len(encounter.notes) > 1 else ():
        title, sides = _SIDE.subn("", candidate.profile.title.lower())
        if sides != 1 or not candidate.evidence:
            continue
        other = by_title.setdefault(title, candidate)
        if _notes_of(other).isdisjoint(_notes_of(candidate)):
            earlier, later = sorted((other, candidate), key=_authority)
            _revise(encounter, earlier, later, "side")


def _notes_of(candidate: Candidate) -> set[int]:
    return {mention.note.number for mention in candidate.evidence}


def _authority(candidate: Candidate) -> tuple[bool, int, int]:
    """The surgeon knows the side best, and then the most notes, and then the last."""
    operated = any(mention.note.type == "operative" for mention in candidate.evidence)
    return operated, len(_notes_of(candidate)), _last_note(candidate)


@rule("I.B.2")
def replace_first_impressions(encounter: Encounter) -> None:
    """The "wrist fracture" of the first note is the Colles' fracture of the second."""
    for first, final in _WORKING_DIAGNOSES if len(encounter.notes) > 1 else ():
        _replace_among(encounter, first, final)
    injuries = [each for each in encounter.suggested(group("S")) if each.findings][:_MOST_COMPARED]
    for vague, exact in permutations(injuries, 2):
        if vague.suggested and exact.suggested and _is_same_injury(vague, exact):
            _replace(encounter, vague, exact)


def _replace_among(encounter: Encounter, first: CodeGroup, final: CodeGroup) -> None:
    for impression in encounter.suggested(first):
        for diagnosis in encounter.suggested(final):
            if impression.evidence and diagnosis.evidence and _follows(diagnosis, impression):
                _replace(encounter, impression, diagnosis)
                break


def _follows(later: Candidate, earlier: Candidate) -> bool:
    return _last_note(later) > _last_note(earlier) and later.assertion <= Assertion.UNCERTAIN


def _is_same_injury(vague: Candidate, exact: Candidate) -> bool:
    """The second character of an injury's code is its region, and the third its kind."""
    is_final_word = _follows(exact, vague) or (exact.in_summary and not vague.in_summary)
    is_final_word |= (
        exact.assertion is Assertion.PRESENT and vague.profile.specificity.vagueness > 1
    )
    if not is_final_word or not vague.profile.title.startswith(_UNSPECIFIED_INJURY):
        return False
    if exact.profile.specificity.vagueness > vague.profile.specificity.vagueness:
        return False
    if vague.code[2] not in (exact.code[2], "9"):
        return False
    sides = [
        describe_title(each.profile.title).words & thesaurus().sides for each in (vague, exact)
    ]
    regions = vague.code[1] + exact.code[1]
    same_region = regions[0] == regions[1] or not _SHARED_JOINTS.isdisjoint(
        (regions, regions[::-1])
    )
    if vague.code[:CATEGORY_LENGTH] == exact.code[:CATEGORY_LENGTH]:
        same_region = vague.code[4] in (exact.code[4], "9")
    return same_region and (sides[0] == sides[1] or not sides[0])


def _replace(encounter: Encounter, impression: Candidate, diagnosis: Candidate) -> None:
    detail = f"It was the first impression, and the record goes on to name it as {diagnosis.code}."
    encounter.withhold(impression, "less_specific", detail, by=diagnosis)
