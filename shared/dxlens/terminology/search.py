"""Finds a code by its spelling, by its title, or by a name that notes use for it."""

import re
from functools import cached_property

from dxlens.api.codes import CodePage, CodeQuery, ListedCode
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet

MAX_PAGE_CODES = 1_000
MAX_QUERY_CHARACTERS = 200
_WORD = re.compile(r"\w+")


class CodeSearch:
    def __init__(self, bundle: Bundle, code_set: CodeSet) -> None:
        self._lexicon = Lexicon.load(bundle)
        self._code_set = code_set

    def query(self, query: CodeQuery) -> CodePage:
        if not 0 <= query.limit <= MAX_PAGE_CODES:
            raise InvalidInputError(f"limit must be between 0 and {MAX_PAGE_CODES:,}.")
        if len(query.q) > MAX_QUERY_CHARACTERS:
            raise InvalidInputError(f"q has at most {MAX_QUERY_CHARACTERS} characters.")
        wanted = query.q.strip()
        found = list(
            dict.fromkeys([*self._spelled(wanted), *self._named(wanted), *self._titled(wanted)])
        )
        codes = [self._listed(position) for position in found[: query.limit]]
        return CodePage(self._code_set.system, len(found), codes)

    def _spelled(self, wanted: str) -> list[int]:
        bare = wanted.upper().replace(".", "")
        if wanted and not (bare.isascii() and bare.isalnum()):
            return []
        # ICD-9's E codes have their dot after four characters, and all other codes after three.
        prefixes = [f"{bare[:dot]}.{bare[dot:]}" if bare[dot:] else bare for dot in (3, 4)]
        return [at for prefix in prefixes for at in self._code_set.starting_with(prefix)]

    def _named(self, wanted: str) -> list[int]:
        tokens = tokenize(wanted)
        return [
            self._code_set.default(position)
            for position, first, after in self._lexicon.find(tokens).tolist()
            if position >= 0 and after - first == len(tokens.starts)
        ]

    def _titled(self, wanted: str) -> list[int]:
        """Titles in which each wanted word starts a word: billable ones first, then short ones."""
        titles = self._titles
        words = set(_WORD.findall(wanted.casefold()))
        found = list(range(len(titles))) if words else []
        for start in (f" {word}" for word in words):
            found = [at for at in found if start in titles[at]]
        return sorted(found, key=lambda at: (not self._code_set.billable(at), len(titles[at])))

    def _listed(self, position: int) -> ListedCode:
        code_set = self._code_set
        return ListedCode(
            code_set.code(position),
            code_set.title(position),
            code_set.billable(position) if code_set.system else None,
            code_set.replacements(position),
        )

    @cached_property
    def _titles(self) -> list[str]:
        """Built by the first search, so a process that only predicts does not pay for it."""
        titles = map(self._code_set.title, range(len(self._code_set)))
        return [" " + " ".join(_WORD.findall(title.casefold())) for title in titles]
