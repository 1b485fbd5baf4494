"""The patient's age and sex, from the request or else from the notes."""

from __future__ import annotations

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dxlens.api.encounters import EncounterRequest
from dxlens.api.facts import age_of, service_date
from dxlens.coding.details.thesaurus import Words, words

DAYS_A_YEAR = 365.25
# The perinatal period runs through the 28th day after birth (I.C.16).
NEWBORN_YEARS = 29 / DAYS_A_YEAR
ADULT_YEARS = 18

# A note introduces its patient early. Later ages are mostly other people's.
_OPENING = 1_500
_YEARS_IN = {"y": 1.0, "m": 1 / 12, "w": 7 / DAYS_A_YEAR, "d": 1 / DAYS_A_YEAR, "h": 0.0}
_NUMBERS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_AGE = re.compile(
    rf"\b(?P<number>\d{{1,3}}|{'|'.join(_NUMBERS)})[ -]?(?:"
    r"(?P<unit>year|yr|month|mo|week|wk|day|hour)s?[ -]?(?:old|of (?:age|life))\b"
    r"|(?:y/o|y\.o\.?|yo)(?P<joined>[mf])?(?![a-z])"
    r"|(?-i:(?P<letter>[MF]))(?=[,.]?\s+[a-z]|,| [A-Z]\d))",
    re.IGNORECASE,
)
_STATED_AGE = re.compile(r"\bage:? (\d{1,3})\b(?! *(?:months|weeks|days))", re.IGNORECASE)
_DAY_OF_LIFE = re.compile(r"\b(?:day of life|dol) #?(\d{1,2})\b", re.IGNORECASE)
_NEWBORN = re.compile(
    r"(?:(?!\b(?:of|with|mother|delivered|her)\b)[^.]){0,80}?\b(?:newborn"
    r"|neonate|baby (?:boy|girl)|nicu"
    r"|(?:infant|baby|boy|girl|male|female|twin [ab]),? (?:\w+ ){0,2}(?:born|delivered)"
    r"|(?:preterm|term|premature) (?:\w+ )?infant)\b",
    re.IGNORECASE,
)
_THE_BABY = re.compile(
    r"^\W*(?:Born|Liveborn|Inborn)\b(?! (?:and|in \d))|\b(?:(?:The|This) (?:baby"
    r"|infant) (?:is|was) (?:an?|born)|[Ee]x-\d\d.week)"
)
_SOMEONE_ELSES = re.compile(
    r"(?:\b(?:her|his|their|has an?|with an?|to an?|delivered an?|mother|father|sister|brother)"
    r"(?: is| was)?(?: an?)?|\b(?:at|since|by|until|temp|t|tmax|fever|to|of):?|[.\d])\W?$",
    re.IGNORECASE,
)
_NOT_A_PATIENT = re.compile(
    r"\W*(?:son|daughter|child|mother|father|wife|husband|wound|laceration|burn|injury|fracture"
    r"|bite|foley|catheter|fr\b)",
    re.IGNORECASE,
)
_SEX = re.compile(
    r"\b(?:(?P<female>woman|female|girl|lady|f)|(?P<male>man|male|boy|gentleman|m))\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:(?P<female>[Ss]he|[Hh]er|Mrs|Ms)|(?P<male>[Hh]e|[Hh]is|Mr))\b")
_OPENS_WITH_SEX = re.compile(
    r"^\W*(?:\w+ ){0,2}?(?:wo)?man\b|^\W*(?:\w+ )?(?:fe)?male\b", re.IGNORECASE
)
_AFTER_AGE = 40


class Patient(NamedTuple):
    """age: in years. sex: "female" or "male". Either is None where the record does not say."""

    age: float | None
    sex: str | None

    @property
    def is_newborn(self) -> bool:
        return self.age is not None and self.age < NEWBORN_YEARS

    @property
    def words(self) -> Words:
        """ICD's words for such a patient."""
        stage = ""
        if self.age is not None:
            stage = "newborn" if self.is_newborn else "child" if self.age < ADULT_YEARS else "adult"
        return words(f"{stage} {self.sex or ''}")


def patient_of(request: EncounterRequest, texts: Sequence[str]) -> Patient:
    given = request.patient
    age = _given_age(request)
    sex: str | None = given.sex if given and given.sex in ("female", "male") else None
    openings = [text[:_OPENING] for text in texts]
    for opening in openings:
        if age is None or sex is None:
            stated = _introduced(opening)
            age, sex = stated.age if age is None else age, sex or stated.sex
    return Patient(age, sex or _by_pronouns(openings))


def _given_age(request: EncounterRequest) -> float | None:
    age = age_of(request.patient, request.admitted, request.date)
    if age == 0 and request.patient and request.patient.birth_date:
        born = datetime.date.fromisoformat(request.patient.birth_date)
        return (service_date(request.admitted or request.date) - born).days / DAYS_A_YEAR
    return age


def _introduced(opening: str) -> Patient:
    """A newborn's note gives the mother's age too: "born to a 29-year-old"."""
    for found in _AGE.finditer(opening):
        before = opening[max(0, found.start() - 20) : found.start()]
        if _SOMEONE_ELSES.search(before.replace(". ", "; ")):
            continue
        after = opening[found.end() : found.end() + _AFTER_AGE].partition(". ")[0]
        if _NOT_A_PATIENT.match(after):
            continue
        number = found["number"].lower()
        count = int(number) if number.isdigit() else _NUMBERS.index(number) + 1
        sex = _SEX.search(found["joined"] or found["letter"] or after)
        return Patient(count * _YEARS_IN[(found["unit"] or "y")[0].lower()], sex and sex.lastgroup)
    opens = _OPENS_WITH_SEX.search(opening)
    sex = opens and _SEX.search(opens[0])
    if day := _DAY_OF_LIFE.search(opening):
        return Patient(int(day[1]) / DAYS_A_YEAR, sex and sex.lastgroup)
    if _NEWBORN.match(opening) or _THE_BABY.search(opening):
        return Patient(0.0, None)
    stated = _STATED_AGE.search(opening)
    own = stated and not _SOMEONE_ELSES.search(
        opening[max(0, stated.start() - 20) : stated.start()]
    )
    return Patient(int(stated[1]) if stated and own else None, sex and sex.lastgroup)


def _by_pronouns(openings: Sequence[str]) -> str | None:
    counts = Counter(found.lastgroup for text in openings[:2] for found in _PRONOUN.finditer(text))
    more, fewer = sorted(("female", "male"), key=counts.__getitem__, reverse=True)
    return more if counts[more] > 2 * counts[fewer] else None
