"""Writing a trained network as the folder that graphmem loads."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn


def export(network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], file: Path) -> None:
    """Save it as ONNX with 8-bit weights, for inputs of any size."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch) / "full.onnx"
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            full,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {n: f"{name}{n}" for n in range(each.dim())} for name, each in inputs.items()},
            opset_version=17,
            dynamo=False,
        )
        # The reduced range keeps sums from overflowing on processors without VNNI, so all give the same answers.
        quantize_dynamic(full, file, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
