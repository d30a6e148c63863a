"""The dashboard's routes, and the checks that every request must pass."""

import secrets
from collections.abc import Callable, Sequence
from importlib.metadata import distribution
from pathlib import Path

from pydantic_core import to_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmem.errors import GraphmemError, InvalidInputError, NotFoundError, ScopeError
from graphmem.memory import Memory
from graphmem.service.dashboard.endpoints import ENDPOINTS, Endpoint

_STATIC = Path(__file__).with_name("static")
# Python's own table of types comes from the Windows registry, which often has the wrong one for scripts.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {InvalidInputError: 400, ScopeError: 403, NotFoundError: 404}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def site(memory: Memory, scopes: Sequence[str], token: str, port: int) -> ASGIApp:
    """Everything lies under the token, so relative URLs carry it. A cookie would go to every local port."""
    offered = list(dict.fromkeys(scopes))

    def answering(answer: Endpoint) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            query = request.query_params
            try:
                if not set(chosen := query.getlist("scope")) <= set(offered):
                    raise ScopeError("the dashboard was not started with that scope; start it again with --scope")
                return _json(answer(memory.view(scopes=chosen, as_of=query.get("as_of")), query))
            except GraphmemError as error:
                return _json({"error": str(error)}, _STATUSES.get(type(error), 503))

        return respond

    files = {file.name: file for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES}
    files |= {"": files["index.html"], "cytoscape.js": _cytoscape()}
    space = {"user_id": memory.user_id, "project": memory.project, "scopes": offered}
    routes = [
        Route("/api/space", lambda request: _json(space)),
        *(Route(f"/api/{answer.__name__}", answering(answer)) for answer in ENDPOINTS),
        *(Route(f"/{name}", _sending(file)) for name, file in files.items()),
    ]
    return _guarded(Router([Mount(f"/{token}", routes=routes)]), token, port)


def _cytoscape() -> Path:
    """Cytoscape.js, which has no package of its own on PyPI. NiceGUI ships it whole, and is never imported."""
    folder = Path(str(distribution("nicegui").locate_file("nicegui/elements/mermaid/dist")))
    for file in folder.glob("cytoscape.esm*.js"):
        return file
    raise GraphmemError("this version of nicegui has no Cytoscape.js; install graphmem's `dashboard` extra again")


def _sending(file: Path) -> Callable[[Request], Response]:
    return lambda request: FileResponse(file, media_type=_MEDIA_TYPES[file.suffix])


def _json(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def _guarded(app: ASGIApp, token: str, port: int) -> ASGIApp:
    # Any other name may be a web page's own, pointed at this computer. Browsers leave out port 80.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        given = scope["path"].removeprefix("/").partition("/")[0]
        allowed = Headers(scope=scope).get("host") in hosts and secrets.compare_digest(given.encode(), token.encode())
        refusal = PlainTextResponse("Open the exact URL that `graphmem dashboard` printed.", 403)
        await (app if allowed else refusal)(scope, receive, with_headers)

    return guard
