import base64
import json
from types import SimpleNamespace

import msgspec
import pytest
from fhir.resources.R4B.bundle import Bundle
from fhir.resources.R4B.capabilitystatement import CapabilityStatement
from fhir.resources.R4B.operationoutcome import OperationOutcome
from msgspec.structs import replace

from dxlens.api import limits
from dxlens.api.documents import Document
from dxlens.api.notes import Patient
from dxlens_services.gateway.protocols.fhir.coder import CodedEncounter, Suggestion
from dxlens_services.gateway.protocols.fhir.conditions import condition
from dxlens_services.gateway.protocols.fhir.documents import select_documents
from dxlens_services.gateway.protocols.fhir.encounters import (
    SettingChoice,
    encounter_request,
    read_patient,
)
from dxlens_services.gateway.protocols.fhir.record import PatientRecord, entries_of
from dxlens_services.gateway.protocols.fhir.sources import SourceText
from tests.support.documents import NOTE, SUGGEST, attachment, bundle, document, pdf

MODIFIER = {"modifierExtension": [{"url": "https://ehr.test/retracted", "valueBoolean": True}]}
UNCERTAIN = "Assessment: probable pneumonia."


def assert_nothing_empty(value):
    """FHIR forbids it, and fhir.resources does not check."""
    assert value not in (None, "", [], {})
    for item in value.values() if isinstance(value, dict) else value if type(value) is list else ():
        assert_nothing_empty(item)


@pytest.fixture
def post(single):
    def send(resource, **params):
        content = resource if isinstance(resource, bytes) else json.dumps(resource)
        headers = {"content-type": "application/fhir+json"}
        reply = single.http.post(SUGGEST, content=content, headers=headers, params=params)
        assert reply.headers["content-type"] == "application/fhir+json"
        assert_nothing_empty(reply.json())
        (Bundle if reply.is_success else OperationOutcome).model_validate(reply.json())
        return reply

    return send


def resources(reply, kind):
    assert reply.status_code == 200, reply.text
    found = (entry["resource"] for entry in reply.json()["entry"])
    return [resource for resource in found if resource["resourceType"] == kind]


def conditions(reply):
    return {each["code"]["coding"][0]["code"]: each for each in resources(reply, "Condition")}


def warnings(reply):
    return [issue for each in resources(reply, "OperationOutcome") for issue in each["issue"]]


def mention(evidence):
    parts = evidence["extension"][0]["extension"]
    return {part.pop("url"): part.popitem()[1] for part in parts}


def status(resource):
    return resource["verificationStatus"]["coding"][0]["code"]


def test_a_condition_for_each_suggested_code_with_its_provenance(post, coder):
    text = "🙂 " + NOTE
    reply, expected = post(document(text)), coder.predict(text)
    found = conditions(reply)
    assert reply.json()["type"] == "collection"
    assert reply.json()["meta"]["tag"][0]["code"] == "demo"
    assert list(found) == [code.code for code in expected.codes if code.suggested]
    assert {"E11.9", "I10"} <= found.keys() and "R50.9" not in found
    for each in found.values():
        assert status(each) == "unconfirmed"
        assert each["category"][0]["coding"][0]["code"] == "encounter-diagnosis"
        assert each["code"]["coding"][0]["system"] == "http://hl7.org/fhir/sid/icd-10-cm"
        assert each["subject"] == {"reference": "Patient/p1"}
        assert each["encounter"] == {"reference": "Encounter/e1"}
        for evidence in each["evidence"]:
            place = mention(evidence)
            assert text[place["start"] : place["end"]] == evidence["code"][0]["text"]
            assert evidence["detail"] == [{"reference": "DocumentReference/d1"}]
    (provenance,) = resources(reply, "Provenance")
    assert provenance["agent"][0]["who"]["identifier"]["value"] == expected.model_version
    urls = [entry["fullUrl"] for entry in reply.json()["entry"][: len(found)]]
    assert [target["reference"] for target in provenance["target"]] == urls


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        (f"<html><body><h1>Note</h1><p>{NOTE}</p></body></html>", "application/xhtml+xml"),
        (rf"{{\rtf1\ansi {{\b Note}}\par {NOTE}\par}}", "text/rtf"),
        (pdf(NOTE), "application/pdf"),
    ],
    ids=["xhtml", "rtf", "pdf"],
)
def test_offsets_of_a_converted_attachment_count_in_the_returned_text(post, content, content_type):
    reply = post(document(content, content_type))
    assert conditions(reply).keys() == conditions(post(document())).keys()
    (evidence, *_) = conditions(reply)["I10"]["evidence"]
    place = mention(evidence)
    by_url = {entry["fullUrl"]: entry["resource"] for entry in reply.json()["entry"]}
    text = base64.b64decode(by_url[place["text"]["reference"]]["data"]).decode()
    assert text[place["start"] : place["end"]] == evidence["code"][0]["text"]


