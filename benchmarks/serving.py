"""dxlens beside MLServer and plain BentoML, on the same notes and cores. Run: make bench

Each peer is first tried under several settings. For every measure, the peer and setting that did
best then run against dxlens in alternating rounds, and the median round is reported.
With --seconds 1 --file-notes 3000 it takes about half as long.
"""

import json
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import click
import uvloop

from benchmarks import contenders, featurizing, predict_file
from benchmarks.chart import Comparison, draw, table
from benchmarks.contenders import Contender, Endpoint
from benchmarks.load import Run, closed_loop, open_loop
from benchmarks.notes import generate
from dxlens.io.cores import usable_cores
from tests.support.redis import RedisServer
from tests.support.servers import WarmServer

NOTES = 2_000
CALLERS = 32
BATCH_NOTES = 100
BATCH_CALLERS = 4


@cache
def bodies(endpoint: Endpoint, notes_each: int) -> list[bytes]:
    texts = list(generate(NOTES, seed=1))
    return [endpoint.encode(texts[at : at + notes_each]) for at in range(0, NOTES, notes_each)]


def load(
    endpoint: Endpoint, seconds: float, *, callers: int = 1, notes_each: int = 1, rate: float = 0
) -> Run:
    async def run() -> Run:
        requests = bodies(endpoint, notes_each)
        async with endpoint.connect() as send:
            await closed_loop(send, requests[::-1], callers, seconds / 4)
            if rate:
                return await open_loop(send, requests, rate, seconds)
            return await closed_loop(send, requests, callers, seconds)

    return uvloop.run(run())


class Measure(NamedTuple):
    """`take` gives an endpoint's figure. The peers speak `protocol` too, unless told otherwise."""

    name: str
    take: Callable[[Endpoint, float], float]
    protocol: str
    mode: str = "single"
    peer_protocol: str = ""
    lower_is_better: bool = False

    def endpoint(self, contender: Contender, protocol: str) -> Endpoint | None:
        return (contender.batch if self.take is notes_a_second else contender.single).get(protocol)


def calls_a_second(endpoint: Endpoint, seconds: float) -> float:
    return load(endpoint, seconds, callers=CALLERS).rate


def notes_a_second(endpoint: Endpoint, seconds: float) -> float:
    return load(endpoint, seconds, callers=BATCH_CALLERS, notes_each=BATCH_NOTES).rate * BATCH_NOTES


def lone_median(endpoint: Endpoint, seconds: float) -> float:
    return load(endpoint, seconds).milliseconds(50)


def tail(rate: float, endpoint: Endpoint, seconds: float) -> float:
    return load(endpoint, 2 * seconds, rate=rate).milliseconds(99)


MEASURES = [
    Measure("Calls a second, gRPC", calls_a_second, "gRPC"),
    Measure("Calls a second, HTTP", calls_a_second, "HTTP"),
    Measure("Calls a second, gRPC, --split", calls_a_second, "gRPC", mode="split"),
    Measure("Calls a second, gRPC against HTTP", calls_a_second, "gRPC", peer_protocol="HTTP"),
    Measure("Median ms with one caller, gRPC", lone_median, "gRPC", lower_is_better=True),
    Measure("Median ms with one caller, HTTP", lone_median, "HTTP", lower_is_better=True),
    Measure("Notes a second in batches, gRPC", notes_a_second, "gRPC"),
    Measure("Notes a second in batches, HTTP", notes_a_second, "HTTP"),
]


def best_peer(measure: Measure, protocol: str, peers: list[Contender], seconds: float) -> Contender:
    figures = []
    for peer in peers:
        if endpoint := measure.endpoint(peer, protocol):
            figures.append((measure.take(endpoint, seconds), peer))
            click.echo(f"{measure.name}: {peer.name}: {figures[-1][0]:.1f}", err=True)
    return (min if measure.lower_is_better else max)(figures, key=lambda pair: pair[0])[1]


