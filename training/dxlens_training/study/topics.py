"""Fifty LDA topics, and a pyLDAvis view of them that opens offline."""

import json
import warnings
from importlib.resources import files

import msgspec
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA, LatentDirichletAllocation

from dxlens.web.page import templates
from dxlens_training.corpora.corpus import Split
from dxlens_training.study.features import FeatureSet

# Importing pyLDAvis would turn on every library's deprecation warnings.
with warnings.catch_warnings():
    import pyLDAvis

TOPICS = 50
TOP_TERMS = 10
# Beyond this many notes, one pass in small batches does what many whole passes do.
_MANY_NOTES = 10_000
# A smaller share is only LDA's prior, which would fill two of PDD's three bins with note length.
LEAST_SHARE = 0.01


class Topics(msgspec.Struct):
    """terms: each topic's top words. shares: (notes, topics). view: pyLDAvis's data."""

    terms: list[list[str]]
    shares: dict[Split, np.ndarray]
    view: str

    def feature_set(self, names: list[str]) -> FeatureSet:
        numbered = [f"topic {number} ({name})" for number, name in enumerate(names, 1)]
        return FeatureSet(
            numbered, {split: csr_matrix(rows) for split, rows in self.shares.items()}
        )

    def page(self) -> str:
        """pyLDAvis's own export loads its scripts from a CDN, so its packaged ones are inlined."""
        assets = files(pyLDAvis) / "js"
        names = {"d3": "d3.v5.min.js", "ldavis": "ldavis.v3.0.0.js", "style": "ldavis.v1.0.0.css"}
        contents = {key: (assets / name).read_text("utf-8") for key, name in names.items()}
        template = templates("dxlens_training.study").get_template("topics.html")
        return template.render(data=json.loads(self.view), **contents)


def fit_topics(words: FeatureSet, seed: int) -> Topics:
    counts = {split: rows.astype(np.float64) for split, rows in words.values.items()}
    train = counts["train"]
    many = train.shape[0] > _MANY_NOTES
    lda = LatentDirichletAllocation(
        TOPICS,
        learning_method="online" if many else "batch",
        max_iter=2 if many else 15,
        random_state=seed,
    ).fit(train)
    shares = {split: lda.transform(rows) for split, rows in counts.items()}
    likelihoods = lda.components_ / lda.components_.sum(axis=1, keepdims=True)
    view = pyLDAvis.prepare(
        likelihoods,
        shares["train"],
        doc_lengths=train.sum(axis=1).A1,
        vocab=words.names,
        term_frequency=train.sum(axis=0).A1,
        lambda_step=0.1,
        mds=_project,
        n_jobs=1,
        sort_topics=False,
    )
    # Sievert and Shirley's relevance, at their 0.6: by likelihood, "patient" leads every topic.
    relevance = np.log(likelihoods) - 0.4 * np.log(lda.components_.sum(axis=0))
    leading = np.argsort(-relevance, axis=1, kind="stable")[:, :TOP_TERMS]
    return Topics(
        [[words.names[word] for word in topic] for topic in leading],
        {
            split: (rows * (rows >= LEAST_SHARE)).astype(np.float32)
            for split, rows in shares.items()
        },
        view.to_json(),
    )


def _project(likelihoods: np.ndarray) -> np.ndarray:
    """By Hellinger distance. pyLDAvis's default can give complex numbers, and then fails."""
    return PCA(2, svd_solver="full").fit_transform(np.sqrt(likelihoods))
