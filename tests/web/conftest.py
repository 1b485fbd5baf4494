import pytest

from tests.support.browser import PATIENCE_MS, chromium, find_chromium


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
def page(tab, single):
    tab.goto(single.url)
    tab.get_by_label("Clinical note").wait_for()
    return tab
