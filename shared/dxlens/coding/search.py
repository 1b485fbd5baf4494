"""Finds a code by its spelling, by its title, through the Index, or by a name that notes use."""

import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dxlens.api.codes import CodePage, CodeQuery, ListedCode
from dxlens.api.facts import parse_date
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens.nlp.lexicon.lexicon import HIDES, Lexicon
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet
from dxlens.terminology.search_index import MOST_TERMS, Matches, SearchIndex
from dxlens.terminology.search_names import further_names
from dxlens.terminology.search_words import QueryReader
from dxlens.terminology.tables import tables_in

MAX_PAGE_CODES = 1_000
MAX_QUERY_CHARACTERS = 200


class CodeSearch:
    """Its tables are built by the first search, so a process that only predicts does not pay."""

    def __init__(self, bundle: Bundle, code_set: CodeSet) -> None:
        self._bundle = bundle
        self._code_set = code_set

    def query(self, query: CodeQuery) -> CodePage:
        if not 0 <= query.limit <= MAX_PAGE_CODES:
            raise InvalidInputError(f"limit must be between 0 and {MAX_PAGE_CODES:,}.")
        if query.offset < 0:
            raise InvalidInputError("offset must be 0 or more.")
        if len(query.q) > MAX_QUERY_CHARACTERS:
            raise InvalidInputError(f"q has at most {MAX_QUERY_CHARACTERS} characters.")
        day = parse_date(query.date, "date") or datetime.date.today()
        code_set, wanted = self._code_set.release_for(day).code_set, query.q.strip()
        found: dict[int, str | None] = dict.fromkeys(_spelled(wanted, code_set))
        if wanted:
            found |= {at: name for at, name in self._worded(wanted, code_set) if at not in found}
        page = list(found.items())[query.offset : query.offset + query.limit]
        return CodePage(code_set.system, len(found), [_listed(code_set, *each) for each in page])

    def _worded(self, wanted: str, code_set: CodeSet) -> list[tuple[int, str | None]]:
        """Billable codes first, later encounters after initial ones, and sequelae last."""
        terms = self._reader.terms(wanted)
        if not 0 < len(terms) <= MOST_TERMS:
            return []
        matches = self._index.match(terms, code_set)
        self._put_first(matches, wanted, code_set)
        positions = np.flatnonzero(np.isfinite(matches.costs))
        billable = np.array(list(map(code_set.billable, positions.tolist())), bool)
        lateness = self._lateness[positions] * (matches.costs[positions] >= 0)
        order = np.lexsort((matches.costs[positions], lateness + ~billable * 1.5))
        ranked, texts = positions[order], [*matches.texts, None]
        names = (texts[name] for name in matches.names[ranked].tolist())
        return list(zip(ranked.tolist(), names, strict=True))

    def _put_first(self, matches: Matches, wanted: str, code_set: CodeSet) -> None:
        """The code that a note would get for the whole query."""
        tokens = tokenize(wanted.upper())
        for target, first, after in self._lexicon.find(tokens).tolist():
            if target != HIDES and after - first == len(tokens.starts):
                matches.costs[code_set.default(target if target >= 0 else -2 - target)] = -1

    @cached_property
    def _lateness(self) -> NDArray[np.int8]:
        """0 for most codes, 1 for a subsequent encounter, and 2 for a sequela."""
        code_set, lateness = self._code_set, np.zeros(len(self._code_set), np.int8)
        for at in range(len(code_set)) if code_set.icd_version == 10 else ():
            title = code_set.title(at)
            if title.endswith("sequela") or title.startswith("Sequela"):
                lateness[at] = 2
            elif "subsequent encounter" in title:
                lateness[at] = 1
        return lateness

    @cached_property
    def _index(self) -> SearchIndex:
        names = further_names(self._code_set.icd_version, tables_in(self._bundle))
        return SearchIndex(self._code_set, list(names))

    @cached_property
    def _reader(self) -> QueryReader:
        return QueryReader(tables_in(self._bundle))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.load(self._bundle)


def _spelled(wanted: str, code_set: CodeSet) -> list[int]:
    bare = wanted.upper().replace(".", "")
    if wanted and not (bare.isascii() and bare.isalnum()):
        return []
    # ICD-9's E codes have their dot after four characters, and all other codes after three.
    prefixes = [f"{bare[:dot]}.{bare[dot:]}" if bare[dot:] else bare for dot in (3, 4)]
    return [at for prefix in prefixes for at in code_set.starting_with(prefix)]


def _listed(code_set: CodeSet, position: int, matched: str | None) -> ListedCode:
    return ListedCode(
        code_set.code(position),
        code_set.title(position),
        code_set.billable(position) if code_set.system else None,
        code_set.replacements(position),
        matched,
    )
