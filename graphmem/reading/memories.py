"""Reads of memories, other than by recall."""

from graphmem import models, rows
from graphmem.errors import NotFoundError
from graphmem.reading import resolving
from graphmem.reading.entities import Found
from graphmem.repository.reads import Reads
from graphmem.search import features

_AT_A_TIME = 2000


def by_id(reads: Reads, id: object) -> models.StoredMemory:
    id = rows.checked_id(id)
    found = Found(reads, reads.memories([id]))
    if not found.answer.notes:
        raise NotFoundError(f"no memory {id!r} is known to this reader at this time; get_memories() lists them")
    return found.memory(found.answer.notes[0])


def matching(reads: Reads, where: object, page: slice) -> list[models.StoredMemory]:
    return _loaded(reads, reads.memory_ids(tags(where), page))


def mentioning(reads: Reads, entity: object, page: slice) -> list[models.StoredMemory]:
    id = resolving.entity_id(reads, entity)
    ids = reads.memory_ids_of(id, page)
    if not ids:
        Found(reads, reads.entities([id])).require(id, entity)
    return _loaded(reads, ids)


def tags(where: object) -> list[str]:
    return [] if where is None else features.tags(rows.checked_object(where, "where"))


def _loaded(reads: Reads, ids: list[str]) -> list[models.StoredMemory]:
    memories: list[models.StoredMemory] = []
    for start in range(0, len(ids), _AT_A_TIME):
        found = Found(reads, reads.memories(ids[start : start + _AT_A_TIME]))
        notes = sorted(found.answer.notes, key=lambda note: (note.known_at, note.seq))
        memories += map(found.memory, notes)
    return memories
