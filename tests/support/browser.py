"""The Chromium on PATH, and the review page as a coder uses it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

# Generous, as the first job waits for torch to load. Nothing here measures time.
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


def link_token(server):
    return (server.state / "review-token").read_text().strip()


def private_link(server):
    return f"{server.url}/#token={link_token(server)}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def row(page, code):
    return page.locator(f'.code-row[data-code="{code}"]')


def choose(page, code):
    row(page, code).locator(".choice").click()


def claim(page):
    """Each code of the claim with its verdict, in order."""
    rows = page.locator(".claim .code-row")
    return dict(rows.evaluate_all("rows => rows.map(({dataset: d}) => [d.code, d.verdict])"))


def until_coded(page):
    expect(page.locator(".workspace:not([inert])")).to_be_visible()


def until_saved(page):
    expect(page.locator(".saved:visible")).to_have_text("Saved")


def new_encounter(page):
    go(page, "Worklist")
    button(page, "New encounter").click()


def paste(page, text):
    page.get_by_label("Clinical note").fill(text)
    button(page, "Suggest codes").click()
    until_coded(page)


def add_code(page, words, code):
    page.get_by_role("combobox", name="Add a code").fill(words)
    page.get_by_role("option", name=code).first.click()


def open_files(page, files):
    """`files` maps a name to its bytes. They go to the view on screen."""
    given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator(".view:visible input[type=file]").set_input_files(given)


def drop_file(page, name, content: bytes):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], name));
            return dropped;
        }""",
        [name, list(content)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def warns_on_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def lit_spans(page):
    """Where the lit marks are, in code points of the text that is shown, neighbours joined."""
    return page.locator(".note-panel .note-text").evaluate(
        """note => {
            const spans = [], texts = document.createTreeWalker(note, NodeFilter.SHOW_TEXT);
            for (let at = 0; texts.nextNode(); ) {
                const [start, end] = [at, (at += [...texts.currentNode.data].length)];
                if (!texts.currentNode.parentElement.matches(".lit")) continue;
                if (spans.at(-1)?.[1] === start) spans.at(-1)[1] = end;
                else spans.push([start, end]);
            }
            return spans;
        }"""
    )
