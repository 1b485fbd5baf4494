"""Retakes docs/review.png. Run `python -m docs.screenshot`, with Chromium on PATH."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.browser import choose, chromium, link_token, private_link, until_saved
from tests.support.servers import Server

_ADMISSION = """ADMISSION NOTE (model-written; no real patient)

Five days of worsening dyspnea and leg swelling. She denies chest pain or fever.

History: hypertension, type 2 diabetes, CKD stage 3b, atrial fibrillation.

Assessment: heart failure exacerbation. Possible pneumonia."""
_DISCHARGE = """DISCHARGE SUMMARY (model-written; no real patient)

HOSPITAL COURSE: This 74-year-old woman was admitted with acute on chronic systolic heart \
failure. She denied chest pain. Pneumonia was ruled out by CT. She lost 4 kg on IV furosemide, \
and her dyspnea resolved. On day 3 she developed hypokalemia, which was repleted.

FAMILY HISTORY: Her mother had breast cancer.

DISCHARGE DIAGNOSES:
1. Acute on chronic systolic heart failure.
2. Hypertension.
3. CKD stage 3b, stable.
4. Atrial fibrillation, rate controlled on metoprolol.
5. Hypokalemia, resolved.

INSTRUCTIONS: Return at once if she develops palpitations or hemoptysis."""
_ENCOUNTER = {
    "id": "A-104217",
    "patient": {"age": 74, "sex": "female"},
    "admitted": "2026-11-03",
    "date": "2026-11-07",
    "notes": [
        {"type": "admission", "date": "2026-11-03", "text": _ADMISSION},
        {"type": "discharge", "date": "2026-11-07", "text": _DISCHARGE},
    ],
}


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), "gateway", "--processes", 1) as server,
        chromium() as browser,
    ):
        headers = {"authorization": f"Bearer {link_token(server)}"}
        server.http.post("/v1/reviews", json={"encounter": _ENCOUNTER}, headers=headers)
        page = browser.new_page(viewport={"width": 1440, "height": 876}, device_scale_factor=2)
        page.goto(private_link(server))
        page.get_by_role("link", name=str(_ENCOUNTER["id"])).click()
        page.locator(".code-row .choice:focus").wait_for()
        page.keyboard.type("aaa")
        until_saved(page)
        page.locator(".tabs").get_by_text("Discharge").click()
        choose(page, "I13.0")
        page.mouse.move(0, 0)
        picture = Image.open(BytesIO(page.screenshot()))
    # A palette keeps the file small.
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE)
    small.save(Path(__file__).with_name("review.png"), optimize=True)


if __name__ == "__main__":
    main()
