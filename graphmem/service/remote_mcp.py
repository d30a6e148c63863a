"""The agent tools over MCP's streamable HTTP. No session is kept, so any worker can answer any request."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from graphmem.memory import Memory
from graphmem.service import gate, mcp_server
from graphmem.service.access import View

_memory: ContextVar[Callable[[], Memory]] = ContextVar("memory")


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    # The SDK sets up the root logger unless it has a handler, and that logger is the host application's.
    logging.root.addHandler(placeholder := logging.NullHandler())
    servers = {only: mcp_server.server(lambda: _memory.get()(), read_only=only) for only in (False, True)}
    logging.root.removeHandler(placeholder)

    @router.post("/mcp")
    async def mcp(request: Request, view: Annotated[View, Query()]) -> Response:
        caller = request.state.caller
        read_only = caller.token.read_only or view.as_of is not None
        return _Exchange(servers[read_only], partial(caller.memory, view))

    return router


class _Exchange(Response):
    """Hands one request to the SDK. It starts a manager of its own, as a mounted application has no lifespan."""

    def __init__(self, server: MCPServer[None], memory: Callable[[], Memory]) -> None:
        super().__init__()
        self._server, self._memory = server, memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _memory.set(self._memory)
        self._server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=gate.BODY_BYTES,
            # DNS rebinding gains nothing without a token, and behind a proxy the Host header can be anything.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        manager = self._server.session_manager
        async with manager.run():
            await manager.handle_request(scope, receive, send)
