"""Scores sparse rows with the bundle's network, through ONNX Runtime."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dxlens.io.bundle import Bundle
from dxlens.nlp.reading import Features

FILE = "network.onnx"

# Past this many notes a run, the attention's arrays fall out of the processor's cache.
_NOTES_A_RUN = 16


class NetworkScorer:
    """One thread a call, and safe to call from several."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # A memory pattern is kept for each input shape, and notes come in every length.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._labels = self._session.get_outputs()[0].shape[1]

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.read(FILE))

    def score(self, rows: Sequence[Features]) -> NDArray[np.float32]:
        """Calibrated logits, (rows, labels). A row's logits do not depend on the other rows."""
        logits = np.empty((len(rows), self._labels), np.float32)
        for start in range(0, len(rows), _NOTES_A_RUN):
            part = slice(start, start + _NOTES_A_RUN)
            values, ids = pad(rows[part])
            logits[part] = self._session.run(None, {"values": values, "ids": ids})[0]
        return logits


def pad(rows: Sequence[Features]) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """The rows' values and ids, each row filled up with zeros to the longest."""
    longest = max(1, *(len(row.ids) for row in rows))
    values = np.zeros((len(rows), longest), np.float32)
    ids = np.zeros((len(rows), longest), np.int32)
    for index, row in enumerate(rows):
        values[index, : len(row.ids)] = row.values
        ids[index, : len(row.ids)] = row.ids
    return values, ids
