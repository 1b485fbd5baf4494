"""PDD on three UCI tables, beside other classifiers and beside k-means.

pip install ".[bench]"
DXLENS_DATA=/path/to/data python -m benchmarks.uci
"""

import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, adjusted_rand_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from dxlens_training.pdd.estimators import PddClassifier, PddClusterer

TABLES = {
    "Heart": "heart_statlog.csv",
    "Breast cancer": "breast_cancer_wisconsin.csv",
    "Thoracic surgery": "thoracic_surgery.csv",
}


def on_numbers(model: BaseEstimator) -> Pipeline:
    """For the models that take neither categories nor empty cells."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(encoder, model)


CLASSIFIERS = {
    "PDD": PddClassifier(),
    "PDD, most matched patterns": PddClassifier(rule="count"),
    "Logistic regression": on_numbers(LogisticRegression()),
    "Random forest": on_numbers(RandomForestClassifier(random_state=0)),
    "EBM": ExplainableBoostingClassifier(outer_bags=4, interactions=5, n_jobs=1, random_state=0),
}
CLUSTERERS = {
    "PDD": PddClusterer(2),
    "k-means": on_numbers(KMeans(2, n_init=10, random_state=0)),
}


def classify(model: BaseEstimator, rows: pd.DataFrame, classes: np.ndarray) -> str:
    scores = []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    for train, test in folds.split(rows, classes):
        fitted = clone(model).fit(rows.iloc[train], classes[train])
        positive = fitted.predict_proba(rows.iloc[test])[:, 1]
        scores.append(
            (accuracy_score(classes[test], positive > 0.5), roc_auc_score(classes[test], positive))
        )
    (accuracy, auc), (_, spread) = np.mean(scores, axis=0), np.std(scores, axis=0)
    return f"{accuracy:.3f} / {auc:.3f} ± {spread:.3f}"


def cluster(model: BaseEstimator, rows: pd.DataFrame, classes: np.ndarray) -> str:
    clusters = clone(model).fit_predict(rows)
    # A row that joins no cluster counts as wrong.
    accuracy = max(np.mean(clusters == classes), np.mean(clusters == 1 - classes))
    return f"{accuracy:.3f} / {adjusted_rand_score(classes, clusters):.3f}"


def main() -> None:
    if "DXLENS_DATA" not in os.environ:
        sys.exit("Set DXLENS_DATA to the folder that holds uci/.")
    warnings.filterwarnings("ignore", "Missing values detected")  # About EBM's plots.
    tables = []
    for name in TABLES.values():
        rows = pd.read_csv(Path(os.environ["DXLENS_DATA"], "uci", name))
        tables.append((rows, np.unique(rows.pop("label"), return_inverse=True)[1]))
    for heading, models, score in (
        ("Accuracy / AUC", CLASSIFIERS, classify),
        ("Accuracy / adjusted Rand index", CLUSTERERS, cluster),
    ):
        print(f"\n| {heading} | {' | '.join(TABLES)} |\n{'| --- ' * (len(TABLES) + 1)}|")
        for name, model in models.items():
            cells = [score(model, rows, classes) for rows, classes in tables]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
