"""Writing entities, relations and attributes that the caller gives exactly."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from graphmem import models
from graphmem.domain import identity, inputs, limits, times
from graphmem.domain.batching import text_size
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.scopes import PUBLIC
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Declaration,
    Ending,
    Fact,
    RelationStatement,
    fact_id,
    to_json,
)
from graphmem.domain.timeline import CLEARED
from graphmem.errors import InvalidInputError
from graphmem.handle import Handle
from graphmem.read import lookup
from graphmem.read.presenter import Presenter
from graphmem.repository.changes import read_head
from graphmem.repository.writes import Writer
from graphmem.write import batches, retype

BATCH = 2000


@dataclass
class FactDraft:
    """A fact that is yet to be given its place in write order and, if `known_at` is None, its time."""

    fact: Fact
    known_at: int | None
    repeatable: bool = False
    """Whether its id may be stored already."""


def draft(handle: Handle, row: inputs.FactRow, scope: str, known_at: int | None) -> FactDraft:
    """The statement that a row makes, in that scope, with a default for its time."""
    fact: Fact
    space, zone = handle.space, handle.zone
    if isinstance(row, inputs.RelationRow):
        fact = Assertion(
            id="",
            source=identity.ref(space, row.source_type, row.source),
            source_name=row.source,
            type=row.type,
            target=identity.ref(space, row.target_type, row.target),
            target_name=row.target,
            properties=None if row.properties is None else to_json(row.properties),
            shared=row.shared,
            scope=scope,
            valid_from=times.instant(row.valid_from, zone=zone),
            valid_until=times.instant(row.valid_until, zone=zone),
        )
    elif isinstance(row, inputs.AttributeRow):
        fact = AttributeStatement(
            id="",
            source=identity.ref(space, row.entity_type, row.entity),
            source_name=row.entity,
            key=row.key,
            value=to_json(row.value),
            scope=scope,
            valid_from=times.instant(row.valid_from, zone=zone),
            valid_until=times.instant(row.valid_until, zone=zone),
        )
    else:
        source = identity.ref(space, row.type, row.name)
        fact = Declaration(id="", source=source, source_name=row.name, aliases=row.aliases, scope=scope)
    # With its content in the seed, a row whose id is reused for something else is still written.
    fact.id = fact_id(fact.source, None if row.id is None else f"{scope}\n{_in_utc(row)!r}")
    known_at, fact.zone = handle.stamp(row.known_at, known_at)
    return FactDraft(fact, known_at, repeatable=row.id is not None)


def _in_utc(row: inputs.FactRow) -> inputs.FactRow:
    return row.model_copy(update={name: when.astimezone(UTC) for name, when in row if isinstance(when, datetime)})


def drafts(
    handle: Handle, given: Iterable[object], scope: object, known_at: int | None, *, whole: bool
) -> Iterable[list[FactDraft]]:
    """A caller's rows in batches. With `whole`, even a stream is checked before the first."""
    default = handle.default_scope(scope)
    types: set[str] = set()

    def drafted(row: object) -> FactDraft:
        checked = inputs.recognised(row)
        if isinstance(checked, inputs.MemoryRow):
            raise InvalidInputError("it has `text`, so it is a memory: give it to store_many")
        if isinstance(checked, inputs.RelationRow):
            types.add(checked.type)
            limits.require_room_for_types(len(types))
        return draft(handle, checked, handle.permitted(checked.scope or default()), known_at)

    return batches.checked(given, drafted, BATCH, lambda one: text_size(one.fact), whole=whole)


def declare(handle: Handle, row: inputs.EntityRow, scope: str, known_at: int | None) -> models.Entity:
    one = draft(handle, row, scope, known_at)
    presenter = _write_one(handle, one)
    known = presenter.known(one.fact.source.id)
    assert known is not None, "a writer is always shown its own words"
    return presenter.entity(known, models.Entity)


def relate(
    handle: Handle,
    source: object,
    target: object,
    details: Mapping[str, Any],
    scope: str,
    known_at: int | None,
    *,
    ended: bool = False,
) -> models.Relation:
    a, b = lookup.for_write(handle.reads(), [source, target], scope, known_at)
    ends = {"source": a.name, "source_type": a.ref.type, "target": b.name, "target_type": b.ref.type}
    one = draft(handle, inputs.checked(inputs.RelationRow, {**ends, **details}), scope, known_at)
    link: RelationStatement = cast(Assertion, one.fact)
    if ended:
        one.fact = link = link.ending(link.valid_from)
        # The same id and arguments may have been given to `relate`.
        link.id = fact_id(link.source, link.id)
    return _write_one(handle, one).stated_relation(link)


