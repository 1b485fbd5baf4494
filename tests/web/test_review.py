"""A coder's work on a claim, in Chromium against a real server."""

from playwright.sync_api import expect

from tests.support.browser import (
    add_code,
    button,
    choose,
    claim,
    drop_file,
    lit_spans,
    open_files,
    paste,
    row,
    until_coded,
    until_saved,
)

NOTE = (
    "Assessment: Asthma. Gout. Possible pneumonia. Narcolepsy with cataplexy.\n"
    "She denies chest pain. Her mother had breast cancer."
)
MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b> &amp; "=1+1"'
AWKWARD = (
    f"🩺👩‍👩‍👧 e\u0301 {MARKUP}\r\n\r\n😀 Assessment: asthma\r\n𝒳 and gout.\rAsthma again.\r\n"
)


def found(prediction, code):
    return next(each for each in [*prediction.codes, *prediction.excluded] if each.code == code)


def spans_of(prediction, code):
    return sorted([mention.start, mention.end] for mention in found(prediction, code).evidence)


def chosen(page):
    return page.locator(".subject .code")


def stored_claim(api):
    [summary] = api.get("/v1/reviews").json()["reviews"]
    codes = api.get(f"/v1/reviews/{summary['id']}").json()["codes"]
    return [(line["code"], line["poa"]) for line in codes if line["verdict"] == "accepted"]


def test_the_reasons_lead_with_the_steps_and_fold_away_the_log_odds(page, coder):
    note = f"{NOTE}\nAssessment: hypertension. CKD stage 3a."
    paste(page, note)
    prediction = coder.predict(note)
    assert list(claim(page)) == [code.code for code in prediction.codes if code.suggested]

    combined = found(prediction, "I12.9")
    choose(page, combined.code)
    expect(page.locator(".reasons section").first.locator("li")).to_contain_text(
        [step.text for step in combined.steps]
    )
    guideline = next(step.guideline for step in combined.steps if step.guideline)
    expect(page.locator(".steps")).to_contain_text(f"Guideline {guideline}")

    asthma = found(prediction, "J45.909")
    choose(page, asthma.code)
    assert lit_spans(page) == spans_of(prediction, asthma.code)
    expect(row(page, asthma.code)).to_contain_text(f"{min(asthma.probability, 0.99):.0%}")
    expect(page.locator(".pattern").first).to_be_hidden()
    page.get_by_text("Log-odds and model scores").click()
    weights = [*(asthma.decision.patterns if asthma.decision else ()), *asthma.patterns]
    shown = page.locator(".pattern .number").all_text_contents()
    assert [float(text.replace("−", "-")) for text in shown] == [
        float(f"{pattern.weight:.2f}") for pattern in weights
    ]

    line = "mark => getComputedStyle(mark).textDecoration.replace(/rgb.*\\)/, '')"
    kinds = ["present", "uncertain", "negated", "family"]
    assert len({page.locator(f".note-text .{kind}").first.evaluate(line) for kind in kinds}) == 4
    page.locator(".note-text .negated").first.click()
    expect(page.locator(".reasons")).to_contain_text(found(prediction, "R07.9").detail)


