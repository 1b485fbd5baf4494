"""Words that make another condition of a phrase, where the Index has no entry that says so."""

from functools import cache
from typing import NamedTuple

from dxlens.coding.code_groups import group
from dxlens.coding.details.thesaurus import Words, words
from dxlens.coding.picking.statement import Statement
from dxlens.terminology.fixed_tables import read_fixed
from dxlens.terminology.wording_tables import phrases_in


class Redirect(NamedTuple):
    """to: the code or heading to pick under, once all of `words` are said."""

    words: Words
    to: str


def redirect_for(code: str, statement: Statement, linked: Words) -> Redirect | None:
    """The first row of `redirects.tsv` whose words are said of it, or of what is linked to it."""
    for redirect in _redirects(code):
        if redirect.words - statement.said - statement.causes <= linked:
            return redirect
    return None


@cache
def _redirects(code: str) -> list[Redirect]:
    return [
        Redirect(words(phrase), row["to"])
        for row in _rows()
        if code in group(row["codes"])
        for phrase in phrases_in(row["words"])
    ]


@cache
def _rows() -> list[dict[str, str]]:
    return read_fixed("redirects.tsv")
