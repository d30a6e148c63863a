"""Storing any number of memories: each batch is read and linked while Neo4j commits the one before."""

from collections.abc import Iterable, Iterator

from graphmem.handle import Handle
from graphmem.statements import Note
from graphmem.writing import drafting
from graphmem.writing.relay import Relay
from graphmem.writing.storing import Batch


def stored(handle: Handle, rows: Iterable[object], scope: object, known_at: int | None) -> Iterator[Note]:
    """The notes as stored."""
    last: Batch | None = None
    with Relay() as relay:
        for drafts in drafting.drafts(handle, rows, scope, known_at, relay.finish):
            leader = last if last and last.can_lead(drafts) else None
            if not leader:
                relay.finish()
            batch = Batch(handle, drafts, after=leader)
            relay.finish()
            if leader:
                batch.follow(leader)
            relay.start(batch.commit)
            yield from _notes(last)
            last = batch
    yield from _notes(last)


def _notes(batch: Batch | None) -> list[Note]:
    return [draft.note for draft in batch.drafts] if batch else []
