"""The feed by which a process keeps its copy of a space's search index current."""

from typing import Any, NamedTuple

from graphmem.domain.identity import Space
from graphmem.repository.connection import Run
from graphmem.repository.queries import query

_PAGE = 4000
"""How far the space's counter advances in one page. Larger pages would raise the process's memory use for good."""


class Head(NamedTuple):
    """A space's change counter and other bookkeeping. A space that does not exist has no epoch."""

    seq: int = 0
    epoch: str | None = None
    """A random name for a run of writes with no pause between them. With `seq`, it identifies the space's contents."""
    now: int = 0
    embedder: str | None = None
    types: tuple[str, ...] = ()
    """The edge types of the relations and endings that it has ever held."""
    horizon: int = 0
    """A copy from before this point has missed deletions that are no longer listed."""
    written: int = 0
    """When it was last written to."""

    @classmethod
    def of(cls, found: dict[str, Any]) -> "Head":
        return cls(
            found["seq"],
            found["epoch"],
            found["now"],
            found["embedder"],
            tuple(found["types"]),
            found["horizon"] or 0,
            found["written"] or 0,
        )


class Changes(NamedTuple):
    """What changed up to `until`. Rows are as the `changes` query returns them."""

    head: Head
    until: int
    entities: list[list[Any]]
    memories: list[list[Any]]
    attributes: list[list[Any]]
    dropped: list[int]
    whole: bool
    """False if a write was being committed meanwhile, so that rows may be missing."""


def read_head(run: Run, space: Space) -> Head:
    """The space's head alone, which is quicker to read than its changes."""
    rows = run(query("read_head"), {"space": space.id})
    return Head.of(rows[0][0]) if rows else Head()


def has_passed(run: Run, space: Space, epoch: str | None, seq: int) -> bool:
    """Whether the space's history includes that point of an earlier epoch. A restored backup's may not."""
    return bool(run(query("has_passed"), {"space": space.id, "epoch": epoch, "seq": seq}))


def changes(run: Run, space: Space, since: int) -> Changes:
    rows = run(query("changes"), {"space": space.id, "since": since, "page": _PAGE})
    found, changed, seq_afterwards = rows[0] if rows else (None, None, 0)
    head = Head.of(found) if found else Head()
    if not found or not changed:
        return Changes(head, head.seq, [], [], [], [], whole=True)
    entities, memories, attributes, dropped = changed
    # An edge that is deleted while it is being read comes back empty.
    attributes = [row for row in attributes if None not in row]
    if found["until"] < head.seq:
        return Changes(head, found["until"], entities, memories, attributes, dropped or [], whole=True)
    # A commit reaches Neo4j's indexes after its nodes, so the counter can be ahead of what a seek finds.
    latest = sum(row[0] is not None and row[0] > found["previous"] for row in entities + memories)
    whole = seq_afterwards == head.seq and latest == found["stamped"]
    return Changes(head, head.seq, entities, memories, attributes, dropped or [], whole)
