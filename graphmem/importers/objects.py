"""JSON and JSON Lines, read one row at a time and with the line that each starts on.

Streaming parsers report no lines, so the standard decoder is given one value at a time instead.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from graphmem.domain import limits
from graphmem.errors import InvalidInputError
from graphmem.importers import keys
from graphmem.importers.lines import TextFile

_CHUNK = 1 << 16
# An escaped character takes up to twelve.
_ROW_CHARS = 12 * limits.VALUE_CHARS
# A value or an error this close to the end of what has been read may be due to the cut.
_MARGIN = 32
_SPACE = re.compile(r"[\s\ufeff]*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        keys.refuse_repeats(key for key, _ in pairs)
    return members


DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


class _Cursor:
    """A position in JSON text that holds little more than the next value in memory."""

    def __init__(self, file: TextFile, text: TextIO) -> None:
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

    def elements(self) -> Iterator[tuple[int, object]]:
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


def records(file: TextFile) -> Iterator[tuple[int, object]]:
    """Each row and its first line, from rows one after another, an array, or an object around arrays."""
    wrapped = _wrapped_arrays(file)
    with file.open() as text:
        cursor = _Cursor(file, text)
        for key in cursor.members() if wrapped else ():
            if key in wrapped:
                yield from cursor.elements()
            else:
                cursor.value()
        while start := cursor.peek():
            if start == "[":
                yield from cursor.elements()
            else:
                yield cursor.line, cursor.value()


def _wrapped_arrays(file: TextFile) -> set[str]:
    """The keys that hold the rows, if the file is one object that is not itself a row."""
    lines: dict[str, int] = {}
    firsts: dict[str, object] = {}
    with file.open() as text:
        cursor = _Cursor(file, text)
        for key in cursor.members() if cursor.peek() == "{" else ():
            if key in lines:
                raise file.error(cursor.line, f"{key!r} and {key!r} are the same key; rename one")
            lines[key] = cursor.line
            if cursor.peek() != "[":
                cursor.value()
                continue
            firsts[key] = None
            for _, element in cursor.elements():
                firsts[key] = firsts[key] or (element if isinstance(element, dict) else True)
        if cursor.peek():
            return set()
    arrays = {key: first for key, first in firsts.items() if isinstance(first, dict)}
    if not arrays:
        return set(firsts) if firsts == dict.fromkeys(lines) else set()
    if keys.complete([keys.canonical(key) for key in lines if key not in arrays or key == "value"]):
        for key, first in arrays.items():
            if keys.canonical(key) not in keys.KNOWN and keys.complete(list(map(keys.canonical, first))):
                raise file.error(lines[key], f"the object is a row, and {key!r} holds rows; put all in one array")
        return set()
    for key, line in lines.items():
        if keys.canonical(key) in ("scope", "scopes", "known_at"):
            raise file.error(line, f"`{key}` beside the rows would not be applied to them; put it in each row")
    return set(arrays)
