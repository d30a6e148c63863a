"""Storing memories. The models run before the space's lock is taken; links are made again under it if need be."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphmem import embedding, workers
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import MemoryRecord
from graphmem.errors import ConflictError
from graphmem.handle import Handle
from graphmem.index import features
from graphmem.read.presenter import Presenter
from graphmem.repository.changes import Head
from graphmem.repository.connection import Sent
from graphmem.repository.unfiltered_reads import UnfilteredReads
from graphmem.repository.writes import Writer
from graphmem.write import batches, revise
from graphmem.write.compose import Composer, MemoryDraft
from graphmem.write.draft_rows import same_content, taken
from graphmem.write.reconcile import reconciled

_Vectors = Future[NDArray[np.int8]]

_EMBEDDED_AT_A_TIME = 32
_RECENT_SECONDS = 0.05
"""For how long a reading of the database's clock can date a write."""


def store(
    handle: Handle, drafts: Sequence[MemoryDraft], *, echo: bool = False, surplus: Sequence[str] = ()
) -> Presenter:
    """Store the drafts in one transaction, leaving in each the memory as stored.

    The memories with the ids in `surplus` are erased in the same transaction. With `echo`, the result can
    show the memories' mentions.
    """
    return Batch(handle, drafts, surplus).commit(echo=echo)