def test_an_uncertain_code_is_marked_and_left_out_for_outpatients(post):
    note = document(UNCERTAIN)
    pneumonia = conditions(post(note))["J18.9"]
    assert status(pneumonia) == "provisional"
    assert "uncertain" in pneumonia["note"][0]["text"]

    clinic = {"resourceType": "Encounter", "id": "e1", "class": {"code": "AMB"}}
    parameters = [
        {"name": "resource", "resource": note},
        {"name": "setting", "valueCode": "outpatient"},
    ]
    assert not conditions(post(note, setting="outpatient"))
    assert not conditions(post(bundle(note, clinic)))
    assert not conditions(post({"resourceType": "Parameters", "parameter": parameters}))
    assert conditions(post(bundle(note, clinic), setting="inpatient"))


def test_documents_of_one_encounter_share_a_condition(post):
    other_stay = {"encounter": [{"reference": "Encounter/e2"}]}
    reply = post(
        bundle(
            document(UNCERTAIN),
            document("Assessment: pneumonia.", id="d2"),
            document(UNCERTAIN, id="d3", context=other_stay),
        )
    )
    first, second = resources(reply, "Condition")
    assert (status(first), len(first["evidence"])) == ("unconfirmed", 2)
    assert (status(second), second["encounter"]) == ("provisional", other_stay["encounter"][0])


def extensions(resource):
    named = ((each["url"].rpartition("/")[2], each) for each in resource["extension"])
    return {name: next(v for k, v in each.items() if k != "url") for name, each in named}


def stay(code="IMP", **fields):
    return {"resourceType": "Encounter", "id": "e1", "class": {"code": code}, **fields}


def person(**fields):
    return {"resourceType": "Patient", "id": "p1", **fields}


def test_the_documents_of_a_stay_are_one_claim_with_its_order_and_poa(post, coder):
    notes = [
        {"text": "Possible pneumonia.", "type": "admission", "date": "2026-11-03"},
        {"text": "Hypertension.", "type": "progress", "date": "2026-11-04"},
        {"text": "CKD stage 4. Pneumonia ruled out.", "type": "discharge", "date": "2026-11-07"},
    ]
    documents = [
        document(
            n["text"], id=n["type"], date=f"{n['date']}T23:00:00-05:00", type={"text": n["type"]}
        )
        for n in reversed(notes)
    ]
    period = {"start": "2026-11-03T08:00:00Z", "end": "2026-11-07"}
    found = conditions(post(bundle(*documents, stay(period=period))))
    answer = coder.predict_encounter(notes, admitted="2026-11-03", date="2026-11-07", top_k=0)
    assert list(found) == [code.code for code in answer.codes]
    assert {"I12.9", "N18.4"} <= found.keys() and "I10" not in found
    for rank, code in enumerate(answer.codes, 1):
        said = extensions(found[code.code])
        assert (said["rank"], said["principal"]) == (rank, code.principal)
        assert (said["setting"], said.get("present-on-admission")) == ("inpatient", code.poa)
    assert found["N18.4"]["evidence"][0]["detail"] == [{"reference": "DocumentReference/discharge"}]
    assert found["N18.4"]["code"]["coding"][0]["version"] == answer.code_set_version


@pytest.fixture
def request_of():
    """What the core is asked for a Bundle of one encounter."""

    def build(*held):
        record = PatientRecord(entries_of(msgspec.Raw(json.dumps(bundle(*held)).encode())))
        sources = [
            SourceText(each, "", Document(each.entry.head.id))
            for each in select_documents(record, [])
        ]
        return encounter_request(
            sources, read_patient((s.document for s in sources), []), SettingChoice(), []
        )

    return build


