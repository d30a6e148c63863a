"""Arrays that grow by appending, and that other threads can go on reading meanwhile."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Keys = Sequence[int] | NDArray[np.integer]

_ROW_BITS, _TAG_BITS = 26, 6
_KEY_SHIFT = np.uint64(_ROW_BITS + _TAG_BITS)
_LOW_BITS = 2**32 - 1
_BOUNDS = np.array([0, _LOW_BITS], np.uint64)
_FEW, _MANY = 3, 16
_ENTRY_BYTES = 140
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
            self._room = np.empty((2 * end, *added.shape[1:]), added.dtype)
            if start:
                self._room[:start] = self.values
        self._room[start:end] = added
        self.values = self._room[:end]


class Texts:
    """A list of strings, packed end to end. As objects they would take 57 bytes more each."""

    def __init__(self) -> None:
        self._packed = bytearray()
        self._bounds = array("q", [0])
        self._replaced: dict[int, str] = {}
        self._replaced_bytes = 0

    def extend(self, texts: Iterable[str]) -> None:
        encoded = [text.encode() for text in texts]
        self._packed += b"".join(encoded)
        self._bounds.extend(islice(accumulate(map(len, encoded), initial=self._bounds[-1]), 1, None))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, i: int) -> str:
        if i in self._replaced:
            return self._replaced[i]
        return self._packed[self._bounds[i] : self._bounds[i + 1]].decode()

    def __setitem__(self, i: int, text: str) -> None:
        self._replaced_bytes += len(text) - (len(self._replaced[i]) if i in self._replaced else -_ENTRY_BYTES)
        self._replaced[i] = text

    @property
    def nbytes(self) -> int:
        return len(self._packed) + 8 * len(self._bounds) + self._replaced_bytes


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
        places, parts = self._picked(keys) if len(keys) > _MANY else self._sliced(keys)
        packed = np.concatenate([_NOTHING, *parts], dtype=np.uint32, casting="unsafe")
        return places, (packed >> _TAG_BITS).astype(np.intp), (packed & LARGEST_TAG).astype(np.uint8)

    def _sliced(self, keys: Keys) -> tuple[NDArray[np.intp], list[NDArray[np.uint64]]]:
        """Suits a few keys with many entries each."""
        found = list(self._parts(keys))
        places, parts = np.array([place for place, _ in found], np.intp), [part for _, part in found]
        return places.repeat(list(map(len, parts))), parts

    def _picked(self, keys: Keys) -> tuple[NDArray[np.intp], list[NDArray[np.uint64]]]:
        """Suits many keys with few entries each."""
        places, parts, bounds = [np.empty(0, np.intp)], [], _bounds(keys)
        for run in self._runs:
            starts, ends = run.searchsorted(bounds).T
            counts = ends - starts
            places.append(own := np.arange(len(keys)).repeat(counts))
            parts.append(run[np.arange(len(own)) + (ends - counts.cumsum())[own]])
        return np.concatenate(places), parts

    def rows(self, keys: Sequence[int]) -> dict[int, list[int]]:
        """The rows of each key that has any, by its place among the keys. For few rows it beats `gather`."""
        found: dict[int, list[int]] = {}
        for place, part in self._parts(keys):
            found.setdefault(place, []).extend([(entry & _LOW_BITS) >> _TAG_BITS for entry in part.tolist()])
        return found

    def _parts(self, keys: Keys) -> Iterator[tuple[int, NDArray[np.uint64]]]:
        if len(keys) <= _FEW:
            # NumPy takes longer to call than a few searches do.
            for run in self._runs:
                entries = run.data
                for place, key in enumerate(map(int, keys)):
                    start = bisect_left(entries, key << 32)
                    if start < len(entries) and entries[start] >> 32 == key:
                        yield place, run[start : bisect_left(entries, key + 1 << 32, start)]
            return
        bounds = _bounds(keys)
        for run in self._runs:
            spans = run.searchsorted(bounds)
            (places,) = (spans[:, 0] != spans[:, 1]).nonzero()
            for place, (start, end) in zip(places.tolist(), spans[places].tolist(), strict=True):
                yield place, run[start:end]

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)


def _bounds(keys: Keys) -> NDArray[np.uint64]:
    # No row is the last that could be, so the key with all of its low bits set is past the key's entries.
    return (np.asarray(keys, np.uint64)[:, None] << _KEY_SHIFT) | _BOUNDS
