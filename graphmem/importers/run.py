"""Importing files: everything is read, then checked against what is stored, and only then written."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby, islice
from typing import Any

from graphmem import models, progress
from graphmem.domain import identity
from graphmem.domain.inputs import ContentId, FactRow, MemoryRow
from graphmem.domain.scopes import Scope
from graphmem.domain.times import When
from graphmem.dry_run import DryRun, Outcome
from graphmem.errors import AmbiguousNameError, ConflictError, InvalidInputError, NotFoundError, ScopeError
from graphmem.importers.protocol import Aliases, Conversation, Document, Item, Options
from graphmem.importers.source import Source
from graphmem.importers.spool import Spool
from graphmem.memory import Memory

_ROW_ERRORS = (InvalidInputError, ConflictError, NotFoundError, AmbiguousNameError, ScopeError)
_MEMORIES, _FACTS, _TURNS = 1024, 8000, 256
"""How many of each are stored between two steps of the progress bar."""


class Imported(Outcome):
    """What an import wrote, how many files were in each format, and what it passed over, with the `reasons`."""

    formats: dict[str, int]
    left_out: dict[str, int]
    skipped: list[str]
    held_back: list[str]
    reasons: dict[str, str]


def import_files(
    memory: Memory,
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    format: str | None = None,
    encoding: str | None = None,
    speaker: str | None = None,
    date_order: str | None = None,
    type: str | None = None,
    name: str | Sequence[str] = (),
    id: str | None = None,
    relations: Mapping[str, str] | None = None,
    snapshot: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    known_at: When | None = None,
    scope: Scope | None = None,
) -> Imported:
    """Import files, folders, zip archives and standard input ("-"), each in the format that its shape shows.

    `type`, `name`, `id` and `relations` say what the columns of an ordinary table mean. An interrupted import is
    finished by making it again.

        import_files(memory, "staff.csv", type="PERSON", name="Name", relations={"Manager": "reports_to"})
    """
    if bool(type) != bool(name) or ((id or relations) and not type):
        raise InvalidInputError("an ordinary table needs both --type and --name")
    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise InvalidInputError(f"date_order must be dmy, mdy or ymd, not {date_order!r}")
    speaker = speaker or memory.speaker
    columns = [name] if isinstance(name, str) else name
    options = Options(speaker, date_order, type, columns, id, relations or {}, known_at is not None, scope is not None)
    source = Source(options, format, encoding)
    job = _Import(memory, speaker or "User", replace, {"known_at": known_at, "scope": scope})
    with closing(Spool(job.dry_run.scope)) as spool:
        with progress.bar("Reading"):
            source.read([os.fspath(one) for one in ([paths] if isinstance(paths, str | os.PathLike) else paths)], spool)
        if others := _keep_own(spool, memory.user_id):
            source.left_out["records of other users"] = others
        if snapshot is not None:
            job.sync(spool, source, snapshot, dry_run=dry_run)
        else:
            job.run(spool, dry_run=dry_run)
        job.counts["unchanged"] += spool.repeated
    return Imported(
        **job.counts,
        formats=source.formats,
        left_out=source.left_out,
        skipped=list(source.skipped),
        held_back=list(source.held_back),
        reasons=source.skipped | source.held_back,
    )


def _keep_own(spool: Spool, user_id: str) -> int:
    """Files that hold several users' records give each space only its own."""
    owners = spool.owners()
    if len(owners) > 1 and user_id not in owners:
        raise InvalidInputError(
            f"the files hold records of {len(owners):,} users ({', '.join(owners[:5])[:200]}), which are never mixed; "
            f"import each with its own --user, as in --user {owners[0][:50]}, "
            "or rename `user_id` if it means something else"
        )
    return spool.keep_only(user_id) if len(owners) > 1 else 0


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Runs of one kind, in order. They fall in the same places every time, whatever is already stored."""
    for size, run in groupby(items, _batch_size):
        while batch := list(islice(run, size)):
            yield batch


def _batch_size(item: Item) -> int:
    return _MEMORIES if isinstance(item.content, MemoryRow) else _FACTS if isinstance(item.content, FactRow) else 1


def _located(step: Callable[[list[Any]], None], batch: Sequence[Item]) -> None:
    """Take a step with a batch. If a row is at fault, go one at a time to say which."""
    try:
        step([item.content for item in batch])
    except _ROW_ERRORS as error:
        if len(batch) == 1:
            raise type(error)(f"{batch[0].place}: {error}") from None
        for item in batch:
            _located(step, [item])


class _Import:
    """The steps of one import, and what they have counted."""

    def __init__(self, memory: Memory, speaker: str, replace: bool, stamp: dict[str, Any]) -> None:
        self.counts: Counter[str] = Counter()
        self._memory, self.dry_run = memory, DryRun(memory, **stamp)
        self._speaker, self._replace, self._stamp = speaker, replace, stamp
        self._begun: set[str] = set()
        """The threads that are partly stored."""
        self._finished: set[str] = set()
        """The threads that have nothing new."""
        self._total = 0
        self._advance: Callable[[int], None] = lambda _: None

    def sync(self, spool: Spool, source: Source, snapshot: str, *, dry_run: bool) -> None:
        for reason in source.unread_data:
            raise InvalidInputError(f"{reason}; a snapshot without that file would end what it said")
        rows = []
        for item in spool.items():
            if not isinstance(item.content, FactRow):
                raise InvalidInputError(
                    f"{item.place}: a snapshot holds entities, relations and attributes; import text apart"
                )
            rows.append(item.content)
        if not rows:
            raise InvalidInputError(f"there are no rows, which would end all that the snapshot {snapshot!r} said")
        with progress.bar("Importing"):
            if dry_run:
                written = self.dry_run.add_facts(rows, snapshot=snapshot)
            else:
                written = self._memory.add_facts(rows, snapshot=snapshot, **self._stamp)
        self.counts.update(written.model_dump())

    def run(self, spool: Spool, *, dry_run: bool) -> None:
        with progress.bar("Checking"):
            for batch in _batches(spool.items()):
                _located(self._check, batch)
        if not dry_run:
            with progress.bar("Importing", self._total) as self._advance:
                for batch in _batches(spool.items()):
                    _located(self._write, batch)

    def _check(self, batch: list[Any]) -> None:
        first, found = batch[0], models.Written()
        if isinstance(first, Conversation):
            found = self.dry_run.store_messages(first.turns, thread=first.thread, speaker=self._speaker)
            self._begun |= {first.thread} if found.unchanged else set()
            self._finished |= set() if found.memories else {first.thread}
        elif isinstance(first, Document):
            found = self.dry_run.store_document(**first._asdict(), replace=self._replace)
        elif isinstance(first, MemoryRow):
            found = self.dry_run.store_many(self._as_asked(batch))
        elif not isinstance(first, Aliases):
            found = self.dry_run.add_facts(batch)
        self.counts.update(found.model_dump())
        self._total += len(first.turns if isinstance(first, Conversation) else batch)

    def _write(self, batch: list[Any]) -> None:
        first = batch[0]
        if isinstance(first, Conversation):
            # Only the whole of a transcript shows which of its turns were stored and then forgotten.
            size = len(first.turns) if first.thread in self._begun else _TURNS
            for start in range(0, len(first.turns), size):
                turns = first.turns[start : start + size]
                if first.thread not in self._finished:
                    self._memory.store_messages(turns, thread=first.thread, speaker=self._speaker, **self._stamp)
                self._advance(len(turns))
            return
        if isinstance(first, Document):
            dated = first._replace(known_at=first.known_at or self._stamp["known_at"])
            self._memory.store_document(**dated._asdict(), replace=self._replace, scope=self._stamp["scope"])
        elif isinstance(first, MemoryRow):
            self._memory.store_many(self._as_asked(batch), **self._stamp)
        else:
            self._memory.add_facts([self._declared(first)] if isinstance(first, Aliases) else batch, **self._stamp)
        self._advance(len(batch))

    def _as_asked(self, rows: list[MemoryRow]) -> list[MemoryRow]:
        return [row.model_copy(update={"replace": True}) for row in rows] if self._replace else rows

    def _declared(self, named: Aliases) -> dict[str, Any]:
        key = identity.normalise(named.name)
        types = (
            one.type for one in self._memory.get_entities(search=named.name) if identity.normalise(one.name) == key
        )
        return {**named._asdict(), "type": next(types, "CONCEPT"), "id": ContentId(identity.digest(repr(named)))}
