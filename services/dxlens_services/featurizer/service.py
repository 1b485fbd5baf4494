"""Reads batches of notes."""

from dxlens.api.generated import steps_pb2
from dxlens.nlp.features.featurizer import Featurizer
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.offloading import runner_for
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.service import Service, bento
from dxlens_services.runtime.step_messages import WARM_UP, pack_readings, unpack_notes


@bento
class FeaturizerService(Service):
    role = "featurizer"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        component(Featurizer).read([WARM_UP])

    async def start(self) -> list[GrpcService]:
        descriptor = steps_pb2.DESCRIPTOR.services_by_name["Featurizer"]
        return [GrpcService(descriptor, {"Read": Rpc(self._read)})]

    async def _read(self, request: steps_pb2.Notes, call: Call) -> steps_pb2.Readings:
        notes = unpack_notes(request)
        metrics.batch_notes(self.role).observe(len(notes))
        run = runner_for(sum(len(note.text) for note in notes))
        return pack_readings(await run(component(Featurizer).read, notes))
