"""Storing memories: check → extract and embed → link → commit.

The models run before the space's lock is taken. Linking runs under it, so a link never rests on something that
another writer has just forgotten. A few memories are first tried without it, as one query that stores them only if
nothing has been written since the models began.
"""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from graphmem import embedding, tracing, workers
from graphmem.domain.batching import chunks
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import MemoryRecord, gist
from graphmem.errors import ConflictError, ModelError
from graphmem.handle import Handle
from graphmem.index import features
from graphmem.read.presenter import Presenter
from graphmem.repository.changes import Head
from graphmem.repository.unfiltered_reads import UnfilteredReads
from graphmem.repository.writes import Writer
from graphmem.write import given, retype, revise
from graphmem.write.compose import Composer, MemoryDraft
from graphmem.write.draft_rows import same_content, taken
from graphmem.write.extract import extract
from graphmem.write.reconcile import reconciled
from graphmem.write.stated import within

_EMBEDDED_AT_A_TIME = 32
_MOST_WITHOUT_LOCK = 8
"""Linking more than this takes too long to risk doing it twice."""


class Checked(NamedTuple):
    """How some drafts compare with what is stored."""

    new: list[MemoryDraft]
    replaced: list[MemoryRecord]
    entities: dict[str, EntityRecord]
    """Those that the memories stored already mention."""


