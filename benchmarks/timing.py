"""Timing calls, and printing what was found."""

import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from statistics import median, quantiles
from typing import NamedTuple

# The server compiles its hot paths as they are used.
WARM_UP = 1000, 10
"""The most calls, and seconds."""


class Timing(NamedTuple):
    median: float
    p95: float

    def __str__(self) -> str:
        return f"{self.median:.2f} ms (p95 {self.p95:.2f})"


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def warm(call: Callable, items: Sequence, limits: tuple[int, int] = WARM_UP) -> None:
    deadline = time.perf_counter() + limits[1]
    for item in islice(cycle(items), limits[0]):
        if time.perf_counter() < deadline:
            call(item)


def timed(call: Callable, items: Sequence, *, warm_up: Sequence = (), before: Callable | None = None) -> Timing:
    """Milliseconds for a call with each item. `before` is called first each time, off the clock."""
    warm(lambda item: (before and before(item), call(item)), warm_up)
    times = []
    for item in items:
        before and before(item)
        times.append(1000 * seconds(lambda item=item: call(item)))
    return Timing(median(times), quantiles(times, n=20)[-1])


def command_seconds(*command: str) -> float:
    return median(seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(5))


def report(what: str, figure: object) -> None:
    print(f"{what:62}{figure:.2f}" if isinstance(figure, float) else f"{what:62}{figure}", flush=True)
