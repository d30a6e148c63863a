"""Running models in a process that forks."""

import os
import threading
import time

import pytest

from graphmem import inference


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_waits_for_a_running_model():
    began, ended = threading.Event(), threading.Event()

    class Slow:
        def run(self, outputs, feed):
            began.set()
            time.sleep(0.2)
            ended.set()

    thread = threading.Thread(target=inference.run, args=(Slow(), {}))
    thread.start()
    began.wait()
    if (child := os.fork()) == 0:
        os._exit(0 if ended.is_set() else 1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
