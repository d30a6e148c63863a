"""The dashboard's routes. Its files are public, and what the page asks needs a token like any other request."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response

from graphmem import local
from graphmem.errors import NotFoundError, ScopeError
from graphmem.memory import Memory
from graphmem.service.access import View
from graphmem.service.dashboard.endpoints import ENDPOINTS, Asked, Endpoint
from graphmem.service.methods import answer

_STATIC = Path(__file__).with_name("static")
# Python's own table of types comes from the Windows registry, which often has the wrong one for scripts.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    # These only read, but are posted because a question can be longer than a URL.
    router.post("/api/space")(_space)
    for endpoint in ENDPOINTS:
        router.post(f"/api/{endpoint.__name__}")(_answering(endpoint))
    for path, read in files().items():
        router.get(path)(_sending(read, _MEDIA_TYPES[Path(path).suffix or ".html"]))
    return router


def files() -> dict[str, Callable[[], bytes]]:
    """What reads each of the page's files, by the path that it is served at."""
    own = {f"/{file.name}": file.read_bytes for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES}
    return {**own, "/": own["/index.html"], "/cytoscape.js": local.cytoscape}


def _space(request: Request) -> Response:
    memory, scopes = _memory(request), request.state.caller.token.scopes
    return answer({"user_id": memory.user_id, "project": memory.project, "scopes": scopes, "as_of": memory.as_of})


def _answering(endpoint: Endpoint) -> Callable[[Request, Asked], Response]:
    def respond(request: Request, asked: Asked) -> Response:
        try:
            return answer(endpoint(_memory(request), asked))
        except NotFoundError:
            # The chosen entity is often unknown at another time or in other scopes, which is no failure.
            return answer(None)

    return respond


def _memory(request: Request) -> Memory:
    """The view that the page has chosen, which holds only the scopes that are switched on."""
    caller, query = request.state.caller, request.query_params
    if not set(chosen := query.getlist("scope")) <= set(caller.token.scopes):
        raise ScopeError("the dashboard was not given that scope; it takes those of --scope, or of its token")
    view = View(scopes=chosen, **{name: query.get(name) for name in View.model_fields.keys() - {"scopes"}})
    memory: Memory = caller.memory(view)
    return memory


def _sending(read: Callable[[], bytes], media_type: str) -> Callable[[], Response]:
    return lambda: Response(read(), media_type=media_type)
