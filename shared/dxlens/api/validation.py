"""Words for a request that does not fit its type."""

import re
from typing import Any, get_args, get_origin

import msgspec

from dxlens.errors import InvalidInputError


def invalid(error: msgspec.MsgspecError, kind: Any) -> InvalidInputError:
    """msgspec quotes unknown names and values, which may be a note, so they are left out."""
    cause, marker, where = str(error).rpartition(" - at `$")
    if not marker:
        cause, where = where, ""
    place = f" at `{where.lstrip('.')}" if where else ""
    if cause.startswith("Object contains unknown field"):
        expected = _type_at(kind, where)
        if expected is None or not hasattr(expected, "__struct_encode_fields__"):
            expected, place = kind, ""
        known = ", ".join(expected.__struct_encode_fields__)
        return InvalidInputError(
            f"The request has an unknown field{place}. The known ones are {known}."
        )
    if cause.startswith("Invalid enum value"):
        allowed = ", ".join(get_args(_type_at(kind, where)))
        cause = f"Not one of the allowed values ({allowed})" if allowed else "Not an allowed value"
    return InvalidInputError(f"The request is not valid: {cause}{place}.")


def _type_at(kind: Any, path: str) -> Any:
    """The struct or the literal that a path such as `.notes[3].type` leads to, or None."""
    for name in re.findall(r"\.(\w+)", path):
        fields = msgspec.structs.fields(kind) if hasattr(kind, "__struct_fields__") else ()
        kind = next((field.type for field in fields if field.encode_name == name), None)
        while get_origin(kind) and not isinstance(get_args(kind)[0], str):
            kind = get_args(kind)[0]
    return kind
