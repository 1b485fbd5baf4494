"""The default network's first weights, from which a few notes of a label are enough to train it.

The network sums a note's features into a short sequence. Each label is assigned one position of it
and a unit vector. The features that indicate the label are put at that position, along that vector.
The convolutions start as the identity, and the label attends to its position and reads its vector.
So the untrained network is a linear model of the indicators. Every weight is then trained.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch import Tensor, nn
from torch.nn.utils import parametrize

from dxlens.models.multirescnn.network import Branch, MultiResCNN
from dxlens_training.network.indicators import Indicators, find_indicators
from dxlens_training.pdd.origins import Origin, Seed

# Embeddings are this much smaller than the log odds that they stand for. That keeps tanh far from
# saturation, where the rest of a long note would drown a code's evidence.
_GAIN = 16.0
_SHARPNESS = 0.4
_POSITION_BIAS = 3.0


class IndicatorEmbedding(nn.Module):
    """The embedding while it trains: a free part, plus each indicator's strength.

    Indicators of one origin share a weight, so a rare label learns from all the others how much its
    wording says.
    """

    features: Tensor
    directions: Tensor
    strengths: Tensor
    origins: Tensor
    rarity: Tensor

    def __init__(self, indicators: Indicators, directions: Tensor, values: csr_matrix) -> None:
        super().__init__()
        frequency = values.getnnz(axis=0)
        rarity = np.log((1 + values.shape[0]) / (1 + frequency)) + 1
        rarity /= np.sqrt(np.average(rarity**2, weights=frequency + 1e-6))
        self.register_buffer("rarity", torch.tensor(rarity, dtype=torch.float32)[:, None])
        self.register_buffer("features", torch.from_numpy(indicators.features))
        self.register_buffer("directions", directions[indicators.labels])
        self.register_buffer("strengths", torch.tensor(indicators.strengths, dtype=torch.float32))
        self.register_buffer("origins", torch.eye(len(Origin))[indicators.origins])
        self.own = nn.Parameter(torch.zeros(len(indicators.features)))
        self.shared = nn.Parameter(torch.zeros(len(Origin)))

    def forward(self, free: Tensor) -> Tensor:
        strengths = (self.strengths + self.own + self.origins @ self.shared) / _GAIN
        indicated = strengths[:, None] * self.directions
        return (free * (self.rarity / _GAIN)).index_add_(0, self.features, indicated)


def start_from_indicators(
    network: MultiResCNN,
    values: csr_matrix,
    targets: NDArray[np.bool_],
    codes: Sequence[str],
    seeds: Sequence[Seed],
) -> list[dict[str, Any]]:
    """Set the first weights, parametrize the embedding, and give Adam's parameter groups.

    A weight decay is a prior, so it weighs less as the notes grow.
    """
    indicators, notes = find_indicators(values, targets, seeds), len(targets)
    embedding = IndicatorEmbedding(indicators, _set_weights(network, indicators, codes), values)
    groups: list[dict[str, Any]] = [
        {"params": [network.embedding], "lr": 0.006, "weight_decay": 3 / notes},
        {"params": [embedding.own], "lr": 0.03, "weight_decay": 1 / notes},
        {"params": [embedding.shared], "lr": 0.02},
        {"params": list(network.branches.parameters()), "lr": 0.0001},
        {"params": [network.attention, network.output], "lr": 0.001},
        {"params": [network.attention_bias, network.bias], "lr": 0.01},
    ]
    parametrize.register_parametrization(network, "embedding", embedding)
    return groups


@torch.no_grad()
def _set_weights(network: MultiResCNN, indicators: Indicators, codes: Sequence[str]) -> Tensor:
    """Set all but the embedding, which becomes zero, and return the labels' directions."""
    shape = network.shape
    # In the order of the codes, so that one position holds related diseases.
    ranks = torch.from_numpy(np.argsort(np.argsort(codes)))
    label_positions = ranks * shape.positions // len(codes)
    directions = torch.empty(len(codes), shape.width)
    for position in label_positions.unique():
        orthogonal = nn.init.orthogonal_(directions[label_positions == position])
        directions[label_positions == position] = nn.functional.normalize(orthogonal)

    network.position.copy_(label_positions[indicators.best_label])
    network.embedding.zero_()
    shares = torch.eye(shape.width).split(shape.filters)
    for branch, share in zip(network.branches, shares, strict=True):
        _make_identity(cast(Branch, branch), share)
    network.attention.fill_(_SHARPNESS)
    network.attention_bias[label_positions, torch.arange(len(codes))] = _POSITION_BIAS
    network.output.copy_(_GAIN * directions)
    network.bias.copy_(torch.from_numpy(indicators.bias))
    return directions


def _make_identity(branch: Branch, share: Tensor) -> None:
    """The branch copies its share of the embedding, and its residual block adds nothing yet."""
    for weights in (branch.convolution.parameters(), branch.residual[-1].parameters()):
        for weight in weights:
            weight.zero_()
    branch.convolution.weight[:, :, branch.convolution.kernel_size[0] // 2] = share
