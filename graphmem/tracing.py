"""Telling the host program where time goes, through `logging` and OpenTelemetry. Users' text is never told."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

_log = logging.getLogger("graphmem")
_SLOW_SECONDS = 1.0


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Time a block, or as a decorator a function, as the span `graphmem.<name>`. A slow one is logged at INFO."""
    # A program that collects spans has imported the API, and any other is spared the time that takes.
    get_tracer = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer", None)
    # An error's message can quote a user's text, so none is recorded.
    quiet = {"record_exception": False, "set_status_on_exception": False}
    span = get_tracer("graphmem").start_as_current_span(f"graphmem.{name}", **quiet) if get_tracer else nullcontext()
    start = time.perf_counter()
    try:
        with span:
            yield
    finally:
        seconds = time.perf_counter() - start
        _log.log(logging.INFO if seconds > _SLOW_SECONDS else logging.DEBUG, "%s took %.1f ms", name, seconds * 1000)
