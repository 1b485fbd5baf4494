"""The notes of a study, each with one label."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dxlens.errors import InvalidInputError
from dxlens.terminology.code_set import CodeSet, code_set_of
from dxlens_training.corpora import Corpus, Record
from dxlens_training.corpora.corpus import Split
from dxlens_training.targets import label_matrix

SPLITS: tuple[Split, ...] = ("train", "dev", "test")


@dataclass
class Cohort:
    """`codes` are the labels of the train split, commonest first. Targets are (notes, codes)."""

    codes: list[str]
    titles: list[str]
    code_set: CodeSet
    records: dict[Split, list[Record]]
    targets: dict[Split, NDArray[np.bool_]]

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """Notes whose label the train split lacks leave the corpus, as skipped."""
        learnable = {record.labels[0] for record in corpus.part("train")}
        for record in corpus.records:
            if record.labels[0] not in learnable:
                corpus.skip("no training note has its label", f"the note {record.id[:40]!r}")
        corpus.records = [record for record in corpus.records if record.labels[0] in learnable]
        corpus.check_trainable()
        records = {split: corpus.part(split) for split in SPLITS}
        if not records["dev"] or len({record.labels for record in records["test"]}) < 2:
            cause = "The study needs dev notes, and test notes of two labels or more. Add notes."
            raise InvalidInputError("\n".join([cause, *corpus.summary()]))

        codes = list(corpus.label_counts())
        code_set = code_set_of(corpus.icd_version, codes)
        titles = [code_set.title(code_set.position(code) or 0) for code in codes]
        targets = {
            split: label_matrix([record.labels for record in part], codes).toarray()
            for split, part in records.items()
        }
        return cls(codes, titles, code_set, records, targets)

    def names(self) -> list[str]:
        """Each code with its title, where it has one."""
        pairs = zip(self.codes, self.titles, strict=True)
        return [code if title == code else f"{code} {title}" for code, title in pairs]

    def texts(self, split: Split) -> list[str]:
        return [record.text for record in self.records[split]]
