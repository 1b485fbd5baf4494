import math
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dxlens import Note, errors
from dxlens.api import limits
from dxlens.api.predictions import NoteError

SAMPLES = [p.read_text() for p in files("dxlens.samples").iterdir() if p.name.endswith(".txt")]
PIECES = ["no ", "fever", "Type 2 diabetes", "HTN", "🙂", "\r\n", ". ", ", ", " ", "é", "mother "]


@pytest.mark.parametrize("text", SAMPLES)
def test_the_listed_patterns_and_the_bias_are_the_pdd_logit(coder, text):
    codes = coder.predict(text, top_k=50, all_mentions=True).codes + coder.predict(text).codes
    scored = [code for code in codes if code.basis == "model"]
    assert len(scored) > 30
    for code in scored:
        assert code.pdd_bias + sum(pattern.weight for pattern in code.patterns) == code.pdd_logit
        assert code.scores.pdd == pytest.approx(1 / (1 + math.exp(-code.pdd_logit)), abs=1e-6)


@pytest.mark.parametrize("all_mentions", [False, True])
def test_top_k_never_cuts_a_suggestion(coder, all_mentions):
    few, many = (
        coder.predict(SAMPLES[0], top_k=top_k, all_mentions=all_mentions).codes for top_k in (1, 30)
    )
    assert len(few) > 1
    assert all(code.suggested and code.evidence for code in few)
    assert many[: len(few)] == few
    # After the rules, only codes that the note names can fill the list.
    assert len(many) == 30 if all_mentions else all(code.evidence for code in many)
    rest = many[len(few) :]
    assert not any(code.suggested for code in rest)
    assert [code.probability for code in rest] == sorted(
        (c.probability for c in rest), reverse=True
    )


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join).filter(str.strip))
def test_evidence_is_the_text_at_its_offsets(coder, text):
    prediction = coder.predict(text)
    listed = [*prediction.codes, *prediction.excluded]
    assert len({code.code for code in listed}) == len(listed)
    for code in listed:
        for mention in code.evidence:
            assert text[mention.start : mention.end] == mention.text


def test_an_answer_depends_on_neither_its_batch_nor_its_thread(coder):
    texts = SAMPLES * 6
    alone = [coder.predict(text) for text in texts]
    assert coder.predict_batch(texts) == alone
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(coder.predict, texts)) == alone


def test_a_bad_note_spoils_only_its_own_place(coder):
    results = coder.predict_batch([Note("Asthma.", "a"), Note(" ", "b"), None, Note("Gout.", "d")])
    assert [result.id for result in results] == ["a", "b", "", "d"]
    assert [isinstance(result, NoteError) for result in results] == [False, True, True, False]


def test_one_text_is_not_a_batch_of_letters(coder):
    with pytest.raises(errors.InvalidInputError, match="a list of notes"):
        coder.predict_batch("Asthma.")


def test_a_note_in_the_place_of_its_id_is_not_repeated_in_the_error(coder):
    [result] = coder.predict_batch([Note(text="n1", id=SAMPLES[0])])
    assert result.id == ""
    assert "id is longer" in result.error.message


@pytest.mark.parametrize(
    ("text", "options", "error", "cause"),
    [
        (" \n", {}, errors.InvalidInputError, "empty"),
        (b"Asthma", {}, errors.InvalidInputError, "bytes"),
        ("Asthma\0", {}, errors.InvalidInputError, "not text"),
        ("Asthma \ud800", {}, errors.InvalidInputError, "not text"),
        ("Asthma", {"id": 7}, errors.InvalidInputError, "id must be text"),
        ("Asthma", {"top_k": -1}, errors.InvalidInputError, "top_k"),
        ("Asthma", {"setting": "home"}, errors.InvalidInputError, "setting"),
        pytest.param("x" * 1_000_001, {}, errors.TooLargeError, "1,000,000", id="oversized"),
    ],
)
def test_bad_input_names_its_cause(coder, text, options, error, cause):
    with pytest.raises(error, match=cause):
        coder.predict(text, **options)


def test_the_longest_note_gets_an_answer_of_bounded_size(coder):
    prediction = coder.predict(("Asthma.\n" * 2_000).ljust(limits.MAX_NOTE_CHARACTERS))
    assert prediction.codes[0].code == "J45.909"
    assert len(prediction.codes[0].evidence) == 50


def test_the_demo_says_what_it_is(coder):
    model = coder.model()
    assert model.demo
    assert coder.predict("Asthma.").demo
    assert "not for clinical use" in model.card.lower()
    assert len(model.codes) >= 350
    assert sum(path.stat().st_size for path in coder.bundle.path.iterdir()) < 10_000_000
