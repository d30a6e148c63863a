"""Letting the next batch be prepared while Neo4j commits the one before."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from graphmem import workers
from graphmem.repository.connection import Sent


class BackgroundWriter:
    """Makes writes in order on a thread of its own. However the block is left, the last is finished first."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "graphmem")
        self._job: Future[object] | None = None

    def start(self, write: Callable[[Sent], object]) -> None:
        self.finish()
        sent = threading.Event()
        self._job = workers.submit(self._thread, write, sent.set)
        self._job.add_done_callback(lambda _: sent.set())
        # Sharing the interpreter with the write's own Python would only keep Neo4j waiting.
        sent.wait()

    def finish(self) -> None:
        """Wait for the write that is under way, and raise its error if it fails."""
        job, self._job = self._job, None
        if job:
            job.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._thread:
            self.finish()
