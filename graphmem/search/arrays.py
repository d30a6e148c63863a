"""Arrays that grow by appending, and that other threads can go on reading meanwhile."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

_ROW_BITS, _TAG_BITS = 26, 6
_KEY_SHIFT = np.uint64(_ROW_BITS + _TAG_BITS)
_LOW_BITS = np.uint64(2**32 - 1)
LARGEST_TAG = 2**_TAG_BITS - 1


class Column:
    """An array with room to spare at its end."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._room: NDArray[Any] = np.empty(0, dtype)
        self.values: NDArray[Any] = self._room

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._room.dtype)
        start, end = len(self.values), len(self.values) + len(added)
        if end > len(self._room):
            self._room = np.empty((end + end // 2, *added.shape[1:]), added.dtype)
            if start:
                self._room[:start] = self.values
        self._room[start:end] = added
        self.values = self._room[:end]


class Postings:
    """For each 32-bit key, the rows that have it, each with a small tag.

    Entries are packed as key, row and tag in sorted runs. A new run is merged with the one before while
    they are of like size, so appending costs no rebuild and a look-up searches only a few.
    """

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def add(self, keys: ArrayLike, rows: ArrayLike, tags: ArrayLike = 0) -> None:
        run = np.asarray(keys, np.uint64) << _KEY_SHIFT
        run |= np.asarray(rows, np.uint64) << np.uint64(_TAG_BITS) | np.asarray(tags, np.uint64)
        if not len(run):
            return
        runs = self._runs.copy()
        while runs and len(runs[-1]) <= max(4 * len(run), 4096):
            run = np.concatenate([runs.pop(), run])
        run.sort()
        self._runs = [*runs, run]

    def find(self, keys: ArrayLike) -> Iterator[tuple[int, NDArray[np.uint64]]]:
        """The place among `keys` of each that has entries, with some of them; a key may come several times."""
        lows = np.asarray(keys, np.uint64) << _KEY_SHIFT
        for run in self._runs:
            starts, ends = run.searchsorted(lows), run.searchsorted(lows | _LOW_BITS, "right")
            for i in np.flatnonzero(ends > starts).tolist():
                yield i, run[starts[i] : ends[i]]

    def gather(self, keys: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]:
        """Every entry of these keys, as three columns: the key's place among them, the row and the tag."""
        found = list(self.find(keys))
        packed = np.concatenate([entries for _, entries in found] or [np.empty(0, np.uint64)])
        places = np.repeat(np.array([i for i, _ in found], np.intp), [len(entries) for _, entries in found])
        return places, rows_of(packed), packed.astype(np.uint8) & np.uint8(LARGEST_TAG)

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)


def rows_of(packed: NDArray[np.uint64]) -> NDArray[np.intp]:
    return (packed.astype(np.uint32) >> np.uint32(_TAG_BITS)).astype(np.intp)
