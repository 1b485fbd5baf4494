"""No work is lost on the page, whether it saves on the server or only in its tab."""

import json

import pytest
from playwright.sync_api import expect

from dxlens_training.corpora import load_corpus
from tests.support.browser import (
    button,
    claim,
    drop_file,
    go,
    link_token,
    new_encounter,
    open_files,
    paste,
    row,
    until_coded,
    until_saved,
    warns_on_leaving,
)
from tests.support.documents import ccda, hl7, obx, pdf, word

NOTE = "Assessment: Asthma. Gout. Possible pneumonia. Slept wel."


@pytest.fixture(params=["page", "guest"])
def either(request):
    return request.getfixturevalue(request.param)


def listed(page):
    return page.locator(".encounters tbody tr")


def only_review(api):
    [summary] = api.get("/v1/reviews").json()["reviews"]
    return api.get(f"/v1/reviews/{summary['id']}").json()


def download(page, label):
    with page.expect_download() as downloading:
        button(page, label).click()
    return downloading.value.path()


def test_verdicts_outlast_a_change_of_setting_a_typo_a_second_paste_and_a_removal(either):
    page = either
    paste(page, NOTE)
    button(page, "Reject M10.9").click()
    button(page, "Accept the rest").click()
    verdicts = claim(page)

    button(page, "Outpatient").click()
    expect(row(page, "J18.9")).to_contain_text("Withheld by dxlens")
    button(page, "Inpatient").click()
    expect(row(page, "J18.9")).to_contain_text("Uncertain")
    assert claim(page) == verdicts

    corrected = NOTE.replace("wel.", "well.")
    button(page, "Edit").click()
    page.get_by_label("Clinical note").fill(corrected)
    button(page, "Apply and code again").click()
    expect(page.locator(".note-text")).to_have_text(corrected)
    assert claim(page) == verdicts

    new_encounter(page)
    button(page, "Outpatient").click()
    paste(page, corrected)
    expect(page.get_by_text("in the worklist already, as inpatient")).to_be_visible()
    assert claim(page) == verdicts

    go(page, "Worklist")
    expect(listed(page)).to_have_count(1)
    page.get_by_role("button", name="Delete #").click()
    if page.get_by_role("dialog").count():
        button(page, "Delete").click()
    expect(listed(page)).to_have_count(0)
    button(page, "Undo").click()
    listed(page).click()
    until_coded(page)
    assert claim(page) == verdicts


def test_a_draft_outlasts_a_bad_file_a_sample_and_a_server_that_hangs(page):
    alert, note = page.get_by_role("alert"), page.get_by_label("Clinical note")
    button(page, "Suggest codes").click()
    expect(alert).to_contain_text("The note is empty")
    note.fill("My draft: gout.")
    assert warns_on_leaving(page)
    drop_file(page, "scan.pdf", b"%PDF-1.7 \xff\xfe")
    expect(alert).to_contain_text("scan.pdf was not opened")
    expect(note).to_have_value("My draft: gout.")

    page.locator(".sample").first.click()
    until_coded(page)
    new_encounter(page)
    expect(note).to_have_value("My draft: gout.")

    page.clock.install()
    page.route("**/v1/predict:encounter", lambda route: None, times=1)
    with page.expect_request("**/v1/predict:encounter"):
        button(page, "Suggest codes").click()
    page.clock.fast_forward(71_000)
    expect(alert).to_contain_text("did not answer within 70 seconds")
    button(page, "Suggest codes").click()
    expect(page.locator(".note-text")).to_have_text("My draft: gout.")


def test_a_verdict_is_saved_once_through_a_lost_answer_and_is_there_after_a_reload(page, api):
    paste(page, NOTE)
    page.route("**/v1/reviews/*", lambda route: (route.fetch(), route.abort()))
    button(page, "Accept J45.909").click()
    expect(page.locator(".saved")).to_have_text("Not saved")
    button(page, "Reject M10.9").click()
    assert warns_on_leaving(page)
    page.unroute_all(behavior="wait")
    until_saved(page)
    assert not warns_on_leaving(page)

    verdicts = claim(page)
    page.reload()
    expect(row(page, "M10.9")).to_contain_text("%")
    assert claim(page) == verdicts and "token" not in page.url
    button(page, "History").click()
    changes = page.locator(".events span").filter(has_text="ed ").filter(has_text=".")
    expect(changes).to_have_text(["Rejected M10.9", "Accepted J45.909"])


def test_a_colleagues_change_is_shown_and_neither_is_overwritten(page, api):
    paste(page, NOTE)
    review = only_review(api)
    theirs = {"version": review["version"], "codes": [{"code": "E78.5"}]}
    api.patch(f"/v1/reviews/{review['id']}", json=theirs).raise_for_status()
    button(page, "Accept J45.909").click()
    expect(page.get_by_role("dialog")).to_contain_text("Accepted E78.5")
    assert only_review(api)["claim"] == ["E78.5"]
    button(page, "Keep both").click()
    until_saved(page)
    assert set(only_review(api)["claim"]) == {"E78.5", "J45.909"}

    api.delete(f"/v1/reviews/{review['id']}")
    button(page, "Accept M10.9").click()
    button(page, "Save it as a new review").click()
    page.wait_for_url(lambda url: review["id"] not in url)
    assert set(only_review(api)["claim"]) == {"E78.5", "J45.909", "M10.9"}


