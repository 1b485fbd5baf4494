"""ICD's titles and inclusion terms as phrases of the lexicon, each with its code and its rank."""

from collections.abc import Iterator

from dxlens.terminology.phrases import Phrase, Rank, with_sides
from dxlens_training.icd import sources
from dxlens_training.icd.code_sets import Entries
from dxlens_training.icd.sides import Sided
from dxlens_training.icd.tabular import FULL_LENGTH, Listing
from dxlens_training.icd.variants import EXACT, SHORTENED, variants_of

# What each degree of straying from the wording adds to a rank.
STEP = 4
# Added where the wording leans on the chapter: "Cardiac arrest" under O75.4 is one in labour.
IN_CONTEXT = 20
CONTEXT_CHAPTERS = ("O", "P", "T8", "Z")
# Their short inclusion terms are the names of things: "Cocaine", "Dyes".
_EVERYDAY = ("T3", "T4", "T5", "T6", "Z")
# The coma scale and external causes, worded in everyday language: "Normal movement", "Garden".
UNWORDED = {10: ("R40.21", "R40.22", "R40.23", "V", "W", "X", "Y"), 9: ("E",)}


def tabular_phrases(listings: dict[str, Listing], entries: Entries, sided: Sided) -> list[Phrase]:
    phrases = []
    for code, listing in listings.items():
        if code.startswith(UNWORDED[10]):
            continue
        if not listing.children:
            phrases.append(Phrase(code, listing.title, Rank.TITLE - 1))
        if len(code) == FULL_LENGTH:
            continue
        target = entries[code].default or code
        extra = IN_CONTEXT * code.startswith(CONTEXT_CHAPTERS)
        terms = listing.terms
        if code.startswith(_EVERYDAY):
            if not entries[target].billable:
                continue
            terms = [term for term in terms if len(term.removesuffix(" NOS").split()) > 2]
        wordings = [(listing.title, Rank.TITLE), *((term, Rank.INCLUSION_TERM) for term in terms)]
        for wording, rank in wordings:
            for text, distance in variants_of(wording):
                if distance > SHORTENED and code.startswith(_EVERYDAY):
                    continue
                phrases.append(phrase := Phrase(code, text, rank + extra + STEP * distance))
                if rank == Rank.INCLUSION_TERM or target[:-1].rstrip("X") != code:
                    phrases += with_sides(Phrase(target, text, phrase.rank + STEP), sided)
    return phrases


def icd9_phrases() -> list[Phrase]:
    return [
        Phrase(code, text, Rank.TITLE + STEP * distance)
        for code, title in sources.icd9_titles().items()
        if not code.startswith(UNWORDED[9])
        for text, distance in variants_of(title)
    ]


def icd9_titles_in_icd10(icd9: list[Phrase], entries: Entries) -> Iterator[Phrase]:
    """Old problem lists still hold ICD-9's titles. Those with one ICD-10 code name it."""
    mapping = sources.equivalents(9)
    for code, text, rank, _ in icd9:
        choices = mapping.get(code or "", [])
        exact = rank == Rank.TITLE + STEP * EXACT and len(text.split()) > 2
        if exact and code and code[0] != "V" and len(choices) == 1 and choices[0] in entries:
            yield Phrase(entries[choices[0]].default or choices[0], text, rank + Rank.BORROWED)
