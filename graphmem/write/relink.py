"""Correcting which entity a name in a memory meant.

The old link is retracted, not erased, so a read as of an earlier time is as it always was.
"""

from dataclasses import replace

from graphmem import models
from graphmem.domain import identity, inputs, scopes
from graphmem.domain.name_uses import Basis
from graphmem.domain.statements import MemoryRecord, MentionStatement
from graphmem.domain.times import to_datetime
from graphmem.errors import InvalidInputError, NotFoundError, ScopeError
from graphmem.handle import Handle
from graphmem.read import lookup, memories
from graphmem.repository.writes import Writer
from graphmem.write import redirect, revise


def relink(
    handle: Handle, id: object, name: object, entity: object, scope: object, known_at: int | None
) -> models.StoredMemory:
    id, words = inputs.checked_memory_id(id, "memory_id"), identity.checked_name(name)
    handle.require_writable()
    own_scope = scopes.encode(memories.by_id(handle.reads_of_all_time(), id).scope)
    # A correction is seen by all who see its memory. If that is more than this handle's writes reach by default,
    # the caller must name the scope.
    written = handle.write_scope(scope)
    if written != own_scope and (scope is not None or not scopes.audience(own_scope, 0).covers(written)):
        raise ScopeError(f"a correction reaches all who see its memory, so give it scope={scopes.decode(own_scope)!r}")
    (target,) = lookup.for_write(handle.reads(), [entity], own_scope, known_at)

    def work(writer: Writer) -> int:
        records = [memory for memory in writer.memories([id], vectors=True).memories if memory.scope == own_scope]
        standing = [mention for memory in records for mention in memory.mentions if mention.retracted_at is None]
        key = identity.normalise(words)
        wrong = [m for m in standing if identity.normalise(m.words) == key] or [
            m for m in standing if m.source.key == key
        ]
        if not wrong:
            listed = ", ".join(repr(mention.words) for mention in standing) or "none"
            raise NotFoundError(f"memory {id!r} does not mention {words!r}; its mentions are: {listed}")
        latest = max(mention.known_at for mention in wrong)
        if known_at is not None and known_at < latest:
            raise InvalidInputError(
                f"known_at is before the link that it corrects, of {to_datetime(latest).isoformat()}"
            )
        moment = max(writer.stamp(known_at), latest)
        memory = records[0]
        for mention in wrong:
            if mention.source != target.ref:
                memory = _corrected(writer, memory, mention, target, moment)
        if memory is not records[0]:
            revise.revise(writer, records, [memory])
        return moment

    return memories.by_id(handle.reads().at(handle.write(work)), id)


def _corrected(
    writer: Writer, memory: MemoryRecord, wrong: MentionStatement, target: lookup.SpelledEntity, moment: int
) -> MemoryRecord:
    right = replace(
        wrong,
        source=target.ref,
        source_name=target.name,
        known_at=moment,
        rule="relink",
        confidence=1.0,
        basis=Basis.GIVEN.value,
        evidence=None,
        retyped=False,
    )
    return redirect.redirected(writer, memory, wrong, right)
