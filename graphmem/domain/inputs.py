"""What callers write, checked and put in canonical form before anything is stored."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError, model_validator

from graphmem.domain import identity, limits, scopes, times
from graphmem.errors import InvalidInputError


def checked_json(value: object, what: str = "value") -> Any:
    """Return `value` if it would come back from JSON as it is, within the limits."""
    level = [value]
    for _ in range(limits.VALUE_NESTING + 1):
        nested = {id(item): item for item in level if isinstance(item, dict | list | tuple)}.values()
        if any(isinstance(item, dict) and not all(isinstance(key, str) for key in item) for item in nested):
            raise InvalidInputError(f"{what} has a key that is not text, which JSON cannot hold")
        level = [child for item in nested for child in (item.values() if isinstance(item, dict) else item)]
        if not level:
            break
    else:
        raise InvalidInputError(f"{what} is nested more than {limits.VALUE_NESTING} levels deep")
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"{what} is not a JSON value: {error}") from None
    return json.loads(limits.checked_text(text, what, limits.VALUE_CHARS))


def checked_object(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"{what} must be a mapping of names to values, not {type(value).__name__}")
    checked: dict[str, Any] = checked_json(dict(value), what)
    return checked


class ContentId(str):
    """An id that was worked out from a memory's content, so that a memory with this id has that content."""

    __slots__ = ()


def checked_id(value: object, what: str = "id", most: int = limits.NAME_CHARS) -> str:
    """An id or a thread, which people's files often give as a number."""
    return limits.checked_text(str(value) if type(value) is int else value, what, most)


def optional_id(value: object, what: str) -> str | None:
    return None if value is None else checked_id(value, what)


def checked_memory_id(value: object, what: str = "id") -> str:
    """The id of a memory, which for a passage is longer than its document's."""
    return checked_id(value, what, limits.MEMORY_ID_CHARS)


def _text(value: object) -> str:
    return limits.checked_text(value, "text", limits.TEXT_CHARS)


def _listed(value: object, what: str) -> list[object]:
    items = [value] if isinstance(value, str) else value or []
    if not isinstance(items, list | tuple | set | frozenset) or len(items) > limits.ALIASES:
        raise InvalidInputError(f"{what} must be a list of at most {limits.ALIASES:,}")
    return list(items)


def _aliases(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(identity.checked_name(alias, "alias") for alias in _listed(value, "aliases")))


def _facts(value: object) -> list["ChangeRow | AttributeRow"]:
    """The facts that are given with a text."""
    rows = []
    for number, row in enumerate(_listed(value, "facts"), 1):
        try:
            is_attribute = isinstance(row, AttributeRow) or (isinstance(row, Mapping) and "source" not in row)
            rows.append(fact := checked(AttributeRow, row) if is_attribute else checked(ChangeRow, row))
            if fact.id or fact.known_at or fact.scope:
                raise InvalidInputError("it takes its id, known_at and scope from its memory")
        except InvalidInputError as error:
            raise InvalidInputError(f"fact {number}: {error}") from None
    return rows


def _field(check: Callable[[Any, str], Any]) -> PlainValidator:
    """A validator whose errors name the field."""
    return PlainValidator(lambda value, info: check(value, info.field_name))


_Name = Annotated[str, _field(identity.checked_name)]
_Id = Annotated[str, _field(checked_id)]
_EntityType = Annotated[str, PlainValidator(identity.entity_type)]
_Time = Annotated[datetime, _field(times.parse)]
_Object = Annotated[dict[str, Any], _field(checked_object)]


class Row(BaseModel):
    """One write. A row with an `id` that is already stored is not written again."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    id: _Id | None = None
    known_at: _Time | None = None
    scope: Annotated[str, PlainValidator(scopes.encode)] | None = None


class MemoryRow(Row):
    id: Annotated[str, _field(checked_memory_id)] | None = None
    text: Annotated[str, PlainValidator(_text)]
    title: _Name | None = None
    speaker: _Name | None = None
    thread: _Id | None = None
    metadata: _Object | None = None
    valid_until: _Time | None = None
    entities: Annotated[tuple[Any, ...], BeforeValidator(partial(_listed, what="entities"))] = ()
    facts: Annotated[tuple[Any, ...], BeforeValidator(_facts)] = ()
    replace: bool = False


class EntityRow(Row):
    type: _EntityType
    name: _Name
    aliases: Annotated[tuple[str, ...], PlainValidator(_aliases)] = ()


class Validity(Row):
    valid_from: _Time | None = None
    valid_until: _Time | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_until <= self.valid_from:
            raise InvalidInputError("valid_until must be later than valid_from")
        return self


class RelationRow(Validity):
    source: _Name
    source_type: _EntityType
    type: Annotated[str, PlainValidator(identity.relation_type)]
    target: _Name
    target_type: _EntityType
    properties: _Object | None = None
    shared: bool = False

    @model_validator(mode="after")
    def _is_not_itself(self) -> Self:
        alike = self.type == "SAME_AS" and self.source_type == self.target_type
        if alike and identity.normalise(self.source) == identity.normalise(self.target):
            raise InvalidInputError(f"{self.source!r} and {self.target!r} are already one entity")
        return self


class ChangeRow(RelationRow):
    """A relation that is given with a text, which may say that it is over or takes the place of others."""

    ended: bool = False
    replaces: bool = False


class AttributeRow(Validity):
    entity: _Name
    entity_type: _EntityType
    key: _Name
    value: Annotated[Any, _field(checked_json)]


FactRow = EntityRow | RelationRow | AttributeRow
_R = TypeVar("_R", bound=Row)

# The key that tells each kind of row from the others.
KINDS: dict[str, type[MemoryRow | FactRow]] = {
    "text": MemoryRow,
    "source": RelationRow,
    "target": RelationRow,
    "key": AttributeRow,
    "entity": AttributeRow,
    "name": EntityRow,
}


def checked(kind: type[_R], row: object) -> _R:
    """`row` as that kind of row, or one error that says what is wrong with it."""
    if not isinstance(row, Mapping):
        if isinstance(row, kind):
            return row
        raise InvalidInputError(f"a row must be a mapping of keys to values, not {type(row).__name__}")
    try:
        return kind.model_validate(dict(row))
    except ValidationError as error:
        raise InvalidInputError("; ".join(_problem(kind, item) for item in error.errors()[:3])) from None


def recognised(row: object) -> MemoryRow | FactRow:
    """`row` as the kind of row that its keys say it is."""
    if not isinstance(row, Mapping):
        return row if isinstance(row, MemoryRow | FactRow) else checked(MemoryRow, row)
    for key, kind in KINDS.items():
        if key in row:
            found: MemoryRow | FactRow = checked(kind, row)
            return found
    raise InvalidInputError(
        "a row needs `text` (a memory), `name` and `type` (an entity), `source`, `type` and `target` "
        "(a relation), or `entity`, `key` and `value` (an attribute)"
    )


def _problem(kind: type[Row], error: Mapping[str, Any]) -> str:
    key = error["loc"][0] if error["loc"] else ""
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "missing":
        return f"`{key}` is missing"
    if error["type"] == "extra_forbidden":
        return f"unknown key {key!r} (the keys are {', '.join(sorted(kind.model_fields))})"
    return f"`{key}`: {error['msg']}"
