"""Waiting for another thread or process."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

PATIENCE = 120
"""How many seconds a test waits for something that should happen. Only a failing test waits that long."""


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def at_once(work, items):
    """The result for each item, from a thread each. It also saves time: one works while another waits for Neo4j."""
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


@contextmanager
def started(command, **options):
    """A process that is killed when the block ends, so that one which will not stop cannot hang the run."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()
