"""Explanation jobs on 10 KB notes: against stock Captum, and as served.

Run: python -m benchmarks.explanations [captum] [served]
"""

import asyncio
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import grpc
import torch
import uvloop
from captum.attr import FeaturePermutation, GradientShap, IntegratedGradients

import dxlens
from benchmarks.load import Run, closed_loop, open_loop, over_grpc
from benchmarks.notes import generate
from dxlens.api.explanations import ExplanationRequest
from dxlens.explain.explainer import Explainer
from dxlens.explain.faithfulness import Judge, draw_noise, random_rankings
from dxlens.explain.options import MAX_SAMPLES, MAX_STEPS
from dxlens.explain.task import Task, prepare
from dxlens.v1 import explanations_pb2
from dxlens.v1.predictions_pb2 import Note
from dxlens.v1.service_pb2_grpc import DxlensStub
from tests.support.redis import RedisServer
from tests.support.servers import Server

ROUNDS = 3
ROUND_SECONDS = 2
CAPACITY = 64


def stock_job(explainer: Explainer, task: Task, *, masked: bool, swaps_a_pass: int) -> None:
    """The three methods and all scores on the whole network, at the job's own settings.

    masked: Feature Permutation is told which features the note holds, and skips the others.
    swaps_a_pass: 1 is Captum's default, and then each score point has a forward pass of its own.

    It does less than the job: one permutation where the job averages over the whole background,
    and no spans, agreement or counterfactual.
    """
    network, options, label = explainer.network, task.options, task.label
    ids, values = (torch.tensor(array) for array in task.reading.unpack().features)
    ids, size = ids.long(), len(explainer.background.spread)
    held = explainer.background.narrowed(ids.numpy())

    def dense(rows: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(rows), size).index_copy(1, ids, rows)

    def log_odds(rows: torch.Tensor) -> torch.Tensor:
        batches = rows.split(1 if swaps_a_pass == 1 else len(rows))
        return torch.cat([network(dense(batch))[:, label] for batch in batches])

    note, background = dense(values[None]), dense(torch.tensor(held.rows))
    groups = dense(torch.arange(1.0, len(ids) + 1)[None]).long() if masked else None
    attributions = [
        FeaturePermutation(network).attribute(
            torch.cat([note, background]), label, None, groups, swaps_a_pass
        ),
        IntegratedGradients(network).attribute(note, target=label, n_steps=options.steps),
        GradientShap(network).attribute(note, background, options.samples, target=label),
    ]
    judge = Judge(log_odds, values, draw_noise(torch.tensor(held.spread), options.seed))
    for scores in attributions:
        ranking = scores[0, ids].argsort(descending=True)
        judge.faithfulness(ranking[None])
        judge.curves(ranking)
    judge.faithfulness(random_rankings(len(ids), options.seed))


def cpu_seconds(job: Callable[[Task], object], tasks: Sequence[Task]) -> float:
    started = time.process_time()
    for task in tasks:
        job(task)
    return (time.process_time() - started) / len(tasks)


def against_captum() -> None:
    torch.set_num_threads(1)
    explainer = Explainer(dxlens.load())
    explainer.warm_up()
    tasks = [prepare(explainer.coder, ExplanationRequest(text)) for text in generate(3)]
    stock = partial(stock_job, explainer)
    best = min(
        (2, 4, 8, 16),
        key=lambda count: cpu_seconds(partial(stock, masked=True, swaps_a_pass=count), tasks[:1]),
    )
    print("| Captum | Notes | Its CPU ms | dxlens CPU ms | Times faster |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, masked, swaps, chosen in [
        ("Default batching", False, 1, tasks[:1]),
        (f"Best batching ({best} swaps a pass, scores batched)", False, best, tasks[:1]),
        ("Default batching, masked to the note's features", True, 1, tasks),
        ("Best batching, masked to the note's features", True, best, tasks),
    ]:
        theirs = cpu_seconds(partial(stock, masked=masked, swaps_a_pass=swaps), chosen)
        ours = cpu_seconds(explainer.explain, chosen * 5)
        figures = f"{len(chosen)} | {theirs * 1000:,.0f} | {ours * 1000:.0f} | {theirs / ours:.0f}"
        print(f"| {name} | {figures} |", flush=True)


