import httpx
import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn import metrics

from dxlens.errors import DxlensError
from dxlens.models.multirescnn.shape import PAPER_SHAPE
from dxlens_training.evaluation.metrics import Bootstrap, Estimate
from dxlens_training.study.models import Scores
from dxlens_training.study.networks import NETWORKS, fit_from_scratch
from dxlens_training.study.paper_claims import Claim
from dxlens_training.study.scoring import measure
from dxlens_training.study.settings import StudySettings
from dxlens_training.study.topic_names import Endpoint, ask_for_name


def test_the_nine_metrics_are_scikit_learns():
    rng = np.random.default_rng(0)
    labels = rng.choice(4, 200, p=[0.6, 0.2, 0.15, 0.05])
    truth = np.eye(4, dtype=bool)[labels]
    scores = Scores.of(rng.normal(size=(200, 4)) + truth)
    expected = {"Balanced accuracy": metrics.balanced_accuracy_score(labels, scores.decided)}
    for average in ("macro", "micro"):
        values = metrics.precision_recall_fscore_support(labels, scores.decided, average=average)
        values = (*values[:3], metrics.roc_auc_score(truth, scores.probabilities, average=average))
        for name, value in zip(("precision", "recall", "F1", "ROC-AUC"), values, strict=True):
            expected[f"{average.capitalize()} {name}"] = value
    found = measure(scores, truth, Bootstrap([str(note) for note in range(200)]))
    assert found.nine == pytest.approx(expected)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.04, 0.1, "Held"), (-0.06, 0.1, "Undecided"), (-0.2, -0.06, "Did not hold")],
)
def test_a_verdict_needs_the_whole_interval(low, high, verdict):
    assert Claim("", "", Estimate((low + high) / 2, low, high), bar=-0.05).verdict == verdict


@pytest.mark.parametrize("kind", NETWORKS)
def test_the_papers_widths_train(kind):
    rows, labels = csr_matrix(np.eye(2, 250, dtype=np.float32)), np.eye(2, dtype=bool)
    values, targets = {"train": rows, "dev": rows}, {"train": labels, "dev": labels}
    network, epoch = fit_from_scratch(kind, values, targets, StudySettings("paper", epochs=1))
    assert (epoch, network.embedding.shape, network.shape) == (1, (250, 100), PAPER_SHAPE)


@pytest.mark.parametrize(
    ("path", "cause"), [("/locked", "status 401"), ("/other", "not answer with a chat completion")]
)
def test_an_endpoint_that_fails_says_how(namer, path, cause):
    with httpx.Client() as client, pytest.raises(DxlensError, match=cause):
        ask_for_name(client, Endpoint(namer.url + path, "local"), ["stent"])
