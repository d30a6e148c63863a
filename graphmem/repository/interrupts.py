"""Keeping Ctrl-C and signal-based timeouts out of the Neo4j driver.

An exception that is raised inside the driver can return a connection to its pool with an answer unread, which the
next caller would then get. Python runs signal handlers on the main thread only, so that thread hands its queries to
another and waits.
"""

import contextvars
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from graphmem import forks

_T = TypeVar("_T")
_SETTLE_SECONDS = 1.0


class AbandonedError(Exception):
    """The caller was interrupted, and no longer waits for this work."""


class _Job(Generic[_T]):
    """Work for another thread. It is built on SimpleQueue, since an interrupt can leave a Future locked."""

    def __init__(self, work: Callable[[Callable[[], None]], _T]) -> None:
        self.work = work
        self.context = contextvars.copy_context()
        self.abandoned = False
        self.running = False
        self.outcome: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def check(self) -> None:
        if self.abandoned:
            raise AbandonedError

    def run(self) -> tuple[_T | None, BaseException | None]:
        self.running = True
        try:
            self.check()
            return self.context.run(self.work, self.check), None
        except BaseException as error:  # noqa: BLE001 - raised again on the caller's thread
            return None, error
        finally:
            self.running = False


_idle: list[SimpleQueue[_Job[Any]]] = []
"""The inbox of each thread that has no job. There is a second only while an abandoned job is still stuck."""


def sheltered(work: Callable[[Callable[[], None]], _T]) -> _T:
    """Run `work` where no signal handler can raise. It is given a function that raises once the caller has left."""
    if threading.current_thread() is not threading.main_thread() or not (inbox := _inbox()):
        return work(lambda: None)
    job = _Job(work)
    try:
        inbox.put(job)
        result, error = job.outcome.get()
    except BaseException:
        job.abandoned = True
        # A write that is already on the wire should end before the caller makes its next one.
        if job.running:
            with suppress(Empty):
                job.outcome.get(timeout=_SETTLE_SECONDS)
        raise
    if error:
        raise error
    value: _T = result
    return value


def _inbox() -> SimpleQueue[_Job[Any]] | None:
    if _idle:
        return _idle.pop()
    inbox: SimpleQueue[_Job[Any]] = SimpleQueue()
    if not threading.main_thread().is_alive():
        return None  # The interpreter is exiting, and starts no more threads.
    threading.Thread(target=_serve, args=(inbox,), name="graphmem-queries", daemon=True).start()
    return inbox


def _serve(inbox: SimpleQueue[_Job[Any]]) -> None:
    while True:
        job = inbox.get()
        outcome = job.run()
        _idle.append(inbox)
        job.outcome.put(outcome)
        del job, outcome


forks.in_child(_idle.clear)
