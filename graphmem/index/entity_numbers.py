"""Numbering a space's entities, so that arrays can refer to them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class EntityNumbers:
    """Each entity's place by its id, and back. A place depends on hidden writes, so it must never decide an order."""

    def __init__(self) -> None:
        self._ids: list[str] = []
        self._places: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def id(self, place: int) -> str:
        return self._ids[place]

    def get(self, id: str) -> int | None:
        return self._places.get(id)

    def number(self, ids: Sequence[str]) -> NDArray[np.intp]:
        """The places of these ids. Those that are new get the next ones."""
        for id in ids:
            if id not in self._places:
                self._ids.append(id)
                self._places[id] = len(self._ids) - 1
        return np.array([self._places[id] for id in ids], np.intp)
