"""Claude's export: its conversations, and the summaries that it remembers of them."""

from collections.abc import Iterator
from typing import Any

from graphmem.domain import identity, messages
from graphmem.domain.messages import ASSISTANT, ATTACHMENT, TOOL, Turn
from graphmem.importers import objects
from graphmem.importers.file import File
from graphmem.importers.protocol import Conversation, Item, Options, with_ids


def _shown(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """Where messages name their parents, the branch that ends at the last one, without what was edited away."""
    listed = conversation["chat_messages"] or []
    if not listed or not all(message.get("parent_message_uuid") for message in listed[1:]):
        return listed
    by_id = {message["uuid"]: message for message in listed}
    branch, id = [], conversation.get("current_leaf_message_uuid") or listed[-1]["uuid"]
    while id in by_id:
        branch.append(by_id.pop(id))
        id = branch[-1].get("parent_message_uuid")
    return branch[::-1]


def _convert(conversation: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    if "conversations_memory" in conversation:
        summaries = [conversation["conversations_memory"], *(conversation.get("project_memories") or {}).values()]
        kept = (Turn(ASSISTANT, text, id=identity.digest(text)) for text in summaries if text and text.strip())
        yield Item(place, Conversation("claude/memory", list(kept)))
        return
    turns: list[Turn] = []
    when = conversation.get("created_at")
    for message in _shown(conversation):
        when = message.get("created_at") or when
        said = {"role": message["sender"], "id": message.get("uuid"), "known_at": when}
        own = messages.read({**said, "content": message.get("content"), "text": message.get("text") or ""})
        attached = ((one.get("extracted_content") or "").strip() for one in message.get("attachments") or ())
        turns += [
            *(t for t in own if t.role != TOOL),
            *(Turn(ATTACHMENT, text, known_at=when) for text in attached if text),
        ]
    thread, title = str(conversation["uuid"]), conversation.get("name")
    titled = (turn._replace(metadata={"title": title} if title else None) for turn in turns)
    yield Item(place, Conversation(thread, with_ids(thread, titled)))


FORMAT = objects.format_of(
    "claude",
    ("chat_messages", "uuid", "sender"),
    lambda one: one.keys() & {"chat_messages", "conversations_memory"},
    _convert,
)
