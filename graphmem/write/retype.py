"""Moving the mentions of an entity whose type was a guess to the entity of that name whose type is sure.

A mention moves as it does in a `relink`, from when all of its readers can see the sure type, and never if some cannot.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from graphmem.domain import scopes
from graphmem.domain.name_uses import SURE, Basis, EntityRecord, may_be_mistaken
from graphmem.domain.statements import MentionStatement
from graphmem.domain.times import NEVER
from graphmem.handle import Handle
from graphmem.repository.changes import Head
from graphmem.repository.writes import Writer
from graphmem.write import redirect, revise

_T = TypeVar("_T")


def written(handle: Handle, work: Callable[[Writer], _T], head: Head | None = None) -> _T:
    """Make a write, and then move the mentions of any guessed entity whose real type it has shown."""
    result, writer = handle.write(lambda writer: (work(writer), writer), head)
    pairs = {(a.ref, b.ref): (a, b) for pair in writer.namesakes for a, b in (pair, pair[::-1])}
    for _, (guess, sure) in sorted(pairs.items()):
        if _may_yield(guess, sure, writer.head.seq):
            handle.write(partial(_move, guess.ref.id, sure.ref.id, writer.head.seq))
    return result


def _may_yield(guess: EntityRecord, sure: EntityRecord, since: int) -> bool:
    guesses = [use.seq for use in guess.name_uses if use.basis == Basis.GUESSED]
    readings = [use.seq for use in sure.name_uses if use.basis in SURE]
    return bool(guesses and readings) and max(guesses + readings) > since and may_be_mistaken(guess.ref, sure.ref.type)


def _move(guess_id: str, sure_id: str, since: int, writer: Writer) -> None:
    records = writer.entities([guess_id, sure_id])
    if len(records) < 2:
        return
    guess, sure = records[guess_id], records[sure_id]
    mentioned = writer.touching([guess_id]).mentioned_in
    found = ((mention.seq, _when(mention, guess, sure, since)) for _, mention in mentioned)
    moments = {seq: moment for seq, moment in found if moment is not None}
    ids = {id for id, mention in mentioned if mention.seq in moments}
    old = sorted(writer.memories(ids, vectors=True).memories, key=lambda memory: memory.seq)
    new = []
    for memory in old:
        for wrong in [mention for mention in memory.mentions if mention.seq in moments]:
            memory = redirect.redirected(
                writer, memory, wrong, replace(wrong, source=sure.ref, known_at=moments[wrong.seq], retyped=True)
            )
        new.append(memory)
    revise.revise(writer, old, new)


def _when(mention: MentionStatement, guess: EntityRecord, sure: EntityRecord, since: int) -> int | None:
    """The time from which the mention belongs to the sure entity, if there is one.

    Either the mention or the sure type must be new, after `since`, or a hidden write could move what others see.
    """
    for use in sorted(sure.name_uses):
        readers = scopes.audience(mention.scope, max(use.known_at, mention.known_at))
        new = use.basis in SURE and max(use.seq, mention.seq) > since
        if new and readers.sees(use.known_at, use.scope, use.retracted_at):
            known = guess.seen_by(readers)
            standing = readers.as_of < (NEVER if mention.retracted_at is None else mention.retracted_at)
            return readers.as_of if standing and known and known.guessed else None
    return None
