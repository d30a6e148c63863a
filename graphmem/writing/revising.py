"""Taking statements out of the graph, and mending everything that was derived from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from graphmem import names, scopes, variants
from graphmem.names import Ref, normalise
from graphmem.namings import GROUNDED, Basis, EntityRecord, Naming, earliest
from graphmem.repository.ledger import Ledger
from graphmem.search import features
from graphmem.statements import Fact, Link, Mention, Note, Statement, fact_id

Item = Note | Fact


def revise(
    ledger: Ledger,
    old: Sequence[Item],
    new: Sequence[Item],
    write_next: Callable[[list[EntityRecord]], Sequence[Note]] | None = None,
) -> None:
    """Swap `old` for `new`, which keep their places in write order.

    A mention that was linked on evidence that is now gone falls back to its own words, which may in turn
    take away another's evidence. Before that is judged, `write_next` may store more memories; it is given
    the entities that have changed.
    """
    while old:
        ledger.delete(_notes(old), _facts(old))
        if new:
            ledger.append([features.indexed(note) for note in _notes(new)], _facts(new))
        ledger.refresh_endings([fact for fact in _facts(old) if isinstance(fact, Link)])
        kept, mentions = _rename(ledger, old, new)
        if write_next:
            new, write_next = write_next([_evidence(ref, namings) for ref, namings in kept.items()]), None
            for ref, naming in _namings(statements_of(new)):
                kept.setdefault(ref, []).append(naming)
        unfounded = [(id, mention) for id, mention in mentions if not _founded(mention, kept[mention.source])]
        unfounded += _without_their_thread(ledger, _notes(old), _notes(new))
        seqs = {mention.seq for _, mention in unfounded}
        old = notes = ledger.notes({id for id, _ in unfounded}, vectors=True).notes if unfounded else []
        new = [_fallen_back(ledger, note, seqs) for note in notes]


def _evidence(ref: Ref, namings: Sequence[Naming]) -> EntityRecord:
    """The entity without the namings that only links gave it, as those links may be about to fall."""
    return EntityRecord(ref, [naming.encode() for naming in namings if naming.basis != Basis.LINKED])


def moved(fact: Fact, mention: Mention, to: Ref) -> Fact | None:
    """A copy of a memory's fact with the end that came from `mention` on another entity, if it has such an end."""
    was = mention.source, normalise(mention.words)
    copy = fact
    if (fact.source, normalise(fact.source_name)) == was:
        copy = replace(copy, source=to, id=fact_id(to, fact.id))
    if isinstance(copy, Link) and (copy.target, normalise(copy.target_name)) == was:
        copy = replace(copy, target=to)
    return None if copy is fact else copy


def _notes(items: Iterable[Item]) -> list[Note]:
    return [item for item in items if isinstance(item, Note)]


def _facts(items: Iterable[Item]) -> list[Fact]:
    return [fact for item in items for fact in (item.facts if isinstance(item, Note) else [item])]


def statements_of(items: Iterable[Item]) -> list[Statement]:
    return [statement for item in items for statement in (item.statements() if isinstance(item, Note) else [item])]


def _namings(statements: Iterable[Statement]) -> set[tuple[Ref, Naming]]:
    return {pair for statement in statements for pair in statement.namings()}


def _rename(
    ledger: Ledger, old: Sequence[Item], new: Sequence[Item]
) -> tuple[dict[Ref, list[Naming]], list[tuple[str, Mention]]]:
    """Work out again the namings that rested on lost statements, and return them with those entities' mentions."""
    lost = _namings(statements_of(old)) - _namings(statements_of(new))
    before = {id: set(record.entries) for id, record in ledger.entities({ref.id for ref, _ in lost}).items()}
    stale = {ref for ref, naming in lost if naming.encode() in before.get(ref.id, ())}
    if not stale:
        return {}, []
    remaining = ledger.touching(ref.id for ref in stale)
    found: defaultdict[Ref, list[Naming]] = defaultdict(list)
    for ref, naming in _namings(remaining.statements):
        found[ref].append(naming)
    kept = {ref: earliest(found[ref]) for ref in stale}
    ledger.rename({ref.id: namings for ref, namings in kept.items()})
    return kept, remaining.mentioned_in


def _founded(mention: Mention, namings: Sequence[Naming]) -> bool:
    if mention.basis != Basis.LINKED:
        return True
    readers = scopes.audience(mention.scope, mention.known_at)
    seen = [naming for naming in namings if readers.sees(naming.known_at, naming.scope, naming.retracted_at)]
    return any(naming.basis in GROUNDED for naming in seen) and any(
        normalise(naming.text) == normalise(mention.words)
        or (mention.rule != "alias" and variants.fit(mention.words, naming.text, mention.source.type))
        for naming in seen
        if naming.basis in GROUNDED or naming.basis == Basis.ALIAS
    )


def _without_their_thread(ledger: Ledger, old: Sequence[Note], new: Sequence[Note]) -> list[tuple[str, Mention]]:
    """The mentions that an earlier turn decided, where that turn no longer shows their readers the entity."""
    threaded = [note for note in old if note.thread]
    if not threaded:
        return []
    still = {(note.id, mention.source): note for note in new for mention in note.mentions}
    entities = {mention.source.id for note in threaded for mention in note.mentions}
    return [
        (id, mention)
        for id, mention in ledger.resting_on(entities, [note.id for note in threaded]).mentioned_in
        if (turn := still.get((str(mention.evidence), mention.source))) is None
        or not scopes.audience(mention.scope, mention.known_at).sees(turn.known_at, turn.scope)
    ]


def _fallen_back(ledger: Ledger, note: Note, seqs: set[int]) -> Note:
    mentions, facts = [], note.facts
    for mention in note.mentions:
        if mention.seq in seqs:
            own = names.ref(ledger.space, mention.source.type, mention.words)
            facts = [moved(fact, mention, own) or fact for fact in facts]
            mention = replace(
                mention,
                source=own,
                source_name=mention.words,
                rule="exact",
                confidence=1.0,
                basis=Basis.GUESSED.value,
                evidence=None,
            )
        mentions.append(mention)
    return replace(note, mentions=mentions, facts=facts)
