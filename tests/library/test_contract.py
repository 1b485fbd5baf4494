"""The Python types, the .proto files and the error table say the same."""

from importlib import import_module

import msgspec
import pytest

from dxlens import errors
from dxlens.api.statuses import STATUSES, error_of
from dxlens.v1 import service_pb2

STRUCTS = {
    name: kind
    for module in (
        "notes",
        "encounters",
        "claims",
        "documents",
        "predictions",
        "explanations",
        "model",
        "knowledge",
    )
    for name, kind in vars(import_module(f"dxlens.api.{module}")).items()
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct)
}
PUBLIC_ERRORS = [kind for kind in vars(errors).values() if isinstance(kind, type)]
MESSAGES = {
    name: message
    for file in service_pb2.DESCRIPTOR.dependencies
    for name, message in file.message_types_by_name.items()
}


@pytest.mark.parametrize("name", sorted(STRUCTS.keys() - {"NoteError"}))
def test_each_type_has_the_fields_of_its_message(name):
    fields = set(STRUCTS[name].__struct_fields__)
    if name == "Prediction":
        fields |= set(STRUCTS["NoteError"].__struct_fields__)
    if "billed" in fields:
        fields.add("nothing_billed")
    assert fields == set(MESSAGES[name].fields_by_name)


@pytest.mark.parametrize("error", PUBLIC_ERRORS)
def test_each_error_has_a_status_and_survives_the_wire(error):
    assert error in STATUSES
    assert type(error_of(error.kind, "why")) is error
