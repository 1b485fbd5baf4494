"""Trains MultiResCNN: the default one from a linear model, the paper's from random weights."""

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
from dxlens_training.network.descent import BATCH, Noise, train_steps
from dxlens_training.network.indicators import find_indicators
from dxlens_training.network.initialisation import IndicatorEmbedding, initialise
from dxlens_training.pdd.origins import Seed

OnProgress = Callable[[float], None]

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
    on_progress: OnProgress = lambda done: None,
) -> MultiResCNN:
    """A frozen network on the CPU. `on_progress` is given the share of the work that is done."""
    notes, features = values.shape
    batch = min(max(notes // 400, BATCH), 4 * BATCH)
    steps = min(math.ceil(_EPOCHS * notes / batch), _MOST_STEPS)
    with _repeatable(seed, device):
        network = MultiResCNN(features, len(codes), PAPER_SHAPE if paper else DEFAULT_SHAPE)
        groups = noise = None
        if not paper:
            indicators = find_indicators(values, targets, seeds)
            embedding_prior = IndicatorEmbedding(
                indicators, initialise(network, indicators, codes), values
            )
            groups = _parameter_groups(network, embedding_prior, notes)
            parametrize.register_parametrization(network, "embedding", embedding_prior)
            noise = _EXCLUSIVE_NOISE if exclusive else _NOISE
        for step in train_steps(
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
            on_progress(step / steps)
        if not paper:
            parametrize.remove_parametrizations(network.cpu(), "embedding")
    return network.cpu().requires_grad_(False).eval()


def rescale(network: MultiResCNN, scales: Floats, shifts: Floats) -> None:
    """Make each label's logit scale * logit + shift."""
    network.output.mul_(torch.from_numpy(scales)[:, None])
    if network.shape.tied:
        network.attention.div_(torch.from_numpy(scales))
    network.bias.mul_(torch.from_numpy(scales)).add_(torch.from_numpy(shifts))


def _parameter_groups(
    network: MultiResCNN, embedding_prior: IndicatorEmbedding, notes: int
) -> list[dict[str, Any]]:
    """Rates and decays. A decay is a prior, so it weighs less as the notes grow."""
    return [
        {"params": [network.embedding], "lr": 0.006, "weight_decay": 3 / notes},
        {"params": [embedding_prior.own], "lr": 0.03, "weight_decay": 1 / notes},
        {"params": [embedding_prior.shared], "lr": 0.02},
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
