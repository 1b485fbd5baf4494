import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readmes_request_gives_what_it_says(coder):
    [text] = re.findall(r'"text": "(.+?)"', (ROOT / "README.md").read_text())
    prediction = coder.predict(text)
    assert {code.code for code in prediction.codes if code.suggested} == {
        "I25.10",
        "E11.9",
        "Z80.3",
    }
    assert {"negated", "family"} <= {code.reason for code in prediction.excluded}
