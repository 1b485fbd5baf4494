"""Explain, the knowledge base and the model, and what holds for every view."""

import subprocess
import sys

from playwright.sync_api import expect

from dxlens.api.explanations import METHOD_TITLES
from tests.support.browser import (
    button,
    choose,
    go,
    new_encounter,
    open_files,
    paste,
    private_link,
    until_saved,
)

NOTE = "😀 </script><img src=x onerror=alert(1)><!--\r\nAssessment: asthma and gout. No fever.\r\n"


def test_an_explanation_shows_the_jobs_result_and_the_offline_page_the_same(page, single, tmp_path):
    (tmp_path / "note.txt").write_bytes(NOTE.encode())
    command = ["explain", "note.txt", "--code", "J45.909", "--html", "note.html"]
    with subprocess.Popen([sys.executable, "-m", "dxlens", *command], cwd=tmp_path):
        open_files(page, {"note.txt": NOTE.encode()})
        choose(page, "J45.909")
        with page.expect_response(lambda response: response.request.method == "DELETE") as deleted:
            button(page, "Explain").click()
    assert single.http.get(deleted.value.url).status_code == 404
    job = single.http.post("/v1/explanations", json={"text": NOTE, "code": "J45.909"}).json()
    job = single.http.get(f"/v1/explanations/{job['id']}?wait=60").json()
    single.http.delete(f"/v1/explanations/{job['id']}")

    expect(page.locator(".method h3")).to_have_text(list(METHOD_TITLES.values()))
    assert page.locator(".shaded .note-text").all_text_contents() == [NOTE] * 3
    assert page.locator('.shaded [data-level="4"]').all_text_contents() == ["asthma"] * 3
    for place, method in enumerate(job["methods"]):
        best = sum(each["score"] for each in method["attributions"] if each["feature"] == "asthma")
        expect(page.locator(".method").nth(place).locator("b").first).to_have_text(f"{best:+.2f}")
        faithfulness = page.locator("li.measure").nth(place)
        expect(faithfulness).to_contain_text(f"{method['faithfulness']['comprehensiveness']:.3f}")
    random = job["methods"][0]["random_baseline"]["sufficiency"]
    expect(page.locator("li.measure", has_text="Random").nth(1)).to_contain_text(f"{random:.3f}")
    expect(page.locator(".curves polyline")).to_have_count(9)
    expect(page.locator(".counterfactual del")).to_have_text(["asthma"])
    served = page.locator(".explanation").inner_html()

    go(page, "Review")
    choose(page, "M10.9")
    go(page, "Explain")
    expect(button(page, "Explain M10.9")).to_be_visible()
    expect(page.locator(".explanation")).to_have_count(0)

    page.requests.clear()
    page.context.set_offline(True)
    page.goto((tmp_path / "note.html").as_uri())
    assert page.locator(".explanation").inner_html() == served
    expect(page.locator(".columns").first).to_have_css("display", "grid")
    expect(page.get_by_text("Demo model")).to_be_visible()
    assert {request.url.split(":")[0] for request in page.requests} <= {"file", "data"}


def test_back_never_shows_another_encounters_explanation(page):
    paste(page, "Assessment: asthma.")
    go(page, "Explain")
    new_encounter(page)
    paste(page, "Assessment: gout.")
    button(page, "Explain").click()
    expect(page.locator(".explanation")).to_contain_text("M10.9")
    page.evaluate("history.go(-4)")
    expect(button(page, "Explain J45.909")).to_be_visible()
    expect(page.locator(".explanation")).to_have_count(0)


def test_it_saves_and_explains_with_split_services_on_redis(tab, split):
    tab.goto(private_link(split))
    paste(tab, "Assessment: asthma.")
    button(tab, "Accept J45.909").click()
    until_saved(tab)
    button(tab, "Explain").click()
    expect(tab.locator(".counterfactual del")).to_have_text(["asthma"])
    go(tab, "Worklist")
    tab.get_by_role("button", name="Delete #").click()
    button(tab, "Delete").click()
    expect(tab.get_by_text("Nothing to code yet")).to_be_visible()


