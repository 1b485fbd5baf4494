"""The guidelines that put one code before another, whichever the record stresses."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from dxlens.coding.candidate import Candidate
from dxlens.coding.code_groups import CodeGroup, group
from dxlens.coding.encounter import Encounter
from dxlens.coding.findings import Finding
from dxlens.coding.gravity import gravity
from dxlens.coding.profiles import Kind, Profile
from dxlens.coding.rules.causes import is_due_to, scopes_of
from dxlens.terminology.notes import Notes, notes_of

_SEPSIS = "A02.1 A22.7 A26.7 A32.7 A40 A41 A42.7 A54.86 B37.7"
_LOCAL_INFECTIONS = (
    "A0 A46 A48 A49 B95 B96 G00-G06 I33 J09-J22 J44.0 J69 J85 J86 K35 K57 K61 K63.1 K65"
    " K75.0 K80 K81"
    " K83.0 L02 L03 L08 L89 L97 M00 M46.2 M72.6 M86 N10-N13 N15 N30 N39.0 N41 N45 N49 N70-N73 U07.1"
)
INFECTIONS = group(_LOCAL_INFECTIONS)
_ORGAN_FAILURES = "D65 D70 E86 E87 G92 G93.4 I21.A I95 J80 J96 K72 N17 R"
_INFECTED_BY_CARE = (
    "J95.02 J95.851 K94.02 K94.12 K94.22 N99.511 T80.2 T81.41-T81.43 T81.49 T82.6 T82.7 T83.5"
    " T83.6 T84.5-T84.7 T85.7 T88.0"
)
_HIV_RELATED = (
    "A07 A15-A19 A31 A40 A41 A81.2 B00 B25 B37-B39 B45 B58 B59 C46 C83 C85 G93.4 J12-J18 J96 R"
)
_TOXIC_EFFECTS = "E16 E87 F05 F1 F3 F4 F6 G25 G40 G92 G93 I4 I95 J68 J69 J96 K71 K72 M62.82 N17 R"
_CANCERS = "C D0 D3A D45-D47"
_OBSTETRIC_STATUS = group("O09")


class Precedence(NamedTuple):
    """A code of `first` goes before one of `second`, where both came with the patient.

    holds: a further test of the two, in that order.
    """

    first: CodeGroup
    second: CodeGroup
    guideline: str
    why: str
    holds: Callable[[Candidate, Candidate], bool] = lambda first, second: True


class Lead(NamedTuple):
    candidate: Candidate
    guideline: str
    why: str


def is_poisoning(code: str) -> bool:
    """Of a drug's codes, those with 5 or 6 for the intent are adverse effects and underdosing."""
    if code not in group("T36-T65"):
        return False
    intent = code[5] if code[6:7] == "X" else code[6:7]
    return intent not in ("5", "6") or code >= "T51"


def _is_its_cause(first: Candidate, second: Candidate) -> bool:
    causes = {cause for scope in scopes_of(second) for cause in scope.causes}
    return not causes.isdisjoint(first.findings) or is_due_to(second, group(first.code[:3]))


def _rests_on(first: Candidate, second: Candidate) -> bool:
    return any(part.successor is second for part in first.rests_on) or first in second.rests_on


def _is_tied(first: Candidate, second: Candidate) -> bool:
    return _rests_on(first, second) or _is_its_cause(first, second)


def _row(
    first: str,
    second: str,
    guideline: str,
    why: str,
    holds: Callable[[Candidate, Candidate], bool] = lambda first, second: True,
) -> Precedence:
    return Precedence(group(first), group(second), guideline, why, holds)


