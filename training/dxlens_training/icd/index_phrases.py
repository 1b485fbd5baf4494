"""The Alphabetic Index and the Table of Neoplasms as phrases of the lexicon.

A phrase only has to anchor a finding. Entries under "with" and "due to", sides and the deepest
subterms are left to the coding, which reads them from the rest of the sentence.
"""

import re
from collections.abc import Iterable, Iterator

from dxlens.terminology.neoplasms import Behavior, Site
from dxlens.terminology.phrases import Phrase, Rank
from dxlens.terminology.words import Words, words_of
from dxlens_training.icd.condition_words import names_a_condition
from dxlens_training.icd.entries import Entry, Index, Name, names_of
from dxlens_training.icd.indexes import Term, TermPath
from dxlens_training.icd.phrases import STEP, UNWORDED
from dxlens_training.icd.wordings import Known, morphologies_in

_DEEPEST = 3
_MOST_WORDS = 7
_MOST_PRINTED_WORDS = 16
_LINK = re.compile(
    r"(?:with|without|due to|following|complicated|complicating|caused|associated|and|not|except"
    r"|by|see|in|during)\b"
)
_SIDE = re.compile(r"\b(?:right|left|bilateral)\b")
_MODIFIER = re.compile(r"\(([A-Za-z][\w'-]*(?: [\w'-]+)?)\)")
_NOT_SAID = re.compile(
    r"\b(?:nec|nos|not elsewhere classified|unspecified (?:site|type|nature)|site unspecified)\b"
)
# Circumstances, poisons and complications of care: the coding rules word these themselves.
_LIST_ONLY_CODES = ("Z", "T3", "T4", "T5", "T6")
# A note that says "absence of" or "history of" mostly denies or dates what follows.
_LIST_ONLY_HEADS = {"absence", "absent", "history", "lack", "no", "non", "status", "fear", "post"}
_TUMOR = {"carcinoma", "adenocarcinoma", "cancer", "tumor", "neoplasm"}
_NO_SITE = ("C80", "D09.9", "D36.9", "D48.9", "D49.9")
_FORMS: dict[Behavior, tuple[str, ...]] = {
    "primary": ("{} cancer", "primary {} cancer"),
    "secondary": ("{} metastasis", "secondary {} cancer"),
    "in_situ": ("{} cancer in situ",),
    "benign": ("benign {} neoplasm",),
    "uncertain": ("{} neoplasm of uncertain behavior",),
    "unspecified": ("{} neoplasm",),
}
# The tumour types that notes write beside any site. Carcinomas are "cancer" to the matcher.
_BESIDE_ANY_SITE: dict[Behavior, tuple[str, ...]] = {
    "primary": ("carcinosarcoma", "cystadenocarcinoma"),
    "benign": ("adenoma", "papilloma"),
}
# Rows that are named by a word that is seldom a site beside "cancer" or "tumor".
_VAGUE_SITES = {"back", "side", "body", "unknown", "generalized", "cord", "cystic", "vascular"}
# People whose names are everyday words: "Little's disease", "May's syndrome".
_EVERYDAY_NAMES = set(
    "best bright brown child christmas down fish green little low may minor park pick still "  # noqa: SIM905
    "stone system west white young".split()
)
# A main term with this many subterms says little alone: "defect", "fistula", "adhesions".
_MANY_SUBTERMS = 14
# The Index takes some plain terms to be tuberculous, syphilitic or obstetric. A note does not.
_NEEDS_SAYING = (
    (("A15", "A17", "A18", "A19"), re.compile("tubercul|scroful|phthis")),
    (("A50", "A51", "A52", "A53"), re.compile("syphil|luetic|gumma|tabe")),
    (("O",), re.compile("pregnan|puerper|partum|gestat|gravid|obstet|placent|abort|eclamp|amni")),
    (("P",), re.compile("newborn|neonat|birth|fetal|infant|perinatal|congenital|prematur")),
    (("M27",), re.compile("jaw|mandib|maxill|dent|alveol|palat")),
    (("G95", "S14.1", "S24.1", "S34.1"), re.compile("cord|myel|medull")),
)


def index_phrases(entries: Iterable[Entry], known: Known) -> Iterator[Phrase]:
    for path, target, referred in entries:
        code = known(target.code)
        if code and not code.startswith(UNWORDED[10]):
            rank = Rank.INDEX + STEP * referred
            if len(path) <= 2 and not referred:
                yield from _as_printed(path, code)
            if _is_phrase(path):
                yield from _phrases(path, target, code, rank)


