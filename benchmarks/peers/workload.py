"""The data and the embedder that every peer is given."""

import json
import os
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

MAX_TOKENS = 256


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def content(memory: dict) -> str:
    """A memory's text with its title or speaker, for which the peers' search has no other field."""
    subject = memory.get("title") or memory.get("speaker")
    return f"{subject}: {memory['text']}" if subject else memory["text"]


class Model:
    """all-MiniLM-L6-v2 on one thread, one text at a time."""

    def __init__(self, folder: Path) -> None:
        # ONNX Runtime reports to its vendor unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(folder / "onnx" / "model_quantized.onnx"), options)
        # The saved tokenizer pads to a fixed length, which would make every query several times slower.
        saved = json.loads((folder / "tokenizer.json").read_text("utf-8"))
        self._tokenizer = Tokenizer.from_str(json.dumps({**saved, "padding": None, "truncation": None})).compile()

    def embed(self, text: str) -> list[float]:
        tokens = list(self._tokenizer.encode(text).ids)
        ids = np.array([[*tokens[:-1][: MAX_TOKENS - 1], tokens[-1]]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()
