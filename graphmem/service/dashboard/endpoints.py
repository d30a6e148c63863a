"""What the page can ask. Each answer reads a view that is already narrowed to the chosen scopes and time."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from graphmem.errors import NotFoundError
from graphmem.memory import Memory

_EXPANSION = 16
_MOST_DRAWN = 400
_MOST_LISTED = 2000
_MOST_SOURCES = 5
_READ_FOR_ONE = 25


class Asked(BaseModel):
    """The body of a request. Each endpoint reads the fields that it needs."""

    model_config = ConfigDict(extra="forbid")

    id: str | None = None
    text: str = ""
    limit: int = Field(25, ge=1, le=_MOST_LISTED)
    ids: list[str] = Field([], max_length=_MOST_DRAWN)
    expanded: dict[str, Annotated[int, Field(ge=1)]] = Field({}, max_length=100)
    """How many times each entity's neighbours were asked for."""

    @property
    def entity(self) -> dict[str, str]:
        return {"id": self.id or ""}


Endpoint = Callable[[Memory, Asked], object]


def span(view: Memory, asked: Asked) -> object:
    return view.overview(limit=0)


def overview(view: Memory, asked: Asked) -> object:
    return view.overview(limit=asked.limit)


def around(view: Memory, asked: Asked) -> object:
    """For each expanded entity, the neighbours to add to a picture of `ids`, and whether it has others."""
    drawn, parts = set(asked.ids), []
    for id, times in asked.expanded.items():
        room = max(min(_EXPANSION * times, _MOST_DRAWN - len(drawn)), 0)
        with suppress(NotFoundError):
            found = view.overview({"id": id}, limit=len(drawn) + room + 2)
            drawn.add(id)
            new = [one.id for one in found.entities if one.id not in drawn]
            drawn.update(new[:room])
            parts.append(
                {
                    "id": id,
                    "more": len(new) > room,
                    "entities": [one for one in found.entities if one.id in drawn],
                    "relations": [one for one in found.relations if {one.source_id, one.target_id} <= drawn],
                    "together": [one for one in found.together if {one.source_id, one.target_id} <= drawn],
                }
            )
    return {"parts": parts, "full": len(drawn) >= _MOST_DRAWN}


def profile(view: Memory, asked: Asked) -> object:
    return view.profile(asked.entity)


def history(view: Memory, asked: Asked) -> object:
    """The facts that have ended or are still to begin. A hub has thousands, so only its first are looked through."""
    now, most = view.as_of or datetime.now(UTC), _READ_FOR_ONE * asked.limit
    facts = view.history(asked.entity, limit=most)
    other = [f for f in facts if (f.valid_until and f.valid_until <= now) or (f.valid_from and f.valid_from > now)]
    return {"items": other[::-1][: asked.limit], "more": len(other) > asked.limit or len(facts) == most}


def memories(view: Memory, asked: Asked) -> object:
    if asked.id is None:
        found = view.get_memories(newest_first=True, limit=asked.limit + 1)
    else:
        found = view.get_entity_memories(asked.entity, newest_first=True, limit=asked.limit + 1)
    return {"items": found[: asked.limit], "more": asked.limit < min(len(found), _MOST_LISTED)}


def sources(view: Memory, asked: Asked) -> object:
    """Those of the memories `ids` that the reader can see."""
    found = []
    for id in asked.ids[:_MOST_SOURCES]:
        with suppress(NotFoundError):
            found.append(view.get_memory(id))
    return found


def search(view: Memory, asked: Asked) -> object:
    return view.find_entities(asked.text)


def recall(view: Memory, asked: Asked) -> object:
    return view.recall(asked.text)


ENDPOINTS: list[Endpoint] = [span, overview, around, profile, history, memories, sources, search, recall]
