"""Errors as JSON answers."""

import json
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response

from graphmem import errors

_STATUSES: dict[type[Exception], int] = {
    errors.InvalidInputError: 400,
    errors.ScopeError: 403,
    errors.NotFoundError: 404,
    errors.AmbiguousNameError: 409,
    errors.ConflictError: 409,
    errors.ModelError: 502,
    errors.GraphmemError: 503,
}
HANDLED = (errors.GraphmemError, RequestValidationError, HTTPException, Exception)


class Failure(BaseModel):
    """What went wrong. `type` is the name of graphmem's error, or else of the HTTP status."""

    error: str
    type: str


def failure(status: int, message: str, type: str | None = None) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    # A message can quote text that is not valid Unicode, which only escaped JSON can carry.
    body = json.dumps({"error": message, "type": type or HTTPStatus(status).name.title().replace("_", "")})
    return Response(body, status, headers, "application/json")


async def explained(request: object, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = errors.InvalidInputError("; ".join(map(_problem, error.errors()[:3])))
    if isinstance(error, HTTPException):
        answer = failure(error.status_code, error.detail)
        answer.headers.update(error.headers or {})
        return answer
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return failure(status, str(error), type(error).__name__)
    return failure(500, "a fault in graphmem itself; the server's log shows where")


def _problem(error: dict[str, Any]) -> str:
    place, *path = error["loc"]
    if not path or error["type"] == "json_invalid":
        return "the body must be a JSON object of the method's arguments, sent as Content-Type: application/json"
    said = {"missing": "is missing", "extra_forbidden": "is unknown"}.get(error["type"], f"is wrong: {error['msg']}")
    return f"`{str(path[0])[:80]}` in the {place} {said}"
