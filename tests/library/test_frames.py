"""The library as a data scientist uses it."""

import pickle
import shutil
import subprocess
import sys

import pandas
import pytest

import dxlens
from dxlens.errors import InvalidInputError
from dxlens.io.bundle import DEMO


def test_a_frame_gets_a_row_for_each_suggested_code(coder):
    texts = ["Asthma and gout.", "Doing well.", r"{\rtf1 Hypertension}"]
    frame = pandas.DataFrame({"id": [7, 8, 9], "text": texts, "cost": [1.5, 2.5, 3.5]})
    found = coder.predict_frame(frame, keep="cost")
    expected = [(7, 1.5, code) for code in coder.predict(texts[0], top_k=0).codes]
    expected += [(9, 3.5, code) for code in coder.predict("Hypertension", top_k=0).codes]
    assert list(found[["id", "cost", "code", "title"]].itertuples(index=False)) == [
        (note_id, cost, code.code, code.title) for note_id, cost, code in expected
    ]
    assert (found.id.dtype, found.probability.dtype) == ("int64", "float64")
    assert list(coder.predict_frame(frame[:0], keep="cost")) == list(found)


def test_the_index_stands_in_for_ids_and_a_bad_note_keeps_its_row(coder):
    frame = pandas.DataFrame({"text": ["Gout", pandas.NA]}, index=["a", "b"])
    with pytest.warns(UserWarning, match="1 could not be coded"):
        found = coder.predict_frame(frame).set_index("id")
    assert found.code["a"] == "M10.9"
    assert "empty" in found.error["b"]


def test_a_frame_of_encounters(coder):
    days = pandas.to_datetime(["2026-11-03", "2026-11-04"])
    frame = pandas.DataFrame({"stay": 5, "date": days, "text": ["Hypertension.", "CKD stage 4."]})
    found = coder.predict_frame(frame, encounter_column="stay")
    assert set(zip(found.id, found.code, strict=True)) == {(5, "I12.9"), (5, "N18.4")}


def test_the_wrong_kind_of_argument_is_named(coder):
    frame = pandas.DataFrame({"id": [1], "note": ["Gout"]})
    for call, cause in [
        (lambda: coder.predict_batch(frame), "predict_frame"),
        (lambda: coder.predict_batch("Gout"), "list of notes"),
        (lambda: coder.predict_frame(["Gout"]), "DataFrame"),
        (lambda: coder.predict_frame(frame), "no column `text`"),
        (lambda: coder.predict_frame(frame, text_column="note", sex="x"), "sex must be"),
        (lambda: coder.predict_frame(frame, colour=1), "no option colour"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            call()


def test_an_answer_prints_briefly_and_shows_its_note_escaped(coder):
    answer = coder.predict(
        "Zebediah <script>x</script> came in. He has asthma. No fever.", id='"><b>'
    )
    assert "J45.909" in repr(answer)
    assert "Zebediah" not in repr(answer) + str(answer.to_dict())
    page = answer._repr_html_()
    assert "Zebediah &lt;script&gt;" in page
    assert ">asthma</mark>" in page
    assert "<script" not in page


def test_a_pickled_coder_is_small_and_loads_once(coder):
    packed = pickle.dumps(coder)
    assert len(packed) < 200
    assert pickle.loads(packed) is pickle.loads(packed)


def test_a_pickle_works_where_the_bundles_folder_is_not(tmp_path):
    packed = pickle.dumps(dxlens.load(shutil.copytree(DEMO, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).predict('Gout'))"
    done = subprocess.run([sys.executable, "-c", script], input=packed, capture_output=True)
    assert b"M10.9" in done.stdout
