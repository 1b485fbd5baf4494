import numpy as np
import pytest
from scipy import sparse

from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.terminology.code_set import code_set_of
from dxlens_training.pdd.origins import Origin, Seed
from dxlens_training.pdd.seeds import find_seeds, narrow_seeds
from dxlens_training.selection import find_anchors, select_features, wording_suffices

DIALYSIS, GLUCOSE, PATIENT, UNSEEN = range(4)
KIDNEY, DIABETES = range(2)


@pytest.fixture
def ward():
    """Most diabetic patients here have kidney disease, so glucose is precise for it too."""
    rng = np.random.default_rng(0)
    diabetes = rng.random(600) < 0.15
    kidney = rng.random(600) < np.where(diabetes, 0.8, 0.15)
    terms = [kidney & (rng.random(600) < 0.4), diabetes, rng.random(600) < 0.9, np.zeros(600, bool)]
    return sparse.csr_matrix(np.column_stack(terms)), np.column_stack([kidney, diabetes])


def test_the_vocabulary_holds_telling_terms_and_the_codes_own_wording(ward):
    hint = Seed(KIDNEY, (PATIENT,), Origin.PART)
    assert list(select_features(*ward, [hint], exclusive=False)) == [DIALYSIS, GLUCOSE]
    wording = Seed(KIDNEY, (UNSEEN,), Origin.WORDING)
    assert UNSEEN in select_features(*ward, [wording], exclusive=False)


def test_glucose_is_no_anchor_of_kidney_disease(ward):
    assert find_anchors(*ward, list(map(str, range(600))), []) == [[DIALYSIS], [GLUCOSE]]


def test_many_notes_of_few_patients_make_no_anchor(ward):
    on_dialysis = ward[0].toarray()[:, DIALYSIS]
    patients = [f"regular {at % 3}" if each else str(at) for at, each in enumerate(on_dialysis)]
    assert find_anchors(*ward, patients, [])[KIDNEY] == []


def test_wording_suffices_only_where_it_states_many_of_the_labels(ward):
    assert wording_suffices(*ward, {KIDNEY: DIALYSIS, DIABETES: GLUCOSE})
    assert not wording_suffices(*ward, {KIDNEY: UNSEEN, DIABETES: UNSEEN})
    assert not wording_suffices(*ward, {})


def test_seeds_come_from_titles_and_from_the_wording_of_related_codes():
    codes = ["B19.10", "M25.559", "I10"]
    terms = [
        "hepatitis",
        "b",
        "hepatitis b",
        "pain",
        "hip",
        "unspecified",
        "hypertension",
        "benign",
        "serum",
    ]
    vocabulary = Vocabulary.of(terms, ["B19.10", "B19.20"])
    seeds = {
        (codes[seed.label], *(vocabulary.names[at] for at in seed.features)): seed.origin
        for seed in find_seeds(vocabulary, code_set_of(10, codes), codes)
    }
    assert seeds["B19.10", "wording of B19.10"] == Origin.WORDING
    assert seeds["B19.10", "wording of B19.20"] == Origin.RELATIVE
    assert seeds["B19.10", "hepatitis b"] == seeds["I10", "hypertension"] == Origin.TERM
    assert seeds["B19.10", "hepatitis"] == seeds["M25.559", "pain"] == Origin.PART
    assert seeds["M25.559", "pain", "hip"] == Origin.WORDS
    assert ("I10", "hypertension", "benign") not in seeds
    assert not any("unspecified" in seed for seed in seeds)


def test_narrowing_renumbers_seeds_and_drops_those_that_lose_a_feature():
    seeds = [Seed(0, (2, 7), Origin.WORDS), Seed(1, (2, 3), Origin.WORDS)]
    assert narrow_seeds(seeds, [2, 5, 7]) == [Seed(0, (0, 2), Origin.WORDS)]
