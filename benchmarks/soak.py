"""Mixed traffic for ten minutes, to see that memory stays flat. Run: python -m benchmarks.soak

Each round sends single notes and batches by HTTP and gRPC, notes of a megabyte, bad requests and
explanations. It exits with 1 if a call fails, a process dies, or memory grows in the second half.
"""

import asyncio
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import click
import psutil
import uvloop

from benchmarks import contenders
from benchmarks.load import closed_loop
from benchmarks.notes import generate
from tests.support.redis import RedisServer
from tests.support.servers import WarmServer

ROUNDS = 20
NOTES = 500
BATCH_NOTES = 50
# The second half's last rounds may hold this much more than its first.
ALLOWED_GROWTH = 0.03


class Sample(NamedTuple):
    notes: int
    megabytes: float
    files: int
    threads: int


async def predictions(server: WarmServer, seed: int, seconds: float) -> int:
    """Every round has notes of its own, so that a cache without a bound would show."""
    texts = list(generate(NOTES, seed=seed))
    ours = contenders.dxlens(server, "dxlens")
    singles = [[text] for text in texts] + [["\n".join(texts)[:1_000_000]]]
    batches = [texts[at : at + BATCH_NOTES] for at in range(0, NOTES, BATCH_NOTES)]

    async def send(endpoint: contenders.Endpoint, groups: list[list[str]], callers: int) -> int:
        async with endpoint.connect() as connection:
            bodies = [endpoint.encode(group) for group in groups]
            run = await closed_loop(connection, bodies, callers, seconds)
        return len(run.latencies) * len(groups[0])

    counts = await asyncio.gather(
        *(send(endpoint, singles, 8) for endpoint in ours.single.values()),
        *(send(endpoint, batches, 1) for endpoint in ours.batch.values()),
    )
    return sum(counts)


def other_calls(server: WarmServer, seed: int) -> None:
    for number in range(100):
        assert server.http.post("/v1/predict", content=b"{").status_code == 400
        assert server.http.get(f"/v1/explanations/{seed}-{number}").status_code == 404
    for text in generate(5, seed=seed):
        job = server.http.post("/v1/explanations", json={"text": text}).raise_for_status()
        done = server.http.get(job.headers["location"], params={"wait": 60}).raise_for_status()
        assert done.json()["state"] == "done"


def sample(server: WarmServer, notes: int) -> Sample:
    """Resident memory, because a shared page that gets copied is no leak."""
    processes = [psutil.Process(server.process.pid), *server.children()]
    return Sample(
        notes,
        sum(process.memory_info().rss for process in processes) / 2**20,
        sum(process.num_fds() for process in processes),
        sum(process.num_threads() for process in processes),
    )


@click.command()
@click.option("--minutes", default=10.0, show_default=True)
@click.option("--split", is_flag=True, help="Soak the separate services, on Redis.")
def main(minutes: float, split: bool) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        arguments = []
        if split:
            arguments = ["--split", "--redis", stack.enter_context(RedisServer(folder / "r")).url]
        server = stack.enter_context(WarmServer(folder, *arguments))
        started, samples, notes = time.monotonic(), [], 0
        print("| Minute | Notes | Resident MB | Open files | Threads |\n|" + " ---: |" * 5)
        for seed in range(ROUNDS):
            other_calls(server, seed)
            notes += uvloop.run(predictions(server, seed, minutes * 60 / ROUNDS))
            samples.append(last := sample(server, notes))
            minute = (time.monotonic() - started) / 60
            cells = (f"{minute:.1f}", f"{notes:,}", f"{last.megabytes:.0f}", *last[2:])
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        restarts = server.metric("dxlens_restarts_total")
    late = [row.megabytes for row in samples[ROUNDS // 2 :]]
    growth = statistics.median(late[-3:]) / statistics.median(late[:3]) - 1
    print(f"\nMemory changed by {growth:+.1%} in the second half; {restarts:.0f} processes died.")
    raise SystemExit(int(growth > ALLOWED_GROWTH or restarts > 0))


if __name__ == "__main__":
    main()
