"""`Memory`: how one is made and narrowed. Its other methods are in `writes` and `reads`."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Literal, Self

from graphmem import embedding, extraction, repository, settings
from graphmem.domain import identity, inputs, times
from graphmem.domain.scopes import Grant
from graphmem.domain.times import When
from graphmem.embedding import Embedder
from graphmem.errors import InvalidInputError
from graphmem.extraction import Schema
from graphmem.handle import Handle
from graphmem.memory.reads import ReadMethods
from graphmem.memory.writes import WriteMethods
from graphmem.read import graph


class Memory(WriteMethods, ReadMethods):
    """One user's project, as seen by a reader who holds `scopes`.

    It is thread-safe, and cheap to make: connections, models and search index are shared in the process.
    With no `uri`, `driver` or NEO4J_URI, a local Neo4j is fetched and started.

        memory = Memory(user_id="ada")
        memory.store("Met with David Kim at Acme")
        memory.recall("What do I know about Dave Kim?").context

    Every write takes `known_at` (default: now) and `scope` (default: all of the handle's scopes), and one with
    an `id` can be repeated without effect. Every read takes `as_of`, to see only what was known by then, and
    `valid_at`, to pick what was true then. Times with no offset, and words such as "yesterday", are in
    `timezone` (default: UTC).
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
        return None if handle.as_of is None else times.local(handle.as_of, handle.zone)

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
            # A wildcard handle has no default scope, so its view takes the scopes given. Given none, it still has
            # no default, since its writes would otherwise become public.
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
