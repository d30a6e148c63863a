"""Walking the graph from what a query names and matches.

The process picks where to start, and Neo4j's path query says what is reached. What is done here is to weigh the
ways that it returns.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import sqrt
from typing import NamedTuple

from graphmem.recall import kinds, weights
from graphmem.recall.request import Request
from graphmem.recall.score import Matches
from graphmem.repository.recall import Link, RecallReads, Walked

_FEWEST_STARTS = 4


class Arrival(NamedTuple):
    """How an entity was reached. Its strength is a share of the best memory's score."""

    hops: int
    strength: float
    previous: str | None = None
    """The entity one hop before, unless it is mentioned by a memory that the walk started from."""
    relation: Link | None = None
    """What leads here from `previous`, unless it is a memory that mentions both."""
    row: int = -1
    """The memory that the way here started from, if it did from one."""


class Reached(NamedTuple):
    arrivals: dict[str, Arrival]
    """Every entity, with those that the query names at 0 hops."""
    related: dict[str, int]
    """Those that relations alone lead to from the named ones, and how far each is."""
    passed: list[str]
    """Those of the related ones whose own relations were followed."""
    sources: list[int]
    """The memories, by their places in write order, that gave the named ones a fact of a kind that is asked for."""
    meant: list[str]
    """The entities that a relation of such a kind leads to, as from Maya to her boss."""


def walk(graph: RecallReads, matches: Matches, request: Request) -> Reached:
    view = matches.view
    named = {one.entity.ref.id: Arrival(0, one.certainty) for one in matches.question.named}
    width = max(_FEWEST_STARTS, request.limit // 2)
    starts = view.best(matches.found, matches.scores, width).tolist() if request.depth else []
    if not (request.depth and (named or starts)):
        return Reached(named, {}, [], [], [])
    hubs = {view.state.ids[row]: _hub(len(view.mentioned_by(row))) for row in starts}
    walked = graph.walk(list(named), hubs, request.depth, weights.HUB, matches.question.kinds)

    related, arrivals = dict(named), dict(named)
    bridges = dict(walked.memories)
    first = [(row, bridges.pop(int(view.seqs[row]), [])) for row in starts]
    for hops in range(1, request.depth + 1):
        _arrive(related, _along(walked.related, related, hops))
        _arrive(arrivals, _along(walked.entities | walked.related, arrivals, hops))
        _arrive(arrivals, _from(first, matches) if hops == 1 else _across(bridges, walked, arrivals, hops))
    distances = {id: arrival.hops for id, arrival in related.items() if arrival.hops}
    asked = [
        link for id in named for link in walked.related.get(id, ()) if kinds.is_asked(link.type, matches.question.kinds)
    ]
    meant = [id for id in dict.fromkeys(link.other for link in asked) if id not in named]
    return Reached(arrivals, distances, [id for id in distances if id in walked.related], walked.sources, meant)


def _hub(names: int) -> int:
    """The size from which a memory's entities are hubs. It falls as their number grows, to keep the walk narrow."""
    return max(2, min(weights.HUB, weights.FAN_OUT // max(names, 1) ** 2))


def _along(
    links: Mapping[str, list[Link]], arrivals: Mapping[str, Arrival], hops: int
) -> Iterator[tuple[str, Arrival]]:
    """A hop by a relation."""
    for id, arrival in arrivals.items():
        for link in links.get(id, ()) if arrival.hops == hops - 1 else ():
            share = 1.0 if link.type == "SAME_AS" else weights.FURTHER
            yield link.other, Arrival(hops, arrival.strength * share, id, link, arrival.row)


def _from(starts: list[tuple[int, list[str]]], matches: Matches) -> Iterator[tuple[str, Arrival]]:
    """The hop from the best memories to what they mention, and to the namesakes of that."""
    mentioned: dict[str, Arrival] = {}
    for row, ids in reversed(starts):
        mentioned |= dict.fromkeys(ids, Arrival(1, sqrt(max(matches.scores[row], 0) / matches.top), row=row))
    yield from mentioned.items()
    for id, others in matches.view.state.names.shared_names(list(mentioned)).items():
        yield from ((other.ref.id, mentioned[id]) for other in matches.view.directory.namesakes(id, others))


def _across(
    bridges: Mapping[int, list[str]], walked: Walked, arrivals: Mapping[str, Arrival], hops: int
) -> Iterator[tuple[str, Arrival]]:
    """A hop by a memory that mentions both entities."""
    frontier = {id for id in walked.entities if id in arrivals and arrivals[id].hops == hops - 1}
    for ids in bridges.values():
        if entries := [id for id in ids if id in frontier]:
            entry = max(entries, key=lambda id: arrivals[id].strength)
            arrival = Arrival(hops, arrivals[entry].strength * weights.ACROSS, entry, row=arrivals[entry].row)
            yield from ((id, arrival) for id in ids)


def _arrive(arrivals: dict[str, Arrival], ways: Iterable[tuple[str, Arrival]]) -> None:
    """Keep the nearest way to each entity, and of those the strongest."""
    for id, way in list(ways):
        if id not in arrivals or (way.hops, -way.strength) < (arrivals[id].hops, -arrivals[id].strength):
            arrivals[id] = way
