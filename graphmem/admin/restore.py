"""Reading an export, and bringing its spaces back exactly."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic import TypeAdapter

from graphmem import progress
from graphmem.admin import export_format
from graphmem.admin.export import Checksum, File
from graphmem.admin.export_format import FORMAT, READABLE
from graphmem.domain import inputs, times
from graphmem.domain.batching import chunks, text_size
from graphmem.domain.identity import Space
from graphmem.domain.statements import Fact, MemoryRecord, Trace
from graphmem.errors import ConflictError, InvalidInputError
from graphmem.index import features
from graphmem.repository import admin
from graphmem.repository.admin import LockedSpace
from graphmem.repository.connection import Connection, Run

BATCH = 1000
_HEADER_BYTES = 1000


class _Section(NamedTuple):
    """A space, and what the export says of its node."""

    space: Space
    seq: int
    clock: int | None
    embedder: str | None
    traces: list[Trace]


def restore(connection: Connection, file: File) -> list[Space]:
    with _reading(file) as (stream, name):
        with progress.bar("Verifying"):
            checksum = _verified(stream, name)
            sections, total = _surveyed(stream, name)
        connection.transact(partial(_claim, sections, checksum))
        with progress.bar("Restoring", total) as advance:
            for section, entries in groupby(_entries(stream, name), lambda entry: entry[0]):
                done = 0
                for batch in chunks((item for _, item in entries if item), BATCH, text_size):
                    admin.held(connection, section.space, partial(_replay, checksum, done, batch))
                    done += len(batch)
                    advance(len(batch))
        # All spaces are marked as finished together. If an interrupted run had finished one, the next would
        # refuse it as occupied.
        connection.transact(partial(_open, sections, checksum))
    return [section.space for section in sections]


def _claim(sections: Sequence[_Section], checksum: str, run: Run) -> None:
    for section in sections:
        held = LockedSpace(run, section.space, create=True)
        if held.state.restoring == checksum:
            continue
        if held.is_occupied():
            user_id, project = section.space
            state = "is half restored from another file, or half erased" if held.state.restoring else "is occupied"
            raise ConflictError(
                f"the space {section.space} {state}, so nothing was restored: "
                f"first run `graphmem db erase --user {user_id} --project {project}`"
            )
        held.writer.add_traces(section.traces)
        held.record(restoring=checksum, restored=0, clock=section.clock, embedder=section.embedder, reembedded=None)


def _replay(checksum: str, done: int, batch: Sequence[MemoryRecord | Fact], held: LockedSpace) -> None:
    """Write a batch that follows `done` items, skipping those that an interrupted run has written."""
    if held.state.restoring != checksum or held.state.restored is None:
        raise ConflictError(f"the space {held.writer.space} was restored or erased by another process")
    if items := batch[held.state.restored - done :]:
        writer = held.writer
        writer.seq = max(writer.seq, items[-1].seq)
        writer.changes["restored"] = done + len(batch)
        facts = [fact for item in items for fact in (item.facts if isinstance(item, MemoryRecord) else [item])]
        writer.append([features.indexed(item) for item in items if isinstance(item, MemoryRecord)], facts)


def _open(sections: Sequence[_Section], checksum: str, run: Run) -> None:
    for section in sections:
        held = LockedSpace(run, section.space)
        if held.state.restoring == checksum:
            held.writer.seq = max(held.writer.seq, section.seq)
            held.record(restoring=None, restored=None)


def _verified(stream: IO[bytes], name: str) -> str:
    """The checksum of an export that is whole and of a version that can be read."""
    stream.seek(0)
    last = stream.readline(_HEADER_BYTES)
    header = _object(last)
    if header.get("kind") != FORMAT:
        raise InvalidInputError(f"{name} is not a graphmem export; unpack it, or use `graphmem import` for other files")
    if header.get("version") not in READABLE:
        raise InvalidInputError(f"{name} is an export of version {header.get('version')}: upgrade graphmem to read it")
    tally = Checksum()
    for line in filter(bytes.strip, stream):
        tally.add(last)
        last = line
    if _object(last).get("kind") != "end":
        raise InvalidInputError(f"{name} is cut short, so nothing was restored: its last line is not the trailer")
    if _object(last) != tally.trailer():
        raise InvalidInputError(f"{name} was changed or damaged, so nothing was restored: its checksum is wrong")
    return str(tally.trailer()["sha256"])


def _object(line: bytes) -> dict[str, Any]:
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _surveyed(stream: IO[bytes], name: str) -> tuple[list[_Section], int]:
    """Decode everything once. Returns the spaces, in the order that they are locked, and the number of items."""
    sections: dict[Space, _Section] = {}
    total = 0
    for section, item in _entries(stream, name):
        if item is None and section.space in sections:
            raise InvalidInputError(f"{name} holds the space {section.space} twice")
        sections[section.space] = section
        total += item is not None
    return sorted(sections.values()), total


def _entries(stream: IO[bytes], name: str) -> Iterator[tuple[_Section, MemoryRecord | Fact | None]]:
    """(section, None) where a space begins, and then (section, item) for each of its memories and facts."""
    stream.seek(0)
    section, sections = None, TypeAdapter(_Section)
    for number, line in enumerate(stream, 1):
        record, item = _object(line), None
        if record.get("kind") in (FORMAT, "end") or not line.strip():
            continue
        try:
            if section is None or record["kind"] == "space":
                space = Space(*(inputs.checked_id(record[key], key) for key in Space._fields))
                traces = export_format.decode_traces(record, space)
                section = sections.validate_python(
                    (space, record["seq"], times.instant(record["clock"]), record["embedder"], traces)
                )
            else:
                item = export_format.decode(record, section.space)
        except (ValueError, LookupError, TypeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InvalidInputError(f"{name}, line {number}: this is not what an export holds ({cause})") from None
        yield section, item


@contextmanager
def _reading(file: File) -> Iterator[tuple[IO[bytes], str]]:
    """The export as a stream that can be read more than once, and what to call it."""
    with ExitStack() as stack:
        if isinstance(file, str | os.PathLike):
            name = os.fspath(file)
            try:
                file = stack.enter_context(Path(name).open("rb"))
            except OSError as error:
                raise InvalidInputError(f"cannot read {name}: {error.strerror}") from None
        else:
            name = "the input"
        if not file.seekable() or file.tell():
            copy = stack.enter_context(tempfile.TemporaryFile(prefix="graphmem-"))
            shutil.copyfileobj(file, copy)
            file = copy
        yield file, name