# For each complication, the endings of the diabetes codes that state it.
_DIABETIC = {"I96": ("52",), "K31": ("43",), "L97": ("621", "622", "52"), "M86": ("69",)}
_DISEASES = "A B C D E F G H I J K L M N R U"
PRECEDENCES = [
    _row(
        "O",
        f"{_DISEASES} S T",
        "I.C.15.a.1",
        "A code of the obstetric chapter goes before {}.",
        lambda first, _: first.code not in _OBSTETRIC_STATUS,
    ),
    _row(
        "T36-T65",
        _TOXIC_EFFECTS,
        "I.C.19.e.5.b",
        "A poisoning goes before its effects, such as {}.",
        lambda first, _: is_poisoning(first.code) and first.code.endswith("A"),
    ),
    _row(
        _INFECTED_BY_CARE,
        f"{_SEPSIS} {_LOCAL_INFECTIONS} R78.81 T81.44",
        "I.C.1.d.5",
        "An infection that is a complication of care goes before {}.",
    ),
    _row(
        "T80-T88",
        _DISEASES,
        "II.G",
        "A complication of care goes before the condition that it causes, {}.",
        _is_tied,
    ),
    _row(
        "B20",
        _HIV_RELATED,
        "I.C.1.a.2.a",
        "HIV disease goes before a related condition, such as {}.",
    ),
    _row(
        _SEPSIS,
        f"{_LOCAL_INFECTIONS} {_ORGAN_FAILURES} E11.62 E11.69",
        "I.C.1.d.4",
        "Sepsis that is present on admission goes before {}.",
    ),
    _row(
        "U07.1",
        "J12 J18 J20 J22 J40 J80 J96 J98.8 R",
        "I.C.1.g.1.b",
        "COVID-19 goes before its manifestations, such as {}.",
    ),
    _row(
        "I11.0 I13",
        "I50 J81",
        "I.C.9.a",
        "Hypertensive heart disease goes before the type of heart failure, {}.",
    ),
    _row("I12 I13", "N18", "I.C.9.a.2", "Hypertensive kidney disease goes before its stage, {}."),
    _row(
        "I21.0-I21.4 I21.9 I22",
        "I20 I24 I25",
        "I.C.9.b",
        "An infarction goes before the coronary disease, {}.",
    ),
    _row(
        "I60-I63",
        "G81 G93.5 G93.6 I16 I65 I66 R",
        "I.C.9",
        "A stroke goes before its signs, such as {}.",
    ),
    _row(_CANCERS, "D63.0", "I.C.2.c.1", "A malignancy goes before its anemia, {}."),
    _row(
        "E08-E13",
        "I96 K31.84 L97 M86",
        "I.C.4.a",
        "The code for the diabetic complication goes before {}.",
        lambda first, second: first.code[4:] in _DIABETIC[second.code[:3]],
    ),
    _row(
        "I85.01 I85.11 K22.11 K22.6 K25.0 K25.4 K26.0 K26.4 K27.4 K28.4 K29.01 K29.71 K31.811"
        " K55.21 K57.31 K57.33 K57.91",
        "D62 D50.0 K92.0-K92.2 K62.5",
        "II.B",
        "The source of the bleeding goes before {}.",
    ),
    _row("F20 F25 F3 F43 F60", "R45.85", "II.A", "A diagnosis goes before its symptom, {}."),
    _row("E22.2 E27.1 E27.2", "E87.1", "II.B", "Its cause goes before the hyponatremia, {}."),
    _row("K70 K74 K76.6", "I85.1", "I.A.13", "The liver disease goes before its varices, {}."),
    _row("J44.1 J12-J18", "J44.0", "II.B", "The acute illness goes before {}."),
    _row("I26", "I82", "II.B", "An embolism goes before the thrombosis that it came from, {}."),
]
# A "code first" note that names these fits any such code, related or not.
_TOO_BROAD = group("T36-T65 O")
# A claim has room for 25 codes. The bound keeps the work linear for a note that names thousands.
_MOST_OF_A_KIND = 25


class Precedences:
    """Which of an encounter's suggested codes go before which. Suggest no more while it is used."""

    def __init__(self, encounter: Encounter) -> None:
        self._encounter = encounter
        self._suggested: dict[CodeGroup, list[Candidate]] = {}

    def before(self, second: Candidate) -> Iterator[Lead]:
        """The suggested codes that a guideline or the tabular list puts before this one."""
        for row in _rows_before(second.profile):
            for first in self._among(row.first):
                if first is not second and row.holds(first, second):
                    yield Lead(first, row.guideline, row.why.format(second.code))
        notes = notes_of(second.code)
        if notes.code_first or notes.manifestation:
            why = f"The tabular list says to code it before {second.code}."
            firsts = self._coded_first(second, notes)
            yield from (Lead(first, "I.A.13", why) for first in firsts if first is not second)
        if self._encounter.inpatient and second.profile.kind is Kind.SYMPTOM:
            why = f"A diagnosis goes before its symptom, {second.code}."
            for codes in (second.profile.symptom_of, second.profile.may_be_from):
                yield from (Lead(c, "II.A", why) for c in self._among(codes) if _is_weighty(c))

    def _among(self, codes: CodeGroup) -> list[Candidate]:
        if codes not in self._suggested:
            self._suggested[codes] = self._encounter.suggested(codes)[:_MOST_OF_A_KIND]
        return self._suggested[codes]

    def _coded_first(self, second: Candidate, notes: Notes) -> Iterator[Candidate]:
        for line in notes.code_first:
            for first in self._among(_group_of(line.prefixes)):
                if first.code in _TOO_BROAD and not is_poisoning(first.code):
                    continue
                if not line.conditional or first.code[0] in "IETU" or _is_tied(first, second):
                    yield first
        if notes.manifestation:
            causes = [part.successor for part in second.rests_on]
            causes += [
                each for each in self._possible_causes(second) if _is_its_cause(each, second)
            ]
            yield from (each for each in causes if each.suggested)

    def _possible_causes(self, second: Candidate) -> list[Candidate]:
        stated = [cause for scope in scopes_of(second) for cause in scope.causes]
        found = [each for cause in stated for each in self._stated_by.get(cause, ())]
        for category in dict.fromkeys(cause.named.category for cause in stated):
            found += self._among(group(category))
        return list(dict.fromkeys(found))

    @cached_property
    def _stated_by(self) -> dict[Finding, list[Candidate]]:
        stated_by = defaultdict(list)
        for candidate in self._encounter.in_play():
            for finding in candidate.findings:
                stated_by[finding].append(candidate)
        return stated_by


@cache
def _rows_before(second: Profile) -> tuple[Precedence, ...]:
    return tuple(row for row in PRECEDENCES if second.code in row.second)


def _is_weighty(diagnosis: Candidate) -> bool:
    profile = diagnosis.profile
    return profile.kind is Kind.DIAGNOSIS and gravity(profile, True) > 0 and diagnosis.in_summary


def _group_of(prefixes: tuple[str, ...]) -> CodeGroup:
    return group(" ".join(prefixes))
