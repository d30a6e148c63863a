"""A route for each method of `Memory`, with schemas made from its signature."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, SkipValidation, StrictBool, create_model
from pydantic_core import to_json

from graphmem.errors import InvalidInputError
from graphmem.memory import Memory
from graphmem.service.access import View
from graphmem.service.failures import Failure

_ONLY_IN_PYTHON = {"close", "tools", "view"}
_KEY = Header(min_length=1, max_length=200, description="Makes a write safe to send again, by giving it an id.")


def answer(result: object) -> Response:
    return Response(to_json(result), media_type="application/json")


def routes() -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}})
    for name, method in inspect.getmembers(Memory, inspect.isfunction):
        if not name.startswith("_") and name not in _ONLY_IN_PYTHON:
            router.post(
                f"/v1/{name}",
                name=name,
                operation_id=name,
                description=inspect.getdoc(method),
                response_model=get_type_hints(method)["return"],
            )(_endpoint(name, _arguments(method)))
    return router


def _arguments(method: Callable[..., object]) -> type[BaseModel]:
    """A model that describes the arguments and checks their names. The method checks values, in its own words."""
    hints, fields = get_type_hints(method), dict[str, Any]()
    for name, parameter in list(inspect.signature(method).parameters.items())[1:]:
        hint: object = Annotated[hints[name], SkipValidation]
        kinds = get_args(hints[name]) or [hints[name]]
        if bool in kinds:
            # A switch takes no text. Python would take "false" for true, and `rerank` would load the model named.
            hint = StrictBool | None if type(None) in kinds else StrictBool
        fields[name] = hint, Field() if parameter.default is parameter.empty else parameter.default
    title = f"{method.__name__.title().replace('_', '')}Arguments"
    return create_model(title, __config__=ConfigDict(extra="forbid", arbitrary_types_allowed=True), **fields)


def _endpoint(name: str, model: type[BaseModel]) -> Callable[..., Response]:
    def call(
        request: Request,
        view: Annotated[View, Query()],
        body: Any,
        idempotency_key: Annotated[str | None, _KEY] = None,
    ) -> Response:
        arguments = {given: getattr(body, given) for given in body.model_fields_set}
        if idempotency_key:
            arguments |= _ids(arguments, model, idempotency_key)
        return answer(getattr(request.state.caller.memory(view), name)(**arguments))

    call.__annotations__["body"] = model
    if not any(field.is_required() for field in model.model_fields.values()):
        call.__defaults__ = (model(), None)
    return call


def _ids(arguments: dict[str, Any], model: type[BaseModel], key: str) -> dict[str, Any]:
    """Ids, made from the key, for whatever has none. The library writes an id only once, whichever process asks."""
    if "id" in model.model_fields and not model.model_fields["id"].is_required():
        return {"id": key} if arguments.get("id") is None else {}
    if isinstance(rows := arguments.get("rows"), list) and not arguments.get("snapshot"):
        return {"rows": [row | {"id": f"{key}/{n}"} if _lacks_id(row) else row for n, row in enumerate(rows, 1)]}
    if isinstance(messages := arguments.get("messages"), list) and any(map(_lacks_id, messages)):
        # New ids would make the earlier turns of a transcript look new.
        raise InvalidInputError(
            "messages take no Idempotency-Key: to retry safely, send the whole transcript or give each message an id"
        )
    return {}


def _lacks_id(row: object) -> bool:
    return isinstance(row, dict) and row.get("id") is None
