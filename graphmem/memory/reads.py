"""The methods of `Memory` that read. Each checks its arguments and hands them to `graphmem.read` or `recall`."""

from collections.abc import Mapping
from typing import Any

from graphmem import models, reranking
from graphmem.domain import identity, limits
from graphmem.domain import where as conditions
from graphmem.domain.times import When
from graphmem.handle import Handle
from graphmem.read import entities as entity_reads
from graphmem.read import graph, memories, overview, profile, suggestions
from graphmem.read.lookup import EntityArgument
from graphmem.recall import pipeline
from graphmem.recall.request import Request


class ReadMethods:
    _handle: Handle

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

        With `speaker`, "I" and "my" mean that person, whose facts are always in `.facts`. `where` is as in
        `get_memories`. `max_chars` bounds `.context` (default 6,000), and `show_ids` puts the id of each item in it.
        `rerank` has a cross-encoder reorder the best 30, which helps with long turns: True for the default model, or a
        model's name or folder.
        """
        handle = self._handle
        hops = handle.depth if depth is None else graph.checked_depth(depth)
        request = Request(
            query=limits.checked_text(query, "query", limits.QUERY_CHARS),
            limit=min(limits.checked_count(limit, "limit"), 2**31),
            depth=hops if handle.graph_retrieval else 0,
            speaker=self._handle.speaker_or(speaker),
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


def _room(max_chars: int | None) -> int | None:
    return None if max_chars is None else limits.checked_count(max_chars, "max_chars")


def _page(limit: int | None, offset: int) -> slice:
    start = limits.checked_count(offset, "offset")
    return slice(start, None if limit is None else start + limits.checked_count(limit, "limit"))
