"""The gateway's calls, as gRPC and HTTP each name them."""

from typing import Any, NamedTuple

import msgspec

from dxlens.api.claims import CheckedClaim
from dxlens.api.codes import CodePage
from dxlens.api.documents import DocumentList
from dxlens.api.explanations import Explanation
from dxlens.api.knowledge import PatternPage
from dxlens.api.model import ModelInfo
from dxlens.api.notes import Note
from dxlens.api.predictions import NoteError, Prediction


class Batch(msgspec.Struct):
    notes: list[Note]


class Results(msgspec.Struct):
    results: list[Prediction | NoteError]


class File(msgspec.Struct):
    data: bytes
    content_type: str


class JobId(msgspec.Struct):
    id: str


class Empty(msgspec.Struct):
    pass


class Method(NamedTuple):
    rpc: str
    verb: str
    path: str
    answer: type[Any]


class Attempt(NamedTuple):
    """One attempt at a call, and the seconds that it may take."""

    method: Method
    request: msgspec.Struct
    timeout: float


PREDICT = Method("Predict", "POST", "/v1/predict", Prediction)
PREDICT_BATCH = Method("PredictBatch", "POST", "/v1/predict:batch", Results)
PREDICT_ENCOUNTER = Method("PredictEncounter", "POST", "/v1/predict:encounter", Prediction)
CHECK_CLAIM = Method("CheckClaim", "POST", "/v1/claims:check", CheckedClaim)
READ_DOCUMENT = Method("ReadDocument", "POST", "/v1/documents:read", DocumentList)
SUBMIT = Method("CreateExplanation", "POST", "/v1/explanations", Explanation)
GET = Method("GetExplanation", "GET", "/v1/explanations/{id}", Explanation)
WAIT = Method("WatchExplanation", "GET", "/v1/explanations/{id}", Explanation)
CANCEL = Method("CancelExplanation", "POST", "/v1/explanations/{id}:cancel", Explanation)
DELETE = Method("DeleteExplanation", "DELETE", "/v1/explanations/{id}", Empty)
MODEL = Method("GetModel", "GET", "/v1/model", ModelInfo)
PATTERNS = Method("ListPatterns", "GET", "/v1/patterns", PatternPage)
CODES = Method("SearchCodes", "GET", "/v1/codes", CodePage)
