"""The default note models beside a balanced linear SVM on TF-IDF, on the same five folds.

    DXLENS_DATA=/path/to/data python -m benchmarks.against_svm [ohsumed] [specialties] [--seed N]

Each fold is calibrated and blended on the other four's held-out scores.
"""

from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.folds import Folded, fold
from dxlens_training.fitting.calibration import calibrate
from dxlens_training.fitting.folds import run_fold
from dxlens_training.fitting.settings import TrainingSettings

CORPORA = {"ohsumed": "ohsumed/train.jsonl.gz", "specialties": "mtsamples/specialties10.csv.gz"}
RESAMPLES = 1000
Labels = NDArray[np.intp]


def of_svm(corpus: Folded) -> Labels:
    texts, truth = np.array(corpus.texts, object), corpus.examples.targets.argmax(axis=1)
    decided = np.empty_like(truth)
    for held in corpus.held:
        svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(class_weight="balanced"))
        decided[held] = svm.fit(texts[~held], truth[~held]).predict(texts[held])
    return decided


def of_dxlens(corpus: Folded) -> dict[str, Labels]:
    folds = [run_fold(corpus.examples, held, TrainingSettings(), int) for held in corpus.held]
    decided = np.full((3, len(corpus.texts)), -1)
    for own in folds:
        others = [each for each in folds if each is not own]
        pdd, network, blend = calibrate(others, own.support, own.worded, exclusive=True)
        probabilities = blend.probabilities(pdd.apply(own.pdd), network.apply(own.network))
        decided[:, own.notes] = own.labels[blend.decide(probabilities).argmax(axis=-1)]
    return dict(zip(("dxlens", "PDD alone", "The network alone"), decided, strict=True))


def scores(decided: Labels, truth: Labels) -> NDArray[np.float64]:
    """Accuracy and balanced accuracy."""
    right, support = np.bincount(truth, decided == truth), np.bincount(truth)
    return np.array([right.sum() / len(truth), (right[support > 0] / support[support > 0]).mean()])


def lead(ours: Labels, theirs: Labels, truth: Labels) -> list[str]:
    """Both differences, with 95% intervals over resampled notes."""
    resamples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    leads = [scores(ours[at], truth[at]) - scores(theirs[at], truth[at]) for at in resamples]
    whole = scores(ours, truth) - scores(theirs, truth)
    bounds = np.percentile(leads, [2.5, 97.5], axis=0)
    return [
        f"{v:+.3f} ({low:+.3f} to {high:+.3f})" for v, low, high in np.vstack([whole, bounds]).T
    ]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CORPORA)))
@click.option("--data", envvar="DXLENS_DATA", required=True, type=click.Path(path_type=Path))
@click.option("--seed", default=0, help="Draws the folds.")
def main(names: tuple[str, ...], data: Path, seed: int) -> None:
    print("| Corpus | Model | Accuracy | Balanced accuracy |\n| --- | --- | --- | --- |")
    for name in names or CORPORA:
        corpus = fold(data / CORPORA[name], ("train", "dev", "test"), seed=seed)
        truth = corpus.examples.targets.argmax(axis=1)
        decided = {"Linear SVM": of_svm(corpus), **of_dxlens(corpus)}
        rows = {model: [f"{s:.3f}" for s in scores(each, truth)] for model, each in decided.items()}
        rows["dxlens's lead"] = lead(decided["dxlens"], decided["Linear SVM"], truth)
        for model, cells in rows.items():
            print(f"| {name.capitalize()} | {model} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
