"""Reading stored memories again. Each keeps its id, time, scope and vector, and what people have said about it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

from graphmem.domain import context_format
from graphmem.domain.identity import normalise
from graphmem.domain.name_uses import Basis, EntityRecord
from graphmem.domain.statements import MemoryRecord, MentionStatement, gist
from graphmem.handle import Handle
from graphmem.index import features
from graphmem.repository.sizes import memory_batches
from graphmem.repository.writes import Writer
from graphmem.write import given, redirect, retype, revise, store
from graphmem.write.compose import Composer, MemoryDraft
from graphmem.write.draft_rows import same_content
from graphmem.write.extract import extract

BATCH = 256


def reextract(handle: Handle, advance: Callable[[int], None]) -> None:
    """Go through a space in write order, a batch to a transaction. The handle must hold every scope."""
    every_id = (id for id, _ in handle.unfiltered().memories_in_scope(""))
    for ids in memory_batches(handle.connection.read, handle.space, every_id, BATCH):
        handle.cached_index().catch_up()
        drafts = [_draft(memory) for memory in sorted(handle.unfiltered().memories(ids).memories, key=_place)]
        extract(handle, drafts)
        retype.written(handle, partial(_rewrite, handle, drafts))
        advance(len(ids))


def _place(memory: MemoryRecord) -> int:
    return memory.seq


def _draft(old: MemoryRecord) -> MemoryDraft:
    facts = given.from_memory(old)
    corrected = (mention.words for mention in old.mentions if mention.rule == "relink")
    settled = set(map(normalise, chain(corrected, (name.words for name in facts.names))))
    first: dict[tuple[str, str], MentionStatement] = {}
    for one in old.mentions:
        key = normalise(one.words)
        if one.rule != "relink" and (one.basis == Basis.GIVEN or key in settled):
            first.setdefault((key, one.source.type if one.basis == Basis.GIVEN else ""), one)
    memory = replace(old, mentions=[], facts=[])
    asserts = old.asserts and bool(context_format.without_context(old.text))
    return MemoryDraft(
        memory, old.known_at, True, asserts=asserts, given=facts, kept=[*first.values()], extraction=facts
    )


def _rewrite(handle: Handle, drafts: Sequence[MemoryDraft], writer: Writer) -> None:
    cached, read = handle.cached_index(), {draft.memory.id: draft for draft in drafts}
    cached.catch_up_with(writer)
    # Skip a memory that was replaced since it was fetched: storing its new text has read it.
    stored = sorted(writer.memories(read, vectors=True).memories, key=_place)
    olds = [old for old in stored if old.seq == read[old.id].memory.seq and same_content(old, read[old.id].memory)]

    def append(mended: Sequence[EntityRecord]) -> list[MemoryRecord]:
        composer, memories = Composer(handle, cached, mended, gone=(old.id for old in olds)), list[MemoryRecord]()
        for old in olds:
            # A link may have been corrected, or a fact forgotten, while the extractor ran.
            draft = replace(read[old.id], memory=replace(old, mentions=[], facts=[]), kept=_draft(old).kept)
            memories.append(_as_corrected(writer, store.linked(writer, composer, draft, memories), old))
        writer.append(list(map(features.indexed, memories)), [fact for memory in memories for fact in memory.facts])
        return memories

    revise.revise(writer, olds, [], append)


def _as_corrected(writer: Writer, memory: MemoryRecord, old: MemoryRecord) -> MemoryRecord:
    """The newly read memory in the old one's place, with its corrected links and without its forgotten facts."""
    writer.number(*memory.mentions)
    # Write order settles ties in time, so the facts stay where the old ones were. One that is read again keeps its id.
    places = [old.seq, *sorted(one.seq for one in old.statements() if one.known_at == old.known_at)]
    ids = {(gist(fact), fact.source): fact.id for fact in reversed(old.facts) if fact.said_at is None}
    for fact, seq in zip(memory.facts, chain(places, repeat(places[-1])), strict=False):
        fact.seq, fact.id = seq, ids.pop((gist(fact), fact.source), fact.id)
    for right in (mention for mention in old.mentions if mention.rule == "relink"):
        for wrong in memory.mentions:
            if wrong.retracted_at is None and normalise(wrong.words) == normalise(right.words):
                memory = redirect.redirected(writer, memory, wrong, replace(right, retracted_at=None))
    return replace(memory, facts=[fact for fact in memory.facts if gist(fact) not in old.forgotten])
