"""Putting a recall together."""

from collections.abc import Sequence
from typing import NamedTuple

from graphmem import embedding, models, workers
from graphmem.handle import Handle
from graphmem.reading.entities import Found
from graphmem.reading.presenter import Presenter, text_fields
from graphmem.recall import context, facts, outdating
from graphmem.recall.explaining import explained
from graphmem.recall.matching import Matches
from graphmem.recall.question import Question
from graphmem.recall.walking import Walk
from graphmem.repository.reads import Reads
from graphmem.search import features

_LEAST_WIDTH = 4
_MOST_DESCRIBED = 10


class Request(NamedTuple):
    query: str
    limit: int
    depth: int
    speaker: str | None
    tags: Sequence[str]
    max_chars: int | None


def recall(handle: Handle, reads: Reads, request: Request) -> models.Recall:
    # The embedder and the scan of vectors release the interpreter, so they run while Neo4j is being asked.
    vector = workers.pool().submit(embedding.quantised, handle.embedder, [request.query])
    lens, head = handle.lens(reads)
    embedding.require_match(handle.embedder, head.embedder)
    meaning = workers.pool().submit(lambda: lens.cosines(vector.result()[0]))
    reads = reads.at(lens.reader.as_of)
    question = Question(request.query, lens, handle.embedder, request.speaker)
    walk = Walk(lens, reads, head, question, request.depth, max(_LEAST_WIDTH, request.limit // 2))
    matches = Matches(lens, question)
    matches.finish(meaning.result())
    walk.run(matches)
    return _answer(request, reads, walk)


def _answer(request: Request, reads: Reads, walk: Walk) -> models.Recall:
    lens, ids = walk.lens, walk.lens.state.ids
    tagged = lens.tagged(request.tags)
    rows = {ids[row]: row for row in lens.best(walk.found & tagged, walk.scores, request.limit).tolist()}
    related = [id for id, arrival in walk.arrivals.items() if arrival.relation][:_MOST_DESCRIBED]
    details = Found(reads, reads.details(list(rows), walk.question.asked + related))
    memories = _memories(request, reads, walk, rows, details)
    allowed = {ids[row] for row in tagged.nonzero()[0].tolist()} if request.tags else None
    found = facts.chosen(walk, details, {memory.id for memory in memories}, allowed, request.limit)
    return models.Recall(
        memories=memories,
        entities=_entities(reads, walk, memories, found),
        facts=found,
        context=context.write(memories, found, request.max_chars),
    )


def _memories(
    request: Request, reads: Reads, walk: Walk, rows: dict[str, int], details: Found
) -> list[models.RecalledMemory]:
    notes, successors = details.answer.notes, outdating.successors(details)
    if missing := {after for id in rows for after in successors.get(id, ()) if after not in rows}:
        more = Found(reads, reads.details(sorted(missing), []))
        notes, successors = notes + more.answer.notes, outdating.successors(more) | successors
    tags = set(request.tags)
    wanted = {note.id: note for note in notes if not tags or tags.issubset(features.tags_of(note))}
    order = outdating.reordered((id for id in rows if id in wanted), successors, wanted)
    memories = []
    for id, origin in list(order.items())[: request.limit]:
        hops, via, path = explained(walk, rows.get(id, rows[origin]))
        memories.append(
            models.RecalledMemory(
                score=round(float(walk.scores[rows[origin]]), 4),
                hops=hops,
                via=via if id in rows else f"updates a memory that was found ({via})",
                path=path,
                outdated=id in successors,
                **text_fields(wanted[id]),
            )
        )
    return memories


def _entities(
    reads: Reads,
    walk: Walk,
    memories: Sequence[models.RecalledMemory],
    found: Sequence[models.Relation | models.Attribute],
) -> list[models.Neighbor]:
    """Those that the query names, and those on the way to a memory or at an end of a fact."""
    ids = [id for memory in memories for id in memory.path]
    ids += [id for fact in found if isinstance(fact, models.Relation) for id in (fact.source_id, fact.target_id)]
    hops = dict.fromkeys(walk.question.asked, 0)
    hops |= {id: walk.arrivals[id].hops for id in ids if id in walk.arrivals and id not in hops}
    presenter = Presenter(reads.space, walk.lens.reader, {})
    known = walk.lens.directory.visible(sorted(hops, key=hops.__getitem__))
    return [presenter.entity(entity, models.Neighbor, hops=hops[entity.ref.id]) for entity in known]
