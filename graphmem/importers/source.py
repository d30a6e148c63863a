"""The files of one import, read as a stream of checked rows and documents."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple, NoReturn, Self

from graphmem.domain import scopes
from graphmem.domain.inputs import FactRow, MemoryRow
from graphmem.errors import InvalidInputError
from graphmem.importers import documents, formats, keys, objects, tables
from graphmem.importers.documents import Document
from graphmem.importers.ids import SeenRows
from graphmem.importers.lines import TextFile


class Item(NamedTuple):
    """A row or a document, and where it came from, such as "a.csv, line 3"."""

    place: str
    row: MemoryRow | FactRow | Document


@dataclass(frozen=True)
class ItemCounts:
    """How many items there are of each kind, and the files in folders that were passed over."""

    memories: int = 0
    facts: int = 0
    documents: int = 0
    skipped: tuple[str, ...] = ()


class Source:
    """Files, folders and standard input ("-"), which can be checked whole before anything is written.

        with Source(["people.csv", "notes"]) as source:
            source.check()
            for place, row in source.items():
                ...

    `format` says how to read the files named, and which files to take from a folder. `scope` is the stored
    form of the scope that rows naming none will be written with: it goes into their ids, not into the rows.
    """

    def __init__(self, paths: Sequence[str], *, format: str | None = None, scope: str | None = None) -> None:
        self._paths = list(paths)
        self._format = None if format is None else formats.checked(format)
        self._scope = scope or scopes.PUBLIC
        self._files: dict[Path, TextFile] = {}
        self._skipped: list[str] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as self._cleanup:
            for name in dict.fromkeys(self._paths):
                try:
                    for file in self._files_at(name):
                        self._files.setdefault(file.path.resolve(), file)
                except OSError as error:
                    raise InvalidInputError(f"cannot read {error.filename or name}: {error.strerror}") from None
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *details: object) -> None:
        self._cleanup.close()

    def check(self) -> ItemCounts:
        """Read everything once. The first thing that is malformed or ambiguous raises, with file and line."""
        kinds = Counter(type(item.row) for item in self.items())
        memories, texts = kinds[MemoryRow], kinds[Document]
        return ItemCounts(memories, kinds.total() - memories - texts, texts, tuple(self._skipped))

    def items(self) -> Iterator[Item]:
        """Everything, in order, each row with an id."""
        with closing(SeenRows(self._scope)) as seen_rows:
            for file in self._files.values():
                format = self._format or formats.of(file)
                if format not in ("text", "markdown"):
                    reader = tables if format in ("csv", "tsv") else objects
                    yield from _rows(file, reader.records(file), seen_rows)
                elif document := documents.read(file, markdown=format == "markdown"):
                    yield Item(file.name, document)

    def _files_at(self, name: str) -> Iterator[TextFile]:
        path = Path(name)
        if not name:
            raise InvalidInputError("the name of a file is empty")
        if name == "-":
            yield self._spooled(sys.stdin.buffer, "standard input")
        elif path.is_dir():
            yield from self._files_under(path)
        elif path.is_file():
            yield TextFile(path, name)
        else:
            with path.open("rb") as pipe:
                yield self._spooled(pipe, name)

    def _files_under(self, top: Path) -> Iterator[TextFile]:
        for folder, folders, files in os.walk(top, onerror=_fail):
            folders[:] = _shown(folders)
            self._skipped += [str(path) for name in folders if (path := Path(folder, name)).is_symlink()]
            for path in (Path(folder, name) for name in _shown(files)):
                format = formats.BY_ENDING.get(path.suffix.lower())
                if format and self._format in (None, format) and path.is_file():
                    yield TextFile(path, str(path))
                else:
                    self._skipped.append(str(path))

    def _spooled(self, stream: BinaryIO, name: str) -> TextFile:
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="graphmem-")), "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return TextFile(path, name, spooled=True)


def _rows(file: TextFile, records: Iterator[tuple[int, object]], seen_rows: SeenRows) -> Iterator[Item]:
    seen_rows.start_file()
    for line, record in records:
        place = file.place(line)
        try:
            items = [Item(place, seen_rows.identified(row, place)) for row in keys.rows_of(record)]
        except InvalidInputError as error:
            raise file.error(line, error) from None
        yield from items


def _shown(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _fail(error: OSError) -> NoReturn:
    raise error
