"""Whole explanations on the demo model."""

from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dxlens
from dxlens.api.explanations import METHODS, Curves, ExplanationRequest, Faithfulness, MethodResult
from dxlens.api.notes import Note
from dxlens.errors import InvalidInputError, NotFoundError, TooLargeError, UnavailableError
from dxlens.explain import verdict
from dxlens.explain.explainer import MAX_SPANS, Explainer
from dxlens.explain.options import Options
from dxlens.explain.overall import Survey
from dxlens.explain.removal import merged
from dxlens.explain.task import prepare

SAMPLES = sorted((Path(dxlens.__file__).parent / "samples").glob("*.txt"))
NOTE = (
    "😀 A 67-year-old man with arterial hypertension and type 2 diabetes mellitus.\r\n"
    "He denies fever. He was admitted with abdominal pain and vomiting, and later developed a "
    "fever. Chest X-ray showed a pleural effusion. His hypertension was treated with enalapril."
)


@pytest.fixture(scope="module")
def explainer(coder):
    return Explainer(coder)


def suggested(coder, text, **options):
    return {code.code: code for code in coder.predict(text, **options).codes if code.suggested}


def deleted(text, spans):
    for span in reversed(spans):
        text = text[: span.start] + text[span.end :]
    return text


def test_the_words_of_a_code_rank_first_and_beat_random(coder):
    result = coder.explain(NOTE, code="i10")
    served = suggested(coder, NOTE)["I10"]
    assert (result.state, result.code, result.title) == ("done", "I10", served.title)
    assert result.network_probability == pytest.approx(served.scores.multirescnn, abs=1e-4)
    assert tuple(method.method for method in result.methods) == METHODS
    held = len(coder.featurizer.read([Note(NOTE)])[0].features.ids)
    for method in result.methods:
        scores = [attribution.score for attribution in method.attributions]
        assert len(scores) == held and scores == sorted(scores, reverse=True)
        assert all("hypertension" in NOTE[s.start : s.end] for s in method.attributions[0].spans)
        assert all(attribution.spans for attribution in method.attributions)
        assert method.beats_random and method.pdd_agreement >= 0.5
        assert len(method.curves.sufficiency) == min(10, -(-held // 5))
    assert result.most_faithful in METHODS and "most faithful" in result.summary


def test_spans_are_the_mentions_that_count(coder):
    def fevers(text=NOTE, **options):
        result = coder.explain(text, code="R50.9", methods=["gradient_shap"], **options)
        (fever,) = (a for a in result.methods[0].attributions if a.feature == "fever")
        return [span.start for span in fever.spans]

    assert fevers() == [NOTE.rindex("fever")]
    assert fevers(all_mentions=True) == [NOTE.index("fever"), NOTE.rindex("fever")]
    assert len(fevers("Fever. " * 300)) == MAX_SPANS


def test_without_a_code_the_best_scored_one_is_explained(coder):
    best = next(code for code in coder.predict(NOTE).codes if code.basis == "model")
    assert prepare(coder, ExplanationRequest(NOTE)).code == best.code


def test_a_code_that_the_note_does_not_back_is_said_to_be_unexplained(coder):
    result = coder.explain(NOTE, code="K74.60")
    assert (result.most_faithful, result.counterfactual) == (None, None)
    assert "No method beat a random ranking" in result.summary
    assert "not suggested" in result.summary


@pytest.mark.parametrize("options", [{}, {"all_mentions": True}])
def test_deleting_the_counterfactual_from_the_text_withdraws_the_code(coder, options):
    checked = 0
    for text in [NOTE, *(sample.read_text("utf-8") for sample in SAMPLES[:3])]:
        scored = [c for c in suggested(coder, text, **options).values() if c.basis == "model"]
        for code in scored[:5]:
            found = coder.explain(
                text, code=code.code, methods=["integrated_gradients"], **options
            ).counterfactual
            assert found.probability_before == pytest.approx(code.probability, abs=1e-5)
            assert code.code not in suggested(coder, deleted(text, found.spans), **options)
            checked += 1
    assert checked >= 12


def test_the_counterfactual_takes_every_needed_mention_and_no_other(coder):
    text = "Hypertension, known for years. No HTN in the family. Cough. HTN is controlled."
    found = coder.explain(text, code="I10").counterfactual
    assert [text[span.start : span.end] for span in found.spans] == ["Hypertension", "HTN"]
    for span in found.spans:
        assert "I10" in suggested(coder, deleted(text, [span]))


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 8)), min_size=1))
def test_merged_spans_cover_the_same_characters_once(pieces):
    spans = [(start, start + length) for start, length in pieces]
    covered = [i for start, end in merged(np.array(spans)).tolist() for i in range(start, end)]
    assert covered == sorted({i for start, end in spans for i in range(start, end)})


