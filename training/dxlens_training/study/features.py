"""The paper's three feature sets, and ours. Only the train split shapes them."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.sparse import csr_matrix

from dxlens.errors import InvalidInputError
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens_training.corpora.corpus import Split
from dxlens_training.featurizing import count_matrix, value_matrix
from dxlens_training.pdd.seeds import Seed, find_seeds, narrow_seeds
from dxlens_training.selection import select_features
from dxlens_training.study.cohort import Cohort
from dxlens_training.terms import count_terms, paper_terms

FEATURE_SETS = {
    "topics": "LDA topics",
    "unigrams": "TF-IDF unigrams",
    "bigrams": "TF-IDF with bigrams",
    "dxlens": "dxlens features",
}
PAPER_SETS = ("topics", "unigrams", "bigrams")
_TOPIC_WORDS = 5000


@dataclass
class FeatureSet:
    """Values by split. `binned` is false where they say only "present" or "prominent"."""

    names: list[str]
    values: dict[Split, csr_matrix]
    binned: bool = True
    seeds: Sequence[Seed] = ()


class Terms:
    """Every candidate term of the train split, counted in each note."""

    def __init__(self, cohort: Cohort, all_mentions: bool, prominence: bool = False) -> None:
        self._cohort = cohort
        code_set, lexicon = cohort.code_set, Lexicon.build(cohort.code_set)
        patients = [record.patient for record in cohort.records["train"]]
        self._candidates, counts = count_terms(
            cohort.texts("train"),
            patients,
            code_set,
            lexicon,
            cohort.codes,
            all_mentions=all_mentions,
            prominence=prominence,
        )
        featurizer = Featurizer.build(self._candidates, code_set, lexicon)
        self._counts: dict[Split, csr_matrix] = {
            "train": counts,
            "dev": count_matrix(featurizer, cohort.texts("dev"), all_mentions),
            "test": count_matrix(featurizer, cohort.texts("test"), all_mentions),
        }

    def word_counts(self) -> FeatureSet:
        """What the topics are found in."""
        words, ids = self._commonest(bigrams=False, size=_TOPIC_WORDS)
        return FeatureSet(words.names, {s: counts[:, ids] for s, counts in self._counts.items()})

    def tf_idf(self, bigrams: bool) -> FeatureSet:
        vocabulary, ids = self._commonest(bigrams=bigrams)
        return FeatureSet(vocabulary.names, self._values(vocabulary, ids))

    def default(self) -> FeatureSet:
        """The features that `dxlens train` would choose for PDD and the convolutions."""
        cohort = self._cohort
        seeds = find_seeds(self._candidates, cohort.code_set, cohort.codes)
        ids = select_features(self._counts["train"], cohort.targets["train"], seeds, exclusive=True)
        vocabulary = self._candidates.subset(_enough(ids.tolist()))
        values = self._values(vocabulary, ids.tolist())
        return FeatureSet(vocabulary.names, values, False, narrow_seeds(seeds, ids))

    def _commonest(self, bigrams: bool, **size: int) -> tuple[Vocabulary, list[int]]:
        terms, ids = paper_terms(self._candidates, self._counts["train"], bigrams=bigrams, **size)
        return terms, _enough(ids)

    def _values(self, vocabulary: Vocabulary, ids: list[int]) -> dict[Split, csr_matrix]:
        return {s: value_matrix(vocabulary, counts[:, ids]) for s, counts in self._counts.items()}


def _enough(ids: list[int]) -> list[int]:
    if len(ids) < 2:
        raise InvalidInputError(
            "Hardly a word in these notes occurs for several patients and goes with a label, so "
            "there is nothing to study. Check the text and label columns, or add notes."
        )
    return ids
