"""A coder's work on the review page, in Chromium against a real server."""

import json

from playwright.sync_api import expect

from dxlens_training.corpora import load_corpus
from tests.support.browser import button, choose, lit_spans, open_file, paste, row

NOTE = (
    "Assessment: Asthma. Gout. Possible pneumonia. Narcolepsy with cataplexy.\n"
    "She denies chest pain. Her mother had breast cancer."
)
MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b> &amp; "=1+1"'
AWKWARD = (
    f"🩺👩‍👩‍👧 e\u0301 {MARKUP}\r\n\r\n😀 Assessment: asthma\r\n𝒳 and gout.\rAsthma again.\r\n"
)


def spans_of(prediction, code):
    evidence = next(each.evidence for each in prediction.codes if each.code == code)
    return sorted([mention.start, mention.end] for mention in evidence)


def suggested(page):
    rows = page.get_by_label("Suggested codes").locator("li")
    return rows.evaluate_all("rows => rows.map(row => row.dataset.code)")


def test_a_code_shows_its_evidence_patterns_and_scores(page, coder):
    paste(page, NOTE)
    prediction = coder.predict(NOTE)
    assert suggested(page) == [code.code for code in prediction.codes if code.suggested]

    asthma = next(code for code in prediction.codes if code.code == "J45.909")
    choose(page, asthma.code)
    assert lit_spans(page) == spans_of(prediction, asthma.code)
    expect(row(page, asthma.code)).to_contain_text(asthma.title)
    expect(row(page, asthma.code)).to_contain_text(f"{min(asthma.probability, 0.99):.0%}")
    patterns = page.locator(".pattern")
    assert patterns.locator(".number").all_text_contents() == [
        f"{pattern.weight:+.2f}".replace("-", "−") for pattern in asthma.patterns
    ]
    expect(patterns.filter(has_text="Has “asthma”").first).to_contain_text("training note")
    scores = (asthma.scores.pdd, asthma.scores.multirescnn, asthma.probability)
    expect(page.locator(".scores b")).to_have_text([f"{min(s, 0.99):.0%}" for s in scores])

    choose(page, "G47.411")
    expect(row(page, "G47.411")).to_contain_text("By wording")
    expect(page.locator(".reasons")).to_contain_text("the network cannot explain it")
    expect(button(page, "Explain")).to_have_count(0)

    line = "mark => getComputedStyle(mark).textDecoration.replace(/rgb.*\\)/, '')"
    kinds = ["present", "uncertain", "negated", "family"]
    assert len({page.locator(f".note-text .{kind}").first.evaluate(line) for kind in kinds}) == 4

    page.locator(".note-text .negated").first.click()
    withheld = next(each for each in prediction.excluded if each.code == "R07.9")
    expect(page.locator(".reasons")).to_contain_text(withheld.detail)


def test_a_code_that_the_models_score_low_does_not_lead_with_a_percentage(page, coder):
    note = "Assessment: hypertension. CKD stage 3a."
    combined = next(code for code in coder.predict(note).codes if code.code == "I12.9")
    assert "below_threshold" in {flag.kind for flag in combined.flags}
    paste(page, note)
    expect(row(page, "I12.9").locator(".strength")).to_have_text("By rule")


