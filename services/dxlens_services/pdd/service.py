"""Matches batches of feature rows to PDD's patterns."""

from dxlens.api.generated import steps_pb2
from dxlens.models.pdd.model import PddModel
from dxlens_services.runtime import metrics
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.service import Service, bento
from dxlens_services.runtime.step_messages import EMPTY_ROW, pack, unpack_rows


@bento
class PddService(Service):
    role = "pdd"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        component(PddModel).score([EMPTY_ROW])

    async def start(self) -> list[GrpcService]:
        descriptor = steps_pb2.DESCRIPTOR.services_by_name["Pdd"]
        return [GrpcService(descriptor, {"Score": Rpc(self._score)})]

    async def _score(self, request: steps_pb2.Rows, call: Call) -> steps_pb2.PddScores:
        scores = component(PddModel).score(unpack_rows(request))
        metrics.batch_notes(self.role).observe(len(scores))
        return steps_pb2.PddScores(
            logits=pack((score.logits for score in scores), "<f8"),
            matched=pack((score.matched for score in scores), "<i4"),
        )
