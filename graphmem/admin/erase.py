"""Erasing a space, a batch at a time."""

from contextlib import suppress

from graphmem import progress
from graphmem.domain.identity import Space
from graphmem.errors import NotFoundError
from graphmem.repository import admin
from graphmem.repository.admin import LockedSpace
from graphmem.repository.connection import Connection

BATCH = 2500
_ERASING = "erasing"


def erase(connection: Connection, space: Space) -> None:
    # The space is gone if another process got there first, or if the last batch is retried after its commit.
    with progress.bar("Erasing"), suppress(NotFoundError):
        while admin.held(connection, space, _erase_some):
            pass


def _erase_some(held: LockedSpace) -> bool:
    """Erase a batch, and say whether there may be more. Writers are refused until the space has gone."""
    if more := held.erase_some(BATCH):
        held.record(restoring=_ERASING, restored=None)
    return more
