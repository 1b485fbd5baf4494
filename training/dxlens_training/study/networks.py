"""The paper's five networks. They share MultiResCNN's embedding, so only their encoders differ."""

import copy
import math

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from torch import Tensor, nn

from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.shape import Shape
from dxlens_training.corpora.corpus import Split
from dxlens_training.network.descent import BATCH, network_logits, train_steps
from dxlens_training.study.settings import StudySettings

NETWORKS = {"cnn": "CNN", "gru": "GRU", "lstm": "LSTM", "rnn": "RNN", "multirescnn": "MultiResCNN"}
PATIENCE = 5
_RECURRENT = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}


class _Baseline(MultiResCNN):
    """One convolution or one two-way recurrent layer, then the maximum over positions."""

    def __init__(self, kind: str, features: int, labels: int, shape: Shape) -> None:
        super().__init__(features, labels, shape)
        del self.branches, self.attention, self.attention_bias, self.output, self.bias
        self.encoder: nn.Module
        if kind == "cnn":
            self.encoder = nn.Conv1d(shape.width, 2 * shape.filters, 3, padding=1)
        else:
            layer = _RECURRENT[kind]
            self.encoder = layer(shape.width, shape.filters, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * shape.filters, labels)

    def classify(self, sequence: Tensor) -> Tensor:
        sequence = self.dropout(sequence)
        if isinstance(self.encoder, nn.Conv1d):
            encoded = self.encoder(sequence.transpose(1, 2)).relu().transpose(1, 2)
        else:
            encoded = self.encoder(sequence)[0]
        return self.head(self.dropout(encoded.amax(dim=1)))


def build_network(kind: str, features: int, labels: int, shape: Shape) -> MultiResCNN:
    if kind == "multirescnn":
        return MultiResCNN(features, labels, shape)
    return _Baseline(kind, features, labels, shape)


def fit_from_scratch(
    kind: str,
    values: dict[Split, csr_matrix],
    targets: dict[Split, NDArray[np.bool_]],
    settings: StudySettings,
) -> tuple[MultiResCNN, int]:
    """The network as it was after the epoch with the least dev loss, and that epoch."""
    notes, features = values["train"].shape
    torch.manual_seed(settings.seed)
    network = build_network(kind, features, targets["train"].shape[1], settings.shape)
    network.to(settings.device)
    steps_an_epoch = math.ceil(notes / BATCH)
    steps = train_steps(
        network,
        values["train"],
        targets["train"],
        exclusive=True,
        steps=steps_an_epoch * settings.epochs,
        rate=settings.rate,
        seed=settings.seed,
    )
    least_loss, best_epoch, best = math.inf, 0, network
    for step in steps:
        epoch, rest = divmod(step, steps_an_epoch)
        if rest:
            continue
        # `to` packs a copy's recurrent weights together again, as cuDNN wants them.
        snapshot = copy.deepcopy(network).to(settings.device).requires_grad_(False).eval()
        loss = -log_softmax(network_logits(snapshot, values["dev"]), axis=1)[targets["dev"]].mean()
        if loss < least_loss:
            least_loss, best_epoch, best = loss, epoch, snapshot
        elif epoch - best_epoch >= PATIENCE:
            break
    return best, best_epoch
