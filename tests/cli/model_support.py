"""Small ONNX models whose attributions are known, and helpers for the explain command."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from support import FIXTURES, fieldmark

MODELS = FIXTURES / "models"


def save_model(file: Path, shape: list[Any], nodes: list[Any], **weights: Any) -> Path:
    """The nodes lead from "input" to "logits"."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, *shape])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), file)
    return file


def linear_model(file: Path, shape: list[Any], weights: Any, bias: Any = 0, first: str = "Identity") -> Path:
    """`weights` has a row for each class. The operator `first` comes before them."""
    nodes = [
        helper.make_node(first, ["input"], ["first"]),
        helper.make_node("Flatten", ["first"], ["flat"]),
        helper.make_node("Gemm", ["flat", "weights", "bias"], ["logits"], transB=1),
    ]
    weights = np.reshape(weights, (len(weights), -1))
    return save_model(file, shape, nodes, weights=weights, bias=np.broadcast_to(bias, len(weights)))


def colour_model(file: Path, channels: list[int], side: int = 8) -> Path:
    """Output n is the mean of the channel `channels[n]`, or 0 for a negative one."""
    weights = [np.broadcast_to((np.arange(3) == n)[:, None, None], (3, side, side)) for n in channels]
    return linear_model(file, [3, side, side], np.array(weights) / side**2)


def saved(file: Path, values: Any) -> Path:
    np.save(file, values)
    return file


def explain(data: Path, model: Path, output: Path, *options: object) -> Any:
    fieldmark("explain", data, "--model", model, "-o", output, *options)
    return np.load(output)
