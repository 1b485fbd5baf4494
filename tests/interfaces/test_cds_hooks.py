import pytest
from fhir.resources.R4B.condition import Condition
from lxml import html
from markdown_it import MarkdownIt

from dxlens_services.runtime.stepped_counter import STEP
from tests.support.documents import DISCHARGE, bundle, document, hook_request

VIEW = "/cds-services/dxlens-patient-view"


def outcome(severity):
    return {"resourceType": "OperationOutcome", "issue": [{"severity": severity}]}


def cards(server, request, path=DISCHARGE):
    reply = server.http.post(path, json=request)
    assert reply.status_code == 200, reply.text
    return reply.json()["cards"]


def card_of(found, code):
    return next(card for card in found if f": {code} " in card["summary"])


def test_each_discovered_service_gives_cards_with_evidence_and_a_suggestion(single):
    services = single.http.get("/cds-services").json()["services"]
    assert {service["hook"] for service in services} == {"encounter-discharge", "patient-view"}
    for service in services:
        assert "{{context.patientId}}" in service["prefetch"]["notes"]
        request = hook_request(bundle(document()), service["hook"])
        card = card_of(cards(single, request, f"/cds-services/{service['id']}"), "I10")
        assert all(card.values())
        assert "hypertension**" in card["detail"] and "demo model" in card["detail"]
        assert (card["indicator"], card["selectionBehavior"]) == ("info", "at-most-one")
        (action,) = card["suggestions"][0]["actions"]
        assert action["type"] == "create" and action["description"]
        assert Condition.model_validate(action["resource"]).code.coding[0].code == "I10"


def test_a_summary_is_short_and_marks_an_uncertain_code(single):
    long_title = (
        "Hypertensive heart and chronic kidney disease with heart failure and stage 1 through "
        "stage 4 chronic kidney disease, or unspecified chronic kidney disease"
    )
    note = document(f"Assessment: {long_title}. Probable pneumonia.")
    found = cards(single, hook_request(note))
    assert max(len(card["summary"]) for card in found) == 139
    assert "(uncertain)" in card_of(found, "J18.9")["summary"]


def test_quoted_text_stays_text(single):
    text = "![x](//a.test/x) <img src=x>\n\n# Pneumonia `c` [y](z) *w* &amp; |"
    detail = card_of(cards(single, hook_request(document(text))), "J18.9")["detail"]
    page = html.fromstring(MarkdownIt().render(detail))
    assert {element.tag for element in page.iter()} == {"div", "p", "blockquote", "strong"}
    assert " ".join(text.split()) in page.text_content()


def test_a_code_that_the_encounter_has_already_gets_no_card(single):
    def known(code, encounter):
        return {
            "resourceType": "Condition",
            "code": {"coding": [{"code": code}]},
            "encounter": {"reference": encounter},
        }

    mistake = {"verificationStatus": {"coding": [{"code": "entered-in-error"}]}}
    recorded = bundle(
        known("I10", "Encounter/e1"),
        known("E11.9", "Encounter/earlier"),
        known("E11.9", "Encounter/e1") | mistake,
    )
    found = cards(single, hook_request(document(), conditions=recorded))
    assert card_of(found, "E11.9") and not any("I10" in card["summary"] for card in found)


@pytest.mark.parametrize(
    "notes", [None, bundle(), bundle(outcome("warning")), document("Seen today.")]
)
def test_no_notes_or_no_codes_give_no_cards(single, notes):
    assert cards(single, hook_request(notes)) == []


def suggested(found):
    actions = [card["suggestions"][0]["actions"][0] for card in found if "suggestions" in card]
    return {each["resource"]["code"]["coding"][0]["code"]: each["resource"] for each in actions}


def test_a_chart_with_no_known_setting_is_an_outpatients(single):
    note = document("Assessment: probable pneumonia. Hypertension.")
    stay = {"resourceType": "Encounter", "id": "e1", "class": {"code": "IMP"}}
    reply = single.http.post(VIEW, json=hook_request(note, "patient-view")).json()
    assert suggested(reply["cards"]).keys() == {"I10"}
    assert reply["extension"] == {"dxlens.setting": "outpatient"}
    assert "Coded as outpatient" in reply["cards"][0]["detail"]
    assert "J18.9" in suggested(
        cards(single, hook_request(note, "patient-view", encounter=stay), VIEW)
    )
    found = cards(single, hook_request(note, encounter=stay | {"class": {"code": "CLINIC"}}))
    assert "J18.9" in suggested(found) and "class" in found[-1]["detail"]


