"""Opening and running ONNX models and their tokenizers."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmem import forks

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def run(model: "InferenceSession", feed: dict[str, Any]) -> Any:
    """The model's outputs. A fork waits for this, since a child would inherit ONNX Runtime's locks held."""
    with forks.held_off():
        return model.run(None, feed)


def session(weights: Path) -> "InferenceSession":
    """The model, running each call on its caller's thread. Callers give it one text at a time.

    A quantised model scales by its whole batch, so a text's result would otherwise depend on its neighbours,
    hidden ones included. It is also faster, as nothing is padded.
    """
    # ONNX Runtime reports to its vendor unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def tokenizer(file: Path) -> Any:
    """The saved tokenizer, without the padding that would make short texts several times slower."""
    from tokenizers import Tokenizer

    saved = json.loads(file.read_bytes())
    return Tokenizer.from_str(json.dumps(saved | {"padding": None, "truncation": None})).compile()
