"""The names that code search knows besides ICD's titles and indexes."""

from collections.abc import Iterator
from typing import get_args

from dxlens.terminology.fixed_tables import read_fixed
from dxlens.terminology.neoplasms import Behavior, sites
from dxlens.terminology.search_index import Name
from dxlens.terminology.search_words import search_words
from dxlens.terminology.substances import substances
from dxlens.terminology.tables import OwnTables
from dxlens.terminology.wording_tables import phrases_in, read_synonyms


def further_names(icd_version: int | None, own: OwnTables) -> Iterator[Name]:
    for code, phrase, _ in read_synonyms(icd_version, own) if icd_version else ():
        yield _name(code or "", phrase)
    if icd_version != 10:
        return
    for row in read_fixed("search_terms.tsv"):
        for phrase in phrases_in(row["phrases"]):
            yield from (_name(code, phrase) for code in row["codes"].split())
    for row in read_fixed("drugs.tsv"):
        for name in phrases_in(row["names"]):
            yield from (_name(code, name.capitalize()) for code in row["long_term"].split())
            yield from (_poison(code, name) for code in row["poisoning"].split())
    for substance in substances():
        yield _poison(substance.stem, " ".join((*substance.head, *substance.words)))
    for site in sites():
        text = f"Neoplasm, {' '.join((*site.head, *site.words))}"
        for code in filter(None, map(site.code, get_args(Behavior))) if site.head else ():
            yield _name(code, text)


def _name(prefix: str, text: str) -> Name:
    return Name(prefix, text, search_words(text))


def _poison(stem: str, name: str) -> Name:
    """A drug's name alone more often means that it is taken."""
    return _name(stem, name.capitalize())._replace(cost=1)
