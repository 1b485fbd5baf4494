"""The network for one note: the same function of fewer features, for a fraction of the work."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from dxlens.models.multirescnn.network import Branch, MultiResCNN

Indices = Sequence[int] | NDArray[Any] | Tensor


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


def fold_batch_norms(network: MultiResCNN) -> None:
    """Fold each residual block's batch norms into its convolutions. It can then only predict."""
    for branch in cast(Sequence[Branch], network.branches):
        first, first_norm, tanh, second, second_norm = cast(Sequence[Any], branch.residual)
        fused = fuse_conv_bn_eval(first, first_norm), fuse_conv_bn_eval(second, second_norm)
        branch.residual = nn.Sequential(fused[0], tanh, fused[1]).requires_grad_(False)


def _first_layer(network: MultiResCNN, branch: Branch, features: Tensor) -> tuple[Tensor, Tensor]:
    """What a unit of each feature adds to each filter at each position, flattened; and the bias."""
    convolution, positions = branch.convolution, network.shape.positions
    size = convolution.kernel_size[0]
    by_tap = torch.einsum("fw,cwt->fct", network.embedding[features], convolution.weight)
    offsets = network.position[features, None] - torch.arange(positions) + size // 2
    reaches = torch.arange(size)[:, None] == offsets[:, None]
    bias = cast(Tensor, convolution.bias).repeat_interleave(positions)
    return (by_tap @ reaches.float()).flatten(1), bias
