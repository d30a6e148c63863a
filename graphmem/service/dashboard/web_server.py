"""Running the dashboard's web server on the loopback interface."""

import secrets
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn

from graphmem.domain import limits
from graphmem.errors import InvalidInputError
from graphmem.memory import Memory
from graphmem.service.dashboard.routes import site

_LOOPBACK = "127.0.0.1"


@contextmanager
def listening(memory: Memory, scopes: Sequence[str], port: int) -> Iterator[str]:
    with _bound(port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = site(memory, scopes, token, port)
        # This loads the space's search index, and shows a fault here rather than on the page.
        memory.view(scopes=scopes).overview(limit=1)
        # The access log would record the token.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False, server_header=False
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{port}/{token}/"
        finally:
            server.should_exit = True
            thread.join()


def _bound(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, limits.checked_count(port, "port", 65535)))
    except OSError as error:
        raise InvalidInputError(f"cannot listen on port {port}: {error.strerror}; choose another, or 0") from error
    # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
