"""Numbering a space's entities, so that arrays can refer to them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphmem.names import ID_BYTES
from graphmem.search.arrays import Column, Postings

_ID = np.dtype((np.void, ID_BYTES))
_MOST_RECENT = 2048


class Places:
    """Each entity's place by its id, and back, in a tenth of the memory of a dictionary and a list.

    A place depends on hidden writes, so it must never decide an order.
    """

    def __init__(self) -> None:
        self._ids = Column(_ID)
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
        return next(
            (place for place in self._by_start.rows([int(id[:8], 16)]).get(0, ()) if self.id(place) == id), None
        )

    def number(self, ids: Sequence[str]) -> NDArray[np.intp]:
        """The places of these ids. Those that are new get the next ones."""
        wanted = np.frombuffer(bytes.fromhex("".join(ids)), _ID)
        order = (starts := _starts(wanted)).argsort()
        asked, candidates, _ = self._by_start.gather(starts[order])
        asked = order[asked]
        same = self._ids.values[candidates] == wanted[asked]
        places = np.full(len(wanted), -1, np.intp)
        places[asked[same]] = candidates[same]
        if (unknown := places < 0).any():
            new, numbers = np.unique(wanted[unknown], return_inverse=True)
            places[unknown] = len(self) + numbers
            self._ids.extend(new)
            self._by_start.add(_starts(new), np.arange(len(self) - len(new), len(self)))
        return places

    @property
    def nbytes(self) -> int:
        return self._ids.values.nbytes + self._by_start.nbytes


def _starts(ids: NDArray[np.void]) -> NDArray[np.uint32]:
    return ids.view(">u4")[:: ID_BYTES // 4]
