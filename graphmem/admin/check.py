"""Verifying the graph's invariants, and rebuilding what is derived from statements."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from graphmem import progress
from graphmem.domain import endings, identity
from graphmem.domain.batching import chunks
from graphmem.domain.identity import EntityRef, Space, normalise
from graphmem.domain.name_uses import OWN, NameUse, earliest
from graphmem.domain.statements import Assertion, Ending, Fact, MemoryRecord, RelationStatement, Statement
from graphmem.errors import NotFoundError
from graphmem.index import features
from graphmem.models import Problem
from graphmem.repository import admin, edges
from graphmem.repository.admin import LockedSpace
from graphmem.repository.connection import Connection
from graphmem.repository.sizes import memory_batches

_BATCH = 1000
_BROKEN = {
    "node": "lacks a property that it needs, or has one of the wrong type",
    "edge": "lacks a property that it needs, has one of the wrong type, or leads to the wrong kind of node",
    "crossing": "leads into another space",
    "unmarked": "is no statement, so write it through graphmem and delete it",
}
UNREADABLE = frozenset(_BROKEN) - {"unmarked"}
"""The kinds of damage that keep a space's statements from being read."""


class _Fault(NamedTuple):
    kind: str
    detail: str
    repairable: bool = True


def check_space(connection: Connection, space: Space, *, repair: bool) -> list[Problem]:
    faults = [
        _Fault(kind, f"{what} {_BROKEN[kind]} (elementId {element})", repairable=False)
        for kind, what, element in admin.broken(connection, space)
    ]
    if not any(fault.kind in UNREADABLE for fault in faults):
        with suppress(NotFoundError):
            faults += _derived(connection, space, repair)
    return [_problem(fault, repair, *space) for fault in faults]


def check_outside(connection: Connection, *, repair: bool) -> list[Problem]:
    """The problems with nodes that are in no space."""
    faults = [
        _Fault("stray", f"a {label} node is in no space or has lost its key (elementId {element})", repairable=False)
        for label, element in admin.strays(connection)
    ]
    if count := admin.idle_attributes(connection, delete=repair):
        faults.append(_Fault("stray", f"attribute nodes that belong to no entity: {count:,}"))
    return [_problem(fault, repair, None, None) for fault in faults]


def _problem(fault: _Fault, repair: bool, user_id: str | None, project: str | None) -> Problem:
    return Problem(user_id=user_id, project=project, **fault._asdict(), repaired=repair and fault.repairable)


def _derived(connection: Connection, space: Space, repair: bool) -> Iterator[_Fault]:
    def run(step: Callable[["_CheckBatch"], None]) -> list[_Fault]:
        return admin.held(connection, space, lambda held: _CheckBatch(held, repair).run(step))

    faults = run(_CheckBatch.space)
    yield from faults
    if any(fault.kind == "unfinished" for fault in faults):
        return
    entities, memories = admin.held(connection, space, LockedSpace.ids)
    with progress.bar("Checking", len(entities) + len(memories)) as advance:
        # Entities go first, as that mends `subjects`, without which a memory's facts cannot be found.
        for step, batches in (
            (_CheckBatch.entities, chunks(entities, _BATCH)),
            (_CheckBatch.memories, memory_batches(connection.write, space, memories, _BATCH)),
        ):
            for batch in batches:
                yield from run(partial(step, ids=batch))
                advance(len(batch))


