"""What the network's convolutions add, and what reading the words around each mention would.

    DXLENS_DATA=/path/to/data python -m benchmarks.networks [codiesp] [specialties] [--folds N]

No test split is read. Each network runs alone, uncalibrated, and without the linear layer.
"""

import time
from copy import deepcopy
from pathlib import Path

import click
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.metrics import average_precision_score, balanced_accuracy_score, f1_score
from torch import Tensor, nn

from benchmarks.folds import FOLDS, Folded, fold
from dxlens import Note
from dxlens.explain.task import counted_mentions
from dxlens.models.multirescnn.network import Branch, MultiResCNN
from dxlens.models.multirescnn.shape import DEFAULT_SHAPE, Shape
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens_training.featurizing import value_matrix
from dxlens_training.network import fitting
from dxlens_training.network.descent import network_logits, train_steps
from dxlens_training.network.initialisation import start_from_indicators
from dxlens_training.pdd.seeds import narrow_seeds
from dxlens_training.selection import select_features

TASKS = {"codiesp": ("codiesp", 50), "specialties": ("mtsamples/specialties10.csv.gz", None)}
REACH = 4
WORD_BUCKETS = 4096
WINDOW_SHAPE = Shape(width=8, filters=8, channels=8, kernels=(3,))


class WindowNetwork(nn.Module):
    """The default network, with each feature's value scaled by the words around its mention.

    A residual convolution reads `REACH` words on either side of a feature's first mention. The
    scale starts at 1, so training starts from the default network. Its ids are rows of `windows`.
    """

    def __init__(self, network: MultiResCNN, features: Tensor, windows: Tensor) -> None:
        super().__init__()
        self.network, self.features, self.windows = network, features, windows
        self.position = network.position
        self.context = nn.ModuleList(
            [
                nn.Embedding(WORD_BUCKETS + 1, WINDOW_SHAPE.width),
                Branch(WINDOW_SHAPE, *WINDOW_SHAPE.kernels),
                nn.Linear(WINDOW_SHAPE.channels * (2 * REACH + 1), 1),
            ]
        )
        nn.init.normal_(self.context[0].weight, std=0.1)
        for weight in self.context[2].parameters():
            nn.init.zeros_(weight)

    def forward(self, values: Tensor, ids: Tensor) -> Tensor:
        embed, convolve, score = self.context
        held = values > 0
        encoded = convolve(embed(self.windows[ids[held]]).transpose(1, 2))
        scales = 2 * score(encoded.flatten(1)).sigmoid()
        return self.network(values * values.masked_scatter(held, scales), self.features[ids])


def windows_of(corpus: Folded, featurizer: Featurizer) -> Tensor:
    """The words' buckets around the first mention of each feature of each note, in that order."""
    windows = []
    for reading in featurizer.read(
        [Note(t, all_mentions=corpus.all_mentions) for t in corpus.texts]
    ):
        mentions = counted_mentions(reading.mentions, "inpatient", corpus.all_mentions)
        starts = mentions["start"][np.unique(mentions["target"], return_index=True)[1]]
        words = np.pad(reading.tokens["hash"] % WORD_BUCKETS + 1, REACH)
        firsts = reading.tokens["start"].searchsorted(starts)
        windows.append(words[firsts[:, None] + np.arange(2 * REACH + 1)])
    return torch.from_numpy(np.concatenate(windows))


def without_convolutions(network: MultiResCNN) -> MultiResCNN:
    """With the residual blocks and the off-centre taps set to zero, and nothing refitted."""
    network = deepcopy(network)
    for branch in network.branches:
        for weight in branch.residual[-1].parameters():
            weight.zero_()
        taps = branch.convolution.weight
        taps *= torch.arange(taps.shape[2]) == taps.shape[2] // 2
    return network


def run_fold(corpus: Folded, held: NDArray[np.bool_]) -> tuple[list[np.ndarray], list[float]]:
    """The three networks' logits for the held notes, and the two fits' CPU seconds."""
    examples = corpus.examples
    targets, codes, exclusive = examples.targets[~held], examples.codes, examples.exclusive
    ids = select_features(examples.counts[~held], targets, examples.seeds, exclusive=exclusive)
    vocabulary, seeds = examples.candidates.subset(ids), narrow_seeds(examples.seeds, ids)
    values = value_matrix(vocabulary, examples.counts[:, ids])
    featurizer = Featurizer.build(vocabulary, corpus.code_set, Lexicon.build(corpus.code_set))
    windows = windows_of(corpus, featurizer)
    by_window = csr_matrix((values.data, np.arange(values.nnz, dtype=np.int32), values.indptr))

    started = time.process_time()
    default = fitting.fit_network(values[~held], targets, codes, seeds, exclusive=exclusive)
    halfway = time.process_time()
    with fitting.repeatable(0, "cpu"):
        network = MultiResCNN(len(ids), len(codes), DEFAULT_SHAPE)
        groups = start_from_indicators(network, values[~held], targets, codes, seeds)
        windowed = WindowNetwork(network, torch.from_numpy(values.indices), windows)
        groups.append({"params": list(windowed.context.parameters()), "weight_decay": 1e-3})
        batch, steps = fitting.batch_and_steps(len(targets))
        schedule = {"steps": steps, "batch": batch, "rate": fitting.RATE, "groups": groups}
        noise = fitting.default_noise(exclusive)
        for _ in train_steps(
            windowed,
            by_window[~held],
            targets,
            exclusive=exclusive,
            seed=0,
            noise=noise,
            **schedule,
        ):
            pass
    logits = [
        network_logits(default, values[held]),
        network_logits(without_convolutions(default), values[held]),
        network_logits(windowed.eval(), by_window[held]),
    ]
    return logits, [halfway - started, time.process_time() - halfway]


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(TASKS)))
@click.option("--data", envvar="DXLENS_DATA", required=True, type=click.Path(path_type=Path))
@click.option("--folds", type=click.IntRange(1, FOLDS), default=FOLDS, help="How many to run.")
def main(tasks: tuple[str, ...], data: Path, folds: int) -> None:
    print("| Task | Network | Score | Average precision | Correlation of logits | CPU s a fit |")
    print("| --- " * 6 + "|")
    for task in tasks or TASKS:
        path, top = TASKS[task]
        corpus = fold(data / path, ("train", "dev"), top)
        runs = [run_fold(corpus, held) for held in corpus.held[:folds]]
        truth = np.vstack([corpus.examples.targets[held] for held in corpus.held[:folds]])
        logits = np.concatenate([each for each, _ in runs], axis=1)
        default, windowed = (f"{each:.0f}" for each in np.mean([s for _, s in runs], axis=0))
        names = {"Default": default, "No convolutions": "", "With windows": windowed}
        for (name, seconds), own in zip(names.items(), logits, strict=True):
            if corpus.examples.exclusive:
                score = balanced_accuracy_score(truth.argmax(axis=1), own.argmax(axis=1))
            else:
                cuts = np.linspace(-2, 1, 13)
                score = max(f1_score(truth, own > cut, average="micro") for cut in cuts)
            precision = average_precision_score(truth, own, average="micro")
            correlation = np.corrcoef(own.ravel(), logits[0].ravel())[0, 1]
            figures = f"{score:.3f} | {precision:.3f} | {correlation:.3f} | {seconds}"
            print(f"| {task} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