def test_a_task_holds_no_words_and_only_its_own_model_answers_it(coder, explainer):
    request = ExplanationRequest(NOTE + " Zqmarker.", id="zqmarker", idempotency_key="zqmarker")
    task = prepare(coder, msgspec.structs.replace(request, code="I10"))
    stored = msgspec.msgpack.encode(task)
    assert not any(word in stored.lower() for word in (b"zqmarker", b"vomiting", b"enalapril"))
    restored = msgspec.msgpack.decode(stored, type=type(task))
    assert explainer.explain(restored) == explainer.explain(task)
    with pytest.raises(UnavailableError, match="another"):
        explainer.explain(msgspec.structs.replace(task, model_version="another"))


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"text": " "}, InvalidInputError, "empty"),
        ({"text": "a" * 1_000_001}, TooLargeError, "limit"),
        ({"text": "Zzz qqq."}, NotFoundError, "nothing to explain"),
        ({"code": "zqmarker"}, NotFoundError, "not in this model"),
        ({"code": "A20.0"}, NotFoundError, "does not score"),
        ({"code": "x" * 300}, InvalidInputError, "code is longer"),
        ({"idempotency_key": "x" * 300}, InvalidInputError, "idempotency_key"),
        ({"methods": ()}, InvalidInputError, "methods"),
        ({"methods": ("zqmarker",)}, InvalidInputError, "methods"),
        ({"steps": 10**9}, InvalidInputError, "steps"),
        ({"samples": 0}, InvalidInputError, "samples"),
        ({"seed": -1}, InvalidInputError, "seed"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(coder, fields, error, cause):
    with pytest.raises(error, match=cause) as caught:
        prepare(coder, ExplanationRequest(**{"text": NOTE, **fields}))
    assert "zqmarker" not in str(caught.value)


def test_the_verdict_names_the_best_the_level_and_the_losers():
    random = Faithfulness(0.2, 0.7, 0.0)

    def result(method, comprehensiveness):
        scores = Faithfulness(comprehensiveness, 0.7, 0.0)
        beats = verdict.beats(scores, random)
        return MethodResult(method, [], scores, random, Curves([], [], []), beats, 0.5)

    results = list(map(result, METHODS, [0.205, 0.6, 0.605]))
    assert verdict.summarise(results, suggested=True, withdrawable=True) == (
        "Gradient SHAP was the most faithful. Integrated Gradients did about as well. "
        "Feature Permutation did not beat a random ranking. "
        "50% of the top features are in PDD's patterns for this code."
    )
    assert verdict.most_faithful(results[:1]) is None
    assert verdict.agreement([4, 9, 2, 7], {7, 4}) == 0.5
    assert verdict.agreement([4, 9], set()) is None


def test_a_global_explanation_is_the_mean_over_the_notes_with_the_code(coder, explainer):
    texts = [NOTE, "Hypertension and a cough.", "Cough only."]
    survey = Survey(explainer, Options(), "I10")
    for text in texts:
        survey.add(Note(text))
    (overall,) = survey.results(top=1000)
    assert (overall.code, overall.notes) == ("I10", 2)
    singles = [coder.explain(text, code="I10") for text in texts[:2]]
    for place, importances in enumerate(overall.methods.values()):
        assert importances[0].notes == 2
        each = [a for single in singles for a in single.methods[place].attributions]
        for item in importances:
            scores = [a.score for a in each if a.feature == item.feature]
            assert (item.score, item.notes) == (
                pytest.approx(sum(scores) / 2, abs=1e-5),
                len(scores),
            )
