"""Compiles the lexicon: hashes every phrase, and settles which code keeps a shared one."""

import numpy as np
from numpy.typing import NDArray

from dxlens.errors import InvalidInputError
from dxlens.io.bundle import Bundle
from dxlens.io.cache import Arrays
from dxlens.kernels.hashing import sieve_of
from dxlens.kernels.lookup import table_of
from dxlens.nlp.lexicon.keys import glossary_of, hash_phrases
from dxlens.nlp.lexicon.matcher import CAPITALS, PUNCTUATED, Phrases, entries_of, find_phrases
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology import format_1
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens.terminology.phrases import HIDES, PhraseColumns, Rank, phrases_of
from dxlens.terminology.tables import OwnTables
from dxlens.terminology.titles import asserted_words, shared_start
from dxlens.terminology.wording_tables import read_equivalents, refuse_unusable_synonyms

_COLUMNS = ("phrase_keys", "targets", "list_only", "traits")
_INDEXED = (Rank.INDEX, Rank.INDEX + 1)


def compile_lexicon(icd_version: int | None, own: OwnTables, fixed: Arrays | None = None) -> Arrays:
    """Targets are positions among the official codes. `fixed` is that of `hash_phrases`."""
    refuse_unusable_synonyms(icd_version, own)
    phrases = phrases_of(icd_version, own)
    equivalents = read_equivalents(own) if icd_version else []
    glossary, keys = hash_phrases(phrases.text, equivalents, fixed)
    texts = phrases.text.split("\n")
    for at in np.flatnonzero((phrases.ranks == Rank.USER) & (keys[:, 0] == 0)).tolist():
        raise InvalidInputError(f"The phrase {texts[at]!r} has only fillers, like of and the.")

    kept, targets = _settle(keys[:, 0], phrases, code_set_of(icd_version))
    # One word has nothing inside it to hide: it was listed to cancel ICD's wording.
    useful = targets != HIDES
    useful[~useful] = [not texts[at].isalpha() for at in kept[~useful].tolist()]
    kept, targets = kept[useful], targets[useful]
    list_only = ~np.isin(keys[kept, 0], keys[~phrases.list_only, 0]) & (targets != HIDES)
    arrays = glossary | {
        "phrase_keys": keys[kept, 0],
        "targets": targets,
        "list_only": list_only,
        "traits": _traits(keys[:, 0], phrases)[kept],
        "sieve": sieve_of(_distinct(keys)),
    }
    everyday = [texts[at] for at in kept[list_only].tolist()]
    return _without_swallowing(arrays, everyday, code_set_of(icd_version))


def _without_swallowing(lexicon: Arrays, texts: list[str], code_set: CodeSet) -> Arrays:
    """Outside a list, a list-only phrase would hide a diagnosis that stands inside it.

    So it counts anywhere if that diagnosis is of its own category ("trigger finger, right ring"),
    or if it has punctuation that only the Index writes. Otherwise it is left out ("family history
    of epilepsy"). `texts` are those of the list-only phrases.
    """
    anywhere, targets = ~lexicon["list_only"], lexicon["targets"]
    entries = entries_of(targets[anywhere], lexicon["traits"][anywhere])
    phrases = Phrases(table_of(lexicon["phrase_keys"][anywhere], entries), lexicon["sieve"])
    tokens = tokenize("".join(f"{text}\n\n" for text in texts))
    found = find_phrases(tokens.hashes, tokens.flags, glossary_of(lexicon), phrases)
    ends = np.cumsum([len(text) + 2 for text in texts])
    owners = np.searchsorted(ends, tokens.starts[found["first"]], "right").tolist()
    rows = np.flatnonzero(~anywhere)[owners].tolist()
    holds, stands = np.zeros(len(targets), bool), lexicon["traits"] & PUNCTUATED != 0
    for row, inner in zip(rows, found["target"].tolist(), strict=True):
        if inner != HIDES:
            holds[row] = True
            stands[row] |= code_set.code(inner)[:3] == code_set.code(targets[row])[:3]
    lexicon = lexicon | {"list_only": ~anywhere & ~holds}
    return lexicon | {name: lexicon[name][~holds | stands] for name in _COLUMNS}


