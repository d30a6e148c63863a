"""An interactive picture of one space, served to a browser on this computer."""

import time
import webbrowser
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from graphmem import progress
from graphmem.errors import GraphmemError

if TYPE_CHECKING:
    from graphmem.memory import Memory

__all__ = ["running", "serve"]


def serve(memory: "Memory", *, scopes: Sequence[str], port: int = 0, open_browser: bool = True) -> None:
    """Print the dashboard's URL, and serve it until Ctrl-C. The page can switch each of `scopes` on and off."""
    with suppress(KeyboardInterrupt), running(memory, scopes=scopes, port=port) as url:
        print(url, flush=True)
        progress.say("Anyone on this computer who has that URL can read this space. Ctrl-C stops the dashboard.")
        if open_browser:
            webbrowser.open(url)
        while True:
            time.sleep(3600)


def running(memory: "Memory", *, scopes: Sequence[str] = (), port: int = 0) -> AbstractContextManager[str]:
    """Serve the dashboard while a `with` block runs, and give its URL."""
    if not all(map(find_spec, ("nicegui", "starlette", "uvicorn"))):
        raise GraphmemError(
            "the dashboard needs an extra: pip install 'PATH[dashboard]', where PATH is graphmem's checkout"
        )
    from graphmem.service.dashboard.web_server import listening

    return listening(memory, scopes, port)
