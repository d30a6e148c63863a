"""Fitting an attribute that was read from text to the value that it follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphmem.domain import scopes, timeline
from graphmem.domain.identity import normalise
from graphmem.domain.statements import AttributeStatement, Fact, MemoryRecord
from graphmem.repository.reads import Reads, Visibility
from graphmem.repository.writes import Writer

# "I moved to Oslo in April" is news, but "I moved to Oslo in 1998" may be a reminiscence.
_RECENT = 366 * 86_400_000_000


def reconciled(
    writer: Writer, memory: MemoryRecord, denials: dict[str, str], unstored: Sequence[MemoryRecord]
) -> Iterator[Fact]:
    """The memory's facts. `denials` has, by id, the value that a clearing is meant for."""
    for fact in memory.facts:
        if not isinstance(fact, AttributeStatement):
            yield fact
        elif fact.id in denials:
            # "I no longer live in Porto" says nothing of a home in Oslo.
            held = _held(writer, fact, unstored)
            if held and normalise(held.value) == normalise(denials[fact.id]):
                yield _after(fact, held)
        elif fact.valid_until is None and fact.known_at - _RECENT < fact.start < fact.known_at:
            held = _held(writer, fact, unstored)
            yield _after(fact, held) if held and held.value != fact.value else fact
        else:
            yield fact


def _after(fact: AttributeStatement, held: AttributeStatement) -> AttributeStatement:
    """An undated value starts when it was learned, which would outrank later news of an earlier change."""
    return replace(fact, valid_from=None) if held.valid_from is None and fact.start < held.start else fact


def _held(writer: Writer, fact: AttributeStatement, unstored: Sequence[MemoryRecord]) -> AttributeStatement | None:
    """The value that all of the fact's readers knew when it was learned."""
    readers = scopes.audience(fact.scope, fact.known_at)
    stored = Reads(writer.run, writer.space, Visibility(scopes.EVERYTHING, fact.known_at)).attributes(fact.source.id)
    seen = [
        other
        for other in (*stored.statements, *(other for memory in unstored for other in memory.facts))
        if isinstance(other, AttributeStatement)
        and (other.source, other.key) == (fact.source, fact.key)
        and readers.sees(other.known_at, other.scope)
    ]
    return next((period.statements[-1] for period in timeline.attributes(seen) if period.covers(fact.known_at)), None)
