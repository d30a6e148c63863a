"""Reads of entities and of the facts about one."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from graphmem import models
from graphmem.domain import identity, timeline, words
from graphmem.domain.name_uses import KnownEntity
from graphmem.domain.scopes import Reader
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.domain.timeline import CLEARED, Period
from graphmem.errors import InvalidInputError
from graphmem.handle import Handle
from graphmem.index.directory import by_name
from graphmem.read import lookup
from graphmem.read.presenter import Presenter, chronological, place
from graphmem.repository.edges import Answer
from graphmem.repository.reads import Reads

_MOST_PAGED = 3000
_DIRECTIONS = {"out": "source", "outgoing": "source", "in": "target", "incoming": "target", "both": None}


class ReadResult(Presenter):
    """The answer to one read, as its reader sees it."""

    def __init__(self, reads: Reads, answer: Answer) -> None:
        super().__init__(
            reads.space, Reader((reads.visibility.grant,), answer.as_of), answer.entities, reads.visibility.zone
        )
        self.answer = answer
        self.valid_at = answer.as_of if reads.visibility.valid_at is None else reads.visibility.valid_at

    def require(self, id: str, argument: object) -> KnownEntity:
        if (known := self.known(id)) is None:
            raise lookup.missing(argument)
        return known

    def current_relations(self) -> list[Period[Assertion]]:
        return self._relations.copy()

    def current_attributes(self) -> list[Period[AttributeStatement]]:
        return self._attributes.copy()

    @cached_property
    def _relations(self) -> list[Period[Assertion]]:
        periods = timeline.relations(self.answer.statements, self.reader)
        return chronological(period for period in periods if period.covers(self.valid_at))

    @cached_property
    def _attributes(self) -> list[Period[AttributeStatement]]:
        return chronological(p for p in self.values if p.covers(self.valid_at) and p.statements[0].value != CLEARED)

    @cached_property
    def values(self) -> list[Period[AttributeStatement]]:
        """Every value that the attributes have had."""
        return list(timeline.attributes(self.answer.statements))


def listed(handle: Handle, reads: Reads, type: str | None, search: str | None, page: slice) -> list[models.Entity]:
    view = handle.view(reads)
    needle = words.fold(identity.checked_name(search, "search")) if search else ""
    found = (
        known
        for known in view.entities(None if type is None else identity.entity_type(type), needle)
        if not needle or any(needle in words.fold(name) for name in (known.name, *known.aliases))
    )
    presenter = Presenter(handle.space, view.reader, {}, handle.zone)
    return [presenter.entity(known, models.Entity) for known in sorted(found, key=by_name)[page]]


def detail(reads: Reads, entity: object) -> models.EntityDetail:
    id = lookup.entity_id(reads, entity)
    found = ReadResult(reads, reads.attributes(id))
    known = found.require(id, entity)
    stated_attributes = [period.statements[0] for period in found.current_attributes()]
    attributes = {attribute.key: json.loads(attribute.value) for attribute in stated_attributes}
    return found.entity(known, models.EntityDetail, attributes=attributes)


def relationships(
    reads: Reads, entity: object, type: str | None, direction: str | None, page: slice
) -> list[models.Relation]:
    if direction is not None and str(direction).lower() not in _DIRECTIONS:
        raise InvalidInputError(f"direction must be 'out', 'in' or 'both', not {direction!r}")
    end = _DIRECTIONS[(direction or "both").lower()]
    wanted = None if type is None else identity.relation_type(type)
    id = lookup.entity_id(reads, entity)

    def fits(link: Assertion) -> bool:
        facing = end is None or link.type in identity.SYMMETRIC or getattr(link, end).id == id
        return facing and wanted in (None, link.type)

    def current(found: ReadResult) -> list[Period[Any]]:
        return [period for period in found.current_relations() if fits(period.statements[0])]

    found, periods = _paged(reads, id, current, page, attributes=False)
    found.require(id, entity)
    return [found.relation(period) for period in periods]


def history(reads: Reads, entity: object, key: str | None, page: slice) -> list[models.Relation | models.Attribute]:
    id = lookup.entity_id(reads, entity)
    key, type = None if key is None else identity.checked_name(key, "key"), None
    with suppress(InvalidInputError):
        type = key and identity.relation_type(key)

    def held(found: ReadResult) -> list[Period[Any]]:
        relations = timeline.relations(found.answer.statements, found.reader)
        # A relation that ended by the start that it was given never held.
        relations = (p for p in relations if p.start < p.end or p.statements[0].valid_from is None)
        periods: list[Period[Any]] = [
            *(p for p in relations if key is None or p.statements[0].type == type),
            *(p for p in found.values if key in (None, p.statements[0].key) and p.statements[0].value != CLEARED),
        ]
        return chronological(p for p in periods if reads.visibility.valid_at is None or place(p)[0] <= found.valid_at)

    found, periods = _paged(reads, id, held, page, attributes=True)
    found.require(id, entity)
    return [found.fact(period) for period in periods]


def _paged(
    reads: Reads, id: str, select: Callable[[ReadResult], list[Period[Any]]], page: slice, *, attributes: bool
) -> tuple[ReadResult, list[Period[Any]]]:
    """A page of the periods that `select` finds among an entity's facts. Of a hub, only the first are read."""
    most = _MOST_PAGED if page.stop is None else 2 * page.stop + 1
    while most < _MOST_PAGED:
        answer, edge = reads.first_facts(id, most, attributes=attributes)
        found = ReadResult(reads, answer)
        periods = [period for period in select(found) if edge is None or place(period) < edge]
        if edge is None or len(periods) >= page.stop:
            return found, periods[page]
        most *= 8
    found = ReadResult(reads, reads.facts(id, attributes=attributes))
    return found, select(found)[page]


def stats(handle: Handle, reads: Reads) -> models.Stats:
    view = handle.view(reads)
    reads = reads.at(view.reader.as_of)
    types = Counter(known.ref.type for known in view.entities())
    relations = reads.tally()
    return models.Stats(
        memories=view.count,
        entities=types.total(),
        relations=sum(relations.values()),
        attributes=len(ReadResult(reads, reads.all_attributes()).current_attributes()),
        entity_types=dict(sorted(types.items())),
        relation_types=relations,
    )
