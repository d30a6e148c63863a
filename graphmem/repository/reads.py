"""The reads of one space by one reader."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Any, NamedTuple

from graphmem.domain import limits
from graphmem.domain.identity import SYMMETRIC, Space
from graphmem.domain.scopes import Grant
from graphmem.domain.times import DAWN, NEVER
from graphmem.domain.where import Where
from graphmem.repository import edges
from graphmem.repository.connection import Rows, Run
from graphmem.repository.edges import Answer
from graphmem.repository.queries import query

ALL = 2**31 - 1
_WHOLE = slice(None)


class Visibility(NamedTuple):
    """Who is reading, and when. With no `as_of` it is the database's present, and `valid_at` follows it."""

    grant: Grant
    as_of: int | None = None
    valid_at: int | None = None
    zone: tzinfo = UTC


class Spoken(NamedTuple):
    text: str
    speaker: str | None
    document: str | None
    place: int | None
    known_at: int
    scope: str


class Listed(NamedTuple):
    """A memory in a listing. The last three are fetched only for `where` to compare, or if asked for."""

    id: str
    seq: int
    thread: str | None = None
    speaker: str | None = None
    metadata: str | None = None


class Reads:
    """Each method returns only statements that the visibility allows."""

    def __init__(self, run: Run, space: Space, visibility: Visibility) -> None:
        self.space = space
        self.visibility = visibility
        self.run = run
        self._base = {"space": space.id, "as_of": visibility.as_of, "valid_at": visibility.valid_at}

    def at(self, as_of: int) -> "Reads":
        """The same reader at a fixed time, so that several queries agree."""
        return Reads(self.run, self.space, self.visibility._replace(as_of=as_of))

    def _rows(self, text: str, **parameters: Any) -> Rows:
        return self.run(text, self._base | self.visibility.grant.parameters | parameters)

    def _answer(self, text: str, **parameters: Any) -> Answer:
        return edges.answer(self._rows(text, **parameters))

    def entities(self, ids: Iterable[str], keys: Iterable[str] = ()) -> Answer:
        """Entities by id, and those with a name or alias that normalises to one of `keys`."""
        return self._answer(query("entities"), ids=list(ids), keys=list(keys))

    def resembling(self, key: str) -> Answer:
        return self._answer(query("resembling"), key=key, word=max(key.split(), key=len))

    def attributes(self, id: str) -> Answer:
        return self._answer(query("attributes"), id=id)

    def all_attributes(self) -> Answer:
        return self._answer(query("all_attributes"))

    def facts(self, id: str, *, attributes: bool) -> Answer:
        return self._answer(query("facts"), id=id, attributes=attributes)

    def first_facts(self, id: str, most: int, *, attributes: bool) -> tuple[Answer, tuple[int, ...] | None]:
        """The earliest of an entity's `facts`. If there are more, also the sort key below which these are all."""
        rows = self._rows(query("first_facts"), id=id, most=most, attributes=attributes, dawn=DAWN)
        return edges.answer(rows), tuple(rows[0][4]) if rows and rows[0][4] else None

    def profile(self, id: str, types: Sequence[str], most: int, kinds: Mapping[str, Any]) -> tuple[Answer, int | None]:
        """The `most` latest current facts of each kind, and when the next future-dated statement takes effect."""
        rows = self._rows(query("profile", types=edges.relation_pattern(types)), id=id, most=most, **kinds)
        return edges.answer(rows), rows[0][4] if rows else None

    def neighborhood(self, id: str, depth: int, type: str | None = None) -> Answer:
        """The assertions that a walk of `depth` hops needs."""
        types = edges.type_pattern([edges.edge_type(type)]) if type else ""
        return self._answer(query("neighborhood", inner=max(depth - 1, 0), types=types), id=id)

    def chain(self, source: str, target: str) -> list[str]:
        """The entities along a shortest chain of relations, or none."""
        rows = self._rows(query("distance", longest=limits.PATH_LENGTH), source=source, target=target)
        return [source, *self._onward(source, target, rows[0][0])] if rows else []

    def _onward(self, source: str, target: str, length: int) -> list[str]:
        before, after = length // 2, length - length // 2
        if not before:
            return [target]
        rows = self._rows(query("midpoint", before=before, after=after), source=source, target=target)
        if not rows:
            return [target]
        return self._onward(source, rows[0][0], before) + self._onward(rows[0][0], target, after)

    def between(self, pairs: Iterable[tuple[str, str]]) -> Answer:
        return self._answer(query("between"), pairs=[list(pair) for pair in pairs])

    def memories(self, ids: Sequence[str]) -> Answer:
        return self._answer(query("memories"), ids=list(ids))

    def spoken(self, ids: Sequence[str]) -> dict[str, Spoken]:
        """Those memories' words by id, without the statements that `memories` also fetches."""
        rows = self._rows(query("spoken"), ids=list(ids)) if ids else ()
        return {id: Spoken(*rest) for row in rows for id, *rest in row[0]}

    def memory_ids_of(self, id: str, page: slice, order: int) -> list[str]:
        return self._page(query("memory_ids_of"), page, id=id, order=order)

    def listed(self, where: Where, page: slice = _WHOLE, order: int = 1, *, values: bool = False) -> list[Listed]:
        """The memories that pass `where`, oldest first, or newest first if `order` is -1."""
        rows = self._page(
            query("listed"),
            # Metadata is JSON, which Cypher cannot read, so comparisons are made here and the page is cut after them.
            _WHOLE if where.comparisons else page,
            choices=[choice._asdict() for choice in where.choices],
            times=[{"spans": list(map(list, spans)), "wanted": wanted} for spans, wanted in where.known_at],
            values=values or bool(where.comparisons),
            expired=self.visibility.as_of == NEVER,
            order=order,
        )
        found = [Listed(*row) for row in rows]
        return list(filter(where.compares, found))[page] if where.comparisons else found

    def _page(self, text: str, page: slice, **parameters: Any) -> list[Any]:
        start, stop, _ = page.indices(ALL)
        return list(self._rows(text, offset=start, limit=stop - start, **parameters)[0][0])

    def tally(self) -> dict[str, int]:
        """The number of current relations by type."""
        rows = self._rows(query("tally"), symmetric=list(SYMMETRIC))
        types = rows[0][0] if rows else []
        return dict(sorted((edges.relation_type(type), count) for type, count in types))

    def orphans(self, lost: Mapping[str, int]) -> int:
        """How many of these entities the reader would no longer see, if each lost the given number of statements."""
        rows = self._rows(query("orphans"), rows=[{"id": id, "lost": count} for id, count in lost.items()])
        return int(rows[0][0])
