"""What a recall found, as the result that its caller gets."""

from collections.abc import Sequence
from typing import Any

from graphmem import models
from graphmem.domain.timeline import Period
from graphmem.read import context, profile, reminders, standing
from graphmem.read.context import Context, Fact, Quote
from graphmem.read.presenter import text_fields
from graphmem.recall import facts, outdated
from graphmem.recall.exchanges import CORRECTS
from graphmem.recall.explain import explain
from graphmem.recall.fetch import Found
from graphmem.recall.quotes import quotes
from graphmem.recall.request import Request
from graphmem.recall.surroundings import Surroundings, surroundings
from graphmem.recall.weak import is_weak

_BEFORE_ADVICE = 5
"""How many of the facts that match best come before those that only bear on advice."""
_MOST_FACT_LINES = 40
_FEW_MEMORIES = 40
_ALWAYS_UPDATED = 2
"""How many of the best hits bring the memories that replaced their facts, whether or not those are asked about."""


def present(found: Found, request: Request) -> models.Recall:
    question = found.ranking.matches.question
    listed = facts.shortlist(found)
    around = surroundings(found, request)
    memories = _memories(found, request, around)
    chosen, asides, answered = facts.chosen(found, listed, {memory.id for memory in memories}, request)
    further = [hit.record for hit in found.further]
    shown = quotes([memory.id for memory in memories], further, around, found.details.zone)
    written = _context(found, chosen, asides, around, shown)
    # A request for advice has no stored answer, and what is known of the people in it is what it needs.
    informed = question.for_advice and bool(chosen or any(memory.path for memory in memories))
    weak = not (answered or informed) and is_weak(found)
    written.weak = weak and bool(found.ranking.matches.view.count or chosen)
    written.show_ids = request.show_ids
    if question.speaker:
        turns = reminders.unread(found.graph, found.ranking.matches.view, question.speaker.ref.id, found.details)
        written.reminders = [context.quotation(turn, found.details.zone) for turn in turns if request.allows(turn)]
    every = {fact.id: fact for fact in (*chosen, *written.standing, *around.household)}
    return models.Recall(
        memories=memories,
        entities=_entities(found, memories, chosen),
        facts=list(every.values()),
        weak=weak,
        context=written.text(request.max_chars, context.room_for(request.limit)),
        doubtful=[fact.id for fact in written.doubtful if fact.id in every],
    )


def _memories(found: Found, request: Request, around: Surroundings) -> list[models.RecalledMemory]:
    """The hits, each with its successors above it and its corrections below it."""
    hits, records = {hit.record.id: hit for hit in found.hits}, around.records
    question, best = found.ranking.matches.question, list(hits)[:_ALWAYS_UPDATED]
    successors = {
        id: own.by
        for id, own in around.overtaken.items()
        if id in records and own.is_much_of(records[id])
        if id in best or own.is_all_of(records[id]) or own.bears_on(question)
    }
    order: dict[str, tuple[str, str]] = {}
    for id, origin in outdated.reordered(hits, successors, records).items():
        order.setdefault(id, (origin, "updates"))
        for one in around.companions.get(id, ()):
            if one.relation == CORRECTS and one.record.id not in hits:
                order.pop(one.record.id, None)
                order[one.record.id] = id, CORRECTS
    memories = []
    for id, (origin, relation) in list(order.items())[: request.limit]:
        hops, via, path = explain(found.ranking, hits.get(id, hits[origin]).row)
        overtaken = around.overtaken.get(id)
        memories.append(
            models.RecalledMemory(
                score=round(hits[origin].score, 4),
                hops=hops,
                via=via if id in hits else f"{relation} a memory that was found ({via})",
                path=path,
                outdated=around.is_outdated(id),
                outdated_facts=overtaken.facts if overtaken else [],
                **text_fields(records[id], found.details.zone),
            )
        )
    return memories


def _context(
    found: Found, chosen: Sequence[Fact], asides: set[str], around: Surroundings, shown: list[Quote]
) -> Context:
    question, details = found.ranking.matches.question, found.details
    speaker = question.speaker.ref if question.speaker else None
    own: list[Period[Any]] = [
        period for period in details.current_attributes() if period.statements[0].source == speaker
    ]
    always = [*map(details.fact, standing.in_order(own, standing.always)), *around.household]
    for_advice = map(
        details.fact,
        standing.in_order(own, standing.for_advice)[: _MOST_FACT_LINES // 2] if question.for_advice else (),
    )
    view = found.ranking.matches.view
    if view.count > _FEW_MEMORIES and any(view.manners[hit.row] for hit in found.hits):
        # In a long conversation, further turns are likelier to help than facts that have nothing to do with the query.
        chosen = [fact for fact in chosen if fact.id not in asides]
    ranked = {fact.id: fact for fact in (*always, *chosen[:_BEFORE_ADVICE], *for_advice, *chosen)}
    taken_back = {one.target for turns in around.companions.values() for one in turns if one.target}

    def is_doubtful(fact: Fact) -> bool:
        corrected = all(origin.memory in taken_back for origin in fact.origins)
        return corrected or any(origin.id in around.doubted.current for origin in fact.origins)

    doubtful = {id: fact for id, fact in ranked.items() if is_doubtful(fact)}
    always = [fact for fact in always if fact.id not in doubtful]
    placed = {*doubtful, *(fact.id for fact in always)}
    about = {fact.entity_id for fact in (*doubtful.values(), *always) if isinstance(fact, models.Attribute)}
    rivals = [fact for fact in around.doubted.rival_facts(details) if fact.entity_id in about]
    current = [fact for id, fact in ranked.items() if id not in placed][:_MOST_FACT_LINES]
    terms = set(question.terms) - question.name_terms or set(question.terms)
    return Context(
        always, current, [*rivals, *doubtful.values()], shown, terms, facts_heading=profile.heading(found.graph)
    )


def _entities(found: Found, memories: Sequence[models.RecalledMemory], chosen: Sequence[Fact]) -> list[models.Neighbor]:
    """Those that the query names, and those on the way to a memory or at an end of a fact."""
    matches, arrivals = found.ranking.matches, found.ranking.reached.arrivals
    ids = [id for memory in memories for id in memory.path]
    ids += [id for fact in chosen if isinstance(fact, models.Relation) for id in (fact.source_id, fact.target_id)]
    hops = dict.fromkeys(matches.question.asked, 0)
    hops |= {id: arrivals[id].hops for id in ids if id in arrivals and id not in hops}
    known = matches.view.directory.visible(sorted(hops, key=hops.__getitem__))
    return [found.details.entity(entity, models.Neighbor, hops=hops[entity.ref.id]) for entity in known]
