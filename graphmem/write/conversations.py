"""Storing chat messages and long documents, each as an ordered run of memories."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from graphmem import models
from graphmem.domain import inputs, limits, passages
from graphmem.domain.batching import chunks, text_size
from graphmem.handle import Handle
from graphmem.write import draft_rows, store, turns
from graphmem.write.compose import MemoryDraft

# A document of up to this many passages, about a million characters, is stored whole or not at all.
_TOGETHER = 2000
_log = logging.getLogger(__name__)


def store_messages(
    handle: Handle, messages: Iterable[object], thread: object, speaker: object, scope: str, known_at: int | None
) -> list[models.StoredMemory]:
    found = turns.drafts(handle, messages, thread, speaker, scope, known_at)
    if found.forgotten:
        _log.warning("left out %d of a transcript's turns, which were forgotten", found.forgotten)
    return _stored(handle, found.new)


def store_document(
    handle: Handle, text: object, id: object, details: Mapping[str, Any], scope: str, known_at: int | None
) -> list[models.StoredMemory]:
    return _stored(handle, *document_drafts(handle, text, id, details, scope, known_at))


def document_drafts(
    handle: Handle, text: object, id: object, details: Mapping[str, Any], scope: str, known_at: int | None
) -> tuple[list[MemoryDraft], list[str]]:
    """A document's passages, and the ids of those that it had before and has no longer."""
    document = draft_rows.new_id() if id is None else inputs.checked_id(id)
    drafts = []
    for number, passage in enumerate(passages.split(limits.checked_text(text, "text", limits.DOCUMENT_CHARS)), 1):
        row = inputs.checked(inputs.MemoryRow, {**details, "text": passage, "thread": document})
        draft = draft_rows.draft(handle, row, scope, known_at)
        draft.memory.id, draft.memory.document, draft.chosen_id = f"{document}#{number}", document, id is not None
        # A document that quotes a context is kept whole.
        draft.memory.text = passage
        drafts.append(draft)
    stored = (
        {memory.id: memory for memory in handle.unfiltered().memories([document], [document]).memories}
        if id is not None
        else {}
    )
    surplus = sorted(stored.keys() - {draft.memory.id for draft in drafts})
    hidden = not all(handle.grant.covers(memory.scope) for memory in stored.values())
    if hidden or (surplus and not details["replace"]):
        raise draft_rows.taken(document)
    # Passages lean on the names in earlier ones, so a change to one has them all read again.
    if any(not draft_rows.same_content(draft.memory, stored.get(draft.memory.id, draft.memory)) for draft in drafts):
        for draft in drafts:
            draft.rewrite = True
    return drafts, surplus


def _stored(handle: Handle, drafts: list[MemoryDraft], surplus: list[str] | None = None) -> list[models.StoredMemory]:
    """A document comes with its `surplus` passages, and is not stored in part when the extractor fails."""
    memories: list[models.StoredMemory] = []
    for batch in chunks(drafts, _TOGETHER, lambda one: text_size(one.memory)):
        if surplus is None:
            presenter = store.store_rows(handle, batch, len(memories), echo=True)
        else:
            presenter = store.store(handle, batch, echo=True, surplus=[] if memories else surplus)
        memories += (presenter.memory(draft.memory) for draft in batch)
    return memories
