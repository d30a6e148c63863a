"""Opening and running ONNX models and their tokenizers."""

import json
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmem import forks

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_running: set[threading.Lock] = set()


def _await_running() -> None:
    for call in list(_running):
        with call:
            pass


# Handlers run in reverse before a fork, so the gate is shut first.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_await_running)
_gate = forks.module_lock()


def run(model: "InferenceSession", feed: dict[str, Any]) -> Any:
    """The model's outputs. A fork waits for this, since a child would inherit ONNX Runtime's locks held."""
    call = threading.Lock()
    with call:
        try:
            with _gate:
                _running.add(call)
            return model.run(None, feed)
        finally:
            _running.discard(call)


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
