"""Finding a space's entities by their names, in every scope and time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmem.domain import name_variants, words
from graphmem.domain.identity import EntityRef
from graphmem.domain.name_uses import Basis, EntityRecord, texts
from graphmem.index.arrays import Column, Postings
from graphmem.index.entity_numbers import EntityNumbers

_SEPARATOR = "\x1e"
_BYTES_AN_ENTITY = 220
"""About what Python takes for an entity's id and place, and round its record."""
_MENTIONED = Basis.MENTIONED.value
TITLED = "!"
"""The start of the key for a role's title."""
SHORT = "?"
"""The start of the key for the one word of a short name."""


def part_prefix(type: str) -> str:
    """The start of the keys for parts of names. With the type in it, no firm is looked for among all the Johns."""
    return f"~{type} "


def parts_of(name: str, type: str) -> list[str]:
    """The parts by which a name can be found, as they are looked for in running text."""
    return [words.phrase(anchor) for anchor in name_variants.anchors(name, type)]


def titles_of(role: str) -> list[str]:
    """What a role may be called for short, as "CEO of Acme" and "Acme's CEO" are "ceo"."""
    parts = words.phrase(role).split()
    return [" ".join(parts[:i]) for i, word in enumerate(parts) if i and word in ("of", "at", "for")] or parts[-1:]


def keys_of(type: str, entries: Iterable[str]) -> set[int]:
    """The keys under which an entity with these name uses is filed."""
    found = []
    for basis, text in texts(entries):
        found.append(words.phrase(text))
        if type == "ROLE":
            found += map(TITLED.__add__, titles_of(text))
        if basis != _MENTIONED and (parts := parts_of(text, type)):
            found += map(part_prefix(type).__add__, parts)
            if len(parts) == 1 and type == "PERSON":
                found.append(SHORT + parts[0])
    return set(words.keys(found))


class NameIndex:
    def __init__(self) -> None:
        self.places = EntityNumbers()
        self._records: list[str] = []
        """By place, each entity's type, key and name uses. It is empty for one that is only linked to, or is gone."""
        self._chars = 0
        self._serials = Column(np.int64)
        self._phrases = Column(np.uint32)
        self._locations = Column(np.bool_)
        self._keys = Postings()

    def put(self, rows: Sequence[Sequence[Any]]) -> None:
        """Add or replace entities, given as the change feed gives them."""
        _, serials, ids, types, names, _ = zip(*rows, strict=True)
        places = self.places.number(ids)
        added = len(self.places) - len(self._records)
        self._records += [""] * added
        keys: list[int] = []
        counts = []
        for place, (_, _, _, type, key, entries) in zip(places.tolist(), rows, strict=True):
            old = self._records[place]
            self._records[place] = _SEPARATOR.join((type, key, *entries))
            self._chars += len(self._records[place]) - len(old)
            filed = keys_of(type, entries) - keys_of(type, old.split(_SEPARATOR)[2:])
            keys += filed
            counts.append(len(filed))
        phrases = list(words.keys(map(words.phrase, names)))
        locations = [type == "LOCATION" for type in types]
        for column, values in ((self._serials, serials), (self._phrases, phrases), (self._locations, locations)):
            column.extend(np.zeros(added))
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
        for place, packed in enumerate(self._records.copy()):
            if packed and packed.startswith(start) and (not text or text in words.fold(packed)):
                yield _unpacked(self.places.id(place), packed)

    def are_locations(self, places: NDArray[np.intp]) -> NDArray[np.bool_]:
        known = self._locations.values
        return (places < len(known)) & known.take(places, mode="clip") if len(known) else places < 0

    def filed(self, keys: Sequence[int]) -> dict[int, Iterable[str]]:
        """For each place among `keys`, the ids of entities that are or once were filed under that key."""
        asked, owners, _ = self._keys.gather(keys)
        found: dict[int, list[int]] = {}
        for i, owner in zip(asked.tolist(), owners.tolist(), strict=True):
            found.setdefault(i, []).append(owner)
        return {i: map(self.places.id, places) for i, places in found.items()}

    def shared_names(self, ids: Sequence[str]) -> dict[str, Iterable[str]]:
        """For those of the entities whose name others may go by, the ids of those others."""
        phrases = self._phrases.values
        known = [(id, place) for id in ids if (place := self.places.get(id)) is not None and place < len(phrases)]
        filed = self.filed(phrases[[place for _, place in known]].tolist())
        others = {known[i][0]: sorted(set(owners) - {known[i][0]}) for i, owners in sorted(filed.items())}
        return {id: found for id, found in others.items() if found}

    @property
    def nbytes(self) -> int:
        return self._chars + self._keys.nbytes + _BYTES_AN_ENTITY * len(self._records)


def _unpacked(id: str, packed: str) -> EntityRecord:
    type, key, *entries = packed.split(_SEPARATOR)
    return EntityRecord(EntityRef(id, type, key), entries)
