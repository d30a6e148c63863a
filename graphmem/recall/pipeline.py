"""Putting a recall together."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem import embedding, models, workers
from graphmem.handle import Handle
from graphmem.index import features
from graphmem.index.space_index import CachedIndex
from graphmem.read.entities import ReadResult
from graphmem.read.presenter import Presenter, text_fields
from graphmem.recall import context, facts, outdated
from graphmem.recall.explain import Explainer
from graphmem.recall.fetch import Fetched
from graphmem.recall.question import Question
from graphmem.recall.score import Matches
from graphmem.recall.walk import Walk
from graphmem.repository.changes import Head
from graphmem.repository.reads import Reads

_MOST_DESCRIBED = 10


class Request(NamedTuple):
    query: str
    limit: int
    depth: int
    speaker: str | None
    tags: Sequence[str]
    max_chars: int | None


class _OvertakenError(Exception):
    """The space has changed since this process last looked."""


def recall(handle: Handle, reads: Reads, request: Request) -> models.Recall:
    # The embedder and the scan of vectors release the interpreter, so they run beside the rest.
    vector = workers.started(embedding.quantised, handle.embedder, [request.query])
    # Most often nothing has changed, which the walk can confirm with no round trip of its own.
    cached = handle.cached_index()
    presumed = cached.presume()
    if presumed and presumed.embedder in (None, handle.embedder.name):

        def confirm(head: Head) -> None:
            if (head.epoch, head.seq) != (presumed.epoch, presumed.seq):
                cached.behind = True
                raise _OvertakenError

        with suppress(_OvertakenError):
            return _recall(handle, cached, reads, request, vector, presumed, confirm)
    head = cached.catch_up()
    embedding.require_match(handle.embedder, head.embedder)
    pinned = reads.at(head.now) if reads.visibility.as_of is None else reads
    return _recall(handle, cached, pinned, request, vector, head, lambda _: None)


def _recall(
    handle: Handle,
    cached: CachedIndex,
    reads: Reads,
    request: Request,
    vector: Future[NDArray[np.int8]],
    head: Head,
    confirm: Callable[[Head], None],
) -> models.Recall:
    view = handle.view_on(cached, head, reads)
    meaning = workers.then(vector, lambda vectors: view.cosines(vectors[0]))
    question = Question(request.query, view, handle.embedder, request.speaker)
    matches = Matches(view, question)
    fetched, tagged, ids = Fetched(reads, head, confirm), view.tagged(request.tags), view.state.ids
    # Once it has been misled it takes nothing more on trust, so the second walk stands.
    for _ in range(2):
        walk = Walk(matches, fetched, tagged, request.limit, request.depth)
        matches.finish(meaning.result())
        rows = {ids[row]: row for row in walk.run()}
        explainer, described = Explainer(walk), question.asked + list(walk.related)[:_MOST_DESCRIBED]
        details = fetched.details(rows, described, meanwhile=partial(explainer.prepare, rows.values()))
        if not fetched.misled:
            break
    memories = _memories(request, fetched, explainer, rows, details)
    allowed = {ids[row] for row in tagged.nonzero()[0].tolist()} if request.tags else None
    found = facts.chosen(walk, details, {memory.id for memory in memories}, allowed, request.limit)
    return models.Recall(
        memories=memories,
        entities=_entities(reads, walk, memories, found),
        facts=found,
        context=context.write(memories, found, request.max_chars),
    )


def _memories(
    request: Request, fetched: Fetched, explainer: Explainer, rows: dict[str, int], details: ReadResult
) -> list[models.RecalledMemory]:
    records, successors = details.answer.memories, outdated.successors(details)
    if missing := {after for id in rows for after in successors.get(id, ()) if after not in rows}:
        more = fetched.details(sorted(missing), [])
        records, successors = records + more.answer.memories, outdated.successors(more) | successors
    tags = set(request.tags)
    wanted = {memory.id: memory for memory in records if not tags or tags.issubset(features.tags_of(memory))}
    order = outdated.reordered((id for id in rows if id in wanted), successors, wanted)
    memories = []
    for id, origin in list(order.items())[: request.limit]:
        hops, via, path = explainer.of(rows.get(id, rows[origin]))
        memories.append(
            models.RecalledMemory(
                score=round(float(explainer.walk.scores[rows[origin]]), 4),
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
    presenter = Presenter(reads.space, walk.view.reader, {})
    known = walk.view.directory.visible(sorted(hops, key=hops.__getitem__))
    return [presenter.entity(entity, models.Neighbor, hops=hops[entity.ref.id]) for entity in known]
