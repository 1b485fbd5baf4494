"""Where the default network starts, so that a few notes of a label are enough to train it.

Each label gets a home position and a direction in the embedding space. Its features sit at that
position and point that way, the branches begin by passing them through, and the label's attention
and output look for them there. Every weight is then trained.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor, nn

from dxlens.models.multirescnn.network import Branch, MultiResCNN
from dxlens_training.network.links import Links
from dxlens_training.pdd.sources import Source

# Embeddings are this much smaller than the log odds that they stand for. That keeps tanh far from
# saturation, where the rest of a long note would drown a code's evidence.
_GAIN = 16.0
_SHARPNESS = 0.4
_HOME_BIAS = 3.0


class LinkedEmbedding(nn.Module):
    """The embedding while it trains: a free part, plus each link's strength along its label.

    Links of one source share a weight, so a rare label learns from all the others how much its
    wording says.
    """

    features: Tensor
    directions: Tensor
    strengths: Tensor
    sources: Tensor
    rarity: Tensor

    def __init__(self, links: Links, directions: Tensor, values: csr_matrix) -> None:
        super().__init__()
        frequency = values.getnnz(axis=0)
        rarity = np.log((1 + values.shape[0]) / (1 + frequency)) + 1
        rarity /= np.sqrt(np.average(rarity**2, weights=frequency + 1e-6))
        self.register_buffer("rarity", torch.tensor(rarity, dtype=torch.float32)[:, None])
        self.register_buffer("features", torch.from_numpy(links.features))
        self.register_buffer("directions", directions[links.labels])
        self.register_buffer("strengths", torch.tensor(links.strengths, dtype=torch.float32))
        self.register_buffer("sources", torch.eye(len(Source))[links.sources])
        self.own = nn.Parameter(torch.zeros(len(links.features)))
        self.shared = nn.Parameter(torch.zeros(len(Source)))

    def forward(self, free: Tensor) -> Tensor:
        strengths = (self.strengths + self.own + self.sources @ self.shared) / _GAIN
        linked = strengths[:, None] * self.directions
        return (free * (self.rarity / _GAIN)).index_add_(0, self.features, linked)


@torch.no_grad()
def align(network: MultiResCNN, links: Links, codes: Sequence[str]) -> Tensor:
    """Set all but the embedding, which becomes zero, and return the labels' directions."""
    shape = network.shape
    # In the order of the codes, so that one position holds related diseases.
    ranks = torch.from_numpy(np.argsort(np.argsort(codes)))
    homes = ranks * shape.positions // len(codes)
    directions = torch.empty(len(codes), shape.width)
    for home in homes.unique():
        orthogonal = nn.init.orthogonal_(directions[homes == home])
        directions[homes == home] = nn.functional.normalize(orthogonal)

    network.position.copy_(homes[links.closest])
    network.embedding.zero_()
    shares = torch.eye(shape.width).split(shape.filters)
    for branch, share in zip(network.branches, shares, strict=True):
        _pass_through(cast(Branch, branch), share)
    network.attention.fill_(_SHARPNESS)
    network.attention_bias[homes, torch.arange(len(codes))] = _HOME_BIAS
    network.output.copy_(_GAIN * directions)
    network.bias.copy_(torch.from_numpy(links.bias))
    return directions


def _pass_through(branch: Branch, share: Tensor) -> None:
    """The branch copies its share of the embedding, and its residual block adds nothing yet."""
    for weights in (branch.convolution.parameters(), branch.residual[-1].parameters()):
        for weight in weights:
            weight.zero_()
    branch.convolution.weight[:, :, branch.convolution.kernel_size[0] // 2] = share