def seconds_to_done(server: Server, text: str, **options: int) -> float:
    started = time.perf_counter()
    job = server.http.post("/v1/explanations", json={"text": text, **options}).raise_for_status()
    job = server.http.get(f"/v1/explanations/{job.json()['id']}?wait=60")
    seconds = time.perf_counter() - started
    assert job.json()["state"] == "done", job.text
    return seconds


async def keep_full(stub: DxlensStub, full: asyncio.Event, ids: list[str]) -> None:
    for text in itertools.cycle(generate(50, seed=2)):
        try:
            job = await stub.CreateExplanation(explanations_pb2.ExplanationRequest(text=text))
            ids.append(job.id)
        except grpc.aio.AioRpcError as error:
            assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED, error
            full.set()
            await asyncio.sleep(0.1)


async def prediction_tails(server: Server) -> dict[str, str]:
    """p99 with the queue empty and full, in alternating rounds, under three loads."""
    bodies = [Note(text=text).SerializeToString() for text in generate(500, seed=1)]
    async with (
        over_grpc(server.grpc_port, "/dxlens.v1.Dxlens/Predict") as send,
        grpc.aio.insecure_channel(server.address) as channel,
    ):
        stub = DxlensStub(channel)
        top_rate = (await closed_loop(send, bodies, 32, ROUND_SECONDS)).rate
        loads = {
            "one caller": partial(closed_loop, send, bodies, 1, ROUND_SECONDS),
            "half the top rate": partial(open_loop, send, bodies, top_rate / 2, ROUND_SECONDS),
            "32 callers": partial(closed_loop, send, bodies, 32, ROUND_SECONDS),
        }
        runs: dict[tuple[str, bool], list[Run]] = {(n, f): [] for n in loads for f in (False, True)}
        for _ in range(ROUNDS):
            for name, load in loads.items():
                runs[name, False].append(await load())
            full, ids = asyncio.Event(), []
            filling = asyncio.create_task(keep_full(stub, full, ids))
            await full.wait()
            for name, load in loads.items():
                runs[name, True].append(await load())
            filling.cancel()
            for job_id in ids[-CAPACITY:]:
                await stub.CancelExplanation(explanations_pb2.ExplanationId(id=job_id))
            await asyncio.sleep(0.5)
    figures = {}
    for name in loads:
        empty, busy = (
            statistics.median(run.milliseconds(99) for run in runs[name, f]) for f in (False, True)
        )
        measure = f"Prediction p99 ms, {name}: queue empty, full"
        figures[measure] = f"{empty:.2f}, {busy:.2f} ({busy / empty:.1f}x)"
    return figures


def measure(server: Server, role: str) -> dict[str, str]:
    first = seconds_to_done(server, next(generate(1)))
    times = [seconds_to_done(server, text) for text in generate(50)]
    tails = uvloop.run(prediction_tails(server))
    huge = next(generate(1, 1_000_000))
    largest = seconds_to_done(server, huge, steps=MAX_STEPS, samples=MAX_SAMPLES)
    status = Path(f"/proc/{server.children(role)[0].pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    return {
        "The first job after the start, s": f"{first:.1f}",
        "Submit to done, median ms": f"{statistics.median(times) * 1000:.0f}",
        f"A 1 MB note at {MAX_STEPS} steps and samples, s": f"{largest:.1f}",
        "Worker's peak resident memory, MB": f"{peak:.0f}",
        **tails,
    }


def as_served() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Server(folder / "single", "--job-capacity", CAPACITY) as server:
            single = measure(server, "explainer")
        with RedisServer(folder / "redis") as redis:
            arguments = ["--job-capacity", CAPACITY, "--redis", redis.url]
            with Server(folder / "with-redis", *arguments) as server:
                on_redis = measure(server, "worker")
    print("| Measure | SQLite | Redis |\n| --- | ---: | ---: |")
    for name, figure in single.items():
        print(f"| {name} | {figure} | {on_redis[name]} |")


PARTS = {"captum": against_captum, "served": as_served}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or PARTS:
        PARTS[part]()
        print()


if __name__ == "__main__":
    main()
