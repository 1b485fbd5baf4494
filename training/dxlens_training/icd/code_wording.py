"""The wording of a label, from which training takes its first candidate terms."""

from functools import cache

from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens.terminology.phrases import icd9_positions
from dxlens.terminology.spelling import stem_of
from dxlens.terminology.wording_tables import read_synonyms
from dxlens.terminology.wordings import Source, wordings_of
from dxlens_training.icd.tabular import packaged_tabular, read_tabular


def wording_of(code_set: CodeSet, code: str) -> list[str]:
    """A code's title, inclusion terms, main terms and synonyms, and those of its default code."""
    position = code_set.position(code)
    if position is None or code_set.icd_version is None:
        return [code]
    listings = read_tabular(packaged_tabular()).listings if code_set.icd_version == 10 else {}
    wording = []
    default = code_set.default(position)
    heading = code_set.position(code.partition(".")[0]) or position
    for at in (position, default, *([heading] if code_set.default(heading) == default else [])):
        wording.append(code_set.title(at))
        listing = listings.get(stem_of(code_set.code(at)[:7]))
        wording += listing.terms if listing else []
        wording += _main_terms(code_set.code(at)) if listings else []
        wording += _synonyms_by_code(code_set.icd_version).get(code_set.code(at), [])
    return list(dict.fromkeys(wording))


def _main_terms(code: str) -> list[str]:
    return [
        " ".join(each.head)
        for each in wordings_of(code)
        if each.code == code and each.head and each.source is Source.INDEX and not each.residual
        if not (each.words or each.accompanied_by or each.cause or each.absent)
    ]


@cache
def _synonyms_by_code(version: int) -> dict[str | None, list[str]]:
    by_code: dict[str | None, list[str]] = {}
    for code, phrase, _ in read_synonyms(version, None):
        by_code.setdefault(code, []).append(phrase)
    if version == 9:
        in_icd9 = icd9_positions()
        for code, phrase, _ in read_synonyms(10, None):
            if (mapped := int(in_icd9[code_set_of(10).position(code or "")])) >= 0:
                by_code.setdefault(code_set_of(9).code(mapped), []).append(phrase)
    return by_code
