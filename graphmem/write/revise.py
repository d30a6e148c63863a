"""Taking statements out of the graph, and mending everything that was derived from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from graphmem.domain import identity, name_variants, scopes
from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.name_uses import GROUNDED, Basis, EntityRecord, NameUse, earliest
from graphmem.domain.statements import (
    Fact,
    MemoryRecord,
    MentionStatement,
    RelationStatement,
    Statement,
)
from graphmem.index import features
from graphmem.repository.writes import Writer
from graphmem.write import redirect

Item = MemoryRecord | Fact


def revise(
    writer: Writer,
    old: Sequence[Item],
    new: Sequence[Item],
    write_next: Callable[[list[EntityRecord]], Sequence[MemoryRecord]] | None = None,
) -> None:
    """Swap `old` for `new`, which keep their places in write order.

    A mention that was linked on evidence that is now gone falls back to its own words or its guessed type, which
    may in turn take away another's evidence. Before that is judged, `write_next` may store more memories; it is
    given the entities that have changed.
    """
    while old:
        writer.delete(_memories(old), _facts(old))
        if new:
            writer.append([features.indexed(memory) for memory in _memories(new)], _facts(new))
        writer.refresh_endings([fact for fact in _facts(old) if isinstance(fact, RelationStatement)])
        kept, mentions = _rename(writer, old, new)
        if write_next:
            new, write_next = write_next([_evidence(ref, name_uses) for ref, name_uses in kept.items()]), None
            for ref, name_use in _name_uses(statements_of(new)):
                kept.setdefault(ref, []).append(name_use)
        unfounded = _unfounded(writer, mentions, kept)
        unfounded += _without_their_thread(writer, _memories(old), _memories(new))
        seqs = {mention.seq for _, mention in unfounded}
        unasked = _without_their_question(writer, _memories(old), _memories(new))
        guessed = redirect.guessed_again(writer, mentions, kept)
        ids = unasked.union(guessed, (id for id, _ in unfounded))
        old = stored = writer.memories(ids, vectors=True).memories if ids else []
        memories = (guessed.get(one.id, one) for one in stored)
        new = [_fallen_back(writer, _unasked(one) if one.id in unasked else one, seqs) for one in memories]


def _evidence(ref: EntityRef, name_uses: Sequence[NameUse]) -> EntityRecord:
    """The entity without the name uses that came from linked mentions, since those links may be undone next."""
    return EntityRecord(ref, [name_use.encode() for name_use in name_uses if name_use.basis != Basis.LINKED])


def _memories(items: Iterable[Item]) -> list[MemoryRecord]:
    return [item for item in items if isinstance(item, MemoryRecord)]


def _facts(items: Iterable[Item]) -> list[Fact]:
    return [fact for item in items for fact in (item.facts if isinstance(item, MemoryRecord) else [item])]


def statements_of(items: Iterable[Item]) -> list[Statement]:
    return [
        statement for item in items for statement in (item.statements() if isinstance(item, MemoryRecord) else [item])
    ]


def _name_uses(statements: Iterable[Statement]) -> set[tuple[EntityRef, NameUse]]:
    return {pair for statement in statements for pair in statement.name_uses()}


def _rename(
    writer: Writer, old: Sequence[Item], new: Sequence[Item]
) -> tuple[dict[EntityRef, list[NameUse]], list[MentionStatement]]:
    """Work out again the name uses that rested on lost statements, and return them with each sort's first mention."""
    lost = _name_uses(statements_of(old)) - _name_uses(statements_of(new))
    before = {id: set(record.entries) for id, record in writer.entities({ref.id for ref, _ in lost}).items()}
    stale = {ref for ref, name_use in lost if name_use.encode() in before.get(ref.id, ())}
    if not stale:
        return {}, []
    remaining = writer.first_of_each_sort(ref.id for ref in stale)
    found: defaultdict[EntityRef, list[NameUse]] = defaultdict(list)
    for ref, name_use in _name_uses(remaining.statements):
        found[ref].append(name_use)
    kept = {ref: earliest(found[ref]) for ref in stale}
    writer.rename({ref.id: name_uses for ref, name_uses in kept.items()})
    return kept, [mention for _, mention in remaining.mentioned_in]


