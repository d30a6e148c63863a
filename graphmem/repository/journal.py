"""What this process's latest writes added, so that a read which it has kept can be made again only in part."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graphmem.domain.identity import Space
from graphmem.domain.statements import Assertion, AttributeStatement, Fact
from graphmem.repository.connection import Connection

MOST_FACTS = 100
"""A larger write is not noted."""
_MOST_WRITES = 500

Point = tuple[str | None, int]
"""A space's epoch and counter, which together identify its contents."""


class Touch(NamedTuple):
    """That an entity has a new or newly ended relation of some `type`, or a new value of some `kind` of key."""

    entity: str
    type: str | None = None
    kind: str | None = None


class _Entry(NamedTuple):
    space: Space
    before: Point
    after: Point
    touches: frozenset[Touch]


_entries: WeakKeyDictionary[Connection, deque[_Entry]] = WeakKeyDictionary()


def note(connection: Connection, space: Space, before: Point, after: Point, facts: Iterable[Fact]) -> None:
    """Note a committed write that erased nothing, and added or ended just these facts."""
    touches: set[Touch] = set()
    for fact in facts:
        if isinstance(fact, AttributeStatement):
            touches.add(Touch(fact.source.id, kind=fact.key.partition(":")[0]))
        elif isinstance(fact, Assertion):
            touches.update(Touch(end.id, type=fact.type) for end in fact.ends())
    entries = _entries.setdefault(connection, deque(maxlen=_MOST_WRITES))
    entries.append(_Entry(space, before, after, frozenset(touches)))


def between(connection: Connection, space: Space, before: Point, after: Point) -> set[Touch] | None:
    """What the writes between two points touched, or None unless every one of them was noted."""
    touches: set[Touch] = set()
    for entry in reversed(_entries.get(connection, deque()).copy()):
        if after != before and (entry.space, entry.after) == (space, after):
            after = entry.before
            touches |= entry.touches
    return touches if after == before else None
