"""Steady gRPC calls, balanced over gateways as a service mesh would."""

import itertools
import json
import threading
from collections import Counter

import grpc

from dxlens.api.predictions import Prediction
from dxlens.api.wire import from_response
from dxlens.v1.predictions_pb2 import Note
from dxlens.v1.service_pb2_grpc import DxlensStub
from tests.support.servers import eventually

TEXTS = ("Type 2 diabetes and hypertension.", "Pneumonia. No chest pain.", "Anemia and fever.")


class Traffic:
    """A context manager. It sends no call twice, so every failure is counted."""

    def __init__(self, addresses, callers=4):
        config = {
            "loadBalancingConfig": [{"round_robin": {}}],
            "healthCheckConfig": {"serviceName": ""},
        }
        options = [("grpc.service_config", json.dumps(config)), ("grpc.enable_http_proxy", 0)]
        options += [(f"grpc.{end}_reconnect_backoff_ms", 100) for end in ("initial", "max")]
        self._channel = grpc.insecure_channel("ipv4:" + ",".join(addresses), options)
        self._over = threading.Event()
        self._callers = [threading.Thread(target=self._call) for _ in range(callers)]
        self.answers = []
        self.failures = Counter()

    def __enter__(self):
        for caller in self._callers:
            caller.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        for caller in self._callers:
            caller.join()
        self._channel.close()

    def flows(self, version=None):
        """Wait for twenty more answers, from this model version if one is named."""
        start = len(self.answers)
        eventually(
            lambda: sum(version in (None, a.model_version) for a in self.answers[start:]) >= 20
        )

    def check_answers(self, *coders):
        """Each answer is wholly that of the model version that it names."""
        expected = {
            (coder.bundle.version, text): coder.predict(text, id=text, top_k=2)
            for coder in coders
            for text in TEXTS
        }
        for answer in self.answers:
            assert from_response(answer, Prediction) == expected[answer.model_version, answer.id]

    def _call(self):
        predict = DxlensStub(self._channel).Predict
        for text in itertools.cycle(TEXTS):
            try:
                self.answers.append(predict(Note(text=text, id=text, top_k=2), timeout=60))
            except grpc.RpcError as failure:
                self.failures[failure.code()] += 1
            if self._over.wait(0.02):
                return
