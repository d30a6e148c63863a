"""Reading chat messages in the shapes of OpenAI, Anthropic, Gemini and LangChain, as mappings or as objects."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from graphmem.domain import limits
from graphmem.errors import InvalidInputError

USER, ASSISTANT, TOOL, ATTACHMENT = "user", "assistant", "tool", "attachment"
_SYSTEM = "system"
_ROLES = {
    **dict.fromkeys(("user", "human", "humanmessagechunk"), USER),
    **dict.fromkeys(("assistant", "ai", "aimessagechunk", "model", "gpt", "bot"), ASSISTANT),
    **dict.fromkeys(("tool", "function", "toolmessagechunk", "observation"), TOOL),
    **dict.fromkeys(("system", "developer", "systemmessagechunk"), _SYSTEM),
    "attachment": ATTACHMENT,
}
_PLAIN_KEYS = frozenset({"role", "content", "id"})
_CONTENT_KEYS = ("content", "parts", "text", "value")
# Items of a transcript that are a model's workings or a framework's bookkeeping, and nobody's words.
_WORKINGS = frozenset({"reasoning", "thinking", "redacted_thinking", "compaction", "item_reference", "remove"})


class Turn(NamedTuple):
    """What one party said. Only a user's turn asserts facts. The last four are checked when it is stored."""

    role: str
    text: str
    speaker: str | None = None
    id: str | None = None
    known_at: Any = None
    scope: Any = None
    metadata: Mapping[str, Any] | None = None
    facts: tuple[Mapping[str, Any], ...] = ()


def is_message(value: object) -> bool:
    """Whether a value, such as a row of a file, has the shape of a message."""
    return _role_name(value) in _ROLES and any(_field(value, key) is not None for key in _CONTENT_KEYS)


def read(message: object) -> list[Turn]:
    """The turns in a message: its own words, and apart from them any tool's results and attached texts.

    System prompts, a model's reasoning and parts with no words, such as images, give none.
    """
    if isinstance(message, Turn):
        return [message] if message.text.strip() else []
    # A transcript is read whole on every turn, and this shape is by far the commonest.
    if type(message) is dict and message.keys() <= _PLAIN_KEYS:
        role, text = message.get("role"), message.get("content")
        if role in (USER, ASSISTANT) and type(text) is str:
            return [Turn(role, text, None, _name(message.get("id")))] if text.strip() else []
    message = _unwrapped(message)
    role, parts = _role_and_parts(message)
    if role == _SYSTEM:
        return []
    texts: dict[str, list[str]] = {}
    for whose, text in parts:
        if text.strip():
            texts.setdefault(whose, []).append(text)
    name, id = _name(_field(message, "speaker")) or _name(_field(message, "name")), _name(_field(message, "id"))
    known_at, scope = _field(message, "known_at"), _field(message, "scope")
    main = role if role in texts else next(iter(texts), None)
    return [
        Turn(whose, "\n".join(own), name if whose == role else None, id if whose == main else None, known_at, scope)
        for whose, own in texts.items()
    ]


def _field(item: object, key: str) -> Any:
    return item.get(key) if type(item) is dict or isinstance(item, Mapping) else getattr(item, key, None)


def _name(value: object) -> str | None:
    text = "" if value is None else str(value)
    return text if text.strip() and len(text) <= limits.NAME_CHARS else None


def _unwrapped(message: object) -> object:
    """A message without the wrappers that LangChain gives it as a pair, or when it is saved."""
    if isinstance(message, tuple | list) and len(message) == 2 and isinstance(message[0], str):
        return {"role": message[0], "content": message[1]}
    if isinstance(message, Mapping) and "content" not in message:
        inner = message.get("data") or message.get("kwargs")
        if isinstance(inner, Mapping) and "content" in inner:
            return {"type": message.get("type"), **inner}
    return message


def _role_name(message: object) -> str | None:
    role = _field(message, "role") or _field(message, "from") or _field(message, "type")
    return None if role is None else str(getattr(role, "value", role)).lower()


def _role_and_parts(message: object) -> tuple[str, Iterator[tuple[str, str]]]:
    given = _role_name(message)
    if given in _WORKINGS:
        return _SYSTEM, iter(())
    # The Responses API gives each call and each result as an item of its own.
    if given and given.endswith("_call_output"):
        return TOOL, _parts(_field(message, "output"), TOOL, 0)
    if given and given.endswith("_call"):
        call = (_field(message, key) for key in ("name", "arguments", "input", "output"))
        return ASSISTANT, iter([(TOOL, " ".join(map(_as_text, filter(None, call))))])
    contents = [content for key in _CONTENT_KEYS if (content := _field(message, key)) is not None]
    # Gemini leaves out the user's role, and a chat between people has names in place of roles.
    if given in (None, "message", "chat") and any(_field(message, key) for key in ("parts", "speaker", "name")):
        given = USER if contents else None
    if given is None:
        raise InvalidInputError("a message must have a `role` and `content`")
    if given not in _ROLES:
        raise InvalidInputError(f"role must be user, assistant, tool or system, not {given[:50]!r}")
    # LangChain's messages have a `text` method beside their content.
    content = next((one for one in contents if one != "" and one != [] and not callable(one)), None)
    if isinstance(content, int | float | bytes) and _ROLES[given] != TOOL:
        raise InvalidInputError(f"content must be text or a list of parts, not {type(content).__name__}")
    return _ROLES[given], _parts(_field(message, "refusal") if content is None else content, _ROLES[given], 0)


def _parts(content: object, role: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each piece of text in some content, and whose it is."""
    if depth > limits.VALUE_NESTING:
        raise InvalidInputError(f"content is nested more than {limits.VALUE_NESTING} levels deep")
    if isinstance(content, str):
        yield role, content
    elif isinstance(content, list | tuple):
        for part in content:
            yield from _parts(part, role, depth + 1)
    elif content is not None:
        whose, inner = _block(content, role)
        yield from _parts(inner, whose, depth + 1)


def _block(part: object, role: str) -> tuple[str, object]:
    """Whose words one block of content holds, and those words or the blocks inside it."""
    kind = str(_field(part, "type") or "")
    if kind in _WORKINGS or _field(part, "thought"):
        return role, None
    if kind.endswith("tool_result"):
        return TOOL, _field(part, "content") or _field(part, "output")
    if response := _field(part, "function_response") or _field(part, "functionResponse"):
        return TOOL, _as_text(_field(response, "response") or "")
    if kind in ("document", "file", "text-plain", "search_result"):
        source = _field(part, "source")
        plain = _field(source, "data") if _field(source, "type") == "text" else _field(source, "content")
        return ATTACHMENT, plain or _field(part, "text") or _field(part, "content")
    for key in ("text", "refusal", "transcript", "parts", "content"):
        if isinstance(inner := _field(part, key), str | list):
            return role, inner
    is_data = role == TOOL and not kind.endswith(("image", "image_url", "audio", "file", "screenshot"))
    return role, _as_text(part) if is_data and isinstance(part, Mapping | int | float) else None


def _as_text(value: object) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"a tool's result is not a JSON value: {error}") from None
