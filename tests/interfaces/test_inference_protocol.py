import json
import subprocess
import sys
from pathlib import Path

import grpc
import msgspec
import pytest

from dxlens.api import limits
from dxlens.api.generated import inference_pb2
from tests.support.documents import NOTE
from tests.support.servers import rpc

INFER = "/v2/models/dxlens/infer"
GRPC_INFER = "/inference.GRPCInferenceService/ModelInfer"
TEXTS = [NOTE, "Ménière's disease 🙂. Pneumonia.", "Seen today."]


def tensor(data, name="text", **fields):
    return {"name": name, "datatype": "BYTES", "shape": [len(data)], "data": data} | fields


def test_tritonclient_works_unchanged(single, coder):
    program = [sys.executable, Path(__file__).with_name("triton_user.py")]
    arguments = [single.url.removeprefix("http://"), single.address, *TEXTS]
    transports = json.loads(subprocess.check_output(program + arguments))

    expected = [coder.predict(text, id="r1", top_k=3) for text in TEXTS]
    suggested = [[code for code in each.codes if code.suggested] for each in expected]
    assert len(transports) == 3
    for seen in transports.values():
        assert seen["up"] == [True] * 3 and not seen["other_model_up"]
        assert (seen["server"], seen["versions"]) == ("dxlens", [expected[0].model_version])
        assert seen["predictions"] == json.loads(msgspec.json.encode(expected))
        for row, codes, shares in zip(suggested, seen["codes"], seen["probabilities"], strict=True):
            padding = len(codes) - len(row)
            assert codes == [code.code for code in row] + [""] * padding
            assert shares == pytest.approx(
                [code.probability or -1 for code in row] + [-1] * padding
            )
        assert seen["unasked"] is None
        assert seen["bad_note"] == "text[1]: The note is empty."
        assert "The one model here is dxlens" in seen["bad_model"]


def test_nested_data_ids_and_a_named_version(single, coder):
    inputs = [tensor([[NOTE], ["Asthma."]], shape=[2, 1]), tensor(["a", "b"], "id")]
    path = f"/v2/models/dxlens/versions/{coder.bundle.version}/infer"
    answer = single.http.post(path, json={"id": "r", "inputs": inputs}).json()
    assert answer["id"] == "r"
    assert [json.loads(each)["id"] for each in answer["outputs"][0]["data"]] == ["a", "b"]
    assert single.http.post("/v2/models/dxlens/versions/0/infer", json={}).status_code == 404
    assert "core protocol" in single.http.get("/v2/models/dxlens/config").json()["error"]


def test_grpc_answers_typed_contents_in_kind(single):
    infer = rpc(single.channel, GRPC_INFER, inference_pb2.ModelInferResponse)
    text = {"name": "text", "datatype": "BYTES", "shape": [1]}
    typed = text | {"contents": {"bytes_contents": [NOTE.encode()]}}
    answer = infer(inference_pb2.ModelInferRequest(model_name="dxlens", inputs=[typed]))
    assert b"I10" in answer.outputs[1].contents.bytes_contents
    assert len(answer.outputs[2].contents.fp32_contents) == answer.outputs[2].shape[1]
    for raw, status in [
        ([b"\x09\0\0\0ab"], "INVALID_ARGUMENT"),
        ([b"\x01\0\0\0\xff"], "INVALID_ARGUMENT"),
        ([b"", b""], "INVALID_ARGUMENT"),
        ([bytes(400_000)], "RESOURCE_EXHAUSTED"),
    ]:
        with pytest.raises(grpc.RpcError) as caught:
            infer(
                inference_pb2.ModelInferRequest(
                    model_name="dxlens", inputs=[text], raw_input_contents=raw
                )
            )
        assert caught.value.code().name == status


REFUSALS = {
    "The inputs are": (400, {"inputs": [tensor([NOTE], "notes")]}),
    "BYTES": (400, {"inputs": [tensor([NOTE], datatype="FP32")]}),
    "fit its shape": (400, {"inputs": [tensor([NOTE], shape=[2])]}),
    "differ in length": (400, {"inputs": [tensor([NOTE]), tensor(["a", "b"], "id")]}),
    "The outputs are": (400, {"inputs": [tensor([NOTE])], "outputs": [{"name": "x"}]}),
    "setting": (400, {"inputs": [tensor([NOTE])], "parameters": {"setting": "home"}}),
    "fit the body": (400, {"inputs": [tensor([NOTE], parameters={"binary_data_size": 9})]}),
    "1,000 notes": (413, {"inputs": [tensor(["a"] * (limits.MAX_BATCH_NOTES + 1))]}),
    "characters": (413, {"inputs": [tensor(["a" * (limits.MAX_NOTE_CHARACTERS + 1)])]}),
    "too many JSON values": (413, {"inputs": [tensor([[]] * 10**6, shape=[1])]}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(single, cause):
    status, request = REFUSALS[cause]
    reply = single.http.post(INFER, json=request)
    assert reply.status_code == status
    assert cause in reply.json()["error"]
