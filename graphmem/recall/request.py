"""What a caller asks of recall."""

from collections.abc import Sequence
from typing import NamedTuple

from graphmem.domain.statements import MemoryRecord
from graphmem.index import features


class Request(NamedTuple):
    """The checked arguments of `Memory.recall`."""

    query: str
    limit: int
    depth: int
    speaker: str | None
    tags: Sequence[str]
    max_chars: int | None
    show_ids: bool = False

    def allows(self, memory: MemoryRecord) -> bool:
        """Whether a memory passes `where`. The search index can let one through by chance."""
        return not self.tags or set(self.tags).issubset(features.tags_of(memory))
