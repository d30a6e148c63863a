"""An interactive picture of one space, served to a browser on this computer."""

import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from graphmem import local, progress, service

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
            # A Ctrl-C that comes just as a sleep begins is noticed only when that sleep ends.
            time.sleep(0.5)


@contextmanager
def running(memory: "Memory", *, scopes: Sequence[str] = (), port: int = 0) -> Iterator[str]:
    """Serve the dashboard while a `with` block runs, and give its URL."""
    service.require("dashboard")
    from graphmem.service import access, application, web_server

    # These fetch the script and load the space's search index, and show a fault here rather than on the page.
    local.cytoscape()
    memory.view(scopes=scopes).overview(limit=1)
    reader = access.OneReader(memory, scopes)
    with web_server.in_background(application.application(reader), port) as url:
        yield f"{url}/#token={reader.secret}"
