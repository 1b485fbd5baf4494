"""What /openapi.json says of one route."""

from typing import Any, NamedTuple


class Operation(NamedTuple):
    """`answer`, `body` and `query` are Structs, from which the schemas are generated.

    media: the answer is a file of one of these types.
    upload: the body is a file, sent as it is.
    """

    summary: str
    answer: type | None
    body: type | None = None
    example: dict[str, Any] | None = None
    status: int = 200
    query: type | None = None
    media: tuple[str, ...] = ()
    upload: bool = False
