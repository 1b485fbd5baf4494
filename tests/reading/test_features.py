import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from dxlens.api.notes import Note
from dxlens.io.bundle import Bundle
from dxlens.nlp.features.featurizer import Featurizer
from dxlens.nlp.features.vocabulary import Vocabulary
from dxlens.nlp.lexicon.lexicon import Lexicon
from dxlens.nlp.reading import Assertion, Section
from dxlens.nlp.tokenizer.tokenizer import tokenize
from dxlens.terminology.code_set import CodeSet
from dxlens_services.runtime.step_messages import pack_readings, unpack_readings
from dxlens_training.featurizing import feature_matrix, value_matrix
from dxlens_training.terms import count_terms, paper_terms

NOTE = "No fever. Chest pains and HTN. Possible pneumonia. History of gout. Mother has asthma."


@pytest.fixture(scope="module")
def coding():
    bundle = Bundle()
    return CodeSet.load(bundle), Lexicon.load(bundle)


@pytest.fixture(scope="module")
def featurizer(coding):
    terms = ["fever", "chest pain", "pain", "pneumonia", "gout", "asthma", "no fever"]
    return Featurizer.build(Vocabulary.of(terms, ["I10"]), *coding)


def held(featurizer, text, **options):
    features = featurizer.read([Note(text, **options)])[0].features
    assert features.ids.tolist() == sorted(set(features.ids.tolist()))
    assert set(features.values.tolist()) <= {1.0}
    return {featurizer.vocabulary.names[feature] for feature in features.ids}


def test_the_setting_decides_which_mentions_count(featurizer):
    certain = {"chest pain", "pain", "wording of I10", "gout"}
    assert held(featurizer, NOTE, setting="outpatient") == certain
    assert held(featurizer, NOTE) == certain | {"pneumonia"}
    assert held(featurizer, NOTE, all_mentions=True) == set(featurizer.vocabulary.names)


def test_mentions_are_in_order_with_offsets_and_assertions(featurizer):
    text = "😀 " + NOTE
    mentions = featurizer.read([Note(text)])[0].mentions
    assert [
        (text[row["start"] : row["end"]], Assertion(row["assertion"]).name) for row in mentions
    ] == [
        ("No fever", "NEGATED"),
        ("fever", "NEGATED"),
        ("Chest pains", "PRESENT"),
        ("pains", "PRESENT"),
        ("HTN", "PRESENT"),
        ("pneumonia", "UNCERTAIN"),
        ("gout", "HISTORICAL"),
        ("asthma", "FAMILY"),
    ]


def test_a_bigram_crosses_a_hard_wrap_but_no_punctuation(featurizer):
    assert "chest pain" in held(featurizer, "She has had chest\r\npain.")
    for text in ("Clear chest. Pain.", "chest, pain", "chest: pain", "chest\n- pain"):
        assert held(featurizer, text) == {"pain"}


def test_a_suspicion_is_ruled_out_under_another_name(featurizer):
    note = Note("Possible UTI at first. She walked. Urinary tract infection was ruled out.")
    assert featurizer.read([note])[0].wordings["assertion"].tolist() == [Assertion.NEGATED] * 2


def test_features_follow_from_some_of_the_mentions(featurizer):
    mentions = featurizer.read([Note(NOTE)])[0].mentions
    gout = featurizer.vocabulary.find("GOUT")
    kept = mentions[np.isin(mentions["target"], [gout, featurizer.vocabulary.find("fevers")])]
    assert featurizer.features_of(kept, Note(NOTE)).ids.tolist() == [gout]


