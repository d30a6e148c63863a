"""The file of the MCP memory server, or what its `read_graph` returns."""

import re
from collections.abc import Iterator
from typing import Any

from graphmem.domain import identity, inputs
from graphmem.importers import objects
from graphmem.importers.file import File
from graphmem.importers.protocol import Item, Options


def _fits(record: dict[str, Any]) -> bool:
    return {"name", "entityType"} <= record.keys() or {"from", "to", "relationType"} <= record.keys()


def _label(text: str) -> str:
    """The server takes any words as a type."""
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:100]


def _entity(name: str, file: File, options: Options) -> tuple[str, str]:
    """The type and name of an entity, which a relation may name before it is declared, or instead."""
    # The prompt that comes with the server calls the user this.
    if name == "default_user" and options.speaker:
        return "PERSON", options.speaker
    if "types" not in file.cache:
        declared = [one for _, one in objects.records(file, _fits) if isinstance(one, dict) and "entityType" in one]
        file.cache["types"] = {one.get("name"): one["entityType"] for one in reversed(declared)}
    type = identity.entity_type(_label(file.cache["types"].get(name) or "") or "CONCEPT")
    # The server's own examples join the words of a name with underscores, which texts do not.
    return type, name.replace("_", " ") if type == "PERSON" or name.istitle() else name


def _convert(record: dict[str, Any], place: str, file: File, options: Options) -> Iterator[Item]:
    if "relationType" in record:
        (source_type, source), (target_type, target) = (_entity(record[end], file, options) for end in ("from", "to"))
        ends = {"source": source, "source_type": source_type, "target": target, "target_type": target_type}
        yield Item(place, inputs.recognised({**ends, "type": _label(record["relationType"])}), early=True)
        return
    type, name = _entity(record["name"], file, options)
    aliases = [record["name"]] if name != record["name"] else []
    yield Item(place, inputs.recognised({"name": name, "type": type, "aliases": aliases}), early=True)
    observations = record.get("observations") or []
    for text in filter(str.strip, [observations] if isinstance(observations, str) else observations):
        yield Item(place, inputs.recognised({"text": text, "title": name, "entities": [(type, name)]}))


FORMAT = objects.format_of("mcp-memory", ("name", "entity_type", "observations"), _fits, _convert)
