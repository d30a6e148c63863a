"""`where`: tests of a memory's thread, speaker, time and metadata."""

import json
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import tzinfo
from typing import Any, NamedTuple, Protocol

from graphmem.domain import inputs, times
from graphmem.domain.identity import digest, normalise
from graphmem.errors import InvalidInputError

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_OPERATORS = ("$eq", "$ne", "$in", "$contains", *_ORDERS)


class Tested(Protocol):
    """The parts of a memory that `where` reads."""

    @property
    def thread(self) -> str | None: ...
    @property
    def speaker(self) -> str | None: ...
    @property
    def metadata(self) -> str | None: ...


class TagTest(NamedTuple):
    """That a memory has one of these tags, or if not `wanted`, none of them."""

    tags: list[str]
    wanted: bool


class Spans(NamedTuple):
    """That `known_at` is in one of these spans, or if not `wanted`, in none of them."""

    spans: list[tuple[int, int]]
    wanted: bool


class Comparison(NamedTuple):
    key: str
    operator: str
    value: Any

    def holds(self, found: Any) -> bool:
        if self.operator in _ORDERS:
            alike = _is_number(found) if _is_number(self.value) else isinstance(found, str)
            return alike and _ORDERS[self.operator](found, self.value)
        if isinstance(found, list):
            return any(tag(self.key, item) in _equal(self.key, self.value) for item in found)
        return isinstance(found, str) and isinstance(self.value, str) and normalise(self.value) in normalise(found)


class Where(NamedTuple):
    """All of these must hold. Tags and times are indexed, but a comparison needs the values themselves."""

    choices: Sequence[TagTest] = ()
    known_at: Sequence[Spans] = ()
    comparisons: Sequence[Comparison] = ()

    def __bool__(self) -> bool:
        return any(self)

    def allows(self, memory: Tested, known_at: int) -> bool:
        own = set(tags_of(memory)) if self.choices else set()
        return (
            all(own.isdisjoint(tags) != wanted for tags, wanted in self.choices)
            and all(any(start <= known_at < end for start, end in spans) == wanted for spans, wanted in self.known_at)
            and self.compares(memory)
        )

    def compares(self, memory: Tested) -> bool:
        values = list(_values(memory)) if self.comparisons else []
        return all(any(key == test.key and test.holds(value) for key, value in values) for test in self.comparisons)


EVERY = Where()


def checked(given: object, zone: tzinfo) -> Where:
    """A caller's `where`. Times with no offset are in `zone`."""
    if given is None:
        return EVERY
    if not isinstance(given, Mapping):
        raise InvalidInputError(f"where must be a mapping of names to values, not {type(given).__name__}")
    rest = inputs.checked_object({key: test for key, test in given.items() if key != "known_at"}, "where")
    choices, comparisons = [], []
    for key, test in rest.items():
        for name, values in _operations(key, test):
            if name in _ORDERS and not (isinstance(values[0], str) or _is_number(values[0])):
                raise InvalidInputError(f"where: {name} on {key!r} takes a number or text")
            if name in (*_ORDERS, "$contains"):
                comparisons.append(Comparison(key, name, values[0]))
            else:
                choices.append(TagTest([tag for value in values for tag in _equal(key, value)], name != "$ne"))
    dated = _operations("known_at", given["known_at"]) if "known_at" in given else ()
    return Where(choices, [_spans(name, values, zone) for name, values in dated], comparisons)


def tag(key: str, value: Any) -> str:
    """A fingerprint of a key and its value. Tags are stored, so this never changes."""
    pair = key, normalise(value) if key == "speaker" and isinstance(value, str) else value
    return digest(json.dumps(pair, sort_keys=True), size=8)


def tags_of(memory: Tested) -> list[str]:
    found = [tag(key, value) for key, value in _values(memory)]
    own = bool(memory.thread) + bool(memory.speaker)
    return found[:own] + sorted(found[own:])


def _values(memory: Tested) -> Iterator[tuple[str, Any]]:
    yield from ((key, value) for key, value in (("thread", memory.thread), ("speaker", memory.speaker)) if value)
    yield from json.loads(memory.metadata or "{}").items()


def _operations(key: str, test: object) -> Iterator[tuple[str, Sequence[Any]]]:
    """Each operator, with its one value or those of `$in`."""
    if key in ("$and", "$or", "$not", *_OPERATORS):
        raise InvalidInputError(f"where takes names, all of which must match, not {key}: use $in for alternatives")
    if isinstance(test, list | tuple):
        raise InvalidInputError(
            f"where: {key!r} is given a list: write {{'$in': […]}} for any of those values, {{'$contains': …}} for a "
            "list that has one, or {'$eq': […]} for that very list"
        )
    for name, value in (test.items() or [(None, None)]) if isinstance(test, Mapping) else [("$eq", test)]:
        if name not in _OPERATORS:
            raise InvalidInputError(
                f"where: {key!r} is given a mapping whose keys must be among {' '.join(_OPERATORS)}; "
                "write {'$eq': {…}} to match a mapping"
            )
        values = value if name == "$in" else [value]
        if not isinstance(values, list | tuple):
            raise InvalidInputError(f"where: $in on {key!r} takes a list")
        yield name, values


def _equal(key: str, value: Any) -> list[str]:
    """The tags of the values that equal this one: 2 is 2.0, and as a thread also "2"."""
    same = [value]
    if _is_number(value) and abs(value) < 2**53 and value == int(value):
        same = [int(value), float(value), *([str(value)] if key == "thread" else [])]
    return [tag(key, one) for one in same]


def _spans(name: str, values: Sequence[Any], zone: tzinfo) -> Spans:
    if name == "$contains":
        raise InvalidInputError("where: $contains is for lists and text; for a time in a period, use $eq")
    spans = [times.span(value, "where: known_at", zone) for value in values]
    if name in _ORDERS:
        edge = spans[0][name in ("$gt", "$lte")]
        spans = [(edge, times.NEVER) if name.startswith("$g") else (times.DAWN, edge)]
    return Spans(spans, name != "$ne")


def _is_number(value: object) -> bool:
    return type(value) in (int, float)
