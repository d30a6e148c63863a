"""Threads for work that releases the interpreter, such as running a model.

`concurrent.futures` is not used, because Ctrl-C can leave its locks held and so hang every later call.
"""

import atexit
import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from graphmem import forks

_T = TypeVar("_T")
_U = TypeVar("_U")

CORES = os.cpu_count() or 1
_EXIT_SECONDS = 5


class Job(Generic[_T]):
    """Work that is done once: by a worker, or by whoever asks for the result first, so that nobody queues."""

    _value: _T

    def __init__(self, work: Callable[[], _T]) -> None:
        self._work: Callable[[], _T] | None = work
        self._error: Exception | None = None
        self._lock = threading.Lock()

    def result(self) -> _T:
        self.run()
        if self._error:
            raise self._error
        return self._value

    def cancel(self) -> None:
        """Drop the work if it has not begun. Its result must not be asked for."""
        self._work = None

    def run(self) -> None:
        with self._lock:
            if work := self._work:
                try:
                    self._value = work()
                except Exception as error:  # noqa: BLE001 - raised again by `result`
                    self._error = error
                self._work = None


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.jobs: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self.threads: list[threading.Thread] = []

    def put(self, job: Job[Any]) -> None:
        # Once the interpreter is exiting no thread is started, and callers do their own jobs.
        if len(self.threads) < max(CORES, 2) and threading.main_thread().is_alive():
            thread = threading.Thread(target=self._serve, name="graphmem", daemon=True)
            thread.start()
            self.threads.append(thread)
        self.jobs.put(job)

    def _serve(self) -> None:
        while job := self.jobs.get():
            job.run()
            del job
        self.jobs.put(None)

    def stop(self) -> None:
        """Let running jobs end, since a model that is cut off at exit can crash the process."""
        self.jobs.put(None)
        for thread in self.threads:
            thread.join(_EXIT_SECONDS)


_pool = _Pool()
atexit.register(_pool.stop)
forks.in_child(_pool.reset)


def submit(work: Callable[..., _T], *arguments: object) -> Job[_T]:
    job = Job(partial(work, *arguments))
    _pool.put(job)
    return job


def started(work: Callable[..., _T], *arguments: object) -> Job[_T]:
    """Submit work and let it begin. Its thread would otherwise wait for this one to release the interpreter."""
    job = submit(work, *arguments)
    time.sleep(0)
    return job


def spread(work: Callable[[_T], _U], parts: Sequence[_T]) -> list[_U]:
    """Work on the parts side by side."""
    others = [submit(work, part) for part in parts[1:]]
    return [*map(work, parts[:1]), *(job.result() for job in others)]