def compile_with_format_1(icd_version: int, bundle: Bundle) -> Arrays:
    """Today's phrases, and on top of them those that a user compiled into a bundle of format 1.

    Those are known only by their keys, which rest on the bundle's glossary. So its words keep the
    meanings that they had.
    """
    old, codes, cancelled = format_1.own_phrases(bundle)
    new = compile_lexicon(icd_version, None, old)
    found = map(code_set_of(icd_version).position, (code or "" for code in codes))
    old["targets"] = np.array([HIDES if at is None else at for at in found], np.int32)
    old["list_only"] = np.zeros(len(codes), bool)
    kept = ~np.isin(new["phrase_keys"], np.concatenate([old["phrase_keys"], cancelled]))
    for name in _COLUMNS:
        new[name] = np.concatenate([new[name][kept], old[name]])
    # A sieve takes a key's bits modulo its size, so a small one can be repeated to fill a larger.
    size = max(len(new["sieve"]), len(old["sieve"]))
    return new | {"sieve": np.resize(new["sieve"], size) | np.resize(old["sieve"], size)}


def _distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    ordered = np.sort(keys, axis=None)
    return ordered[np.diff(ordered, prepend=0) != 0]


def _traits(keys: NDArray[np.int64], phrases: PhraseColumns) -> NDArray[np.uint8]:
    """Phrases that share a key share their traits, whichever of them is kept."""
    groups = np.unique(keys, return_inverse=True)[1]

    def any_with_the_key(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(groups, flags)[groups] > 0

    # Listing HTN must not make "hypertension" need capitals.
    any_case = any_with_the_key(~phrases.capitals & ~phrases.list_only) & ~any_with_the_key(
        phrases.targets == HIDES
    )
    needs_capitals = any_with_the_key(phrases.capitals) & ~any_case
    punctuated = any_with_the_key(phrases.punctuated)
    return (CAPITALS * needs_capitals | PUNCTUATED * punctuated).astype(np.uint8)


def _settle(
    keys: NDArray[np.int64], phrases: PhraseColumns, code_set: CodeSet
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """One phrase for each key, the best ranked, and its target."""
    ranks, targets = phrases.ranks, phrases.targets
    order = np.lexsort((ranks, keys))
    order = order[keys[order] != 0]
    _, starts, groups = np.unique(keys[order], return_index=True, return_inverse=True)
    kept = order[starts]
    settled = targets[kept]
    contested = (ranks[order] == ranks[kept][groups]) & (targets[order] != settled[groups])
    rivals: dict[int, set[int]] = {}
    for group, target in zip(groups[contested], targets[order][contested].tolist(), strict=True):
        rivals.setdefault(group, {int(settled[group])}).add(target)
    for group, positions in rivals.items():
        settled[group] = _least_specific(positions, code_set, ranks[kept[group]] in _INDEXED)
    return kept, settled


def _least_specific(positions: set[int], code_set: CodeSet, indexed: bool) -> int:
    """A phrase that fits several codes of a category means the one that asserts least.

    Part of a title that fits several categories is no diagnosis on its own, and only hides. Entries
    of the Index meet only through equivalent words, such as "disease" and "disorder".
    """
    if HIDES in positions:
        return HIDES
    shared = "".join(shared_start(map(code_set.code, positions))).rstrip(".")
    heading = code_set.position(shared)
    if heading in positions:
        return heading
    defaults = {code_set.default(at): at for at in sorted(positions, reverse=True)}
    if heading is not None and code_set.default(heading) in defaults:
        return defaults[code_set.default(heading)]
    if len(shared) < len("E11") and len(defaults) > 1 and not indexed:
        return HIDES

    def specificity(position: int) -> tuple[int, bool, int]:
        title = code_set.title(position)
        return len(asserted_words(title)), "unspecified" not in title.lower(), position

    return min(positions, key=specificity)
