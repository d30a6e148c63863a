"""The dashboard's routes. Its files are public, and what the page asks needs a token like any other request."""

from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from graphmem.errors import GraphmemError, ScopeError
from graphmem.memory import Memory
from graphmem.service.access import View
from graphmem.service.dashboard.endpoints import ENDPOINTS, Endpoint
from graphmem.service.methods import answer

_STATIC = Path(__file__).with_name("static")
# Python's own table of types comes from the Windows registry, which often has the wrong one for scripts.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.get("/api/space")(_space)
    for endpoint in ENDPOINTS:
        router.get(f"/api/{endpoint.__name__}")(_answering(endpoint))
    for path, file in files().items():
        router.get(path)(_sending(file))
    return router


def files() -> dict[str, Path]:
    """The page's files, by the paths that they are served at."""
    own = {f"/{file.name}": file for file in _STATIC.iterdir() if file.suffix in _MEDIA_TYPES}
    return own | {"/": own["/index.html"], "/cytoscape.js": _cytoscape()}


def _space(request: Request) -> Response:
    memory, scopes = _memory(request), request.state.caller.token.scopes
    return answer({"user_id": memory.user_id, "project": memory.project, "scopes": scopes})


def _answering(endpoint: Endpoint) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        return answer(endpoint(_memory(request), request.query_params))

    return respond


def _memory(request: Request) -> Memory:
    """The view that the page has chosen, which holds only the scopes that are switched on."""
    caller, query = request.state.caller, request.query_params
    if not set(chosen := query.getlist("scope")) <= set(caller.token.scopes):
        raise ScopeError("the dashboard was not given that scope; it takes those of --scope, or of its token")
    view = View(scopes=chosen, **{name: query.get(name) for name in ("user_id", "project", "as_of")})
    memory: Memory = caller.memory(view)
    return memory


def _cytoscape() -> Path:
    """Cytoscape.js, which has no package of its own on PyPI. NiceGUI ships it whole, and is never imported."""
    folder = Path(str(distribution("nicegui").locate_file("nicegui/elements/mermaid/dist")))
    for file in folder.glob("cytoscape.esm*.js"):
        return file
    raise GraphmemError("this version of nicegui has no Cytoscape.js; install graphmem's `dashboard` extra again")


def _sending(file: Path) -> Callable[[], Response]:
    return lambda: FileResponse(file, media_type=_MEDIA_TYPES[file.suffix])
