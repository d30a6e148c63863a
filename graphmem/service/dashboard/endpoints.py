"""What the page can ask. Each answer reads a view that is already narrowed to the chosen scopes and time."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence

from graphmem.errors import InvalidInputError
from graphmem.memory import Memory

Query = Mapping[str, str]
Endpoint = Callable[[Memory, Query], object]

_OPENING = 50
_EXPANSION = 16
_PAGE = 25
_SEARCHED = 500
_SUGGESTED = 10


def overview(view: Memory, query: Query) -> object:
    return view.overview(limit=_OPENING)


def around(view: Memory, query: Query) -> object:
    """An entity's neighbourhood. Each page holds the ones before it, so expanding again reaches further."""
    return view.overview(_entity(query), limit=_EXPANSION * (_page(query) + 1))


def entity(view: Memory, query: Query) -> object:
    return view.get_entity(_entity(query))


def history(view: Memory, query: Query) -> object:
    return _paged(query, lambda **page: view.history(_entity(query), **page))


def memories(view: Memory, query: Query) -> object:
    if "id" in query:
        return _paged(query, lambda **page: view.get_entity_memories(_entity(query), **page))
    return _paged(query, view.get_memories)


def search(view: Memory, query: Query) -> object:
    """Entities with the text in a name or alias: names that start with it first, then the shortest."""
    text = query.get("q", "")
    found = view.get_entities(search=text, limit=_SEARCHED)
    found.sort(key=lambda one: (not _folded(one.name).startswith(_folded(text)), len(one.name)))
    return found[:_SUGGESTED]


def recall(view: Memory, query: Query) -> object:
    """What was recalled, with every entity on the way to it and the relations that may join them."""
    found = view.recall(query.get("q", ""))
    known = {one.id: one for one in found.entities}
    named = [one.id for one in found.entities if one.hops == 0]
    ids = dict.fromkeys([*named, *(id for memory in found.memories for id in memory.path)])
    for fact in found.facts:
        ids |= dict.fromkeys([fact.source_id, fact.target_id] if fact.kind == "relation" else [fact.entity_id])
    entities = [known.get(id) or view.get_entity({"id": id}) for id in ids]
    return {"memories": found.memories, "facts": found.facts, "entities": entities}


def _folded(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def _entity(query: Query) -> Mapping[str, str]:
    return {"id": query.get("id", "")}


def _page(query: Query) -> int:
    text = query.get("page", "0")
    if not text.isdecimal() or len(text) > 6:
        raise InvalidInputError(f"page must be a whole number, not {text[:20]!r}")
    return int(text)


def _paged(query: Query, read: Callable[..., Sequence[object]]) -> object:
    items = read(limit=_PAGE + 1, offset=_PAGE * _page(query))
    return {"items": items[:_PAGE], "more": len(items) > _PAGE}


ENDPOINTS: list[Endpoint] = [overview, around, entity, history, memories, search, recall]
