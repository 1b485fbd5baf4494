"""The /v1/reviews routes."""

from typing import TypeVar

from starlette.responses import Response

from dxlens.api.reviews import ExportRequest, ImportQuery, NewReview, ReviewChange, ReviewQuery
from dxlens_services.gateway.protocols.http.routes import query_of
from dxlens_services.gateway.protocols.json_requests import decode_request
from dxlens_services.gateway.reviews.exports import MEDIA_TYPES
from dxlens_services.gateway.reviews.worklist import Worklist
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import Request, Route, json_response
from dxlens_services.runtime.offloading import runner_for

T = TypeVar("T")

_ALL, _ONE = "/v1/reviews", "/v1/reviews/{id}"
# No cache may keep a copy that outlives the review.
_PRIVATE = {"cache-control": "no-store"}


def worklist_routes(worklist: Worklist) -> list[Route]:
    async def create(request: Request, call: Call) -> Response:
        review, is_new = await worklist.create(await _body(request, call, NewReview), call)
        response = _answer(review, 201 if is_new else 200)
        response.headers["location"] = _ONE.format(id=review.id)
        return response

    async def search(request: Request, call: Call) -> Response:
        return _answer(await worklist.search(query_of(request, ReviewQuery), call))

    async def get(request: Request, call: Call) -> Response:
        return _answer(await worklist.get(request.path_params["id"], call))

    async def history(request: Request, call: Call) -> Response:
        return _answer(await worklist.history(request.path_params["id"], call))

    async def change(request: Request, call: Call) -> Response:
        wanted = await _body(request, call, ReviewChange)
        return _answer(await worklist.change(request.path_params["id"], wanted, call))

    async def delete(request: Request, call: Call) -> Response:
        await worklist.delete(request.path_params["id"], call)
        return Response(status_code=204)

    async def export(request: Request, call: Call) -> Response:
        wanted = await _body(request, call, ExportRequest)
        page = await worklist.export(wanted, call)
        headers = {**_PRIVATE, "x-review-count": str(page.review_count), "x-next-after": page.after}
        return Response(page.content, headers=headers, media_type=MEDIA_TYPES[wanted.format])

    async def add_file(request: Request, call: Call) -> Response:
        call.principal.require("review")
        query = query_of(request, ImportQuery)
        return _answer(await worklist.add_file(await request.body(), query, call))

    return [
        Route("POST", _ALL, "CreateReview", create),
        Route("GET", _ALL, "ListReviews", search),
        Route("POST", f"{_ALL}:import", "ImportReviews", add_file),
        Route("POST", f"{_ALL}:export", "ExportReviews", export),
        Route("GET", _ONE, "GetReview", get),
        Route("PATCH", _ONE, "ChangeReview", change),
        Route("DELETE", _ONE, "DeleteReview", delete),
        Route("GET", f"{_ONE}/history", "GetReviewHistory", history),
    ]


async def _body(request: Request, call: Call, kind: type[T]) -> T:
    call.principal.require("review")
    body = await request.body()
    return await runner_for(len(body))(decode_request, body, kind)


def _answer(value: object, status: int = 200) -> Response:
    response = json_response(value, status)
    response.headers.update(_PRIVATE)
    return response
