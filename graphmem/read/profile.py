"""Who someone is now: their current facts, most important first."""

from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from graphmem import models
from graphmem.domain import context_format, vocabulary
from graphmem.domain.name_uses import KnownEntity
from graphmem.domain.statements import Assertion, AttributeStatement, Dated, Statement
from graphmem.domain.timeline import Period
from graphmem.domain.times import NEVER
from graphmem.errors import AmbiguousNameError, InvalidInputError, NotFoundError
from graphmem.handle import Handle
from graphmem.index.index_view import IndexView
from graphmem.index.space_index import CachedIndex
from graphmem.read import lookup, reminders, standing
from graphmem.read.context import Context, Fact, Quote, quotation
from graphmem.read.doubts import doubts
from graphmem.read.entities import ReadResult
from graphmem.repository import edges, journal
from graphmem.repository.edges import Answer
from graphmem.repository.reads import Reads

_MOST_OF_A_KIND = 30
_KINDS = sorted({key.removesuffix(":") for key in vocabulary.ATTRIBUTES} | set(standing.OTHER_KEYS))


class Portrait(NamedTuple):
    """An entity's facts by the section of a context that they go in, and when time alone could change them."""

    entity: models.Entity | None
    standing: list[Fact]
    facts: list[Fact]
    doubtful: list[Fact]
    reminders: list[Quote]
    until: int
    answer: Answer | None = None
    """What it was made from."""

    @property
    def all_facts(self) -> list[Fact]:
        return [*self.standing, *self.facts, *self.doubtful]


class _Parts(NamedTuple):
    """Kinds of attribute and types of relation. The facts that a portrait has of one do not depend on the others."""

    kinds: list[str]
    types: list[str]

    @classmethod
    def touched(cls, id: str, touches: set[journal.Touch]) -> "_Parts":
        kinds = {_kind(one.kind) for one in touches if one.entity == id and one.kind is not None}
        types = {one.type for one in touches if one.entity == id and one.type}
        if any(one.kind in standing.ALLERGY_KEYS for one in touches) or not types.isdisjoint(standing.HOUSEHOLD):
            types.update(standing.HOUSEHOLD)
        return cls(sorted(kinds), sorted(types))

    def hold(self, id: str, fact: Statement) -> bool:
        if isinstance(fact, AttributeStatement):
            # Another person's attribute is an allergy that came with the household.
            return _kind(fact.key) in self.kinds if fact.source.id == id else standing.HOUSEHOLD[0] in self.types
        return isinstance(fact, Assertion) and fact.type in self.types


def _kind(key: str) -> str:
    return kind if (kind := key.partition(":")[0]) in _KINDS else ""


NOBODY = Portrait(None, [], [], [], [], 0)
_latest: WeakKeyDictionary[CachedIndex, tuple[object, journal.Point, Portrait]] = WeakKeyDictionary()
"""Each space's last portrait. Making one reads all of a person's facts, and most calls ask for the same one."""


def profile(handle: Handle, reads: Reads, entity: object, max_chars: int | None, *, show_ids: bool) -> models.Profile:
    if entity is None and handle.speaker is None:
        raise InvalidInputError("profile needs an entity, or a handle with a speaker")
    cached = handle.cached_index()
    head = cached.catch_up()
    view = handle.view_on(cached, head, reads)
    id = lookup.entity_id(reads, ("PERSON", handle.speaker) if entity is None else entity)
    key, now = (id, reads.visibility), (head.epoch, head.seq)
    kept, then, found = _latest.get(cached, (None, now, NOBODY))
    stands = kept == key and (reads.visibility.as_of is not None or head.now < found.until)
    if not stands or then != now:
        touches = journal.between(handle.connection, handle.space, then, now) if stands else None
        if touches is None:
            found = portrait(reads, view, id, head.types)
        else:
            found = _brought_up_to_date(reads, view, id, head.types, found, _Parts.touched(id, touches))
        _latest[cached] = key, now, found
    if found.entity is None and entity is not None:
        raise lookup.missing(entity)
    if found.entity is None:
        # The speaker may go by an alias, or have said nothing yet.
        with suppress(NotFoundError, AmbiguousNameError):
            found = portrait(reads, view, lookup.entity_id(reads, handle.speaker), head.types)
        found = found if found.entity and found.entity.type == "PERSON" else NOBODY
    context = outline(found, reads, show_ids=show_ids).text(max_chars)
    doubtful = [fact.id for fact in found.doubtful]
    return models.Profile(entity=found.entity, facts=found.all_facts, context=context, doubtful=doubtful)


def outline(found: Portrait, reads: Reads, *, show_ids: bool) -> Context:
    sections = found.standing, found.facts, found.doubtful
    return Context(*sections, facts_heading=heading(reads), show_ids=show_ids, reminders=found.reminders)


