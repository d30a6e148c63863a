"""Arrays that grow by appending, and that other threads can go on reading meanwhile."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

_ROW_BITS, _TAG_BITS = 26, 6
_KEY_SHIFT = np.uint64(_ROW_BITS + _TAG_BITS)
_LOW_BITS = 2**32 - 1
_BOUNDS = np.array([0, _LOW_BITS], np.uint64)
_FEW = 3
_NOTHING = np.empty(0, np.uint64)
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

    def gather(self, keys: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]:
        """Every entry of these keys, as three columns: the key's place among them, the row and the tag."""
        places, counts, parts = [], [], [_NOTHING]
        for place, part in self._parts(keys):
            places.append(place)
            counts.append(len(part))
            parts.append(part)
        packed = np.concatenate(parts, dtype=np.uint32, casting="unsafe")
        rows, tags = (packed >> _TAG_BITS).astype(np.intp), (packed & LARGEST_TAG).astype(np.uint8)
        return np.array(places, np.intp).repeat(counts), rows, tags

    def rows(self, keys: Sequence[int]) -> dict[int, list[int]]:
        """The rows of each key that has any, by its place among the keys. For few rows it beats `gather`."""
        found: dict[int, list[int]] = {}
        for place, part in self._parts(keys):
            found.setdefault(place, []).extend([(entry & _LOW_BITS) >> _TAG_BITS for entry in part.tolist()])
        return found

    def _parts(self, keys: Sequence[int]) -> Iterator[tuple[int, NDArray[np.uint64]]]:
        if len(keys) <= _FEW:
            # NumPy takes longer to call than a few searches do.
            for run in self._runs:
                entries = run.data
                for place, key in enumerate(keys):
                    start = bisect_left(entries, key << 32)
                    if start < len(entries) and entries[start] >> 32 == key:
                        yield place, run[start : bisect_left(entries, key + 1 << 32, start)]
            return
        # No row is the last that could be, so the key with all of its low bits set is past the key's entries.
        bounds = (np.array(keys, np.uint64)[:, None] << _KEY_SHIFT) | _BOUNDS
        for run in self._runs:
            spans = run.searchsorted(bounds)
            (places,) = (spans[:, 0] != spans[:, 1]).nonzero()
            for place, (start, end) in zip(places.tolist(), spans[places].tolist(), strict=True):
                yield place, run[start:end]

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)
