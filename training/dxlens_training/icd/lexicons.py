"""Build a bundle's lexicon: hash every phrase, and settle which code keeps a shared one."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dxlens.errors import InvalidInputError
from dxlens.kernels.hashing import sieve_of
from dxlens.nlp.lexicon.lexicon import HIDES, Lexicon
from dxlens.nlp.lexicon.matcher import CAPITALS, PUNCTUATED
from dxlens.terminology.code_set import CodeSet
from dxlens_training.icd.defaults import claims, shared_start
from dxlens_training.icd.keys import hash_phrases
from dxlens_training.icd.phrases import USER, phrases_of
from dxlens_training.icd.tables import read_equivalents, refuse_unusable_synonyms

# Punctuation with something after it that a note would write.
_INNER = re.compile(r"[,/(\[] *(?!(?:unspecified|NOS)\W*$)\w")


def build_lexicon(code_set: CodeSet, tables_dir: Path | None = None) -> Lexicon:
    """Labels that are not ICD codes have no wording, and get an empty lexicon."""
    version = code_set.icd_version
    refuse_unusable_synonyms(version, tables_dir)
    phrases = phrases_of(version, tables_dir) if version else []
    equivalents = read_equivalents(tables_dir) if version else []
    arrays, keys = hash_phrases([phrase.text for phrase in phrases], equivalents)
    for phrase, key in zip(phrases, keys[:, 0].tolist(), strict=True):
        if phrase.rank == USER and not key:
            raise InvalidInputError(
                f"The phrase {phrase.text!r} has only fillers, like of and the."
            )

    target_of = {code: _target(code_set, code) for code in {phrase.code for phrase in phrases}}
    targets = np.array([target_of[phrase.code] for phrase in phrases], np.int32)
    ranks = np.array([phrase.rank for phrase in phrases], np.int64)
    traits = _traits([phrase.text for phrase in phrases], keys[:, 0], targets)
    kept, targets = _settle(keys[:, 0], ranks, targets, code_set)
    # One word has nothing inside it to hide: it was listed to cancel ICD's wording.
    useful = [
        t != HIDES or not phrases[k].text.isalpha() for k, t in zip(kept, targets, strict=True)
    ]
    kept, targets = kept[useful], targets[useful]
    # By target, so that the column compresses.
    order = np.argsort(targets, kind="stable")
    arrays.update(
        phrase_keys=keys[kept, 0][order], targets=targets[order], traits=traits[kept][order]
    )
    return Lexicon(arrays | {"sieve": sieve_of(np.unique(keys))})


def _target(code_set: CodeSet, code: str | None) -> int:
    position = None if code is None else code_set.position(code)
    return HIDES if position is None else position


def _traits(
    texts: list[str], keys: NDArray[np.int64], targets: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Phrases that share a key share their traits, whichever of them is kept."""
    capitals = np.array([text.isupper() for text in texts], bool)
    # Listing HTN must not make "hypertension" need capitals.
    any_case = np.setdiff1d(keys[~capitals], keys[targets == HIDES])
    needs_capitals = capitals & ~np.isin(keys, any_case)
    punctuated = np.isin(keys, keys[np.array([bool(_INNER.search(t)) for t in texts], bool)])
    return (CAPITALS * needs_capitals | PUNCTUATED * punctuated).astype(np.uint8)


def _settle(
    keys: NDArray[np.int64],
    ranks: NDArray[np.int64],
    targets: NDArray[np.int32],
    code_set: CodeSet,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """One phrase for each key, the best ranked, and its target."""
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
        settled[group] = _least_specific(positions, code_set)
    return kept, settled


def _least_specific(positions: set[int], code_set: CodeSet) -> int:
    """A phrase that fits several codes of a category means the one that claims least.

    One that fits several categories is no diagnosis on its own, and only hides.
    """
    if HIDES in positions:
        return HIDES
    shared = "".join(shared_start(map(code_set.code, positions))).rstrip(".")
    heading = code_set.position(shared)
    if heading is not None and code_set.default(heading) in positions:
        return code_set.default(heading)
    if len(shared) < len("E11"):
        return HIDES

    def specificity(position: int) -> tuple[int, bool, int]:
        title = code_set.title(position)
        return len(claims(title)), "unspecified" not in title.lower(), position

    return min(positions, key=specificity)
