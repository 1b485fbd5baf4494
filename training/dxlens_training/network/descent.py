"""Gradient descent on sparse rows, for any network that reads them as MultiResCNN does."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch import Tensor, nn

from dxlens.models.blend import Floats
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.scorer import pad
from dxlens.nlp.reading import Features

BATCH = 32
_WARM_UP_STEPS = 10
_NOTES_AT_ONCE = 64


@dataclass(frozen=True)
class Noise:
    """What keeps a network from learning its training notes by heart.

    unions: the share of notes that are joined to another, labels and all. They teach that a code
        holds whatever else the note says.
    dropout: the share of a note's features that are left out.
    smoothing: of exclusive labels.
    """

    unions: float = 0.0
    dropout: float = 0.0
    smoothing: float = 0.0


def train_steps(
    network: MultiResCNN,
    values: csr_matrix,
    targets: NDArray[np.bool_],
    *,
    exclusive: bool,
    steps: int,
    rate: float,
    seed: int,
    groups: list[dict[str, Any]] | None = None,
    noise: Noise | None = None,
    batch: int = BATCH,
) -> Iterator[int]:
    """Train with Adam on the network's device, and yield the count after each step.

    The rate falls to zero by the last step. `groups` may give parameters rates of their own.
    """
    noise = noise or Noise()
    device = network.position.device
    optimiser = torch.optim.Adam(groups or network.parameters(), rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
    )
    generator = np.random.default_rng(seed)
    epochs = [generator.permutation(len(targets)) for _ in range(steps * batch // len(targets) + 1)]
    order = np.concatenate(epochs)[: steps * batch].reshape(steps, batch)
    network.train()
    for step, notes in enumerate(order, 1):
        others = generator.integers(len(targets), size=batch)
        others = np.where(generator.random(batch) < noise.unions, others, notes)
        rows = values[notes].maximum(values[others])
        rows.data *= generator.random(rows.nnz) >= noise.dropout
        rows.eliminate_zeros()
        wanted = torch.from_numpy(targets[notes] | targets[others]).to(device, torch.float32)
        logits = network(*_padded(rows, device))
        if exclusive:
            shares = wanted / wanted.sum(dim=1, keepdim=True)
            loss = nn.functional.cross_entropy(logits, shares, label_smoothing=noise.smoothing)
        else:
            loss = nn.functional.binary_cross_entropy_with_logits(logits, wanted) * wanted.shape[1]
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        yield step


@torch.no_grad()
def network_logits(network: MultiResCNN, values: csr_matrix) -> Floats:
    """(notes, labels), from a network in evaluation mode."""
    parts = (values[at : at + _NOTES_AT_ONCE] for at in range(0, values.shape[0], _NOTES_AT_ONCE))
    logits = [network(*_padded(rows, network.position.device)) for rows in parts]
    return torch.cat(logits).cpu().numpy()


def _padded(rows: csr_matrix, device: torch.device) -> tuple[Tensor, Tensor]:
    values, ids = pad(
        [Features(rows.indices[a:b], rows.data[a:b]) for a, b in pairwise(rows.indptr)]
    )
    return torch.from_numpy(values).to(device), torch.from_numpy(ids).to(device)
