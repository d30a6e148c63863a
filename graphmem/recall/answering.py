"""Putting a recall together."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from graphmem import embedding, models, timeline, words, workers
from graphmem.handle import Handle
from graphmem.namings import Known
from graphmem.reading.entities import Found
from graphmem.reading.presenter import Presenter, text_fields
from graphmem.recall import context
from graphmem.recall.explaining import explained
from graphmem.recall.matching import Matches
from graphmem.recall.question import Question
from graphmem.recall.walking import Walk
from graphmem.repository.reads import Reads
from graphmem.search import features
from graphmem.search.lens import Lens
from graphmem.statements import Assertion, Note, Setting
from graphmem.timeline import Period

_LEAST_WIDTH = 4
_MOST_OWN_FACTS = 50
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
    return _Answer(request, lens, reads, walk).result()


class _Answer:
    def __init__(self, request: Request, lens: Lens, reads: Reads, walk: Walk) -> None:
        self._request, self._lens, self._reads, self._walk = request, lens, reads, walk
        self._asked = [named.entity.ref.id for named in walk.question.named]
        self._asked += [walk.question.speaker.ref.id] if walk.question.speaker else []
        rows = lens.best(walk.found & lens.tagged(request.tags), walk.scores, request.limit).tolist()
        self._rows = {lens.state.ids[row]: row for row in rows}
        related = [id for id, arrival in walk.arrivals.items() if arrival.relation][:_MOST_DESCRIBED]
        self._details = Found(reads, reads.details(list(self._rows), self._asked + related))

    def result(self) -> models.Recall:
        memories = self._memories()
        facts = self._facts({memory.id for memory in memories})
        return models.Recall(
            memories=memories,
            entities=self._entities(memories, facts),
            facts=facts,
            context=context.write(memories, facts, self._request.max_chars),
        )

    def _wanted(self, notes: Iterable[Note]) -> dict[str, Note]:
        tags = set(self._request.tags)
        return {note.id: note for note in notes if not tags or tags.issubset(features.tags_of(note))}

    def _memories(self) -> list[models.RecalledMemory]:
        notes, successors = self._wanted(self._details.answer.notes), _successors(self._details)
        ranked = [id for id in self._rows if id in notes]
        scores = {id: float(self._walk.scores[self._rows[id]]) for id in ranked}
        if missing := {after for id in ranked for after in successors.get(id, ()) if after not in notes}:
            more = Found(self._reads, self._reads.details(sorted(missing), []))
            notes |= self._wanted(more.answer.notes)
            successors = _successors(more) | successors
        # What replaced an outdated memory takes its place, just above it.
        order: dict[str, tuple[float, str]] = {}

        def place(id: str, score: float, origin: str, path: tuple[str, ...]) -> None:
            for after in successors.get(id, ()):
                if after in notes and after not in order and after not in path and len(path) < 50:
                    place(after, score, origin, (*path, id))
            order.setdefault(id, (score, origin))

        for id in ranked:
            place(id, scores[id], id, ())
        return [
            self._memory(notes[id], score, origin, outdated=id in successors)
            for id, (score, origin) in list(order.items())[: self._request.limit]
        ]

    def _memory(self, note: Note, score: float, origin: str, *, outdated: bool) -> models.RecalledMemory:
        hops, via, path = explained(self._walk, self._rows.get(note.id, self._rows[origin]))
        return models.RecalledMemory(
            score=round(score, 4),
            hops=hops,
            via=via if note.id in self._rows else f"updates a memory that was found ({via})",
            path=path,
            outdated=outdated,
            **text_fields(note),
        )

    def _facts(self, memories: set[str]) -> list[models.Relation | models.Attribute]:
        """The speaker's facts, and the others nearest to the query's entities and words."""
        found: dict[object, tuple[Found, Period[Any]]] = {}
        for graph in (*self._walk.graphs, self._details):
            for relation in graph.current_relations():
                found.setdefault(relation.statements[0].triple, (graph, relation))
        for value in self._details.current_attributes():
            found[value.statements[0].id] = self._details, value
        distances = dict.fromkeys(self._asked, 0)
        for id, arrival in sorted(self._walk.arrivals.items(), key=lambda pair: pair[1].hops):
            if arrival.previous in distances:
                distances.setdefault(id, arrival.hops)
        terms, speaker = set(self._walk.question.terms), self._walk.question.speaker
        ranked = []
        for graph, period in found.values():
            fact = period.statements[-1]
            distance = min(distances.get(end.id, 99) for end in fact.ends())
            if not self._passes(period, speaker):
                continue
            if distance < 99 or any(statement.memory in memories for statement in period.statements):
                said = (
                    fact.key + " " + fact.value[:200]
                    if isinstance(fact, Setting)
                    else f"{fact.type} {fact.source.key} {fact.target.key}"
                )
                overlap = len(terms.intersection(words.terms(said)))
                own = speaker is not None and speaker.ref in fact.ends()
                ranked.append(((distance - overlap, -fact.known_at, -fact.seq), own, distance, graph, period))
        ranked.sort(key=lambda item: item[0])
        room = {True: _MOST_OWN_FACTS, False: max(self._request.limit, 10)}
        facts = []
        for _, own, distance, graph, period in ranked:
            room[distance == 0] -= not own
            if own or room[distance == 0] >= 0:
                facts.append(graph.fact(period))
        return facts

    def _passes(self, period: Period[Any], speaker: Known | None) -> bool:
        """A fact that was read only from memories that fail `where` is left out, unless it is the speaker's."""
        if not self._request.tags or (speaker and speaker.ref in period.statements[0].ends()):
            return True
        return any(statement.memory is None or statement.memory in self._tagged for statement in period.statements)

    @cached_property
    def _tagged(self) -> set[str]:
        return {self._lens.state.ids[row] for row in self._lens.tagged(self._request.tags).nonzero()[0].tolist()}

    def _entities(
        self, memories: Sequence[models.RecalledMemory], facts: Sequence[models.Relation | models.Attribute]
    ) -> list[models.Neighbor]:
        """Those that the query names, and those on the way to a memory or at an end of a fact."""
        walk = self._walk
        hops = dict.fromkeys(self._asked, 0)
        ids = [id for memory in memories for id in memory.path]
        ids += [id for fact in facts if isinstance(fact, models.Relation) for id in (fact.source_id, fact.target_id)]
        for id in ids:
            if id in walk.arrivals:
                hops.setdefault(id, walk.arrivals[id].hops)
        presenter = Presenter(self._reads.space, self._lens.reader, {})
        known = self._lens.directory.visible(sorted(hops, key=hops.__getitem__))
        return [presenter.entity(entity, models.Neighbor, hops=hops[entity.ref.id]) for entity in known]


def _successors(details: Found) -> dict[str, list[str]]:
    """For each memory with a fact that has been ended or superseded, the memories that did it, if any."""
    found: dict[str, list[str]] = {}
    for fact in details.answer.statements:
        if isinstance(fact, Assertion) and fact.memory and fact.endings:
            end = timeline.first_end(fact, details.reader)
            if end and end.at <= details.valid_at and end.at < fact.expiry and end.memory != fact.memory:
                found.setdefault(fact.memory, []).extend([end.memory] if end.memory else [])
    values = list(timeline.attributes(details.answer.statements))
    current = {(p.statements[0].source, p.statements[0].key): p for p in values if p.covers(details.valid_at)}
    for period in values:
        now = current.get((period.statements[0].source, period.statements[0].key))
        if now and period.end <= details.valid_at and now.statements[0].value != period.statements[0].value:
            later = [setting.memory for setting in now.statements if setting.memory]
            for setting in period.statements:
                if setting.memory and setting.memory not in later and setting.expiry > period.end:
                    found.setdefault(setting.memory, []).extend(later[:1])
    return found
