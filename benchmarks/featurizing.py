"""Featurizing beside scikit-learn's TfidfVectorizer, on 10 KB notes.

One note is timed in CPU time. A corpus is timed by the clock, as dxlens reads it on several cores.

Run: python -m benchmarks.featurizing. At 52,000 notes, scikit-learn takes minutes and several GB.
"""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import click

from benchmarks.chart import Comparison, table
from benchmarks.notes import NON_ASCII, generate
from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle
from dxlens.models.labels import Labels
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.terminology.code_set import CodeSet

SERVED_NOTES, ROUNDS = 300, 7


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def compare(ascii_only: bool = True, notes_a_call: int = 1) -> Comparison:
    """The peer has the bundle's own terms."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    featurizer = Featurizer.load(Bundle())
    texts = [text if ascii_only else text.translate(NON_ASCII) for text in generate(SERVED_NOTES)]
    notes = [Note(text) for text in texts]
    terms = sorted({name.lower() for name in featurizer.vocabulary.names})
    peer = TfidfVectorizer(ngram_range=(1, 2), vocabulary=terms).fit(texts[:10])
    calls = [slice(at, at + notes_a_call) for at in range(0, SERVED_NOTES, notes_a_call)]
    rounds = [
        (
            seconds(lambda: [featurizer.read(notes[call]) for call in calls]),
            seconds(lambda: [peer.transform(texts[call]) for call in calls]),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = (statistics.median(t) / SERVED_NOTES * 1e6 for t in zip(*rounds, strict=True))
    name = "Featurizing, µs a note" + ("" if ascii_only else ", non-ASCII")
    name += f", {notes_a_call} a call" if notes_a_call > 1 else ""
    return Comparison(name, ours, theirs, "TfidfVectorizer.transform", lower_is_better=True)


def fit(ours: bool, count: int) -> tuple[float, float]:
    """Seconds by the clock, and the process's peak memory in GB with the notes."""
    texts = list(generate(count))
    if ours:
        from dxlens_training.terms import count_terms

        bundle = Bundle()
        labels = [label.code for label in Labels.load(bundle).labels]
        coding = CodeSet.load(bundle), Lexicon.load(bundle), labels

        def run(texts: list[str]) -> object:
            patients = [str(number) for number in range(len(texts))]
            return count_terms(texts, patients, *coding, all_mentions=False)
    else:
        from sklearn.feature_extraction.text import TfidfVectorizer

        run = TfidfVectorizer(ngram_range=(1, 2)).fit_transform

    # Loads the compiled kernels and the ICD tables.
    run(texts[:5])
    taken = seconds(lambda: run(texts), time.perf_counter)
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def compare_fitting(count: int) -> list[Comparison]:
    # A process for each side, so that each has its own peak.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        times, peaks = zip(*pool.map(fit, (True, False), (count, count)), strict=True)
    peer = "TfidfVectorizer.fit_transform"
    return [
        Comparison(f"Vocabulary and features of {count:,} notes, seconds", *times, peer, True),
        Comparison("The same, peak GB", *peaks, peer, True),
    ]


@click.command(help=__doc__)
@click.option("--notes", default=52_000, help="How many notes to build a vocabulary from.")
def main(notes: int) -> None:
    serving = [compare(), compare(ascii_only=False), compare(notes_a_call=SERVED_NOTES)]
    click.echo(table(serving + compare_fitting(notes)))


if __name__ == "__main__":
    main()
