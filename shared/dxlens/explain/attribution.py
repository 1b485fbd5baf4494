"""The three attribution methods. Each scores the features of one note, in log-odds."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from captum.attr import GradientShap, IntegratedGradients
from torch import Tensor

from dxlens.api.explanations import MethodName
from dxlens.explain.options import Options

# From (rows, features) to (rows,): the log-odds of the one label that is being explained.
LogOdds = Callable[[Tensor], Tensor]

# Memory follows these and not the number of steps, samples or features.
FORWARD_ROWS = 128
GRADIENT_ROWS = 32

_global_generators = threading.Lock()


def attribute(
    method: MethodName, log_odds: LogOdds, values: Tensor, background: Tensor, options: Options
) -> Tensor:
    """A score for each of `values` (features,), against `background` (rows, features)."""
    if method == "feature_permutation":
        return _feature_permutation(log_odds, values, background)
    if method == "integrated_gradients":
        return (
            IntegratedGradients(log_odds)
            .attribute(values[None], n_steps=options.steps, internal_batch_size=GRADIENT_ROWS)[0]
            .float()
        )
    return _gradient_shap(log_odds, values, background, options)


@torch.inference_mode()
def _feature_permutation(log_odds: LogOdds, values: Tensor, background: Tensor) -> Tensor:
    """Captum's FeaturePermutation (Fisher et al., 2019), averaged over every background row.

    Captum would run the whole background for each feature, where only the note's row is wanted.
    A swap that changes nothing needs no run at all, and equal swaps need one between them.
    """
    columns = background.T.sort().values
    changes = columns != values[:, None]
    first = torch.ones_like(changes)
    first[:, 1:] = columns[:, 1:] != columns[:, :-1]
    scores = torch.zeros_like(values)
    before = log_odds(values[None])
    for swaps in (changes & first).nonzero().split(FORWARD_ROWS):
        features = swaps[:, 0]
        swapped_in = columns[features, swaps[:, 1]]
        rows = values.repeat(len(features), 1)
        rows[torch.arange(len(features)), features] = swapped_in
        shares = (columns[features] == swapped_in[:, None]).float().mean(dim=1)
        if len(rows):
            scores.index_add_(0, features, shares * (before - log_odds(rows)))
    return scores


def _gradient_shap(
    log_odds: LogOdds, values: Tensor, background: Tensor, options: Options
) -> Tensor:
    """Lundberg and Lee, 2017. Captum has no batch size for it, so it is called once a batch."""
    total = torch.zeros_like(values)
    with seeded_generators(options.seed):
        for start in range(0, options.samples, GRADIENT_ROWS):
            count = min(GRADIENT_ROWS, options.samples - start)
            mean = GradientShap(log_odds).attribute(values[None], background, n_samples=count)
            total += count * mean[0]
    return total / options.samples


@contextmanager
def seeded_generators(seed: int) -> Iterator[None]:
    """Captum draws from NumPy's and torch's global generators. Borrow them, and put them back."""
    with _global_generators, torch.random.fork_rng(devices=[]):
        state = np.random.get_state()
        np.random.seed(divmod(seed, 2**32))
        torch.default_generator.manual_seed(seed)
        try:
            yield
        finally:
            np.random.set_state(state)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums come out the same whatever the number of cores, and predictions keep the rest."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
