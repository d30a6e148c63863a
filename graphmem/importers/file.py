"""A file, on disk or in an archive, as bytes or text, and errors that point into it."""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TextIO, cast

import chardet

from graphmem.domain import identity, limits
from graphmem.errors import InvalidInputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (*(f"cp{page}" for page in (*range(1250, 1258), 874, 932)), "euc_kr", "gb18030", "big5", "mac_roman")
_SAMPLE_BYTES = 8 << 20
_LEAD, _WESTERN_LEAD = 2, 1.02
"""How many times likelier than any other reading a code page must be. Western European files are the commonest."""
_HEAD_CHARS = 100_000
# Leaves room in an id for the number of a passage.
_ID_CHARS = limits.NAME_CHARS - 100
_SMALL_ARCHIVE = 100 << 20
_PACKING = 200


class NotDataError(InvalidInputError):
    """A file is in no known format. In a folder it is skipped."""


class HeldBackError(InvalidInputError):
    """A file needs its owner's attention. The rest of its folder is imported."""


def plain(text: str) -> str:
    """Typed text without the invisible differences that depend on the program that saved it."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def printable(name: object) -> str:
    """A file's name need not be valid Unicode."""
    return str(name).encode(errors="backslashreplace").decode()


def above(path: Path | zipfile.Path) -> Path | zipfile.Path:
    """The folder that holds it. The standard library's annotations lose the type of a folder in an archive."""
    return cast(Path | zipfile.Path, path.parent)


def archive(stream: IO[bytes], name: str) -> zipfile.ZipFile:
    """A zip file, which Word and Excel files are too, unless it unpacks to more than any real one does."""
    try:
        opened = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise HeldBackError(f"{name} is damaged, locked with a password, or not what its ending says") from None
    size = sum(member.file_size for member in opened.infolist())
    if size > max(_SMALL_ARCHIVE, _PACKING * stream.seek(0, io.SEEK_END)):
        raise HeldBackError(f"{name} unpacks to over 100 MB and over {_PACKING} times its size, which is the limit")
    return opened


@dataclass(eq=False)
class File:
    path: Path | zipfile.Path
    name: str
    """What the user called it."""
    ending: str
    """In lower case with no dot, and "txt" if only the content can say what it is."""
    encoding: str | None = None
    named: bool = True
    """Whether it was asked for itself, and not as part of a folder or an archive."""
    spooled: bool = False
    """Whether it is a copy of a stream, so that its path means nothing."""
    cache: dict[str, Any] = field(default_factory=dict)
    """What has been worked out from it, as each format asks about it in turn."""

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def error(self, line: int, problem: object) -> InvalidInputError:
        return InvalidInputError(f"{self.place(line)}: {problem}")

    @cached_property
    def located(self) -> Path | zipfile.Path:
        """Its path, with the folders above it."""
        return self.path.resolve() if isinstance(self.path, Path) else self.path

    def id(self, text: str) -> str:
        """The full path, as nothing shorter is the same however a file is reached and different for any other."""
        if self.spooled:
            return f"stdin-{identity.digest(text)}"
        path = printable(self.located.as_posix() if isinstance(self.located, Path) else self.located)
        return path if len(path) <= _ID_CHARS else f"{identity.digest(path)}{path[20 - _ID_CHARS :]}"

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if isinstance(self.path, zipfile.Path) and self.path.root.getinfo(self.path.at).flag_bits & 1:
            raise InvalidInputError(f"{self.name} is locked with a password; unpack it first")
        try:
            with self.path.open("rb") as stream:
                yield stream
        except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
            raise InvalidInputError(f"cannot read {self.name}: {getattr(error, 'strerror', None) or error}") from None

    @contextmanager
    def open(self, errors: str = "strict") -> Iterator[TextIO]:
        """The text from its start, with every kind of line ending read as a line feed."""
        try:
            with self.binary() as stream, io.TextIOWrapper(stream, self.codec, errors) as text:
                yield text
        except UnicodeError:
            with self.open("replace") as text:
                line = next((number for number, one in enumerate(text, 1) if "\ufffd" in one), 1)
            raise self.error(line, f"not {self.codec} text; name its --encoding, or save it as UTF-8") from None

    @cached_property
    def head(self) -> str:
        with self.open() as text:
            return text.read(_HEAD_CHARS)

    def text(self) -> str:
        with self.open() as opened:
            text = opened.read(limits.DOCUMENT_CHARS + 1)
        if len(text) > limits.DOCUMENT_CHARS:
            raise HeldBackError(f"{self.name} has over {limits.DOCUMENT_CHARS:,} characters; split it")
        return plain(text)

    @cached_property
    def codec(self) -> str:
        if self.encoding:
            return self.encoding
        with self.binary() as stream:
            sample = stream.read(_SAMPLE_BYTES)
        found = chardet.detect_all(
            sample, ignore_threshold=True, include_encodings=_UNICODE + _CODE_PAGES, max_bytes=_SAMPLE_BYTES
        )
        # The Mac's old code page ties with Windows' on many files, and is far rarer.
        odds = {one["encoding"]: one["confidence"] * (0.9 if one["encoding"] == "MacRoman" else 1) for one in found}
        if not (codec := max(odds, key=odds.__getitem__)):
            raise NotDataError(f"{self.name} is not a text file; save it as text, JSON or CSV")
        if codec.lower().startswith(("utf", "ascii")):
            return codec.replace("ascii", "utf-8")
        text = sample.decode(codec, "replace")
        lead = _WESTERN_LEAD if text == sample.decode("cp1252", "replace") else _LEAD
        close = (one for one in odds if one and odds[one] * lead > odds[codec])
        rivals = [rival for rival in close if sample.decode(rival, "replace") != text]
        # Any accent in an old DOS file passes for some letter of the Mac's.
        if rivals or codec == "MacRoman":
            guesses = " or ".join([codec, *rivals[:2]])
            raise HeldBackError(f"{self.name} may be {guesses} text; name its --encoding, or save it as UTF-8")
        return codec
