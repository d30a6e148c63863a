"""Finding a space's entities by their names, in every scope and time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmem.domain import name_variants, words
from graphmem.domain.identity import EntityRef
from graphmem.domain.name_uses import Basis, EntityRecord, texts
from graphmem.index.arrays import Column, Postings, Texts
from graphmem.index.entity_numbers import EntityNumbers

_SEPARATOR = "\x1e"
_MENTIONED = Basis.MENTIONED.value
SHORT = "?"
"""The start of the key for the one word of a short name."""


def part_prefix(type: str) -> str:
    """The start of the keys for parts of names. With the type in it, no firm is looked for among all the Johns."""
    return f"~{type} "


def parts_of(name: str, type: str) -> list[str]:
    """The parts by which a name can be found, as they are looked for in running text."""
    return [words.phrase(anchor) for anchor in name_variants.anchors(name, type)]


def keys_of(type: str, entries: Iterable[str]) -> set[int]:
    """The keys under which an entity with these name uses is filed."""
    found = []
    for basis, text in texts(entries):
        found.append(words.phrase(text))
        if basis != _MENTIONED and (parts := parts_of(text, type)):
            found += map(part_prefix(type).__add__, parts)
            if len(parts) == 1 and type == "PERSON":
                found.append(SHORT + parts[0])
    return set(words.keys(found))


class NameIndex:
    def __init__(self) -> None:
        self.places = EntityNumbers()
        self._records = Texts()
        """By place, each entity's type, key and name uses. It is empty for one that is only linked to, or is gone."""
        self._serials = Column(np.int64)
        self._phrases = Column(np.uint32)
        self._locations = Column(np.bool_)
        self._keys = Postings()

    def put(self, rows: Sequence[Sequence[Any]]) -> None:
        """Add or replace entities, given as the change feed gives them."""
        _, serials, ids, types, names, _ = zip(*rows, strict=True)
        places, held = self.places.number(ids), len(self._records)
        added = [""] * (len(self.places) - held)
        keys: list[int] = []
        counts = []
        for place, (_, _, _, type, key, entries) in zip(places.tolist(), rows, strict=True):
            filed, packed = keys_of(type, entries), _SEPARATOR.join((type, key, *entries))
            if place < held:
                filed -= keys_of(type, self._records[place].split(_SEPARATOR)[2:])
                self._records[place] = packed
            else:
                added[place - held] = packed
            keys += filed
            counts.append(len(filed))
        self._records.extend(added)
        phrases = list(words.keys(map(words.phrase, names)))
        locations = [type == "LOCATION" for type in types]
        for column, values in ((self._serials, serials), (self._phrases, phrases), (self._locations, locations)):
            column.extend(np.zeros(len(added)))
            column.values[places] = values
        self._keys.add(keys, places.repeat(counts))

    def drop(self, serials: Sequence[int]) -> None:
        for place in np.flatnonzero(np.isin(self._serials.values, serials)).tolist():
            self._records[place] = ""

    def record(self, id: str) -> EntityRecord | None:
        place = self.places.get(id)
        if place is None or place >= len(self._records) or not (packed := self._records[place]):
            return None
        return _unpacked(id, packed)

    def records(self, type: str | None = None, text: str = "") -> Iterator[EntityRecord]:
        """The entities of a type that might have a name with this folded text in it."""
        start = f"{type}{_SEPARATOR}" if type else ""
        for place in range(len(self._records)):
            packed = self._records[place]
            if packed and packed.startswith(start) and (not text or text in words.fold(packed)):
                yield _unpacked(self.places.id(place), packed)

    def are_locations(self, places: NDArray[np.intp]) -> NDArray[np.bool_]:
        known = self._locations.values
        return (places < len(known)) & known.take(places, mode="clip") if len(known) else places < 0

    def filed(self, keys: Sequence[int]) -> dict[int, Iterable[str]]:
        """For each place among `keys`, the ids of entities that are or once were filed under that key."""
        return {i: map(self.places.id, owners) for i, owners in self._keys.rows(keys).items()}

    def shared_names(self, ids: Sequence[str]) -> dict[str, Iterable[str]]:
        """For those of the entities whose name others may go by, the ids of those others."""
        phrases = self._phrases.values
        known = {id: place for id in ids if (place := self.places.get(id)) is not None and place < len(phrases)}
        own, ids = np.array(list(known.values()), np.intp), list(known)
        asked, owners, _ = self._keys.gather(phrases[own])
        others = (owners != own[asked]).nonzero()
        found: dict[str, list[int]] = {}
        for i, owner in sorted(zip(asked[others].tolist(), owners[others].tolist(), strict=True)):
            found.setdefault(ids[i], []).append(owner)
        return {id: map(self.places.id, places) for id, places in found.items()}

    @property
    def nbytes(self) -> int:
        return self.places.nbytes + self._records.nbytes + self._keys.nbytes + 12 * len(self._records)


def _unpacked(id: str, packed: str) -> EntityRecord:
    type, key, *entries = packed.split(_SEPARATOR)
    return EntityRecord(EntityRef(id, type, key), entries)
