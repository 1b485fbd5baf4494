"""The network for one note: the same function of fewer features, for a fraction of the work."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dxlens.models.multirescnn.network import Branch, MultiResCNN

Indices = Sequence[int] | NDArray[Any] | Tensor

_MOST_FLATTENED_VALUES = 256


class NarrowedNetwork:
    """Maps (rows, features) to (rows, labels), with every other feature at zero.

    The embedding and a branch's first convolution are both linear, so they become one matrix.
    `network` is frozen and in evaluation mode.
    """

    def __init__(self, network: MultiResCNN, feature_ids: Indices, labels: Indices) -> None:
        features = torch.as_tensor(feature_ids, dtype=torch.long)
        kept = torch.as_tensor(labels, dtype=torch.long)
        self._network = network
        self._of_labels = (
            network.output[kept],
            network.attention[kept],
            network.attention_bias[:, kept],
            network.bias[kept],
        )
        self._branches = cast(Sequence[Branch], network.branches)
        self._first_layers = [_first_layer(network, each, features) for each in self._branches]
        self._linear = network.linear[features][:, kept] if network.shape.linear else None

    def __call__(self, values: Tensor) -> Tensor:
        shape = len(values), self._network.shape.filters, self._network.shape.positions
        outputs = [
            branch.residual_block(torch.addmm(bias, values, weights).tanh().view(shape))
            for branch, (weights, bias) in zip(self._branches, self._first_layers, strict=True)
        ]
        logits = self._network.pool(torch.cat(outputs, dim=1), *self._of_labels)
        return logits if self._linear is None else logits + values @ self._linear


def flatten_residual_blocks(network: MultiResCNN) -> None:
    """Make each convolution and its batch norm one matrix. The network can then only predict.

    That is quicker on a sequence as short as the default network's. A longer one is left as it is.
    """
    shape = network.shape
    if shape.positions * max(shape.filters, shape.channels) > _MOST_FLATTENED_VALUES:
        return
    for branch in cast(Sequence[Branch], network.branches):
        block = branch.residual
        first = _Affine(block[:2], shape.filters, shape.positions)
        second = _Affine(block[3:], shape.channels, shape.positions)
        branch.residual = nn.Sequential(first, block[2], second)


class _Affine(nn.Module):
    """An affine layer over (rows, channels, positions), as a matrix."""

    def __init__(self, layer: nn.Module, channels: int, positions: int) -> None:
        super().__init__()
        units = torch.eye(channels * positions).view(-1, channels, positions)
        self.bias = layer(torch.zeros(1, channels, positions)).flatten()
        self.weights = layer(units).flatten(1) - self.bias

    def forward(self, rows: Tensor) -> Tensor:
        flat = torch.addmm(self.bias, rows.flatten(1), self.weights)
        return flat.view(len(rows), -1, rows.shape[2])


def _first_layer(network: MultiResCNN, branch: Branch, features: Tensor) -> tuple[Tensor, Tensor]:
    """What a unit of each feature adds to each filter at each position, flattened; and the bias."""
    convolution, positions = branch.convolution, network.shape.positions
    size = convolution.kernel_size[0]
    by_tap = torch.einsum("fw,cwt->fct", network.embedding[features], convolution.weight)
    offsets = network.position[features, None] - torch.arange(positions) + size // 2
    reaches = torch.arange(size)[:, None] == offsets[:, None]
    bias = cast(Tensor, convolution.bias).repeat_interleave(positions)
    return (by_tap @ reaches.float()).flatten(1), bias
