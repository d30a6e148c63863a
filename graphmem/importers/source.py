"""Finding the files of an import, in folders, archives and streams, and reading each into the spool."""

import codecs
import os
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NoReturn

from graphmem.errors import InvalidInputError
from graphmem.importers import formats, keys
from graphmem.importers.file import File, HeldBackError, NotDataError, archive, printable
from graphmem.importers.protocol import HeldBack, LeftOut, Options
from graphmem.importers.spool import Spool

_NOT_ENTERED = ("__MACOSX", "node_modules")


class Source:
    """The reading of some files, and its account: how many were in each format, and what was passed over."""

    def __init__(self, options: Options, format: str | None = None, encoding: str | None = None) -> None:
        self.formats: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.skipped: dict[str, str] = {}
        self.held_back: dict[str, str] = {}
        self.unread_data: list[str] = []
        """Why each file that could have held rows was not read."""
        self._options = options
        self._ending, self._format = formats.chosen(format)
        self._encoding = _checked_encoding(encoding)

    def read(self, paths: Sequence[str], spool: Spool) -> None:
        seen = set()
        for name in dict.fromkeys(paths):
            with ExitStack() as cleanup:
                for file in self._files_at(name, cleanup):
                    if (id := file.id(name)) not in seen:
                        seen.add(id)
                        self._read_file(file, spool)

    def _read_file(self, file: File, spool: Spool) -> None:
        spool.start_file()
        try:
            format = formats.of(file, self._options, self._format)
            for item in format.read(file, self._options):
                if isinstance(item.content, LeftOut):
                    self.left_out[item.content.what] += 1
                elif isinstance(item.content, HeldBack):
                    self.held_back[item.place] = item.content.reason
                else:
                    with keys.at(item.place):
                        spool.add(item)
            self.formats[format.name] += 1
        except (NotDataError, HeldBackError) as error:
            if file.named:
                raise InvalidInputError(str(error)) from None
            (self.skipped if isinstance(error, NotDataError) else self.held_back)[file.name] = str(error)
            if file.ending in formats.ROW_ENDINGS:
                self.unread_data.append(str(error))

    def _files_at(self, name: str, cleanup: ExitStack) -> Iterator[File]:
        path = Path(name)
        if not name:
            raise InvalidInputError("the name of a file is empty")
        try:
            if name == "-":
                yield self._spooled(sys.stdin.buffer, "standard input", cleanup)
            elif path.is_dir():
                yield from self._found(self._under(path))
            elif not path.is_file():
                yield self._spooled(cleanup.enter_context(path.open("rb")), name, cleanup)
            elif path.suffix.lower() == ".zip":
                opened = cleanup.enter_context(archive(cleanup.enter_context(path.open("rb")), name))
                opened.filename = path.resolve().as_posix()
                inside = (one for one in sorted(set(opened.namelist())) if all(map(_is_shown, one.split("/"))))
                yield from self._found((zipfile.Path(opened, one), f"{name}/{one}") for one in inside)
            else:
                yield File(path, printable(name), self._ending or formats.ending(path.suffix), self._encoding)
        except OSError as error:
            raise InvalidInputError(f"cannot read {error.filename or name}: {error.strerror}") from None

    def _under(self, top: Path) -> Iterator[tuple[Path, str]]:
        for folder, folders, files in os.walk(top, onerror=_fail):
            folders[:] = sorted(filter(_is_shown, folders))
            links = [name for name in folders if Path(folder, name).is_symlink()]
            paths = (Path(folder, name) for name in [*sorted(filter(_is_shown, files)), *links])
            yield from ((path, str(path)) for path in paths)

    def _found(self, paths: Iterator[tuple[Path | zipfile.Path, str]]) -> Iterator[File]:
        for path, name in paths:
            # Apple Mail exports a folder that holds a file called just "mbox".
            suffix = path.suffix or (".mbox" if path.name == "mbox" else "")
            ending = formats.ending(suffix)
            file = File(path, printable(name), ending, self._encoding, named=False)
            if not path.is_file():
                self.skipped[file.name] = f"{file.name} is a link to a folder, or is not an ordinary file"
            elif not suffix or ending not in formats.ENDINGS:
                self.skipped[file.name] = f"{file.name} is of a kind that is not taken from a folder"
            elif self._ending and ending != self._ending.replace("text", "txt"):
                self.skipped[file.name] = f"{file.name} is not in the --format asked for"
            else:
                file.ending = self._ending or ending
                yield file

    def _spooled(self, stream: IO[bytes], name: str, cleanup: ExitStack) -> File:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="graphmem-")), "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return File(path, printable(name), self._ending or "txt", self._encoding, spooled=True)


def _checked_encoding(name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
        codec = codecs.lookup(name).name if name else None
    except LookupError:
        raise InvalidInputError(f"there is no encoding {name!r}; give one such as utf-8, cp1251 or big5") from None
    return "utf-8-sig" if codec == "utf-8" else codec


def _is_shown(name: str) -> bool:
    # Office keeps a "~$" file beside each one that is open.
    return bool(name) and not name.startswith((".", "~$")) and name not in _NOT_ENTERED


def _fail(error: OSError) -> NoReturn:
    raise error
