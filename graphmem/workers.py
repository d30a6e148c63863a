"""Threads for work that releases the interpreter's lock, such as running a model."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache


@cache
def pool(*, bulk: bool = False) -> ThreadPoolExecutor:
    """Bulk work has threads of its own, one for each core, so that a query never queues behind it."""
    return ThreadPoolExecutor(os.cpu_count() if bulk else 32, "graphmem")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)
