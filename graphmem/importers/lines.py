"""A file as text, and errors that point into it."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TextIO

import chardet

from graphmem.errors import InvalidInputError

# With more to choose from, a Western European file with few accents is often taken for something else.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932", "euc_kr", "gb18030")
_SAMPLE_BYTES = 8 << 20


def plain(text: str) -> str:
    """Typed text without the invisible differences that depend on the program that saved it."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


class TextFile:
    """`name` is what the user called it. A spooled file is a copy of a stream, so its path means nothing."""

    def __init__(self, path: Path, name: str, *, spooled: bool = False) -> None:
        self.path, self.spooled = path, spooled
        # A file's name need not be valid Unicode.
        self.name = name.encode(errors="backslashreplace").decode()

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def error(self, line: int, problem: object) -> InvalidInputError:
        return InvalidInputError(f"{self.place(line)}: {problem}")

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text from its start, with every kind of line ending read as a line feed."""
        try:
            with self.path.open(encoding=self._encoding) as text:
                yield text
        except UnicodeError:
            raise self.error(self._damaged_line(), f"not {self._encoding} text; save it as UTF-8") from None
        except OSError as error:
            raise InvalidInputError(f"cannot read {self.name}: {error.strerror}") from None

    @cached_property
    def _encoding(self) -> str:
        with self.path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)["encoding"]
        if encoding is None:
            raise InvalidInputError(f"{self.name} is not a text file; save it as text, JSON or CSV")
        return encoding

    def _damaged_line(self) -> int:
        with self.path.open(encoding=self._encoding, errors="replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
