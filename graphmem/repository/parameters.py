"""Statements and memories as the rows that the write queries take."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.name_uses import OWN, NameUse, earliest
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Declaration,
    Ending,
    Fact,
    MemoryRecord,
    RelationStatement,
    Statement,
)
from graphmem.repository import edges

_LISTS: dict[type[Fact], str] = {
    Assertion: "links",
    Ending: "links",
    AttributeStatement: "attributes",
    Declaration: "declarations",
}


class IndexedMemory(NamedTuple):
    """A memory, and the properties derived from it that search reads."""

    memory: MemoryRecord
    derived: Mapping[str, Any]


def append_rows(memories: Sequence[IndexedMemory], facts: Sequence[Fact]) -> dict[str, Any]:
    """The lists that `append` takes."""
    places = _EntityPositions()
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _LISTS.values()}
    for fact in facts:
        rows[_LISTS[type(fact)]].append(places.row(fact))
    rows["memories"] = [places.memory_row(*indexed) for indexed in memories]
    rows["entities"], rows["aliases"] = places.entities()
    return rows


class _EntityPositions:
    """The entities of one write, which its rows point at by their place in the list."""

    def __init__(self) -> None:
        self._places: dict[EntityRef, int] = {}
        self._name_uses: defaultdict[EntityRef, list[NameUse]] = defaultdict(list)

    def row(self, statement: Statement) -> dict[str, Any]:
        row = {"source": self._place(statement.source), "edge": edges.properties(statement)}
        if isinstance(statement, RelationStatement):
            row["target"] = self._place(statement.target)
            row["type"] = edges.ENDED if isinstance(statement, Ending) else edges.edge_type(statement.type)
        for ref, name_use in statement.name_uses():
            self._name_uses[ref].append(name_use)
        return row

    def memory_row(self, memory: MemoryRecord, derived: Mapping[str, Any]) -> dict[str, Any]:
        row = {key: value for key, value in vars(memory).items() if value is not None}
        del row["facts"]
        row["subjects"] = sorted({fact.source.id for fact in memory.facts}) or None
        row["answers"] = next((fact.evidence for fact in memory.facts if fact.evidence), None)
        row["forgotten"] = list(memory.forgotten) or None
        return {**row, **derived, "mentions": [self.row(mention) for mention in memory.mentions]}

    def entities(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """A row for each entity, and one for each alias."""
        rows = [
            {"id": ref.id, "type": ref.type, "key": ref.key} | name_use_columns(self._name_uses[ref], ref.key)
            for ref in self._places
        ]
        aliases = [{"source": i, "key": key} for i, row in enumerate(rows) for key in row.pop("aliases")]
        return rows, aliases

    def _place(self, ref: EntityRef) -> int:
        return self._places.setdefault(ref, len(self._places))


def name_use_columns(name_uses: Sequence[NameUse], fallback: str = "") -> dict[str, Any]:
    name, entries, aliases = None, [], set()
    for name_use in earliest(name_uses):
        entries.append(name_use.encode())
        if name_use.basis in OWN:
            name = name or name_use.text
        else:
            aliases.add(normalise(name_use.text))
    return {"name": name or fallback, "names": entries, "aliases": sorted(aliases)}
