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


def button(page, name):
    return page.get_by_role("button", name=name)


def row(page, code):
    return page.locator(f'.code-row[data-code="{code}"]')


def choose(page, code):
    row(page, code).locator(".choice").click()


def paste(page, text):
    page.get_by_label("Clinical note").fill(text)
    button(page, "Suggest codes").click()
    expect(page.locator(".workspace")).to_be_visible()


def open_file(page, content: bytes):
    file = {"name": "note.txt", "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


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
