"""The /v1 routes."""

import math
from typing import Any

import msgspec
from starlette.responses import Response

from dxlens.api.claims import ClaimRequest
from dxlens.api.codes import CodeQuery
from dxlens.api.encounters import EncounterRequest
from dxlens.api.explanations import ExplanationRequest
from dxlens.api.knowledge import PatternQuery
from dxlens.api.notes import Note
from dxlens.api.validation import invalid
from dxlens.errors import InvalidInputError
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.json_requests import decode_batch, decode_request
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import JSON, Request, Route, json_response
from dxlens_services.runtime.offloading import runner_for

LONGEST_POLL_SECONDS = 60
# A long poll ends this long before its deadline, so that it gives the job's state and no error.
_POLL_MARGIN_SECONDS = 0.25
_JOB = "/v1/explanations/{id}"


class HttpEdge:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def routes(self) -> list[Route]:
        return [
            Route("POST", "/v1/predict", "Predict", self._predict),
            Route("POST", "/v1/predict:batch", "PredictBatch", self._predict_batch),
            Route("POST", "/v1/predict:encounter", "PredictEncounter", self._predict_encounter),
            Route("POST", "/v1/claims:check", "CheckClaim", self._check_claim),
            Route("POST", "/v1/explanations", "CreateExplanation", self._explain),
            Route("POST", f"{_JOB}:cancel", "CancelExplanation", self._cancel),
            Route("GET", _JOB, "GetExplanation", self._explanation, waits=True),
            Route("DELETE", _JOB, "DeleteExplanation", self._delete),
            Route("GET", "/v1/model", "GetModel", self._model),
            Route("GET", "/v1/patterns", "ListPatterns", self._patterns),
            Route("GET", "/v1/codes", "SearchCodes", self._codes),
        ]

    async def _predict(self, request: Request, call: Call) -> Response:
        note = decode_request(await request.body(), Note)
        return Response(await self._gateway.predict(note, call, "json"), media_type=JSON)

    async def _predict_batch(self, request: Request, call: Call) -> Response:
        body = await request.body()
        notes = await runner_for(len(body))(decode_batch, body)
        del body
        results = await self._gateway.predict_batch(notes, call, "json")
        return json_response({"results": list(map(msgspec.Raw, results))})

    async def _predict_encounter(self, request: Request, call: Call) -> Response:
        body = await request.body()
        encounter = await runner_for(len(body))(decode_request, body, EncounterRequest)
        del body
        answer = await self._gateway.predict_encounter(encounter, call, "json")
        return Response(answer, media_type=JSON)

    async def _check_claim(self, request: Request, call: Call) -> Response:
        claim = decode_request(await request.body(), ClaimRequest)
        return json_response(await self._gateway.check_claim(claim, call))

    async def _explain(self, request: Request, call: Call) -> Response:
        wanted = decode_request(await request.body(), ExplanationRequest)
        wanted.idempotency_key = wanted.idempotency_key or call.headers.get("idempotency-key", "")
        job = await self._gateway.explain(wanted, call)
        response = json_response(job, 202)
        response.headers["location"] = _JOB.format(id=job.id)
        return response

    async def _explanation(self, request: Request, call: Call) -> Response:
        wait = query_of(request, _Poll).wait
        if not 0 <= wait < math.inf:
            raise InvalidInputError("wait must be a number of seconds, 0 or more.")
        wait = max(0, min(wait, LONGEST_POLL_SECONDS, call.seconds_left() - _POLL_MARGIN_SECONDS))
        return json_response(await self._gateway.explanation(request.path_params["id"], wait, call))

    async def _cancel(self, request: Request, call: Call) -> Response:
        job = await self._gateway.cancel_explanation(request.path_params["id"], call)
        return json_response(job)

    async def _delete(self, request: Request, call: Call) -> Response:
        await self._gateway.delete_explanation(request.path_params["id"], call)
        return Response(status_code=204)

    async def _model(self, request: Request, call: Call) -> Response:
        return json_response(self._gateway.model(call))

    async def _patterns(self, request: Request, call: Call) -> Response:
        return json_response(await self._gateway.patterns(query_of(request, PatternQuery), call))

    async def _codes(self, request: Request, call: Call) -> Response:
        return json_response(await self._gateway.codes(query_of(request, CodeQuery), call))


class _Poll(msgspec.Struct, forbid_unknown_fields=True):
    wait: float = 0


def query_of(request: Request, kind: type[msgspec.Struct]) -> Any:
    try:
        return msgspec.convert(dict(request.query_params), kind, strict=False)
    except msgspec.ValidationError as error:
        raise invalid(error, kind) from None
