"""Reads of memories, other than by recall."""

from graphmem import models
from graphmem.domain import inputs
from graphmem.domain import where as conditions
from graphmem.errors import InvalidInputError, NotFoundError
from graphmem.read import lookup
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads
from graphmem.repository.sizes import memory_batches

_AT_A_TIME = 2000


def by_id(reads: Reads, id: object) -> models.StoredMemory:
    id = inputs.checked_memory_id(id)
    found = ReadResult(reads, reads.memories([id]))
    if not found.answer.memories:
        raise NotFoundError(f"no memory {id!r} is known to this reader at this time; get_memories() lists them")
    return found.memory(found.answer.memories[0])


def matching(reads: Reads, where: object, page: slice, newest_first: bool) -> list[models.StoredMemory]:
    listed = reads.listed(conditions.checked(where, reads.visibility.zone), page, _order(newest_first))
    return _loaded(reads, [one.id for one in listed])


def mentioning(reads: Reads, entity: object, page: slice, newest_first: bool) -> list[models.StoredMemory]:
    id = lookup.entity_id(reads, entity)
    ids = reads.memory_ids_of(id, page, _order(newest_first))
    if not ids:
        ReadResult(reads, reads.entities([id])).require(id, entity)
    return _loaded(reads, ids)


def _order(newest_first: object) -> int:
    if not isinstance(newest_first, bool):
        raise InvalidInputError(f"newest_first must be True or False, not {newest_first!r}")
    return -1 if newest_first else 1


def _loaded(reads: Reads, ids: list[str]) -> list[models.StoredMemory]:
    memories: list[models.StoredMemory] = []
    for batch in memory_batches(reads.run, reads.space, ids, _AT_A_TIME):
        found = ReadResult(reads, reads.memories(batch))
        records = {memory.id: memory for memory in found.answer.memories}
        memories += (found.memory(records[id]) for id in batch if id in records)
    return memories
