"""Taking stored memories in batches that Neo4j can hold at once."""

from collections.abc import Iterable, Iterator

from graphmem.domain.batching import chunks
from graphmem.domain.identity import Space
from graphmem.repository.connection import Run
from graphmem.repository.queries import query

_FEW = 20
"""Up to this many memories fit whatever their sizes, so their sizes are not asked for."""


def memory_batches(run: Run, space: Space, ids: Iterable[str], most: int) -> Iterator[list[str]]:
    """The ids in order, in lists of at most `most`, cut short where the memories are large."""
    for chunk in chunks(ids, most):
        if len(chunk) <= _FEW:
            yield chunk
        else:
            sizes = run(query("memory_sizes"), {"space": space.id, "ids": chunk})[0][0]
            yield from (
                [id for id, _ in batch] for batch in chunks(zip(chunk, sizes, strict=True), most, lambda pair: pair[1])
            )
