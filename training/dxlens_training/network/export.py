"""Writes a network into a bundle: weights for explanations, and an ONNX graph for serving."""

import io
import warnings
from collections.abc import Iterable
from copy import deepcopy

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from dxlens.io.bundle import BundleWriter
from dxlens.models.multirescnn import scorer
from dxlens.models.multirescnn.network import MultiResCNN


def save_network(network: MultiResCNN, writer: BundleWriter) -> None:
    network.save(writer)
    writer.add(scorer.FILE, _to_onnx(network))


def _to_onnx(network: MultiResCNN) -> bytes:
    network = deepcopy(network)
    network.branches = nn.ModuleList([_AsImage(network.branches)])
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
    _store_as_float16(model.graph)
    return model.SerializeToString()


class _AsImage(nn.Module):
    """The branches, on an image one row high. ONNX Runtime convolves those three times faster."""

    def __init__(self, branches: Iterable[nn.Module]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(map(_in_two_dimensions, branches))

    def forward(self, sequence: Tensor) -> Tensor:
        image = sequence.unsqueeze(2)
        return torch.cat([branch(image) for branch in self.branches], dim=1).squeeze(2)


def _in_two_dimensions(layer: nn.Module) -> nn.Module:
    weights = layer.state_dict()
    if isinstance(layer, nn.Conv1d):
        outputs, inputs, size = layer.weight.shape
        layer = nn.Conv2d(
            inputs, outputs, (1, size), padding=(0, size // 2), bias="bias" in weights
        )
        weights["weight"] = weights["weight"].unsqueeze(2)
    elif isinstance(layer, nn.BatchNorm1d):
        layer = nn.BatchNorm2d(layer.num_features)
    else:
        for name, child in layer.named_children():
            setattr(layer, name, _in_two_dimensions(child))
        return layer
    layer.load_state_dict(weights)
    return layer


def _store_as_float16(graph: onnx.GraphProto) -> None:
    """Store in half precision what loses nothing by it. ONNX Runtime widens it as it loads."""
    for weight in graph.initializer:
        name, whole = weight.name, numpy_helper.to_array(weight)
        if whole.dtype == np.float32 and np.array_equal(whole, halved := whole.astype(np.float16)):
            weight.CopyFrom(numpy_helper.from_array(halved, f"{name}.half"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
