"""What a `Memory` is bound to: a space, what it may see and write, and its models."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo
from typing import TypeVar

from graphmem import repository
from graphmem.domain import identity, scopes, times
from graphmem.domain.identity import Space
from graphmem.domain.scopes import Grant, Reader
from graphmem.domain.where import EVERY, Where
from graphmem.embedding import Embedder
from graphmem.errors import ScopeError
from graphmem.extraction.protocol import Extractor
from graphmem.index.index_view import IndexView
from graphmem.index.space_index import CachedIndex, cached_index
from graphmem.repository.changes import Head
from graphmem.repository.connection import Connection
from graphmem.repository.reads import Reads, Visibility
from graphmem.repository.unfiltered_reads import UnfilteredReads
from graphmem.repository.writes import Writer, appending, locked

_T = TypeVar("_T")


@dataclass(frozen=True)
class Handle:
    target: repository.Target
    space: Space
    grant: Grant
    origin: Grant
    """The grant of the handle that this is a view of."""
    default: Grant
    """The grant that decides the scope of writes that name none."""
    as_of: int | None
    strict: bool
    extractor: Extractor | None
    embedder: Embedder
    depth: int
    graph_retrieval: bool
    speaker: str | None
    zone: tzinfo
    read_only: bool = False
    confined: bool = False
    """Whether its writes may name only scopes that `origin` holds."""

    @property
    def connection(self) -> Connection:
        """The database, which is first reached, and its schema checked, when it is first needed."""
        return repository.ready(repository.connect(self.target))

    def known_by(self, as_of: object) -> int | None:
        """The earlier of `as_of` and this view's own, which is the latest that it can see."""
        moments = (times.instant(as_of, "as_of", self.zone), self.as_of)
        return min((moment for moment in moments if moment is not None), default=None)

    def reads(self, as_of: object = None, valid_at: object = None) -> Reads:
        """The reads of this handle at those times."""
        visibility = Visibility(
            self.grant, self.known_by(as_of), times.instant(valid_at, "valid_at", self.zone), self.zone
        )
        return Reads(self.connection.read, self.space, visibility)

    def reads_of_all_time(self) -> Reads:
        """Reads that also see what is dated in the future, and memories that have expired."""
        return Reads(self.connection.read, self.space, Visibility(self.grant, times.NEVER, None, self.zone))

    def view(self, reads: Reads) -> IndexView:
        """The search index as those reads see it, with every write that has returned."""
        cached = self.cached_index()
        return self.view_on(cached, cached.catch_up(), reads)

    def view_on(self, cached: CachedIndex, head: Head, reads: Reads, where: Where = EVERY) -> IndexView:
        """`view`, for a caller who has brought the index up to `head`. Fetched again, it might have been evicted."""
        as_of, valid_at = reads.visibility.as_of, reads.visibility.valid_at
        as_of = head.now if as_of is None else as_of
        expired_by = times.DAWN if as_of == times.NEVER else as_of if valid_at is None else valid_at
        passed = [one.seq for one in reads.at(as_of).listed(where)] if where.comparisons else None
        return IndexView(cached, self.reader(as_of), expired_by, where, passed)

    def stamp(self, own: object, default: int | None) -> tuple[int | None, str | None]:
        """The `known_at` of a row, given its own and the call's, and the zone to store with it."""
        known_at = default if own is None else times.stamp(own, self.zone)
        if isinstance(known_at, times.Instant):
            return int(known_at), known_at.zone
        return known_at, times.zone_name(self.zone)

    def speaker_or(self, given: str | None) -> str | None:
        """The speaker that a call names, or else this handle's."""
        return self.speaker if given is None else identity.checked_name(given, "speaker")

    def reader(self, as_of: int) -> Reader:
        return Reader((self.grant,), as_of)

    def cached_index(self) -> CachedIndex:
        return cached_index(self.connection, self.space)

    def unfiltered(self) -> UnfilteredReads:
        return UnfilteredReads(self.connection.read, self.space)

    def write_scope(self, scope: object) -> str:
        """The stored scope of a write that was given this `scope` argument."""
        self.require_writable()
        return self.default.default_scope() if scope is None else self.permitted(scopes.encode(scope))

    def permitted(self, scope: str) -> str:
        """That stored scope, if this handle may write to it."""
        if self.confined and not all(self.origin.holds(path) for one in scopes.alternatives(scope) for path in one):
            raise ScopeError(f"cannot write to {scopes.decode(scope)!r}: this writer does not hold all of that scope")
        return scope

    def default_scope(self, scope: object) -> Callable[[], str]:
        """A function giving the scope of rows that name none. For a wildcard handle, only calling it raises."""
        self.require_writable()
        if scope is None and self.default.prefixes:
            return self.default.default_scope
        stored = self.write_scope(scope)
        return lambda: stored

    def require_writable(self) -> None:
        if self.read_only:
            raise ScopeError("this view or token is read-only, as is any with as_of; write through another")

    def write(self, work: Callable[[Writer], _T], head: Head | None = None) -> _T:
        """Run `work` in a transaction. If it only adds statements, a `head` read just now lets one query do it."""
        self.require_writable()
        if head:
            result = appending(self.connection, self.space, work, head)
        else:
            result = locked(self.connection, self.space, work)
        self.cached_index().behind = True
        return result