def test_age_sex_dates_and_note_types_come_from_the_resources(request_of):
    summary = {"coding": [{"system": "http://loinc.org", "code": "18842-5"}]}
    report = {"resourceType": "DiagnosticReport", "id": "xray", "issued": "2026-11-04T09:00:00Z"}
    report |= {"subject": {"reference": "Patient/p1"}, "encounter": {"reference": "Encounter/e1"}}
    request = request_of(
        document(id="last", type=summary, date="2026-11-07T10:00:00Z"),
        document(id="evening", category=[{"text": "Progress note"}], date="2026-11-04T20:00:00Z"),
        report,
        person(gender="female", birthDate="1955-02-01"),
        stay(period={"start": "2026-11-03T22:00:00-08:00", "end": "2026-11-07"}),
    )
    assert request.patient == Patient(sex="female", birth_date="1955-02-01")
    assert (request.admitted, request.date) == ("2026-11-03", "2026-11-07")
    assert [(note.text, note.type, note.date) for note in request.notes] == [
        ("xray", "result", "2026-11-04"),
        ("evening", "progress", "2026-11-04"),
        ("last", "discharge", "2026-11-07"),
    ]


def test_contained_resources_and_a_year_of_birth_are_read(request_of):
    held = [stay("AMB", period={"start": "2025-03-02"}), person(gender="male", birthDate="1960")]
    held[1]["identifier"] = [{"value": "7"}]
    local = {"subject": {"reference": "#p1"}, "context": {"encounter": [{"reference": "#e1"}]}}
    request = request_of(document(contained=held, **local))
    assert (request.setting, request.date) == ("outpatient", "2025-03-02")
    assert request.patient == Patient(65, "male")


def test_a_conflict_with_the_patients_sex_is_noted(post):
    (cyst,) = conditions(post(bundle(document("Ovarian cyst."), person(gender="male")))).values()
    assert "recorded sex is male" in " ".join(note["text"] for note in cyst["note"])


def test_a_document_that_was_filed_late_is_coded_with_a_warning(post):
    period = {"start": "2026-01-03", "end": "2026-01-05"}
    reply = post(bundle(document(date="2026-09-01T10:00:00Z"), stay(period=period)))
    assert "I10" in conditions(reply) and "outside" in warnings(reply)[0]["diagnostics"]


