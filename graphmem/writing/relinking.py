"""Correcting which entity a name in a memory meant.

The old link is retracted, not erased, so a read as of an earlier time is as it always was.
"""

from dataclasses import replace

from graphmem import models, names, rows, scopes
from graphmem.errors import InvalidInputError, NotFoundError, ScopeError
from graphmem.handle import Handle
from graphmem.namings import Basis
from graphmem.reading import memories, resolving
from graphmem.repository.ledger import Ledger
from graphmem.statements import Dated, Link, Mention, Note, fact_id
from graphmem.times import to_datetime
from graphmem.writing import revising


def relink(
    handle: Handle, id: object, name: object, entity: object, scope: object, known_at: int | None
) -> models.StoredMemory:
    id, words = rows.checked_id(id, "memory_id"), names.checked_name(name)
    handle.require_writable()
    own_scope = scopes.encode(memories.by_id(handle.reads_of_all_time(), id).scope)
    # By default a privileged handle's writes stay privileged, and a correction reaches all of a memory's readers.
    written = handle.write_scope(scope)
    if written != own_scope and (scope is not None or not scopes.audience(own_scope, 0).covers(written)):
        raise ScopeError(f"a correction reaches all who see its memory, so give it scope={scopes.decode(own_scope)!r}")
    (target,) = resolving.for_write(handle.reads(), [entity], own_scope, known_at)

    def work(ledger: Ledger) -> int:
        notes = [note for note in ledger.notes([id], vectors=True).notes if note.scope == own_scope]
        standing = [mention for note in notes for mention in note.mentions if mention.retracted_at is None]
        key = names.normalise(words)
        wrong = [m for m in standing if names.normalise(m.words) == key] or [m for m in standing if m.source.key == key]
        if not wrong:
            listed = ", ".join(repr(mention.words) for mention in standing) or "none"
            raise NotFoundError(f"memory {id!r} does not mention {words!r}; its mentions are: {listed}")
        latest = max(mention.known_at for mention in wrong)
        if known_at is not None and known_at < latest:
            raise InvalidInputError(
                f"known_at is before the link that it corrects, of {to_datetime(latest).isoformat()}"
            )
        moment = max(ledger.stamp(known_at), latest)
        note = notes[0]
        for mention in wrong:
            if mention.source != target.ref:
                note = _corrected(ledger, note, mention, target, moment)
        if note is not notes[0]:
            revising.revise(ledger, notes, [note])
        return moment

    return memories.by_id(handle.reads().at(handle.write(work)), id)


def _corrected(ledger: Ledger, note: Note, wrong: Mention, target: resolving.Spelled, moment: int) -> Note:
    right = replace(
        wrong,
        source=target.ref,
        source_name=target.name,
        known_at=moment,
        rule="relink",
        confidence=1.0,
        basis=Basis.GIVEN.value,
        evidence=None,
    )
    ledger.number(right)
    facts, copies = [], []
    for fact in note.facts:
        copy = revising.moved(fact, wrong, target.ref) if fact.retracted_at is None else None
        facts.append(replace(fact, retracted_at=moment) if copy else fact)
        if isinstance(copy, Dated) and not (isinstance(copy, Link) and copy.source == copy.target):
            # It is learned now, but is true from when the memory said it.
            start = copy.known_at if copy.start == copy.known_at else copy.valid_from
            copies.append(replace(copy, id=fact_id(copy.source), known_at=moment, valid_from=start))
    ledger.number(*copies)
    mentions = [replace(mention, retracted_at=moment) if mention is wrong else mention for mention in note.mentions]
    return replace(note, mentions=[*mentions, right], facts=[*facts, *copies])
