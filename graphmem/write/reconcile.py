"""Fitting the attributes that were read from a text to the values that they follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from graphmem.domain import scopes, timeline
from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.statements import Assertion, AttributeStatement, Ending, Fact, MemoryRecord, Statement, fact_id
from graphmem.domain.timeline import CLEARED
from graphmem.domain.times import DAY
from graphmem.repository.reads import Reads, Visibility
from graphmem.repository.writes import Writer

# "I moved to Oslo in April" is news, but "I moved to Oslo in 1998" may be a reminiscence.
_RECENT = 366 * DAY
_HABITS = ("eats", "drinks", "does")


def reconciled(
    writer: Writer, memory: MemoryRecord, denials: Mapping[str, str], unstored: Sequence[MemoryRecord]
) -> Iterator[Fact]:
    """The memory's facts, with those that they imply. `denials` has, by id, the value that a clearing is meant for."""
    before = _Before(writer, memory, unstored)
    stated = {(fact.source, fact.key) for fact in memory.facts if isinstance(fact, AttributeStatement)}
    for fact in memory.facts:
        if not isinstance(fact, AttributeStatement):
            yield fact
        elif fact.id in denials:
            # "I no longer live in Porto" says nothing of a home in Oslo.
            held = before.value(fact.source, fact.key)
            if held and normalise(held.value) == normalise(denials[fact.id]):
                yield _after(fact, held)
        else:
            held = before.value(fact.source, fact.key) if _is_news(fact) else None
            yield _after(fact, held) if held and held.value != fact.value else fact
        for implied, held in _implied(fact, before):
            if (implied.source, implied.key) not in stated and implied.value != held.value:
                stated.add((implied.source, implied.key))
                yield _after(implied, held)


@dataclass
class _Before:
    """What all of a memory's readers knew when it was learned."""

    writer: Writer
    memory: MemoryRecord
    unstored: Sequence[MemoryRecord]
    _read: dict[tuple[EntityRef, bool], list[Statement]] = field(default_factory=dict)

    def about(self, entity: EntityRef, *, relations: bool = False) -> list[Statement]:
        if (entity, relations) not in self._read:
            readers = scopes.audience(self.memory.scope, self.memory.known_at)
            reads = Reads(self.writer.run, self.writer.space, Visibility(scopes.EVERYTHING, self.memory.known_at))
            stored = reads.facts(entity.id, attributes=False) if relations else reads.attributes(entity.id)
            found = (*stored.statements, *(fact for memory in self.unstored for fact in memory.facts))
            self._read[entity, relations] = [
                s for s in found if s.source == entity and readers.sees(s.known_at, s.scope)
            ]
        return self._read[entity, relations]

    def value(self, entity: EntityRef, key: str) -> AttributeStatement | None:
        periods = timeline.attributes(
            s for s in self.about(entity) if isinstance(s, AttributeStatement) and s.key == key
        )
        return next((period.statements[-1] for period in periods if period.covers(self.memory.known_at)), None)


def _implied(fact: Fact, before: _Before) -> Iterator[tuple[AttributeStatement, AttributeStatement]]:
    """The statements that follow from a fact, each with the one that it supersedes."""
    if isinstance(fact, AttributeStatement):
        # To have quit espresso is no longer to like it, and the other way round.
        verb, _, thing = fact.key.partition(":")
        over = fact.value == CLEARED if verb == "likes" else verb in _HABITS and fact.value in (CLEARED, "false")
        for other in ("likes", *_HABITS) if over and thing and fact.valid_until is None else ():
            if (held := before.value(fact.source, f"{other}:{thing}")) and held.value == "true":
                yield _clearing(fact, held.key), held
    elif isinstance(fact, Ending) and (fact.type, fact.reach) == ("WORKS_AT", "source"):
        held = before.value(fact.source, "title")
        if held and _leaves_a_job(fact, before):
            yield _clearing(fact, "title"), held


def _leaves_a_job(ending: Ending, before: _Before) -> bool:
    """Whether it says that someone has quit, or names an employer other than the last one known."""
    if ending.target == ending.source:
        return True
    jobs = (s for s in before.about(ending.source, relations=True) if isinstance(s, Assertion) and s.type == "WORKS_AT")
    last = max(jobs, key=attrgetter("order"), default=None)
    return last is not None and last.target != ending.target


def _clearing(cause: AttributeStatement | Ending, key: str) -> AttributeStatement:
    own = ("source", "source_name", "scope", "known_at", "memory", "evidence", "given", "valid_from")
    shared = {name: getattr(cause, name) for name in own}
    return AttributeStatement(id=fact_id(cause.source, cause.id + key), key=key, value=CLEARED, **shared)


def _is_news(fact: AttributeStatement) -> bool:
    return fact.valid_until is None and fact.known_at - _RECENT < fact.start < fact.known_at


def _after(fact: AttributeStatement, held: AttributeStatement) -> AttributeStatement:
    """The fact, without its date if that would leave an undated older value in force.

    An undated value starts when it was learned, so "I moved in April", said in June, would lose to one said in May.
    """
    outranked = held.valid_from is None and fact.start < held.start
    return replace(fact, valid_from=None) if outranked and _is_news(fact) else fact
