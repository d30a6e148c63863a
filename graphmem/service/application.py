"""The one web application: the methods of `Memory`, the dashboard and, for a whole database, MCP and health."""

import asyncio
import inspect
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response

from graphmem.database import Database
from graphmem.errors import GraphmemError, InvalidInputError
from graphmem.memory import Memory
from graphmem.service import failures, methods
from graphmem.service.access import StoredTokens
from graphmem.service.dashboard import routes as dashboard
from graphmem.service.gate import Gate, Recognise

_HEALTH_SECONDS = 2


def application(recognise: Recognise, *routers: APIRouter) -> FastAPI:
    app = FastAPI(
        title="graphmem",
        version=version("graphmem"),
        # These pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        # FastAPI's spans and records would carry users' words, from queries and from refused bodies.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(failures.HANDLED, failures.explained),
    )
    for router in (methods.routes(), dashboard.routes(), *routers):
        app.include_router(router)
    app.add_middleware(Gate, recognise, {"/health", *dashboard.files()})
    describe = app.openapi

    def openapi() -> dict[str, Any]:
        schema = describe()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}

    app.openapi = openapi  # type: ignore[method-assign]
    return app


def for_database(**settings: Any) -> FastAPI:
    from graphmem.service import remote_mcp

    inspect.signature(Memory).bind(**settings)
    if fixed := sorted(settings.keys() & {"user_id", "project", "scopes"}):
        raise InvalidInputError(f"{fixed[0]} comes from each request's token, so leave it out")
    database = Database(**{name: settings[name] for name in inspect.signature(Database).parameters if name in settings})
    return application(StoredTokens(database, **settings), remote_mcp.routes(), _health(database))


def _health(database: Database) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    probe: asyncio.Task[bool] | None = None

    def is_ready() -> bool:
        with suppress(GraphmemError):
            status = database.status()
            return status.running and not status.pending and not status.problem
        return False

    @router.get("/health")
    async def health() -> Response:
        nonlocal probe
        # Callers share one probe, since anyone may call and a database that is down keeps it waiting.
        if probe is None or probe.done():
            probe = asyncio.create_task(asyncio.to_thread(is_ready))
        done, _ = await asyncio.wait([probe], timeout=_HEALTH_SECONDS)
        if done and done.pop().result():
            return methods.answer({"status": "ok"})
        return failures.failure(503, "the database is not ready; `graphmem db status` says why")

    return router
