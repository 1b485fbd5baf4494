"""Trains MultiResCNN: the default one from an aligned start, the paper's from a random one."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch.nn.utils import parametrize

from dxlens.errors import SetupError
from dxlens.models.blend import Floats
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.shape import DEFAULT_SHAPE, PAPER_SHAPE
from dxlens_training.network.descent import BATCH, Noise, descend
from dxlens_training.network.links import find_links
from dxlens_training.network.start import LinkedEmbedding, align
from dxlens_training.pdd.sources import Seed

Tell = Callable[[float], None]

_RATE = 0.002
_EPOCHS = 30
# With more notes, batches grow and epochs shrink.
_MOST_STEPS = 2000
_NOISE = Noise(unions=0.4, dropout=0.25)
# One label for a whole note rests on many weak terms, where a code rests on a few strong ones.
_EXCLUSIVE_NOISE = Noise(unions=0.4, dropout=0.5, smoothing=0.2)


def check_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise SetupError(
            "torch finds no CUDA device here. Install a CUDA build of torch on a machine with an "
            "NVIDIA GPU, or leave out --device."
        )


def fit_network(
    values: csr_matrix,
    targets: NDArray[np.bool_],
    codes: Sequence[str],
    seeds: Sequence[Seed],
    *,
    exclusive: bool,
    paper: bool = False,
    seed: int = 0,
    device: str = "cpu",
    tell: Tell = lambda done: None,
) -> MultiResCNN:
    """A frozen network on the CPU. `tell` hears the share of the work that is done."""
    notes, features = values.shape
    batch = min(max(notes // 400, BATCH), 4 * BATCH)
    steps = min(math.ceil(_EPOCHS * notes / batch), _MOST_STEPS)
    with _repeatable(seed, device):
        network = MultiResCNN(features, len(codes), PAPER_SHAPE if paper else DEFAULT_SHAPE)
        groups = noise = None
        if not paper:
            links = find_links(values, targets, seeds)
            linked = LinkedEmbedding(links, align(network, links, codes), values)
            groups = _groups(network, linked, notes)
            parametrize.register_parametrization(network, "embedding", linked)
            noise = _EXCLUSIVE_NOISE if exclusive else _NOISE
        for step in descend(
            network.to(device),
            values,
            targets,
            exclusive=exclusive,
            steps=steps,
            rate=_RATE,
            seed=seed,
            groups=groups,
            noise=noise,
            batch=batch,
        ):
            tell(step / steps)
        if not paper:
            parametrize.remove_parametrizations(network.cpu(), "embedding")
    return network.cpu().requires_grad_(False).eval()


def rescale(network: MultiResCNN, scales: Floats, shifts: Floats) -> None:
    """Make each label's logit scale * logit + shift."""
    network.output.mul_(torch.from_numpy(scales)[:, None])
    if network.shape.tied:
        network.attention.div_(torch.from_numpy(scales))
    network.bias.mul_(torch.from_numpy(scales)).add_(torch.from_numpy(shifts))


def _groups(network: MultiResCNN, linked: LinkedEmbedding, notes: int) -> list[dict[str, Any]]:
    """Rates and decays. A decay is a prior, so it weighs less as the notes grow."""
    return [
        {"params": [network.embedding], "lr": 0.006, "weight_decay": 3 / notes},
        {"params": [linked.own], "lr": 0.03, "weight_decay": 1 / notes},
        {"params": [linked.shared], "lr": 0.02},
        {"params": list(network.branches.parameters()), "lr": 0.0001},
        {"params": [network.attention, network.output], "lr": 0.001},
        {"params": [network.attention_bias, network.bias], "lr": 0.01},
    ]


@contextmanager
def _repeatable(seed: int, device: str) -> Iterator[None]:
    """Seed torch, and fix the order of its sums: one thread, and no racing GPU kernels."""
    threads, strict = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(1)
    if device == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    try:
        with torch.random.fork_rng(devices=[0] if device == "cuda" else []):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
        if device == "cuda":
            torch.use_deterministic_algorithms(strict)
