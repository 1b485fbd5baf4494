"""Retakes docs/review.png. Run `python -m docs.screenshot`, with Chromium on PATH."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.browser import button, choose, chromium
from tests.support.servers import Server


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), "gateway", "--processes", 1) as server,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1440, "height": 876}, device_scale_factor=2)
        page.goto(server.url)
        button(page, "Discharge summary").click()
        for code in ("E03.9", "E78.5", "J18.9"):
            button(page, f"Accept {code}").click()
        choose(page, "I48.91")
        picture = Image.open(BytesIO(page.screenshot()))
    # A palette keeps the file small.
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE)
    small.save(Path(__file__).with_name("review.png"), optimize=True)


if __name__ == "__main__":
    main()
