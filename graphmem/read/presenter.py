"""Statements, as the results that one reader gets."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar

from graphmem import models
from graphmem.domain import scopes, timeline, wording
from graphmem.domain.identity import EntityRef, Space
from graphmem.domain.name_uses import EntityRecord, KnownEntity
from graphmem.domain.scopes import Reader
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Dated,
    Ending,
    Fact,
    MemoryRecord,
    RelationStatement,
    Statement,
)
from graphmem.domain.timeline import Period
from graphmem.domain.times import NEVER, bounded, dated, said

_E = TypeVar("_E", bound=models.Entity)
_D = TypeVar("_D", bound=Dated)
_MEMORY_TIMES = [
    name for name, field in models.MemoryText.model_fields.items() if field.annotation in (datetime, datetime | None)
]


class Presenter:
    def __init__(self, space: Space, reader: Reader, records: Mapping[str, EntityRecord], zone: tzinfo = UTC) -> None:
        self.zone = zone
        self.space = space
        self.reader = reader
        self.valid_at = NEVER
        self._records = records
        self._known: dict[str, KnownEntity | None] = {}

    def known(self, id: str) -> KnownEntity | None:
        if id not in self._known:
            record = self._records.get(id)
            self._known[id] = record.seen_by(self.reader) if record else None
        return self._known[id]

    def entity(self, known: KnownEntity, kind: type[_E], **more: Any) -> _E:
        return kind(
            id=known.ref.id,
            name=known.name,
            type=known.ref.type,
            aliases=known.aliases,
            created_at=dated(known.created_at, None, self.zone),
            user_id=self.space.user_id,
            project=self.space.project,
            **more,
        )

    def name(self, ref: EntityRef, spelled: str) -> str:
        known = self.known(ref.id)
        return known.name if known else spelled

    def fact(self, period: Period[Any]) -> models.Relation | models.Attribute:
        return self.attribute(period) if isinstance(period.statements[0], AttributeStatement) else self.relation(period)

    def relation(self, period: Period[Assertion] | Period[RelationStatement]) -> models.Relation:
        origins: Sequence[RelationStatement] = learned(period.statements)
        first, zone = origins[0], period.statements[0].zone
        begun = [link for link in origins if link.start <= self.valid_at] or origins
        given = [link.properties for link in begun if isinstance(link, Assertion) and link.properties]
        source, target = self.name(first.source, first.source_name), self.name(first.target, first.target_name)
        return models.Relation(
            text=wording.relation(source, first.type, target, first.target.type)
            + ("" if isinstance(first, Assertion) else ": ended"),
            source=source,
            source_id=first.source.id,
            source_type=first.source.type,
            type=first.type,
            target=target,
            target_id=first.target.id,
            target_type=first.target.type,
            properties=json.loads(given[-1]) if given else {},
            valid_from=bounded(
                period.statements[0].valid_from if isinstance(first, Assertion) else None, zone, self.zone
            ),
            valid_until=bounded(period.end, zone, self.zone),
            **_provenance(origins, self.zone),
        )

    def attribute(self, period: Period[AttributeStatement]) -> models.Attribute:
        origins = learned(period.statements)
        first, zone = origins[0], period.statements[0].zone
        entity, value = self.name(first.source, first.source_name), json.loads(first.value)
        return models.Attribute(
            text=wording.attribute(entity, first.key, value),
            entity=entity,
            entity_id=first.source.id,
            entity_type=first.source.type,
            key=first.key,
            value=value,
            valid_from=bounded(period.start, zone, self.zone),
            valid_until=bounded(period.end, zone, self.zone),
            **_provenance(origins, self.zone),
        )

    def stated_relation(self, link: RelationStatement) -> models.Relation:
        """One statement by itself. An ending is a relation with only a `valid_until`."""
        if isinstance(link, Assertion):
            return self.relation(next(timeline.relations([link], self.reader)))
        return self.relation(Period(link.start, link.start, [link]))

    def stated_attribute(self, attribute: AttributeStatement) -> models.Attribute:
        return self.attribute(Period(attribute.start, attribute.expiry, [attribute]))

    def memory(self, memory: MemoryRecord) -> models.StoredMemory:
        mentions = [
            models.Mention(
                words=mention.words,
                name=self.name(mention.source, mention.source_name),
                type=mention.source.type,
                entity_id=mention.source.id,
                rule=mention.rule if mention.role is None or mention.rule != "exact" else mention.role,
                confidence=mention.confidence,
            )
            for mention in memory.mentions
            if self._sees(mention)
        ]
        facts: list[models.Relation | models.Attribute] = [
            self.stated_relation(fact) if isinstance(fact, RelationStatement) else self.stated_attribute(fact)
            for fact in memory.facts
            if isinstance(fact, RelationStatement | AttributeStatement) and self._sees(fact)
            # Such an ending names none of the relations that it ends.
            if not (isinstance(fact, Ending) and fact.is_wide)
        ]
        return models.StoredMemory(mentions=mentions, facts=facts, **text_fields(memory, self.zone))

    def _sees(self, statement: Statement) -> bool:
        return self.reader.sees(statement.known_at, statement.scope, statement.retracted_at)


def text_fields(memory: MemoryRecord, zone: tzinfo) -> dict[str, Any]:
    """The fields of `MemoryText`, from the stored fields of the same names."""
    shown = {name: getattr(memory, name) for name in models.MemoryText.model_fields}
    shown |= {name: bounded(shown[name], memory.zone, zone) for name in _MEMORY_TIMES}
    shown["known_at"] = said(memory.known_at, memory.zone, zone)
    return shown | {"metadata": json.loads(memory.metadata or "{}"), "scope": scopes.decode(memory.scope)}


def learned(statements: Sequence[_D]) -> Sequence[_D]:
    """The statements in the order that they became known."""
    return sorted({statement.id: statement for statement in statements}.values(), key=lambda one: one.learned)


def place(period: Period[Any]) -> tuple[int, ...]:
    """Where a period comes in a history."""
    return min(period.start, period.end), *period.statements[0].order


def chronological(periods: Iterable[Period[Any]]) -> list[Period[Any]]:
    return sorted(periods, key=place)


def _provenance(facts: Sequence[Fact], zone: tzinfo) -> dict[str, Any]:
    origins = [
        {
            "id": fact.id,
            "known_at": said(fact.known_at, fact.zone, zone),
            "scope": scopes.decode(fact.scope),
            "memory": fact.memory,
            "snapshot": fact.snapshot,
        }
        for fact in facts
    ]
    return {
        "id": facts[0].id,
        "known_at": origins[0]["known_at"],
        "scope": origins[0]["scope"],
        "memories": list(dict.fromkeys(fact.memory for fact in facts if fact.memory)),
        "origins": origins,
    }
