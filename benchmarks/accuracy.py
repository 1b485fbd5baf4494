"""Every held-out figure in docs/accuracy.md. Each task trains with the defaults.

DXLENS_DATA=/path/to/data python -m benchmarks.accuracy [top50] [all] [specialties] [spanish]
"""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.notes import generate
from dxlens import Coder, Note, load
from dxlens_training.corpora import CorpusOptions, Record, load_corpus
from dxlens_training.evaluation.report import markdown
from dxlens_training.evaluation.scoring import model_probabilities
from dxlens_training.fitting.pipeline import train_bundle
from dxlens_training.fitting.settings import TrainingSettings
from dxlens_training.targets import label_matrix

TASKS = {
    "top50": ("codiesp", CorpusOptions(top=50)),
    "all": ("codiesp", CorpusOptions()),
    "specialties": ("mtsamples/specialties10.csv.gz", CorpusOptions()),
    "spanish": ("codiesp", CorpusOptions(language="es")),
}
Span = tuple[int, int]


def fading(coder: Coder, records: Sequence[Record]) -> str:
    """What becomes of rightly chosen codes when 10 KB of other patients' notes come first."""
    blend, codes = coder.composer.blend, [label.code for label in coder.composer.labels.labels]
    texts = [record.text for record in records]
    crowded = map("\n\n".join, zip(generate(len(texts)), texts, strict=True))
    before, after = (
        model_probabilities(coder, blend, [Note(text, all_mentions=True) for text in each])
        for each in (texts, crowded)
    )
    truth = label_matrix([record.labels for record in records], codes).toarray()
    right = blend.decide(before["blended"]) & truth
    means = (f"{m} {before[m][right].mean():.3f} to {after[m][right].mean():.3f}" for m in before)
    return (
        f"With 10 KB of other text, {blend.decide(after['blended'])[right].mean():.1%} of "
        f"{right.sum():,} rightly chosen codes stay. Mean probability: {', '.join(means)}."
    )


def coders_spans(table: Path) -> dict[tuple[str, str], list[Span]]:
    """By case and code. A reference that is in several pieces gives a span for each."""
    spans = defaultdict(list)
    with table.open(encoding="utf-8", newline="") as file:
        for case, kind, code, _, places in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            for place in places.split(";") if kind == "DIAGNOSTICO" else ():
                start, end = map(int, place.split())
                spans[case, code.upper()].append((start, end))
    return spans


def evidence(coder: Coder, records: Sequence[Record], table: Path) -> str:
    """Our evidence against the coders' spans, for the suggestions that the coders also gave."""
    marked = coders_spans(table)
    answers = coder.predict_batch([Note(record.text, all_mentions=True) for record in records])
    pairs = [
        ([(each.start, each.end) for each in code.evidence], marked[record.id, code.code])
        for record, answer in zip(records, answers, strict=True)
        for code in answer.codes
        if code.suggested and (record.id, code.code) in marked
    ]

    def touches(span: Span, others: list[Span]) -> bool:
        return any(span[0] < end and start < span[1] for start, end in others)

    shares = {
        "Right suggestions whose evidence overlaps a coder's span": [
            any(touches(span, theirs) for span in ours) for ours, theirs in pairs
        ],
        "Evidence spans that overlap a coder's span": [
            touches(span, theirs) for ours, theirs in pairs for span in ours
        ],
        "Evidence spans that equal a coder's span": [
            span in theirs for ours, theirs in pairs for span in ours
        ],
        "Coders' spans that the evidence overlaps": [
            touches(span, ours) for ours, theirs in pairs for span in theirs
        ],
    }
    rows = [[name, f"{np.mean(hits):.1%}", f"{len(hits):,}"] for name, hits in shares.items()]
    return markdown([["", "Share", "Of"], *rows])


def run(task: str, data: Path, model: Path) -> None:
    path, options = TASKS[task]
    corpus = load_corpus(data / path, options)
    report = train_bundle(corpus, model, TrainingSettings(top=options.top))
    learned = sum(code.learned for code in report.codes)
    print(f"\n## {task}\n\n{corpus.summary()[0]} {learned:,} were learned.\n")
    print(markdown(report.model_table()))
    if task == "all":
        print(fading(load(model), corpus.part("test")))
    if task == "spanish":
        print(evidence(load(model), corpus.part("test"), data / path / "dev" / "devX.tsv"))


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(TASKS)))
@click.option("--data", envvar="DXLENS_DATA", required=True, type=click.Path(path_type=Path))
def main(tasks: Sequence[str], data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for task in tasks or TASKS:
            run(task, data, Path(folder) / task)


if __name__ == "__main__":
    main()
