"""What a team would otherwise deploy: TfidfVectorizer, then the same network in eager torch."""

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer

from dxlens.io.bundle import Bundle
from dxlens.models.labels import Labels
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.nlp.features.vocabulary import Vocabulary


class Pipeline:
    def __init__(self) -> None:
        bundle = Bundle()
        names = [name.lower() for name in Vocabulary.load(bundle).names]
        self._network = MultiResCNN.load(bundle)
        self._codes = [label.code for label in Labels.load(bundle).labels]
        self._vectorizer = TfidfVectorizer(vocabulary=names, ngram_range=(1, 2), dtype=np.float32)
        self._vectorizer.fit(names)

    def predict(self, texts: list[str]) -> list[dict[str, float]]:
        """The ten best codes of each note. The network gets sparse rows, its quickest input."""
        matrix = self._vectorizer.transform(texts)
        lengths = np.diff(matrix.indptr)
        held = np.arange(lengths.max()) < lengths[:, None]
        values, ids = np.zeros(held.shape, np.float32), np.zeros(held.shape, np.int64)
        values[held], ids[held] = matrix.data, matrix.indices
        with torch.inference_mode():
            logits = self._network(torch.from_numpy(values), torch.from_numpy(ids))
            scores, labels = logits.sigmoid().topk(10)
        return [
            {self._codes[label]: score for label, score in zip(*best, strict=True)}
            for best in zip(labels.tolist(), scores.tolist(), strict=True)
        ]
