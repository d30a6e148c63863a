"""JSON and JSON Lines, read one row at a time and with the line that each starts on.

Streaming parsers report no lines, so the standard decoder is given one value at a time instead.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

from graphmem.errors import InvalidInputError
from graphmem.importers import keys
from graphmem.importers.file import File
from graphmem.importers.protocol import Format, Item, Options

_CHUNK = 1 << 16
_ROW_CHARS = 30_000_000
"""A row can be a whole conversation."""
# A value or an error this close to the end of what has been read may be due to the cut.
_MARGIN = 32
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')
ENDINGS = ("json", "jsonl", "txt")
_SPACE = re.compile(r"[\s\ufeff]*")

Fits = Callable[[dict[str, Any]], object]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        keys.refuse_repeats(key for key, _ in pairs)
    return members


DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


class _Cursor:
    """A position in JSON text that holds little more than the next value in memory."""

    def __init__(self, file: File, text: TextIO) -> None:
        self.line = 1
        self._file, self._text = file, text
        self._buffer, self._at = "", 0

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._advance(space.end())
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def take(self, allowed: str) -> str:
        found = self.peek()
        if not found or found not in allowed:
            wanted = " or ".join(map(repr, allowed))
            raise self._invalid(self.line, f"expected {wanted}, found {repr(found) if found else 'the end'}")
        self._advance(self._at + 1)
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos + _MARGIN > len(self._buffer) or error.msg.startswith("Unterminated")
                if is_cut and self._read_more():
                    continue
                # What is missing belongs after the last thing that was read, not on the next filled line.
                line = self.line + self._buffer[self._at : error.pos].rstrip().count("\n")
                raise self._invalid(line, error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except RecursionError:
                raise self._file.error(self.line, "the row is nested too deeply") from None
            except ValueError as error:
                raise self._file.error(self.line, error) from None
            if end + _MARGIN <= len(self._buffer) or not self._read_more():
                self._advance(end)
                return value

    def entries(self, brackets: str) -> Iterator[None]:
        """Stops before each entry of the array or object here, for the caller to read it."""
        self.take(brackets[0])
        while self.peek() != brackets[1]:
            yield
            if self.take("," + brackets[1]) != ",":
                return
        self.take(brackets[1])

    def members(self) -> Iterator[str]:
        """Stops before each value of the object here, giving its key."""
        for _ in self.entries("{}"):
            if self.peek() != '"':
                raise self._invalid(self.line, "expected a key in double quotes")
            key = self.value()
            self.take(":")
            yield key

    def elements(self) -> Iterator[tuple[int, Any]]:
        for _ in self.entries("[]"):
            yield self.line, self.value()

    def _advance(self, to: int) -> None:
        self.line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        if held > _ROW_CHARS:
            raise self._file.error(self.line, f"the row is longer than {_ROW_CHARS:,} characters")
        if more := self._text.read(max(_CHUNK, held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, line: int, problem: str) -> InvalidInputError:
        return self._file.error(line, f"not valid JSON: {problem[0].lower()}{problem[1:]}")


class Outline(NamedTuple):
    """The first object in a file, with each of its arrays cut to one element."""

    members: dict[str, Any]
    lines: dict[str, int]
    alone: bool
    """Whether the file holds nothing else."""

    @property
    def arrays(self) -> dict[str, dict[str, Any]]:
        """The first object of each member that is an array of objects."""
        lists = ((key, one) for key, one in self.members.items() if isinstance(one, list) and one)
        return {key: one[0] for key, one in lists if isinstance(one[0], dict)}

    @property
    def wrapped(self) -> dict[str, dict[str, Any]]:
        """Those arrays, if the file is just this object around them."""
        return self.arrays if self.alone else {}


def is_json(file: File) -> bool:
    return file.ending in ("json", "jsonl") or (file.ending == "txt" and bool(_START.match(file.head)))


def outline(file: File) -> Outline:
    found: Outline = file.cache.get("outline") or file.cache.setdefault("outline", _outline(file))
    return found


def _outline(file: File) -> Outline:
    members: dict[str, Any] = {}
    lines: dict[str, int] = {}
    with file.open() as text:
        cursor = _Cursor(file, text)
        in_array = cursor.peek() == "[" and cursor.take("[")
        for key in cursor.members() if cursor.peek() == "{" else ():
            if key in lines:
                raise file.error(cursor.line, f"{key!r} and {key!r} are the same key; rename one")
            lines[key] = cursor.line
            is_array = cursor.peek() == "["
            members[key] = [] if is_array else cursor.value()
            for _, element in cursor.elements() if is_array else ():
                if not members[key] or (isinstance(element, dict) and not isinstance(members[key][0], dict)):
                    members[key] = [element]
        return Outline(members, lines, not in_array and not cursor.peek())


def holds(file: File, fits: Fits) -> bool:
    """Whether the file is JSON whose first record passes the test."""
    return is_json(file) and any(map(fits, [outline(file).members, *outline(file).wrapped.values()]))


def records(file: File, fits: Fits = bool) -> Iterator[tuple[str, Any]]:
    """Each record and its place, from records one after another, an array, or an object around arrays."""
    last = 0
    for number, (line, record) in enumerate(_values(file, fits), 1):
        # An export is often one line.
        yield file.place(line) + (f", record {number}" if line == last else ""), record
        last = line


def _values(file: File, fits: Fits) -> Iterator[tuple[int, Any]]:
    wrapped = {} if fits(outline(file).members) else outline(file).wrapped
    with file.open() as text:
        cursor = _Cursor(file, text)
        for key in cursor.members() if wrapped else ():
            if key in wrapped:
                yield from cursor.elements()
            else:
                cursor.value()
        while start := cursor.peek():
            yield from cursor.elements() if start == "[" else [(cursor.line, cursor.value())]


def format_of(
    name: str,
    shape: tuple[str, ...],
    fits: Fits,
    convert: Callable[[Any, str, File, Options], Iterable[Item]],
) -> Format:
    """A format of JSON records. `fits` is asked about the first, and `convert` is given each with its place."""

    def read(file: File, options: Options) -> Iterator[Item]:
        for place, record in records(file, fits):
            with keys.at(place):
                try:
                    yield from convert(record, place, file, options)
                except InvalidInputError:
                    raise
                except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError) as error:
                    problem = f"it has no {error}" if isinstance(error, KeyError) else f"a value is wrong ({error})"
                    raise InvalidInputError(f"not a whole {name} record: {problem}") from None

    return Format(name, ENDINGS, lambda file, options: holds(file, fits), read, shape)
