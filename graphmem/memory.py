"""The public methods of a memory. Each checks its arguments and then delegates."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any, Literal, Self

from graphmem import embedding, extraction, models, repository, reranking, settings
from graphmem.domain import identity, inputs, limits, times
from graphmem.domain import where as conditions
from graphmem.domain.scopes import Grant, Scope
from graphmem.domain.times import When
from graphmem.embedding import Embedder
from graphmem.errors import InvalidInputError
from graphmem.extraction import Schema
from graphmem.handle import Handle
from graphmem.read import entities as entity_reads
from graphmem.read import graph, memories, overview, profile, suggestions
from graphmem.read.lookup import EntityArgument
from graphmem.read.presenter import text_fields
from graphmem.recall import pipeline
from graphmem.recall.request import Request
from graphmem.write import conversations, draft_rows, facts, forget, relink, snapshots, store, update


class Memory:
    """One user's project, as seen by a reader who holds `scopes`.

    It is thread-safe, and cheap to make: connections, models and search index are shared in the process.
    With no `uri`, `driver` or NEO4J_URI, a local Neo4j is fetched and started.

        memory = Memory(user_id="ada")
        memory.store("Met with David Kim at Acme")
        memory.recall("What do I know about Dave Kim?").context

    Every write takes `known_at` (default: now) and `scope` (default: all of the handle's scopes), and one with
    an `id` can be repeated without effect. Every read takes `as_of`, to see only what was known by then, and
    `valid_at`, to pick what was true then. Times with no offset,
    and words such as "yesterday", are in `timezone` (default: UTC).
    """

    def __init__(
        self,
        uri: str | None = None,
        *,
        user_id: str = "default",
        project: str = "default",
        scopes: str | Sequence[str] = (),
        speaker: str | None = None,
        timezone: str | tzinfo | None = None,
        linking: Literal["aliases", "strict"] | None = None,
        extractor: extraction.Choice = "configured",
        schema: Schema | None = None,
        embedder: Embedder | str | None = None,
        graph_retrieval: bool | None = None,
        depth: int | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        driver: repository.Driver | None = None,
    ) -> None:
        mode = linking or settings.text("GRAPHMEM_LINKING") or "aliases"
        if mode not in ("aliases", "strict"):
            raise InvalidInputError(f"linking must be 'aliases' or 'strict', not {mode!r}")
        if graph_retrieval is None:
            graph_retrieval = settings.flag("GRAPHMEM_GRAPH_RETRIEVAL_ENABLED", True)
        if not isinstance(graph_retrieval, bool):
            raise InvalidInputError(f"graph_retrieval must be True or False, not {graph_retrieval!r}")
        grant = Grant.of(scopes)
        self._handle = Handle(
            space=identity.Space(inputs.checked_id(user_id, "user_id"), inputs.checked_id(project, "project")),
            grant=grant,
            origin=grant,
            default=grant,
            as_of=None,
            strict=mode == "strict",
            extractor=extraction.chosen(extractor, schema),
            embedder=embedding.chosen(embedder),
            depth=graph.checked_depth(settings.number("GRAPHMEM_GRAPH_TRAVERSAL_DEPTH", 2) if depth is None else depth),
            graph_retrieval=graph_retrieval,
            speaker=None if speaker is None else identity.checked_name(speaker, "speaker"),
            zone=times.checked_zone(settings.text("GRAPHMEM_TIMEZONE") or "UTC" if timezone is None else timezone),
            target=repository.Target.of(uri, username, password, database, driver),
        )

    @property
    def user_id(self) -> str:
        return self._handle.space.user_id

    @property
    def project(self) -> str:
        return self._handle.space.project

    @property
    def speaker(self) -> str | None:
        """Who "I" and "my" mean in a call that names no speaker."""
        return self._handle.speaker

    @property
    def as_of(self) -> datetime | None:
        """The time that this view cannot see past, if there is one."""
        handle = self._handle
        return None if handle.as_of is None else times.to_datetime(handle.as_of).astimezone(handle.zone)

    def __repr__(self) -> str:
        return f"Memory(user_id={self.user_id!r}, project={self.project!r})"

    def __enter__(self) -> Self:
        """Connect now, so that a wrong address or an old schema is reported here and not by the first call."""
        repository.ready(repository.connect(self._handle.target))
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish with this handle. The connections that it shares with others close when the process ends."""

    def view(
        self,
        *,
        scopes: str | Sequence[str] | None = None,
        as_of: When | None = None,
        read_only: bool = False,
        confined: bool = False,
    ) -> Self:
        """A handle that can do no more than this one. `as_of` makes it read-only too.

        A `confined` view can write only to the scopes that the `Memory` was made with.
        """
        view, handle = copy.copy(self), self._handle
        grant = handle.grant if scopes is None else Grant.of(scopes).within(handle.grant)
        view._handle = replace(
            handle,
            grant=grant,
            # A wildcard gives no default. Narrowing it to nothing must not make public writes the default.
            default=grant if handle.default.prefixes and grant != Grant() else handle.default,
            as_of=handle.known_by(as_of),
            read_only=handle.read_only or read_only or as_of is not None,
            confined=handle.confined or confined,
        )
        return view

    def tools(self, *, read_only: bool = False) -> list[Callable[..., str]]:
        """Plain typed functions for an agent to call, bound to this handle's space, scopes and `as_of`."""
        from graphmem.tools import tools

        return tools(lambda: self, read_only=read_only or self._handle.read_only)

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
        content it is an error, unless `replace` swaps the two. From
        `valid_until` on, it and its facts are no longer recalled.
        """
        given = {"text": text, "id": id, "title": title, "speaker": self._speaker(speaker), "thread": thread}
        row = inputs.checked(
            inputs.MemoryRow,
            {
                **given,
                "entities": entities,
                "facts": facts,
                "metadata": metadata,
                "valid_until": valid_until,
                "replace": replace,
            },
        )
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
        return conversations.store_messages(self._handle, messages, thread, self._speaker(speaker), *stamp)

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

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        depth: int | None = None,
        speaker: str | None = None,
        where: Mapping[str, Any] | None = None,
        max_chars: int | None = None,
        show_ids: bool = False,
        rerank: bool | str | None = None,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> models.Recall:
        """The memories, entities and current facts that bear on a query, within `depth` hops (default 2).

        With `speaker`, "I" and "my" mean that person, whose facts are always included. `where` is as in
        `get_memories`. `max_chars` bounds `.context` (default 6,000), and
        `show_ids` puts the id of each item in it. `rerank` has a cross-encoder reorder the best 30, which is
        slower and better: True for the default model, or a model's name or folder.
        """
        handle = self._handle
        hops = handle.depth if depth is None else graph.checked_depth(depth)
        request = Request(
            query=limits.checked_text(query, "query", limits.QUERY_CHARS),
            limit=min(limits.checked_count(limit, "limit"), 2**31),
            depth=hops if handle.graph_retrieval else 0,
            speaker=self._speaker(speaker),
            where=conditions.checked(where, handle.zone),
            max_chars=_room(max_chars),
            show_ids=show_ids,
            rerank=reranking.chosen(rerank),
        )
        return pipeline.recall(handle, handle.reads(as_of, valid_at), request)

    def profile(
        self,
        entity: EntityArgument | None = None,
        *,
        max_chars: int | None = None,
        show_ids: bool = False,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> models.Profile:
        """Who the speaker, or any entity, is now. `.context` is the same as text for a system prompt."""
        reads = self._handle.reads(as_of, valid_at)
        return profile.profile(self._handle, reads, entity, _room(max_chars), show_ids=show_ids)

    def get_entities(
        self,
        *,
        type: str | None = None,
        search: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.Entity]:
        """Entities in order of name. `search` is part of a name or alias, in any case and without accents."""
        return entity_reads.listed(
            self._handle, self._handle.reads(as_of, valid_at), type, search, _page(limit, offset)
        )

    def find_entities(
        self, name: str, *, limit: int = 10, as_of: When | None = None, valid_at: When | None = None
    ) -> list[models.Prominent]:
        """The entities that a name could mean, and then those with it inside a name, each most mentioned first."""
        reads, most = self._handle.reads(as_of, valid_at), limits.checked_count(limit, "limit", limits.OVERVIEW)
        return overview.going_by(self._handle, reads, identity.checked_name(name), most)

    def get_entity(
        self, entity: EntityArgument, *, as_of: When | None = None, valid_at: When | None = None
    ) -> models.EntityDetail:
        """An entity with its current attributes."""
        return entity_reads.detail(self._handle.reads(as_of, valid_at), entity)

    def get_entity_relationships(
        self,
        entity: EntityArgument,
        *,
        type: str | None = None,
        direction: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.Relation]:
        """An entity's current relations, oldest first. `direction` is "out", "in" or "both"."""
        return entity_reads.relationships(
            self._handle.reads(as_of, valid_at), entity, type, direction, _page(limit, offset)
        )

    def get_entity_memories(
        self,
        entity: EntityArgument,
        *,
        newest_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.StoredMemory]:
        """The memories that mention an entity or were said by it, oldest first unless `newest_first`."""
        return memories.mentioning(self._handle.reads(as_of, valid_at), entity, _page(limit, offset), newest_first)

    def get_memory(self, id: str, *, as_of: When | None = None, valid_at: When | None = None) -> models.StoredMemory:
        """One memory, with what each mention was linked to and how."""
        return memories.by_id(self._handle.reads(as_of, valid_at), id)

    def get_memories(
        self,
        *,
        where: Mapping[str, Any] | None = None,
        newest_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.StoredMemory]:
        """Memories, oldest first unless `newest_first`. `where` tests `thread`, `speaker`, `known_at` and metadata.

        get_memories(where={"team": {"$in": ["a", "b"]}, "known_at": {"$gte": "2026-12"}})
        """
        return memories.matching(self._handle.reads(as_of, valid_at), where, _page(limit, offset), newest_first)

    def history(
        self,
        entity: EntityArgument,
        key: str | None = None,
        *,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.Relation | models.Attribute]:
        """Each value and relation that an entity has had, oldest first. `key` is an attribute or a relation type."""
        return entity_reads.history(self._handle.reads(as_of, valid_at), entity, key, _page(limit, offset))

    def identities(
        self,
        entity: EntityArgument,
        *,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.Entity]:
        """The other entities that a chain of `same_as` reaches, nearest first."""
        return graph.identities(self._handle.reads(as_of, valid_at), entity, _page(limit, offset))

    def neighbors(
        self,
        entity: EntityArgument,
        *,
        depth: int = 1,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> models.Graph:
        """The entity, those within `depth` current relations of it, and the relations on the way."""
        return graph.neighbors(self._handle.reads(as_of, valid_at), entity, graph.checked_depth(depth))

    def path(
        self, a: EntityArgument, b: EntityArgument, *, as_of: When | None = None, valid_at: When | None = None
    ) -> list[models.Relation]:
        """A shortest chain of current relations from `a` to `b`, or an empty list."""
        return graph.path(self._handle.reads(as_of, valid_at), a, b)

    def overview(
        self,
        around: EntityArgument | None = None,
        *,
        limit: int = 100,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> models.Overview:
        """What to draw: the most connected entities, of all or of those one hop from `around`."""
        reads = self._handle.reads(as_of, valid_at)
        return overview.overview(self._handle, reads, around, limits.checked_count(limit, "limit", limits.OVERVIEW))

    def suggest_links(
        self,
        *,
        limit: int | None = None,
        offset: int = 0,
        as_of: When | None = None,
        valid_at: When | None = None,
    ) -> list[models.Suggestion]:
        """Pairs of entities that may be one thing, likeliest first, each with its reason. It writes nothing."""
        return suggestions.suggestions(self._handle, self._handle.reads(as_of, valid_at), _page(limit, offset))

    def stats(self, *, as_of: When | None = None, valid_at: When | None = None) -> models.Stats:
        """How many memories, entities, and current relations and attributes the reader can see."""
        return entity_reads.stats(self._handle, self._handle.reads(as_of, valid_at))

    def _speaker(self, given: str | None) -> str | None:
        return self._handle.speaker if given is None else identity.checked_name(given, "speaker")

    def _stamp(self, scope: Scope | None, known_at: When | None) -> tuple[str, int | None]:
        return self._handle.write_scope(scope), times.stamp(known_at, self._handle.zone)


def _room(max_chars: int | None) -> int | None:
    return None if max_chars is None else limits.checked_count(max_chars, "max_chars")


def _page(limit: int | None, offset: int) -> slice:
    start = limits.checked_count(offset, "offset")
    return slice(start, None if limit is None else start + limits.checked_count(limit, "limit"))