@tracing.stage("store")
def store(
    handle: Handle, drafts: Sequence[MemoryDraft], *, echo: bool = False, surplus: Sequence[str] = ()
) -> Presenter:
    """Store the drafts in one transaction, leaving in each the memory as stored.

    The memories with the ids in `surplus` are erased in the same transaction. With `echo`, the result can
    show the memories' mentions.
    """
    head = handle.cached_index().catch_up()
    began = time.monotonic_ns()
    embedding.require_match(handle.embedder, head.embedder)
    # The extractor needs a time to count "yesterday" from. The real one is given at the commit.
    for provisional, one in enumerate(drafts, (head.now or time.time_ns() // 1000) + 1):
        one.memory.known_at = provisional if one.known_at is None else one.known_at
    checked = check(handle, handle.unfiltered(), drafts, surplus)
    entities = checked.entities
    if checked.new or checked.replaced:
        _extract_and_embed(handle, checked.new)
        alone = not checked.replaced and len(checked.new) <= _MOST_WITHOUT_LOCK
        now = head._replace(now=head.now + (time.monotonic_ns() - began) // 1000) if alone else None
        head, entities = retype.written(handle, partial(_commit, handle, checked, head, surplus, echo), now)
    reader = handle.reader(max(head.now, *(one.memory.known_at for one in drafts)))
    return Presenter(handle.space, reader, entities, handle.zone)


def store_rows(handle: Handle, drafts: Sequence[MemoryDraft], before: int, *, echo: bool = False) -> Presenter:
    """`store`, for drafts that stand alone and follow `before` stored ones.

    If the extractor fails part of the way, what it has read is stored all the same, as an LLM's work has been paid for.
    """
    try:
        return store(handle, drafts, echo=echo)
    except ModelError as error:
        count = max((number for number, one in enumerate(drafts, 1) if one.is_read), default=0)
        # A long turn is stored whole or not at all.
        while 0 < count < len(drafts) and (drafts[count].memory.document or "") == drafts[count - 1].memory.document:
            count -= 1
        if count == len(drafts) or not before + count:
            raise
        if count:
            store(handle, drafts[:count])
        cause = str(error).removeprefix("nothing was stored: ")
        raise ModelError(f"only the first {before + count:,} rows were stored: {cause}") from error


@tracing.stage("store.check")
def check(
    handle: Handle,
    unfiltered: UnfilteredReads,
    drafts: Sequence[MemoryDraft],
    surplus: Sequence[str],
    *,
    every_id: bool = False,
) -> Checked:
    """Refuse ids that are taken, and set aside the drafts that are stored already."""
    ids = [one.memory.id for one in drafts if one.chosen_id or every_id]
    if not ids and not surplus:
        return Checked(list(drafts), [], {})
    answer = unfiltered.memories([*ids, *surplus], ids)
    stored = {memory.id: memory for memory in answer.memories}
    documents = {memory.document: memory for memory in answer.memories}
    new, replaced = [], [stored[id] for id in surplus if id in stored]
    for one in drafts:
        old = stored.get(one.memory.id) or documents.get(one.memory.id)
        if old is None:
            new.append(one)
        elif not handle.grant.covers(old.scope):
            # Comparing the two would let a writer test guesses at a text that it cannot read.
            if not one.content_id or handle.grant.covers(one.memory.scope):
                raise taken(one.memory.document or one.memory.id)
        elif old.id != one.memory.id:
            raise ConflictError(f"the id {old.document!r} is a document's: choose another, or forget it first")
        elif same_content(old, one.memory) and given.is_stored(one.given, old) and not _corrects(one, old):
            one.memory = old
        elif one.replace:
            new.append(one)
            replaced.append(old)
        else:
            raise taken(old.id)
    if hidden := [memory for memory in replaced if not handle.grant.covers(memory.scope)]:
        raise taken(hidden[0].document or hidden[0].id)
    return Checked(new, replaced, answer.entities)


def _corrects(one: MemoryDraft, old: MemoryRecord) -> bool:
    """Whether a replacement with the same text gives it another time or names other entities."""
    mentioned = {mention.source for mention in old.mentions}
    differs = one.known_at not in (None, old.known_at) or any(ref not in mentioned for ref, _ in one.entities)
    return one.replace and (differs or one.rewrite)


@tracing.stage("store.extract_and_embed")
def _extract_and_embed(handle: Handle, drafts: Sequence[MemoryDraft]) -> None:
    """Give each draft its extraction and its vector. The two models run side by side."""
    texts = (features.searched_text(d.memory.text, d.memory.title, d.memory.speaker) for d in drafts)
    jobs = [workers.submit(embedding.quantised, handle.embedder, chunk) for chunk in chunks(texts, _EMBEDDED_AT_A_TIME)]
    try:
        extract(handle, drafts)
        for one, vector in zip(drafts, (vector for job in jobs for vector in job.result()), strict=True):
            one.memory.vector = vector.tobytes()
    finally:
        for job in jobs:
            job.cancel()


def linked(writer: Writer, composer: Composer, one: MemoryDraft, unstored: Sequence[MemoryRecord]) -> MemoryRecord:
    """The draft's memory, with its time, mentions and facts. `unstored` are those before it in the same write."""
    memory = one.memory
    memory.known_at = writer.stamp(one.known_at)
    composer.link(one)
    facts = within(memory, reconciled(writer, memory, one.denials, unstored))
    memory.facts = [fact for fact in facts if not memory.forgotten or gist(fact) not in memory.forgotten]
    return memory


@tracing.stage("store.commit")
def _commit(
    handle: Handle, checked: Checked, checked_at: Head, surplus: Sequence[str], echo: bool, writer: Writer
) -> tuple[Head, dict[str, EntityRecord]]:
    embedding.require_match(handle.embedder, writer.head.embedder)
    cached, entities = handle.cached_index(), dict(checked.entities)
    if (cached.state.epoch, cached.state.seq) != (writer.head.epoch, writer.head.seq):
        writer.require_lock()
    cached.catch_up_with(writer)
    if writer.head.seq != checked_at.seq or checked_at.epoch not in (None, writer.head.epoch):
        # Something was written meanwhile, perhaps by an attempt of this very write whose answer was lost.
        checked = check(handle, writer, checked.new, surplus, every_id=True)
        entities |= checked.entities

    def append(mended: Sequence[EntityRecord]) -> list[MemoryRecord]:
        composer = Composer(handle, cached, mended, gone=(memory.id for memory in checked.replaced))
        memories: list[MemoryRecord] = []
        for one in checked.new:
            memories.append(linked(writer, composer, one, memories))
            writer.number(one.memory, *one.memory.statements())
        if memories:
            writer.changes["embedder"] = handle.embedder.name
            facts = [fact for memory in memories for fact in memory.facts]
            entities.update(writer.append([features.indexed(memory) for memory in memories], facts, echo=echo))
        return memories

    if checked.replaced:
        writer.add_traces([trace for one in checked.new for trace in one.traces])
        revise.revise(writer, checked.replaced, [], append)
    else:
        append([])
    return writer.head, entities
