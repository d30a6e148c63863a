"""Pointing a memory's mention at another entity, with the facts that were read about it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from graphmem.domain import scopes
from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.name_uses import SURE, Basis, NameUse
from graphmem.domain.statements import Dated, Fact, MemoryRecord, MentionStatement, RelationStatement, fact_id
from graphmem.domain.times import NEVER
from graphmem.repository.writes import Writer


def redirected(writer: Writer, memory: MemoryRecord, wrong: MentionStatement, right: MentionStatement) -> MemoryRecord:
    """The memory with one link in place of another from when that is known, and the facts on it moved likewise."""
    writer.number(right)
    facts, copies = [], []
    for fact in memory.facts:
        moment = max(right.known_at, fact.known_at)
        standing = fact.retracted_at is None or moment < fact.retracted_at
        copy = moved(fact, wrong, right.source) if standing else None
        facts.append(replace(fact, retracted_at=moment) if copy else fact)
        if isinstance(copy, Dated) and len(set(copy.ends())) == len(set(fact.ends())):
            # It is learned now, but is true from when the memory said it.
            start = copy.known_at if copy.start == copy.known_at else copy.valid_from
            copies.append(
                replace(copy, id=fact_id(copy.source), known_at=moment, valid_from=start, said_at=fact.said[0])
            )
    writer.number(*copies)
    mentions = [replace(one, retracted_at=right.known_at) if one is wrong else one for one in memory.mentions]
    return replace(memory, mentions=[*mentions, right], facts=[*facts, *copies])


def moved(fact: Fact, mention: MentionStatement, to: EntityRef) -> Fact | None:
    """A copy of a memory's fact with the end that came from `mention` on another entity, if it has such an end."""
    was = mention.source, normalise(mention.words)
    copy = fact
    if (fact.source, normalise(fact.source_name)) == was:
        copy = replace(copy, source=to, id=fact_id(to, fact.id))
    if isinstance(copy, RelationStatement) and (copy.target, normalise(copy.target_name)) == was:
        copy = replace(copy, target=to)
    return None if copy is fact else copy


def guessed_again(
    writer: Writer, first_mentions: Sequence[MentionStatement], name_uses: Mapping[EntityRef, Sequence[NameUse]]
) -> dict[str, MemoryRecord]:
    """The memories, by id, whose mentions go back to a guessed type, now that what showed the sure one is gone.

    Those that were moved go back, and later ones follow them, so that one thing does not become two entities.
    """

    def is_unsure(mention: MentionStatement) -> bool:
        return mention.basis not in SURE and _sure_from(mention, name_uses[mention.source]) != mention.known_at

    entities = {one.source.id for one in first_mentions if one.retyped and one.source in name_uses and is_unsure(one)}
    if not entities:
        return {}
    unsure = [(id, mention) for id, mention in writer.touching(entities).mentioned_in if is_unsure(mention)]
    memories = {one.id: one for one in writer.memories({id for id, _ in unsure}, vectors=True).memories}
    # For each sure entity, the first guess at it in each scope.
    guesses: dict[EntityRef, dict[str, MentionStatement]] = {}
    pairs = [(id, mention, _before(memories[id], mention)) for id, mention in unsure]
    for _, mention, guess in sorted(pairs, key=lambda pair: (pair[2] or pair[1]).learned):
        if guess and guess.basis == Basis.GUESSED:
            guesses.setdefault(mention.source, {}).setdefault(guess.scope, guess)
    changed = {}
    for id, mention, guess in pairs:
        readers = scopes.audience(mention.scope, mention.known_at)
        seen = (one for one in guesses.get(mention.source, {}).values() if readers.sees(one.known_at, one.scope))
        if to := guess or next(seen, None):
            memory, back = _moved_back(memories[id], mention, to.source, guess)
            if (moment := _sure_from(mention, name_uses[mention.source])) is not None:
                right = replace(mention, known_at=moment, retyped=True)
                memory = redirected(writer, memory, back, right)
            changed[id] = memories[id] = memory
    return changed


def _sure_from(mention: MentionStatement, name_uses: Sequence[NameUse]) -> int | None:
    """When all of a mention's readers first see a sure use of its entity's name, if they do while it stands."""
    moments = ((max(use.known_at, mention.known_at), use) for use in name_uses if use.basis in SURE)
    seen = (
        at for at, use in moments if scopes.audience(mention.scope, at).sees(use.known_at, use.scope, use.retracted_at)
    )
    until = NEVER if mention.retracted_at is None else mention.retracted_at
    return min((at for at in seen if at == mention.known_at or at < until), default=None)


def _before(memory: MemoryRecord, mention: MentionStatement) -> MentionStatement | None:
    """The mention that this one took over from, if it was moved to a sure type."""
    same = (one for one in memory.mentions if one.words == mention.words and one.seq != mention.seq)
    return next((one for one in same if mention.retyped and one.retracted_at == mention.known_at), None)


def _moved_back(
    memory: MemoryRecord, mention: MentionStatement, to: EntityRef, before: MentionStatement | None
) -> tuple[MemoryRecord, MentionStatement]:
    """The memory as if the mention had been of that entity all along, and the mention as it then is."""
    back = replace(before, retracted_at=mention.retracted_at) if before else replace(mention, source=to)
    mentions = [back if one.seq == back.seq else one for one in memory.mentions if not before or one.seq != mention.seq]
    facts: list[Fact] = []
    for fact in sorted((moved(fact, mention, to) or fact for fact in memory.facts), key=lambda fact: fact.learned):
        if (i := next((i for i, one in enumerate(facts) if _carries_on(fact, one)), None)) is None:
            facts.append(fact)
        else:
            facts[i] = replace(facts[i], retracted_at=fact.retracted_at)
    return replace(memory, mentions=mentions, facts=facts), back


def _carries_on(copy: Fact, original: Fact) -> bool:
    """Whether a fact is a copy that took over from another, and says no more than it."""
    if not (isinstance(copy, Dated) and isinstance(original, Dated)) or original.retracted_at != copy.known_at:
        return False
    own = ("id", "seq", "known_at", "retracted_at", "said_at", "valid_from", "endings")
    return {**vars(copy), **dict.fromkeys(own)} == {**vars(original), **dict.fromkeys(own)}