def set_attribute(
    handle: Handle, entity: object, details: Mapping[str, Any], scope: str, known_at: int | None
) -> models.Attribute:
    ((ref, name),) = lookup.for_write(handle.reads(), [entity], scope, known_at)
    row = inputs.checked(inputs.AttributeRow, {"entity": name, "entity_type": ref.type, **details})
    one = draft(handle, row, scope, known_at)
    return _write_one(handle, one).stated_attribute(cast(AttributeStatement, one.fact))


def _write_one(handle: Handle, one: FactDraft) -> Presenter:
    written, records, now = _write(handle, [one], echo=True)
    if not written:
        # A repeated write returns the time of the first, unless that one is hidden from its writer.
        found = handle.unfiltered().touching([one.fact.source.id]).statements
        first = (s for s in found if isinstance(s, Fact) and s.id == one.fact.id and handle.grant.covers(s.scope))
        one.fact.known_at = next((s.known_at for s in first), now if one.known_at is None else one.known_at)
        records = handle.unfiltered().entities(end.id for end in one.fact.ends())
    reader = handle.reader(max(now, one.fact.known_at))
    # A writer is shown its own words even in a scope that it cannot read, and nothing else from there.
    for ref, name_use in one.fact.name_uses() if not reader.covers(one.fact.scope) else ():
        records[ref.id] = EntityRecord(ref, [*records[ref.id].entries, name_use._replace(scope=PUBLIC).encode()])
    return Presenter(handle.space, reader, records, handle.zone)


def write_many(handle: Handle, batches: Iterable[Sequence[FactDraft]], unchanged: int = 0) -> models.Written:
    counts = Counter(unchanged=unchanged)
    for batch in batches:
        written = {id(fact) for fact in _write(handle, batch).facts}
        for one in batch:
            # A writer is not told that a row which it cannot read was there already.
            is_new = id(one.fact) in written or not handle.grant.covers(one.fact.scope)
            counts[counted_as(one.fact) if is_new else "unchanged"] += 1
    return models.Written(**counts)


def counted_as(fact: Fact) -> str:
    if isinstance(fact, AttributeStatement):
        return "ended" if fact.value == CLEARED else "attributes"
    return "relations" if isinstance(fact, Assertion) else "ended" if isinstance(fact, Ending) else "entities"


class _Written(NamedTuple):
    facts: list[Fact]
    entities: dict[str, EntityRecord]
    now: int


def _write(handle: Handle, drafts: Sequence[FactDraft], *, echo: bool = False) -> _Written:
    attempted: list[Fact] = []

    def work(writer: Writer) -> _Written:
        # The last attempt may have committed without saying so.
        if attempted and len(writer.stored(attempted)) == len(attempted):
            return _Written(attempted, writer.entities(end.id for end in attempted[0].ends()), writer.head.now)
        stored = _stored_already(writer, [one.fact for one in drafts if one.repeatable])
        attempted.clear()
        for one in drafts:
            if one.fact.id not in stored:
                stored.add(one.fact.id)
                one.fact.known_at = writer.stamp(one.known_at)
                attempted.append(one.fact)
        writer.number(*attempted)
        return _Written(attempted, writer.append([], attempted, echo=echo) if attempted else {}, writer.head.now)

    # One fact is sent as one query, unless its id must first be looked up under the lock.
    alone = len(drafts) == 1 and not drafts[0].repeatable
    return retype.written(handle, work, read_head(handle.connection.read, handle.space) if alone else None)


def _stored_already(writer: Writer, facts: Sequence[Fact]) -> set[str]:
    """The ids of those that are stored. One whose stored copy has since lost a scope to `forget` gets a new id."""
    found: set[str] = set()
    # Asked of an empty database, the query would be planned as a scan, and that plan kept while it fills.
    while facts and writer.head.seq:
        scopes = writer.stored(facts)
        found.update(fact.id for fact in facts if scopes.get(fact.id) == fact.scope)
        facts = [fact for fact in facts if scopes.get(fact.id, fact.scope) != fact.scope]
        for fact in facts:
            fact.id = fact_id(fact.source, fact.id)
    return found
