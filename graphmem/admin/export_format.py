"""Memories and facts as the JSON objects of an export, in both directions."""

import base64
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter

from graphmem.domain import identity, times
from graphmem.domain.identity import EntityRef, Space
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Declaration,
    Ending,
    Fact,
    MemoryRecord,
    MentionStatement,
    Statement,
    source_of,
)

_KINDS: dict[str, type[MemoryRecord | Statement]] = {
    "memory": MemoryRecord,
    "mention": MentionStatement,
    "entity": Declaration,
    "attribute": AttributeStatement,
    "relation": Assertion,
    "ending": Ending,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}
_TIMES = frozenset({"known_at", "retracted_at", "valid_from", "valid_until"})
_ENDS = frozenset({"source", "target"})
_NESTED: dict[str, type[Statement]] = {"mentions": MentionStatement, "facts": Fact}
# Endings are derived, so they are left out.
_DEFAULTS = {kind: {field.name: field.default for field in fields(kind) if field.name != "endings"} for kind in _NAMES}
_ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in _NAMES}


def time_text(micros: int | None) -> str | None:
    return None if micros is None else times.to_datetime(micros).isoformat().replace("+00:00", "Z")


def encode(item: MemoryRecord | Statement) -> dict[str, Any]:
    """Every field but the derived endings and those that are unset."""
    record: dict[str, Any] = {"kind": _NAMES[type(item)]}
    for key, default in _DEFAULTS[type(item)].items():
        value = getattr(item, key)
        if key in _TIMES and value is not None:
            record[key] = time_text(value)
        elif key in _ENDS:
            record[key] = {"type": value.type, "key": value.key}
        elif key in _NESTED:
            record[key] = [encode(statement) for statement in value]
        elif key == "vector":
            record[key] = base64.b64encode(value).decode()
        elif key == "seq" or value != default:
            record[key] = value
    return record


def decode(record: Mapping[str, Any], space: Space) -> MemoryRecord | Fact:
    """The memory or fact that was encoded. Anything else raises ValueError, LookupError or TypeError."""
    item: MemoryRecord | Fact = _decoded(record, space, (MemoryRecord, Fact))
    return item


def _decoded(record: Mapping[str, Any], space: Space, wanted: type | tuple[type, ...]) -> Any:
    kind = _KINDS[record["kind"]]
    given = {key: value for key, value in record.items() if key != "kind"}
    if not issubclass(kind, wanted) or not given.keys() <= _DEFAULTS[kind].keys() or "seq" not in given:
        raise ValueError(f"it is not a {record['kind']} that can stand here")
    for key in given.keys() & _TIMES:
        given[key] = times.instant(given[key], key)
    for key in given.keys() & _ENDS:
        given[key] = _ref(space, **given[key])
    for key in given.keys() & _NESTED.keys():
        given[key] = [_decoded(statement, space, _NESTED[key]) for statement in given[key]]
    if "vector" in given:
        given["vector"] = base64.b64decode(given["vector"], validate=True)
    if "type" in given:
        identity.relation_type(given["type"])
    item = _ADAPTERS[kind].validate_python(given)
    if isinstance(item, Fact) and source_of(item.id) != item.source.id:
        raise ValueError("its id belongs to another space or entity")
    return item


def _ref(space: Space, type: str, key: str) -> EntityRef:
    return identity.ref(space, identity.entity_type(type), key)