def _unfounded(
    writer: Writer, first_mentions: Sequence[MentionStatement], name_uses: Mapping[EntityRef, Sequence[NameUse]]
) -> list[tuple[str, MentionStatement]]:
    """The mentions that were linked by a name or an alias which the entity no longer has."""
    # Only an entity's first mention of each sort is tested: later ones see all the evidence that it sees. That
    # fails where a name use was retracted, so then all of the entity's links are tested.
    doubtful = {mention.source for mention in first_mentions if not _founded(mention, name_uses[mention.source])}
    linked = {mention.source for mention in first_mentions if mention.basis == Basis.LINKED}
    doubtful.update(ref for ref in linked if any(use.retracted_at is not None for use in name_uses[ref]))
    links = writer.linked_to(ref.id for ref in doubtful).mentioned_in if doubtful else []
    return [(id, mention) for id, mention in links if not _founded(mention, name_uses[mention.source])]


def _founded(mention: MentionStatement, name_uses: Sequence[NameUse]) -> bool:
    if mention.basis != Basis.LINKED:
        return True
    readers = scopes.audience(mention.scope, mention.known_at)
    seen = [
        name_use for name_use in name_uses if readers.sees(name_use.known_at, name_use.scope, name_use.retracted_at)
    ]
    return any(name_use.basis in GROUNDED for name_use in seen) and any(
        mention.rule == "pronoun"
        or normalise(name_use.text) == normalise(mention.words)
        or (mention.rule != "alias" and name_variants.fit(mention.words, name_use.text, mention.source.type))
        for name_use in seen
        if name_use.basis in GROUNDED or name_use.basis == Basis.ALIAS
    )


def _without_their_thread(
    writer: Writer, old: Sequence[MemoryRecord], new: Sequence[MemoryRecord]
) -> list[tuple[str, MentionStatement]]:
    """The mentions that an earlier turn decided, where that turn no longer shows their readers the entity."""
    threaded = [memory for memory in old if memory.thread]
    if not threaded:
        return []
    still = {(memory.id, mention.source): memory for memory in new for mention in memory.mentions}
    entities = {mention.source.id for memory in threaded for mention in memory.mentions}
    return [
        (id, mention)
        for id, mention in writer.resting_on(entities, [memory.id for memory in threaded]).mentioned_in
        if (turn := still.get((str(mention.evidence), mention.source))) is None
        or not scopes.audience(mention.scope, mention.known_at).sees(turn.known_at, turn.scope)
    ]


def _without_their_question(writer: Writer, old: Sequence[MemoryRecord], new: Sequence[MemoryRecord]) -> set[str]:
    """The ids of the memories whose facts answer a turn that is now gone, changed, or hidden from their readers."""
    now = {memory.id: memory for memory in new}
    lost = [one for one in old if one.thread and _said(one) != (_said(now[one.id]) if one.id in now else None)]
    if not lost:
        return set()
    texts = {memory.id: memory.text for memory in lost}
    return {
        answer.id
        for answer in writer.memories(writer.answering(lost)).memories
        for turn in {fact.evidence for fact in answer.facts if fact.evidence}
        if answer.seq <= writer.head.seq
        and not (
            turn in now
            and now[turn].text == texts.get(turn)
            and scopes.audience(answer.scope, answer.known_at).sees(now[turn].known_at, now[turn].scope)
        )
    }


def _said(memory: MemoryRecord) -> tuple[str, str, int]:
    return memory.text, memory.scope, memory.known_at


def _unasked(memory: MemoryRecord) -> MemoryRecord:
    mentions = [replace(one, rule="exact") if one.rule == "answer" else one for one in memory.mentions]
    return replace(memory, mentions=mentions, facts=[fact for fact in memory.facts if fact.evidence is None])


def _fallen_back(writer: Writer, memory: MemoryRecord, seqs: set[int]) -> MemoryRecord:
    mentions, facts = [], memory.facts
    for mention in memory.mentions:
        if mention.seq in seqs and mention.rule == "pronoun":
            facts = [fact for fact in facts if not redirect.moved(fact, mention, mention.source)]
            continue
        if mention.seq in seqs:
            own = identity.ref(writer.space, mention.source.type, mention.words)
            facts = [redirect.moved(fact, mention, own) or fact for fact in facts]
            mention = replace(
                mention,
                source=own,
                source_name=mention.words,
                rule="exact",
                confidence=1.0,
                basis=Basis.GUESSED.value,
                evidence=None,
                retyped=False,
            )
        mentions.append(mention)
    return replace(memory, mentions=mentions, facts=facts)
