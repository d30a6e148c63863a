"""A caller's rows as drafts of memories."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from typing import Any

from graphmem.domain import context_format, inputs, times, where
from graphmem.domain.batching import text_size
from graphmem.domain.statements import GENERATED, MemoryRecord, to_json
from graphmem.errors import ConflictError, InvalidInputError
from graphmem.handle import Handle
from graphmem.read import lookup
from graphmem.write import batches, given
from graphmem.write.compose import MemoryDraft

BATCH = 256
_FIELDS = [field.name for field in fields(MemoryRecord)]
_CONTENT = [
    name
    for name in _FIELDS
    if name not in ("id", "known_at", "zone", "seq", "vector", "mentions", "facts", "forgotten", "place")
]
"""The fields in which two memories must agree to be the same."""
_GIVEN = [name for name in _CONTENT if name in inputs.MemoryRow.model_fields and name != "scope"]


def new_id() -> str:
    return GENERATED + secrets.token_hex(8)


def draft(handle: Handle, row: inputs.MemoryRow, scope: str, known_at: int | None) -> MemoryDraft:
    """The memory that a row describes, in that scope, with a default for its time."""
    own = {name: _stored_form(value, handle) for name in _GIVEN if (value := getattr(row, name)) not in (None, {})}
    memory = MemoryRecord(id=str(row.id or new_id()), scope=handle.permitted(scope), **own)
    known_at, memory.zone = handle.stamp(row.known_at, known_at)
    if memory.valid_until is not None and known_at is not None and memory.valid_until <= known_at:
        raise InvalidInputError("valid_until must be later than known_at, or the memory could never be recalled")
    entities = lookup.for_write(handle.reads(), row.entities, memory.scope, known_at) if row.entities else ()
    own_words = context_format.without_context(row.text)
    memory.text = own_words or row.text
    return MemoryDraft(
        memory,
        known_at,
        row.id is not None,
        entities,
        row.replace,
        isinstance(row.id, inputs.ContentId),
        asserts=bool(own_words),
        given=given.from_rows(row.facts),
    )


def _stored_form(value: Any, handle: Handle) -> Any:
    if isinstance(value, datetime):
        return times.instant(value, zone=handle.zone)
    return to_json(value) if isinstance(value, dict) else value


def drafts(handle: Handle, rows: Iterable[object], scope: object, known_at: int | None) -> Iterator[list[MemoryDraft]]:
    """A caller's rows in batches. No id comes twice in one, so that a repeat meets the first as stored."""
    default = handle.default_scope(scope)

    def drafted(row: object) -> MemoryDraft:
        checked = inputs.checked(inputs.MemoryRow, row)
        if handle.speaker and not checked.speaker:
            checked = checked.model_copy(update={"speaker": handle.speaker})
        return draft(handle, checked, checked.scope or default(), known_at)

    for batch in batches.checked(rows, drafted, BATCH, lambda one: text_size(one.memory)):
        run: dict[str, MemoryDraft] = {}
        for one in batch:
            if first := run.get(one.memory.id):
                if not one.replace and not same_content(first.memory, one.memory):
                    raise taken(one.memory.id)
                yield list(run.values())
                run = {}
            run[one.memory.id] = one
        yield list(run.values())


def taken(id: str) -> ConflictError:
    return ConflictError(
        f"the id {id!r} is taken by a memory with other content, or in a scope that this handle does not hold: "
        "choose another id, or replace it (replace=True, or --replace) from a handle that can see it"
    )


def same_content(a: MemoryRecord, b: MemoryRecord) -> bool:
    # Metadata is compared by its tags, in which the order of keys does not count.
    alike = all(getattr(a, name) == getattr(b, name) for name in _CONTENT if name != "metadata")
    return alike and where.tags_of(a) == where.tags_of(b)