@pytest.mark.parametrize(
    "piece", ["no ", "if fever, ", "Mother: ", "gout was ruled out ", "?", "A:\n"]
)
def test_repetitive_text_of_the_largest_size_is_read(featurizer, piece):
    text = piece * (999_900 // len(piece)) + ".\n\nASSESSMENT: Asthma."
    assert held(featurizer, text) == {"asthma"}


def test_a_featurizer_reads_the_same_from_any_thread(featurizer):
    notes = [Note(NOTE * size) for size in range(1, 40)]
    with ThreadPoolExecutor(4) as pool:
        readings = list(pool.map(lambda note: featurizer.read([note])[0], notes))
    np.testing.assert_equal(readings, featurizer.read(notes))


def test_a_subset_keeps_its_wordings(featurizer):
    subset = featurizer.vocabulary.subset([7, 1])
    assert (subset.names, subset.wording_codes) == (["wording of I10", "chest pain"], {0: "I10"})
    assert (subset.find("Chest Pains"), subset.find("fever")) == (1, None)


def test_a_term_needs_several_patients_or_icd_wording(coding):
    notes = [
        *(("one", f"Zyxwell has a stent, visit {day}.") for day in range(5)),
        *((patient, "Quimby was copied.") for patient in ("a", "b", "c")),
        *((patient, f"The Coronary  Arteries; asthma ({patient}).") for patient in "def"),
    ]
    patients, texts = zip(*notes, strict=True)
    vocabulary, counts = count_terms(texts, patients, *coding, ["A90"], all_mentions=False)
    names = set(vocabulary.names)
    assert {"coronary arteries", "asthma", "dengue", "dengue fever", "wording of A90"} <= names
    assert not {"zyxwell", "stent", "quimby", "the", "arteries; asthma"} & names
    assert any(code.startswith("J45") for code in vocabulary.wording_codes.values())
    served = feature_matrix(Featurizer.build(vocabulary, *coding), texts, all_mentions=False)
    assert counts.dtype == np.uint8
    assert served.nnz and (served != value_matrix(vocabulary, counts)).nnz == 0


def test_a_corpus_reads_the_same_on_any_number_of_cores(coding, monkeypatch):
    choose = np.random.default_rng(0).choice
    pool = ["cough", "no", "fever", "gout", "asthma", "chest", "pain", "stent", "."]
    texts = [" ".join(choose(pool, choose(range(30)))) for _ in range(1_000)]
    found = []
    for cores in (1, 4):
        monkeypatch.setattr("dxlens_training.parallel.usable_cores", lambda cores=cores: cores)
        steps = itertools.count()
        vocabulary, counts = count_terms(
            texts, texts, *coding, [], all_mentions=False, advance=steps.__next__
        )
        assert next(steps) == 2 * len(texts)
        found.append((vocabulary.names, [row.indices.tolist() for row in counts]))
    assert found[0] == found[1]
    readings = Featurizer.build(vocabulary, *coding).read([Note(text) for text in texts])
    assert found[0][1] == [reading.features.ids.tolist() for reading in readings]


@pytest.mark.parametrize("bigrams", [False, True])
def test_the_papers_features_are_scikit_learns_tf_idf(coding, bigrams):
    choose = np.random.default_rng(0).choice
    pool = ["cough", "fever", "rash", "gout", "lung", "renal", "aspirin", "stent"]
    texts = [" ".join(choose(pool, choose(range(2, 12)))) for _ in range(60)]
    candidates, counts = count_terms(texts, texts, *coding, [], all_mentions=True)
    vocabulary, ids = paper_terms(candidates, counts, bigrams=bigrams, size=12)
    assert len(vocabulary) == (12 if bigrams else len(pool))
    peer = TfidfVectorizer(ngram_range=(1, 2), vocabulary=vocabulary.names)
    expected = peer.fit_transform(texts).toarray()
    served = feature_matrix(Featurizer.build(vocabulary, *coding), texts, all_mentions=True)
    np.testing.assert_allclose(served.toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(
        value_matrix(vocabulary, counts[:, ids]).toarray(), expected, atol=1e-6
    )


def test_prominence_weighs_counts_and_the_opening(coding):
    texts = [f"Gout {number}. " + "Well. " * 80 + "Asthma, asthma, asthma." for number in range(3)]
    candidates, counts = count_terms(texts, texts, *coding, [], all_mentions=False, prominence=True)
    ids = [candidates.find("gout"), candidates.find("asthma")]
    vocabulary = candidates.subset(ids)
    served = feature_matrix(Featurizer.build(vocabulary, *coding), texts, all_mentions=False)
    np.testing.assert_allclose(served.toarray()[0], np.log2([1 + 4, 1 + 3]), rtol=1e-6)
    assert (served != value_matrix(vocabulary, counts[:, ids])).nnz == 0
    assert np.linalg.norm(vocabulary.values(np.arange(400), np.ones(400))) == pytest.approx(12)


def test_a_reading_holds_each_token_and_the_tokens_of_each_wording(featurizer):
    text = "ASSESSMENT: No L heart failure. Gout."
    reading = featurizer.read([Note(text)])[0]
    spelled_out = text.replace(" L ", " left ")
    assert reading.tokens["hash"].tolist() == tokenize(spelled_out).hashes.tolist()
    side = reading.tokens[2]
    assert text[side["start"] : side["end"]] == "L"
    assert (side["assertion"], side["section"]) == (Assertion.NEGATED, Section.SUMMARY)
    firsts, afters = reading.wording_tokens()
    assert (firsts[-1], afters.tolist()) == (5, [5, 6])
    np.testing.assert_equal(unpack_readings(pack_readings([reading])), [reading])
