"""The dxlens.v1 gRPC service."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import BytesValue

from dxlens.api.claims import ClaimRequest
from dxlens.api.codes import CodeQuery
from dxlens.api.encounters import EncounterRequest
from dxlens.api.explanations import ExplanationRequest
from dxlens.api.knowledge import PatternQuery
from dxlens.api.notes import Note, check_batch
from dxlens.api.predictions import NoteError
from dxlens.api.wire import from_request, to_message
from dxlens.documents.formats import with_text
from dxlens.documents.reader_process import READERS
from dxlens.errors import DxlensError
from dxlens.v1 import (
    claims_pb2,
    codes_pb2,
    documents_pb2,
    explanations_pb2,
    knowledge_pb2,
    model_pb2,
    predictions_pb2,
    service_pb2,
)
from dxlens.v1.explanations_pb2 import Explanation, ExplanationId
from dxlens_services.gateway.core import Gateway
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.grpc_server import GrpcService, Rpc
from dxlens_services.runtime.offloading import runner_for


class GrpcEdge:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def service(self) -> GrpcService:
        return GrpcService(
            service_pb2.DESCRIPTOR.services_by_name["Dxlens"],
            {
                "Predict": Rpc(self._predict),
                "PredictBatch": Rpc(self._predict_batch),
                "PredictEncounter": Rpc(self._predict_encounter),
                "CheckClaim": Rpc(self._check_claim),
                "ReadDocument": Rpc(self._read_document),
                "CreateExplanation": Rpc(self._explain),
                "GetExplanation": Rpc(self._explanation),
                "WatchExplanation": Rpc(self._watch),
                "CancelExplanation": Rpc(self._cancel),
                "DeleteExplanation": Rpc(self._delete),
                "GetModel": Rpc(self._model),
                "ListPatterns": Rpc(self._patterns),
                "SearchCodes": Rpc(self._codes),
            },
        )

    async def _predict(self, request: predictions_pb2.Note, call: Call) -> bytes:
        return await self._gateway.predict(from_request(request, Note), call, "protobuf")

    async def _predict_batch(
        self, request: predictions_pb2.PredictBatchRequest, call: Call
    ) -> bytes:
        check_batch(request.notes)
        notes = await runner_for(call.held_bytes)(_notes, request.notes)
        results = await self._gateway.predict_batch(notes, call, "protobuf")
        # Encoded messages, each framed as field 1, are a PredictBatchResponse.
        return b"".join(BytesValue(value=result).SerializeToString() for result in results)

    async def _predict_encounter(
        self, request: predictions_pb2.EncounterRequest, call: Call
    ) -> bytes:
        encounter = await runner_for(call.held_bytes)(from_request, request, EncounterRequest)
        return await self._gateway.predict_encounter(encounter, call, "protobuf")

    async def _check_claim(self, request: claims_pb2.ClaimRequest, call: Call) -> Message:
        claim = await self._gateway.check_claim(from_request(request, ClaimRequest), call)
        return to_message(claim, claims_pb2.CheckedClaim)

    async def _read_document(self, request: documents_pb2.DocumentFile, call: Call) -> Message:
        call.principal.require("predict")
        found = await READERS.read_all(request.data, request.content_type)
        return to_message(with_text(found), documents_pb2.DocumentList)

    async def _explain(self, request: explanations_pb2.ExplanationRequest, call: Call) -> Message:
        job = await self._gateway.explain(from_request(request, ExplanationRequest), call)
        return to_message(job, Explanation)

    async def _explanation(self, request: ExplanationId, call: Call) -> Message:
        return to_message(await self._gateway.explanation(request.id, 0, call), Explanation)

    async def _watch(self, request: ExplanationId, call: Call) -> AsyncIterator[Message]:
        async for job in self._gateway.watch_explanation(request.id, call):
            yield to_message(job, Explanation)

    async def _cancel(self, request: ExplanationId, call: Call) -> Message:
        return to_message(await self._gateway.cancel_explanation(request.id, call), Explanation)

    async def _delete(self, request: ExplanationId, call: Call) -> Message:
        await self._gateway.delete_explanation(request.id, call)
        return explanations_pb2.DeleteExplanationResponse()

    async def _model(self, request: model_pb2.GetModelRequest, call: Call) -> Message:
        return to_message(self._gateway.model(call), model_pb2.ModelInfo)

    async def _patterns(self, request: knowledge_pb2.PatternQuery, call: Call) -> Message:
        page = await self._gateway.patterns(from_request(request, PatternQuery), call)
        return to_message(page, knowledge_pb2.PatternPage)

    async def _codes(self, request: codes_pb2.CodeQuery, call: Call) -> Message:
        page = await self._gateway.codes(from_request(request, CodeQuery), call)
        return to_message(page, codes_pb2.CodePage)


def _notes(messages: Iterable[Any]) -> list[Note | NoteError]:
    notes: list[Note | NoteError] = []
    for message in messages:
        try:
            notes.append(from_request(message, Note))
        except DxlensError as error:
            notes.append(NoteError.of(message.id, error))
    return notes
