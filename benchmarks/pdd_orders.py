"""What PDD's patterns of two or more conditions add, on five folds of the training data.

    DXLENS_DATA=/path/to/data python -m benchmarks.pdd_orders

No test split is read. PDD runs alone, uncalibrated, and only the labels that it learned can be hit.
"""

import os
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import MultiLabelBinarizer

from dxlens_training.corpora import CorpusOptions, load_corpus
from dxlens_training.corpora.corpus import MIN_NOTES_A_LABEL
from dxlens_training.featurizing import value_matrix
from dxlens_training.icd import build_code_set, build_lexicon
from dxlens_training.pdd.fitting import fit_pdd
from dxlens_training.pdd.seeds import find_seeds, narrow_seeds
from dxlens_training.selection import select_features
from dxlens_training.terms import count_terms

TASKS = {
    "CodiEsp, 50 commonest codes (micro-F1)": ("codiesp", 50),
    "CodiEsp, all codes (micro-F1)": ("codiesp", None),
    "Specialties (balanced accuracy)": ("mtsamples/specialties10.csv.gz", None),
}
THRESHOLD_LOGIT = -0.5


def measure(path: Path, top: int | None) -> list[str]:
    corpus = load_corpus(path, CorpusOptions(top=top))
    records, codes = corpus.part("train", "dev"), list(corpus.label_counts())
    texts, patients = [each.text for each in records], [each.patient for each in records]
    targets = MultiLabelBinarizer(classes=codes).fit_transform(each.labels for each in records) > 0
    code_set, exclusive = build_code_set(corpus.icd_version, codes), corpus.exclusive
    lexicon, all_mentions = build_lexicon(code_set), corpus.labels_every_mention
    terms, counts = count_terms(
        texts, patients, code_set, lexicon, codes, all_mentions=all_mentions, prominence=exclusive
    )

    logits, shares = np.full((2, *targets.shape), -np.inf), []
    for train, held in GroupKFold(5, shuffle=True, random_state=0).split(texts, groups=patients):
        labels = np.flatnonzero(targets[train].sum(axis=0) >= MIN_NOTES_A_LABEL)
        known = targets[np.ix_(train, labels)]
        seeds = find_seeds(terms, code_set, [codes[label] for label in labels])
        ids = select_features(counts[train], known, seeds, exclusive=exclusive)
        vocabulary = terms.subset(ids)
        values, names = value_matrix(vocabulary, counts[:, ids]), vocabulary.names
        pdd = fit_pdd(
            values[train], known, names, exclusive=exclusive, seeds=narrow_seeds(seeds, ids)
        )
        for scores, max_order in zip(logits, (None, 1), strict=True):
            scores[np.ix_(held, labels)] = pdd.logits(values[held], max_order)
        table = pdd.table
        grown = ((table.order > 1) & ~table.seeded)[table.link_pattern]
        shares.append((pdd.higher_order_share, table.weight[grown].sum() / table.weight.sum()))

    if exclusive:
        guesses = (logits - np.log(targets.mean(axis=0))).argmax(axis=2)
        scores = [balanced_accuracy_score(targets.argmax(axis=1), guess) for guess in guesses]
    else:
        scores = [f1_score(targets, each > THRESHOLD_LOGIT, average="micro") for each in logits]
    return [*(f"{s:.1%}" for s in np.mean(shares, axis=0)), *(f"{s:.3f}" for s in scores)]


def main() -> None:
    if "DXLENS_DATA" not in os.environ:
        sys.exit("Set DXLENS_DATA to the folder that holds codiesp/ and mtsamples/.")
    print("| Task | Weight on order 2 or more | On grown ones alone | Score | Without them |")
    print("| --- " * 5 + "|")
    for task, (path, top) in TASKS.items():
        cells = measure(Path(os.environ["DXLENS_DATA"], path), top)
        print(f"| {task} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
