"""Arrays that grow by appending, and that other threads can go on reading meanwhile."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Keys = Sequence[int] | NDArray[np.integer]

_ROW_BITS, _TAG_BITS = 26, 6
_KEY_SHIFT = np.uint64(_ROW_BITS + _TAG_BITS)
_BOUNDS = np.array([0, 2**32 - 1], np.uint64)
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
            self._room = np.empty((2 * end, *added.shape[1:]), added.dtype)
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

    def gather(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]:
        """Every entry of these keys, as three columns: the key's place among them, the row and the tag."""
        # A key's entries lie between that key with no low bits set and with all of them set, which no entry has.
        bounds = (np.asarray(keys, np.uint64)[:, None] << _KEY_SHIFT) | _BOUNDS
        places, parts = [np.empty(0, np.intp)], [np.empty(0, np.uint64)]
        for run in self._runs:
            starts, ends = run.searchsorted(bounds).T
            counts = ends - starts
            places.append(np.arange(len(keys)).repeat(counts))
            parts.append(run[np.arange(len(places[-1])) + (ends - counts.cumsum()).repeat(counts)])
        packed = np.concatenate(parts, dtype=np.uint32, casting="unsafe")
        return np.concatenate(places), (packed >> _TAG_BITS).astype(np.intp), (packed & LARGEST_TAG).astype(np.uint8)

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)
