"""Turning texts into memories with mentions and facts, each following on from those before it."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from graphmem.domain import identity, scopes, times
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Ending,
    Fact,
    MemoryRecord,
    MentionStatement,
    fact_id,
    to_json,
)
from graphmem.extraction.protocol import Extraction, KnownName, Name, StatedAttribute, StatedRelation
from graphmem.handle import Handle
from graphmem.index.directory import Directory, Pending
from graphmem.index.index_view import IndexView
from graphmem.index.space_index import CachedIndex
from graphmem.read.lookup import SpelledEntity
from graphmem.write import linker
from graphmem.write.linker import EarlierTurn, Linker

_THREAD_MEMORY = 20
"""How many memories back a thread has "just" named someone."""


@dataclass
class MemoryDraft:
    """A memory on its way to being stored. `known_at` is None when the database's clock is to give it."""

    memory: MemoryRecord
    known_at: int | None
    chosen_id: bool
    entities: Sequence[SpelledEntity] = ()
    replace: bool = False
    content_id: bool = False
    """Whether its id was worked out from its content."""
    rewrite: bool = False
    """Whether to replace the stored memory even if its content is the same."""
    asserts: bool = True
    """False for an assistant's turn: it states no facts, and its speaker is no entity."""
    extraction: Extraction = field(default_factory=Extraction)
    denials: dict[str, str] = field(default_factory=dict)
    seed: str = field(default_factory=lambda: secrets.token_hex(8))


class _Turn(NamedTuple):
    known_at: int
    scope: str
    earlier: EarlierTurn


class Composer:
    """Links drafts in order, against the space as it stands plus the drafts that it has linked.

    `mended` and `gone` are the entities and the memories that this write has already changed and erased.
    """

    def __init__(
        self, handle: Handle, cached: CachedIndex, mended: Iterable[EntityRecord] = (), gone: Iterable[str] = ()
    ) -> None:
        self._handle = handle
        self._cached = cached
        self._gone = set(gone)
        self._threads: defaultdict[str, list[_Turn]] = defaultdict(list)
        self._seqs = count(cached.state.seq + 1)
        self.pending = Pending(cached.state.names)
        for record in mended:
            self.pending.put(record)

    def link(self, draft: MemoryDraft) -> None:
        """Give the draft's memory its mentions and facts."""
        memory, found = draft.memory, draft.extraction
        linker = Linker(
            self._handle.space,
            memory.scope,
            self._directory(memory),
            partial(self._earlier, memory),
            self._handle.strict,
        )
        mentions: list[MentionStatement | None] = [linker.exactly(ref.type, name) for ref, name in draft.entities]
        if memory.speaker and draft.asserts:
            mentions.append(linker.speaker(memory.speaker))
        if memory.title:
            typed = (name for name in found.names if name.words == memory.title)
            # A document's title, such as "Chapter 6", is seldom a thing that every passage is about.
            mentions.append(
                linker.title(next(typed, Name(memory.title, "CONCEPT", sure=False)), create=not memory.document)
            )
        linked = linker.read(found.names)
        distinct: dict[tuple[str, str], MentionStatement] = {}
        for mention in filter(None, [*mentions, *linked.values()]):
            distinct.setdefault((mention.source.id, identity.normalise(mention.words)), mention)
        memory.mentions = list(distinct.values())
        memory.facts = list(_facts(draft, linked)) if draft.asserts else []
        for statement in memory.statements():
            statement.known_at, statement.seq = memory.known_at, next(self._seqs)
        self.pending.add(memory.mentions)
        if memory.thread:
            earlier = EarlierTurn(memory.id, [mention.source.id for mention in memory.mentions])
            self._threads[memory.thread].append(_Turn(memory.known_at, memory.scope, earlier))

    def _directory(self, memory: MemoryRecord) -> Directory:
        return Directory(self.pending, scopes.audience(memory.scope, memory.known_at))

    def known_names(self, memory: MemoryRecord) -> list[KnownName]:
        return linker.known_names(memory.text, self._directory(memory))

    def _earlier(self, memory: MemoryRecord) -> list[EarlierTurn]:
        if not memory.thread:
            return []
        readers = scopes.audience(memory.scope, memory.known_at)
        view = IndexView(self._cached, readers)
        turns = self._threads[memory.thread]
        found = [
            (int(view.known_at[row]), EarlierTurn(view.state.ids[row], view.mentioned_by(row)))
            for row in reversed(view.thread(memory.thread, _THREAD_MEMORY + len(self._gone)))
            if view.state.ids[row] not in self._gone
        ] + [(turn.known_at, turn.earlier) for turn in turns if readers.sees(turn.known_at, turn.scope)]
        found.sort(key=lambda pair: pair[0])
        return [earlier for _, earlier in found[::-1][:_THREAD_MEMORY]]


def _facts(draft: MemoryDraft, linked: dict[Name, MentionStatement]) -> Iterator[Fact]:
    memory = draft.memory
    stated: list[StatedRelation | StatedAttribute] = [
        *draft.extraction.relations,
        *draft.extraction.attributes,
    ]
    for number, fact in enumerate(stated):
        source = linked[fact.source if isinstance(fact, StatedRelation) else fact.entity]
        common: dict[str, Any] = {
            "id": fact_id(source.source, f"{draft.seed}{number}"),
            "source": source.source,
            "source_name": source.words,
            "scope": memory.scope,
            "memory": memory.id,
        }
        since, until = times.instant(fact.valid_from), times.instant(fact.valid_until)
        if isinstance(fact, StatedAttribute):
            if fact.denies is not None:
                draft.denials[common["id"]] = to_json(fact.denies)
            yield AttributeStatement(
                key=fact.key, value=to_json(fact.value), valid_from=since, valid_until=until, **common
            )
        elif (target := linked[fact.target]).source != source.source:
            common |= {"type": fact.type, "target": target.source, "target_name": target.words}
            if not fact.ended or since is not None:
                properties = to_json(fact.properties) if fact.properties else None
                yield Assertion(properties=properties, valid_from=since, valid_until=until, **common)
            if fact.ended:
                common["id"] = fact_id(source.source, common["id"])
                yield Ending(valid_from=until, **common)
