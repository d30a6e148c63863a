"""Finding a space's entities by their names, in every scope and time."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from graphmem import variants, words
from graphmem.names import Ref
from graphmem.namings import Basis, EntityRecord, texts
from graphmem.search.arrays import Column, Postings

_SEPARATOR = "\x1e"
ANCHOR, SHORT = "~", "?"
"""Prefixes for the keys of a name's parts, and for the one word of a short name."""


def keys_of(type: str, entries: Iterable[str]) -> set[int]:
    """The keys under which an entity with these namings is filed."""
    return {key for basis, text in texts(entries) for key in _keys(type, text, basis != Basis.MENTIONED)}


@lru_cache(maxsize=1 << 12)
def _keys(type: str, text: str, has_parts: bool) -> tuple[int, ...]:
    anchors = variants.anchors(text, type) if has_parts else ()
    found = [words.phrase(text), *[ANCHOR + anchor for anchor in anchors]]
    if type == "PERSON" and len(anchors) == 1:
        found.append(SHORT + anchors[0])
    return tuple(map(words.key, found))


class NameIndex:
    """Each entity has a place, which depends on hidden writes and so must never decide an order."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.places: dict[str, int] = {}
        self.nbytes = 0
        # One string an entity takes a fifth of the memory that its parts would.
        self._records: list[str] = []
        self._serials = Column(np.int64)
        self._phrases = Column(np.uint32)
        self._keys = Postings()

    def place(self, id: str) -> int:
        place = self.places.get(id)
        if place is None:
            self._records.append("")
            self.ids.append(id)
            place = self.places[id] = len(self.ids) - 1
        return place

    def put(self, rows: Sequence[Sequence[Any]]) -> None:
        """Add or replace entities, given as the change feed gives them."""
        keys: list[int] = []
        owners: list[int] = []
        places = [self.place(row[2]) for row in rows]
        for place, (_, _, _, type, key, entries) in zip(places, rows, strict=True):
            filed = keys_of(type, entries)
            if before := self._records[place]:
                filed -= keys_of(type, before.split(_SEPARATOR)[2:])
            self._records[place] = _SEPARATOR.join((type, key, *entries))
            self.nbytes += len(self._records[place]) - len(before) + (0 if before else 260)
            keys += filed
            owners += [place] * len(filed)
        self._keys.add(keys, owners)
        for column in (self._serials, self._phrases):
            column.extend(np.zeros(len(self.ids) - len(column.values)))
        self._serials.values[places] = [row[1] for row in rows]
        self._phrases.values[places] = [words.key(words.phrase(row[4])) for row in rows]

    def drop(self, serials: Sequence[int]) -> None:
        for place in np.flatnonzero(np.isin(self._serials.values, serials)).tolist():
            self._records[place] = ""

    def record(self, id: str) -> EntityRecord | None:
        place = self.places.get(id)
        if place is None or not (packed := self._records[place]):
            return None
        type, key, *entries = packed.split(_SEPARATOR)
        return EntityRecord(Ref(id, type, key), entries)

    def filed(self, keys: Sequence[int]) -> dict[int, list[str]]:
        """For each place among `keys`, the ids of entities that are or once were filed under that key."""
        ids = self.ids
        return {i: [ids[owner] for owner in owners] for i, owners in self._keys.rows(keys).items()}

    def shared_names(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """For those of the entities whose name others may go by, the ids of those others."""
        phrases = self._phrases.values
        places = [place if (place := self.places.get(id, 0)) < len(phrases) else 0 for id in ids]
        found = self._keys.rows(phrases[places].tolist()) if len(phrases) else {}
        return {ids[i]: [self.ids[owner] for owner in found[i]] for i in sorted(found) if found[i] != [places[i]]}

    def containing(self, type: str | None, text: str) -> list[str]:
        """The ids of entities of a type that might have a name with this folded text in it."""
        start = f"{type}{_SEPARATOR}" if type else ""
        return [
            id
            for id, packed in zip(self.ids, self._records, strict=False)
            if packed.startswith(start) and (not text or text in words.fold(packed))
        ]
