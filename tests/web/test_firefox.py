"""A coder's path through every view, in Firefox. The other tests of the page run in Chromium."""

from tests.support.browser import private_link
from tests.support.firefox import CONTROL, ENTER, SHIFT, UP, firefox


def test_an_encounter_is_coded_reloaded_explained_and_finished(api, single, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(private_link(single))
        tab.click("textarea")
        tab.type("Assessment: 1. Asthma. 2. Gout.")
        tab.type(ENTER, holding=CONTROL)
        tab.wait_for(".code-row .choice:focus")
        first, second = tab.texts(".claim .code")
        tab.type("aru")
        assert tab.texts(".subject .code") == [second]
        assert tab.texts(".claim > [data-verdict=undecided] .code") == [second]

        tab.type("a/N18.4")
        tab.wait_for(".popup [aria-selected=true]", "N18.4")
        tab.type(f"{ENTER}s")
        tab.wait_for(".swap [role=option]")
        tab.type("3b")
        tab.wait_for(".swap [aria-selected=true]", "N18.32")
        tab.type(ENTER)
        tab.wait_for(".subject", "N18.32")
        tab.type(UP, holding=SHIFT)
        tab.wait_for(".saved", "Saved")

        tab.reload()
        tab.wait_for(".code-row .choice:focus")
        tab.wait_for(".claim-summary", "DRG")
        assert tab.texts(".claim .code") == [first, "N18.32", second]
        assert tab.texts(".note-text .lit")
        tab.type("e")
        tab.wait_for(".explanation", first)
        for view, shown in [("knowledge", ".patterns"), ("model", ".known")]:
            tab.click(f"nav [href='#{view}']")
            tab.wait_for(shown)
        tab.click("nav [href='#review']")
        tab.wait_for(".code-row .choice:focus")
        tab.type("f")
        tab.click("dialog [value=finish]")
        tab.wait_for(".worklist", "All done")
        assert tab.errors == []
    [review] = api.get("/v1/reviews?status=done").json()["reviews"]
    assert review["claim"] == [first, "N18.32", second]
