"""Memories and facts as the JSON objects of an export, in both directions. `stored_form` lists their fields."""

import base64
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from graphmem.domain import identity, times
from graphmem.domain.identity import Space
from graphmem.domain.statements import Fact, MemoryRecord, MentionStatement, Statement, Trace, source_of
from graphmem.domain.stored_form import KINDS, Form

FORMAT, VERSION = "graphmem-export", 2
READABLE = (1, 2)
"""Version 2 only adds optional fields, so one reader serves both."""

_BY_NAME = {kind.name: type for type, kind in KINDS.items()}
_ADAPTERS: dict[type, TypeAdapter[Any]] = {type: TypeAdapter(type) for type in KINDS}


def time_text(micros: int | None) -> str | None:
    return None if micros is None else times.to_datetime(micros).isoformat().replace("+00:00", "Z")


def encode(item: MemoryRecord | Statement | Trace) -> dict[str, Any]:
    """The record of an item. Fields that are unset, false or empty are left out."""
    kind = KINDS[type(item)]
    record = {"kind": kind.name}
    for key, form in kind.fields.items():
        value = getattr(item, key)
        if value is not None and value is not False and value not in ((), []):
            record[key] = _written(value, form)
    return record


def _written(value: Any, form: Form) -> Any:
    match form:
        case Form.TIME:
            return time_text(value)
        case Form.ENTITY:
            return {"type": value.type, "key": value.key}
        case Form.BYTES:
            return base64.b64encode(value).decode()
        case Form.MENTIONS | Form.FACTS:
            return [encode(statement) for statement in value]
    return value


def decode(record: Mapping[str, Any], space: Space) -> MemoryRecord | Fact:
    """The memory or fact that was encoded. Anything else raises ValueError, LookupError or TypeError."""
    item: MemoryRecord | Fact = _decoded(record, space, (MemoryRecord, Fact))
    return item


def decode_traces(record: Mapping[str, Any], space: Space) -> list[Trace]:
    """The traces in a space's own record."""
    return [_decoded(one, space, Trace) for one in record.get("traces", ())]


def _decoded(record: Mapping[str, Any], space: Space, wanted: type | tuple[type, ...]) -> Any:
    kind = _BY_NAME[record["kind"]]
    forms = KINDS[kind].fields
    if not issubclass(kind, wanted) or not record.keys() - {"kind"} <= forms.keys() or "seq" not in record:
        raise ValueError(f"it is not a {record['kind']} that can stand here")
    given = {key: _read(record[key], form, space) for key, form in forms.items() if key in record}
    if "type" in given:
        identity.stored_type(given["type"])
    item = _ADAPTERS[kind].validate_python(given)
    if isinstance(item, Fact) and source_of(item.id) != item.source.id:
        raise ValueError("its id belongs to another space or entity")
    return item


def _read(value: Any, form: Form, space: Space) -> Any:
    match form:
        case Form.TIME:
            return times.instant(value)
        case Form.ENTITY:
            return identity.ref(space, identity.stored_type(value["type"]), value["key"])
        case Form.BYTES:
            return base64.b64decode(value, validate=True)
        case Form.MENTIONS | Form.FACTS:
            return [_decoded(one, space, MentionStatement if form is Form.MENTIONS else Fact) for one in value]
    return value
