"""Uses tritonclient as its users do. A program, since its stubs and ours cannot share a process."""

import json
import sys

import numpy as np
import tritonclient.grpc
import tritonclient.http
from tritonclient.utils import InferenceServerException


def use(api, address, texts, **form):
    client = api.InferenceServerClient(address)

    def infer(values, model="dxlens", **options):
        tensor = api.InferInput("text", [len(values)], "BYTES")
        tensor.set_data_from_numpy(np.array(values, dtype=object), **form)
        return client.infer(model, [tensor], request_id="r1", **options)

    def failure(*arguments):
        try:
            infer(*arguments)
        except InferenceServerException as error:
            return error.message()

    whole = infer(texts, parameters={"top_k": 3})
    part = infer(texts, outputs=[api.InferRequestedOutput("codes", **form)])
    as_json = {"as_json": True} if api is tritonclient.grpc else {}
    return {
        "up": [client.is_server_live(), client.is_server_ready(), client.is_model_ready("dxlens")],
        "other_model_up": client.is_model_ready("other"),
        "server": client.get_server_metadata(**as_json)["name"],
        "versions": client.get_model_metadata("dxlens", **as_json)["versions"],
        "predictions": [json.loads(each) for each in whole.as_numpy("prediction")],
        "probabilities": whole.as_numpy("probabilities").tolist(),
        "codes": part.as_numpy("codes").astype(str).tolist(),
        "unasked": part.as_numpy("prediction"),
        "bad_note": failure([texts[0], " "]),
        "bad_model": failure(texts, "other"),
    }


if __name__ == "__main__":
    http, grpc, *texts = sys.argv[1:]
    seen = {
        "http": use(tritonclient.http, http, texts),
        "http, no binary": use(tritonclient.http, http, texts, binary_data=False),
        "grpc": use(tritonclient.grpc, grpc, texts),
    }
    print(json.dumps(seen))
