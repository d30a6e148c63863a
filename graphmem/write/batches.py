"""Taking a caller's rows in batches, each of which is one transaction."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import TypeVar

from graphmem.errors import InvalidInputError

_T = TypeVar("_T")
_MOST_KEPT = 10_000


def chunks(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def checked(
    rows: Iterable[object], check: Callable[[object], _T], size: int, reads: Callable[[object], bool] | None = None
) -> Iterable[list[_T]]:
    """Checked rows in batches. A collection is checked whole before the first; a stream, as it is read.

    `reads` tells a row whose check reads the database, and so may come out otherwise a second time.
    """
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InvalidInputError(f"rows must be an iterable of mappings, not {type(rows).__name__}")
    streamed = not isinstance(rows, Sized)

    def each() -> Iterator[_T]:
        for number, row in enumerate(rows):
            try:
                yield check(row)
            except InvalidInputError as error:
                stored = number - number % size if streamed else 0
                outcome = f"only the first {stored:,} rows were stored" if stored else "nothing was stored"
                raise InvalidInputError(f"row {number + 1}: {error}; {outcome}") from None

    if streamed:
        return chunks(each(), size)
    if not isinstance(rows, list | tuple) or len(rows) <= max(size, _MOST_KEPT) or (reads and any(map(reads, rows))):
        return list(chunks(each(), size))
    # Checking twice is quicker than having the garbage collector pass over so many kept rows again and again.
    deque(each(), maxlen=0)
    return chunks(each(), size)
