"""Explanation jobs on 10 KB notes: against well-tuned Captum, and as served.

Run: python -m benchmarks.explanations [captum] [served]
"""

import asyncio
import gc
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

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
from dxlens.explain.faithfulness import FaithfulnessScorer, draw_noise, random_rankings
from dxlens.explain.options import MAX_SAMPLES, MAX_STEPS
from dxlens.explain.preparation import prepare
from dxlens.explain.task import Task
from dxlens.v1 import explanations_pb2
from dxlens.v1.predictions_pb2 import Note
from dxlens.v1.service_pb2_grpc import DxlensStub
from tests.support.redis import RedisServer
from tests.support.servers import WarmServer

T = TypeVar("T")
NOTES = 30
ROUNDS = 3
ROUND_SECONDS = 2
CAPACITY = 64


def captum_job(explainer: Explainer, task: Task, swaps_a_pass: int) -> None:
    """The three methods and all scores in well-tuned Captum, at the job's own settings.

    Feature Permutation is masked to the features that the note holds, and everything is batched.
    It does less than the job: one permutation where the job averages over the whole background,
    and no prediction, spans, agreement or counterfactual.
    """
    network, options, label = explainer.network, task.options, task.label
    ids, values = (torch.tensor(array) for array in task.reading.features)
    ids, size = ids.long(), len(explainer.background.spread)
    held = explainer.background.narrowed(ids.numpy())

    def dense(rows: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(rows), size).index_copy(1, ids, rows)

    def log_odds(rows: torch.Tensor) -> torch.Tensor:
        return network(dense(rows))[:, label]

    note, background = dense(values[None]), dense(torch.tensor(held.rows))
    groups = dense(torch.arange(1.0, len(ids) + 1)[None]).long()
    attributions = [
        FeaturePermutation(network).attribute(
            torch.cat([note, background]), label, None, groups, swaps_a_pass
        ),
        IntegratedGradients(network).attribute(note, target=label, n_steps=options.steps),
        GradientShap(network).attribute(note, background, options.samples, target=label),
    ]
    noise = draw_noise(torch.tensor(held.spread), options.seed)
    scorer = FaithfulnessScorer(log_odds, values, noise)
    for scores in attributions:
        ranking = scores[0, ids].argsort(descending=True)
        scorer.by_cutoff(ranking[None])
        scorer.curves(ranking)
    scorer.by_cutoff(random_rankings(len(ids), options.seed))


def cpu_ms(job: Callable[[T], object], inputs: Sequence[T]) -> float:
    started = time.process_time()
    for each in inputs:
        job(each)
    return 1000 * (time.process_time() - started) / len(inputs)


def against_captum() -> None:
    """Each note's first suggested code that the network scores."""
    torch.set_num_threads(1)
    coder = dxlens.load()
    explainer = Explainer.load(coder.bundle)
    explainer.warm_up()
    gc.freeze()
    scored = (
        ExplanationRequest(text, code=codes[0])
        for text in generate(10 * NOTES)
        if (codes := [c.code for c in coder.predict(text, top_k=0).codes if c.scores])
    )
    requests = list(itertools.islice(scored, NOTES))
    tasks = [prepare(coder, request) for request in requests]
    swaps = min(
        (2, 4, 8),
        key=lambda count: cpu_ms(partial(captum_job, explainer, swaps_a_pass=count), tasks[:1]),
    )
    theirs = cpu_ms(partial(captum_job, explainer, swaps_a_pass=swaps), tasks)
    at_submission, in_worker = (
        cpu_ms(partial(prepare, coder), requests),
        cpu_ms(explainer.explain, tasks),
    )
    print(f"| CPU ms a note, on {len(tasks)} notes | Time | Times faster |\n| --- | ---: | ---: |")
    print(f"| Captum, masked and batched ({swaps} swaps a pass) | {theirs:,.0f} | |")
    for name, ours in [
        ("dxlens: attributions and faithfulness", in_worker),
        ("dxlens: with the prediction and the counterfactual", in_worker + at_submission),
    ]:
        print(f"| {name} | {ours:.0f} | {theirs / ours:.0f} |")


def seconds_to_done(server: WarmServer, text: str, **options: int) -> float:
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


async def prediction_tails(server: WarmServer) -> dict[str, str]:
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


def measure(server: WarmServer, role: str) -> dict[str, str]:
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
        with WarmServer(folder / "single", "--job-capacity", CAPACITY) as server:
            single = measure(server, "explainer")
        with RedisServer(folder / "redis") as redis:
            arguments = ["--job-capacity", CAPACITY, "--redis", redis.url]
            with WarmServer(folder / "with-redis", *arguments) as server:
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
