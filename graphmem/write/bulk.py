"""Storing any number of memories: each batch is read and linked while Neo4j commits the one before."""

from collections.abc import Iterable, Iterator

from graphmem.domain.statements import MemoryRecord
from graphmem.handle import Handle
from graphmem.write import draft_rows
from graphmem.write.background import BackgroundWriter
from graphmem.write.store import Batch


def stored(handle: Handle, rows: Iterable[object], scope: object, known_at: int | None) -> Iterator[MemoryRecord]:
    """The memories as stored."""
    last: Batch | None = None
    with BackgroundWriter() as background:
        for drafts in draft_rows.drafts(handle, rows, scope, known_at, background.finish):
            leader = last if last and last.can_lead(drafts) else None
            if not leader:
                background.finish()
            batch = Batch(handle, drafts, after=leader)
            background.finish()
            if leader:
                batch.follow(leader)
            background.start(batch.commit)
            yield from _memories(last)
            last = batch
    yield from _memories(last)


def _memories(batch: Batch | None) -> list[MemoryRecord]:
    return [draft.memory for draft in batch.drafts] if batch else []
