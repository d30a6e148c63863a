"""The two queries of a recall: the walk, and the fetch of its results."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphmem.repository import edges
from graphmem.repository.edges import Answer
from graphmem.repository.queries import query
from graphmem.repository.reads import Reads

_MOST_OF_A_TYPE = 100
_MOST_PASSED = 200


class Link(NamedTuple):
    """A current relation, seen from one of its ends."""

    seq: int
    type: str
    other: str
    outgoing: bool


class Walked(NamedTuple):
    """The nodes that a walk passed, and where each leads. Lists are in the order of writing."""

    related: dict[str, list[Link]]
    """The entities that it passed by relations alone, with their relations."""
    entities: dict[str, list[Link]]
    """Those that it passed in any other way, with their relations that were not read from text."""
    memories: dict[int, list[str]]
    """The memories, by their places in write order, with the entities that they mention."""
    sources: list[int]
    """The memories that gave a starting entity a fact of a kind that was asked for."""


class RecallReads(Reads):
    """`types` are the edge types that the space has used."""

    def __init__(self, reads: Reads, types: Sequence[str]) -> None:
        super().__init__(reads.run, reads.space, reads.visibility)
        self._relations = edges.relation_pattern(types)

    def walk(
        self, entities: Sequence[str], memories: Mapping[str, int], depth: int, hub: int, kinds: Sequence[str]
    ) -> Walked:
        """Go `depth` hops from entities and memories. Each memory comes with its own limit in place of `hub`."""
        mixed, facts = (self._relations and f"{self._relations}|{own}" for own in ("MENTIONS", "HAS_ATTRIBUTE"))
        text = query(
            "recall_walk", types=self._relations, mixed=mixed, facts=facts, inner=depth - 1, edges=2 * depth - 2
        )
        starts = [{"id": id, "hub": most} for id, most in memories.items()]
        limits = {"hub": hub, "most": _MOST_OF_A_TYPE, "passed": len(starts) + _MOST_PASSED}
        rows = self._rows(text, entities=entities, memories=starts, kinds=kinds, **limits)
        related, passed, mentions, sources = rows[0] if rows else ([], [], [], [])
        mentioned = {seq: [id for _, id in sorted(own)] for seq, own in sorted(mentions)}
        return Walked(_links(related), _links(passed), mentioned, sources)

    def fetch(self, memories: Sequence[str], related: Sequence[str] = (), described: Sequence[str] = ()) -> Answer:
        """Memories with their facts, the relations of some entities, and the attributes of some."""
        text = query("recall_fetch", types=self._relations)
        return self._answer(text, ids=memories, related=related, described=described, most=_MOST_OF_A_TYPE)


def _links(rows: Sequence[Sequence[Any]]) -> dict[str, list[Link]]:
    return {
        id: [Link(seq, edges.relation_type(type), other, out) for seq, type, other, out in sorted(links)]
        for id, links in rows
    }
