from dxlens.v1 import claims_pb2 as _claims_pb2
from dxlens.v1 import codes_pb2 as _codes_pb2
from dxlens.v1 import documents_pb2 as _documents_pb2
from dxlens.v1 import explanations_pb2 as _explanations_pb2
from dxlens.v1 import knowledge_pb2 as _knowledge_pb2
from dxlens.v1 import model_pb2 as _model_pb2
from dxlens.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf import descriptor as _descriptor
from typing import ClassVar as _ClassVar

DESCRIPTOR: _descriptor.FileDescriptor
