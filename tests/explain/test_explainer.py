"""Whole explanations on the demo model."""

import msgspec
import numpy as np
import pytest

import dxlens
from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.api.explanations import METHODS, Curves, ExplanationRequest
from dxlens.api.notes import Note
from dxlens.errors import InvalidInputError, NotFoundError, TooLargeError, UnavailableError
from dxlens.explain import verdict
from dxlens.explain.analysis import Analysis, MethodAnalysis
from dxlens.explain.explainer import Explainer
from dxlens.explain.faithfulness import mean_scores
from dxlens.explain.options import Options
from dxlens.explain.overall import GlobalExplainer
from dxlens.explain.preparation import prepare
from dxlens.explain.task import MAX_SPANS, Task

NOTE = (
    "😀 A 67-year-old man with arterial hypertension and type 2 diabetes mellitus.\r\n"
    "He denies fever. He was admitted with abdominal pain and vomiting, and later developed a "
    "fever. Chest X-ray showed a pleural effusion. His hypertension was treated with enalapril."
)


@pytest.fixture(scope="module")
def explainer(coder):
    return Explainer.load(coder.bundle)


def suggested(coder, text, **options):
    return {code.code: code for code in coder.predict(text, **options).codes if code.suggested}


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


def test_attributions_name_words_of_the_note(coder):
    attributions = coder.explain(NOTE, code="I10").methods[0].attributions
    for each in attributions:
        assert each.feature == NOTE[each.spans[0].start : each.spans[0].end].lower()
    assert "hypertension" in next(a.feature for a in attributions if a.wording_of == "I10")


def test_every_suggested_or_withheld_code_is_explained_as_it_was_served(coder):
    text = "Hypertension with CKD stage 4 and chronic systolic CHF. No cough. Mother had asthma."
    prediction = coder.predict(text, top_k=0)
    assert len(prediction.codes) >= 3 and len(prediction.excluded) >= 2
    for served in [*prediction.codes, *prediction.excluded]:
        result = coder.explain(text, code=served.code, methods=["gradient_shap"], samples=1)
        assert result.status == ("suggested" if served in prediction.codes else "withheld")
        assert (result.code, result.reason) == (served.code, getattr(served, "reason", None))
        for name in ("probability", "steps", "decision"):
            assert getattr(result, name) == getattr(served, name)
        assert [span.start for span in result.evidence] == [e.start for e in served.evidence]
        assert bool(result.methods) == bool(result.label)


def test_a_code_that_the_network_does_not_score_is_explained_without_methods(coder):
    result = coder.explain("Acute on chronic systolic CHF.")
    assert (result.code, result.state, result.methods) == ("I50.23", "done", [])
    assert result.network_probability is None and "no attributions" in result.summary
    assert result.decision and result.counterfactual


def test_a_code_under_a_label_is_explained_as_itself(coder):
    result = coder.explain("Assessment: headache.")
    assert (result.code, result.label) == ("R51.9", "R51")
    assert result.methods[0].attributions[0].feature == "headache"


def test_an_encounter_is_explained_with_the_spans_in_their_notes(coder):
    notes = [{"id": "ed", "text": "Came in by car."}, {"text": "Assessment: hypertension."}]
    result = coder.explain(encounter={"notes": notes})
    assert (result.code, result.note) == ("I10", "notes[1]")
    spans = [
        *result.evidence,
        *result.counterfactual.spans,
        *result.methods[0].attributions[0].spans,
    ]
    assert {(span.note, span.start) for span in spans} == {("notes[1]", 12)}


def test_a_plain_label_is_explained(topic_bundle):
    result = dxlens.load(topic_bundle).explain("The cornea and the retina, seen at the desk.")
    assert (result.code, result.status, result.decision) == ("Eye", "suggested", None)
    assert result.methods[0].attributions[0].feature in ("cornea", "retina")
    assert result.counterfactual.probability_after < result.counterfactual.probability_before


def test_spans_are_the_mentions_that_count(coder):
    def fevers(text=NOTE, **options):
        result = coder.explain(text, code="R50.9", methods=["gradient_shap"], **options)
        fever = next(a for a in result.methods[0].attributions if a.feature == "fever")
        return [span.start for span in fever.spans]

    assert fevers() == [NOTE.rindex("fever")]
    assert fevers(all_mentions=True) == [NOTE.index("fever"), NOTE.rindex("fever")]
    assert len(fevers("Fever. " * 300)) == MAX_SPANS


def test_without_a_code_the_first_suggested_one_is_explained(coder):
    assert prepare(coder, ExplanationRequest(NOTE)).code == coder.predict(NOTE).codes[0].code


