import httpx
import pytest

from tests.support.browser import PATIENCE_MS, chromium, find_chromium, link_token, private_link


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, which stops `asyncio.run`."""
    if not find_chromium():
        pytest.skip("chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """A blank tab. A script error or a breach of the page's policy fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    tab = context.new_page()
    errors, tab.requests = [], []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    tab.on("request", lambda request: tab.requests.append(request))
    yield tab
    context.close()
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []


@pytest.fixture
def api(single):
    """The worklist's API, which is left empty."""
    headers = {"authorization": f"Bearer {link_token(single)}"}
    with httpx.Client(base_url=single.url, headers=headers, timeout=120, trust_env=False) as api:
        yield api
        for review in api.get("/v1/reviews?limit=1000").json()["reviews"]:
            api.delete(f"/v1/reviews/{review['id']}")


@pytest.fixture
def page(api, tab, single):
    """The page as the private link opens it, saving on the server."""
    tab.goto(private_link(single))
    tab.get_by_label("Clinical note").wait_for()
    return tab


@pytest.fixture
def guest(api, tab, single):
    """The page without the link, keeping its reviews in the tab."""
    tab.goto(single.url)
    tab.get_by_label("Clinical note").wait_for()
    return tab
