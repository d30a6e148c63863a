"""The methods of `Memory` that write. Each checks its arguments and hands them to `graphmem.write`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphmem import models
from graphmem.domain import identity, inputs, times
from graphmem.domain.scopes import Scope
from graphmem.domain.times import When
from graphmem.handle import Handle
from graphmem.read.lookup import EntityArgument
from graphmem.read.presenter import text_fields
from graphmem.write import conversations, draft_rows, facts, forget, relink, snapshots, store, update


class WriteMethods:
    _handle: Handle

    def store(
        self,
        text: str,
        *,
        id: str | None = None,
        title: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        entities: Sequence[EntityArgument] = (),
        facts: Sequence[Mapping[str, Any]] = (),
        metadata: Mapping[str, Any] | None = None,
        valid_until: When | None = None,
        replace: bool = False,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.StoredMemory:
        """Keep a text, with the entities, relations and attributes that it states.

        `title` names what it is about, `entities` names mentions outright, and `facts` are rows, as for `add_facts`,
        that the caller has read from it. Storing an `id` again with the same content does nothing; with other
        content it is an error, unless `replace` swaps the two. From `valid_until` on, it and its facts are no longer
        recalled.
        """
        speaker = self._handle.speaker_or(speaker)
        given = {"text": text, "id": id, "title": title, "speaker": speaker, "thread": thread}
        details = {"entities": entities, "facts": facts, "metadata": metadata, "valid_until": valid_until}
        row = inputs.checked(inputs.MemoryRow, {**given, **details, "replace": replace})
        draft = draft_rows.draft(self._handle, row, *self._stamp(scope, known_at))
        return store.store(self._handle, [draft], echo=True).memory(draft.memory)

    def store_many(
        self,
        rows: Iterable[Mapping[str, Any] | inputs.MemoryRow],
        *,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> list[models.MemoryText]:
        """Store mappings with the keys of `store`, a batch at a time. `known_at` and `scope` are defaults."""
        stored: list[models.MemoryText] = []
        for drafts in draft_rows.drafts(self._handle, rows, scope, times.stamp(known_at, self._handle.zone)):
            store.store_rows(self._handle, drafts, len(stored))
            stored += (models.MemoryText(**text_fields(draft.memory, self._handle.zone)) for draft in drafts)
        return stored

    def store_messages(
        self,
        messages: Iterable[object],
        *,
        thread: str | None = None,
        speaker: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> list[models.StoredMemory]:
        """Store the turns of a chat that are not stored yet, and return those. `speaker` is who the user is.

        Messages may be OpenAI's, Anthropic's, Gemini's or LangChain's, and the whole transcript may be sent each time.
        The assistant's and tools' turns can be recalled but assert no facts. System prompts are left out.
        """
        stamp = self._stamp(scope, known_at)
        return conversations.store_messages(self._handle, messages, thread, self._handle.speaker_or(speaker), *stamp)

    def store_document(
        self,
        text: str,
        *,
        id: str | None = None,
        title: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        replace: bool = False,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> list[models.StoredMemory]:
        """Store a long text as passages with the ids `id#1`, `id#2`, …. Forgetting `id` forgets them all."""
        details = {"title": title, "metadata": metadata, "replace": replace}
        return conversations.store_document(self._handle, text, id, details, *self._stamp(scope, known_at))

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        title: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        valid_until: When | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.StoredMemory:
        """Mend a memory, keeping whatever is not given, its time and scope included. The old text is erased."""
        given = {"text": text, "title": title, "speaker": speaker, "thread": thread, "metadata": metadata}
        return update.update(
            self._handle, id, {**given, "valid_until": valid_until, "known_at": known_at, "scope": scope}
        )

    def add_entity(
        self,
        type: str,
        name: str,
        *,
        aliases: Sequence[str] = (),
        id: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.Entity:
        """Declare an entity and other names for it. Declaring it again gives the same entity."""
        row = inputs.checked(inputs.EntityRow, {"type": type, "name": name, "aliases": aliases, "id": id})
        return facts.declare(self._handle, row, *self._stamp(scope, known_at))

    def relate(
        self,
        source: EntityArgument,
        type: str,
        target: EntityArgument,
        *,
        properties: Mapping[str, Any] | None = None,
        valid_from: When | None = None,
        valid_until: When | None = None,
        shared: bool = False,
        id: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.Relation:
        """Say that a relation holds. `holds` on a ROLE ends the holder before, unless `shared`."""
        details = {
            "properties": properties,
            "valid_from": valid_from,
            "valid_until": valid_until,
            "shared": shared,
            "id": id,
        }
        return facts.relate(self._handle, source, target, {"type": type, **details}, *self._stamp(scope, known_at))

    def unrelate(
        self,
        source: EntityArgument,
        type: str,
        target: EntityArgument,
        *,
        at: When | None = None,
        id: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.Relation:
        """Say that a relation ended `at` some time (default: `known_at`). Its history stays."""
        details = {"type": type, "id": id, "valid_from": None if at is None else times.parse(at, "at")}
        return facts.relate(self._handle, source, target, details, *self._stamp(scope, known_at), ended=True)

    def set_attribute(
        self,
        entity: EntityArgument,
        key: str,
        value: Any,
        *,
        valid_from: When | None = None,
        valid_until: When | None = None,
        id: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.Attribute:
        """Give an attribute any JSON value, superseding the one before. None clears it."""
        details = {"id": id, "key": key, "value": value, "valid_from": valid_from, "valid_until": valid_until}
        return facts.set_attribute(self._handle, entity, details, *self._stamp(scope, known_at))

    def add_facts(
        self,
        rows: Iterable[Mapping[str, Any] | inputs.FactRow],
        *,
        snapshot: str | None = None,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.Written:
        """Write entities, relations and attributes in bulk. `known_at` and `scope` are defaults for the rows.

        With a `snapshot` name, the rows are that source's whole truth: what it said before and now omits is
        ended, and unchanged rows write nothing.
        """
        moment = times.stamp(known_at, self._handle.zone)
        drafts = facts.drafts(self._handle, rows, scope, moment, whole=snapshot is not None)
        if snapshot is None:
            return facts.write_many(self._handle, drafts)
        return snapshots.sync(self._handle, identity.checked_name(snapshot, "snapshot"), drafts, scope, moment)

    def relink(
        self,
        memory_id: str,
        name: str,
        entity: EntityArgument,
        *,
        known_at: When | None = None,
        scope: Scope | None = None,
    ) -> models.StoredMemory:
        """Correct which entity `name` meant in one memory. The facts that it stated move with the link."""
        return relink.relink(self._handle, memory_id, name, entity, scope, times.stamp(known_at, self._handle.zone))

    def forget(
        self,
        *,
        memory: str | models.MemoryText | None = None,
        fact: str | models.Relation | models.Attribute | None = None,
        entity: EntityArgument | None = None,
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
        dry_run: bool = False,
    ) -> models.Counts:
        """Erase exactly one target for good, with all that rested on it alone, and return the counts.

        Forgetting an entity also erases the memories that mention it. An interrupted call is finished by
        making it again.
        """
        targets = {"memory": memory, "fact": fact, "entity": entity, "scope": scope, "where": where}
        return forget.forget(self._handle, targets, dry_run=dry_run)

    def _stamp(self, scope: Scope | None, known_at: When | None) -> tuple[str, int | None]:
        return self._handle.write_scope(scope), times.stamp(known_at, self._handle.zone)
