"""Giving a space's memories the vectors of another model."""

from collections.abc import Callable, Mapping
from functools import partial

from graphmem import embedding, workers
from graphmem.domain.batching import chunks
from graphmem.domain.identity import Space
from graphmem.embedding import Embedder
from graphmem.errors import ConflictError
from graphmem.index import features
from graphmem.repository import admin
from graphmem.repository.admin import LockedSpace
from graphmem.repository.connection import Connection

BATCH = 512
_EMBEDDED_AT_A_TIME = 32


def reembed(connection: Connection, space: Space, embedder: Embedder, advance: Callable[[int], None]) -> None:
    """Embed a space's memories again, in order of id, going on where an interrupted run stopped.

    Until the last batch the space's embedder is marked as unfinished, which makes `store` and `recall` refuse it, so
    that vectors of two models are never compared.
    """
    # Try the model first, so that one that cannot run leaves the space usable.
    embedding.quantised(embedder, ["test"])
    unfinished = f"{embedder.name} (unfinished)"
    after = admin.held(connection, space, partial(_begin, unfinished))
    while texts := admin.held(connection, space, partial(LockedSpace.texts, after=after, most=BATCH)):
        parts = chunks((features.searched_text(*row[1:]) for row in texts), _EMBEDDED_AT_A_TIME)
        embedded = workers.spread(partial(embedding.quantised, embedder), list(parts))
        vectors = (row for rows in embedded for row in rows)
        new = {text[0]: {"vector": vector.tobytes()} for text, vector in zip(texts, vectors, strict=True)}
        after = admin.held(connection, space, partial(_write, unfinished, after, new))
        advance(len(texts))
    admin.held(connection, space, partial(_finish, unfinished, after, embedder.name))


def _begin(unfinished: str, held: LockedSpace) -> str:
    state = held.state
    state.require_whole(held.writer.space)
    after = (state.reembedded or "") if state.embedder == unfinished else ""
    held.record(embedder=unfinished, reembedded=after)
    return after


def _write(unfinished: str, after: str, new: Mapping[str, Mapping[str, bytes]], held: LockedSpace) -> str:
    last = list(new)[-1]
    _require(held, unfinished, after, last)
    held.set_memories(new)
    held.record(reembedded=last)
    return last


def _finish(unfinished: str, after: str, name: str, held: LockedSpace) -> None:
    if held.state.embedder != name:
        _require(held, unfinished, after)
        held.record(embedder=name, reembedded=None)


def _require(held: LockedSpace, unfinished: str, *places: str) -> None:
    if held.state.embedder != unfinished or held.state.reembedded not in places:
        raise ConflictError(f"another process is embedding {held.writer.space} too: let it finish")