class _CheckBatch:
    """One transaction of a check. Writers can take the space's lock between two of them."""

    def __init__(self, held: LockedSpace, repair: bool) -> None:
        self._held, self._writer, self._repair = held, held.writer, repair
        self._faults: list[_Fault] = []

    def run(self, step: Callable[["_CheckBatch"], None]) -> list[_Fault]:
        step(self)
        if self._repair and any(fault.repairable for fault in self._faults):
            self._held.record()
        return self._faults

    def _mends(self, kind: str, detail: str) -> bool:
        """Report a fault that can be repaired, and say whether to."""
        self._faults.append(_Fault(kind, detail))
        return self._repair

    def _report(self, kind: str, detail: str) -> None:
        self._faults.append(_Fault(kind, detail, repairable=False))

    def space(self) -> None:
        state = self._held.state
        if state.restoring:
            command = "erase" if state.restored is None else "restore"
            self._report("unfinished", f"`graphmem db {command}` was interrupted: run it again")
            return
        if state.reembedded is not None:
            self._report("vector", "`graphmem db reembed` was interrupted: run it again")
        if count := self._held.idle_aliases(delete=self._repair):
            self._mends("aliases", f"alias nodes that belong to no entity: {count:,}")
        if self._repair:
            self._writer.unlist_unused(self._writer.head.types)
            # Make every process reload its search index, which an edit by hand may have made stale.
            self._held.record()

    def entities(self, ids: Sequence[str]) -> None:
        statements, own = self._writer.touching(ids).statements, set(ids)
        said = [statement for statement in statements if statement.source.id in own]
        self._counter(said)
        self._types([link for link in said if isinstance(link, RelationStatement)])
        gone = self._origins([fact for fact in said if isinstance(fact, Fact) and fact.memory is not None])
        self._endings([link for link in said if isinstance(link, Assertion)])
        name_uses: defaultdict[str, list[NameUse]] = defaultdict(list)
        touched: set[str] = set()
        for statement in statements:
            if not (isinstance(statement, Fact) and statement.id in gone):
                touched.update(end.id for end in statement.ends())
                for ref, name_use in statement.name_uses():
                    name_uses[ref.id].append(name_use)
        renamed, relabelled = {}, {}
        for node in self._held.entity_nodes(ids):
            id, what = node["id"], f"the {node['type']} {node['key']!r}"
            first = earliest(name_uses[id])
            if identity.ref(self._writer.space, node["type"], node["key"]) != EntityRef(id, node["type"], node["key"]):
                self._report("key", f"the id of {what} is not that of its type and key: put them back")
            elif id in touched and not first:
                self._report("namings", f"{what} has facts from a memory but no mention: store that memory again")
            else:
                if (fault := _misnamed(node, first)) and self._mends(fault[0], f"{what} {fault[1]}"):
                    renamed[id] = first
                if self._is_unmarked(node, what, "Entity", node["type"]):
                    relabelled[id] = {"changed": self._writer.head.seq}
        self._held.set_entities(relabelled)
        if renamed:
            self._writer.rename(renamed)

    def memories(self, ids: Sequence[str]) -> None:
        memories = self._writer.memories(ids, vectors=True).memories
        self._counter(memories)
        derived = {memory.id: dict(features.indexed(memory).derived) for memory in memories}
        nodes = self._held.memory_nodes(ids, list(next(iter(derived.values()), {})))
        mended = {}
        for memory in memories:
            node, what = nodes[memory.id], f"memory {memory.id!r}"
            wanted = derived[memory.id]
            wrong = ", ".join(key for key, value in wanted.items() if node[key] != value)
            stale = wrong and self._mends("search", f"{what} has the wrong {wrong}")
            if self._is_unmarked(node, what, "Memory") or stale:
                mended[memory.id] = wanted | {"changed": self._writer.head.seq}
            if not memory.vector:
                self._report("vector", f"{what} has no vector: run `graphmem db reembed --force`")
        self._held.set_memories(mended)

    def _is_unmarked(self, node: dict[str, Any], what: str, *labels: str) -> bool:
        """Report a node that lacks its labels or a valid `changed`, and say whether to repair it."""
        if missing := [label for label in labels if label not in node["labels"]]:
            return self._mends("labels", f"{what} lacks the label {' and '.join(missing)}")
        if not (isinstance(node["changed"], int) and 0 < node["changed"] <= self._writer.seq):
            return self._mends("counter", f"{what} has a `changed` that readers would miss")
        return False

    def _counter(self, items: Sequence[Statement | MemoryRecord]) -> None:
        last = max((item.seq for item in items), default=0)
        if last > self._writer.seq and self._mends("counter", f"the space's `seq` is behind a statement's, {last}"):
            self._writer.seq = last

    def _types(self, links: Sequence[RelationStatement]) -> None:
        listed = self._writer.head.types
        used = {edges.ENDED if isinstance(link, Ending) else edges.edge_type(link.type) for link in links}
        missing = sorted(used.difference(listed))
        if missing and self._mends("types", f"the space's `types` lack {', '.join(missing)}"):
            self._writer.changes["types"] = sorted([*listed, *missing])

    def _origins(self, facts: Sequence[Fact]) -> set[str]:
        """Check that each fact's memory exists and points at it. Returns the ids of those whose memory is gone."""
        nodes = self._held.memory_nodes({str(fact.memory) for fact in facts})
        orphans = [fact for fact in facts if fact.memory not in nodes]
        for fact in orphans:
            self._mends("origin", f"the fact {fact.id} was read from memory {fact.memory!r}, which is gone")
        if orphans and self._repair:
            self._writer.delete([], orphans)
            self._writer.refresh_endings([fact for fact in orphans if isinstance(fact, RelationStatement)])
        mended: dict[str, dict[str, list[str]]] = {}
        for fact in facts:
            node = nodes.get(str(fact.memory))
            if node and fact.source.id not in (node["subjects"] or ()):
                node["subjects"] = sorted([*(node["subjects"] or ()), fact.source.id])
                if self._mends("search", f"memory {node['id']!r} has the wrong subjects"):
                    mended[node["id"]] = {"subjects": node["subjects"]}
        self._held.set_memories(mended)
        return {fact.id for fact in orphans}

    def _endings(self, assertions: Sequence[Assertion]) -> None:
        related = self._writer.related(assertions) if assertions else []
        ends, own = endings.endings(related), {assertion.id for assertion in assertions}
        checked = (link for link in related if isinstance(link, Assertion) and link.id in own)
        # A superfluous ending does no harm if every reader who sees it also sees an earlier one.
        stale = [link for link in checked if endings.needed(link, link.endings) != ends[link.id]]
        for link in stale:
            self._mends("endings", f"{link.source_name} {link.type} {link.target_name} has the wrong endings")
        if stale and self._repair:
            self._writer.refresh_endings(stale)


def _misnamed(node: dict[str, Any], name_uses: Sequence[NameUse]) -> tuple[str, str] | None:
    """The kind and description of what is wrong with an entity's names, given those of its statements."""
    if not name_uses:
        return "namings", "has no statement left"
    if sorted(node["names"] or ()) != sorted(name_use.encode() for name_use in name_uses):
        return "namings", "has `names` that differ from its statements'"
    if normalise(str(node["name"])) != node["key"]:
        return "namings", "has a `name` that differs from its key"
    if set(node["aliases"]) != {normalise(name_use.text) for name_use in name_uses if name_use.basis not in OWN}:
        return "aliases", "has the wrong alias nodes"
    return None
