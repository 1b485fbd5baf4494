"""Trains MultiResCNN."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dxlens.blend import Floats
from dxlens.errors import SetupError
from dxlens.network.multirescnn import MultiResCNN
from dxlens.network.shape import Shape
from dxlens_training.network.links import find_links

Report = Callable[[float], None]


def check_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise SetupError(
            "torch finds no CUDA device here. Install a CUDA build of torch on a machine with an "
            "NVIDIA GPU, or leave out --device."
        )


def _bags(values: csr_matrix):
    lengths = np.diff(values.indptr)
    filled = np.arange(max(1, lengths.max())) < lengths[:, None]
    ids, data = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32)
    ids[filled], data[filled] = values.indices, values.data
    return torch.from_numpy(data), torch.from_numpy(ids)


def fit_network(values, targets, wording, *, exclusive, shape, seed, device, report):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    V, L = values.shape[1], targets.shape[1]
    links = find_links(values, targets, wording)
    net = MultiResCNN(V, L, shape)
    home = torch.arange(L) % shape.positions
    U = torch.zeros(L, shape.width)
    for p in range(shape.positions):
        U[home == p] = torch.nn.functional.normalize(torch.nn.init.orthogonal_(U[home == p]), dim=1)
    f, l, s = (torch.as_tensor(a) for a in links[:3])
    with torch.no_grad():
        net.embedding.zero_().index_add_(0, f, s.float()[:, None] * U[l] / 4)
        for i in s.argsort():
            net.position[f[i]] = home[l[i]]
        for i, b in enumerate(net.branches):
            b.convolution.weight.zero_()
            b.convolution.bias.zero_()
            b.convolution.weight[:, 32 * i : 32 * i + 32, shape.kernels[i] // 2] = torch.eye(32)
            b.residual[-1].weight.zero_()
        net.attention.copy_(4 * U)
        net.output.copy_(4 * U)
        net.attention_bias[home, torch.arange(L)] = 3
        net.bias.copy_(torch.as_tensor(links.bias))
    optimiser = torch.optim.Adam(net.parameters(), 1e-3, fused=True)
    generator = np.random.default_rng(seed)
    for step in range(60):
        notes = generator.integers(len(targets), size=32)
        logits, y = net(*_bags(values[notes])), torch.from_numpy(targets[notes]).float()
        F = torch.nn.functional
        loss = (
            F.cross_entropy(logits, y)
            if exclusive
            else F.binary_cross_entropy_with_logits(logits, y) * L
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        report((step + 1) / 60)
    return net.requires_grad_(False).eval()


def network_logits(network: MultiResCNN, values: csr_matrix) -> Floats:
    starts = range(0, values.shape[0], 64)
    return np.vstack([network(*_bags(values[at : at + 64])).numpy() for at in starts])


def rescale(network: MultiResCNN, scales: Floats, shifts: Floats) -> None:
    """Make each label's logit scale * logit + shift."""
    network.output *= torch.from_numpy(scales)[:, None]
    network.bias *= torch.from_numpy(scales)
    network.bias += torch.from_numpy(shifts)
