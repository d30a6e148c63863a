"""Lists of messages in the shapes that `store_messages` reads, which fine-tuning files and ShareGPT hold too."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphmem.domain import identity, messages, times
from graphmem.domain.messages import Turn
from graphmem.importers import keys, objects, tables
from graphmem.importers.file import File
from graphmem.importers.protocol import Conversation, Format, Item, Options, moment, owner_of, with_ids

_LISTS = ("messages", "conversations", "conversation", "contents", "history")
_THREADS = ("thread", "thread_id", "conversation_id", "session_id", "chat_id")
_TIMES = ("known_at", "timestamp", "created_at", "create_time", "time", "date")


def _spelt(record: Any) -> Any:
    return {keys.canonical(key): value for key, value in record.items()} if isinstance(record, dict) else record


def _is_message(record: Any) -> bool:
    spelt = _spelt(record)
    if not isinstance(spelt, dict) or "text" in spelt:
        return False
    # graphmem's own rows come first: a memory has `text`, and an entity may be of the type "tool" or "model".
    if keys.complete(spelt) and spelt.get("type") not in ("human", "ai", "system", "message"):
        return False
    # LangChain saves a message's content one level down.
    saved = spelt.get("data") or spelt.get("kwargs")
    return messages.is_message(spelt | saved if isinstance(saved, dict) else spelt)


def _list_in(record: Mapping[str, Any]) -> list[Any] | None:
    lists = (one for key, one in _spelt(record).items() if key in _LISTS and isinstance(one, list))
    return next((one for one in lists if not one or _is_message(one[0])), None)


def _fits(record: dict[str, Any]) -> bool:
    return _is_message(record) or (bool(_list_in(record)) and "text" not in record)


def _is_header(columns: list[str]) -> bool:
    return "role" in columns and "content" in columns and not keys.complete(columns)


def _matches(file: File, options: Options) -> bool:
    if objects.is_json(file):
        return objects.holds(file, _fits)
    return file.ending != "txt" and not options.type and any(_is_header(t.keys) for t in tables.found(file, _is_header))


def _records(file: File) -> Iterable[tuple[str, Any]]:
    if not objects.is_json(file):
        return (one for table in tables.found(file, _is_header) if _is_header(table.keys) for one in table.records())
    return ((place, _spelt(record)) for place, record in objects.records(file, _fits))


def _read(file: File, options: Options) -> Iterator[Item]:
    openings: Counter[str] = Counter()
    loose: defaultdict[tuple[str | None, str | None], list[Turn]] = defaultdict(list)

    def item(place: str, turns: list[Turn], thread: str | None, owner: str | None) -> Item:
        # With no name of its own, a thread is known by how it opens, which stays the same as it grows.
        opening = identity.digest(repr([(turn.text, turn.known_at) for turn in turns[:2]]), size=8)
        openings[opening] += 1
        name = thread or f"chat-{opening}-{openings[opening]}"
        return Item(place, Conversation(name, with_ids(name, turns)), owner)

    for place, record in _records(file):
        with keys.at(place):
            listed = _list_in(record) if isinstance(record, dict) else None
            turns = [turn for one in ([record] if listed is None else listed) for turn in _turns(_spelt(one), record)]
            thread = next((str(record[key]) for key in _THREADS if _get(record, key)), None)
        owner = owner_of(record) if isinstance(record, dict) else None
        if listed is None:
            loose[thread, owner] += turns
        else:
            yield item(place, turns, thread, owner)
    yield from (item(file.name, turns, *key) for key, turns in loose.items())


def _get(record: Any, key: str) -> Any:
    return record.get(key) if isinstance(record, dict) else None


def _turns(message: Any, around: Any) -> Iterator[Turn]:
    for one in (message, around):
        keys.refuse_near_misses(one if isinstance(one, dict) else (), frozenset({"scope"}))
    when = moment(next(filter(None, (_get(one, key) for one in (message, around) for key in _TIMES)), None))
    times.instant(when, "the time")
    for turn in messages.read(message):
        yield turn._replace(known_at=when, scope=turn.scope or _get(around, "scope"))


FORMAT = Format("messages", (*objects.ENDINGS, *tables.ENDINGS), _matches, _read, ("messages", "role", "content"), 1)