def compare(
    measure: Measure, ours: Contender, peer: Contender, seconds: float, rounds: int
) -> Comparison:
    sides = (
        measure.endpoint(ours, measure.protocol),
        measure.endpoint(peer, measure.peer_protocol or measure.protocol),
    )
    figures = [[measure.take(side, seconds) for side in sides] for _ in range(rounds)]
    mine, theirs = map(statistics.median, zip(*figures, strict=True))
    return Comparison(measure.name, mine, theirs, peer.name, measure.lower_is_better)


def start_peers(stack: ExitStack, folder: Path) -> list[Contender]:
    cores = usable_cores()
    settings = [
        *((contenders.mlserver, workers, batch) for workers in (0, cores) for batch in (1, 16)),
        *((contenders.bentoml, cores, batch) for batch in (1, 16)),
    ]
    peers = [
        start(folder / f"peer-{number}", workers, batch)
        for number, (start, workers, batch) in enumerate(settings)
    ]
    with ThreadPoolExecutor(cores) as pool:
        return list(pool.map(stack.enter_context, peers))


def compare_servers(folder: Path, seconds: float, rounds: int) -> tuple[list[Comparison], float]:
    """The comparisons, and the cores that the generator took at dxlens's top rate."""
    with ExitStack() as stack:
        peers = start_peers(stack, folder)
        redis = stack.enter_context(RedisServer(folder / "redis"))
        modes = {"single": [], "split": ["--split", "--redis", redis.url]}
        ours = {
            mode: contenders.dxlens(
                stack.enter_context(WarmServer(folder / mode, *arguments)), mode
            )
            for mode, arguments in modes.items()
        }
        rivals: dict[object, Contender] = {}
        found = []
        for measure in MEASURES:
            task = measure.take, measure.peer_protocol or measure.protocol
            if task not in rivals:
                rivals[task] = best_peer(measure, task[1], peers, seconds / 2)
            found.append(compare(measure, ours[measure.mode], rivals[task], seconds, rounds))
        fastest, rate = rivals[calls_a_second, "gRPC"], 0.8 * min(found[0].peer, found[0].dxlens)
        name = f"p99 ms at {rate:.0f} calls a second, gRPC"
        p99 = Measure(name, partial(tail, rate), "gRPC", lower_is_better=True)
        found.append(compare(p99, ours["single"], fastest, seconds, rounds))
        generator = load(ours["single"].single["gRPC"], seconds, callers=CALLERS).generator_cores
        # PSS divides shared pages among all who map them, so the others must be gone first.
        kept = {*ours["single"].processes, *fastest.processes}
        for peer in peers:
            for process in set(peer.processes) - kept:
                process.kill()
        for process in ours["split"].processes[:1]:
            process.terminate()
            process.wait(60)
        memory = ours["single"].megabytes(), fastest.megabytes()
        found.append(Comparison("Memory, PSS in MB", *memory, fastest.name, True))
    return found, generator


@click.command(help=__doc__)
@click.option("--seconds", default=2.0, help="The length of a round.")
@click.option("--rounds", default=3)
@click.option("--file-notes", default=predict_file.NOTES, help="How many notes the file holds.")
@click.option("--out", default="build/bench", type=click.Path(path_type=Path))
def main(seconds: float, rounds: int, file_notes: int, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        found, generator = compare_servers(Path(folder), seconds, rounds)
        found += [predict_file.compare(Path(folder), file_notes), featurizing.compare()]
    click.echo(f"{table(found)}\n\nThe load generator took {generator:.2f} cores at most.")
    out.mkdir(parents=True, exist_ok=True)
    figures = [{**comparison._asdict(), "ratio": comparison.ratio} for comparison in found]
    report = {"cores": usable_cores(), "generator_cores": generator, "comparisons": figures}
    (out / "serving.json").write_text(json.dumps(report, indent=2))
    draw(found, out / "serving.svg")


if __name__ == "__main__":
    main()
