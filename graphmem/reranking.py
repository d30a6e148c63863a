"""Judging how well a text answers a query, with a model that reads the two together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphmem import embedding, inference, settings, workers
from graphmem.errors import InvalidInputError, ModelError

DEFAULT_MODEL = "Xenova/ms-marco-MiniLM-L-6-v2"
_QUERY_TOKENS = 64
_TEXT_TOKENS = 192


def chosen(rerank: object) -> str | None:
    """The model that a `rerank` argument asks for, if any. GRAPHMEM_RERANK is the default, and says what True means."""
    named = settings.text("GRAPHMEM_RERANK")
    if named is None or settings.is_flag(named):
        named, wanted = DEFAULT_MODEL, settings.flag("GRAPHMEM_RERANK", False)
    else:
        wanted = True
    if rerank is None or isinstance(rerank, bool):
        return named if (wanted if rerank is None else rerank) else None
    if not (isinstance(rerank, str) and rerank.strip()):
        raise InvalidInputError("rerank must be True, False, or a cross-encoder's name or folder")
    return rerank


def relevance(model: str, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """A score for each text, from a BERT cross-encoder in ONNX form. Each depends on its own text alone."""
    tokenizer, session, inputs = embedding.loaded(model)
    *asked, closing = tokenizer.encode(query[: _QUERY_TOKENS * 16]).ids
    asked = [*asked[:_QUERY_TOKENS], closing]

    def score(text: str) -> float:
        own = [*tokenizer.encode(text[: _TEXT_TOKENS * 16]).ids[1:-1][:_TEXT_TOKENS], closing]
        ids, segments = np.array([[asked + own], [[0] * len(asked) + [1] * len(own)]], np.int64)
        feed = {"input_ids": ids, "token_type_ids": segments, "attention_mask": np.ones_like(ids)}
        logits = inference.run(session, {name: feed[name] for name in inputs})[0]
        if logits.size != 1:
            raise ModelError(f"{model} is not a cross-encoder: it must give one score for a pair of texts")
        return float(logits.item())

    return np.array(workers.spread(score, texts) if texts else [], np.float32)
