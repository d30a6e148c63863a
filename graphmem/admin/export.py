"""Writing an export: a header, each space with its memories and facts, and a trailer with their checksum."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from graphmem import progress
from graphmem.admin import check, export_format
from graphmem.admin.export_format import FORMAT, VERSION
from graphmem.domain.identity import Space
from graphmem.errors import DatabaseError, InvalidInputError
from graphmem.repository import admin
from graphmem.repository.connection import Connection
from graphmem.repository.unfiltered_reads import UnfilteredReads

File = str | os.PathLike[str] | IO[bytes]


class Checksum:
    """The count and checksum of some lines. Line endings are no part of it, as copying can change them."""

    def __init__(self) -> None:
        self._lines = 0
        self._hash = hashlib.sha256()

    def add(self, line: bytes) -> None:
        self._lines += 1
        self._hash.update(line.rstrip(b"\r\n") + b"\n")

    def trailer(self) -> dict[str, Any]:
        return {"kind": "end", "lines": self._lines, "sha256": self._hash.hexdigest()}


def export(connection: Connection, spaces: Sequence[Space], file: File) -> None:
    tally = Checksum()
    with _writing(file) as out, progress.bar("Exporting") as advance:

        def write(record: Mapping[str, Any]) -> None:
            # ASCII alone, so that stored text can neither break a line nor drive a terminal.
            line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
            tally.add(line)
            out.write(line)

        write({"kind": FORMAT, "version": VERSION, "exported_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"})
        for space in spaces:
            if any(kind in check.UNREADABLE for kind, _, _ in admin.broken(connection, space)):
                raise DatabaseError(f"the space {space} is damaged: `graphmem db check` says where")
            with admin.frozen(connection, space) as (state, items):
                state.require_whole(space)
                clock = export_format.time_text(state.clock)
                own: dict[str, object] = {"seq": state.seq, "clock": clock, "embedder": state.embedder}
                if traces := UnfilteredReads(connection.write, space).traces():
                    own["traces"] = list(map(export_format.encode, traces))
                write({"kind": "space", **space._asdict(), **own})
                for item in items:
                    write(export_format.encode(item))
                    advance(1)
        write(tally.trailer())
        out.flush()


@contextmanager
def _writing(file: File) -> Iterator[IO[bytes]]:
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    path = Path(file)
    try:
        with path.open("wb") if path.exists() and not path.is_file() else _replacing(path.resolve()) as out:
            yield out
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only this user can read, which takes the place of `path` once it is whole."""
    descriptor, partial = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as out:
            yield out
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
