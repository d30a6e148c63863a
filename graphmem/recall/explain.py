"""Saying why a memory was recalled."""

from collections.abc import Iterable
from typing import NamedTuple

from graphmem.index import features
from graphmem.read.presenter import verb
from graphmem.recall.walk import Walk

_ROLES = {features.PLAIN: "mentions", features.SPEAKER: "said by", features.TITLE: "about"}


class Explanation(NamedTuple):
    hops: int
    via: str
    path: list[str]


class Explainer:
    """The explanations of one walk's rows, which can be prepared while Neo4j fetches those memories."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self._prepared: dict[int, Explanation] = {}

    def prepare(self, rows: Iterable[int]) -> None:
        self._prepared = {row: _explained(self.walk, row) for row in rows}

    def of(self, row: int) -> Explanation:
        return self._prepared.get(row) or _explained(self.walk, row)


def _explained(walk: Walk, row: int) -> Explanation:
    if named := _named_in(walk, row):
        return Explanation(0, ", ".join(f"{_ROLES[role]} {_name(walk, id)}" for id, role in named.items()), [*named])
    if row not in walk.through:
        return Explanation(0, "matches the query's " + ("words" if walk.matches.words[row] else "meaning"), [])
    parts: list[str] = []
    path: list[str] = []
    for id, arrival in walk.chain(walk.through[row]):
        if arrival.relation:
            link = arrival.relation.statements[0]
            parts.append(f"-[{verb(link.type)}]->" if link.target.id == id else f"<-[{verb(link.type)}]-")
        elif arrival.row >= 0:
            if not path:
                path += list(_named_in(walk, arrival.row))[:1]
                parts += [_name(walk, start) for start in path]
            parts.append("-[mentioned with]-" if path else "a matching memory -[mentions]->")
        parts.append(_name(walk, id))
        path.append(id)
    return Explanation(walk.arrivals[path[-1]].hops, " ".join(parts), path)


def _named_in(walk: Walk, row: int) -> dict[str, int]:
    """The entities of the query that a row mentions, with their roles."""
    mentioned = walk.view.mentioned_by(row)
    return {id: role for id, role in mentioned.items() if id in walk.arrivals and walk.arrivals[id].hops == 0}


def _name(walk: Walk, id: str) -> str:
    known = walk.view.directory.get(id)
    return known.name if known else "an entity"