@pytest.mark.parametrize(
    "page",
    [
        {"link": [{"relation": "next", "url": "https://ehr.test/page2"}]},
        {"link": [{"relation": "previous", "url": "https://ehr.test/page1"}]},
        {"type": "searchset", "total": 2},
        bundle(document(), {"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}),
    ],
)
def test_part_of_a_search_does_not_pass_for_the_whole(post, page):
    reply = post(bundle(document()) | page)
    assert warnings(reply)[0]["code"] == "incomplete"
    assert "incomplete record" in conditions(reply)["I10"]["note"][-1]["text"]
    whole = {"type": "searchset", "total": 1, "link": [{"relation": "self", "url": "x"}]}
    assert not warnings(post(bundle(document()) | whole))


def test_every_answer_says_its_setting_and_an_unknown_class_gets_a_warning(post):
    def setting(reply):
        return extensions(resources(reply, "Provenance")[0])["setting"]

    assert setting(post(document())) == "inpatient"
    assert setting(post(bundle(document("Seen today."), stay("AMB")))) == "outpatient"
    assert not warnings(post(bundle(document(), stay("IMP"))))
    reply = post(bundle(document(), stay("CLINIC")))
    assert setting(reply) == "inpatient" and "class" in warnings(reply)[0]["diagnostics"]


def test_what_an_unknown_modifier_qualifies_is_not_read(post):
    for modified in (
        document("Asthma.", id="d2", **MODIFIER),
        document(id="d2") | {"content": [{"attachment": attachment("Asthma."), **MODIFIER}]},
        {"resource": document("Asthma.", id="d2"), **MODIFIER},
    ):
        reply = post(bundle(document(), modified))
        assert "I10" in conditions(reply) and "J45.909" not in conditions(reply)
        assert "modifierExtension" in warnings(reply)[0]["diagnostics"]
    reply = post(bundle(document(), stay("AMB", **MODIFIER)))
    assert extensions(conditions(reply)["I10"])["setting"] == "inpatient"
    assert "Encounter has a modifierExtension" in warnings(reply)[0]["diagnostics"]


@pytest.mark.parametrize(
    "episode",
    [
        {"reference": "https://ehr.test/fhir/EpisodeOfCare/1"},
        {"reference": "urn:uuid:5"},
        {"type": "EpisodeOfCare", "identifier": {"value": "5"}},
    ],
)
def test_an_episode_of_care_is_no_encounter(post, episode):
    held = {"fullUrl": "urn:uuid:5", "resource": {"resourceType": "EpisodeOfCare"}}
    visit = {"reference": "Encounter/e1"}
    for named, expected in (([episode], None), ([episode, visit], visit)):
        reply = post(bundle(document(context={"encounter": named}), held))
        assert conditions(reply)["I10"].get("encounter") == expected


def test_a_report_gives_its_conclusion_and_its_forms(post):
    report = {
        "resourceType": "DiagnosticReport",
        "status": "final",
        "subject": {"reference": "Patient/p1"},
        "conclusion": "Pneumonia.",
        "presentedForm": [attachment(NOTE), attachment(b"\x89PNG", "image/png")],
    }
    reply = post(report)
    assert mention(conditions(reply)["J18.9"]["evidence"][0])["element"] == "conclusion"
    assert "I10" in conditions(reply)
    assert warnings(reply)[0]["expression"] == ["DiagnosticReport.presentedForm[1]"]
    narrative = {"text": {"status": "additional", "div": "<div>Asthma.</div>"}}
    assert "J45.909" not in conditions(post(report | narrative))
    assert "J45.909" in conditions(
        post(report | narrative | {"conclusion": "", "presentedForm": []})
    )


def test_a_compositions_section_titles_decide_what_its_text_means(post):
    def section(title, text, **more):
        return {
            "title": title,
            "text": {"status": "additional", "div": f"<div>{text}</div>"},
            **more,
        }

    composition = {
        "resourceType": "Composition",
        "status": "final",
        "subject": {"reference": "Patient/p1"},
        "section": [
            section("Family history", "Hypertension"),
            section("Hospital course", "Quiet.", section=[section("Diagnoses", "Pneumonia")]),
        ],
    }
    found = conditions(post(bundle(composition)))
    assert "J18.9" in found and "I10" not in found


@pytest.mark.parametrize("url", ["Binary/b1", "urn:uuid:1", "#b1"])
def test_a_url_resolves_inside_the_request(post, url):
    binary = {"resourceType": "Binary", "id": "b1", **attachment(NOTE)}
    note = document({"url": url}, contained=[binary] if url == "#b1" else None)
    assert "I10" in conditions(post(bundle(note, {"fullUrl": "urn:uuid:1", "resource": binary})))


def test_a_superseded_note_is_coded_alone_and_skipped_beside_its_successor(post):
    old = document("Assessment: pneumonia.", id="old", status="superseded", context=None)
    relation = {"code": "replaces", "target": {"reference": "DocumentReference/old"}}
    assert "J18.9" in conditions(post(old))
    assert "J18.9" in conditions(post(bundle(old, document())))
    reply = post(bundle(old, document(relatesTo=[relation])))
    assert "J18.9" not in conditions(reply) and "I10" in conditions(reply)
    assert "superseded" in warnings(reply)[0]["diagnostics"]
    withdrawn = document(relatesTo=[relation], status="entered-in-error")
    assert conditions(post(bundle(old, withdrawn))).keys() == {"J18.9"}


def test_one_patient_may_be_written_in_several_ways(post):
    patient = {"fullUrl": "urn:uuid:9", "resource": {"resourceType": "Patient", "id": "p1"}}
    ways = ["urn:uuid:9", "Patient/p1/_history/2", "https://ehr.test/fhir/Patient/p1"]
    notes = [document(id=f"d{n}", subject={"reference": way}) for n, way in enumerate(ways)]
    assert len(conditions(post(bundle(patient, *notes)))["I10"]["evidence"]) == 3


def test_a_note_with_nothing_to_code_says_so(post):
    reply = post(document("Seen today."))
    assert not conditions(reply) and resources(reply, "Provenance")
    assert warnings(reply)[0]["severity"] == "information"


@pytest.mark.parametrize(
    ("system", "concept"),
    [
        (None, {"text": "401.9"}),
        (
            "ICD-9-CM",
            {
                "coding": [{"system": "http://hl7.org/fhir/sid/icd-9-cm", "code": "401.9"}],
                "text": "401.9",
            },
        ),
    ],
)
def test_other_kinds_of_label(coder, system, concept):
    answer = replace(coder.predict(NOTE), demo=False, code_set_version=None)
    code = replace(answer.codes[0], system=system, code="401.9", title="", evidence=[])
    source = SimpleNamespace(document=SimpleNamespace(subject={"display": "A"}, encounter=None))
    resource = condition(Suggestion(code, 1, CodedEncounter([source], answer)), {})
    assert resource["code"] == concept and "meta" not in resource
    assert_nothing_empty(resource)


def about(reference):
    return document(subject={"reference": reference})


REFUSALS = {
    "entered-in-error": (400, document(status="entered-in-error")),
    "status is entered-in-error": (400, document(docStatus="entered-in-error")),
    "modifierExtension": (400, document(**MODIFIER)),
    "ends before it starts": (
        400,
        bundle(document(), stay(period={"start": "2026-02-02", "end": "2026-02-01"})),
    ),
    "birthDate disagree": (
        400,
        bundle(document(date="2020-01-01"), person(birthDate="2021-01-01")),
    ),
    "not on the calendar": (400, document(date="2026-02-30")),
    "no subject": (400, document(subject=None)),
    "not a patient": (400, about("Device/1")),
    "mixes patients": (400, bundle(document(), about("Patient/p2"))),
    "mixes": (400, bundle(about("https://a.test/Patient/1"), about("https://b.test/Patient/1"))),
    "one patient": (400, bundle(document(), {"resourceType": "Patient", "id": "p2"})),
    "fetches none": (400, document({"url": "Binary/elsewhere"})),
    "base64": (400, document({"contentType": "text/plain", "data": "a*b="})),
    "no attachment": (400, document() | {"content": []}),
    "empty": (400, document(" \n")),
    "holds no DocumentReference": (400, {"resourceType": "Patient"}),
    "resourceType": (400, {"text": NOTE}),
    "Expected `object`": (400, []),
    "nested too deeply": (400, b'{"resourceType":"Bundle","x":' + b"[" * 100_000),
    "contentType": (415, document("x", "application/msword")),
    "characters": (413, document("a" * (limits.MAX_NOTE_CHARACTERS + 1))),
    "1,000 documents": (413, bundle(*[document("a")] * (limits.MAX_BATCH_NOTES + 1))),
    "too many JSON values": (413, b'{"resourceType":"Bundle","entry":[' + b"{}," * 10**6 + b"{}]}"),
    "once read": (
        413,
        bundle(
            {"resourceType": "Binary", "id": "b", **attachment("a" * 500_000)},
            *[document({"url": "Binary/b"})] * 100,
        ),
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(post, cause):
    expected, resource = REFUSALS[cause]
    reply = post(resource)
    assert reply.status_code == expected
    assert cause in reply.json()["issue"][0]["diagnostics"]


def test_metadata_defines_the_operation(single):
    statement = single.http.get("/fhir/metadata").json()
    CapabilityStatement.model_validate(statement)
    (operation,) = statement["rest"][0]["operation"]
    assert operation["definition"] == "#" + statement["contained"][0]["id"]
    assert statement["fhirVersion"] == "4.0.1"
    assert single.http.get("/fhir/Patient/1").json()["issue"][0]["code"] == "not-found"


def test_every_published_example_is_coded_or_holds_only_a_url(post, real_data):
    refused, coded = [], 0
    for path in sorted((real_data / "fhir_r4").iterdir()):
        content = path.read_bytes()
        for resource in content.splitlines() if path.suffix == ".ndjson" else [content]:
            reply = post(resource)
            if reply.is_success:
                coded += bool(conditions(reply))
            else:
                assert "only a URL" in reply.json()["issue"][0]["diagnostics"]
                refused.append(path.stem)
    assert refused == [
        "hl7r4_DocumentReference-example",
        "uscore_DiagnosticReport-cardiology-report",
    ]
    assert coded >= 10
