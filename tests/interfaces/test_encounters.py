"""The encounter call and the claim check say the same on every interface."""

import datetime

import grpc
import pytest

import dxlens
from dxlens import errors
from dxlens.api import limits
from dxlens.api.encounters import EncounterNote
from dxlens.api.notes import Patient
from dxlens.v1 import predictions_pb2

SECRET = "Mrs Quill"
NOTES = [
    "Hypertension.",
    {"id": "b", "type": "progress", "date": "2026-11-04", "text": "Asthma."},
    EncounterNote("CKD stage 4.", "c", "discharge"),
]
FACTS = {
    "admitted": "2026-11-03",
    "date": datetime.date(2026, 11, 7),
    "patient": Patient(71, "male"),
}


@pytest.fixture(params=["grpc", "http"])
def client(request, single):
    port = getattr(single, f"{request.param}_port")
    with dxlens.Client(f"{request.param}://127.0.0.1:{port}") as connected:
        yield connected


@pytest.mark.parametrize("billed", [None, [], ["I10", "J18.9"]])
def test_an_encounter_gets_the_librarys_answer(client, coder, billed):
    options = {**FACTS, "billed": billed, "procedures": ["0BH17EZ"], "discharge_status": 3}
    answer = client.predict_encounter(NOTES, **options)
    assert answer == coder.predict_encounter(NOTES, **options)
    assert (answer.audit is None) == (billed is None) and answer.drg.procedures_given
    quoted = {each.note for code in answer.codes if code.suggested for each in code.evidence}
    assert quoted == {"notes[0]", "b", "c"}


def test_a_note_takes_the_facts_too(client, coder):
    options = {"patient": {"sex": "male"}, "date": "2026-11-07", "billed": [], "min_probability": 0}
    answer = client.predict("Ovarian cyst.", **options)
    assert answer == coder.predict("Ovarian cyst.", **options)
    assert "sex_conflict" in [flag.kind for flag in answer.audit.missing[0].flags]


@pytest.mark.parametrize("codes", [[], ["j189", {"code": "L89.154", "poa": "N"}, "Z99.999"]])
def test_a_claim_gets_the_librarys_check(client, coder, codes):
    assert client.check_claim(codes, **FACTS) == coder.check_claim(codes, **FACTS)


def note(**fields):
    return {"text": SECRET, **fields}


REFUSALS = {
    "has no notes": {"notes": []},
    "notes[1].text is empty": {"notes": [note(), {"text": " "}]},
    "notes[0] and notes[2] have the same id": {"notes": [note(id=SECRET), note(), note(id=SECRET)]},
    "different patients": {"notes": [note(patient_id=SECRET), note(), note(patient_id="2")]},
    "patient.id and notes[0].patient_id": {"notes": [note(patient_id="2")], "patient": {"id": "1"}},
    "date must be a date": {"date": SECRET},
    "admitted must be a date": {"admitted": "2026-02-30"},
    "notes[0].date must be": {"notes": [note(date="20261107")]},
    "admitted is after date": {"admitted": "2026-11-08", "date": "2026-11-07"},
    "birth_date is after date": {"patient": {"birth_date": "2026-11-08"}, "date": "2026-11-07"},
    "does not agree": {"patient": {"birth_date": "1950-01-01", "age": 40}},
    "patient.age must": {"patient": {"age": -1}},
    "is a discharge note": {
        "notes": [note(type="discharge", date="2026-11-02")],
        "admitted": "2026-11-03",
    },
    "30 days before": {"notes": [note(date="2025-11-03")], "admitted": "2026-11-03"},
    "30 days after": {"notes": [note(date="2027-11-07")], "date": "2026-11-07"},
    "notes[0].type": {"notes": [note(type=SECRET)]},
    "billed[1] is not": {"billed": ["I10", SECRET]},
    "procedures[0] is not": {"procedures": ["99213"]},
    "discharge_status must": {"discharge_status": 77},
    "min_probability must": {"min_probability": 1.5},
    "1,001 notes": {"notes": [note()] * (limits.MAX_BATCH_NOTES + 1)},
    "the limit is 1,000": {"billed": ["I10"] * (limits.MAX_CLAIM_CODES + 1)},
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause_and_quotes_nothing(single, coder, cause):
    request = {"notes": [note()], **REFUSALS[cause]}
    with pytest.raises((errors.InvalidInputError, errors.TooLargeError)) as refused:
        coder.predict_encounter(request)
    with pytest.raises(grpc.RpcError) as over_grpc:
        single.stub.PredictEncounter(predictions_pb2.EncounterRequest(**request))
    over_http = single.http.post("/v1/predict:encounter", json=request).json()["error"]
    assert over_http["code"] == refused.value.kind
    for message in (str(refused.value), over_http["message"], over_grpc.value.details()):
        assert cause in message and SECRET not in message


def test_null_means_the_default_at_any_depth(single):
    request = {"notes": [{"text": "Gout.", "id": None, "type": None}], "procedures": None}
    nulls = single.http.post("/v1/predict:encounter", json=request | {"top_k": 10.0})
    plain = single.http.post("/v1/predict:encounter", json={"notes": [{"text": "Gout."}]})
    assert nulls.is_success and nulls.json() == plain.json()


def test_a_long_list_is_refused_before_it_is_decoded(single):
    body = b'{"text":"a","billed":[' + b'"",' * 1_000_000 + b'""]}'
    error = single.http.post("/v1/predict", content=body).json()["error"]
    assert "too many JSON values" in error["message"]


@pytest.mark.parametrize("notes", ["Gout.", [b"Gout."], [{"text": b"Gout."}], [object()], None])
def test_what_is_no_list_of_notes_is_refused(coder, notes):
    with pytest.raises(errors.InvalidInputError):
        coder.predict_encounter(notes)
