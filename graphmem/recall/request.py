"""What a caller asks of recall."""

from typing import NamedTuple

from graphmem.domain.statements import MemoryRecord
from graphmem.domain.where import Where
from graphmem.read import context


class Request(NamedTuple):
    """The checked arguments of `Memory.recall`."""

    query: str
    limit: int
    depth: int
    speaker: str | None
    where: Where
    max_chars: int | None
    show_ids: bool = False
    rerank: str | None = None
    """The cross-encoder's name or folder."""

    @property
    def room(self) -> int:
        """The most characters in the context."""
        return context.room_for(self.limit) if self.max_chars is None else self.max_chars

    def allows(self, memory: MemoryRecord) -> bool:
        """Whether a memory passes `where`. The search index can let one through by chance."""
        return not self.where or self.where.allows(memory, memory.known_at)
