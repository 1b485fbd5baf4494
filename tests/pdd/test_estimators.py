import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from dxlens.api.knowledge import PatternQuery
from dxlens_training.pdd.estimators import PddClassifier, PddClusterer


@pytest.fixture
def clinic():
    rng = np.random.default_rng(0)
    ill = rng.random(400) < 0.4
    table = pd.DataFrame(
        {
            "pressure": rng.normal(120 + 40 * ill, 10),
            "pain": np.where(ill ^ (rng.random(400) < 0.1), "chest", "none"),
            "ward": np.where(ill ^ (rng.random(400) < 0.1), 7, rng.integers(1, 4, 400) * 4),
            "visits": pd.array(rng.poisson(1 + 3 * ill), "Int64"),
            "id": [f"p{row}" for row in range(400)],
        }
    )
    table.loc[::10, ["pressure", "pain", "visits"]] = None
    return table, np.where(ill, "ill", "well")


def conditions_of(estimator, **query):
    patterns = estimator.knowledge().query(PatternQuery(**query)).patterns
    return {condition for pattern in patterns for condition in pattern.conditions}


@pytest.mark.parametrize("estimator", [PddClassifier(), PddClusterer()], ids=repr)
def test_scikit_learns_checks_pass(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_text_empty_cells_and_given_cuts_make_readable_conditions(clinic):
    classifier = PddClassifier(categorical=["ward"], cuts={"pressure": [140]}).fit(*clinic)
    assert {"pressure: over 140", "pain: chest", "ward: 7"} <= conditions_of(classifier, code="ill")
    assert not conditions_of(classifier, q="id")
    assert classifier.score(*clinic) > 0.95 and (classifier.audit() == "correct").mean() > 0.95


def test_each_cut_gives_a_condition_on_either_side(clinic):
    table, classes = clinic
    classifier = PddClassifier(cuts={"pressure": [130, 150]}).fit(table[["pressure"]], classes)
    assert conditions_of(classifier, code="ill") == {"pressure: over 130", "pressure: over 150"}
    assert conditions_of(classifier, code="well") == {"pressure: up to 130", "pressure: up to 150"}


def test_weak_signs_of_a_rare_class_add_up():
    rng = np.random.default_rng(0)
    ill = rng.random(2_300) < 0.15
    table = rng.normal(0.25 * ill[:, None], 1, (2_300, 20))
    classifier = PddClassifier().fit(table[:300], ill[:300])
    assert roc_auc_score(ill[300:], classifier.predict_proba(table[300:])[:, 1]) > 0.65


def test_noise_seldom_gives_a_classifier_any_pattern():
    rng = np.random.default_rng(0)
    fits = [PddClassifier().fit(rng.random((200, 8)), rng.random(200) < 0.2) for _ in range(20)]
    assert sum(bool(conditions_of(classifier)) for classifier in fits) <= 2


def test_a_new_category_counts_as_an_empty_cell(clinic):
    table, _ = clinic
    classifier = PddClassifier().fit(*clinic)
    new, empty = (classifier.predict_proba(table.assign(pain=pain)) for pain in ("knee", None))
    assert (new == empty).all() and (new != classifier.predict_proba(table)).any()


def test_a_list_keeps_its_numbers_beside_text(clinic):
    table, classes = clinic
    classifier = PddClassifier(cuts={0: [140]}).fit(table.to_numpy().tolist(), classes)
    assert {"x0: over 140", "x1: chest"} <= conditions_of(classifier)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"cuts": {"pulse": [60]}}, "no column 'pulse'"),
        ({"cuts": {"pain": [1]}}, "categorical"),
        ({"bins": 1}, "bins"),
        ({"rule": "vote"}, "rule"),
    ],
)
def test_bad_settings_are_named(clinic, settings, message):
    with pytest.raises(ValueError, match=message):
        PddClassifier(**settings).fit(*clinic)


def test_clusters_recover_the_classes_without_seeing_them(clinic):
    table, classes = clinic
    table = table.dropna()
    clusterer = PddClusterer(2, cuts={"pressure": [140]}).fit(table)
    assert adjusted_rand_score(classes[table.index], clusterer.labels_) > 0.8
    assert (clusterer.predict(table) == clusterer.labels_).all()
    assert clusterer.units_.tolist() == [[1, 1, 1], [1, 2, 1]]


def test_four_overlapping_clusters_are_mostly_recovered():
    rng, scores = np.random.default_rng(0), []
    for _ in range(5):
        classes = rng.integers(0, 4, 400)
        table = rng.normal(rng.normal(size=(4, 15))[classes])
        scores.append(adjusted_rand_score(classes, PddClusterer(4).fit_predict(table)))
    assert np.mean(scores) > 0.7


def test_a_clusterers_patterns_are_searched_and_traced_without_labels(clinic):
    table, _ = clinic
    knowledge = PddClusterer(2).fit(table).knowledge()
    pattern = knowledge.query(PatternQuery(q="pain", records=True)).patterns[0]
    assert not pattern.codes and len(pattern.records) == pattern.support
    assert table.pain[list(map(int, pattern.records))].nunique() == 1


def test_noise_has_no_clusters():
    assert (PddClusterer().fit_predict(np.random.default_rng(0).random((300, 6))) == -1).all()


@pytest.mark.parametrize(
    "name, least", [("heart_statlog", 0.87), ("breast_cancer_wisconsin", 0.98)]
)
def test_real_tables_are_classified_well(real_data, name, least):
    table = pd.read_csv(real_data / "uci" / f"{name}.csv")
    classes = table.pop("label")
    assert cross_val_score(PddClassifier(), table, classes, scoring="roc_auc").mean() > least
