"""Finding the entity that an `entity` argument means."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphmem import models
from graphmem.domain import identity
from graphmem.domain.identity import EntityRef, Space, normalise
from graphmem.domain.name_uses import KnownEntity
from graphmem.domain.scopes import Reader, audience
from graphmem.errors import AmbiguousNameError, InvalidInputError, NotFoundError
from graphmem.index.directory import by_name, is_provisional
from graphmem.repository.reads import Reads

EntityArgument = str | tuple[str, str] | Sequence[str] | models.Entity | Mapping[str, Any]

_MOST_LISTED = 10
_NEAR = 65


class SpelledEntity(NamedTuple):
    """An entity, and how a write should spell it."""

    ref: EntityRef
    name: str


class _Wanted(NamedTuple):
    pair: SpelledEntity | None = None
    id: str | None = None
    name: str | None = None


def _wanted(space: Space, argument: object) -> _Wanted:
    if isinstance(argument, str):
        name = identity.checked_name(argument, "entity")
        return _Wanted(id=name if identity.ID.fullmatch(name) else None, name=name)
    if isinstance(argument, models.Entity | Mapping) and "id" in argument:
        return _Wanted(id=identity.checked_name(argument["id"], "entity id"))
    if isinstance(argument, Mapping) and {"type", "name"} <= argument.keys():
        argument = argument["type"], argument["name"]
    if not isinstance(argument, tuple | list) or len(argument) != 2:
        raise InvalidInputError(
            f"an entity is a (type, name) pair, an entity, an id or a name, not {str(argument)[:80]}"
        )
    name = identity.checked_name(argument[1])
    return _Wanted(pair=SpelledEntity(identity.ref(space, identity.entity_type(argument[0]), name), name))


def entity_id(reads: Reads, argument: object) -> str:
    """The id to read. Only a bare name is looked up here: the read itself shows whether an id is visible."""
    wanted = _wanted(reads.space, argument)
    if wanted.pair:
        return wanted.pair.ref.id
    return wanted.id if wanted.id and not wanted.name else _look_up(reads, [wanted], None)[0].ref.id


def for_write(reads: Reads, arguments: Sequence[object], scope: str, known_at: int | None) -> list[SpelledEntity]:
    """The entities that a write names. An alias counts only if everyone who can see the write can see it."""
    wanted = [_wanted(reads.space, argument) for argument in arguments]
    unknown = [one for one in wanted if not one.pair]
    found = iter(_look_up(reads, unknown, (scope, known_at)) if unknown else ())
    return [one.pair or next(found) for one in wanted]


def missing(argument: object, near: Sequence[KnownEntity] = ()) -> NotFoundError:
    if isinstance(argument, models.Entity):
        argument = argument.type, argument.name
    way_out = "a write with a (type, name) pair adds one"
    return NotFoundError(
        f"no entity {argument!r} is known to this reader at this time; "
        + (f"the nearest are {_listed(near)}, and {way_out}" if near else way_out)
    )


def _listed(entities: Sequence[KnownEntity]) -> str:
    return ", ".join(repr((known.ref.type, known.name)) for known in entities[:_MOST_LISTED])


def _nearest(reads: Reads, name: str) -> list[KnownEntity]:
    from rapidfuzz import fuzz

    key = normalise(name)
    answer = reads.resembling(key)
    reader = Reader((reads.visibility.grant,), answer.as_of)
    likeness = {record.ref: fuzz.WRatio(key, record.ref.key) for record in answer.entities.values()}
    close = (answer.entities[ref.id].seen_by(reader) for ref, score in likeness.items() if score >= _NEAR)
    return sorted(filter(None, close), key=lambda known: (-likeness[known.ref], by_name(known)))


def _look_up(reads: Reads, wanted: Sequence[_Wanted], write: tuple[str, int | None] | None) -> list[SpelledEntity]:
    answer = reads.entities((w.id for w in wanted if w.id), (normalise(w.name) for w in wanted if w.name))
    reader = Reader((reads.visibility.grant,), answer.as_of)
    trusting = reader
    if write:
        readers = audience(write[0], answer.as_of if write[1] is None else min(write[1], answer.as_of))
        trusting = Reader((*readers.grants, *reader.grants), readers.as_of)
    seen = [(record.seen_by(reader), record.seen_by(trusting)) for record in answer.entities.values()]
    visible = [(known, shared) for known, shared in seen if known]
    return [_pick(reads, one, visible) for one in wanted]


def _pick(reads: Reads, wanted: _Wanted, visible: Sequence[tuple[KnownEntity, KnownEntity | None]]) -> SpelledEntity:
    """`visible` has each entity as the caller knows it, and as all of a write's readers do, if they do."""
    key = normalise(wanted.name or "")
    fits = [pair for pair in visible if pair[0].ref.id == wanted.id] or [
        (known, shared)
        for known, shared in visible
        if known.ref.key == key or (shared and key in map(normalise, shared.aliases))
    ]
    fits = [pair for pair in fits if not is_provisional(pair[0])] or fits
    if not fits:
        raise missing(wanted.name or wanted.id, _nearest(reads, wanted.name) if wanted.name else ())
    if len(fits) > 1:
        listed = _listed(sorted((known for known, _ in fits), key=by_name))
        raise AmbiguousNameError(f"{wanted.name!r} fits {len(fits)} entities; name one as a pair: {listed}")
    known, shared = fits[0]
    if shared:
        return SpelledEntity(known.ref, shared.name)
    return SpelledEntity(known.ref, wanted.name if wanted.name and known.ref.key == key else known.name)
