"""What a recall found, as the result that its caller gets."""

from collections.abc import Sequence

from graphmem import models
from graphmem.read.entities import ReadResult
from graphmem.read.presenter import text_fields
from graphmem.recall import context, facts, outdated
from graphmem.recall.explain import explain
from graphmem.recall.fetch import Found
from graphmem.recall.request import Request


def present(found: Found, request: Request) -> models.Recall:
    memories = _memories(found, request)
    chosen = facts.chosen(found, {memory.id for memory in memories}, request)
    return models.Recall(
        memories=memories,
        entities=_entities(found, memories, chosen),
        facts=chosen,
        context=context.write(memories, chosen, request.max_chars),
    )


def _memories(found: Found, request: Request) -> list[models.RecalledMemory]:
    hits = {hit.record.id: hit for hit in found.hits}
    records, successors = {id: hit.record for id, hit in hits.items()}, outdated.successors(found.details)
    if missing := {after for id in hits for after in successors.get(id, ()) if after not in hits}:
        more = ReadResult(found.graph, found.graph.fetch(sorted(missing)))
        records |= {record.id: record for record in more.answer.memories if request.allows(record)}
        successors = outdated.successors(more) | successors
    memories = []
    for id, origin in list(outdated.reordered(hits, successors, records).items())[: request.limit]:
        hops, via, path = explain(found.ranking, hits.get(id, hits[origin]).row)
        memories.append(
            models.RecalledMemory(
                score=round(hits[origin].score, 4),
                hops=hops,
                via=via if id in hits else f"updates a memory that was found ({via})",
                path=path,
                outdated=id in successors,
                **text_fields(records[id]),
            )
        )
    return memories


def _entities(
    found: Found, memories: Sequence[models.RecalledMemory], chosen: Sequence[models.Relation | models.Attribute]
) -> list[models.Neighbor]:
    """Those that the query names, and those on the way to a memory or at an end of a fact."""
    matches, arrivals = found.ranking.matches, found.ranking.reached.arrivals
    ids = [id for memory in memories for id in memory.path]
    ids += [id for fact in chosen if isinstance(fact, models.Relation) for id in (fact.source_id, fact.target_id)]
    hops = dict.fromkeys(matches.question.asked, 0)
    hops |= {id: arrivals[id].hops for id in ids if id in arrivals and id not in hops}
    known = matches.view.directory.visible(sorted(hops, key=hops.__getitem__))
    return [found.details.entity(entity, models.Neighbor, hops=hops[entity.ref.id]) for entity in known]
