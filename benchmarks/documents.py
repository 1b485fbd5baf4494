"""The median time to read a document of each format, through each interface.

Run: python -m benchmarks.documents. FHIR and the command line also code the text.
"""

import html
import tempfile
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks.chart import figure
from benchmarks.notes import generate
from benchmarks.timing import time_command, time_function
from dxlens.documents.formats import TYPES_BY_ENDING, read_documents
from tests.support import documents
from tests.support.servers import WarmServer

SIZES = {"10 KB": 10_000, "500 KB": 500_000}
FOLDER_CHARACTERS = 2_000_000
LINES_A_PAGE = 60


def lines_of(text: str) -> list[str]:
    """Without the characters that one format or another would have to escape."""
    plain = text.encode("ascii", "ignore").translate(None, b"\\{}()|~").decode()
    return textwrap.wrap(plain, 90)


def as_pdf(lines: list[str], drawing: bytes = b"") -> bytes:
    pages = (lines[at : at + LINES_A_PAGE] for at in range(0, len(lines), LINES_A_PAGE))
    shown = (" ".join(f"({line}) '" for line in page) for page in pages)
    return documents.pdf(
        *(f"BT /F1 9 Tf 11 TL 40 760 Td {s} ET ".encode() + drawing for s in shown)
    )


def paragraphs(tag: str, lines: list[str]) -> str:
    return "".join(f"<{tag}>{html.escape(line)}</{tag}>" for line in lines)


UNDERLINES = b" ".join(b"40 %d m 140 %d l S" % (y, y) for y in range(748, 100, -55))
WRITERS: dict[str, tuple[str, Callable[[list[str]], bytes]]] = {
    "Text": (".txt", lambda lines: "\n".join(lines).encode()),
    "HTML": (".html", lambda lines: f"<html>{paragraphs('p', lines)}</html>".encode()),
    "RTF": (".rtf", lambda lines: ("{\\rtf1 " + "\\par\n".join(lines) + "}").encode()),
    "PDF": (".pdf", as_pdf),
    "PDF with underlines": (".pdf", partial(as_pdf, drawing=UNDERLINES)),
    "DOCX": (".docx", lambda lines: documents.word(*lines)),
    "HL7 v2": (".hl7", lambda lines: documents.hl7(*map(documents.obx, lines))),
    "C-CDA": (".xml", lambda lines: documents.ccda(("Course", paragraphs("paragraph", lines)))),
}


def time_folder(data: bytes, ending: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            Path(folder, f"{number}{ending}").write_bytes(data)
        return time_command("predict", folder, "--json")


def main() -> None:
    start_up = min(time_folder(b"Asthma", ".txt", 1) for _ in range(2))
    with (
        tempfile.TemporaryDirectory() as folder,
        WarmServer(Path(folder), "gateway") as server,
        httpx.Client(base_url=server.url, timeout=60) as client,
    ):

        def post(path: str, body: dict[str, Any]) -> None:
            client.post(path, **body).raise_for_status()

        for size, characters in SIZES.items():
            lines = lines_of(next(generate(1, characters, seed=3)))
            print(f"\n| {size} of text, ms | Reader | Upload | FHIR | Command line |")
            print("| --- | ---: | ---: | ---: | ---: |")
            for name, (ending, write) in WRITERS.items():
                data, count = write(lines), FOLDER_CHARACTERS // characters
                resource = documents.document(data, TYPES_BY_ENDING[ending])
                times = (
                    time_function(read_documents, [data]),
                    time_function(partial(post, "/v1/documents:read"), [{"content": data}]),
                    time_function(partial(post, documents.SUGGEST), [{"json": resource}]),
                    (time_folder(data, ending, count) - start_up) / count,
                )
                print(f"| {name} | {' | '.join(map(figure, times))} |", flush=True)


if __name__ == "__main__":
    main()
