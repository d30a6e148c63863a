"""Numbering a space's entities, so that arrays can refer to them."""

from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from graphmem.domain.identity import ID, ID_BYTES
from graphmem.index.arrays import Column, Postings

_PACKED = np.dtype((np.void, ID_BYTES))
_MOST_RECENT = 2048
_MOST_ONE_BY_ONE = 8


class EntityNumbers:
    """Each entity's place by its id, and back, in a tenth of the memory of a dictionary and a list.

    A place depends on hidden writes, so it must never decide an order.
    """

    def __init__(self) -> None:
        self._ids = Column(_PACKED)
        self._by_start = Postings()
        self._recent: dict[str, int] = {}
        """Nearly every id that is looked up has just been given out."""

    def __len__(self) -> int:
        return len(self._ids.values)

    def id(self, place: int) -> str:
        if len(self._recent) > _MOST_RECENT:
            self._recent = {}
        id: str = self._ids.values.item(place).hex()
        self._recent[id] = place
        return id

    def get(self, id: str) -> int | None:
        if (place := self._recent.get(id)) is not None:
            return place
        # A caller's id may be any text.
        candidates = self._by_start.rows([int(id[:8], 16)]).get(0, ()) if ID.fullmatch(id) else ()
        return next((place for place in candidates if self.id(place) == id), None)

    def number(self, ids: Sequence[str]) -> NDArray[np.intp]:
        """The places of these ids. Those that are new get the next ones."""
        places = self._found(ids)
        if unknown := [i for i, place in enumerate(places) if place is None]:
            new = dict(zip(dict.fromkeys(ids[i] for i in unknown), count(len(self))))
            for i in unknown:
                places[i] = new[ids[i]]
            self._ids.extend(packed := _packed(new))
            self._by_start.add(_starts(packed), list(new.values()))
        return np.array(places, np.intp)

    def _found(self, ids: Sequence[str]) -> list[int | None]:
        if len(ids) <= _MOST_ONE_BY_ONE:
            return list(map(self.get, ids))
        wanted = _packed(ids)
        # Searches in order stay within the processor's cache.
        order = (starts := _starts(wanted)).argsort()
        asked, candidates, _ = self._by_start.gather(starts[order])
        same = self._ids.values[candidates] == wanted[order[asked]]
        places = np.full(len(ids), None)
        places[order[asked[same]]] = candidates[same]
        found: list[int | None] = places.tolist()
        return found

    @property
    def nbytes(self) -> int:
        return self._ids.values.nbytes + self._by_start.nbytes


def _packed(ids: Iterable[str]) -> NDArray[np.void]:
    return np.frombuffer(bytes.fromhex("".join(ids)), _PACKED)


def _starts(ids: NDArray[np.void]) -> NDArray[np.uint32]:
    return ids.view(">u4")[:: ID_BYTES // 4]
