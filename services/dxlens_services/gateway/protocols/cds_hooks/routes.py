"""Discovery, the services and their feedback, under /cds-services."""

from functools import partial

from starlette.responses import Response

from dxlens.errors import PreconditionError
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.cds_hooks import cards
from dxlens_services.gateway.protocols.cds_hooks.feedback import FeedbackCounter
from dxlens_services.gateway.protocols.cds_hooks.services import (
    SERVICES,
    CdsService,
    read_request,
    recorded_codes,
)
from dxlens_services.gateway.protocols.cds_hooks.trust import EhrTrust
from dxlens_services.gateway.protocols.fhir.coder import CodedRecord, DocumentCoder
from dxlens_services.gateway.protocols.fhir.record import PatientRecord
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import Request, Route, json_response
from dxlens_services.runtime.offloading import runner_for


def cds_routes(gateway: Gateway, coder: DocumentCoder) -> list[Route]:
    trust = EhrTrust(gateway.authenticator, gateway.settings)
    feedback = FeedbackCounter(code.code for code in gateway.model_info.codes)

    async def discover(request: Request, call: Call) -> Response:
        return json_response({"services": SERVICES})

    async def invoke(service: CdsService, request: Request, call: Call) -> Response:
        call.principal.require("predict")
        body = await request.body()
        record = await runner_for(len(body))(read_request, body, service)
        coded = await coder.code(call, record, service.setting)
        if not coded.encounters:
            for skipped in coded.skipped:
                if skipped.kind == PreconditionError.kind:
                    raise PreconditionError(skipped.message)
        return await runner_for(len(body) + coded.characters)(_answer, coded, record)

    async def count(request: Request, call: Call) -> Response:
        call.principal.require("predict")
        body = await request.body()
        await runner_for(len(body))(feedback.count, body)
        return json_response({})

    found = [Route("GET", "/cds-services", "CdsDiscovery", discover, public=True)]
    for service in SERVICES:
        path = f"/cds-services/{service.id}"
        found += [
            Route("POST", path, "CdsHook", partial(invoke, service), identify=trust.identify),
            Route("POST", f"{path}/feedback", "CdsFeedback", count, identify=trust.identify),
        ]
    return found


def _answer(coded: CodedRecord, record: PatientRecord) -> Response:
    recorded = recorded_codes(record)
    shown = [
        cards.code_card(each)
        for each in coded.suggestions()
        if (each.encounter.document.encounter_key, each.code.code) not in recorded
    ]
    if coded.warnings:
        shown.append(cards.notice_card("Check how the notes were coded", coded.warnings))
    # Without this card, a short list of codes would pass for a complete one.
    if coded.skipped:
        shown.append(cards.notice_card("Some of the notes were not coded", coded.skipped))
    setting = {"extension": {"dxlens.setting": " ".join(coded.settings)}} if coded.settings else {}
    return json_response({"cards": shown, **setting})
