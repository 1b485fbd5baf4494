"""The entries of an index: each path of terms that leads to a code, with references followed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from dxlens.terminology.words import Words, words_of
from dxlens_training.icd.alternatives import alternatives
from dxlens_training.icd.indexes import Term, TermPath, paths

# "Broken bone, see Fracture" would repeat thousands of subterms. This many are, at most.
_MOST_REPEATED = 40
_MOST_NAMES = 16
_LONGEST_CHAIN = 3
_UNSAID = {"nec", "nos"}
_BY = re.compile(r"by (?:site|type|drug|substance|region|agent|degree|cause)\b(?! with)")


class Entry(NamedTuple):
    """path: the terms that a note must say. target: the term that carries the code."""

    path: TermPath
    target: Term
    referred: bool


class Name(NamedTuple):
    """One reading of a path: the main term's words, then those of each further part."""

    head: Words
    parts: tuple[Words, ...]


def names_of(path: TermPath) -> Iterator[Name]:
    main, *below = path
    choices = [[first + rest for first, rest in alternatives(term.title)] for term in below]
    readings = product(alternatives(main.title, True), product(*choices))
    for (head, qualifier), parts in islice(readings, _MOST_NAMES):
        # "Fracture, traumatic" is the entry for any fracture that is not called something else.
        if main.children and qualifier == ("traumatic",):
            qualifier = ()
        yield Name(head, tuple(filter(None, (qualifier, *parts))))


class Index:
    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms
        self._root = Term("", "", "", children=terms)
        self._children_by_word = cache(self._index_children)
        self._found: dict[str, Term | None] = {}

    def entries(self) -> Iterator[Entry]:
        for path in paths(self.terms):
            term = path[-1]
            if term.code or any(term.cells):
                yield Entry(path, term, False)
            elif term.see or (term.see_also and len(path) > 1 and not term.children):
                yield from self._referred(path, term.see or term.see_also, 1)

    def _referred(self, path: TermPath, reference: str, chain: int) -> Iterator[Entry]:
        # "See condition" means whatever condition the note names.
        target = None if reference.startswith("condition") else self.find(reference)
        if target is None or chain > _LONGEST_CHAIN:
            return
        if target.code or any(target.cells):
            yield Entry(path, target, True)
        elif target.see:
            yield from self._referred(path, target.see, chain + 1)
        below = list(islice(paths(target.children), _MOST_REPEATED + 1))
        if len(below) > _MOST_REPEATED:
            below = [(child,) for child in target.children]
        if len(below) <= _MOST_REPEATED and path[-1].see and not path[-1].children:
            for subterms in below:
                if subterms[-1].code:
                    yield Entry((*path, *subterms), subterms[-1], True)

    def find(self, reference: str) -> Term | None:
        """The term that a reference such as "Pain, abdominal" leads to."""
        if reference not in self._found:
            self._found[reference] = None  # Some references lead in a circle.
            parts = [part.strip() for part in reference.split(",")]
            words = [word for part in parts if not _BY.match(part) for word in words_of(part)]
            self._found[reference] = self._descend(self._root, words)
        return self._found[reference]

    def _descend(self, term: Term, words: list[str]) -> Term | None:
        """Follow the words down the subterms. A reference may shorten a title, or skip a level."""
        words = [word for word in words if word not in _UNSAID]
        if not words:
            return None if term is self._root else term
        matches: list[tuple[int, int, int, Term]] = []
        for child in self._children_by_word(term).get(words[0], ()):
            own = {*words_of(child.title), *words_of(child.modifiers)}
            taken = next((at for at, word in enumerate(words) if word not in own), len(words))
            names = alternatives(child.title, term is self._root)
            missing = min(
                len({*first, *rest} - {*words[:taken]} - _UNSAID) for first, rest in names
            )
            matches.append((missing, -taken, len(matches), child))
        for _, taken, _, child in sorted(matches):
            for count in range(-taken, 0, -1):
                if found := self._descend(child, words[count:]):
                    return found
        if term is not self._root and term.see and not term.children:
            onward = self.find(term.see)
            return self._descend(onward, words) if onward and onward.children else None
        return None

    def _index_children(self, term: Term) -> dict[str, list[Term]]:
        by_word = defaultdict(list)
        for child in term.children:
            for word in {first[0] for first, _ in alternatives(child.title) if first}:
                by_word[word].append(child)
        return by_word
