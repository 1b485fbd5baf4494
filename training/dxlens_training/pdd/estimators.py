"""PDD for plain tables, as scikit-learn estimators around the implementation that serves notes."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.utils import Tags, check_consistent_length, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dxlens.models.pdd.knowledge import KnowledgeBase
from dxlens.models.pdd.records import Verdict
from dxlens_training.pdd.clustering import (
    best_unit,
    leading_units,
    nearest_centroid,
    refine_clusters,
    similarity,
)
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.pdd.settings import PddSettings, Rule
from dxlens_training.pdd.tables import ColumnKey, TableEncoder

_ANY_CELLS = {"dtype": None, "ensure_all_finite": False}


class _TablePdd(BaseEstimator):
    """bins: equal-frequency bins for each numeric column.

    max_order: the most conditions in a pattern.
    categorical: numeric columns to treat as categories, by name or position. Text always is.
    cuts: cut points to use for a column in place of its bins. Each gives "up to" and "over".
    """

    def __init__(
        self,
        *,
        bins: int = 3,
        max_order: int = 3,
        categorical: Collection[ColumnKey] | None = None,
        cuts: Mapping[ColumnKey, Sequence[float]] | None = None,
    ) -> None:
        self.bins = bins
        self.max_order = max_order
        self.categorical = categorical
        self.cuts = cuts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def knowledge(self) -> KnowledgeBase:
        """The units, the patterns and their records, which are named by their row numbers."""
        check_is_fitted(self)
        classes = [str(name) for name in getattr(self, "classes_", ())]
        rows = [str(row) for row in range(len(self.pdd_.targets))]
        return self.pdd_.knowledge(classes, classes, rows)

    def _fit(self, X: Any, targets: NDArray[np.bool_] | None, rule: Rule) -> None:
        check_scalar(self.bins, "bins", Integral, min_val=2)
        check_scalar(self.max_order, "max_order", Integral, min_val=1, max_val=16)
        cells = validate_data(self, _as_objects(X), **_ANY_CELLS)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(cells.shape[1])])
        categorical = [] if self.categorical is None else list(self.categorical)
        if isinstance(X, pd.DataFrame):
            categorical += np.flatnonzero(X.dtypes == "category").tolist()
        self.encoder_ = TableEncoder(cells, list(names), categorical, self.cuts or {})
        guided = targets is not None
        settings = PddSettings(self.bins, rule, guided, self.max_order, ordinal=True, pooled=True)
        targets = np.zeros((len(cells), 0), bool) if targets is None else targets
        check_consistent_length(cells, targets)
        values = self.encoder_.encode(cells)
        self.pdd_ = fit_pdd(
            values, targets, self.encoder_.columns, exclusive=guided, settings=settings
        )

    def _encode(self, X: Any) -> NDArray[np.float32]:
        check_is_fitted(self)
        return self.encoder_.encode(validate_data(self, _as_objects(X), reset=False, **_ANY_CELLS))


class PddClassifier(ClassifierMixin, _TablePdd):
    """Classifies a row by the patterns that it holds.

    rule: "weights" adds up fitted weights; "count" takes the class with the most patterns.
    """

    def __init__(
        self,
        *,
        bins: int = 5,
        max_order: int = 3,
        categorical: Collection[ColumnKey] | None = None,
        cuts: Mapping[ColumnKey, Sequence[float]] | None = None,
        rule: Rule = "weights",
    ) -> None:
        super().__init__(bins=bins, max_order=max_order, categorical=categorical, cuts=cuts)
        self.rule = rule

    def fit(self, X: Any, y: Any) -> Self:
        if self.rule not in get_args(Rule):
            raise ValueError(f"rule must be one of {get_args(Rule)}, not {self.rule!r}.")
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self._fit(X, classes[:, None] == np.arange(len(self.classes_)), self.rule)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (rows, classes)."""
        values = self._encode(X)
        return softmax(self.pdd_.logits(values), axis=1)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def audit(self) -> NDArray[np.str_]:
        """For each training row: correct, mislabelled, undecided or outlier."""
        verdicts = self.knowledge().records.verdict
        return np.array([verdict.name.lower() for verdict in Verdict])[verdicts]


class PddClusterer(ClusterMixin, _TablePdd):
    """Gathers rows around the leading units. A row that holds no pattern gets -1.

    n_clusters: the most units to use. With None, every unit that helps is a cluster.
    units_: after fitting, the `[space, group, subgroup]` that each cluster started from.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        bins: int = 3,
        max_order: int = 3,
        categorical: Collection[ColumnKey] | None = None,
        cuts: Mapping[ColumnKey, Sequence[float]] | None = None,
    ) -> None:
        super().__init__(bins=bins, max_order=max_order, categorical=categorical, cuts=cuts)
        self.n_clusters = n_clusters

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.n_clusters is not None:
            check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        self._fit(X, None, "count")
        table, matches = self.pdd_.table, self.pdd_.matches(self.pdd_.values)
        similarities = similarity(table, matches)
        leading = np.array(leading_units(similarities, self.n_clusters or len(table.units)), int)
        winners, self._centroids = refine_clusters(matches, best_unit(similarities[:, leading]))
        self.units_ = table.units[leading[winners]]
        self.labels_ = nearest_centroid(matches, self._centroids)
        return self

    def predict(self, X: Any) -> NDArray[np.intp]:
        values = self._encode(X)
        return nearest_centroid(self.pdd_.matches(values), self._centroids)


def _as_objects(X: Any) -> Any:
    """Left to itself, NumPy turns a list's numbers into text if one cell is text."""
    if isinstance(X, pd.DataFrame):
        return X.astype(object)
    return np.array(X, object) if isinstance(X, list) else X
