"""Running the application under uvicorn."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from graphmem.errors import InvalidInputError

LOOPBACK = "127.0.0.1"
_SETTINGS: dict[str, Any] = {
    # The access log would record users' ids and questions.
    "access_log": False,
    "log_config": None,
    "lifespan": "off",
    "ws": "none",
    "proxy_headers": False,
    "server_header": False,
    # Longer than proxies and clients keep an idle connection, so that none sends a request on one that is closing.
    "timeout_keep_alive": 120,
    # A worker that is loading a model can be silent for many seconds.
    "timeout_worker_healthcheck": 60,
}


def bound(port: int, host: str = LOOPBACK) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        raise InvalidInputError(f"cannot listen on port {port!r} of {host}: {error}; choose another, or 0") from error
    # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(listener: socket.socket, workers: int) -> None:
    """Serve the database that the environment names until a signal comes, and then finish the requests in hand."""
    config = uvicorn.Config("graphmem.service:create_app", factory=True, workers=workers, **_SETTINGS)
    with suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            Multiprocess(config, sockets=[listener]).run()


@contextmanager
def in_background(app: ASGIApp, port: int = 0) -> Iterator[str]:
    """Serve on this computer alone while a `with` block runs, and give the address."""
    with bound(port) as listener:
        url, server = address(listener), uvicorn.Server(uvicorn.Config(app, **_SETTINGS))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
