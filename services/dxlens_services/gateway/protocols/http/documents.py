"""POST /v1/documents:read: from a file's bytes to text that /v1/predict takes."""

from pathlib import PurePosixPath

from starlette.responses import Response

from dxlens.documents.formats import MEDIA_TYPES, TYPES_BY_ENDING, with_text
from dxlens.documents.reader_process import READERS
from dxlens.errors import UnsupportedMediaError
from dxlens_services.runtime.calls import Call
from dxlens_services.runtime.http import Request, Route, json_response


def document_route() -> Route:
    return Route("POST", "/v1/documents:read", "ReadDocument", _read)


async def _read(request: Request, call: Call) -> Response:
    call.principal.require("predict")
    content_type = _content_type(
        call.headers.get("content-type", ""), request.query_params.get("filename", "")
    )
    found = await READERS.read_all(await request.body(), content_type)
    return json_response(with_text(found))


def _content_type(header: str, filename: str) -> str:
    """Browsers know no type for .hl7 or .md, so a file's ending may stand in."""
    media_type, _, parameters = header.partition(";")
    if media_type.lower().startswith("multipart/"):
        raise UnsupportedMediaError(
            "Send the file itself as the body, not a form: curl --data-binary @FILE."
        )
    by_ending = TYPES_BY_ENDING.get(PurePosixPath(filename).suffix.lower())
    if by_ending and MEDIA_TYPES.get(media_type.strip().lower(), "text") == "text":
        return f"{by_ending};{parameters}"
    return header
