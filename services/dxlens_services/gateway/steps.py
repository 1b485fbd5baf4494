"""The three prediction steps, in this process or behind gRPC."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from dxlens.api.generated import steps_pb2
from dxlens.api.notes import Note
from dxlens.errors import SetupError
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens.models.pdd.model import PddModel, PddScore
from dxlens.models.scoring import Scored, Scorer
from dxlens.nlp.features.featurizer import Featurizer
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.offloading import Runner
from dxlens_services.runtime.peer import Peer
from dxlens_services.runtime.placement import component
from dxlens_services.runtime.settings import Settings
from dxlens_services.runtime.step_messages import pack_notes, unpack, unpack_readings


class Steps(Protocol):
    """concurrency: how many batches are worth having under way at once.

    min_batch: the fewest notes that are worth a batch of their own.
    """

    concurrency: int
    min_batch: int

    async def score(self, notes: Sequence[Note], call: Call, run: Runner) -> Scored: ...

    async def ready(self) -> bool: ...

    async def close(self) -> None: ...


class LocalSteps:
    concurrency = 1
    min_batch = 1

    def __init__(self) -> None:
        self.scorer = Scorer(component(Featurizer), component(PddModel), component(NetworkScorer))

    async def score(self, notes: Sequence[Note], call: Call, run: Runner) -> Scored:
        return await run(self.scorer.score, notes)

    async def ready(self) -> bool:
        return True

    async def close(self) -> None:
        pass


class RemoteSteps:
    """If either model fails, the call fails: no answer rests on one of them."""

    concurrency = 2
    min_batch = 8

    def __init__(self, settings: Settings, version: str) -> None:
        services = steps_pb2.DESCRIPTOR.services_by_name
        self._peers = [
            Peer(settings, address, services[name], version)
            for name, address in zip(
                ("Featurizer", "Pdd", "MultiResCnn"), step_addresses(settings), strict=True
            )
        ]

    async def score(self, notes: Sequence[Note], call: Call, run: Runner) -> Scored:
        featurizer, pdd, network = self._peers
        read = await featurizer.call("Read", pack_notes(notes), call)
        by_network, by_pdd = await asyncio.gather(
            network.call("Score", read.rows, call), pdd.call("Score", read.rows, call)
        )
        return Scored(
            unpack_readings(read),
            list(map(PddScore, unpack(by_pdd.logits, "<f8"), unpack(by_pdd.matched, "<i4"))),
            np.array(unpack(by_network.logits, "<f4")),
        )

    async def ready(self) -> bool:
        return all(await asyncio.gather(*(peer.ready() for peer in self._peers)))

    async def close(self) -> None:
        for peer in self._peers:
            await peer.close()


def step_addresses(settings: Settings) -> list[str]:
    """All three addresses, or none when the steps run in the gateway."""
    addresses = [settings.featurizer_address, settings.pdd_address, settings.multirescnn_address]
    given = [address for address in addresses if address]
    if 0 < len(given) < len(addresses):
        raise SetupError(
            "Give all of --featurizer-address, --pdd-address and --multirescnn-address, or none."
        )
    return given
