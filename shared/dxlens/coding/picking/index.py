"""The Alphabetic Index: the entries through which more words lead to another category."""

import numpy as np

from dxlens.coding.code_groups import CodeGroup
from dxlens.coding.details.thesaurus import Words, shared, thesaurus, words
from dxlens.coding.picking.entries import Entry, entry_table, merged
from dxlens.coding.picking.statement import Statement


class Leads:
    """The entries of other categories that say all that a phrase does, or its code, and more."""

    __slots__ = ("_given", "_rows", "words")

    def __init__(self, category: str, phrase: Words, claims: Words, anywhere: bool) -> None:
        """anywhere: the condition is the same in any part of the body, so its site may be left."""
        known, table = thesaurus(), entry_table()
        literal = phrase.difference(known.implied_by(phrase), known.no_nouns)
        senses = {literal, claims - known.no_nouns}
        if anywhere:
            senses.add(literal - known.sites)
        rows, own = merged(list(map(table.saying, senses))), table.span_of(category)
        first, after = rows.searchsorted((own.start, own.stop))
        self._rows = np.concatenate((rows[:first], rows[after:]))
        self._given = shared(phrase | claims)
        self.words = shared(table.words_in(self._rows))

    def matching(self, statement: Statement) -> list[Entry]:
        """Those that the statement supports with words beyond the phrase, the fullest first."""
        further = statement.stated & self.words
        if not (further := further.difference(self._given, words("female male child adult"))):
            return []
        given = statement.said | self._given - statement.ruled_out
        found = entry_table().fitting(self._rows, statement, given)
        found = [entry for entry in found if not further.isdisjoint(entry.required)]
        return sorted(found, key=lambda entry: (-len(entry.required & further), entry.residual))


def look_up(main_term: str, said: Words, codes: CodeGroup) -> Entry | None:
    """The fullest entry under a main term that these words support, among a group of codes."""
    table, term, statement = entry_table(), words(main_term), Statement(said=said)
    found = table.fitting(table.saying(term), statement, said | term - statement.ruled_out)
    among = (entry for entry in found if entry.code in codes and len(entry.required) > 1)
    return max(among, key=lambda entry: (len(entry.required), not entry.residual), default=None)
