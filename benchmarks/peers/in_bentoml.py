"""The stock pipeline as a plain BentoML service."""

import os

import bentoml

from benchmarks.peers.pipeline import Pipeline

BATCH = int(os.environ["PEER_BATCH"])


@bentoml.service(workers=int(os.environ["PEER_WORKERS"]), logging={"access": {"enabled": False}})
class Stock:
    def __init__(self) -> None:
        self._pipeline = Pipeline()

    @bentoml.api(batchable=BATCH > 1, max_batch_size=max(2, BATCH))
    async def predict(self, texts: list[str]) -> list[dict[str, float]]:
        return self._pipeline.predict(texts)
