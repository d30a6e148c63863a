"""What writes would do, found without making them and without running the models."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphmem import models
from graphmem.domain import identity, inputs, scopes, times
from graphmem.domain.scopes import Scope
from graphmem.domain.times import When
from graphmem.errors import ScopeError
from graphmem.memory import Memory
from graphmem.repository.changes import read_head
from graphmem.write import conversations, draft_rows, facts, snapshots, store, turns
from graphmem.write.compose import MemoryDraft


class Outcome(models.Written):
    """What was or would be written. A document counts as its passages."""

    replaced: int = 0
    forgotten: int = 0
    """Turns that are left out because they were stored before and then forgotten."""


class DryRun:
    """Takes the bulk writes of a `Memory`, raises what they would raise, and counts what they would change."""

    def __init__(self, memory: Memory, *, known_at: When | None = None, scope: Scope | None = None) -> None:
        self._handle, self._scope = memory._handle, scope
        self._default_scope = self._handle.default_scope(scope)
        self._known_at = times.stamp(known_at, self._handle.zone)

    @property
    def scope(self) -> str:
        """The stored form of the scope that rows naming none get. A wildcard handle refuses such rows."""
        try:
            return self._default_scope()
        except ScopeError:
            return scopes.PUBLIC

    def store_many(self, rows: Iterable[inputs.MemoryRow]) -> Outcome:
        # A row's entities are not looked up, as they may be declared by other rows that are not written yet.
        bare = [row.model_copy(update={"entities": ()}) for row in rows]
        batches = draft_rows.drafts(self._handle, bare, self._scope, self._known_at)
        return self._counted([one for batch in batches for one in batch])

    def store_messages(self, messages: Iterable[object], *, thread: str, speaker: str) -> Outcome:
        found = turns.drafts(self._handle, messages, thread, speaker, self._default_scope(), self._known_at)
        return Outcome(memories=len(found.new), unchanged=found.stored, forgotten=found.forgotten)

    def store_document(self, text: str, *, id: str, known_at: When | None = None, **details: Any) -> Outcome:
        when = self._known_at if known_at is None else times.stamp(known_at, self._handle.zone)
        return self._counted(
            *conversations.document_drafts(self._handle, text, id, details, self._default_scope(), when)
        )

    def add_facts(
        self, rows: Iterable[Mapping[str, Any] | inputs.FactRow], *, snapshot: str | None = None
    ) -> models.Written:
        drafts = facts.drafts(self._handle, rows, self._scope, self._known_at, whole=True)
        if snapshot is None:
            batches = list(drafts)
            new = [one for batch in batches for one in self._unstored(batch)]
            unchanged = sum(map(len, batches)) - len(new)
        else:
            name = identity.checked_name(snapshot, "snapshot")
            new, unchanged = snapshots.needed(self._handle, name, drafts, self._scope, self._known_at)
        return models.Written(**Counter(facts.counted_as(one.fact) for one in new), unchanged=unchanged)

    def _unstored(self, drafts: Sequence[facts.FactDraft]) -> list[facts.FactDraft]:
        handle = self._handle
        # A writer is not told that a row which it cannot read is there already.
        visible = [one.fact for one in drafts if one.repeatable and handle.grant.covers(one.fact.scope)]
        is_empty = not visible or not read_head(handle.connection.read, handle.space).seq
        stored = {} if is_empty else handle.unfiltered().stored(visible)
        return [one for one in drafts if stored.get(one.fact.id) != one.fact.scope]

    def _counted(self, drafts: Sequence[MemoryDraft], surplus: Sequence[str] = ()) -> Outcome:
        new, old, _ = store.check(self._handle, self._handle.unfiltered(), drafts, surplus)
        added = len(new) - len(old) + len(surplus)
        return Outcome(memories=added, replaced=len(old), unchanged=len(drafts) - len(new))
