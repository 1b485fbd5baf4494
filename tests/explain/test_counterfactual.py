"""Counterfactuals, checked by making the change and predicting again. No torch is needed."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dxlens
from dxlens.api.explanations import ExplanationRequest
from dxlens.explain import counterfactual
from dxlens.explain.edits import Edit, EditedText
from dxlens.explain.preparation import Preparation, prepare

SAMPLES = sorted((Path(dxlens.__file__).parent / "samples").glob("*.txt"))


def search(coder, text, code, **options):
    return prepare(coder, ExplanationRequest(text, code=code, **options)).answer.counterfactual


def suggested(coder, text, **options):
    codes = coder.predict(text, **options).codes
    return {code.code: code.probability for code in codes if code.suggested}


def changed(text, found):
    for span in reversed(found.spans):
        text = text[: span.start] + text[span.end :]
    return text + found.added


@pytest.mark.parametrize("options", [{}, {"setting": "outpatient"}, {"all_mentions": True}])
def test_the_change_withdraws_a_suggested_code(coder, options):
    for text in (sample.read_text("utf-8") for sample in SAMPLES[:3]):
        before = suggested(coder, text, **options)
        assert before
        for code in list(before)[:6]:
            found = search(coder, text, code, **options)
            after = suggested(coder, changed(text, found), **options)
            assert (found.effect, found.probability_before) == ("withdraws", before[code])
            assert set(after) == set(before) - {code, *found.lost} | set(found.gained)


def test_the_change_restores_a_withheld_code(coder):
    restored = unrestored = 0
    for text in (sample.read_text("utf-8") for sample in SAMPLES[:3]):
        for withheld in coder.predict(text).excluded:
            if found := search(coder, text, withheld.code):
                after = suggested(coder, changed(text, found))
                assert (found.effect, found.probability_after) == ("restores", after[withheld.code])
                restored += 1
            else:
                unrestored += withheld.reason not in ("catch_all", "retired")
    assert restored >= 10 and unrestored <= restored / 5


def test_it_takes_every_needed_mention_and_no_other(coder):
    text = "Hypertension, known for years. No HTN in the family. Cough. HTN is controlled."
    found = search(coder, text, "I10")
    assert [text[span.start : span.end] for span in found.spans] == ["Hypertension", "HTN"]
    assert found.text == "Without “Hypertension” and “HTN”, I10 is no longer suggested."


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("Gout. The patient flatly denies a cough today.", "R05.9", ["denies"]),
        ("Gout. Her mother has had asthma for years.", "J45.909", ["mother"]),
        ("Pneumonia. Cough.", "R05.9", ["Pneumonia"]),
        ("Hypertension", "I10", ["Hypertension"]),
    ],
)
def test_the_words_are_the_cue_or_the_code_that_displaced_it(coder, text, code, words):
    found = search(coder, text, code)
    assert (found.features, found.added) == (words, "")


def test_a_combination_code_goes_with_one_part_and_gives_the_other_back(coder):
    text = "Hypertension and CKD stage 4."
    found = search(coder, text, "I12.9")
    assert len(found.spans) == 1
    assert found.probability_before == suggested(coder, text)["I12.9"] > found.probability_after


def test_the_tries_are_bounded_by_the_length_of_the_note(coder, monkeypatch):
    text = "Gout. She denies any Zqmarker cough."
    monkeypatch.setattr(counterfactual, "MOST_CHARACTERS", 2 * len(text))
    request = ExplanationRequest(text, code="R05.9")
    preparation, predictions = Preparation(coder.composer, request), 0
    while preparation.task is None:
        preparation.advance(coder.scorer.score(preparation.notes))
        predictions += 1
    assert predictions == 1 + 2
    found = preparation.task.answer.counterfactual
    assert "R05.9" in suggested(coder, changed(text, found))
    assert "zqmarker" not in repr(preparation.task).lower()


def test_a_code_goes_with_all_its_mentions_however_many(coder):
    assert len(search(coder, "Hypertension. " * 200, "I10").spans) == 200


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(1, 8))))
def test_an_edited_text_knows_where_each_character_stood(pieces):
    original = "abcdefghijklmnopqrstuvwxyz0123456789"
    edits = [Edit(0, start, start + length) for start, length in pieces]
    edited = EditedText(original, [*edits, Edit(0, len(original), len(original), "+")])
    kept = [at for at in range(len(original)) if not any(e.start <= at < e.end for e in edits)]
    assert edited.text == "".join(original[at] for at in kept) + "+"
    spans = [edited.original_span(at, at + 1) for at in range(len(edited.text))]
    assert spans == [*((at, at + 1) for at in kept), None]
