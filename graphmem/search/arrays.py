"""Arrays that grow by appending, and that other threads can go on reading meanwhile."""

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

    def gather(self, keys: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]:
        """Every entry of these keys, as three columns: the key's place among them, the row and the tag."""
        lows = np.asarray(keys, np.uint64) << _KEY_SHIFT
        highs, numbers = lows | _LOW_BITS, np.arange(len(lows))
        places, entries = [numbers[:0]], [lows[:0]]
        for run in self._runs:
            starts = run.searchsorted(lows)
            counts = run.searchsorted(highs, "right") - starts
            ends = counts.cumsum()
            if len(ends) and ends[-1]:
                places.append(numbers.repeat(counts))
                entries.append(run[(starts + counts - ends).repeat(counts) + np.arange(ends[-1])])
        packed = np.concatenate(entries).astype(np.uint32)
        return np.concatenate(places), (packed >> _TAG_BITS).astype(np.intp), (packed & LARGEST_TAG).astype(np.uint8)

    def rows(self, key: int) -> list[int]:
        """The rows of one key, which is several times quicker than gathering them."""
        bounds = np.array([key << 32, key << 32 | 2**32 - 1], np.uint64)
        spans = ((run, *run.searchsorted(bounds).tolist()) for run in self._runs)
        return [
            (entry & 2**32 - 1) >> _TAG_BITS
            for run, start, end in spans
            if end > start
            for entry in run[start:end].tolist()
        ]

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)
