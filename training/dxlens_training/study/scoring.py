"""The nine metrics of the paper's Table 2, for notes with one label each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.metrics import recall_score, roc_auc_score

from dxlens.models.blend import Floats
from dxlens_training.evaluation.metrics import Bootstrap, Counts
from dxlens_training.study.models import Scores


class Metrics(NamedTuple):
    """`balanced` is balanced accuracy in each resample of the patients, the sample itself first."""

    nine: dict[str, float]
    balanced: Floats


def measure(scores: Scores, truth: NDArray[np.bool_], bootstrap: Bootstrap) -> Metrics:
    """Macro averages are over the codes that some note carries."""
    decided = scores.decided[:, None] == np.arange(truth.shape[1])
    counts = Counts(csr_array(decided), csr_array(truth), bootstrap)
    precision, recall, f1 = counts.macro()
    carried = truth.any(axis=0)
    # With one label and one decision a note, the three micro scores are all the accuracy.
    accuracy = decided[truth].mean()
    probabilities = scores.probabilities
    nine = {
        "Macro ROC-AUC": roc_auc_score(truth[:, carried], probabilities[:, carried]),
        "Micro ROC-AUC": roc_auc_score(truth.ravel(), probabilities.ravel()),
        "Macro F1": f1[0],
        "Micro F1": accuracy,
        "Balanced accuracy": recall[0],
        "Macro precision": precision[0],
        "Micro precision": accuracy,
        "Macro recall": recall[0],
        "Micro recall": accuracy,
    }
    return Metrics({name: float(value) for name, value in nine.items()}, recall)


def balanced_accuracy(scores: Scores, truth: NDArray[np.bool_]) -> float:
    """Alone, for notes that need no interval."""
    labels = truth.argmax(axis=1)
    return float(recall_score(labels, scores.decided, labels=np.unique(labels), average="macro"))
