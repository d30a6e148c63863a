"""Writing to one space."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from graphmem.domain import endings, limits
from graphmem.domain.identity import RELATION_TYPES, Space
from graphmem.domain.name_uses import EntityRecord, NameUse
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Dated,
    Ending,
    Fact,
    MemoryRecord,
    RelationStatement,
    Statement,
    Trace,
    gist,
)
from graphmem.errors import ConflictError
from graphmem.repository import edges, journal
from graphmem.repository.changes import Head
from graphmem.repository.connection import Connection, Run
from graphmem.repository.parameters import IndexedMemory, append_rows, name_use_columns
from graphmem.repository.unfiltered_reads import UnfilteredReads, addresses

_T = TypeVar("_T")
_PAUSE_MICROS = 2_000_000
"""A write after a pause this long starts a new epoch. Restoring a backup takes longer, so the writes that follow it
never share an epoch with the writes that it undid."""


class _LockNeededError(Exception):
    """A write cannot be made by one query alone."""


class Writer(UnfilteredReads):
    """One write to a space. It takes the space's lock, unless it is given a `head`: then it can only append once."""

    def __init__(self, run: Run, space: Space, *, restoring: bool = False, head: Head | None = None) -> None:
        super().__init__(run, space)
        self.locked = head is None
        self.head = head or self._lock(restoring)
        self.seq = self.head.seq
        self.changes: dict[str, Any] = {"written": self.head.now}
        """Properties to set on the space."""
        self.namesakes: list[tuple[EntityRecord, EntityRecord]] = []
        """The entities that it has written to, each with any other of the same name."""
        if abs(self.head.now - self.head.written) > _PAUSE_MICROS:
            self.changes["epoch"] = secrets.token_hex(6)
        self._restoring = restoring
        self._clock = self.head.now
        self._touched: list[Fact] = []
        self._deleted_types: set[str] = set()
        self._dropped: list[int] | None = None

    def _lock(self, restoring: bool) -> Head:
        found = self._rows("lock", user_id=self.space.user_id, project=self.space.project)[0][0]
        if found["restoring"] and not restoring:
            raise ConflictError(
                f"the space {self.space} is half restored or erased: "
                "run `graphmem db restore` or `graphmem db erase` again"
            )
        return Head.of(found)

    def require_lock(self) -> None:
        """Have the work start again under the lock, unless it is held."""
        if not self.locked:
            raise _LockNeededError

    def stamp(self, known_at: int | None) -> int:
        """`known_at` if it is given, or else the database's time, a microsecond later at each call."""
        if known_at is None:
            self._clock += 1
            self.changes["clock"] = known_at = self._clock
        return known_at

    def number(self, *items: Statement | MemoryRecord) -> None:
        """Give these the next places in write order."""
        for item in items:
            self.seq += 1
            item.seq = self.seq

    def append(
        self, records: Sequence[IndexedMemory], facts: Sequence[Fact], *, echo: bool = False
    ) -> dict[str, EntityRecord]:
        """Store numbered memories and facts. With `echo`, return the entities that they touch."""
        links = [fact for fact in facts if isinstance(fact, RelationStatement)]
        ending = [link for link in links if link.is_tenure or isinstance(link, Ending)]
        if ending:
            self.require_lock()
        rows = append_rows(records, facts)
        if not (types := {row["type"] for row in rows["links"]}).issubset(self.head.types):
            if not self._restoring:
                limits.require_room_for_types(len(types.union(self.head.types) - {edges.ENDED}))
            self._list_types(types.union(self.head.types))
        written = self._write("append", echo=echo, alone=None if self.locked else self.head.epoch, **rows)
        if not written:
            raise _LockNeededError
        self._touched += facts
        ended, namesakes, touched = written[0]
        self.namesakes += [(edges.record(a[2:]), edges.record(b[2:])) for a, b in namesakes]
        self.refresh_endings([links[i] for i in ended] + ending)
        return {row[2]: edges.record(row[2:]) for row in touched}

    def refresh_endings(self, links: Sequence[RelationStatement]) -> None:
        """Work out again the endings that are kept on the assertions that these statements bear on."""
        related = self.related([*links, *self.reached(links)]) if links else []
        ends = endings.endings(related)
        stale = [link for link in related if isinstance(link, Assertion) and list(link.endings) != ends[link.id]]
        self._touched += stale
        rows = [
            {"id": link.id, "source": link.source.id, "target": link.target.id} | edges.ending_columns(ends[link.id])
            for link in stale
        ]
        if rows:
            self._rows("set_endings", rows=rows)

    def delete(self, memories: Sequence[MemoryRecord], facts: Sequence[Fact]) -> None:
        """Remove memories, with their mentions, and facts. The caller updates the names and endings that they gave."""
        assert self.locked, "only an append can be made without the lock"
        if facts:
            self._rows("delete_facts", rows=addresses(facts))
            self._deleted_types.update(edges.edge_type(fact.type) for fact in facts if isinstance(fact, Assertion))
        if memories:
            self._rows("delete_memories", ids=[memory.id for memory in memories])
        self._drop([memory.seq for memory in memories] + [fact.seq for fact in _given_attributes(facts)])

    def note_forgotten(self, facts: Iterable[Fact]) -> None:
        """Record on their memories that these facts are not to be read from them again."""
        if rows := [{"id": fact.memory, "gist": gist(fact)} for fact in facts if fact.memory]:
            self._rows("note_forgotten", rows=rows)

    def add_traces(self, traces: Sequence[Trace]) -> None:
        if traces:
            self._rows("add_traces", rows=list(map(vars, traces)))

    def delete_traces(self, traces: Sequence[Trace]) -> None:
        self._rows("delete_traces", seqs=[trace.seq for trace in traces])

    def rename(self, name_uses: Mapping[str, Sequence[NameUse]]) -> None:
        """Replace the name uses of these entities, deleting those that are left with none."""
        rows = [{"id": id} | name_use_columns(found) for id, found in name_uses.items()]
        self._drop(())
        self._drop(self._write("rename", rows=rows)[0][0])

    def unlist_unused(self, types: Iterable[str]) -> None:
        """Remove from the space's list any of these types that is no longer used, so that forgetting erases it too."""
        if own := sorted(set(types).difference(RELATION_TYPES, [edges.ENDED])):
            used = self._rows("types_in_use", types=own, most=len(own))[0][0]
            self._list_types(set(self.head.types).difference(own).union(used))

    def _list_types(self, types: Iterable[str]) -> None:
        self.changes["types"] = listed = sorted(types)
        self.head = self.head._replace(types=tuple(listed))

    def finish(self) -> None:
        self.unlist_unused(self._deleted_types)
        if self._dropped is not None:
            self._write("advance", dropped=self._dropped)

    def committed(self, connection: Connection) -> None:
        if self._dropped is not None or self.seq == self.head.seq or len(self._touched) > journal.MOST_FACTS:
            return
        # What is dated in the future changes a read later, with no write to show it.
        if all(max(fact.known_at, fact.start) <= self._clock for fact in self._touched if isinstance(fact, Dated)):
            after = self.changes.get("epoch", self.head.epoch), self.seq
            journal.note(connection, self.space, (self.head.epoch, self.head.seq), after, self._touched)

    def _drop(self, serials: Iterable[int]) -> None:
        self._dropped = [*(self._dropped or ()), *serials]

    def _write(self, name: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        self.seq = max(self.seq, self.head.seq + 1)
        head = self.changes | {"seq": self.seq, "previous": self.head.seq}
        return self._rows(name, head=head, seq=self.seq, previous=self.head.seq, **parameters)


def _given_attributes(facts: Iterable[Fact]) -> list[AttributeStatement]:
    """The facts that the search index holds."""
    return [fact for fact in facts if isinstance(fact, AttributeStatement) and fact.memory is None]


def locked(connection: Connection, space: Space, work: Callable[[Writer], _T], *, restoring: bool = False) -> _T:
    """Run `work` on the space's writer and commit. It may be run again, even after it has committed."""

    def transaction(run: Run) -> tuple[_T, Writer]:
        writer = Writer(run, space, restoring=restoring)
        result = work(writer)
        writer.finish()
        return result, writer

    result, writer = connection.transact(transaction)
    writer.committed(connection)
    return result


def appending(connection: Connection, space: Space, work: Callable[[Writer], _T], head: Head) -> _T:
    """Like `locked`, for work that appends once. If nothing was written since `head`, it takes a single query."""
    if head.epoch:
        with suppress(_LockNeededError):
            result = work(writer := Writer(connection.write, space, head=head))
            writer.committed(connection)
            return result
    return locked(connection, space, work)
