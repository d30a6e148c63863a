"""Threads for work that releases the interpreter's lock, such as running a model."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

_T = TypeVar("_T")
_U = TypeVar("_U")


@cache
def pool(*, bulk: bool = False) -> ThreadPoolExecutor:
    """Bulk work has threads of its own, one for each core, so that a query never queues behind it."""
    return ThreadPoolExecutor(os.cpu_count() if bulk else 32, "graphmem")


def started(work: Callable[..., _T], *arguments: object) -> Future[_T]:
    """Submit work and let it begin. Its thread would otherwise wait for this one to release the interpreter."""
    future = pool().submit(work, *arguments)
    time.sleep(0)
    return future


def then(first: Future[_T], work: Callable[[_T], _U]) -> Future[_U]:
    """Go on with a result on the thread that produces it, or at once if it is ready."""
    second: Future[_U] = Future()

    def go_on(_: object) -> None:
        try:
            second.set_result(work(first.result()))
        except BaseException as error:  # noqa: BLE001 - raised again by whoever takes the result
            second.set_exception(error)

    first.add_done_callback(go_on)
    return second


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)
