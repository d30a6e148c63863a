"""What a `Memory` is bound to: a space, what it may see and write, and its models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from graphmem import scopes, times
from graphmem.embedding import Embedder
from graphmem.errors import ScopeError
from graphmem.extraction.protocol import Extractor
from graphmem.names import Space
from graphmem.repository.archive import Archive
from graphmem.repository.changes import Head
from graphmem.repository.connection import Connection
from graphmem.repository.ledger import Ledger, appending, locked
from graphmem.repository.reads import Reads, Sight
from graphmem.scopes import Grant, Reader
from graphmem.search.lens import Lens
from graphmem.search.state import Copy, copy_of

_T = TypeVar("_T")


@dataclass(frozen=True)
class Handle:
    connection: Connection
    space: Space
    grant: Grant
    origin: Grant
    """The grant of the handle that this is a view of, which decides the scope of writes that name none."""
    as_of: int | None
    strict: bool
    extractor: Extractor | None
    embedder: Embedder
    depth: int
    graph_retrieval: bool

    def reads(self, as_of: object = None, valid_at: object = None) -> Reads:
        """The reads of this handle at those times. A view's own `as_of` is the latest that it can see."""
        moments = [moment for moment in (times.instant(as_of, "as_of"), self.as_of) if moment is not None]
        sight = Sight(self.grant, min(moments, default=None), times.instant(valid_at, "valid_at"))
        return Reads(self.connection.read, self.space, sight)

    def reads_of_all_time(self) -> Reads:
        return Reads(self.connection.read, self.space, Sight(self.grant, times.NEVER))

    def lens(self, reads: Reads) -> Lens:
        """The search state as those reads see it, with every write that has returned."""
        copy = self.copy()
        return self.lens_on(copy, copy.catch_up(), reads)

    def lens_on(self, copy: Copy, head: Head, reads: Reads) -> Lens:
        """The same for a copy that stands at `head`. Asking for the copy again could give a new, empty one."""
        return Lens(copy, self.reader(head.now if reads.sight.as_of is None else reads.sight.as_of))

    def reader(self, as_of: int) -> Reader:
        return Reader((self.grant,), as_of)

    def copy(self) -> Copy:
        return copy_of(self.connection, self.space)

    def archive(self) -> Archive:
        return Archive(self.connection.read, self.space)

    def write_scope(self, scope: object) -> str:
        """The stored scope of a write that was given this `scope` argument."""
        self.require_writable()
        return self.origin.default_scope() if scope is None else scopes.encode(scope)

    def default_scope(self, scope: object) -> Callable[[], str]:
        """`write_scope` for rows, which a wildcard handle may write as long as each names its own."""
        self.require_writable()
        if scope is None and self.origin.prefixes:
            return self.origin.default_scope
        stored = self.write_scope(scope)
        return lambda: stored

    def require_writable(self) -> None:
        if self.as_of is not None:
            raise ScopeError("a view with as_of is read-only; write through the handle that it was made from")

    def write(self, work: Callable[[Ledger], _T], head: Head | None = None) -> _T:
        """Work that only appends can give a `head` that was read just now, which usually saves round trips."""
        self.require_writable()

        def recorded(ledger: Ledger) -> tuple[_T, Ledger]:
            return work(ledger), ledger

        if head:
            result, ledger = appending(self.connection, self.space, recorded, head)
        else:
            result, ledger = locked(self.connection, self.space, recorded)
        self.copy().wrote(ledger)
        return result