def test_reviews_are_copied_and_downloaded_as_training_data(page, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    paste(page, NOTE)
    button(page, "Accept J45.909").click()
    button(page, "Reject J18.9").click()
    page.get_by_text("Denied or ruled out").click()
    choose(page, "R07.9")
    button(page, "Accept anyway").click()
    expect(page.get_by_label("Added codes")).to_contain_text("R07.9")

    search = page.get_by_role("combobox", name="Add a missing code")
    search.fill("E11.99")
    expect(page.get_by_text("No ICD-10-CM code matches")).to_be_visible()
    search.press("Enter")
    search.fill("diabetes kidney complications type 2")
    page.get_by_role("option", name="Not billable").first.click()
    page.get_by_role("option", name="E11.22").click()

    button(page, "Copy codes").click()
    expect(page.get_by_text("Copied 3 codes")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").split("\n")
    assert [line.split("\t")[0] for line in copied] == ["J45.909", "R07.9", "E11.22"]

    button(page, "New note").click()
    open_file(page, AWKWARD.encode())
    button(page, "Accept the rest").click()
    second = suggested(page)
    button(page, "Download reviews").click()
    with page.expect_download() as download:
        button(page, "Download 2 notes").click()
    file = tmp_path / download.value.suggested_filename
    download.value.save_as(file)

    corpus = load_corpus(file)
    assert (corpus.icd_version, dict(corpus.skipped)) == (10, {})
    assert {record.text: set(record.labels) for record in corpus.records} == {
        NOTE: {"J45.909", "R07.9", "E11.22"},
        AWKWARD: set(second),
    }
    assert json.loads(file.read_bytes().split(b"\n")[0])["rejected"] == ["J18.9"]


def test_the_whole_review_works_by_keyboard(page):
    press = page.keyboard.press
    page.keyboard.insert_text(NOTE)
    press("Control+Enter")
    page.locator(".code-row .choice:focus").wait_for()
    codes = suggested(page)
    for key in ["a", "r", "a", "ArrowUp", "u", "/"]:
        press(key)
    page.keyboard.type("chf")
    page.get_by_role("option", name="I50.9", selected=True).wait_for()
    press("Enter")
    expect(row(page, "I50.9").locator(".choice")).to_be_focused()
    verdicts = [row(page, code).get_attribute("data-verdict") for code in [*codes[:3], "I50.9"]]
    assert verdicts == ["accepted", "rejected", "undecided", "accepted"]

    press("Tab")
    expect(button(page, "Accept I50.9")).to_be_focused()
    press("Space")
    expect(row(page, "I50.9")).to_have_count(0)
    expect(page.locator(".code-row :focus")).to_have_count(1)


def test_a_change_of_setting_keeps_only_the_verdicts_that_still_apply(page):
    paste(page, NOTE)
    button(page, "Accept the rest").click()
    button(page, "Outpatient").click()
    expect(page.get_by_label("Suggested codes")).not_to_contain_text("J18.9")
    assert row(page, "J18.9").get_attribute("data-verdict") == "undecided"
    assert row(page, "J45.909").get_attribute("data-verdict") == "accepted"


def test_a_dropped_note_stays_text_and_its_highlights_stay_exact(page, coder):
    files = page.evaluate_handle(
        """text => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([text], "note.txt"));
            return dropped;
        }""",
        AWKWARD,
    )
    page.dispatch_event("textarea", "drop", {"dataTransfer": files})
    choose(page, "J45.909")
    assert page.locator(".note-text").text_content() == AWKWARD
    assert [r.post_data_json["text"] for r in page.requests if r.method == "POST"] == [AWKWARD]
    assert lit_spans(page) == spans_of(coder.predict(AWKWARD), "J45.909")
    assert page.locator("main img, main script, .note-text b, [style]").count() == 0

    # Typing makes the textarea's LF the note's line end.
    button(page, "Edit").click()
    page.keyboard.type(" ")
    edited = page.get_by_label("Clinical note").input_value()
    button(page, "Suggest codes").click()
    choose(page, "J45.909")
    assert "\r" not in edited
    assert page.locator(".note-text").text_content() == edited
    assert lit_spans(page) == spans_of(coder.predict(edited), "J45.909")


def test_a_200_kb_note_is_laid_out_only_where_it_shows(page, coder):
    note = "😀 The patient has asthma and denies fever. She slept well.\r\n" * 3400 + "Gout."
    open_file(page, note.encode())
    choose(page, "M10.9")
    expect(page.locator(".note-text .lit").last).to_be_in_viewport()
    assert page.locator(".note-text").text_content() == note
    assert lit_spans(page) == spans_of(coder.predict(note), "M10.9")
    drawn = page.locator(".note-text mark").evaluate_all(
        "marks => marks.filter(m => m.checkVisibility({contentVisibilityAuto: true})).length"
    )
    assert drawn < 1000


def test_failures_say_why_and_keep_the_note(page):
    alert, note = page.get_by_role("alert"), page.get_by_label("Clinical note")
    button(page, "Suggest codes").click()
    expect(alert).to_contain_text("The note is empty")
    open_file(page, b"%PDF-1.7 \xff\xfe")
    expect(alert).to_contain_text("not plain text")
    open_file(page, b"Asthma\0")
    expect(alert).to_contain_text("it holds NUL")

    page.context.set_offline(True)
    note.fill("Lorem ipsum.")
    button(page, "Suggest codes").click()
    expect(alert).to_contain_text("did not answer")
    page.context.set_offline(False)
    button(page, "Suggest codes").click()
    expect(page.get_by_text("No code is suggested")).to_be_visible()
    assert page.locator(".note-text").text_content() == "Lorem ipsum."
