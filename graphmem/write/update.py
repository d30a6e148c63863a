"""Changing a stored memory, and keeping whatever is not given."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from graphmem import models
from graphmem.domain import inputs, times, words
from graphmem.domain.name_uses import Basis
from graphmem.domain.statements import MemoryRecord, to_json
from graphmem.handle import Handle
from graphmem.read import memories
from graphmem.read.lookup import SpelledEntity
from graphmem.repository.writes import Writer
from graphmem.write import draft_rows, revise, store, traces
from graphmem.write.given import from_memory


def update(handle: Handle, id: object, changes: Mapping[str, object]) -> models.StoredMemory:
    """`changes` has fields of a memory's row, with None for those to keep."""
    handle.require_writable()
    reads = handle.reads_of_all_time()
    shown = memories.by_id(reads, id)
    given = {name: value for name, value in changes.items() if value is not None}
    kept = {
        name: value for name, value in shown if name in inputs.MemoryRow.model_fields and name not in ("id", "facts")
    }
    # A memory may have been stored already expired, so its two times are compared only if one of them changes.
    kept_expiry = kept.pop("valid_until") if given.keys().isdisjoint({"known_at", "valid_until"}) else None
    row = inputs.checked(inputs.MemoryRow, kept | given)
    draft = draft_rows.draft(handle, row, row.scope or "", None)
    memory = draft.memory
    if kept_expiry:
        memory.valid_until = times.to_micros(kept_expiry)
    memory.id, memory.document = shown.id, shown.document
    if "role" in shown.metadata:
        memory.metadata = to_json({"role": shown.metadata["role"], **json.loads(memory.metadata or "{}")})
    if given.keys() <= {"metadata"}:
        handle.write(partial(_relabel, memory))
        return memories.by_id(reads, shown.id)
    (old,) = reads.memories([shown.id]).memories
    draft.asserts &= old.asserts
    if (memory.thread, memory.scope) == (old.thread, old.scope):
        memory.place = old.place
    if memory.text == old.text:
        draft.given, memory.forgotten = from_memory(old), old.forgotten
    if (memory.text, memory.speaker, memory.thread, memory.scope) != (old.text, old.speaker, old.thread, old.scope):
        draft.traces = traces.left_by(handle.unfiltered(), [old])
    draft.entities = _named_outright(old, memory.text)
    draft.chosen_id = draft.replace = True
    return store.store(handle, [draft], echo=True).memory(draft.memory)


def _relabel(memory: MemoryRecord, writer: Writer) -> None:
    """Metadata bears on no fact, so the text is not read again."""
    old = [one for one in writer.memories([memory.id], vectors=True).memories if one.scope == memory.scope]
    revise.revise(writer, old, [replace(one, metadata=memory.metadata) for one in old])


def _named_outright(old: MemoryRecord, text: str) -> list[SpelledEntity]:
    """The entities that the caller named, apart from those whose words have been taken out of the text."""
    before, after = words.fold(old.text), words.fold(text)
    return [
        SpelledEntity(mention.source, mention.source_name)
        for mention in old.mentions
        if mention.basis == Basis.GIVEN and mention.role != "speaker" and mention.retracted_at is None
        if words.fold(mention.words) in after or words.fold(mention.words) not in before
    ]
