"""Threads for work that releases the interpreter, such as running a model."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

_T = TypeVar("_T")
_U = TypeVar("_U")

CORES = os.cpu_count() or 1


@cache
def pool(*, bulk: bool = False) -> ThreadPoolExecutor:
    """Bulk work has threads of its own, one for each core, so that a query never queues behind it."""
    return ThreadPoolExecutor(CORES if bulk else 32, "graphmem")


def submit(threads: ThreadPoolExecutor, work: Callable[..., _T], *arguments: object) -> Future[_T]:
    """Run work on one of the threads, or here once the interpreter is exiting and they take no more."""
    try:
        return threads.submit(work, *arguments)
    except RuntimeError:
        done: Future[_T] = Future()
        done.set_result(work(*arguments))
        return done


def started(work: Callable[..., _T], *arguments: object) -> Future[_T]:
    """Submit work and let it begin. Its thread would otherwise wait for this one to release the interpreter."""
    future = submit(pool(), work, *arguments)
    time.sleep(0)
    return future


def then(first: Future[_T], work: Callable[[_T], _U]) -> Future[_U]:
    """Go on with a result on the thread that produces it, or at once if it is ready."""
    second: Future[_U] = Future()

    def go_on(done: Future[_T]) -> None:
        try:
            second.set_result(work(done.result()))
        except BaseException as error:  # noqa: BLE001 - raised again by whoever takes the result
            second.set_exception(error)

    first.add_done_callback(go_on)
    return second


def spread(work: Callable[[_T], _U], parts: Sequence[_T]) -> list[_U]:
    """Work on the parts side by side. This thread takes any that no other has begun, so it never queues."""
    others = [submit(pool(), work, part) for part in parts[1:]]
    return [work(parts[0])] + [
        work(part) if other.cancel() else other.result() for part, other in zip(parts[1:], others, strict=True)
    ]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)
