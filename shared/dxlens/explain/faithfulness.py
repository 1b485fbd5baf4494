"""How faithful a ranking of features is: equations 1 to 3 and section 4.4 of Zhou et al., 2025."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dxlens.api.explanations import Curves, Faithfulness
from dxlens.explain.attribution import FORWARD_ROWS, LogOdds

PERCENTS = (1, 5, 10, 20, 50)
WINDOW = 5
MAX_WINDOWS = 10
RANDOM_RANKINGS = 8
NOISE_PAIRS = 2
DECIMALS = 6


def draw_noise(spread: Tensor, seed: int) -> Tensor:
    """Gaussian noise of shape (draws, features), one training standard deviation wide.

    Each draw comes with its opposite. That keeps the mean of equation 3 and removes most of its
    variance, which would otherwise decide even the sign.
    """
    normal = np.random.default_rng([seed, 1]).standard_normal((NOISE_PAIRS, len(spread)), "float32")
    noise = torch.from_numpy(normal) * spread
    return torch.cat([noise, -noise])


def random_rankings(features: int, seed: int) -> Tensor:
    """Shape (RANDOM_RANKINGS, features)."""
    ordered = np.tile(np.arange(features), (RANDOM_RANKINGS, 1))
    return torch.from_numpy(np.random.default_rng([seed, 2]).permuted(ordered, axis=1))


def top_counts(features: int) -> list[int]:
    """The top k% for each k, rounded to the nearest whole feature and at least one."""
    return [max(1, (features * percent + 50) // 100) for percent in PERCENTS]


def mean_scores(by_cutoff: NDArray[np.float64]) -> Faithfulness:
    return Faithfulness(*by_cutoff.mean(axis=1).round(DECIMALS).tolist())


class FaithfulnessScorer:
    """Scores rankings of one note's features. All of them meet the same noise."""

    def __init__(self, log_odds: LogOdds, values: Tensor, noise: Tensor) -> None:
        self._log_odds = log_odds
        self._values = values
        self._noise = noise
        self.probability = float(self._probabilities(values[None]))

    def by_cutoff(self, rankings: Tensor) -> NDArray[np.float64]:
        """The three scores at each of `PERCENTS`, shape (3, 5), as the mean over the rankings.

        rankings: shape (count, features), each with its best feature first.
        """
        places = rankings.argsort(dim=1)[:, None]
        counts = torch.tensor(top_counts(len(self._values)))[:, None]
        drops = self._drops((places < counts).flatten(0, 1))
        by_ranking = torch.stack([drop.mean(dim=1) for drop in drops]).view(3, -1, len(PERCENTS))
        return by_ranking.mean(dim=1).numpy()

    def curves(self, ranking: Tensor) -> Curves:
        """How far the probability moves, either way, for each successive window of features."""
        windows = ranking.argsort() // WINDOW
        shown = torch.arange(min(int(windows.max()) + 1, MAX_WINDOWS))
        drops = self._drops(windows == shown[:, None])
        return Curves(*(drop.abs().mean(dim=1).round(decimals=DECIMALS).tolist() for drop in drops))

    def _drops(self, groups: Tensor) -> tuple[Tensor, ...]:
        """How far the probability falls with each group removed, kept alone and noised."""
        chosen = groups[:, None].float()
        kept = self._values * chosen
        altered = torch.cat(
            [self._values - kept, kept, torch.addcmul(self._values, self._noise, chosen)], dim=1
        )
        after = self._probabilities(altered.flatten(0, 1)).view(len(groups), -1)
        return (self.probability - after).split([1, 1, len(self._noise)], dim=1)

    @torch.inference_mode()
    def _probabilities(self, rows: Tensor) -> Tensor:
        log_odds = torch.cat([self._log_odds(batch) for batch in rows.split(FORWARD_ROWS)])
        return log_odds.double().sigmoid()
