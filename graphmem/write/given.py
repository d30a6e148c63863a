"""The facts that a caller gives with a text, as an extraction: from their rows, and back from a stored memory."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from json import loads

from graphmem.domain import inputs, times
from graphmem.domain.identity import normalise
from graphmem.domain.statements import Assertion, AttributeStatement, Dated, Ending, MemoryRecord
from graphmem.extraction.combined import merged, renamed
from graphmem.extraction.protocol import Extraction, Name, StatedAttribute, StatedRelation


def from_rows(rows: Iterable[inputs.ChangeRow | inputs.AttributeRow]) -> Extraction:
    relations, attributes = [], []
    for row in rows:
        period = row.valid_from, row.valid_until
        if isinstance(row, inputs.AttributeRow):
            attributes.append(StatedAttribute(Name(row.entity, row.entity_type), row.key, row.value, *period))
        else:
            source, target = Name(row.source, row.source_type), Name(row.target, row.target_type)
            link = StatedRelation(source, row.type, target, row.properties, *period)
            relations.append(replace(link, ended=row.ended, replaces=row.replaces, shared=row.shared))
    return _whole(relations, attributes)


def from_memory(memory: MemoryRecord) -> Extraction:
    """As they were given, before any link was corrected, and without those that have been forgotten."""
    facts = [fact for fact in memory.facts if isinstance(fact, Dated) and fact.given and fact.said_at is None]
    replacing = {fact.triple for fact in facts if isinstance(fact, Ending) and fact.is_wide}
    relations, attributes = [], []
    for fact in facts:
        source = Name(fact.source_name, fact.source.type)
        start, end = _time(fact.valid_from), _time(None if fact.valid_until == memory.valid_until else fact.valid_until)
        if isinstance(fact, AttributeStatement):
            attributes.append(StatedAttribute(source, fact.key, loads(fact.value), start, end))
        elif isinstance(fact, Assertion):
            link = StatedRelation(source, fact.type, Name(fact.target_name, fact.target.type), None, start, end)
            properties = loads(fact.properties or "null")
            relations.append(
                replace(link, properties=properties, replaces=fact.triple in replacing, shared=fact.shared)
            )
        elif isinstance(fact, Ending) and not fact.is_wide:
            target = Name(fact.target_name, fact.target.type)
            relations.append(StatedRelation(source, fact.type, target, valid_until=start, ended=True))
    return _whole(relations, attributes)


def is_stored(given: Extraction, memory: MemoryRecord) -> bool:
    """Whether the memory was given all of these facts."""
    return not given.names or _claims(given) <= _claims(from_memory(memory))


def before(given: Extraction, found: Extraction) -> Extraction:
    """The caller's facts, and those of the extractor that are about something else."""
    if not given.names:
        return found
    taken = {_subject(fact) for facts in (given.all_relations, given.attributes) for fact in facts}
    relations = [fact for fact in found.all_relations if _subject(fact) not in taken]
    attributes = [fact for fact in found.attributes if _subject(fact) not in taken]
    return merged([given, Extraction.of(found.names, relations, attributes)])


def _whole(relations: list[StatedRelation], attributes: list[StatedAttribute]) -> Extraction:
    return renamed(Extraction.of((), relations, attributes), lambda name: name)


def _time(micros: int | None) -> datetime | None:
    return None if micros is None else times.to_datetime(micros)


def _subject(fact: StatedRelation | StatedAttribute) -> tuple[str, ...]:
    if isinstance(fact, StatedAttribute):
        return fact.key, normalise(fact.entity.words)
    return fact.type, *(normalise(end.words) if end else "" for end in (fact.source, fact.target))


def _claims(found: Extraction) -> set[tuple[object, ...]]:
    values: set[tuple[object, ...]] = {(*_subject(fact), repr(fact.value)) for fact in found.attributes}
    return values | {(*_subject(fact), fact.ended) for fact in found.all_relations}
