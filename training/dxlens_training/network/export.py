"""Writes a network into a bundle: weights for explanations, and an ONNX graph for serving."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from dxlens.bundle import BundleWriter
from dxlens.network import scorer
from dxlens.network.multirescnn import MultiResCNN


def save_network(network: MultiResCNN, writer: BundleWriter) -> None:
    network.save(writer)
    writer.add(scorer.FILE, _to_onnx(network))


def _to_onnx(network: MultiResCNN) -> bytes:
    content = io.BytesIO()
    rows = {0: "notes", 1: "features"}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network.eval(),
            (torch.ones(2, 3), torch.zeros(2, 3, dtype=torch.int32)),
            content,  # type: ignore[arg-type]
            dynamo=False,
            input_names=["values", "ids"],
            output_names=["logits"],
            dynamic_axes={"values": rows, "ids": rows, "logits": {0: "notes"}},
        )
    model = onnx.load_from_string(content.getvalue())
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = len(network.bias)
    _halve(model.graph)
    return model.SerializeToString()


def _halve(graph: onnx.GraphProto) -> None:
    """Store in half precision what loses nothing by it. ONNX Runtime widens it as it loads."""
    for weight in graph.initializer:
        name, whole = weight.name, numpy_helper.to_array(weight)
        if whole.dtype == np.float32 and np.array_equal(whole, halved := whole.astype(np.float16)):
            weight.CopyFrom(numpy_helper.from_array(halved, f"{name}.half"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