def heading(reads: Reads) -> str:
    return context_format.FACTS if reads.visibility.valid_at is None else context_format.FACTS_THEN


def portrait(reads: Reads, view: IndexView, id: str, types: tuple[str, ...]) -> Portrait:
    """`types` are the edge types that the space has used."""
    return _drawn(reads, view, id, *_read(reads, id, types))


def _read(reads: Reads, id: str, types: tuple[str, ...], only: _Parts | None = None) -> tuple[Answer, int | None]:
    kinds = {"kinds": _KINDS, "household": list(standing.HOUSEHOLD), "allergies": list(standing.ALLERGY_KEYS)}
    narrowed = {"only_kinds": only and only.kinds, "only_types": only and list(map(edges.edge_type, only.types))}
    return reads.profile(id, types, _MOST_OF_A_KIND, kinds | narrowed)


def _brought_up_to_date(
    reads: Reads, view: IndexView, id: str, types: tuple[str, ...], old: Portrait, stale: _Parts
) -> Portrait:
    """The portrait again, reading only its stale parts."""
    if old.answer is None:
        return portrait(reads, view, id, types)
    fresh = _read(reads, id, types, stale)[0] if any(stale) else Answer(view.reader.as_of, {}, [], [], [])
    kept = [fact for fact in old.answer.statements if not stale.hold(id, fact)]
    # Any write may have given an entity another name.
    records = map(view.state.names.record, {id, *(end.id for fact in kept for end in fact.ends())})
    entities = {record.ref.id: record for record in records if record} | fresh.entities
    statements = sorted([*kept, *fresh.statements], key=lambda fact: fact.seq)
    return _drawn(reads, view, id, Answer(fresh.as_of, entities, statements, [], []), old.until)


def _drawn(reads: Reads, view: IndexView, id: str, answer: Answer, next_statement: int | None) -> Portrait:
    found = ReadResult(reads, answer)
    if (known := found.known(id)) is None:
        return NOBODY
    relations, attributes = found.current_relations(), found.current_attributes()
    doubted = doubts(reads.at(answer.as_of), view, found, id)
    own = [period for period in attributes if period.statements[0].source.id == id]
    always = standing.in_order(own, standing.always)
    always += [p for p in attributes if p.statements[0].source.id != id and standing.is_allergy(p.statements[0])]
    others = _by_turns(id, [*relations, *(p for p in own if standing.always(p.statements[0]) is None)])
    turns = reminders.unread(reads.at(answer.as_of), view, id, found)
    expiries = (turn.valid_until or NEVER for turn in turns)
    return Portrait(
        found.entity(known, models.Entity),
        [found.fact(period) for period in always if not doubted.covers(period)],
        [found.fact(period) for period in others if not doubted.covers(period)],
        [found.fact(period) for period in (*always, *others) if doubted.covers(period)] + doubted.rival_facts(found),
        [quotation(turn, found.zone) for turn in turns],
        min(next_statement or NEVER, _next_change(found, known), _next_turn(view), *expiries),
        answer,
    )


def _by_turns(id: str, periods: list[Period[Any]]) -> list[Period[Any]]:
    """The latest of each kind, then the next of each, so that many tastes do not crowd out one employer."""
    taken: Counter[object] = Counter()
    ranked = []
    for period in sorted(periods, key=lambda p: p.statements[-1].learned, reverse=True):
        fact = period.statements[0]
        if isinstance(fact, AttributeStatement):
            kind: object = fact.key.partition(":")[0], fact.value == "false"
            group = 2 if ":" in fact.key else 0
        else:
            kind, group = (fact.type, fact.source.id == id), 1
        ranked.append(((taken[kind] // 3, group, str(kind)), period))
        taken[kind] += 1
    return [period for _, period in sorted(ranked, key=lambda pair: pair[0])]


def _next_turn(view: IndexView) -> int:
    return int(view.known_at.min(where=view.known_at > view.reader.as_of, initial=NEVER))


def _next_change(found: ReadResult, now: KnownEntity) -> int:
    moments: list[int | None] = []
    for fact in found.answer.statements:
        if isinstance(fact, Dated):
            moments += fact.valid_from, fact.valid_until, fact.retracted_at
        if isinstance(fact, Assertion):
            moments += (moment for end in fact.endings for moment in (end.at, end.known_at, end.retracted_at))
    known = found.answer.entities[now.ref.id].seen_by(found.reader._replace(as_of=NEVER))
    if known is None or (known.name, known.aliases) != (now.name, now.aliases):
        return 0
    return min((moment for moment in moments if moment and moment > found.answer.as_of), default=NEVER)