class Batch:
    """Drafts that have been through the models, and been linked against the space as it stood at `head`.

    With `after`, a batch that is not committed yet, they also follow on from that one's drafts.
    """

    def __init__(
        self, handle: Handle, drafts: Sequence[MemoryDraft], surplus: Sequence[str] = (), after: "Batch | None" = None
    ) -> None:
        self.drafts = drafts
        self._handle, self._cached, self._surplus = handle, handle.cached_index(), surplus
        # A draft without an id cannot be stored already, so the embedder need not wait for Neo4j to say so.
        early = _embedding(handle, drafts) if len(drafts) == 1 and not drafts[0].chosen_id else None
        self._head: Head = after._head if after else self._cached.catch_up()
        self._asked = time.monotonic()
        embedding.require_match(handle.embedder, self._head.embedder)
        self._fresh, self._replaced, self._records = sorted_out(handle, handle.unfiltered(), drafts, surplus)
        self._composer: Composer = Composer(handle, self._cached, after=after._composer if after else None)
        self._attempts = 0
        self._sound = not self._replaced and len({one.known_at is None for one in self._fresh}) < 2
        """Whether the links stand, as they do unless what they rested on, or the order of times, may differ."""
        self._reached: tuple[str | None, int] | None = None
        self._now: int = max(self._head.now or time.time_ns() // 1000, after._now + len(after.drafts) if after else 0)
        _run_models(self._composer, self._fresh, early or _embedding(handle, self._fresh), self._now)

    def can_lead(self, drafts: Sequence[MemoryDraft]) -> bool:
        """Whether those drafts can be linked before this batch is committed."""
        repeated = {one.memory.id for one in self.drafts}.intersection(one.memory.id for one in drafts)
        alike = len({one.known_at is None for one in (*self._fresh, *drafts)}) < 2
        return bool(self._fresh) and self._sound and alike and not repeated

    def follow(self, after: "Batch") -> None:
        """Take the place after a batch that has now been committed."""
        head = self._cached.catch_up()
        if after._sound and (head.epoch, head.seq) == after._reached:
            delay = max(head.now - self._now, 0) if any(one.known_at is None for one in self._fresh) else 0
            self._head, self._now = head, self._now + delay
            self._composer.settle(delay)
        else:
            self._sound = False

    def commit(self, sent: Sent | None = None, *, echo: bool = False) -> Presenter:
        if not self._fresh and not self._replaced:
            return _presenter(self._handle, self.drafts, self._records, self._head.now)
        overtaken = self._cached.behind or self._cached.state.seq != self._head.seq
        recent = time.monotonic() - self._asked < _RECENT_SECONDS and not overtaken
        head = self._head if recent and self._sound else None
        return self._handle.write(partial(self._write, sent, echo), head)

    def _write(self, sent: Sent | None, echo: bool, writer: Writer) -> Presenter:
        handle, head = self._handle, self._head
        self._attempts += 1
        embedding.require_match(handle.embedder, writer.head.embedder)
        if writer.locked:
            self._cached.catch_up_with(writer)
        new, old, known = self._fresh, self._replaced, dict(self._records)
        retrying = self._attempts > 1
        moved = (writer.head.epoch, writer.head.seq) != (head.epoch or writer.head.epoch, head.seq)
        if retrying or moved or not self._sound:
            new, old, found = sorted_out(handle, writer, self._fresh, self._surplus, retrying=retrying)
            known |= found
            self._sound = False

        def write(mended: Sequence[EntityRecord]) -> list[MemoryRecord]:
            composer = None if self._sound else Composer(handle, self._cached, mended, (memory.id for memory in old))
            memories = _composed(writer, composer, new)
            if memories:
                writer.changes["embedder"] = handle.embedder.name
                facts = [fact for memory in memories for fact in memory.facts]
                indexed = [features.indexed(memory) for memory in memories]
                known.update(writer.append(indexed, facts, echo=echo, sent=sent))
            return memories

        if old:
            revise.revise(writer, old, [], write)
        else:
            write([])
        self._reached = writer.head.epoch, writer.seq
        return _presenter(handle, self.drafts, known, writer.head.now)


def _composed(writer: Writer, composer: Composer | None, drafts: Sequence[MemoryDraft]) -> list[MemoryRecord]:
    memories: list[MemoryRecord] = []
    for one in drafts:
        memory = one.memory
        memory.known_at = writer.stamp(one.known_at)
        if composer:
            composer.link(one)
        for statement in memory.statements():
            statement.known_at = memory.known_at
        memory.facts = list(reconciled(writer, memory, one.denials, memories))
        writer.number(memory, *memory.statements())
        memories.append(memory)
    return memories


def _embedding(handle: Handle, drafts: Sequence[MemoryDraft]) -> list[_Vectors]:
    texts = (features.searched_text(d.memory.text, d.memory.title, d.memory.speaker) for d in drafts)
    submit = partial(workers.submit, workers.pool(bulk=True)) if len(drafts) > _EMBEDDED_AT_A_TIME else workers.started
    return [submit(embedding.quantised, handle.embedder, chunk) for chunk in batches.chunks(texts, _EMBEDDED_AT_A_TIME)]


def _run_models(composer: Composer, drafts: Sequence[MemoryDraft], jobs: Sequence[_Vectors], now: int) -> None:
    for number, one in enumerate(drafts, 1):
        one.memory.known_at = now + number if one.known_at is None else one.known_at
    try:
        composer.extract(drafts)
        for one, vector in zip(drafts, (vector for job in jobs for vector in job.result()), strict=True):
            one.memory.vector = vector.tobytes()
    finally:
        for job in jobs:
            job.cancel()


def sorted_out(
    handle: Handle,
    unfiltered: UnfilteredReads,
    drafts: Sequence[MemoryDraft],
    surplus: Sequence[str],
    *,
    retrying: bool = False,
) -> tuple[list[MemoryDraft], list[MemoryRecord], dict[str, EntityRecord]]:
    """The drafts that are not stored yet, the memories that must go first, and the entities of the others."""
    ids = [one.memory.id for one in drafts if one.chosen_id or retrying]
    if not ids and not surplus:
        return list(drafts), [], {}
    answer = unfiltered.memories([*ids, *surplus], ids)
    stored = {memory.id: memory for memory in answer.memories}
    if documents := {memory.document for memory in answer.memories}.intersection(ids):
        raise ConflictError(f"the id {documents.pop()!r} is a document's: choose another, or forget it first")
    fresh, replaced = [], [stored[id] for id in surplus if id in stored]
    for one in drafts:
        old = stored.get(one.memory.id)
        if old and same_content(old, one.memory) and not _corrects(one, old):
            one.memory = old
            continue
        if old and not one.replace:
            raise taken(old.id)
        fresh.append(one)
        replaced += [old] if old else []
    if hidden := [memory for memory in replaced if not handle.grant.covers(memory.scope)]:
        raise taken(hidden[0].id)
    return fresh, replaced, answer.entities


def _corrects(one: MemoryDraft, old: MemoryRecord) -> bool:
    """Whether a replacement with the same text gives it another time or names other entities."""
    mentioned = {mention.source for mention in old.mentions}
    differs = one.known_at not in (None, old.known_at) or any(ref not in mentioned for ref, _ in one.entities)
    return one.replace and (differs or one.rewrite)


def _presenter(handle: Handle, drafts: Sequence[MemoryDraft], records: dict[str, EntityRecord], now: int) -> Presenter:
    return Presenter(handle.space, handle.reader(max(now, *(one.memory.known_at for one in drafts))), records)
