"""Scores batches of feature rows with the network."""

from dxlens.api.generated import steps_pb2
from dxlens.models.multirescnn.scorer import NetworkScorer
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.service import Service, bento
from dxlens_services.runtime.step_messages import EMPTY_ROW, pack, unpack_rows


@bento
class MultiResCnnService(Service):
    role = "multirescnn"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        component(NetworkScorer).score([EMPTY_ROW])

    async def start(self) -> list[GrpcService]:
        descriptor = steps_pb2.DESCRIPTOR.services_by_name["MultiResCnn"]
        return [GrpcService(descriptor, {"Score": Rpc(self._score)})]

    async def _score(self, request: steps_pb2.Rows, call: Call) -> steps_pb2.Logits:
        logits = component(NetworkScorer).score(unpack_rows(request))
        metrics.batch_notes(self.role).observe(len(logits))
        return steps_pb2.Logits(logits=pack(logits, "<f4"))
