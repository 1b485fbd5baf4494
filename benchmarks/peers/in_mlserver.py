"""The stock pipeline as an MLServer runtime."""

import orjson
from mlserver import MLModel
from mlserver.codecs import StringCodec
from mlserver.types import InferenceRequest, InferenceResponse

from benchmarks.peers.pipeline import Pipeline


class Runtime(MLModel):
    async def load(self) -> bool:
        self._pipeline = Pipeline()
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        answers = self._pipeline.predict(StringCodec.decode_input(payload.inputs[0]))
        output = StringCodec.encode_output("codes", [orjson.dumps(a).decode() for a in answers])
        return InferenceResponse(model_name=self.name, outputs=[output])
