"""Turning text into vectors."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphmem import downloads, forks, inference, settings
from graphmem.errors import InvalidInputError, ModelError, UnavailableError, needs_extra

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256
_TEXTS_A_REQUEST = 32
_BYTES_A_TEXT = 8000
"""A token is at least a byte, so this fits a context of 8,192 tokens in any script."""
_MOST_NAME_VECTORS = 20_000
_name_vectors: dict[tuple[str, str], NDArray[np.int8]] = {}


class Embedder(Protocol):
    """Gives similar texts similar vectors. It may be called from several threads."""

    @property
    def name(self) -> str:
        """Recorded with a space, so that vectors from different models are never compared."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector for each text, each depending on its own text alone."""


class LocalEmbedder:
    """A mean-pooled sentence encoder in ONNX form, from huggingface.co or a folder, run on the CPU."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = model

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokenizer, session, inputs = loaded(self.name)
        vectors = []
        for text in texts:
            *ids, closing = tokenizer.encode(text[: _MOST_TOKENS * 16]).ids
            tokens = np.array([[*ids[: _MOST_TOKENS - 1], closing]], np.int64)
            feed = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
            hidden = inference.run(session, {name: feed.get(name, tokens * 0) for name in inputs})[0]
            vectors.append(hidden[0].mean(axis=0))
        return np.array(vectors, dtype=np.float32)

    def fetch(self) -> Path:
        """Download the model, unless that has been done, and return its weights."""
        return _weights(self.name)


class RemoteEmbedder:
    """The embeddings endpoint of OpenAI or of a compatible server, such as Ollama. Needs the `llm` extra."""

    def __init__(self, model: str, *, base_url: str | None = None, api_key: str | None = None) -> None:
        try:
            import openai
        except ImportError:
            raise ModelError(needs_extra("a remote embedder", "llm")) from None
        self.name = f"openai:{model}"
        self._model = model
        # A key from the environment is OpenAI's, so it is not sent to any other server.
        key = api_key or (base_url and "none")
        self._client = forks.PerProcess(partial(openai.OpenAI, base_url=base_url, api_key=key, timeout=60))

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        cut = [text.encode()[:_BYTES_A_TEXT].decode(errors="ignore") for text in texts]
        vectors = []
        for start in range(0, len(cut), _TEXTS_A_REQUEST):
            answer = self._client().embeddings.create(model=self._model, input=cut[start : start + _TEXTS_A_REQUEST])
            # Some servers leave out an index of 0.
            vectors += [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
        return vectors


def chosen(embedder: Embedder | str | None) -> Embedder:
    """The embedder that a caller's argument means. With none, it is the one that GRAPHMEM_EMBEDDER names."""
    if embedder is None:
        embedder = settings.text("GRAPHMEM_EMBEDDER") or DEFAULT_MODEL
    if isinstance(embedder, str):
        return _named(embedder, settings.text("GRAPHMEM_LLM_URL"))
    if not (isinstance(getattr(embedder, "name", None), str) and hasattr(embedder, "embed")):
        raise InvalidInputError("embedder must be a model's name, or an object with `name` and `embed(texts)`")
    return embedder


@cache
def _named(name: str, url: str | None) -> Embedder:
    if name.startswith("openai:"):
        return RemoteEmbedder(name.removeprefix("openai:"), base_url=url, api_key=settings.text("GRAPHMEM_LLM_KEY"))
    return LocalEmbedder(name)


def quantised(embedder: Embedder, texts: Sequence[str]) -> NDArray[np.int8]:
    """The texts' vectors, scaled to one byte a dimension, which keeps their directions but not their lengths."""
    try:
        vectors = np.asarray(embedder.embed(texts), dtype=np.float32)
    except (ModelError, UnavailableError):
        raise
    except Exception as error:
        raise ModelError(f"the embedder {embedder.name} failed, and nothing was stored: {error}") from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise ModelError(f"the embedder {embedder.name} must return one vector of numbers for each text")
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-30)
    result: NDArray[np.int8] = np.rint(vectors / peaks * 127).astype(np.int8)
    return result


def name_vectors(embedder: Embedder, names: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors for names, which are remembered because the same ones are asked for again and again."""
    if len(_name_vectors) > _MOST_NAME_VECTORS:
        _name_vectors.clear()
    found = {name: _name_vectors.get((embedder.name, name)) for name in names}
    if new := [name for name, vector in found.items() if vector is None]:
        for name, vector in zip(new, quantised(embedder, new), strict=True):
            found[name] = _name_vectors[embedder.name, name] = vector
    vectors = np.array([found[name] for name in names], np.float32)
    result: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return result


def require_match(embedder: Embedder, stored: str | None) -> None:
    if stored not in (None, embedder.name):
        raise ModelError(
            f"this space was embedded with {stored}, not {embedder.name}: "
            "use its own embedder (GRAPHMEM_EMBEDDER), or embed it again with `graphmem db reembed`"
        )


_loading = forks.module_lock()


def loaded(model: str) -> "tuple[Any, InferenceSession, list[str]]":
    """The tokenizer, the session and the names of the inputs of an ONNX model from huggingface.co or a folder."""
    with _loading:
        return _load(model)


@cache
def _load(model: str) -> "tuple[Any, InferenceSession, list[str]]":
    weights = _weights(model)
    session, tokenizer = inference.session(weights), inference.tokenizer(weights.parent.parent / _TOKENIZER)
    return tokenizer, session, [given.name for given in session.get_inputs()]


def _weights(model: str) -> Path:
    """The model's weights, with its tokenizer in the folder above them."""
    if model == DEFAULT_MODEL:
        return [downloads.model_file(model, name, _DEFAULT_REVISION, sha) for name, sha in _DEFAULT_FILES.items()][-1]
    own = Path(model).is_dir()
    folder = Path(model) if own else downloads.folder(model)
    for name in _WEIGHTS:
        if (folder / name).is_file() and (folder / _TOKENIZER).is_file():
            return folder / name
    if own:
        raise ModelError(f"the folder {model} must hold {_TOKENIZER} and {' or '.join(_WEIGHTS)}")
    downloads.model_file(model, _TOKENIZER)
    try:
        return downloads.model_file(model, _WEIGHTS[0])
    except downloads.NoSuchFileError:
        # Only then: the two files give different vectors, and a space records just the model's name.
        return downloads.model_file(model, _WEIGHTS[1])
