"""Taking a caller's rows in batches, each of which is one transaction."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import TypeVar

from graphmem.domain.batching import chunks
from graphmem.errors import InvalidInputError

_T = TypeVar("_T")


def checked(
    rows: Iterable[object],
    check: Callable[[object], _T],
    size: int,
    chars: Callable[[_T], int] = lambda _: 0,
    *,
    whole: bool = False,
) -> Iterator[list[_T]]:
    """Checked rows in batches. A collection is checked whole before the first; a stream, as it is read."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InvalidInputError(f"rows must be an iterable of mappings, not {type(rows).__name__}")
    stored = 0

    def each() -> Iterator[_T]:
        for number, row in enumerate(rows, 1):
            try:
                yield check(row)
            except InvalidInputError as error:
                outcome = f"only the first {stored:,} rows were stored" if stored else "nothing was stored"
                raise InvalidInputError(f"row {number}: {error}; {outcome}") from None

    batches = chunks(each(), size, chars)
    if whole or isinstance(rows, Sized):
        # Taking each batch off a queue lets it be freed once it is stored.
        waiting = deque(batches)
        batches = (waiting.popleft() for _ in range(len(waiting)))
    for batch in batches:
        yield batch
        stored += len(batch)
