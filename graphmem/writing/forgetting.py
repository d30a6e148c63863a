"""Erasing for good. Only what the handle's scopes cover is found, counted or erased."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from graphmem import models, rows, scopes, timeline
from graphmem.errors import InvalidInputError
from graphmem.handle import Handle
from graphmem.namings import GROUNDED
from graphmem.reading import memories, resolving
from graphmem.repository.archive import Archive
from graphmem.repository.ledger import Ledger
from graphmem.scopes import Grant
from graphmem.statements import Assertion, Dated, Ending, Fact, Link, Note, Setting, source_of
from graphmem.times import NEVER
from graphmem.writing import batches, revising
from graphmem.writing.revising import Item

_BATCH = 1000


@dataclass
class Plan:
    """The memories and facts to go, in write order, and what if anything is to be left of each."""

    memories: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    remainder: Callable[[Item], Item | None] = field(default=lambda item: None)


def forget(handle: Handle, targets: Mapping[str, object], *, dry_run: bool) -> models.Counts:
    given = [(kind, target) for kind, target in targets.items() if target is not None]
    if len(given) != 1:
        raise InvalidInputError(f"forget takes exactly one of {', '.join(targets)}")
    handle.require_writable()
    plan = _PLANS[given[0][0]](handle, given[0][1])
    counts = _count(handle, plan)
    if not dry_run:
        # Newest first: an entity's namings and the links that rest on them are then mended once, at the end.
        for facts in batches.chunks(reversed(plan.facts), _BATCH):
            handle.write(partial(_erase, handle, Plan((), facts, plan.remainder)))
        for ids in batches.chunks(reversed(plan.memories), _BATCH):
            handle.write(partial(_erase, handle, Plan(ids, (), plan.remainder)))
    return counts


def _erase(handle: Handle, plan: Plan, ledger: Ledger) -> None:
    scope_now = ledger.stored(plan.facts) if plan.facts else {}
    facts = [replace(fact, scope=scope_now[fact.id]) for fact in plan.facts if fact.id in scope_now]
    changes = list(_changes(handle, ledger, Plan(plan.memories, facts, plan.remainder)))
    revising.revise(ledger, [old for old, _ in changes], [new for _, new in changes if new])


def _changes(handle: Handle, archive: Archive, plan: Plan) -> Iterator[tuple[Item, Item | None]]:
    notes = (note for ids in batches.chunks(plan.memories, _BATCH) for note in archive.notes(ids, vectors=True).notes)
    for items in (plan.facts, notes):
        for item in items:
            if handle.grant.covers(item.scope) and (left := plan.remainder(item)) is not item:
                yield item, left


def _count(handle: Handle, plan: Plan) -> models.Counts:
    kinds: Counter[type] = Counter()
    lost: Counter[str] = Counter()
    for old, new in _changes(handle, handle.archive(), plan):
        if new is None or new.scope != old.scope:
            standing = [s for s in revising.statements_of([old]) if s.retracted_at is None]
            kinds.update(map(type, [old, *standing] if isinstance(old, Note) else standing))
            for statement in standing if new is None or not handle.grant.covers(new.scope) else ():
                lost.update({ref.id for ref, naming in statement.namings() if naming.basis in GROUNDED})
    reads = handle.reads_of_all_time()
    return models.Counts(
        memories=kinds[Note],
        entities=sum(reads.orphans(dict(chunk)) for chunk in batches.chunks(lost.items(), 10 * _BATCH)),
        relations=kinds[Assertion],
        attributes=kinds[Setting],
    )


def _memory(handle: Handle, id: object) -> Plan:
    id = rows.checked_id(id.id if isinstance(id, models.MemoryText) else id, "memory")
    return Plan([note.id for note in sorted(handle.archive().notes([id], [id]).notes, key=lambda note: note.seq)])


def _where(handle: Handle, where: object) -> Plan:
    if not (tags := memories.tags(where)):
        raise InvalidInputError("where is empty, which would forget every memory; give it something to test")
    return Plan(handle.reads_of_all_time().memory_ids(tags, slice(None)))


def _fact(handle: Handle, id: object) -> Plan:
    """The statement, those that say the same of the same period, and endings that have nothing left to end."""
    id = rows.checked_id(id.id if isinstance(id, models.Relation | models.Attribute) else id, "fact")
    seen = _covered(handle, handle.archive().touching([source_of(id)]).statements)
    fact = next((fact for fact in seen if fact.id == id), None)
    if not isinstance(fact, Dated):
        return Plan()
    standing = [other for other in seen if other.retracted_at is None]
    periods: list[timeline.Period[Assertion] | timeline.Period[Setting]]
    periods = [*timeline.relations(standing, handle.reader(NEVER)), *timeline.attributes(standing)]
    together = ({statement.id for statement in period.statements} for period in periods)
    doomed = {id}.union(*(ids for ids in together if id in ids))
    doomed.update([other.id for other in seen if isinstance(other, Ending | Setting) and other.only in doomed])
    if isinstance(fact, Assertion):
        left = [s for s in seen if isinstance(s, Link) and s.triple == fact.triple and s.id not in doomed]
        if all(isinstance(link, Ending) for link in left):
            doomed.update(link.id for link in left)
    return Plan(facts=[fact for fact in seen if fact.id in doomed])


def _entity(handle: Handle, entity: object) -> Plan:
    """Its facts, and the memories that mention it. One whose link to it was corrected loses only that link."""
    id = resolving.entity_id(handle.reads_of_all_time(), entity)
    touching = handle.archive().touching([id])

    def remainder(item: Item) -> Item | None:
        if not isinstance(item, Note) or any(m.source.id == id and m.retracted_at is None for m in item.mentions):
            return None
        mentions = [mention for mention in item.mentions if mention.source.id != id]
        facts = [fact for fact in item.facts if all(end.id != id for end in fact.ends())]
        return replace(item, mentions=mentions, facts=facts)

    facts = [fact for fact in _covered(handle, touching.statements) if fact.memory is None]
    ids = (id for id, mention in touching.mentioned_in if handle.grant.covers(mention.scope))
    return Plan(list(dict.fromkeys(ids)), facts, remainder)


def _scope(handle: Handle, scope: object) -> Plan:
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

    archive, text = handle.archive(), scope.rstrip("*").rstrip("/")
    ids = [id for id, stored in archive.notes_in_scope(text) if any(map(goes, scopes.alternatives(stored)))]
    return Plan(ids, [fact for fact in archive.structured(scope=text) if remainder(fact) is not fact], remainder)


def _rescoped(item: Item, scope: str) -> Item:
    if not isinstance(item, Note):
        return replace(item, scope=scope)
    mentions = [replace(mention, scope=scope) for mention in item.mentions]
    return replace(item, scope=scope, mentions=mentions, facts=[replace(fact, scope=scope) for fact in item.facts])


def _covered(handle: Handle, statements: Iterable[object]) -> list[Fact]:
    return [fact for fact in statements if isinstance(fact, Fact) and handle.grant.covers(fact.scope)]


_PLANS: dict[str, Callable[[Handle, object], Plan]] = {
    "memory": _memory,
    "fact": _fact,
    "entity": _entity,
    "scope": _scope,
    "where": _where,
}