def test_a_code_that_the_note_does_not_back_is_said_to_be_unexplained(coder):
    result = coder.explain(NOTE, code="K74.60")
    assert (result.most_faithful, result.counterfactual) == (None, None)
    assert "No method beat a random ranking" in result.summary
    assert "not suggested" in result.summary


def test_a_task_holds_only_the_models_terms_and_only_its_own_model_answers_it(coder, explainer):
    request = ExplanationRequest(NOTE + " Zqmarker.", id="zqmarker", idempotency_key="zqmarker")
    task = prepare(coder, msgspec.structs.replace(request, code="I10"))
    stored = msgspec.msgpack.encode(task)
    assert b"zqmarker" not in stored.lower() and b"was admitted with" not in stored
    restored = msgspec.msgpack.decode(stored, type=type(task))
    assert explainer.explain(restored) == explainer.explain(task)
    with pytest.raises(UnavailableError, match="another"):
        explainer.explain(msgspec.structs.replace(task, model_version="another"))


def test_a_task_of_format_1_gets_its_attributions(coder, explainer):
    reading, task = (
        coder.featurizer.read([Note(NOTE)])[0],
        prepare(coder, ExplanationRequest(NOTE, code="I10")),
    )
    stored = msgspec.to_builtins(task, builtin_types=[bytes]) | {"characters": len(NOTE)}
    del stored["answer"], stored["words"]
    stored["reading"] |= {"mentions": reading.mentions.tobytes(), "wordings": b""}
    old, new = (explainer.explain(each) for each in (msgspec.convert(stored, Task), task))
    assert (old.state, old.counterfactual) == ("done", None) and "again" in old.summary
    for first, second in zip(old.methods[0].attributions, new.methods[0].attributions, strict=True):
        assert (first.score, first.spans) == (second.score, second.spans)


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"text": " "}, InvalidInputError, "empty"),
        ({"text": "a" * 1_000_001}, TooLargeError, "limit"),
        ({"text": "Zzz qqq."}, NotFoundError, "nothing to explain"),
        ({"code": "zqmarker"}, NotFoundError, "not in this model"),
        ({"code": "A20.0"}, NotFoundError, "does not score"),
        ({"encounter": EncounterRequest([EncounterNote("Gout.")])}, InvalidInputError, "inside"),
        ({"text": "", "encounter": EncounterRequest([])}, InvalidInputError, "no notes"),
        ({"date": "zqmarker"}, InvalidInputError, "date"),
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


@pytest.mark.parametrize(
    ("first", "named"),
    [
        ([0.65, 0.66, 0.64, 0.65, 0.65], "feature_permutation"),
        ([0.605] * 5, None),  # Steady, but too small to matter.
        ([0.9, 0.6, 0.6, 0.6, 0.6], None),  # Large, but at one cut-off only.
        ([0.4] * 5, "integrated_gradients"),
    ],
)
def test_a_method_is_named_only_where_it_leads_by_more_than_the_noise(first, named):
    def method(comprehensiveness):
        by_cutoff = np.array([comprehensiveness, [0] * 5, [0] * 5])
        return MethodAnalysis(None, None, mean_scores(by_cutoff), Curves([], [], []), by_cutoff)

    methods = dict(zip(METHODS, map(method, [first, [0.6] * 5]), strict=False))
    assert verdict.most_faithful(Analysis(0.9, method([0.2] * 5).faithfulness, methods)) == named
    assert verdict.most_faithful(Analysis(0.9, method([0.7] * 5).faithfulness, methods)) is None


def test_agreement_is_the_share_of_pdds_features_at_the_top():
    assert verdict.agreement([4, 9, 2, 7], {7, 4}) == 0.5
    assert verdict.agreement([4, 9], set()) is None


def test_a_global_explanation_is_the_mean_over_the_notes_with_the_code(coder):
    texts = ["Hypertension, gout.", "Hypertension and a cough.", "Cough only."]
    explainer = GlobalExplainer(coder, Options(), "I10")
    for text in texts:
        explainer.add(Note(text))
    (overall,) = explainer.results(top=1000)
    assert (overall.code, overall.notes) == ("I10", 2)
    singles = [coder.explain(text, code="I10") for text in texts[:2]]
    for place, importances in enumerate(overall.methods.values()):
        assert (importances[0].feature, importances[0].notes) == ("hypertension", 2)
        each = [a for single in singles for a in single.methods[place].attributions]
        for item in importances:
            scores = [
                a.score
                for a in each
                if (a.feature, a.wording_of) == (item.feature, item.wording_of)
            ]
            assert item.notes == len(scores)
            assert item.score == pytest.approx(sum(scores) / 2, abs=1e-5)
