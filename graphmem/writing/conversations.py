"""Storing chat messages and long documents, each as an ordered run of memories."""

from collections.abc import Iterable, Mapping
from typing import Any

from graphmem import limits, models, passages, rows
from graphmem.errors import InvalidInputError
from graphmem.handle import Handle
from graphmem.writing import batches, drafting, storing
from graphmem.writing.composing import Draft

# A document of up to this many passages, about a million characters, is stored whole or not at all.
_TOGETHER = 2000
_INSTRUCTIONS = ("system", "developer")
_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}


def store_messages(
    handle: Handle,
    messages: Iterable[object],
    thread: object,
    speaker: object,
    scope: str,
    known_at: int | None,
) -> list[models.StoredMemory]:
    thread = drafting.new_id() if thread is None else thread

    def drafted(message: object) -> Draft | None:
        if not isinstance(message, Mapping) or "role" not in message:
            raise InvalidInputError("a message must be a mapping with `role` and `content`")
        given = str(message["role"]).lower()
        if given not in (*_ROLES, *_INSTRUCTIONS):
            raise InvalidInputError(f"role must be user, assistant, tool or system, not {given[:50]!r}")
        text = _text(message.get("content"))
        if given in _INSTRUCTIONS or not text.strip():
            return None
        role = _ROLES[given]
        row = {
            "text": text,
            "thread": thread,
            "speaker": speaker if role == "user" else role,
            "metadata": {"role": role},
        }
        own = rows.checked(rows.MemoryRow, row | {key: message.get(key) for key in ("scope", "known_at")})
        draft = drafting.draft(handle, own, own.scope or scope, known_at)
        draft.asserts = role == "user"
        return draft

    checked = batches.checked(messages, drafted, _TOGETHER)
    return _stored(handle, [draft for batch in checked for draft in batch if draft])


def _text(content: object) -> str:
    """The words of a message, whose content may be a list of parts with images and tool calls among them."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    if content is not None and not isinstance(content, str):
        raise InvalidInputError(f"content must be text or a list of parts, not {type(content).__name__}")
    return content or ""


def store_document(
    handle: Handle, text: object, id: object, details: Mapping[str, Any], scope: str, known_at: int | None
) -> list[models.StoredMemory]:
    return _stored(handle, *document_drafts(handle, text, id, details, scope, known_at))


def document_drafts(
    handle: Handle, text: object, id: object, details: Mapping[str, Any], scope: str, known_at: int | None
) -> tuple[list[Draft], list[str]]:
    """A document's passages, and the ids of those that it had before and has no longer."""
    document = drafting.new_id() if id is None else rows.checked_id(id)
    drafts = []
    for number, passage in enumerate(passages.split(limits.checked_text(text, "text", limits.DOCUMENT_CHARS)), 1):
        row = rows.checked(rows.MemoryRow, {**details, "text": passage, "thread": document})
        draft = drafting.draft(handle, row, scope, known_at)
        draft.note.id, draft.note.document, draft.chosen_id = f"{document}#{number}", document, id is not None
        drafts.append(draft)
    stored = {note.id: note for note in handle.archive().notes([document], [document]).notes} if id is not None else {}
    surplus = sorted(stored.keys() - {draft.note.id for draft in drafts})
    if surplus and not details["replace"]:
        raise drafting.taken(document)
    # Passages lean on the names in earlier ones, so a change to one has them all read again.
    if any(not drafting.same_content(draft.note, stored.get(draft.note.id, draft.note)) for draft in drafts):
        for draft in drafts:
            draft.rewrite = True
    return drafts, surplus


def _stored(handle: Handle, drafts: list[Draft], surplus: Iterable[str] = ()) -> list[models.StoredMemory]:
    memories: list[models.StoredMemory] = []
    for batch in batches.chunks(drafts, _TOGETHER):
        presenter = storing.store(handle, batch, echo=True, surplus=[] if memories else list(surplus))
        memories += (presenter.memory(draft.note) for draft in batch)
    return memories
