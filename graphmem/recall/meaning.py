"""Comparing a query's meaning with every memory's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphmem import embedding, workers
from graphmem.index.index_view import IndexView, Scores
from graphmem.recall import weights


class Meaning:
    """Making one starts embedding the query, on a thread that leaves the interpreter to the first stages."""

    def __init__(self, embedder: embedding.Embedder, query: str) -> None:
        self.embedder = embedder
        self.is_cheap = isinstance(embedder, embedding.LocalEmbedder)
        """Whether more texts may be embedded, which is worth a millisecond each but not a request to a server."""
        self._vector = workers.started(embedding.quantised, embedder, [query])

    def cosines(self, view: IndexView, speakers: Sequence[str]) -> Scores:
        """Each row's likeness to the query, apart from the names of the `speakers` that it has."""
        if not (speakers and self.is_cheap):
            return view.cosines(self._vector.result()[0])
        # A turn is embedded with its speaker's name, so a query with that name resembles all that they ever said.
        vector = _unit(self._vector.result())[0]
        for name in embedding.name_vectors(self.embedder, [f"{speaker}:" for speaker in speakers]):
            vector -= weights.SPEAKERS_NAME * (vector @ name) * name
        return view.cosines(np.rint(vector / np.abs(vector).max() * 127).astype(np.int8))

    def of(self, texts: list[str], part: str | None = None) -> Scores:
        """The likeness of some other texts to the query, or to a part of it."""
        query = embedding.name_vectors(self.embedder, [part]) if part else _unit(self._vector.result())
        result: Scores = embedding.name_vectors(self.embedder, texts) @ query[0]
        return result


def _unit(vectors: NDArray[np.int8]) -> Scores:
    result: Scores = vectors / np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True), 1)
    return result
