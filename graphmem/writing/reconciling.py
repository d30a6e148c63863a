"""Fitting an attribute that was read from text to the value that it follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphmem import scopes, timeline
from graphmem.names import normalise
from graphmem.repository.ledger import Ledger
from graphmem.repository.reads import Reads, Sight
from graphmem.statements import Fact, Note, Setting

# "I moved to Oslo in April" is news, but "I moved to Oslo in 1998" may be a reminiscence.
_RECENT = 366 * 86_400_000_000


def reconciled(ledger: Ledger, note: Note, denials: dict[str, str], unstored: Sequence[Note]) -> Iterator[Fact]:
    """The note's facts. `denials` has, by id, the value that a clearing is meant for."""
    for fact in note.facts:
        if not isinstance(fact, Setting):
            yield fact
        elif fact.id in denials:
            # "I no longer live in Porto" says nothing of a home in Oslo.
            held = _held(ledger, fact, unstored)
            if held and normalise(held.value) == normalise(denials[fact.id]):
                yield _after(fact, held)
        elif fact.valid_until is None and fact.known_at - _RECENT < fact.start < fact.known_at:
            held = _held(ledger, fact, unstored)
            yield _after(fact, held) if held and held.value != fact.value else fact
        else:
            yield fact


def _after(fact: Setting, held: Setting) -> Setting:
    """An undated value starts when it was learned, which would outrank later news of an earlier change."""
    return replace(fact, valid_from=None) if held.valid_from is None and fact.start < held.start else fact


def _held(ledger: Ledger, fact: Setting, unstored: Sequence[Note]) -> Setting | None:
    """The value that all of the fact's readers knew when it was learned."""
    readers = scopes.audience(fact.scope, fact.known_at)
    stored = Reads(ledger.run, ledger.space, Sight(scopes.EVERYTHING, fact.known_at)).attributes(fact.source.id)
    seen = [
        other
        for other in (*stored.statements, *(other for note in unstored for other in note.facts))
        if isinstance(other, Setting)
        and (other.source, other.key) == (fact.source, fact.key)
        and readers.sees(other.known_at, other.scope)
    ]
    return next((period.statements[-1] for period in timeline.attributes(seen) if period.covers(fact.known_at)), None)
