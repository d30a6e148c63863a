"""Turning a record, with keys as people write them, into rows."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from rapidfuzz.distance import OSA

from graphmem.domain import inputs
from graphmem.domain.inputs import AttributeRow, EntityRow, FactRow, MemoryRow
from graphmem.errors import InvalidInputError

Kind = type[MemoryRow | FactRow]

# In a file, `facts` is an ordinary name for a column.
_FIELDS = {kind: frozenset(kind.model_fields) - {"facts"} for kind in inputs.KINDS.values()}
_REQUIRED = {
    kind: frozenset(key for key, field in kind.model_fields.items() if field.is_required()) for kind in _FIELDS
}
KNOWN: frozenset[str] = frozenset().union(*_FIELDS.values())

_JOINED = {key.replace("_", ""): key for key in KNOWN}
_BREAK = re.compile(r"[\s_-]+|(?<=[a-z]{2})(?=[A-Z])")
_MISTAKES = {
    "alias": "aliases",
    "known": "known_at",
    "known_on": "known_at",
    "valid_since": "valid_from",
    "valid_to": "valid_until",
    "valid_till": "valid_until",
}
# One letter away from a key, but ordinary names for a column.
_ORDINARY = frozenset({"score", "slope", "share", "shares", "shard", "threat", "tile", "test", "next", "game"})


@contextmanager
def at(place: str) -> Iterator[None]:
    """Have an error in the input say where it is."""
    try:
        yield
    except InvalidInputError as error:
        raise InvalidInputError(f"{place}: {error}") from None


@lru_cache(maxsize=4096)
def canonical(key: str) -> str:
    """The one spelling of a key: "Known At", "knownAt" and "KNOWN_AT" are all `known_at`."""
    spelt = _BREAK.sub("_", key.strip().strip("\ufeff")).lower()
    return _JOINED.get(spelt.replace("_", "").rstrip(":*"), spelt)


def complete(keys: Collection[str]) -> list[Kind]:
    """The kinds of row that these canonical keys are enough for."""
    return [kind for kind, required in _REQUIRED.items() if required.issubset(keys)]


def refuse_repeats(keys: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for key in keys:
        if canonical(key) in seen:
            raise InvalidInputError(f"{seen[canonical(key)]!r} and {key!r} are the same key; rename one")
        seen[canonical(key)] = key


def refuse_near_misses(extras: Iterable[str], wanted: frozenset[str]) -> None:
    """A misspelt key must not pass as an extra one: a row whose `scope` went unread would be public."""
    for extra in extras:
        if meant := _resembled(extra, wanted):
            raise InvalidInputError(
                f"unknown key {extra!r} looks like `{meant}`; correct it, or give it a clearly different name"
            )


@lru_cache(maxsize=4096)
def _resembled(extra: str, wanted: frozenset[str]) -> str | None:
    if extra in _ORDINARY or extra in KNOWN:
        return None
    if _MISTAKES.get(extra) in wanted:
        return _MISTAKES[extra]
    letters = "".join(filter(str.isalpha, extra))
    for key in sorted(wanted):
        if len(key) > 3 and OSA.distance(letters, key.replace("_", "")) <= (2 if "_" in key else 1):
            return key
    return None


def rows_of(record: object) -> list[MemoryRow | FactRow]:
    """The row that a record describes, followed by any attributes that its extra keys give."""
    if not isinstance(record, Mapping):
        return [inputs.recognised(record)]
    given = {canonical(key): value for key, value in record.items()}
    if len(given) < len(record):
        refuse_repeats(record)
    given = {key: value for key, value in given.items() if _says_something(key, value, given)}
    kind = _kind(given)
    if kind is None:
        refuse_near_misses(given, KNOWN.difference(given))
        return [inputs.recognised(given)]
    extras = {key: given.pop(key) for key in sorted(given) if key not in _FIELDS[kind]}
    if extras:
        refuse_near_misses(extras, _FIELDS[kind].difference(given) | {"scope"})
    if extras and kind is AttributeRow:
        raise InvalidInputError(f"an attribute has no place for {min(extras)!r}; remove it, or put it in `value`")
    if extras and kind is not EntityRow:
        holder = "metadata" if kind is MemoryRow else "properties"
        given[holder] = _merged(inputs.checked_object(given.get(holder, {}), holder), extras, holder)
    row = inputs.recognised(given)
    if not isinstance(row, EntityRow):
        return [row]
    about = {
        "entity": row.name,
        "entity_type": row.type,
        "known_at": row.known_at,
        "scope": given.get("scope"),
    }
    return [row, *(inputs.recognised({**about, "key": key, "value": value}) for key, value in extras.items())]


def _says_something(key: str, value: object, record: Mapping[str, object]) -> bool:
    """Blanks are how a file with several kinds of row leaves out the keys of the others."""
    if key == "value":
        return value not in (None, "") or bool(record.get("key"))
    if key == "scope":
        return value is not None
    if key in KNOWN:
        return value is not False and value not in (None, "", [], {})
    return value not in (None, "")


def _kind(record: Mapping[str, object]) -> Kind | None:
    kinds = complete(record)
    # `name` and `type` are common enough as extra keys to say nothing against another kind.
    if len([kind for kind in kinds if kind is not EntityRow]) > 1:
        first, second = (kind.__name__.removesuffix("Row").lower() for kind in kinds[:2])
        raise InvalidInputError(f"the row has the keys of two kinds, {first} and {second}; give each its own row")
    return kinds[0] if kinds else None


def _merged(held: dict[str, Any], extras: dict[str, Any], holder: str) -> dict[str, Any]:
    for key in held.keys() & extras.keys():
        if held[key] != extras[key]:
            raise InvalidInputError(f"{key!r} has one value in `{holder}` and another beside it")
    return held | extras
