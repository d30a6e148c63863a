"""The operator's reads and writes of whole spaces, in every scope and time."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from graphmem.domain.identity import EntityRef, Space
from graphmem.domain.statements import Fact, MemoryRecord
from graphmem.errors import ConflictError, NotFoundError
from graphmem.models import SpaceSummary
from graphmem.repository import edges
from graphmem.repository.connection import Connection, Rows, Run
from graphmem.repository.queries import query
from graphmem.repository.sizes import memory_batches
from graphmem.repository.unfiltered_reads import UnfilteredReads
from graphmem.repository.writes import Writer

_T = TypeVar("_T")
_READ_AT_A_TIME = 1000
_MOST_LISTED = 1000


class SpaceProperties(NamedTuple):
    """What is kept on a space's node."""

    seq: int = 0
    clock: int | None = None
    embedder: str | None = None
    restoring: str | None = None
    """Which restore or erasure is under way. Ordinary writes are refused until it is done."""
    restored: int | None = None
    """How many of the export's memories and facts have been restored so far."""
    reembedded: str | None = None
    """The id of the last memory that has its new vector, while some do not."""

    def require_whole(self, space: Space) -> None:
        if self.restoring:
            raise ConflictError(f"the space {space} is half restored or erased: finish that first")


class LockedSpace:
    """One transaction that holds a space's lock, even if the space is half restored."""

    def __init__(self, run: Run, space: Space, *, create: bool = False) -> None:
        self._run, self._space = run, space
        if create:
            Writer(run, space, restoring=True)
        if not (found := self._rows("admin_hold")):
            raise NotFoundError(f"the space {space} has been erased meanwhile")
        self.state = SpaceProperties(**found[0][0])
        self.writer = Writer(run, space, restoring=True)

    def _rows(self, name: str, **parameters: Any) -> Rows:
        return self._run(query(name), {"space": self._space.id, **parameters})

    def record(self, **properties: object) -> None:
        """Set properties of the space, and make every process load its search index afresh."""
        self.writer.changes.update(properties, epoch=str(uuid.uuid4()), past_epochs=[], past_ends=[])
        # `finish` saves the changes only after a deletion, which may be an empty one.
        self.writer.delete([], [])
        self.writer.finish()

    def is_occupied(self) -> bool:
        return bool(self._rows("admin_occupied")[0][0])

    def erase_some(self, most: int) -> bool:
        """Delete a batch of nodes. Once there are none, delete the space itself and return False."""
        if ids := self._rows("admin_some_memories", most=most)[0][0]:
            self._rows("delete_memories", ids=next(memory_batches(self.writer.run, self.writer.space, ids, most)))
            return True
        for name in ("admin_erase_aliases", "admin_erase_entities"):
            if self._rows(name, most=most, most_edges=4 * most)[0][0]:
                return True
        self._rows("admin_erase_space")
        return False

    def texts(self, after: str, most: int) -> list[tuple[str, str, str | None, str | None]]:
        """The id, text, title and speaker of the memories whose ids come next."""
        return [tuple(row) for row in self._rows("admin_texts", after=after, most=most)]

    def ids(self) -> tuple[list[str], list[str]]:
        """The ids of all entities, and of all memories."""
        entities, memories = self._rows("admin_ids")[0]
        return entities, memories

    def entity_nodes(self, ids: Iterable[str]) -> list[dict[str, Any]]:
        return [row[0] for row in self._rows("admin_entity_nodes", ids=list(ids))]

    def memory_nodes(self, ids: Iterable[str], keys: Sequence[str] = ()) -> dict[str, dict[str, Any]]:
        """The labels, `subjects`, `changed` and those other properties of each memory that exists, by id."""
        rows = self._rows("admin_memory_nodes", ids=list(ids), keys=list(keys))
        return {node["id"]: node | dict(zip(keys, node["values"], strict=True)) for (node,) in rows}

    def set_entities(self, properties: Mapping[str, Mapping[str, Any]]) -> None:
        """Set properties by id, and give those nodes their labels."""
        self._set("admin_set_entities", properties)

    def set_memories(self, properties: Mapping[str, Mapping[str, Any]]) -> None:
        """Set properties by id, and give those nodes their labels."""
        self._set("admin_set_memories", properties)

    def _set(self, name: str, properties: Mapping[str, Mapping[str, Any]]) -> None:
        if properties:
            self._rows(name, rows=[{"id": id, "properties": own} for id, own in properties.items()])

    def idle_aliases(self, *, delete: bool) -> int:
        return int(self._rows("admin_idle_aliases", delete=delete)[0][0])


def held(connection: Connection, space: Space, work: Callable[[LockedSpace], _T]) -> _T:
    """Run `work` under the lock of a space that exists, and commit. It may be run again, even after that."""
    return connection.transact(lambda run: work(LockedSpace(run, space)))


def spaces(connection: Connection, user_id: str | None, project: str | None) -> list[SpaceSummary]:
    rows = connection.write(query("admin_spaces"), {"user_id": user_id, "project": project})
    keys = ("user_id", "project", "embedder", "memories", "entities")
    return [SpaceSummary(**dict(zip(keys, row, strict=True))) for row in rows]


@contextmanager
def frozen(connection: Connection, space: Space) -> Iterator[tuple[SpaceProperties, Iterator[MemoryRecord | Fact]]]:
    """Keep writers out of a space, and give its memories and structured facts as a stream in write order."""
    given = {"space": space.id}
    with connection.holding(query("admin_hold"), given) as stream:

        def state() -> SpaceProperties:
            found = list(stream(query("admin_hold"), given))
            return SpaceProperties(**found[0][0]) if found else SpaceProperties()

        # Sent as writes, so that in a cluster the leader answers and not a member that is behind.
        unfiltered = UnfilteredReads(connection.write, space)
        yield state(), _items(unfiltered, stream(query("admin_contents"), given))
        # This fails if the lock was lost on the way, as when the server restarts.
        state()


def _items(unfiltered: UnfilteredReads, rows: Iterator[Sequence[Any]]) -> Iterator[MemoryRecord | Fact]:
    while chunk := list(islice(rows, _READ_AT_A_TIME)):
        ids = [id for id, _ in chunk if id is not None]
        batches = memory_batches(unfiltered.run, unfiltered.space, ids, _READ_AT_A_TIME)
        memories = {one.id: one for batch in batches for one in unfiltered.memories(batch, vectors=True).memories}
        for id, row in chunk:
            if id is not None:
                yield memories[id]
            elif isinstance(fact := edges.statement(row[0], {end[0]: EntityRef(*end) for end in row[1:]}), Fact):
                yield fact


def broken(connection: Connection, space: Space) -> list[tuple[str, str, str]]:
    """The kind, description and element id of the first nodes and edges that are not as graphmem writes them."""
    given = {"space": space.id, "most": _MOST_LISTED}

    def work(run: Run) -> Rows:
        run(query("admin_hold"), given)
        return run(query("admin_broken"), given)

    return [tuple(row) for row in connection.transact(work)]


def strays(connection: Connection) -> list[tuple[str, str]]:
    """The label and element id of the first nodes that are in no space or have lost their key."""
    return [tuple(row) for row in connection.read(query("admin_strays"), {"most": _MOST_LISTED})]


def idle_attributes(connection: Connection, *, delete: bool) -> int:
    return int(connection.write(query("admin_idle_attributes"), {"delete": delete})[0][0])
