"""A caller's rows as drafts of memories."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping

from graphmem.domain import inputs, times
from graphmem.domain.statements import GENERATED, MemoryRecord, to_json
from graphmem.errors import ConflictError
from graphmem.handle import Handle
from graphmem.index import features
from graphmem.read import lookup
from graphmem.write import batches
from graphmem.write.compose import MemoryDraft

BATCH = 256


def new_id() -> str:
    return GENERATED + secrets.token_hex(8)


def draft(handle: Handle, row: inputs.MemoryRow, scope: str, known_at: int | None) -> MemoryDraft:
    """The memory that a row describes, in that scope, with a default for its time."""
    memory = MemoryRecord(
        id=row.id or new_id(),
        text=row.text,
        scope=scope,
        title=row.title,
        speaker=row.speaker,
        thread=row.thread,
        metadata=to_json(row.metadata) if row.metadata else None,
    )
    known_at = times.instant(row.known_at) if row.known_at else known_at
    entities = lookup.for_write(handle.reads(), row.entities, memory.scope, known_at) if row.entities else ()
    return MemoryDraft(memory, known_at, row.id is not None, entities, row.replace)


def drafts(
    handle: Handle, given: Iterable[object], scope: object, known_at: int | None, settle: Callable[[], None]
) -> Iterator[list[MemoryDraft]]:
    """A caller's rows in batches. No id comes twice in one, so that a repeat meets the first as stored.

    `settle` is called before a name is looked up, which the batches before may bear on.
    """
    default = handle.default_scope(scope)

    def drafted(row: object) -> MemoryDraft:
        checked = inputs.checked(inputs.MemoryRow, row)
        if _needs_looking_up(row):
            settle()
        return draft(handle, checked, checked.scope or default(), known_at)

    for batch in batches.checked(given, drafted, BATCH, reads=_needs_looking_up):
        run: dict[str, MemoryDraft] = {}
        # Taking them out lets each be freed, with its mentions, once it is stored.
        while batch:
            one = batch.pop(0)
            if first := run.get(one.memory.id):
                if not one.replace and not same_content(first.memory, one.memory):
                    raise taken(one.memory.id)
                yield list(run.values())
                run = {}
            run[one.memory.id] = one
        yield list(run.values())


def _needs_looking_up(row: object) -> bool:
    """Whether a row, which may not have been checked, gives an entity other than as a pair."""
    given = row.get("entities") if isinstance(row, Mapping) else getattr(row, "entities", None)
    pairs = isinstance(given, list | tuple) and all(isinstance(entity, list | tuple) for entity in given)
    return not (given is None or pairs)


def taken(id: str) -> ConflictError:
    return ConflictError(
        f"the id {id!r} is taken by a memory with other content or another scope: "
        "choose another id, or replace it (replace=True, or --replace) from a handle that can see it"
    )


def same_content(*memories: MemoryRecord) -> bool:
    found = {(n.text, n.title, n.speaker, n.thread, n.document, n.scope, *features.tags_of(n)) for n in memories}
    return len(found) == 1