def test_keys_act_on_the_code_that_is_shown(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press = page.keyboard.press
    page.keyboard.insert_text(NOTE)
    press("Control+Enter")
    page.locator(".code-row .choice:focus").wait_for()
    first, second, third, *_ = claim(page)

    for key in "arauu":
        press(key)
    expect(chosen(page)).to_have_text(second)
    assert list(claim(page).values())[:3] == ["accepted", "undecided", "undecided"]

    for _ in range(7):
        press("Tab")
    shown = chosen(page).inner_text()
    press("r")
    assert [code for code, verdict in claim(page).items() if verdict == "rejected"] == [shown]
    row(page, third).get_by_role("button", name=f"Reject {third}").focus()
    expect(chosen(page)).to_have_text(third)
    press("a")

    press("/")
    page.keyboard.type("chf")
    page.get_by_role("option", name="I50.9", selected=True).wait_for()
    press("Enter")
    expect(row(page, "I50.9").locator(".choice")).to_be_focused()
    press("c")
    expect(page.get_by_text("Copied 3 codes")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").split("\n")
    assert [line.split("\t")[0] for line in copied] == [first, third, "I50.9"]


def test_the_claim_is_ordered_and_its_drg_and_edits_follow(page, api):
    page.get_by_label("Age", exact=True).fill("71")
    page.get_by_label("Sex").select_option("male")
    paste(page, "Discharge diagnoses: 1. Pneumonia. 2. Gout. 3. Asthma.")
    summary = page.locator(".claim-summary")
    button(page, "Accept the rest").click()
    choose(page, "J18.9")
    page.keyboard.press("p")
    expect(summary).to_contain_text("DRG 195")

    add_code(page, "J96.01", "J96.01")
    expect(row(page, "J96.01")).to_contain_text("MCC")
    expect(summary).to_contain_text("DRG 193")
    page.get_by_label("Present on admission: J96.01").select_option("N")
    row(page, "J96.01").locator(".place").drag_to(
        row(page, "J18.9"), target_position={"x": 50, "y": 4}
    )
    expect(row(page, "J96.01")).to_contain_text("Principal")
    expect(summary).to_contain_text("DRG 189")
    page.keyboard.press("Shift+ArrowDown")
    expect(summary).to_contain_text("DRG 193")

    add_code(page, "N83.201", "N83.201")
    expect(row(page, "N83.201")).to_contain_text("Sex conflict")
    expect(summary).to_contain_text("1 edit")
    button(page, "Remove N83.201").click()
    expect(summary).to_contain_text("No edits")
    until_saved(page)
    assert [code for code, _ in stored_claim(api)] == list(claim(page))
    assert stored_claim(api)[1] == ("J96.01", "N")


def test_queries_follow_the_claim(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    paste(page, "Discharge diagnosis: congestive heart failure.")
    summary = page.locator(".claim-summary")
    expect(summary).to_contain_text("quer")
    button(page, "Copy the query").first.click()
    expect(page.get_by_text("Copied the query")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "congestive heart failure" in copied and "[ ] Cannot be determined" in copied

    button(page, "Swap").click()
    page.get_by_role("option", name="I50.23").click()
    expect(summary).not_to_contain_text("quer")
    assert claim(page) == {"I50.23": "accepted", "I50.9": "rejected"}
    add_code(page, "N18.9", "N18.9")
    expect(row(page, "N18.9")).to_contain_text("Query")


def test_a_code_is_swapped_for_a_sibling_by_side_stage_or_type(page):
    paste(
        page, "Assessment: 1. Osteoarthritis of the left knee. 2. CKD stage 4. 3. Type 2 diabetes."
    )
    add_code(page, "M17.12", "M17.12")
    add_code(page, "N18.4", "N18.4")
    add_code(page, "E11.65", "E11.65")
    for old, group, words, new in [
        ("M17.12", "Side", "right", "M17.11"),
        ("N18.4", "Stage or severity", "3b", "N18.32"),
        ("E11.65", "Type", "E10", "E10.65"),
    ]:
        place = list(claim(page)).index(old)
        choose(page, old)
        page.keyboard.press("s")
        page.get_by_label("Filter the siblings").fill(words)
        expect(page.locator(".swap [aria-selected=true]")).to_contain_text(new)
        expect(page.locator(".swap .eyebrow").first).to_have_text(group)
        page.keyboard.press("Enter")
        expect(chosen(page)).to_have_text(new)
        assert list(claim(page)).index(new) == place and claim(page).get(old) != "accepted"
    page.keyboard.press("Control+z")
    assert "E10.65" not in claim(page) and claim(page)["E11.65"] == "accepted"


def test_the_search_pages_and_adds_only_billable_codes(page):
    paste(page, "Lorem ipsum.")
    expect(page.get_by_text("No code is suggested")).to_be_visible()
    search = page.get_by_role("combobox", name="Add a code")
    search.fill("zzzz")
    expect(page.get_by_text("No ICD-10-CM code matches")).to_be_visible()
    search.press("Enter")
    for words, code in [
        ("wet macular degeneration right", "H35.321"),
        ("adverse effect lisinopril", "T46.4X5A"),
        ("aftercare hip replacement", "Z47.1"),
        ("blood thinner", "Z79.01"),
        ("CPAP", "Z99.89"),
    ]:
        search.fill(words)
        expect(
            page.locator(".popup [role=option]:nth-child(-n+3)", has_text=code).first
        ).to_be_visible()
    search.fill("fracture")
    page.get_by_role("option", name="Show more").click()
    expect(page.locator(".popup p")).to_contain_text("60 of")
    assert len(set(page.locator(".popup .code").all_text_contents())) == 60
    search.fill("E11.2")
    page.get_by_role("option", name="Not billable").first.click()
    page.get_by_role("option", name="E11.22").click()
    assert claim(page) == {"E11.22": "accepted"}


def test_a_code_that_is_not_billable_does_not_leave_unnoticed(page, api, single):
    new = {"encounter": {"notes": [{"text": "Lorem."}]}, "codes": [{"code": "E11.2", "poa": "Y"}]}
    review = api.post("/v1/reviews", json=new).json()
    page.goto(f"{single.url}/#review/{review['id']}")
    expect(row(page, "E11.2")).to_contain_text("Not billable")
    for leave in ("Copy codes", "Finish"):
        button(page, leave).click()
        expect(page.get_by_role("dialog")).to_contain_text("E11.2 Not billable")
        button(page, "Go back").click()
    assert api.get("/v1/reviews?status=done").json()["total"] == 0
    button(page, "Finish").click()
    button(page, "Finish anyway").click()
    expect(page.get_by_text("All done")).to_be_visible()


def test_evidence_leads_to_its_note_and_stays_in_sight_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 760})
    filler = "She slept well.\n" * 60
    notes = {"a.txt": f"{filler}Assessment: asthma.", "b.txt": f"{filler}Assessment: gout. COPD."}
    open_files(page, {name: text.encode() for name, text in notes.items()})
    expect(page.get_by_text("Added 2 notes")).to_be_visible()
    page.get_by_label("Type of note").select_option("discharge")
    button(page, "Suggest codes").click()
    until_coded(page)
    for code, words, tab in [("M10.9", "gout", "Discharge"), ("J45.909", "asthma", "Note 1")]:
        choose(page, code)
        lit = page.locator(".note-text .lit")
        expect(lit).to_have_text(words)
        expect(lit).to_be_in_viewport()
        expect(page.locator(".note-panel [aria-pressed=true]")).to_have_text(tab)
    button(page, "Why").click()
    expect(page.locator(".reasons button.quote")).to_contain_text("Note 1")


def test_a_dropped_note_stays_text_and_its_highlights_stay_exact(page, coder):
    drop_file(page, "note.txt", AWKWARD.encode())
    choose(page, "J45.909")
    assert page.locator(".note-text").text_content() == AWKWARD
    assert lit_spans(page) == spans_of(coder.predict(AWKWARD), "J45.909")
    assert page.locator("main img, main script, .note-text b, [style]").count() == 0

    # Typing makes the textarea's LF the note's line end.
    button(page, "Edit").click()
    page.get_by_label("Clinical note").press(" ")
    edited = page.get_by_label("Clinical note").input_value()
    button(page, "Apply and code again").click()
    choose(page, "J45.909")
    assert "\r" not in edited
    assert page.locator(".note-text").text_content() == edited
    assert lit_spans(page) == spans_of(coder.predict(edited), "J45.909")


def test_a_200_kb_note_is_laid_out_only_where_it_shows(page, coder):
    note = "😀 The patient has asthma and denies fever. She slept well.\r\n" * 3400 + "Gout."
    open_files(page, {"long.txt": note.encode()})
    choose(page, "M10.9")
    expect(page.locator(".note-text .lit").last).to_be_in_viewport()
    assert page.locator(".note-text").text_content() == note
    assert lit_spans(page) == spans_of(coder.predict(note), "M10.9")
    drawn = page.locator(".note-text mark").evaluate_all(
        "marks => marks.filter(m => m.checkVisibility({contentVisibilityAuto: true})).length"
    )
    assert drawn < 1000
