"""Featurizing beside scikit-learn's TfidfVectorizer, on 10 KB notes and one core.

python benchmarks/featurizing.py [--notes 52000] [--model DIR]

At the paper's 52,000 notes, scikit-learn's side takes some minutes and several GB.
"""

import argparse
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from notes import generate

from dxlens.api.notes import Note
from dxlens.bundle import Bundle
from dxlens.codes.code_set import CodeSet
from dxlens.features.featurizer import Featurizer
from dxlens.labels import Labels
from dxlens.wording.lexicon import Lexicon

SERVED_NOTES, ROUNDS = 300, 7
NON_ASCII = str.maketrans({"'": "’", "-": "–", "y": "ý", "%": "😀"})


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def serving(model: str | None) -> None:
    """The peer has the bundle's own terms. It is called for each note, as a server calls it, and
    once for all of them."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    featurizer = Featurizer.load(Bundle(model))
    plain = list(generate(SERVED_NOTES))
    terms = sorted({name.lower() for name in featurizer.vocabulary.names})
    peer = TfidfVectorizer(ngram_range=(1, 2), vocabulary=terms).fit(plain[:10])
    print(f"\nReading a note, {len(terms):,} features (median of {ROUNDS} alternating rounds)")
    print(f"{'':12}{'dxlens':>12}{'transform':>12}{'ratio':>8}{'in one call':>14}{'ratio':>8}")
    for name, texts in {
        "MTSamples": plain,
        "Non-ASCII": [text.translate(NON_ASCII) for text in plain],
    }.items():
        notes = [Note(text) for text in texts]
        featurizer.read(notes[:1])
        rounds = [
            (
                seconds(lambda notes=notes: [featurizer.read([note]) for note in notes]),
                seconds(lambda texts=texts: [peer.transform([text]) for text in texts]),
                seconds(lambda texts=texts: peer.transform(texts)),
            )
            for _ in range(ROUNDS)
        ]
        ours, each, batch = (
            statistics.median(side) / len(texts) * 1e6 for side in zip(*rounds, strict=True)
        )
        print(
            f"{name:12}{ours:9.0f} us{each:9.0f} us{each / ours:7.1f}x"
            f"{batch:11.0f} us{batch / ours:7.1f}x"
        )


def fit(side: str, count: int, model: str | None) -> tuple[float, float, int]:
    """Seconds, the process's peak memory in GB (the notes included), and features."""
    texts = list(generate(count))
    if side == "dxlens":
        from dxlens_training.terms import count_terms

        bundle = Bundle(model)
        labels = [label.code for label in Labels.load(bundle).labels]
        coding = CodeSet.load(bundle), Lexicon.load(bundle), labels

        def run(texts: list[str]) -> int:
            patients = [str(number) for number in range(len(texts))]
            return len(count_terms(texts, patients, *coding, all_mentions=False)[0])
    else:
        from sklearn.feature_extraction.text import TfidfVectorizer

        def run(texts: list[str]) -> int:
            return TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts).shape[1]

    # Loads the compiled kernels and the ICD tables.
    run(texts[:5])
    features: list[int] = []
    took = seconds(lambda: features.append(run(texts)))
    return took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, features[0]


def training(count: int, model: str | None) -> None:
    print(f"\nVocabulary and features of {count:,} notes")
    print(f"{'':14}{'CPU time':>10}{'peak':>10}{'features':>11}")
    times = []
    for side in ("dxlens", "fit_transform"):
        # A process for each side, so that each has its own peak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            took, peak, features = pool.submit(fit, side, count, model).result()
        print(f"{side:14}{took:8.1f} s{peak:7.2f} GB{features:11,}", flush=True)
        times.append(took)
    print(f"{'ratio':14}{times[1] / times[0]:9.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--notes", type=int, default=52_000, help="notes to train on; 0 skips that")
    parser.add_argument("--model", help="a bundle; the demo by default")
    options = parser.parse_args()
    serving(options.model)
    if options.notes:
        training(options.notes, options.model)
