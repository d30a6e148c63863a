"""Importing files: everything is checked, and then written in file order, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from graphmem import models, progress
from graphmem.domain import times
from graphmem.domain.inputs import FactRow, MemoryRow
from graphmem.domain.scopes import Scope
from graphmem.domain.times import When
from graphmem.errors import AmbiguousNameError, ConflictError, InvalidInputError, NotFoundError, ScopeError
from graphmem.importers import Document, Item, Source
from graphmem.memory import Memory
from graphmem.write import batches, conversations, draft_rows, facts, store
from graphmem.write.compose import MemoryDraft

_ROW_ERRORS = (InvalidInputError, ConflictError, NotFoundError, AmbiguousNameError, ScopeError)
_BATCH = {"memories": 4 * draft_rows.BATCH, "facts": 4 * facts.BATCH, "document": 1}


class Imported(models.Written):
    """What an import wrote. A document counts as its passages, and `skipped` has the files passed over."""

    replaced: int = 0
    skipped: list[str]


def import_files(
    memory: Memory,
    paths: Sequence[str],
    *,
    format: str | None = None,
    snapshot: str | None = None,
    replace: bool = False,
    known_at: When | None = None,
    scope: Scope | None = None,
) -> Imported:
    """Import files, folders and standard input ("-"). An interrupted import is finished by making it again."""
    job = _Import(memory, replace, known_at, scope)
    with Source(paths, format=format, scope=job.default_scope_if_any()) as source:
        with progress.bar("Reading"):
            found = source.check()
        total = found.memories + found.facts + found.documents
        with progress.bar("Checking", total) as advance:
            for kind, batch in _batches(source.items(), advance):
                if snapshot is not None and kind != "facts":
                    raise InvalidInputError(
                        f"{batch[0].place}: a snapshot holds entities, relations and attributes; import text apart"
                    )
                _located(job.check, kind, batch)
        with progress.bar("Importing", total) as advance:
            runs = _batches(source.items(), advance)
            if snapshot is None:
                for kind, batch in runs:
                    _located(job.write, kind, batch)
            elif total:
                job.write_facts((item.row for _, batch in runs for item in batch), snapshot)
            else:
                raise InvalidInputError(f"there are no rows, which would end all that the snapshot {snapshot!r} said")
    return Imported(**job.counts, skipped=list(found.skipped))


def _batches(items: Iterable[Item], advance: Callable[[int], None]) -> Iterator[tuple[str, list[Item]]]:
    """Runs of one kind, in file order. They fall in the same places every time, whatever is already stored."""
    kinds: dict[type, str] = {MemoryRow: "memories", Document: "document"}
    for kind, run in groupby(items, lambda item: kinds.get(type(item.row), "facts")):
        for batch in batches.chunks(run, _BATCH[kind]):
            yield kind, batch
            advance(len(batch))


def _located(step: Callable[[str, list[Any]], None], kind: str, batch: Sequence[Item]) -> None:
    """Take a step with a batch. If a row is at fault, go one at a time to say which."""
    try:
        step(kind, [item.row for item in batch])
    except _ROW_ERRORS as error:
        if len(batch) == 1:
            raise type(error)(f"{batch[0].place}: {error}") from None
        for item in batch:
            _located(step, kind, [item])


class _Import:
    """The steps of one import, and what they have counted."""

    def __init__(self, memory: Memory, replace: bool, known_at: When | None, scope: Scope | None) -> None:
        self.counts: Counter[str] = Counter()
        self._memory = memory
        # An id can be taken by a memory that no public read shows.
        self._handle = memory._handle
        self._replace = replace
        self._known_at = times.instant(known_at, "known_at")
        self._stamp: dict[str, Any] = {"known_at": known_at, "scope": scope}
        self._default_scope = self._handle.default_scope(scope)

    def default_scope_if_any(self) -> str | None:
        try:
            return self._default_scope()
        except ScopeError:
            return None

    def check(self, kind: str, rows: list[Any]) -> None:
        if kind == "document":
            self._check_document(rows[0])
        elif kind == "memories":
            self._check_memories(rows)
        elif not all(row.scope for row in rows):
            self._default_scope()

    def write(self, kind: str, rows: list[Any]) -> None:
        if kind == "document":
            self._memory.store_document(**vars(rows[0]), replace=self._replace, **self._stamp)
        elif kind == "memories":
            self._memory.store_many([self._as_asked(row) for row in rows], **self._stamp)
        else:
            self.write_facts(rows)

    def write_facts(self, rows: Iterable[object], snapshot: str | None = None) -> None:
        written = self._memory.add_facts(cast(Iterable[FactRow], rows), snapshot=snapshot, **self._stamp)
        self.counts.update(written.model_dump())

    def _as_asked(self, row: MemoryRow, **changes: object) -> MemoryRow:
        return row.model_copy(update={"replace": row.replace or self._replace, **changes})

    def _check_memories(self, rows: list[MemoryRow]) -> None:
        # The entities that a row names may be declared by rows that are not written yet.
        bare = {row.id: self._as_asked(row, entities=()) for row in rows}.values()
        drafts = [
            draft_rows.draft(self._handle, row, row.scope or self._default_scope(), self._known_at) for row in bare
        ]
        self._count(drafts, (), len(rows))

    def _check_document(self, document: Document) -> None:
        details = {"title": document.title, "replace": self._replace}
        drafts, surplus = conversations.document_drafts(
            self._handle, document.text, document.id, details, self._default_scope(), self._known_at
        )
        self._count(drafts, surplus, len(drafts))

    def _count(self, drafts: Sequence[MemoryDraft], surplus: Sequence[str], given: int) -> None:
        fresh, old, _ = store.check(self._handle, self._handle.unfiltered(), drafts, surplus)
        new = len(fresh) - len(old) + len(surplus)
        self.counts.update(memories=new, replaced=len(old), unchanged=given - len(fresh))
