"""Reads a search query as terms, each with the other ways in which ICD may put it."""

import re
from collections import defaultdict

from dxlens.terminology.tables import OwnTables
from dxlens.terminology.wording_tables import read_equivalents
from dxlens.terminology.words import Words, without_accents

# The spellings of one term. An entry has the term if it has every word of any of them.
Term = tuple[Words, ...]

_WORD = re.compile(r"[^\W_]+")
_LONGEST_EXPRESSION = 4
_SKIPPED = {"and", "or", "for", "by", "due", "with"}
# ICD's words for those that a coder types. These are too loose to be equivalents in a note.
_LOOSE = {
    "overdose": "poisoning",
    "side effect": "adverse effect",
    "reaction": "adverse effect",
    "metastasis": "secondary malignant",
    "suicide": "self harm",
    "intentional": "self harm",
    "late effect": "sequela",
}


def search_words(text: str) -> Words:
    """Unlike `words_of`, this keeps every script, as a model's own labels may be in any."""
    return tuple(_WORD.findall(without_accents(text)))


class QueryReader:
    def __init__(self, own: OwnTables) -> None:
        self._fillers = set(_SKIPPED)
        self._meanings: dict[Words, Words] = {}
        self._spellings: dict[Words, list[Words]] = defaultdict(list)
        for spelling, meaning, role in read_equivalents(own):
            if role == "filler" and spelling != "unspecified":
                self._fillers.add(spelling)
            elif role != "link":
                self._meanings[search_words(spelling)] = search_words(meaning)
                self._spellings[search_words(meaning)].append(search_words(spelling))
        self._loose = {search_words(typed): search_words(icd) for typed, icd in _LOOSE.items()}

    def terms(self, query: str) -> list[Term]:
        words, terms, at = search_words(query), [], 0
        while at < len(words):
            sizes = range(min(_LONGEST_EXPRESSION, len(words) - at), 1, -1)
            size = next((n for n in sizes if self._is_expression(words[at : at + n])), 1)
            if size > 1 or words[at] not in self._fillers:
                terms.append(self._term(words[at : at + size]))
            at += size
        return list(dict.fromkeys(terms)) or [((word,),) for word in dict.fromkeys(words)]

    def _is_expression(self, words: Words) -> bool:
        return words in self._meanings or words in self._loose

    def _term(self, typed: Words) -> Term:
        singular = (*typed[:-1], typed[-1].removesuffix("s") if len(typed[-1]) > 4 else typed[-1])
        meaning = self._meanings.get(typed) or self._meanings.get(singular, singular)
        spellings = [typed, singular, meaning, self._loose.get(meaning, meaning)]
        # "Renal" finds "kidney" and the reverse, but "cancer" need not find "adenocarcinoma".
        others = self._spellings.get(meaning, [])
        return tuple(dict.fromkeys([*spellings, *(each for each in others if len(each[0]) > 2)]))
