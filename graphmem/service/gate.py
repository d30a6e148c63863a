"""What a request passes before any route sees it: room in the process, a valid token, and a body within the limit."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmem.errors import GraphmemError
from graphmem.service.access import Caller
from graphmem.service.failures import failure

Recognise = Callable[[str], Awaitable[Caller | None]]

BODY_BYTES = 32 * 2**20
BODY_SECONDS = 60
REQUESTS = 128
"""How many a process has in hand at once, running or waiting for a thread."""

_log = logging.getLogger(__name__)
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Gate:
    """Middleware that leaves the caller in `request.state.caller`. Only the `public` paths need no token."""

    def __init__(self, app: ASGIApp, recognise: Recognise, public: Collection[str]) -> None:
        self._app, self._recognise, self._public = app, recognise, public
        self._in_hand = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["path"].removeprefix(scope.get("root_path", "")) in self._public:
            await self._app(scope, receive, with_headers)
        elif self._in_hand >= REQUESTS:
            await failure(503, "the server is busy and did nothing; try again")(scope, receive, with_headers)
        else:
            self._in_hand += 1
            try:
                body = await self._admitted(Request(scope, receive))
                if isinstance(body, Response):
                    await body(scope, receive, with_headers)
                else:
                    await self._app(scope, _replaying(body, receive), with_headers)
            finally:
                self._in_hand -= 1

    async def _admitted(self, request: Request) -> bytes | Response:
        """The request's body, or the answer that refuses it."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        try:
            caller = await self._recognise(secret.strip()) if scheme.lower() == "bearer" else None
        except GraphmemError as error:
            # The message names the database's address, which a stranger should not learn.
            _log.warning("cannot check a token: %s", error)
            return failure(503, "the token cannot be checked now; the server's log says why")
        if caller is None:
            return failure(401, "the token is missing, unknown, revoked or expired; send Authorization: Bearer TOKEN")
        request.state.caller = caller
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > BODY_BYTES:
                        return failure(413, f"the body is over the limit of {BODY_BYTES:,} bytes; send it in parts")
        except (TimeoutError, ClientDisconnect):
            return failure(408, f"the body did not arrive whole within {BODY_SECONDS} seconds")
        return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
