"""Erasing for good. Only what the handle's scopes cover is found, counted or erased."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from graphmem import models
from graphmem.domain import inputs, scopes, timeline, transcripts
from graphmem.domain import where as conditions
from graphmem.domain.batching import chunks, text_size
from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.name_uses import GROUNDED
from graphmem.domain.scopes import Grant
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Dated,
    Ending,
    Fact,
    MemoryRecord,
    MentionStatement,
    RelationStatement,
    Trace,
    source_of,
)
from graphmem.domain.times import NEVER
from graphmem.errors import InvalidInputError
from graphmem.handle import Handle
from graphmem.read import lookup
from graphmem.repository.sizes import memory_batches
from graphmem.repository.unfiltered_reads import UnfilteredReads
from graphmem.repository.writes import Writer
from graphmem.write import revise, traces
from graphmem.write.revise import Item

_BATCH = 1000
_MOST_TAGS = 100


@dataclass
class ForgetPlan:
    """The memories and facts to go, oldest first, and what if anything is to be left of each."""

    memories: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    remainder: Callable[[Item], Item | None] = field(default=lambda item: None)
    sweeps: Callable[[Trace], bool] | None = None
    """Which traces go too, because their whole thread or scope does."""


def forget(handle: Handle, targets: Mapping[str, object], *, dry_run: bool) -> models.Counts:
    given = [(kind, target) for kind, target in targets.items() if target is not None]
    if len(given) != 1:
        raise InvalidInputError(f"forget takes exactly one of {', '.join(targets)}")
    handle.require_writable()
    plan = _PLANS[given[0][0]](handle, given[0][1])
    counts = _count(handle, plan)
    if not dry_run:
        # Memories go before facts, and the newest first, since a link depends only on earlier statements. So no
        # link changes between batches, and an interrupted call finds the rest when it is made again.
        for ids in memory_batches(handle.connection.read, handle.space, reversed(plan.memories), _BATCH):
            handle.write(partial(_erase, handle, replace(plan, memories=ids, facts=())))
        for facts in chunks(reversed(plan.facts), _BATCH, text_size):
            handle.write(partial(_erase, handle, replace(plan, memories=(), facts=facts)))
        left = filter(plan.sweeps, handle.unfiltered().traces()) if plan.sweeps else ()
        for swept in chunks((trace for trace in left if handle.grant.covers(trace.scope)), _BATCH):
            handle.write(partial(Writer.delete_traces, traces=swept))
    return counts


def _erase(handle: Handle, plan: ForgetPlan, writer: Writer) -> None:
    scope_now = writer.stored(plan.facts) if plan.facts else {}
    facts = [replace(fact, scope=scope_now[fact.id]) for fact in plan.facts if fact.id in scope_now]
    changes = list(_changes(handle, writer, ForgetPlan(plan.memories, facts, plan.remainder)))
    writer.note_forgotten(old for old, new in changes if isinstance(old, Fact) and new is None)
    left = traces.left_by(writer, (old for old, new in changes if isinstance(old, MemoryRecord) and new is None))
    writer.add_traces([trace for trace in left if not (plan.sweeps and plan.sweeps(trace))])
    revise.revise(writer, [old for old, _ in changes], [new for _, new in changes if new])


def _changes(handle: Handle, unfiltered: UnfilteredReads, plan: ForgetPlan) -> Iterator[tuple[Item, Item | None]]:
    memories = (
        memory
        for ids in memory_batches(unfiltered.run, unfiltered.space, plan.memories, _BATCH)
        for memory in unfiltered.memories(ids, vectors=True).memories
    )
    for items in (plan.facts, memories):
        for item in items:
            if handle.grant.covers(item.scope) and (left := plan.remainder(item)) is not item:
                yield item, left


def _count(handle: Handle, plan: ForgetPlan) -> models.Counts:
    kinds: Counter[type] = Counter()
    lost: Counter[str] = Counter()
    for old, new in _changes(handle, handle.unfiltered(), plan):
        if new is None or new.scope != old.scope:
            standing = [s for s in revise.statements_of([old]) if s.retracted_at is None]
            # A snapshot's withdrawal of a value is stored as an attribute, but is none.
            counted = [s for s in standing if not (isinstance(s, AttributeStatement) and s.only)]
            kinds.update(map(type, [old, *counted] if isinstance(old, MemoryRecord) else counted))
            for statement in standing if new is None or not handle.grant.covers(new.scope) else ():
                lost.update({ref.id for ref, name_use in statement.name_uses() if name_use.basis in GROUNDED})
    reads = handle.reads_of_all_time()
    return models.Counts(
        memories=kinds[MemoryRecord],
        entities=sum(reads.orphans(dict(chunk)) for chunk in chunks(lost.items(), 10 * _BATCH)),
        relations=kinds[Assertion],
        attributes=kinds[AttributeStatement],
    )


def _memory(handle: Handle, id: object) -> ForgetPlan:
    id = inputs.checked_memory_id(id.id if isinstance(id, models.MemoryText) else id, "memory")
    return ForgetPlan(
        [
            memory.id
            for memory in sorted(handle.unfiltered().memories([id], [id]).memories, key=lambda memory: memory.seq)
        ]
    )


def _where(handle: Handle, where: object) -> ForgetPlan:
    if not (tests := conditions.checked(where, handle.zone)):
        raise InvalidInputError("where is empty, which would forget every memory; give it something to test")
    reads = handle.reads_of_all_time()
    doomed = {one.id: one.thread for one in reads.listed(tests, values=True)}
    named = where.get("thread") if isinstance(where, Mapping) else None
    threads = {str(thread) for thread in (*doomed.values(), named) if isinstance(thread, str | int)}
    if threads:
        # Neo4j compares each memory with each tag, so for many threads it is quicker to list every memory.
        tags = [conditions.tag("thread", thread) for thread in threads]
        within = conditions.Where([conditions.TagTest(tags, True)] if len(tags) <= _MOST_TAGS else [])
        threads -= {one.thread for one in reads.listed(within, values=True) if one.id not in doomed}
    emptied = set(map(transcripts.thread_key, threads))
    return ForgetPlan(list(doomed), sweeps=lambda trace: trace.thread in emptied)


def _fact(handle: Handle, id: object) -> ForgetPlan:
    """The statement, those that say the same of the same period, and endings that have nothing left to end."""
    id = inputs.checked_id(id.id if isinstance(id, models.Relation | models.Attribute) else id, "fact")
    seen = _covered(handle, handle.unfiltered().touching([source_of(id)]).statements)
    fact = next((fact for fact in seen if fact.id == id), None)
    if not isinstance(fact, Dated):
        return ForgetPlan()
    standing = [other for other in seen if other.retracted_at is None]
    periods: list[timeline.Period[Assertion] | timeline.Period[AttributeStatement]]
    periods = [*timeline.relations(standing, handle.reader(NEVER)), *timeline.attributes(standing)]
    together = ({statement.id for statement in period.statements} for period in periods)
    doomed = {id}.union(*(ids for ids in together if id in ids))
    doomed.update(
        [other.id for other in seen if isinstance(other, Ending | AttributeStatement) and other.only in doomed]
    )
    if isinstance(fact, Assertion):
        left = [s for s in seen if isinstance(s, RelationStatement) and s.triple == fact.triple and s.id not in doomed]
        if all(isinstance(link, Ending) for link in left):
            doomed.update(link.id for link in left)
    return ForgetPlan(facts=[fact for fact in seen if fact.id in doomed])


def _entity(handle: Handle, entity: object) -> ForgetPlan:
    """Its facts, the memories that mention it, and the documents about it. A corrected link goes without its text."""
    id = lookup.entity_id(handle.reads_of_all_time(), entity)
    touching = handle.unfiltered().touching([id])
    facts = [fact for fact in _covered(handle, touching.statements) if fact.memory is None]
    links = [(memory, mention) for memory, mention in touching.mentioned_in if handle.grant.covers(mention.scope)]
    if not facts and not links:
        return ForgetPlan()
    links.sort(key=lambda link: link[1].known_at)
    passages = _passages_about(handle, touching.entities[id].ref, links)
    # Decided now, by place in write order, because erasing one batch can move the links of the next.
    doomed = {mention.seq for _, mention in links if mention.retracted_at is None} | {one.seq for one in passages}

    def remainder(item: Item) -> Item | None:
        if not isinstance(item, MemoryRecord) or item.seq in doomed or any(one.seq in doomed for one in item.mentions):
            return None
        mentions = [mention for mention in item.mentions if mention.source.id != id]
        facts = [fact for fact in item.facts if all(end.id != id for end in fact.ends())]
        return replace(item, mentions=mentions, facts=facts)

    ids = [*(memory for memory, _ in links), *(passage.id for passage in passages)]
    return ForgetPlan(list(dict.fromkeys(ids)), facts, remainder)


def _passages_about(
    handle: Handle, entity: EntityRef, links: Iterable[tuple[str, MentionStatement]]
) -> list[MemoryRecord]:
    """The passages of documents titled with the entity's name. Those read before it was known have no link to it."""
    titles = {entity.key, *(normalise(mention.words) for _, mention in links if mention.role == "title")}
    unfiltered = handle.unfiltered()
    documents = [document for document, title in unfiltered.document_titles() if normalise(title) in titles]
    found = []
    for passages in timeline.grouped(unfiltered.memories([], documents).memories, lambda passage: passage.document):
        about = {m.source for one in passages for m in one.mentions if m.role == "title" and m.retracted_at is None}
        if entity in about or (not about and normalise(passages[0].title or "") == entity.key):
            found += passages
    return found


