"""Saying why a memory was recalled."""

from typing import NamedTuple

from graphmem.domain.wording import verb
from graphmem.index import features
from graphmem.recall.rank import Ranking

_ROLES = {features.PLAIN: "mentions", features.SPEAKER: "said by", features.TITLE: "about"}


class Explanation(NamedTuple):
    hops: int
    via: str
    path: list[str]


def explain(ranking: Ranking, row: int) -> Explanation:
    if named := _named_in(ranking, row):
        return Explanation(0, ", ".join(f"{_ROLES[role]} {_name(ranking, id)}" for id, role in named.items()), [*named])
    if row not in ranking.through:
        return Explanation(0, "matches the query's " + ("words" if ranking.matches.words[row] else "meaning"), [])
    arrivals, path = ranking.reached.arrivals, [ranking.through[row]]
    while previous := arrivals[path[0]].previous:
        path.insert(0, previous)
    if arrivals[path[0]].hops:
        path[:0] = list(_named_in(ranking, arrivals[path[0]].row))[:1]
    parts = []
    for id in path:
        if link := arrivals[id].relation:
            parts.append(f"-[{verb(link.type)}]->" if link.outgoing else f"<-[{verb(link.type)}]-")
        elif arrivals[id].hops:
            parts.append("-[mentioned with]-" if parts else "a matching memory -[mentions]->")
        parts.append(_name(ranking, id))
    return Explanation(arrivals[path[-1]].hops, " ".join(parts), path)


def _named_in(ranking: Ranking, row: int) -> dict[str, int]:
    """The entities of the query that a row mentions, with their roles."""
    arrivals, mentioned = ranking.reached.arrivals, ranking.matches.view.mentioned_by(row)
    return {id: role for id, role in mentioned.items() if id in arrivals and arrivals[id].hops == 0}


def _name(ranking: Ranking, id: str) -> str:
    known = ranking.matches.view.directory.get(id)
    return known.name if known else "an entity"
