"""Staying right in a forked process, which inherits its parent's sockets and locks but none of its threads."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

_T = TypeVar("_T")


def in_child(reset: Callable[[], object]) -> None:
    """Have `reset` called in every forked child."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def module_lock() -> threading.Lock:
    """A lock that a fork waits for, so that no child inherits it locked. It is kept until the process ends."""
    lock = threading.Lock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


_blocks: set[threading.Lock] = set()


def _await_blocks() -> None:
    for block in list(_blocks):
        with block:
            pass


# Handlers run in reverse before a fork, so the gate is shut first.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_await_blocks)
_gate = module_lock()


@contextmanager
def held_off() -> Iterator[None]:
    """A block that a fork waits for. Unlike with a `module_lock`, many threads can be in one at once."""
    with (block := threading.Lock()):
        try:
            with _gate:
                _blocks.add(block)
            yield
        finally:
            _blocks.discard(block)


class PerProcess(Generic[_T]):
    """Gives each process a value of its own, such as an HTTP client, which is made when first asked for."""

    def __init__(self, make: Callable[[], _T]) -> None:
        self._make = make
        # A child keeps its parent's value unused, as closing it could end the parent's connections.
        self._made: dict[int, _T] = {}

    def __call__(self) -> _T:
        pid = os.getpid()
        return self._made[pid] if pid in self._made else self._made.setdefault(pid, self._make())
