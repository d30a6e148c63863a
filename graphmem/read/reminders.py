"""Turns that are worded like an allergy or a standing instruction, but from which not all was read.

The extractor prefers a missing fact to a wrong one. For these two kinds a miss does harm, and the question that needs
them seldom has their words, so the turn itself is quoted.
"""

import re
from collections.abc import Iterable

import numpy as np

from graphmem.domain.statements import AttributeStatement, MemoryRecord, Statement
from graphmem.index import manner
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.read import standing
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_KINDS = {"allergic": manner.WARNS, "instruction": manner.INSTRUCTS}
_LIST = re.compile(r",|\b(?:and|or|too|also|same)\b", re.IGNORECASE)
_MOST_LOOKED_AT = 30
_MOST_OF_A_KIND = 3


def unread(reads: Reads, view: IndexView, speaker: str, found: ReadResult) -> list[MemoryRecord]:
    """The speaker's latest such turns, allergies first. What `found` has, or shows was read, is not fetched."""
    if reads.visibility.valid_at is not None:
        return []
    # Of a list of allergies the extractor may have read only some.
    own = [fact for period in found.current_attributes() if (fact := period.statements[0]).source.id == speaker]
    partly = {(fact.memory, "allergic") for fact in own if standing.is_allergy(fact)}
    read = _read(found.answer.statements) - partly
    turns = {kind: [id for id in _worded(view, speaker, bit) if (id, kind) not in read] for kind, bit in _KINDS.items()}
    records = {record.id: record for record in found.answer.memories}
    if missing := sorted({id for ids in turns.values() for id in ids} - records.keys()):
        answer = reads.memories(missing)
        records |= {record.id: record for record in answer.memories}
        read |= _read(answer.statements) - partly
    read |= {(id, kind) for id, kind in partly if id in records and not _LIST.search(records[id].text)}
    # A fact that was forgotten must not come back as a quotation.
    records = {id: record for id, record in records.items() if not record.forgotten}
    kept: list[str] = []
    for kind, ids in turns.items():
        kept += [id for id in ids if id in records and (id, kind) not in read][:_MOST_OF_A_KIND]
    return [records[id] for id in dict.fromkeys(kept)]


def candidates(view: IndexView, speaker: str) -> list[str]:
    """The latest of the turns that `unread` will look at, for a caller who can fetch them with others."""
    return [id for bit in _KINDS.values() for id in _worded(view, speaker, bit)[: 2 * _MOST_OF_A_KIND]]


def _worded(view: IndexView, speaker: str, bit: int) -> list[str]:
    rows = view.latest(np.flatnonzero((view.manners & bit > 0) & view.allowed), _MOST_LOOKED_AT)
    return [view.state.ids[row] for row in rows if view.mentioned_by(row).get(speaker) == SPEAKER]


def _read(statements: Iterable[Statement]) -> set[tuple[str | None, str]]:
    return {(fact.memory, standing.kind(fact)) for fact in statements if isinstance(fact, AttributeStatement)}
