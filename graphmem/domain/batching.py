"""Cutting work into batches that are bounded by their count and by their text."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from graphmem.domain import limits
from graphmem.domain.statements import Declaration, Fact, MemoryRecord

_T = TypeVar("_T")


def text_size(item: MemoryRecord | Fact) -> int:
    """About how many characters a memory or a fact holds."""
    own = sum(len(value) for value in vars(item).values() if type(value) is str)
    return own + sum(map(len, item.aliases)) if isinstance(item, Declaration) else own


def chunks(items: Iterable[_T], size: int, chars: Callable[[_T], int] = lambda _: 0) -> Iterator[list[_T]]:
    """Lists of `size` items, cut short where their `chars` add up to more than Neo4j should hold at once."""
    chunk: list[_T] = []
    total = 0
    for item in items:
        chunk.append(item)
        total += chars(item)
        if len(chunk) == size or total >= limits.BATCH_CHARS:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk
