"""ChatGPT's export, in which a conversation is a tree of every edit and regeneration."""

import re
from collections.abc import Iterator
from typing import Any

from graphmem.domain import messages
from graphmem.importers import objects
from graphmem.importers.file import File
from graphmem.importers.protocol import Conversation, Item, LeftOut, Options, moment, with_ids

# Marks that the app shows as links to sources.
_CITATION = re.compile(r" ?(\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】)|[\ue203-\ue206]")
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_WORKINGS = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")


def _shown(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """The messages of the branch that the user saw last, oldest first."""
    nodes = conversation["mapping"]
    id = conversation.get("current_node")
    if id not in nodes:
        id = max(reversed(nodes), key=lambda id: (nodes[id].get("message") or {}).get("create_time") or 0, default=None)
    branch = {}
    while id in nodes and id not in branch:
        branch[id] = nodes[id].get("message")
        id = nodes[id].get("parent")
    return [message for message in reversed(branch.values()) if message]


def _convert(conversation: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    turns, when = [], conversation.get("create_time")
    metadata = {"title": conversation["title"]} if conversation.get("title") else None
    for message in _shown(conversation):
        when, content = message.get("create_time") or when, message.get("content") or {}
        is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if is_hidden or content.get("content_type") in _WORKINGS or message.get("recipient") not in (None, "all"):
            yield Item(place, LeftOut("hidden turns and tool calls"))
            continue
        parts = content.get("parts") or [content.get("text") or content.get("result")]
        words = "\n".join(filter(None, (part.get("text") if isinstance(part, dict) else part for part in parts)))
        said = {"role": message["author"]["role"], "content": _CITATION.sub("", _ENTITY.sub(r"\1", words))}
        for turn in messages.read({**said, "id": message.get("id"), "known_at": moment(when)}):
            turns.append(turn._replace(metadata=metadata))
    thread = str(conversation.get("conversation_id") or conversation.get("id") or conversation["create_time"])
    yield Item(place, Conversation(thread, with_ids(thread, turns)))


FORMAT = objects.format_of(
    "chatgpt",
    ("mapping", "current_node", "create_time"),
    lambda record: isinstance(record.get("mapping"), dict) and "create_time" in record,
    _convert,
)