def _scope(handle: Handle, scope: object) -> ForgetPlan:
    if not isinstance(scope, str):
        raise InvalidInputError("forget takes one scope, such as 'org/acme' or 'org/acme/*'")
    named = Grant.of(scope)

    def goes(paths: list[str]) -> bool:
        within = any(named.holds(path) and (path != scopes.PUBLIC or scope in (path, "*")) for path in paths)
        return within and all(map(handle.grant.holds, paths))

    def remainder(item: Item) -> Item | None:
        options = scopes.alternatives(item.scope)
        kept = [paths for paths in options if not goes(paths)]
        if len(kept) == len(options):
            return item
        return _rescoped(item, scopes.joined(kept)) if kept else None

    unfiltered, text = handle.unfiltered(), scope.rstrip("*").rstrip("/")
    ids = [id for id, stored in unfiltered.memories_in_scope(text) if any(map(goes, scopes.alternatives(stored)))]
    facts = [fact for fact in unfiltered.structured(scope=text) if remainder(fact) is not fact]
    return ForgetPlan(ids, facts, remainder, lambda trace: any(map(goes, scopes.alternatives(trace.scope))))


def _rescoped(item: Item, scope: str) -> Item:
    if not isinstance(item, MemoryRecord):
        return replace(item, scope=scope)
    mentions = [replace(mention, scope=scope) for mention in item.mentions]
    return replace(item, scope=scope, mentions=mentions, facts=[replace(fact, scope=scope) for fact in item.facts])


def _covered(handle: Handle, statements: Iterable[object]) -> list[Fact]:
    return [fact for fact in statements if isinstance(fact, Fact) and handle.grant.covers(fact.scope)]


_PLANS: dict[str, Callable[[Handle, object], ForgetPlan]] = {
    "memory": _memory,
    "fact": _fact,
    "entity": _entity,
    "scope": _scope,
    "where": _where,
}
