"""The median time of one call through every interface: notes, encounters, audits and the rest.

Run: python -m benchmarks.interfaces. With --codes it measures a bundle of that many codes, which
it trains on generated notes the first time.
"""

import asyncio
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
import uvloop

import dxlens
from benchmarks import contenders
from benchmarks.contenders import Endpoint
from benchmarks.load import closed_loop
from benchmarks.notes import NON_ASCII, generate
from benchmarks.operations import COLUMNS, Operations
from benchmarks.timing import print_table, time_command, time_endpoint, time_function
from benchmarks.warming import warmed_coder
from tests.support import documents
from tests.support.servers import WarmServer

BATCH_NOTES = 20
BATCH_CHARACTERS = 1_000_000
Timer = Callable[[list[str]], float]


def notes_by_kind() -> dict[str, list[str]]:
    ordinary = list(generate(200, seed=2))
    return {
        "200 B": [text[300:500] for text in ordinary],
        "10 KB": ordinary,
        "10 KB, non-ASCII": [text.translate(NON_ASCII) for text in ordinary],
        "1 MB": list(generate(2, 1_000_000, seed=2)),
        "1 MB, repetitive": ["Fever, no cough. " * 58_000],
    }


def time_batches(endpoint: Endpoint, size: int, texts: list[str]) -> float:
    """Milliseconds a note."""
    size = min(size, BATCH_CHARACTERS // len(texts[0]))
    batches = [(texts[at:] + texts * size)[:size] for at in range(0, len(texts), size)]
    return time_endpoint(endpoint, batches) / size


@contextmanager
def timers(
    server: WarmServer, coder: dxlens.Coder, model: str | Path
) -> Iterator[dict[str, Timer]]:
    def command(texts: list[str]) -> float:
        return time_command("predict", "-", "--json", "--model", model, stdin=texts[0].encode())

    ours = contenders.dxlens(server, "dxlens")
    inference = contenders.inference_endpoints(server.http_port, server.grpc_port, "dxlens")
    post = partial(contenders.http_endpoint, server.http_port)
    single = {
        **ours.single,
        **{f"v2 over {protocol}": endpoint for protocol, endpoint in inference.items()},
        "FHIR": post(documents.SUGGEST, lambda texts: documents.document(texts[0])),
        "CDS Hooks": post(
            documents.DISCHARGE, lambda texts: documents.hook_request(documents.document(texts[0]))
        ),
    }
    with dxlens.Client(server.address) as client:
        yield {
            "Library": partial(time_function, coder.predict),
            **{name: partial(time_batches, endpoint, 1) for name, endpoint in single.items()},
            "Batch over gRPC, a note": partial(time_batches, ours.batch["gRPC"], BATCH_NOTES),
            "Client": partial(time_function, client.predict),
            "Command line": command,
        }


def behind_huge_notes(server: WarmServer, notes: dict[str, list[str]]) -> dict[str, float]:
    """Small calls' latency, alone and while another caller sends one 1 MB note after another."""
    endpoint = contenders.dxlens(server, "dxlens").single["gRPC"]
    small, huge = ([endpoint.encode([text]) for text in notes[kind]] for kind in ("10 KB", "1 MB"))

    async def run() -> dict[str, float]:
        async with endpoint.connect() as send:
            alone = await closed_loop(send, small, 1, 3)
            beside, _ = await asyncio.gather(
                closed_loop(send, small, 1, 3), closed_loop(send, huge, 1, 3)
            )
        return {
            f"{name}, {when}": found.milliseconds(percentile)
            for when, found in (("alone", alone), ("beside 1 MB notes", beside))
            for name, percentile in (("Median", 50), ("p99", 99))
        }

    return uvloop.run(run())


def generated_bundle(out: Path, codes: int) -> Path:
    """Trained on real notes, each with the titles of a few codes added as its labels."""
    bundle, table = out / f"bundle-{codes}", out / f"notes-{codes}.csv"
    if not bundle.exists():
        code_set, draw = dxlens.load().composer.code_set, random.Random(0)
        diseases = range(code_set.starting_with("N99").stop)
        chosen = draw.sample([at for at in diseases if code_set.billable(at)], codes)
        with table.open("w", newline="", encoding="utf-8") as file:
            rows = csv.writer(file)
            rows.writerow(["text", "labels"])
            for text in generate(400 + 2 * codes, 2_000):
                labels = draw.sample(chosen, 2 + codes // 300)
                titles = ". ".join(map(code_set.title, labels))
                rows.writerow([f"{titles}.\n\n{text}", ";".join(map(code_set.code, labels))])
        command = [sys.executable, "-m", "dxlens", "train", table, "--out", bundle]
        subprocess.run(command, stdout=sys.stderr, check=True)
    return bundle


@click.command(help=__doc__)
@click.option("--codes", type=int, help="Measure a generated bundle in place of the demo model.")
@click.option("--out", default="build/bench", type=click.Path(path_type=Path))
def main(codes: int | None, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    model = generated_bundle(out, codes) if codes else "demo"
    coder, notes, report = warmed_coder(model), notes_by_kind(), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        WarmServer(Path(folder), "gateway", "--model", model) as server,
        timers(server, coder, model) as interfaces,
    ):
        rows = (
            (name, {kind: timer(texts) for kind, texts in notes.items()})
            for name, timer in interfaces.items()
        )
        report["notes"] = print_table("One note, ms", notes, rows)
        latencies = behind_huge_notes(server, notes)
        report["beside"] = print_table("10 KB calls, ms", latencies, [("gRPC", latencies)])
        operations = Operations(server, coder, model)
        report["operations"] = print_table("Other calls, ms", COLUMNS, operations.rows())
        steps = operations.worklist()
        report["worklist"] = print_table("Worklist, ms", steps, [("HTTP", steps)])
    (out / "interfaces.json").write_text(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
