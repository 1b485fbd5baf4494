"""The median time of one call through every interface, by the note's size and kind.

Run: python -m benchmarks.interfaces. It measures the demo model, then bundles of 10 and 2,000
codes, which it trains on generated notes the first time.
"""

import asyncio
import csv
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path

import click
import uvloop

import dxlens
from benchmarks import contenders
from benchmarks.chart import figure
from benchmarks.contenders import Endpoint
from benchmarks.load import closed_loop
from benchmarks.notes import NON_ASCII, generate
from tests.support import documents
from tests.support.servers import Server

SECONDS = 0.4
BATCH_NOTES = 20
Timer = Callable[[list[str]], float]


def notes_by_kind() -> dict[str, list[str]]:
    ordinary = list(generate(200, seed=2))
    return {
        "200 B": [text[300:500] for text in ordinary],
        "10 KB": ordinary,
        "10 KB, non-ASCII": [text.translate(NON_ASCII) for text in ordinary],
        "1 MB": list(generate(3, 1_000_000, seed=2)),
        "1 MB, repetitive": ["Fever, no cough. " * 58_000],
    }


def time_endpoint(endpoint: Endpoint, notes_each: int, texts: list[str]) -> float:
    async def run() -> float:
        groups = [(texts[at:] + texts * notes_each)[:notes_each] for at in range(len(texts))]
        bodies = [endpoint.encode(group) for group in groups]
        async with endpoint.connect() as send:
            # A process is slower on the first notes that name each code.
            for body in bodies[::notes_each]:
                await send(body)
            return (await closed_loop(send, bodies, 1, SECONDS)).milliseconds(50) / notes_each

    return uvloop.run(run())


def time_function(predict: Callable[[str], object], texts: list[str]) -> float:
    warm = time.perf_counter() + SECONDS
    for text in takewhile(lambda _: time.perf_counter() < warm, texts):
        predict(text)
    times: list[float] = []
    while sum(times) < SECONDS:
        started = time.perf_counter()
        predict(texts[len(times) % len(texts)])
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


@contextmanager
def timers(server: Server, model: Path | None) -> Iterator[dict[str, Timer]]:
    def command(text: str) -> None:
        arguments = ["predict", "-", "--json", *(["--model", str(model)] if model else [])]
        program = [sys.executable, "-m", "dxlens", *arguments]
        subprocess.run(program, input=text.encode(), stdout=subprocess.DEVNULL, check=True)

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
            "Library": partial(time_function, dxlens.load(model).predict),
            **{name: partial(time_endpoint, endpoint, 1) for name, endpoint in single.items()},
            "Batch over gRPC, a note": partial(time_endpoint, ours.batch["gRPC"], BATCH_NOTES),
            "Client": partial(time_function, client.predict),
            "Command line": partial(time_function, command),
        }


def behind_huge_notes(server: Server, notes: dict[str, list[str]]) -> dict[str, float]:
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
            f"{name} {when}": found.milliseconds(percentile)
            for when, found in (("alone", alone), ("beside 1 MB notes", beside))
            for name, percentile in (("median", 50), ("p99", 99))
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
@click.option("--out", default="build/bench", type=click.Path(path_type=Path))
def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    notes, report = notes_by_kind(), {}
    models = {"Demo": None} | {f"{n:,} codes": generated_bundle(out, n) for n in (10, 2_000)}
    for title, model in models.items():
        click.echo(f"\n| {title}, ms | {' | '.join(notes)} |\n| --- |{' ---: |' * len(notes)}")
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(Path(folder), "--model", model or "demo") as server,
            timers(server, model) as found,
        ):
            rows = report[title] = {}
            for name, timer in found.items():
                rows[name] = {kind: timer(texts) for kind, texts in notes.items()}
                click.echo(f"| {name} | {' | '.join(map(figure, rows[name].values()))} |")
            rows["10 KB calls"] = behind_huge_notes(server, notes)
        click.echo("\n" + "; ".join(f"{k} {figure(v)} ms" for k, v in rows["10 KB calls"].items()))
    (out / "interfaces.json").write_text(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