def test_the_contexts_encounter_picks_the_notes_and_takes_those_that_name_none(single):
    earlier = document("Asthma.", id="d2", context={"encounter": [{"reference": "Encounter/e0"}]})
    notes = bundle(document("Hypertension."), document("CKD stage 4.", context=None), earlier)
    found = cards(single, hook_request(notes))
    assert suggested(found).keys() == {"I12.9", "N18.4"}
    assert suggested(found)["N18.4"]["encounter"] == {"reference": "Encounter/e1"}
    assert "another encounter" in found[-1]["detail"]
    # The latest note keeps its own encounter, and does not take the setting of the open one.
    stay = {"resourceType": "Encounter", "id": "e1", "class": {"code": "IMP"}}
    (card,) = cards(single, hook_request(earlier, "patient-view", encounter=stay), VIEW)
    assert suggested([card])["J45.909"]["encounter"] == {"reference": "Encounter/e0"}
    assert "Coded as outpatient" in card["detail"]


def test_one_page_of_a_stays_notes_gets_a_warning_but_the_latest_note_does_not(single):
    page = bundle(document()) | {"link": [{"relation": "next", "url": "https://ehr.test/2"}]}
    last = cards(single, hook_request(page))[-1]
    assert last["indicator"] == "warning" and "one page" in last["detail"]
    found = cards(single, hook_request(page, "patient-view"), VIEW)
    assert {card["indicator"] for card in found} == {"info"}


def test_a_note_that_cannot_be_read_gets_a_card(single):
    found = cards(single, hook_request(bundle(document(), document("x", "image/png", id="d2"))))
    assert found[-1]["summary"] == "Some of the notes were not coded"


@pytest.mark.parametrize(
    ("status", "request_body"),
    [
        (412, hook_request(None) | {"prefetch": {}}),
        (412, hook_request(None) | {"prefetch": None}),
        (412, hook_request({"resourceType": "OperationOutcome"})),
        (412, hook_request(bundle(outcome("error")))),
        (412, hook_request(bundle() | {"entry": [{"response": {"status": "403 Forbidden"}}]})),
        (412, hook_request(bundle() | {"total": 3})),
        (412, hook_request(document({"url": "Binary/elsewhere"}))),
        (400, hook_request(document(subject={"reference": "Patient/another"}))),
        (400, hook_request(document(), hook="order-sign")),
        (400, hook_request(document()) | {"context": {}}),
    ],
)
def test_refusals(single, status, request_body):
    assert single.http.post(DISCHARGE, json=request_body).status_code == status


def test_feedback_is_counted_by_code_under_bounded_labels(single):
    card = card_of(cards(single, hook_request(document())), "I10")
    accepted = [{"id": card["suggestions"][0]["uuid"]}]
    reason = card["overrideReasons"][0]
    feedback = [
        {"card": card["uuid"], "outcome": "accepted", "acceptedSuggestions": accepted},
        {"card": card["uuid"], "outcome": "overridden", "overrideReason": {"reason": reason}},
        {"card": "made-up", "outcome": "overridden", "overrideReason": {"reason": {"code": "x"}}},
    ]

    def counts():
        return [
            single.metric("dxlens_feedback_total", code="I10", outcome="accepted"),
            single.metric("dxlens_feedback_total", code="I10", outcome="overridden"),
            single.metric("dxlens_feedback_total", code="other", outcome="overridden"),
            single.metric("dxlens_override_reasons_total", reason=reason["code"]),
            single.metric("dxlens_override_reasons_total", reason="other"),
        ]

    before = counts()
    for _ in range(STEP):
        assert single.http.post(f"{DISCHARGE}/feedback", json={"feedback": feedback}).is_success
    bad = {"feedback": [feedback[0], {"card": "c", "outcome": "ignored"}]}
    assert single.http.post(f"{DISCHARGE}/feedback", json=bad).status_code == 400
    assert counts() == [count + STEP for count in before]
