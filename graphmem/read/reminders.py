"""Turns that are worded like an allergy or a standing instruction, but from which none was read.

The extractor prefers a missing fact to a wrong one. For these two kinds a miss does harm, and the question that needs
them seldom has their words, so the turn itself is quoted.
"""

from collections.abc import Iterable

import numpy as np

from graphmem import models
from graphmem.domain.statements import AttributeStatement, MemoryRecord, Statement
from graphmem.index import manner
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.read import context, standing
from graphmem.read.context import Quote
from graphmem.read.entities import ReadResult
from graphmem.read.presenter import text_fields
from graphmem.repository.reads import Reads

_KINDS = {"allergic": manner.WARNS, "instruction": manner.INSTRUCTS}
_MOST_LOOKED_AT = 30
_MOST_OF_A_KIND = 3


def unread(reads: Reads, view: IndexView, speaker: str, found: ReadResult) -> list[MemoryRecord]:
    """The speaker's latest such turns, allergies first. `found` spares fetching those that it shows were read."""
    if reads.visibility.valid_at is not None:
        return []
    read = _read(found.answer.statements)
    turns = {kind: [id for id in _worded(view, speaker, bit) if (id, kind) not in read] for kind, bit in _KINDS.items()}
    if not any(turns.values()):
        return []
    answer = reads.memories(sorted({id for ids in turns.values() for id in ids}))
    # A fact that was forgotten must not come back as a quotation.
    records = {record.id: record for record in answer.memories if not record.forgotten}
    read = _read(answer.statements)
    kept: list[str] = []
    for kind, ids in turns.items():
        kept += [id for id in ids if id in records and (id, kind) not in read][:_MOST_OF_A_KIND]
    return [records[id] for id in dict.fromkeys(kept)]


def quoted(turns: Iterable[MemoryRecord], found: ReadResult) -> list[Quote]:
    return [Quote(models.MemoryText(**text_fields(turn, found.zone)), context.label(turn.id) or "") for turn in turns]


def _worded(view: IndexView, speaker: str, bit: int) -> list[str]:
    rows = view.latest(np.flatnonzero((view.manners & bit > 0) & view.allowed), _MOST_LOOKED_AT)
    return [view.state.ids[row] for row in rows if view.mentioned_by(row).get(speaker) == SPEAKER]


def _read(statements: Iterable[Statement]) -> set[tuple[str | None, str]]:
    return {(fact.memory, standing.kind(fact)) for fact in statements if isinstance(fact, AttributeStatement)}
