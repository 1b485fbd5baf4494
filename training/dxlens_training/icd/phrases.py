"""Every phrase of the lexicon as text, each with its code and its rank."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.spelling import stem_of
from dxlens_training.icd import sources
from dxlens_training.icd.code_sets import entries_of
from dxlens_training.icd.crosswalk import crosswalk
from dxlens_training.icd.sides import sided_codes
from dxlens_training.icd.tables import Listed, read_hiding, read_synonyms
from dxlens_training.icd.variants import EXACT, SHORTENED, variants_of

# Where codes share a phrase, the lowest rank takes it. A variant adds how far it has strayed.
USER, _HIDING, _OWN_SYNONYM, _SYNONYM, _TITLE = range(0, 50, 10)
_STEP = 2
_TERM = _TITLE + 1
_BORROWED = 50  # Added to wording that serves the other version of ICD.
# Added where the wording leans on the chapter: "Cardiac arrest" under O75.4 is one in labour.
_IN_CONTEXT = 10
_CONTEXT_CHAPTERS = ("O", "P", "T8", "Z")
# Their short inclusion terms are the names of things: "Cocaine", "Dyes".
_EVERYDAY = ("T3", "T4", "T5", "T6", "Z")
# The coma scale and external causes, worded in everyday language: "Normal movement", "Garden".
_UNWORDED = {10: ("R40.21", "R40.22", "R40.23", "V", "W", "X", "Y"), 9: ("E",)}


class Phrase(NamedTuple):
    code: str | None
    text: str
    rank: int


def phrases_of(version: int, tables_dir: Path | None) -> list[Phrase]:
    phrases = [*_listed(read_synonyms(10, tables_dir), _SYNONYM), *_icd10_wording()]
    if version == 9:
        icd9_for = crosswalk(tables_dir)
        phrases = [
            Phrase(mapped, text, rank + _BORROWED * (rank >= _TITLE))
            for code, text, rank in phrases
            if (mapped := code and icd9_for(code))
        ]
        phrases += _listed(read_synonyms(9, tables_dir), _OWN_SYNONYM, sided=False)
        phrases += _icd9_wording()
    else:
        phrases += _icd9_titles_in_icd10()
    return [*phrases, *_listed(read_hiding(tables_dir), _HIDING)]


def wording_of(code_set: CodeSet, code: str) -> list[str]:
    """A code's title, inclusion terms and built-in synonyms, and those of its default code."""
    position = code_set.position(code)
    if position is None or code_set.icd_version is None:
        return [code]
    wording = []
    default = code_set.default(position)
    heading = code_set.position(code.partition(".")[0]) or position
    for at in (position, default, *([heading] if code_set.default(heading) == default else [])):
        wording.append(code_set.title(at))
        listing = code_set.icd_version == 10 and sources.icd10_listings().get(
            stem_of(code_set.code(at)[:7])
        )
        wording += listing.terms if listing else []
        wording += _synonyms_by_code(code_set.icd_version).get(code_set.code(at), [])
    return list(dict.fromkeys(wording))


@cache
def _synonyms_by_code(version: int) -> dict[str | None, list[str]]:
    by_code: dict[str | None, list[str]] = {}
    icd9_for = crosswalk(None)
    for listed_version in sorted({10, version}):
        for code, phrase, _ in read_synonyms(listed_version, None):
            target = code if listed_version == version else code and icd9_for(code)
            by_code.setdefault(target, []).append(phrase)
    return by_code


def _listed(rows: list[Listed], rank: int, *, sided: bool = True) -> Iterator[Phrase]:
    for code, text, from_user in rows:
        phrase = Phrase(code, text, USER if from_user else rank)
        yield phrase
        if sided:
            yield from _with_sides(phrase)


def _with_sides(phrase: Phrase) -> Iterator[Phrase]:
    """From "knee pain", "left knee pain" with the code for the left."""
    # A code's own title outranks a built-in phrase that was only given a side.
    rank = USER + 1 if phrase.rank == USER else max(phrase.rank + 1, _TITLE)
    for side, code in sided_codes().get(phrase.code or "", {}).items():
        yield Phrase(code, f"{side} {phrase.text}", rank)
        if code.startswith("H"):
            organ = "eye" if code < "H60" else "ear"
            yield Phrase(code, f"{side} {organ} {phrase.text}", rank)


@cache
def _icd10_wording() -> list[Phrase]:
    entries, phrases = entries_of(10), []
    for code, listing in sources.icd10_listings().items():
        if code.startswith(_UNWORDED[10]):
            continue
        if not listing.children:
            phrases.append(Phrase(code, listing.title, _TITLE - 1))
        if listing.has_seventh_character:
            continue
        target = entries[code].default or code
        extra = _IN_CONTEXT * code.startswith(_CONTEXT_CHAPTERS)
        terms = listing.terms
        if code.startswith(_EVERYDAY):
            if not entries[target].billable:
                continue
            terms = [term for term in terms if len(term.removesuffix(" NOS").split()) > 2]
        for wording, rank in [(listing.title, _TITLE), *((term, _TERM) for term in terms)]:
            for text, distance in variants_of(wording):
                if distance > SHORTENED and code.startswith(_EVERYDAY):
                    continue
                phrases.append(Phrase(target, text, rank + extra + _STEP * distance))
                if rank == _TERM or target[:-1].rstrip("X") != code:
                    phrases += _with_sides(phrases[-1]._replace(rank=phrases[-1].rank + _STEP))
    return phrases


@cache
def _icd9_wording() -> list[Phrase]:
    return [
        Phrase(code, text, _TITLE + _STEP * distance)
        for code, title in sources.icd9_titles().items()
        if not code.startswith(_UNWORDED[9])
        for text, distance in variants_of(title)
    ]


@cache
def _icd9_titles_in_icd10() -> list[Phrase]:
    """Old problem lists still hold ICD-9's titles. Those with one ICD-10 code name it."""
    entries, mapping = entries_of(10), sources.equivalents(9)
    return [
        Phrase(entries[choices[0]].default or choices[0], text, rank + _BORROWED)
        for code, text, rank in _icd9_wording()
        if rank == _TITLE + _STEP * EXACT and len(text.split()) > 2 and code and code[0] != "V"
        if len(choices := mapping.get(code, [])) == 1 and choices[0] in entries
    ]
