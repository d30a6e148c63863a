"""Storing any number of memories: each batch is read and linked while Neo4j commits the one before."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from graphmem.handle import Handle
from graphmem.reading.presenter import Presenter
from graphmem.statements import Note
from graphmem.writing.composing import Draft
from graphmem.writing.storing import Batch


def stored(handle: Handle, batches: Iterable[Sequence[Draft]]) -> Iterator[Note]:
    """The notes as stored. Whatever goes wrong, the batches before it are committed first."""
    with ThreadPoolExecutor(1, "graphmem") as thread:
        flight: _Flight | None = None
        try:
            for drafts in batches:
                if flight and not flight.batch.can_lead(drafts):
                    yield from flight.landed()
                    flight = None
                batch = Batch(handle, drafts, after=flight.batch if flight else None)
                if flight:
                    yield from flight.landed()
                    batch.follow(flight.batch)
                flight = _Flight(batch, thread.submit(batch.commit))
                # Sharing the interpreter with the rest of its Python would only keep Neo4j waiting.
                flight.job.add_done_callback(flight.release)
                batch.sent.wait()
            yield from flight.landed() if flight else ()
        except Exception:
            # An earlier batch's failure comes first, as nothing after it was stored.
            if flight:
                flight.job.result()
            raise


class _Flight(NamedTuple):
    """A batch that is being committed."""

    batch: Batch
    job: Future[Presenter]

    def landed(self) -> list[Note]:
        self.job.result()
        return [draft.note for draft in self.batch.drafts]

    def release(self, _: object) -> None:
        self.batch.sent.set()
