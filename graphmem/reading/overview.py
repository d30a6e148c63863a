"""The most connected entities, and what joins them."""

from graphmem import models
from graphmem.handle import Handle
from graphmem.repository.reads import Reads


def overview(handle: Handle, reads: Reads, around: object, limit: int) -> models.Overview:
    raise NotImplementedError
