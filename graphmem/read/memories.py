"""Reads of memories, other than by recall."""

from graphmem import models
from graphmem.domain import inputs
from graphmem.errors import NotFoundError
from graphmem.index import features
from graphmem.read import lookup
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_AT_A_TIME = 2000


def by_id(reads: Reads, id: object) -> models.StoredMemory:
    id = inputs.checked_memory_id(id)
    found = ReadResult(reads, reads.memories([id]))
    if not found.answer.memories:
        raise NotFoundError(f"no memory {id!r} is known to this reader at this time; get_memories() lists them")
    return found.memory(found.answer.memories[0])


def matching(reads: Reads, where: object, page: slice) -> list[models.StoredMemory]:
    return _loaded(reads, reads.memory_ids(tags(where), page))


def mentioning(reads: Reads, entity: object, page: slice) -> list[models.StoredMemory]:
    id = lookup.entity_id(reads, entity)
    ids = reads.memory_ids_of(id, page)
    if not ids:
        ReadResult(reads, reads.entities([id])).require(id, entity)
    return _loaded(reads, ids)


def tags(where: object) -> list[str]:
    return [] if where is None else features.tags(inputs.checked_object(where, "where"))


def _loaded(reads: Reads, ids: list[str]) -> list[models.StoredMemory]:
    memories: list[models.StoredMemory] = []
    for start in range(0, len(ids), _AT_A_TIME):
        found = ReadResult(reads, reads.memories(ids[start : start + _AT_A_TIME]))
        records = sorted(found.answer.memories, key=lambda memory: (memory.known_at, memory.seq))
        memories += map(found.memory, records)
    return memories
