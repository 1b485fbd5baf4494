"""Trains MultiResCNN: the default one from a linear model, the paper's from random weights."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch.nn.functional import pad
from torch.nn.utils import parametrize

from dxlens.errors import SetupError
from dxlens.models.blend import Floats
from dxlens.models.multirescnn.network import MultiResCNN
from dxlens.models.multirescnn.shape import DEFAULT_SHAPE, PAPER_SHAPE
from dxlens_training.network.descent import BATCH, Noise, train_steps
from dxlens_training.network.initialisation import start_from_indicators
from dxlens_training.pdd.origins import Seed

OnProgress = Callable[[float], None]

RATE = 0.002
_EPOCHS = 30
_MOST_STEPS = 2000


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
    with repeatable(seed, device):
        network = MultiResCNN(values.shape[1], len(codes), PAPER_SHAPE if paper else DEFAULT_SHAPE)
        groups = None if paper else start_from_indicators(network, values, targets, codes, seeds)
        noise = None if paper else default_noise(exclusive)
        batch, steps = batch_and_steps(len(targets))
        for step in train_steps(
            network.to(device),
            values,
            targets,
            exclusive=exclusive,
            steps=steps,
            rate=RATE,
            seed=seed,
            groups=groups,
            noise=noise,
            batch=batch,
        ):
            on_progress(step / steps)
        if not paper:
            parametrize.remove_parametrizations(network.cpu(), "embedding")
    return network.cpu().requires_grad_(False).eval()


def batch_and_steps(notes: int) -> tuple[int, int]:
    """With more notes, batches grow and epochs shrink."""
    batch = min(max(notes // 400, BATCH), 4 * BATCH)
    return batch, min(math.ceil(_EPOCHS * notes / batch), _MOST_STEPS)


def default_noise(exclusive: bool) -> Noise:
    """One label for a whole note rests on many weak terms, and a code on a few strong ones."""
    if exclusive:
        return Noise(unions=0.4, dropout=0.5, smoothing=0.2)
    return Noise(unions=0.4, dropout=0.25)


def with_linear_layer(network: MultiResCNN, weights: Floats, bias: Floats) -> MultiResCNN:
    """The network plus a linear layer. `weights` may have rows for further features."""
    further = len(weights) - len(network.embedding)
    with torch.random.fork_rng(devices=[]):
        wider = MultiResCNN(len(weights), len(bias), replace(network.shape, linear=True))
    wider.load_state_dict(
        network.state_dict()
        | {
            "embedding": pad(network.embedding, (0, 0, 0, further)),
            "position": pad(network.position, (0, further)),
            "linear": torch.from_numpy(weights),
            "bias": network.bias + torch.from_numpy(bias),
        }
    )
    return wider.requires_grad_(False).eval()


def rescale(network: MultiResCNN, scales: Floats, shifts: Floats) -> None:
    """Make each label's logit scale * logit + shift."""
    network.output.mul_(torch.from_numpy(scales)[:, None])
    if network.shape.tied:
        network.attention.div_(torch.from_numpy(scales))
    if network.shape.linear:
        network.linear.mul_(torch.from_numpy(scales))
    network.bias.mul_(torch.from_numpy(scales)).add_(torch.from_numpy(shifts))


@contextmanager
def repeatable(seed: int, device: str) -> Iterator[None]:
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
