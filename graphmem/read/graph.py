"""Reads that follow relations from entity to entity."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from graphmem import models
from graphmem.domain import limits
from graphmem.domain.statements import Assertion
from graphmem.domain.timeline import Period
from graphmem.index.directory import by_name
from graphmem.read import lookup
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_IDENTITY_STRIDE = 12


class Step(NamedTuple):
    """How an entity was reached: in how many hops, and from where by which relation."""

    hops: int
    previous: str | None = None
    relation: Period[Assertion] | None = None


def steps(starts: Mapping[str, int], relations: Iterable[Period[Assertion]], depth: int) -> dict[str, Step]:
    """The nearest way to each entity over the relations that a walk returned, from starts some hops out."""
    beside: defaultdict[str, list[tuple[str, Period[Assertion]]]] = defaultdict(list)
    for period in relations:
        link = period.statements[0]
        beside[link.source.id].append((link.target.id, period))
        beside[link.target.id].append((link.source.id, period))
    reached = {id: Step(hops) for id, hops in starts.items()}
    for hops in range(depth):
        for id in [id for id, step in reached.items() if step.hops == hops]:
            for other, period in beside[id]:
                if other not in reached or reached[other].hops > hops + 1:
                    reached[other] = Step(hops + 1, id, period)
    return reached


def neighbors(reads: Reads, entity: object, depth: int, type: str | None = None) -> models.Graph:
    id = lookup.entity_id(reads, entity)
    found = ReadResult(reads, reads.neighborhood(id, depth, type))
    found.require(id, entity)
    relations = found.current_relations() if depth else []
    reached = steps({id: 0}, relations, depth)
    known = filter(None, map(found.known, reached))
    ordered = sorted(known, key=lambda known: (reached[known.ref.id].hops, by_name(known)))
    return models.Graph(
        entities=[found.entity(known, models.Neighbor, hops=reached[known.ref.id].hops) for known in ordered],
        relations=[found.relation(period) for period in relations],
    )


def identities(reads: Reads, entity: object, page: slice) -> list[models.Entity]:
    # A walk needs a bound, so go further until the chain ends short of it.
    depth = _IDENTITY_STRIDE
    while (graph := neighbors(reads, entity, depth, "SAME_AS")).entities[-1].hops == depth:
        depth *= 4
    return [models.Entity(**dict(neighbor)) for neighbor in graph.entities[1:][page]]


def path(reads: Reads, a: object, b: object) -> list[models.Relation]:
    ends = lookup.entity_id(reads, a), lookup.entity_id(reads, b)
    found = ReadResult(reads, reads.entities(ends))
    found.require(ends[0], a)
    found.require(ends[1], b)
    reads = reads.at(found.answer.as_of)
    hops = list(pairwise(reads.chain(*ends))) if ends[0] != ends[1] else []
    if not hops:
        return []
    found = ReadResult(reads, reads.between(hops))
    oldest = {frozenset(end.id for end in p.statements[0].ends()): p for p in reversed(found.current_relations())}
    chain = [oldest.get(frozenset(hop)) for hop in hops]
    return [found.relation(period) for period in chain if period] if all(chain) else []


def checked_depth(depth: object) -> int:
    return limits.checked_count(depth, "depth", limits.DEPTH)