def test_a_cancelled_job_is_deleted(page):
    paste(page, "Asthma.")
    # The job would be over before the click, so its polls are left unanswered.
    page.route("**/v1/explanations/*?wait=*", lambda route: None)
    with page.expect_request("**/v1/explanations/*?wait=*"):
        button(page, "Explain").click()
    with page.expect_response(lambda response: response.request.method == "DELETE") as deleted:
        button(page, "Cancel").click()
    assert deleted.value.status == 204
    expect(button(page, "Explain J45.909")).to_be_visible()


def test_the_knowledge_base_is_searched_by_code_or_word(page, coder):
    go(page, "Knowledge base")
    units = coder.patterns(limit=0).units
    assert sum(unit.pattern_count for unit in units) == coder.patterns().total
    expect(page.locator(".units li")).to_have_count(len(units))
    expect(page.locator(".chip")).to_have_text(units[0].codes)
    page.locator(".units [aria-current]").press("ArrowDown")
    expect(page.locator(".chip")).to_have_text(units[1].codes)

    search, ids = page.get_by_label("Search by code or word"), page.locator(".patterns th small")
    for typed, query in [("i10", {"code": "I10"}), ("pain", {"q": "pain"})]:
        search.fill(typed)
        expect(ids).to_contain_text(
            [f"#{p.id} " for p in coder.patterns(**query, limit=50).patterns]
        )
    button(page, "Next").click()
    expect(ids.first).to_contain_text(f"#{coder.patterns(q='pain', offset=50).patterns[0].id} ")
    search.fill("CHF")
    expect(page.locator(".chip").first).to_have_text("I50.9")
    search.fill("zzzz")
    expect(page.get_by_text("No pattern matches")).to_be_visible()


def test_the_model_view_has_the_card_and_the_codes_and_marks_the_demo(page, coder):
    model = coder.model()
    expect(page.get_by_role("banner")).to_contain_text("Demo model")
    go(page, "Model")
    expect(page.get_by_role("heading", name="Training data")).to_be_visible()
    expect(page.locator(".prose table")).to_contain_text(f"{model.metrics['pdd_micro_f1']:.3f}")
    page.locator(".known thead").get_by_text("F1").click()
    best = max(code.f1 or 0 for code in model.codes)
    expect(page.locator(".known tbody tr").first.locator("td").last).to_have_text(f"{best:.2f}")
    page.get_by_label("Filter by code or term").fill("COPD")
    known = next(code for code in model.codes if code.code == "J44.9")
    expect(page.locator(".known tbody")).not_to_contain_text("I10")
    cells = page.locator(".known tbody tr", has_text=known.title).locator("td")
    expect(cells.nth(1)).to_have_text("?" if known.held_out is None else str(known.held_out))


def test_every_view_fits_a_laptop_a_tablet_and_a_phone_and_names_its_controls(page):
    devtools = page.context.new_cdp_session(page)

    def check(shown):
        expect(page.locator(shown).first).to_be_visible()
        nodes = devtools.send("Accessibility.getFullAXTree")["nodes"]
        roles = {"button", "link", "textbox", "combobox", "image", "dialog"}
        controls = [node for node in nodes if node.get("role", {}).get("value") in roles]
        assert controls and all(node["name"]["value"] for node in controls)
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.className)"
        for width in (390, 768, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            assert (
                page.locator(
                    "html, main" if width < 700 else "html, main, .panel-body"
                ).evaluate_all(too_wide)
                == []
            )

    check(".sample")
    page.get_by_role("button", name="Discharge summary").click()
    check(".code-row")
    choose(page, "I48.91")
    page.keyboard.press("e")
    check(".explanation")
    go(page, "Worklist")
    check(".encounters")
    go(page, "Knowledge base")
    check(".patterns")
    go(page, "Model")
    check(".known")

    is_light = "body => getComputedStyle(body).backgroundColor.match(/\\d+/)[0] > 128"
    assert page.locator("body").evaluate(is_light)
    page.emulate_media(color_scheme="dark")
    assert not page.locator("body").evaluate(is_light)
    button(page, "Switch between light and dark").click()
    assert page.locator("body").evaluate(is_light)


def test_files_come_under_a_strict_policy_and_only_from_the_page(single):
    reply = single.http.get("/")
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
    assert single.http.get("/", headers={"if-none-match": reply.headers["etag"]}).status_code == 304
    for path in ("/static/..%2Fpage.py", "/static/", "/static/styles"):
        assert single.http.get(path).status_code == 404
