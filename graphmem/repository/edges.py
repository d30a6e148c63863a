"""How statements are laid out as nodes and edges, in both directions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from graphmem.domain.identity import RELATION_TYPES, EntityRef
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Declaration,
    End,
    Ending,
    Fact,
    MemoryRecord,
    MentionStatement,
    RelationStatement,
    Statement,
)
from graphmem.domain.times import NEVER

ENDED = "ENDED"
_OWN: dict[str, type[Statement]] = {
    "MENTIONS": MentionStatement,
    "HAS_ATTRIBUTE": AttributeStatement,
    "DECLARED_IN": Declaration,
    ENDED: Ending,
}
# No valid type holds a full stop, so a user's relation called MENTIONS cannot be mistaken for ours.
_ESCAPE = "USER."
_STRUCTURAL = frozenset({"source", "target", "endings"})
_FIELDS = {kind: {field.name for field in fields(kind)} - _STRUCTURAL for kind in (*_OWN.values(), Assertion)}
_MEMORY_FIELDS = [field.name for field in fields(MemoryRecord)]
# Naming the types lets Neo4j skip a hub's mentions unread, but each new list of them is planned afresh.
_MOST_NAMED_TYPES = 30


def edge_type(relation_type: str) -> str:
    return _ESCAPE + relation_type if relation_type in _OWN else relation_type


def relation_type(edge_type: str) -> str:
    return edge_type.removeprefix(_ESCAPE)


def type_pattern(types: Iterable[str]) -> str:
    """The part of a pattern that matches these edge types, which must have been validated."""
    return ":" + "|".join(f"`{type}`" for type in types)


def relation_pattern(used: Iterable[str]) -> str:
    """A pattern for the relations of a space that has used these edge types."""
    custom = sorted(set(used).difference(RELATION_TYPES, _OWN))
    return type_pattern([*RELATION_TYPES, *custom]) if len(custom) <= _MOST_NAMED_TYPES else ""


def properties(statement: Statement) -> dict[str, Any]:
    """The properties of a statement's edge. Those at their defaults are left out."""
    found = {
        key: value
        for key, value in vars(statement).items()
        if value is not None and value is not False and value != () and key not in _STRUCTURAL
    }
    if isinstance(statement, Assertion):
        del found["type"]
    return found


def statement(row: Sequence[Any], refs: Mapping[str, EntityRef]) -> Statement:
    """The statement that the `statement` fragment returned."""
    type, start, end, found = row
    kind = _OWN.get(type, Assertion)
    given = {key: found[key] for key in _FIELDS[kind].intersection(found)}
    if kind is MentionStatement:
        return kind(source=refs[end], **given)
    if issubclass(kind, RelationStatement):
        given["target"] = refs[end]
    if kind is Assertion:
        given["type"] = relation_type(type)
        if found["ends_at"]:
            columns = (found[f"ends_{name}"] for name in ("at", "known", "scope", "retracted", "memory"))
            given["endings"] = [
                End(at, known, scope, None if retracted == NEVER else retracted, memory or None)
                for at, known, scope, retracted, memory in zip(*columns, strict=True)
            ]
    return kind(source=refs[start], **given)


def ending_columns(endings: Sequence[End]) -> dict[str, list[Any]]:
    """Endings as parallel lists, which cannot hold null."""
    filled = (end._replace(retracted_at=end.retracted_at or NEVER, memory=end.memory or "") for end in endings)
    return dict(zip(End._fields, map(list, zip(*filled, strict=True)), strict=bool(endings)))


def _memory(node: Mapping[str, Any]) -> MemoryRecord:
    return MemoryRecord(**{key: node[key] for key in _MEMORY_FIELDS if node.get(key) is not None})


def record(row: Sequence[Any]) -> EntityRecord:
    id, type, key, entries = row
    return EntityRecord(EntityRef(id, type, key), entries or [])


@dataclass
class Answer:
    """What one read found, and the time that it was read as of."""

    as_of: int
    entities: dict[str, EntityRecord]
    statements: list[Statement]
    memories: list[MemoryRecord]
    mentioned_in: list[tuple[str, MentionStatement]]
    """Each mention among the statements, with its memory's id."""


def answer(rows: Sequence[Sequence[Any]]) -> Answer:
    """What the `answer` fragment returned. There is no row when the space or the entity does not exist."""
    if not rows:
        return Answer(0, {}, [], [], [])
    as_of, entity_rows, edge_rows, memory_rows = rows[0][:4]
    entities = {row[0]: record(row) for row in entity_rows}
    refs = {id: found.ref for id, found in entities.items()}
    memories = {row["id"]: _memory(row) for row in memory_rows if row.get("id")}
    result = Answer(as_of, entities, [], list(memories.values()), [])
    # An edge that is deleted while it is being read comes back empty.
    for row in sorted((row for row in edge_rows if "seq" in row[3]), key=lambda row: row[3]["seq"]):
        found = statement(row, refs)
        result.statements.append(found)
        if isinstance(found, MentionStatement):
            result.mentioned_in.append((row[1], found))
            if row[1] in memories:
                memories[row[1]].mentions.append(found)
        elif isinstance(found, Fact) and found.memory in memories:
            memories[found.memory].facts.append(found)
    return result
