"""The network's linear layer, for labels that say what a note is about, such as its specialty.

Such a label rests on many weak terms, too rare to train an embedding for. A linear SVM weighs them
all, and its margins are added to the logits of the convolutions.
"""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from dxlens.models.blend import Floats

MOST_TERMS = 30_000
# Terms times labels, which bounds the size of the layer.
MOST_WEIGHTS = 2_000_000
_LEAST_NOTES = 2
_SUBWORD_LETTERS = 5
# Subwords take several times the memory of the terms, and a corpus above this does without them.
_MOST_VALUES_WITH_SUBWORDS = 3_000_000
_SVM_C = 1.5
# What one unit of the SVM's margin counts for, against one of the convolutions' logits.
_MARGIN_WEIGHT = 3.0


def further_terms(
    counts: sparse.csr_matrix, chosen: NDArray[np.int64], labels: int
) -> NDArray[np.int64]:
    """The commonest candidates that are not `chosen`, which only the linear layer reads."""
    frequency = counts.getnnz(axis=0)
    frequency[chosen] = 0
    room = max(min(MOST_TERMS, MOST_WEIGHTS // labels) - len(chosen), 0)
    commonest = np.argsort(-frequency, kind="stable")[:room]
    return np.sort(commonest[frequency[commonest] >= _LEAST_NOTES])


def fit_linear(
    values: sparse.csr_matrix, targets: NDArray[np.bool_], names: list[str], seed: int
) -> tuple[Floats, Floats]:
    """Weights of shape (features, labels), and a bias for each label. Each note has one label.

    Words that share five letters share a weight too, so "nephritis" learns from "nephropathy".
    That is folded into the words' own weights, and serving needs no subwords.
    """
    # Each view maps the features to columns that the SVM reads.
    views = [sparse.identity(len(names), np.float32, "csr")]
    if values.nnz <= _MOST_VALUES_WITH_SUBWORDS:
        views += _subwords(names)
    projection = sparse.hstack([_weighted(view, values, targets) for view in views], "csr")
    rows = values @ projection
    typical_norm = float(np.sqrt(rows.power(2).sum() / rows.shape[0]))
    svm = LinearSVC(C=_SVM_C, class_weight="balanced", dual=True, tol=0.1, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(normalize(rows, copy=False), targets.argmax(axis=1))
    weights, bias = projection @ svm.coef_.T / typical_norm, svm.intercept_
    if len(bias) == 1:
        weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
    return _MARGIN_WEIGHT * weights, _MARGIN_WEIGHT * bias


def _subwords(names: list[str]) -> list[sparse.csr_matrix]:
    """Each word's subwords, shape (features, subwords), unless no two words share one."""
    letters = (_SUBWORD_LETTERS, _SUBWORD_LETTERS)
    vectorizer = CountVectorizer(analyzer="char_wb", ngram_range=letters, binary=True)
    words = [name if " " not in name else "" for name in names]
    if not any(words):
        return []
    subwords = vectorizer.fit_transform(words)
    shared = subwords[:, subwords.getnnz(axis=0) > 1].astype(np.float32)
    return [normalize(shared)] if shared.shape[1] else []


def _weighted(
    view: sparse.csr_matrix, values: sparse.csr_matrix, targets: NDArray[np.bool_]
) -> sparse.csr_matrix:
    """The view with each column scaled by its IDF and by how well it tells the labels apart.

    The second factor is the root of one less the column's entropy over the labels, were they all
    equally common. The whole is scaled so that a typical note has a norm of 1.
    """
    columns = values @ view
    notes, labels = targets.shape
    frequency = columns.getnnz(axis=0)
    idf = (np.log((1 + notes) / (1 + frequency)) + 1) * (frequency >= _LEAST_NOTES)
    by_label = columns.T @ targets.astype(np.float32)
    totals = np.maximum(by_label.sum(axis=0), 1e-9)
    shares = normalize(by_label / totals * totals.mean() + 0.1, "l1")
    entropy = -(shares * np.log(shares)).sum(axis=1) / np.log(labels)
    scale = idf * np.sqrt(np.maximum(1 - entropy, 1e-6))
    squares = np.asarray(columns.power(2).sum(axis=0)).ravel()
    scale /= max(np.sqrt(squares @ scale**2 / notes), 1e-9)
    return view @ sparse.diags(scale.astype(np.float32))
