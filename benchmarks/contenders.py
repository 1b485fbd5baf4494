"""The servers under comparison: how each is started, and how each is called."""

import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

from benchmarks.load import Send, over_grpc, over_http
from dxlens.api.generated.inference_pb2 import ModelInferRequest
from dxlens.v1.predictions_pb2 import Note, PredictBatchRequest
from tests.support.servers import Server, eventually, free_port

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".venv-peers" / "bin"
# The peers import the network's definition from the checkout.
PEER_ENVIRONMENT = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'shared'}"}


class Endpoint(NamedTuple):
    connect: Callable[[], AbstractAsyncContextManager[Send]]
    encode: Callable[[Any], bytes]


class Contender(NamedTuple):
    """`single` and `batch` hold an endpoint for each protocol that the server speaks."""

    name: str
    processes: list[psutil.Process]
    single: dict[str, Endpoint]
    batch: dict[str, Endpoint]

    def megabytes(self) -> float:
        return sum(process.memory_full_info().pss for process in self.processes) / 2**20


def grpc_endpoint(port: int, method: str, encode: Callable[[Any], Any]) -> Endpoint:
    return Endpoint(lambda: over_grpc(port, method), lambda t: encode(t).SerializeToString())


def http_endpoint(port: int, path: str, encode: Callable[[Any], Any]) -> Endpoint:
    return Endpoint(lambda: over_http(port, path), lambda texts: json.dumps(encode(texts)).encode())


def inference_endpoints(http_port: int, grpc_port: int, model: str) -> dict[str, Endpoint]:
    """The Open Inference Protocol, which MLServer and dxlens both speak."""

    def tensor(texts: list[str]) -> dict[str, object]:
        return {"name": "text", "datatype": "BYTES", "shape": [len(texts), 1]}

    def message(texts: list[str]) -> ModelInferRequest:
        contents = {"bytes_contents": [text.encode() for text in texts]}
        return ModelInferRequest(model_name=model, inputs=[{**tensor(texts), "contents": contents}])

    return {
        "gRPC": grpc_endpoint(grpc_port, "/inference.GRPCInferenceService/ModelInfer", message),
        "HTTP": http_endpoint(
            http_port,
            f"/v2/models/{model}/infer",
            lambda texts: {"inputs": [{**tensor(texts), "data": texts}]},
        ),
    }


def dxlens(server: Server, name: str) -> Contender:
    explaining = server.children("explainer") + server.children("worker")
    processes = [psutil.Process(server.process.pid), *set(server.children()) - set(explaining)]
    rpc, http = server.grpc_port, server.http_port
    single = {
        "gRPC": grpc_endpoint(rpc, "/dxlens.v1.Dxlens/Predict", lambda t: Note(text=t[0])),
        "HTTP": http_endpoint(http, "/v1/predict", lambda texts: {"text": texts[0]}),
    }

    def notes(texts: list[str]) -> dict[str, object]:
        return {"notes": [{"text": text} for text in texts]}

    batch = {
        "gRPC": grpc_endpoint(
            rpc, "/dxlens.v1.Dxlens/PredictBatch", lambda t: PredictBatchRequest(**notes(t))
        ),
        "HTTP": http_endpoint(http, "/v1/predict:batch", notes),
    }
    return Contender(name, processes, single, batch)


@contextmanager
def mlserver(folder: Path, workers: int, batch: int) -> Iterator[Contender]:
    http_port, grpc_port = free_port(), free_port()
    settings = {
        "debug": False,
        "host": "127.0.0.1",
        "http_port": http_port,
        "grpc_port": grpc_port,
        "metrics_port": free_port(),
        "parallel_workers": workers,
    }
    model = {"name": "stock", "implementation": "benchmarks.peers.in_mlserver.Runtime"}
    if batch > 1:
        model |= {"max_batch_size": batch, "max_batch_time": 0.002}
    folder.mkdir()
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    ready = f"http://127.0.0.1:{http_port}/v2/models/stock/ready"
    with _peer([PEERS / "mlserver", "start", folder], folder, {}, ready) as processes:
        endpoints = inference_endpoints(http_port, grpc_port, "stock")
        name = f"MLServer, {workers} workers, batches of {batch}"
        yield Contender(name, processes, endpoints, endpoints)


@contextmanager
def bentoml(folder: Path, workers: int, batch: int) -> Iterator[Contender]:
    port = free_port()
    folder.mkdir()
    command = [PEERS / "bentoml", "serve", "benchmarks.peers.in_bentoml:Stock"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--working-dir", ROOT]
    settings = {
        "PEER_WORKERS": str(workers),
        "PEER_BATCH": str(batch),
        "BENTOML_HOME": str(folder),
        "BENTOML_DO_NOT_TRACK": "True",
    }
    with _peer(command, folder, settings, f"http://127.0.0.1:{port}/readyz") as processes:
        endpoints = {"HTTP": http_endpoint(port, "/predict", lambda texts: {"texts": texts})}
        name = f"BentoML, {workers} workers, batches of {batch}"
        yield Contender(name, processes, endpoints, endpoints if batch == 1 else {})


@contextmanager
def _peer(
    command: list[str | Path], folder: Path, settings: dict[str, str], ready_url: str
) -> Iterator[list[psutil.Process]]:
    # On a network this small, torch's own threads only get in the workers' way.
    environment = {**PEER_ENVIRONMENT, **settings, "OMP_NUM_THREADS": "1"}
    with (folder / "log").open("w") as log:
        process = psutil.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )

    def is_ready() -> bool:
        if process.poll() is not None:
            raise SystemExit((folder / "log").read_text())
        with suppress(httpx.TransportError):
            return httpx.get(ready_url, trust_env=False).is_success
        return False

    try:
        eventually(is_ready, 180)
        yield [process, *process.children(recursive=True)]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