def morphology_phrases(index: Index, sites: list[Site], known: Known) -> Iterator[Phrase]:
    """A tumour type alone has the code of its tissue, or that for no site."""
    rows = {frozenset((*site.head, *site.words)): site for site in reversed(sites)}
    for path, behavior, tissue in morphologies_in(index):
        row = rows.get(frozenset(tissue))
        code = known(row.code(behavior)) if row and not path[-1].code else None
        for phrase in (
            _phrases(path, path[-1], code, Rank.INDEX + STEP) if code and _is_phrase(path) else ()
        ):
            # "Mucoepidermoid carcinoma" must not take "carcinoma" from the site that follows it.
            takes_noun = not tissue and not _TUMOR.isdisjoint(phrase.text.split())
            yield phrase._replace(list_only=phrase.list_only or takes_noun)


def neoplasm_phrases(sites: list[Site], known: Known) -> Iterator[Phrase]:
    for site in sites:
        said = (*site.head, *site.words)
        vague = len(said) == 1 and said[0] in _VAGUE_SITES
        for behavior, forms in _FORMS.items() if 0 < len(said) < _MOST_WORDS else ():
            if not (code := known(site.code(behavior))):
                continue
            if not _TUMOR.isdisjoint(said):  # Skin, basal cell carcinoma
                forms = ("{}",) * (behavior == "primary")
            elif not site.words:
                forms += tuple(f"{{}} {name}" for name in _BESIDE_ANY_SITE.get(behavior, ()))
            for form in forms:
                yield Phrase(code, form.format(" ".join(said)), Rank.INDEX + 1, vague)
            for word in site.optional if forms and behavior == "primary" else ():
                text = forms[0].format(" ".join((*said, word)))
                yield Phrase(code, text, Rank.INDEX + 2 * STEP, vague)


def _is_phrase(path: TermPath) -> bool:
    subterms = [term.title for term in path[1:]]
    linked = any(_LINK.match(title) or _SIDE.search(title) for title in subterms)
    return len(subterms) <= _DEEPEST and not linked


def _phrases(path: TermPath, target: Term, code: str, rank: int) -> Iterator[Phrase]:
    modifiers = _MODIFIER.findall(" ".join(term.modifiers for term in path[1:]))
    for name in names_of(path):
        said = _said(name)
        if not 0 < len(said) <= _MOST_WORDS or (len(path) > 2 and "specified" in said):
            continue
        list_only = _is_list_only(path, target, name, code)
        yield Phrase(code, " ".join(said), rank + (len(path) > 2), list_only)
        for modifier in modifiers if len(path) <= _DEEPEST else ():
            if len(extra := words_of(modifier)) and len(extra[0]) > 2 and not _LINK.match(modifier):
                yield Phrase(code, " ".join((*extra, *said)), rank + 2 * STEP, list_only)


def _as_printed(path: TermPath, code: str) -> Iterator[Phrase]:
    """The entry as an encoder shows it, with its commas and its "or", for lists pasted from one."""
    titles = [term.title for term in reversed(path)]
    text = " ".join(titles)
    if not _LINK.match(titles[0]) and text.count(" ") < _MOST_PRINTED_WORDS:
        plain = _is_phrase(path) and not re.search(r"[,/]| or |NEC|NOS|unspecified", text)
        if not plain or text.count(" ") >= _MOST_WORDS:
            yield Phrase(code, text.lower(), Rank.INDEX + 1, True)


def _said(name: Name) -> Words:
    text = " ".join(word for part in (*reversed(name.parts), name.head) for word in part)
    return tuple(dict.fromkeys(_NOT_SAID.sub("", text).split()))


def _is_list_only(path: TermPath, target: Term, name: Name, code: str) -> bool:
    said = _said(name)
    # Where the site decides the code, the tumour's type must not take the noun from the site.
    by_site = "unspecified site" in path[-1].title or target is not path[-1] or target.see_also
    return (
        not names_a_condition(said)
        or code.startswith(_LIST_ONLY_CODES)
        or not _LIST_ONLY_HEADS.isdisjoint(name.head[:1])
        or (len(said) == 1 and len(target.children) >= _MANY_SUBTERMS)
        or (len(said) == 2 and not _EVERYDAY_NAMES.isdisjoint(said))
        or (not _TUMOR.isdisjoint(said) and bool(by_site or code.startswith(_NO_SITE)))
        or any(
            code.startswith(c) and not words.search(" ".join(said)) for c, words in _NEEDS_SAYING
        )
    )
