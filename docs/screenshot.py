"""Retakes docs/review.png. Run `python -m docs.screenshot`, with Chromium on PATH."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import button, choose, chromium
from tests.support.servers import Server


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), "gateway", "--processes", 1) as server,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1440, "height": 860}, device_scale_factor=1.25)
        page.goto(server.url)
        button(page, "Discharge summary").click()
        for code in ("E03.9", "E78.5", "J18.9"):
            button(page, f"Accept {code}").click()
        choose(page, "I48.91")
        page.screenshot(path=Path(__file__).with_name("review.png"))


if __name__ == "__main__":
    main()
