"""MultiResCNN (Li and Yu, 2020), reading a note's features where the original reads its words.

Each feature has an embedding and a position. A note is the sequence of its features' embeddings,
scaled by their values and summed by position, so its cost hardly depends on its length.
"""

from typing import Self

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn

from dxlens.io.bundle import Bundle, BundleWriter
from dxlens.models.multirescnn.shape import Shape

LAYOUT = "network.json"
WEIGHTS = "network.safetensors"

_EXP_LIMIT = 30.0


class _Layout(msgspec.Struct):
    features: int
    labels: int
    shape: Shape


class Branch(nn.Module):
    """One kernel size: a convolution, then a residual block."""

    def __init__(self, shape: Shape, kernel: int) -> None:
        super().__init__()
        filters, channels, padding = shape.filters, shape.channels, kernel // 2
        self.convolution = nn.Conv1d(shape.width, filters, kernel, padding=padding)
        self.residual = nn.Sequential(
            nn.Conv1d(filters, channels, kernel, padding=padding, bias=False),
            nn.BatchNorm1d(channels),
            nn.Tanh(),
            nn.Conv1d(channels, channels, kernel, padding=padding, bias=False),
            nn.BatchNorm1d(channels),
        )
        self.shortcut: nn.Module = nn.Identity()
        if filters != channels:
            self.shortcut = nn.Sequential(
                nn.Conv1d(filters, channels, 1, bias=False), nn.BatchNorm1d(channels)
            )

    def forward(self, sequence: Tensor) -> Tensor:
        return self.residual_block(torch.tanh(self.convolution(sequence)))

    def residual_block(self, filtered: Tensor) -> Tensor:
        return torch.tanh(self.residual(filtered) + self.shortcut(filtered))


class MultiResCNN(nn.Module):
    """Logits for each label. Untrained, it spreads the features evenly over the positions."""

    position: Tensor

    def __init__(self, features: int, labels: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        joined = shape.channels * len(shape.kernels)
        self.register_buffer("position", torch.arange(features) * shape.positions // features)
        self.embedding = nn.Parameter(torch.randn(features, shape.width) * shape.width**-0.5)
        self.dropout = nn.Dropout(shape.dropout)
        self.branches = nn.ModuleList(Branch(shape, kernel) for kernel in shape.kernels)
        self.attention = nn.Parameter(
            torch.ones(labels) if shape.tied else torch.randn(labels, joined) * joined**-0.5
        )
        self.attention_bias = nn.Parameter(torch.zeros(shape.positions, labels))
        self.output = nn.Parameter(torch.randn(labels, joined) * joined**-0.5)
        self.bias = nn.Parameter(torch.zeros(labels))
        if shape.linear:
            self.linear = nn.Parameter(torch.randn(features, labels) * features**-0.5)

    def forward(self, values: Tensor, ids: Tensor | None = None) -> Tensor:
        """(notes, features) to (notes, labels). With `ids`, values[i, j] belongs to ids[i, j]."""
        logits = self.classify(self.embed(values, ids))
        if not self.shape.linear:
            return logits
        weights = self.linear if ids is None else nn.functional.embedding(ids, self.linear)
        # For one row alone, ONNX Runtime would add in an order that depends on the padding.
        return logits + (torch.stack([values, values], dim=1) @ weights)[:, 0]

    def embed(self, values: Tensor, ids: Tensor | None = None) -> Tensor:
        """The notes as sequences: (notes, positions, width)."""
        embedding = self.embedding if ids is None else nn.functional.embedding(ids, self.embedding)
        position = self.position if ids is None else self.position[ids]
        slots = torch.eye(self.shape.positions, device=values.device)
        placed = nn.functional.embedding(position, slots).transpose(-1, -2)
        return (placed * values[:, None]) @ embedding

    def classify(self, sequence: Tensor) -> Tensor:
        sequence = self.dropout(sequence).transpose(1, 2)
        joined = torch.cat([branch(sequence) for branch in self.branches], dim=1)
        return self.pool(joined, self.output, self.attention, self.attention_bias, self.bias)

    def pool(
        self,
        joined: Tensor,
        output: Tensor,
        attention: Tensor,
        attention_bias: Tensor,
        bias: Tensor,
    ) -> Tensor:
        """From (notes, channels, positions) to the logits of the labels that have these weights."""
        joined = joined.transpose(1, 2)
        votes = joined @ output.T
        scores = votes * attention if self.shape.tied else joined @ attention.T
        weights = (scores + attention_bias).clamp(-_EXP_LIMIT, _EXP_LIMIT).exp()
        # Each label's softmax over positions. ONNX Runtime's own sums add in an order that depends
        # on the batch; its matrix products do not.
        total = torch.ones(1, self.shape.positions, device=joined.device)
        pooled = total @ (weights * votes) / (total @ weights)
        return pooled.squeeze(1) + bias

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        """The bundle's network, frozen and in evaluation mode."""
        layout = bundle.json(LAYOUT, _Layout)
        with torch.random.fork_rng(devices=[]):
            network = cls(layout.features, layout.labels, layout.shape)
        network.load_state_dict(safetensors.torch.load(bundle.read(WEIGHTS)))
        return network.requires_grad_(False).eval()

    def save(self, writer: BundleWriter) -> None:
        """Round the largest weights to half precision, here too, and write."""
        weights = self.state_dict()
        largest = ("embedding", "output") + ("attention",) * (not self.shape.tied)
        largest += ("linear",) * self.shape.linear
        halved = {name: weights[name].half() for name in largest}
        self.load_state_dict(halved, strict=False)
        writer.add_json(LAYOUT, _Layout(len(self.embedding), len(self.bias), self.shape))
        writer.add(WEIGHTS, safetensors.torch.save(weights | halved))
