"""Storing memories. The models run before the space's lock is taken; links are made again under it if need be."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphmem import embedding, workers
from graphmem.errors import ConflictError
from graphmem.handle import Handle
from graphmem.namings import EntityRecord
from graphmem.reading.presenter import Presenter
from graphmem.repository.archive import Archive
from graphmem.repository.changes import Head
from graphmem.repository.connection import Sent
from graphmem.repository.ledger import Ledger
from graphmem.search import features
from graphmem.statements import Note
from graphmem.writing import batches, revising
from graphmem.writing.composing import Composer, Draft
from graphmem.writing.drafting import same_content, taken
from graphmem.writing.reconciling import reconciled

_Vectors = Future[NDArray[np.int8]]

_EMBEDDED_AT_A_TIME = 32
_RECENT_SECONDS = 0.05
"""For how long a reading of the database's clock can date a write."""


def store(handle: Handle, drafts: Sequence[Draft], *, echo: bool = False, surplus: Sequence[str] = ()) -> Presenter:
    """Store the drafts in one transaction, leaving in each the note as stored.

    The memories with the ids in `surplus` are erased in the same transaction. With `echo`, the result can
    show the notes' mentions.
    """
    return Batch(handle, drafts, surplus).commit(echo=echo)


class Batch:
    """Drafts that have been through the models, and been linked against the space as it stood at `head`.

    With `after`, a batch that is not committed yet, they also follow on from that one's drafts.
    """

    def __init__(
        self, handle: Handle, drafts: Sequence[Draft], surplus: Sequence[str] = (), after: "Batch | None" = None
    ) -> None:
        self.drafts = drafts
        self._handle, self._copy, self._surplus = handle, handle.copy(), surplus
        # A draft without an id cannot be stored already, so the embedder need not wait for Neo4j to say so.
        early = _embedding(handle, drafts) if len(drafts) == 1 and not drafts[0].chosen_id else None
        self._head: Head = after._head if after else self._copy.catch_up()
        self._asked = time.monotonic()
        embedding.require_match(handle.embedder, self._head.embedder)
        self._fresh, self._replaced, self._records = sorted_out(handle, handle.archive(), drafts, surplus)
        self._composer: Composer = Composer(handle, self._copy, after=after._composer if after else None)
        self._attempts = 0
        self._sound = not self._replaced and len({one.known_at is None for one in self._fresh}) < 2
        """Whether the links stand, as they do unless what they rested on, or the order of times, may differ."""
        self._reached: tuple[str | None, int] | None = None
        self._now: int = max(self._head.now or time.time_ns() // 1000, after._now + len(after.drafts) if after else 0)
        _run_models(self._composer, self._fresh, early or _embedding(handle, self._fresh), self._now)

    def can_lead(self, drafts: Sequence[Draft]) -> bool:
        """Whether those drafts can be linked before this batch is committed."""
        repeated = {one.note.id for one in self.drafts}.intersection(one.note.id for one in drafts)
        alike = len({one.known_at is None for one in (*self._fresh, *drafts)}) < 2
        return bool(self._fresh) and self._sound and alike and not repeated

    def follow(self, after: "Batch") -> None:
        """Take the place after a batch that has now been committed."""
        head = self._copy.catch_up()
        if after._sound and (head.epoch, head.seq) == after._reached:
            delay = max(head.now - self._now, 0) if any(one.known_at is None for one in self._fresh) else 0
            self._head, self._now = head, self._now + delay
            self._composer.settle(delay)
        else:
            self._sound = False

    def commit(self, sent: Sent | None = None, *, echo: bool = False) -> Presenter:
        if not self._fresh and not self._replaced:
            return _presenter(self._handle, self.drafts, self._records, self._head.now)
        overtaken = self._copy.behind or self._copy.state.seq != self._head.seq
        recent = time.monotonic() - self._asked < _RECENT_SECONDS and not overtaken
        head = self._head if recent and self._sound else None
        return self._handle.write(partial(self._write, sent, echo), head)

    def _write(self, sent: Sent | None, echo: bool, ledger: Ledger) -> Presenter:
        handle, head = self._handle, self._head
        self._attempts += 1
        embedding.require_match(handle.embedder, ledger.head.embedder)
        if ledger.locked:
            self._copy.catch_up_with(ledger)
        new, old, known = self._fresh, self._replaced, dict(self._records)
        retrying = self._attempts > 1
        moved = (ledger.head.epoch, ledger.head.seq) != (head.epoch or ledger.head.epoch, head.seq)
        if retrying or moved or not self._sound:
            new, old, found = sorted_out(handle, ledger, self._fresh, self._surplus, retrying=retrying)
            known |= found
            self._sound = False

        def write(mended: Sequence[EntityRecord]) -> list[Note]:
            composer = None if self._sound else Composer(handle, self._copy, mended, (note.id for note in old))
            notes = _composed(ledger, composer, new)
            if notes:
                ledger.changes["embedder"] = handle.embedder.name
                facts = [fact for note in notes for fact in note.facts]
                indexed = [features.indexed(note) for note in notes]
                known.update(ledger.append(indexed, facts, echo=echo, sent=sent))
            return notes

        if old:
            revising.revise(ledger, old, [], write)
        else:
            write([])
        self._reached = ledger.head.epoch, ledger.seq
        return _presenter(handle, self.drafts, known, ledger.head.now)


def _composed(ledger: Ledger, composer: Composer | None, drafts: Sequence[Draft]) -> list[Note]:
    notes: list[Note] = []
    for one in drafts:
        note = one.note
        note.known_at = ledger.stamp(one.known_at)
        if composer:
            composer.link(one)
        for statement in note.statements():
            statement.known_at = note.known_at
        note.facts = list(reconciled(ledger, note, one.denials, notes))
        ledger.number(note, *note.statements())
        notes.append(note)
    return notes


def _embedding(handle: Handle, drafts: Sequence[Draft]) -> list[_Vectors]:
    texts = (features.searched_text(d.note.text, d.note.title, d.note.speaker) for d in drafts)
    submit = partial(workers.submit, workers.pool(bulk=True)) if len(drafts) > _EMBEDDED_AT_A_TIME else workers.started
    return [submit(embedding.quantised, handle.embedder, chunk) for chunk in batches.chunks(texts, _EMBEDDED_AT_A_TIME)]


def _run_models(composer: Composer, drafts: Sequence[Draft], jobs: Sequence[_Vectors], now: int) -> None:
    for number, one in enumerate(drafts, 1):
        one.note.known_at = now + number if one.known_at is None else one.known_at
    try:
        composer.extract(drafts)
        for one, vector in zip(drafts, (vector for job in jobs for vector in job.result()), strict=True):
            one.note.vector = vector.tobytes()
    finally:
        for job in jobs:
            job.cancel()


def sorted_out(
    handle: Handle, archive: Archive, drafts: Sequence[Draft], surplus: Sequence[str], *, retrying: bool = False
) -> tuple[list[Draft], list[Note], dict[str, EntityRecord]]:
    """The drafts that are not stored yet, the notes that must go first, and the entities of the others."""
    ids = [one.note.id for one in drafts if one.chosen_id or retrying]
    if not ids and not surplus:
        return list(drafts), [], {}
    answer = archive.notes([*ids, *surplus], ids)
    stored = {note.id: note for note in answer.notes}
    if documents := {note.document for note in answer.notes}.intersection(ids):
        raise ConflictError(f"the id {documents.pop()!r} is a document's: choose another, or forget it first")
    fresh, replaced = [], [stored[id] for id in surplus if id in stored]
    for one in drafts:
        old = stored.get(one.note.id)
        if old and same_content(old, one.note) and not _corrects(one, old):
            one.note = old
            continue
        if old and not one.replace:
            raise taken(old.id)
        fresh.append(one)
        replaced += [old] if old else []
    if hidden := [note for note in replaced if not handle.grant.covers(note.scope)]:
        raise taken(hidden[0].id)
    return fresh, replaced, answer.entities


def _corrects(one: Draft, old: Note) -> bool:
    """Whether a replacement with the same text gives it another time or names other entities."""
    mentioned = {mention.source for mention in old.mentions}
    differs = one.known_at not in (None, old.known_at) or any(ref not in mentioned for ref, _ in one.entities)
    return one.replace and (differs or one.rewrite)


def _presenter(handle: Handle, drafts: Sequence[Draft], records: dict[str, EntityRecord], now: int) -> Presenter:
    return Presenter(handle.space, handle.reader(max(now, *(one.note.known_at for one in drafts))), records)
