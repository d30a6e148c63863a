"""The statements that a memory's extraction makes, once its names are linked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from graphmem.domain import identity, times
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Ending,
    Fact,
    MemoryRecord,
    MentionStatement,
    fact_id,
    to_json,
)
from graphmem.extraction.protocol import Name, StatedAttribute, StatedRelation

# People have many of these at once, so "my new car" or "I left the club" cannot say which others are over.
_MANY_AT_ONCE = frozenset("OWNS KNOWS MEMBER_OF FOUNDED PARENT_OF SIBLING_OF RELATIVE_OF SAME_AS".split())  # noqa: SIM905


@dataclass
class Stated:
    """Turns what one memory states into statements. `previous` is the id of the turn that it may answer."""

    memory: MemoryRecord
    linked: Mapping[Name, MentionStatement]
    previous: str | None
    denials: dict[str, str] = field(default_factory=dict)
    """By id, the value that a statement which clears an attribute is meant for."""

    def statements(self, fact: StatedRelation | StatedAttribute, seed: str, *, given: bool) -> Iterator[Fact]:
        """Nothing, if the fact is about a pronoun that means nobody or answers a turn that is gone."""
        names = (fact.entity,) if isinstance(fact, StatedAttribute) else (fact.source, fact.target)
        if any(name and name not in self.linked for name in names) or (fact.leans and not self.previous):
            return
        ends = [self.linked[name] for name in names if name]
        if fact.leans and ends[-1].rule == "exact" and ends[-1].role is None:
            ends[-1].rule = "answer"
        zone = times.stored_zone(self.memory.zone)
        common: dict[str, Any] = {
            "id": fact_id(ends[0].source, seed),
            "source": ends[0].source,
            "source_name": ends[0].words,
            "scope": self.memory.scope,
            "memory": self.memory.id,
            "evidence": self.previous if fact.leans else None,
            "given": given,
            "valid_from": times.instant(fact.valid_from, zone=zone),
            "valid_until": times.instant(fact.valid_until, zone=zone),
        }
        if isinstance(fact, StatedAttribute):
            if fact.denies is not None:
                self.denials[common["id"]] = to_json(fact.denies)
            yield AttributeStatement(key=fact.key, value=to_json(fact.value), **common)
        elif len(ends) == 1 or ends[0].source != ends[1].source:
            properties = to_json(fact.properties) if fact.properties else None
            common |= {"type": fact.type, "target": ends[-1].source, "target_name": ends[-1].words}
            yield from _relation(fact, Assertion(properties=properties, shared=fact.shared, **common))


def within(memory: MemoryRecord, facts: Iterable[Fact]) -> Iterator[Fact]:
    """The facts in the memory's time zone, and lasting no longer than it does."""
    end = memory.valid_until
    for fact in facts:
        fact.zone = memory.zone
        if end is None or not isinstance(fact, Assertion | AttributeStatement) or fact.expiry <= end:
            yield fact
        elif fact.start < end:
            # The start is set too, since a fact with only an end counts as having always held.
            yield replace(fact, valid_from=None if fact.start == times.DAWN else fact.start, valid_until=end)


def _relation(fact: StatedRelation, link: Assertion) -> Iterator[Fact]:
    def ending(at: int | None, reach: str) -> Ending:
        return replace(link.ending(at), id=fact_id(link.source, link.id + reach), reach=reach)

    exclusive = link.type not in _MANY_AT_ONCE
    if fact.source is None or fact.target is None:
        if exclusive:
            yield ending(link.valid_until, "source" if fact.source else "target")
    elif fact.ended:
        if link.valid_from is not None:
            yield link
        yield ending(link.valid_until, "pair")
    else:
        yield link
        if fact.replaces and exclusive and link.valid_until is None:
            # A new boss ends the employee's other bosses, not the boss's other staff. A new couple ends the
            # earlier relationships of both.
            sides = (
                ["target"] if link.type == "MANAGES" else ["source", "target"][: 1 + (link.type in identity.SYMMETRIC)]
            )
            yield from (ending(link.valid_from, side) for side in sides)