def test_a_tab_without_the_scope_warns_downloads_and_hands_over_its_work(
    guest, api, single, tmp_path
):
    page = guest
    expect(page.locator(".editor")).to_contain_text("Reviews stay only in this tab")
    paste(page, "Assessment: gout.")
    button(page, "Reject M10.9").click()
    new_encounter(page)
    paste(page, NOTE)
    button(page, "Accept J45.909").click()
    assert warns_on_leaving(page) and api.get("/v1/reviews").json()["total"] == 0

    go(page, "Worklist")
    button(page, "Export").click()
    file = tmp_path / "reviews.jsonl"
    file.write_bytes(download(page, "Download 2 reviews").read_bytes())
    lines = [json.loads(line) for line in file.read_bytes().splitlines()]
    assert [(line["labels"], line["rejected"]) for line in lines] == [
        ([], ["M10.9"]),
        (["J45.909"], []),
    ]
    assert NOTE in [record.text for record in load_corpus(file).records]
    assert not warns_on_leaving(page)
    assert page.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}

    page.keyboard.press("Escape")
    button(page, "Enter a key").click()
    page.get_by_label("API key").fill(link_token(single))
    page.keyboard.press("Enter")
    expect(page.get_by_text("now saved on the server")).to_be_visible()
    assert [each["claim"] for each in api.get("/v1/reviews").json()["reviews"]] == [[], ["J45.909"]]


def test_a_day_from_import_to_export(page):
    rows = "".join(
        f"v{n:02},{30 + n},Assessment: {'gout' if n else 'asthma'}.\n" for n in range(52)
    )
    go(page, "Worklist")
    open_files(page, {"visits.csv": f"encounter_id,age,text\n{rows}".encode()})
    page.get_by_role("dialog").get_by_role("button", name="Outpatient").click()
    button(page, "Import 1 file").click()
    expect(page.get_by_role("dialog")).to_contain_text("Added 52 encounters")
    page.keyboard.press("Escape")
    button(page, "Next").click()
    expect(listed(page).locator("a")).to_have_text(["v50", "v51"])
    button(page, "Encounter").click()
    expect(listed(page).first).to_contain_text("v00")
    expect(listed(page).first).to_contain_text("30 y")

    listed(page).first.click()
    page.locator(".code-row .choice:focus").wait_for()
    page.keyboard.press("a")
    page.keyboard.press("f")
    if page.locator(".code-row .badge", has_text="Query").count():
        button(page, "Finish anyway").click()
    expect(page.get_by_role("link", name="v01")).to_be_focused()
    page.keyboard.press("Enter")
    button(page, "Wait on a query").click()
    until_saved(page)

    go(page, "Worklist")
    page.get_by_role("button", name="Waiting on a query").click()
    expect(listed(page).locator("a")).to_have_text(["v01"])
    page.get_by_role("button", name="All").click()
    page.get_by_label("Find by ID").fill("j45")
    expect(listed(page).locator("a")).to_have_text(["v00"])
    button(page, "Export").click()
    _, line = download(page, "CSV").read_text("utf-8-sig").splitlines()
    assert ",v00,,outpatient," in line and ",1,J45.909," in line


def test_documents_bring_their_patient_and_two_patients_are_never_mixed(page, api):
    both = hl7(obx("Assessment: asthma.")) + hl7(obx("Assessment: gout."), patient="p2")
    open_files(page, {"both.hl7": both})
    button(page, "Add as 2 separate encounters").click()
    expect(listed(page)).to_contain_text(["p1", "p2"])
    listed(page).first.click()
    expect(page.locator(".facts")).to_contain_text("p1 · 71 y, female")
    expect(page.locator(".note-panel .tabs")).to_contain_text("Discharge")

    drop_file(page, "visit.xml", ccda(("Assessment", "Hypertension.")))
    expect(row(page, "I10")).to_be_visible()
    expect(button(page, "Outpatient")).to_have_attribute("aria-pressed", "true")
    assert api.get("/v1/reviews").json()["total"] == 3

    button(page, "Edit").click()
    files = {
        "a.pdf": pdf("Gout."),
        "b.docx": word("Asthma."),
        "c.rtf": rb"{\rtf1\ansi \b Psoriasis\b0 .}",
        "d.html": b"<p>Migraine.</p>",
        "e.txt": "Ménière's disease.".encode("utf-16"),
    }
    open_files(page, files)
    expect(page.get_by_text("Added 5 notes")).to_be_visible()
    button(page, "Apply and code again").click()
    until_saved(page)
    notes = api.get(f"/v1/reviews/{page.url[-32:]}").json()["encounter"]["notes"]
    texts = ["Gout.", "Asthma.", "Psoriasis.", "Migraine.", "Ménière's disease."]
    assert [note["text"].strip() for note in notes[1:]] == texts
