"""Reads that follow relations from entity to entity."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from graphmem import models
from graphmem.domain import limits
from graphmem.domain.statements import Assertion
from graphmem.domain.timeline import Period
from graphmem.index.directory import by_name
from graphmem.read import lookup
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_IDENTITY_STRIDE = 12


def _hops(start: str, relations: Iterable[Period[Assertion]], depth: int) -> dict[str, int]:
    """How far each entity is from the start, over the relations that a walk returned."""
    beside: defaultdict[str, set[str]] = defaultdict(set)
    for period in relations:
        link = period.statements[0]
        beside[link.source.id].add(link.target.id)
        beside[link.target.id].add(link.source.id)
    reached, frontier = {start: 0}, {start}
    for hops in range(1, depth + 1):
        frontier = {other for id in frontier for other in beside[id] if other not in reached}
        reached |= dict.fromkeys(frontier, hops)
    return reached


def neighbors(reads: Reads, entity: object, depth: int, type: str | None = None) -> models.Graph:
    id = lookup.entity_id(reads, entity)
    found = ReadResult(reads, reads.neighborhood(id, depth, type))
    found.require(id, entity)
    relations = found.current_relations() if depth else []
    reached = _hops(id, relations, depth)
    known = filter(None, map(found.known, reached))
    ordered = sorted(known, key=lambda known: (reached[known.ref.id], by_name(known)))
    return models.Graph(
        entities=[found.entity(known, models.Neighbor, hops=reached[known.ref.id]) for known in ordered],
        relations=[found.relation(period) for period in relations],
    )


def identities(reads: Reads, entity: object, page: slice) -> list[models.Entity]:
    # A path query needs a greatest depth, so raise it until the chain ends before it is reached.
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
