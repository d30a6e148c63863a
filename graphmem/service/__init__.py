"""Serving memory to other programs and to a browser. It needs the `serve` extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from graphmem.errors import GraphmemError, needs_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

__all__ = ["create_app"]

_EXTRAS = {"dashboard": ("fastapi", "uvicorn"), "serve": ("fastapi", "uvicorn", "mcp")}


def create_app(**settings: Any) -> "FastAPI":
    """The application that `graphmem serve` runs, to mount in your own.

    It takes the arguments of `Memory`, apart from the user, project and scopes, which each request's token gives.
    """
    require("serve")
    from graphmem.service.application import for_database

    return for_database(**settings)


def require(extra: str) -> None:
    if not all(map(find_spec, _EXTRAS[extra])):
        raise GraphmemError(needs_extra("this", extra))
