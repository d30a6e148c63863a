"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from typing import Any

from graphmem.domain import inputs
from graphmem.importers import objects
from graphmem.importers.file import File
from graphmem.importers.protocol import Item, LeftOut, Options, moment, owner_of

_KEPT = ("user_id", "agent_id", "app_id", "categories", "updated_at")


def _convert(record: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    if "relationship" in record:
        yield Item(place, LeftOut("mem0 relations, which have no types"))
        return
    owner = owner_of(record)
    # mem0 leaves the subject out ("Is allergic to sesame"), and a title supplies it.
    person = options.speaker or (owner.title() if owner and owner.isalpha() else "User")
    row = {
        "id": record.get("id"),
        "text": record["memory"],
        "title": person,
        "speaker": person,
        "entities": [("PERSON", person)],
        "thread": record.get("run_id"),
        "known_at": moment(record.get("created_at")),
        "scope": record.get("scope"),
        "metadata": {key: record[key] for key in _KEPT if record.get(key)} | (record.get("metadata") or {}),
    }
    yield Item(place, inputs.recognised(row), owner)


FORMAT = objects.format_of(
    "mem0",
    ("memory", "user_id", "created_at"),
    lambda record: isinstance(record.get("memory"), str) and not record.keys() & {"text", "name", "key", "source"},
    _convert,
)
