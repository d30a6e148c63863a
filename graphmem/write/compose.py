"""Turning texts into memories with mentions and facts, each following on from those before it."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from graphmem.domain import identity, scopes
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import Fact, MemoryRecord, MentionStatement, Trace
from graphmem.extraction.protocol import Extraction, Name, StatedAttribute, StatedRelation
from graphmem.handle import Handle
from graphmem.index.directory import Directory, Pending
from graphmem.index.features import PLAIN, SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.index.space_index import CachedIndex
from graphmem.read.lookup import SpelledEntity
from graphmem.write.antecedents import EarlierTurn
from graphmem.write.linker import Linker
from graphmem.write.stated import Stated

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
    given: Extraction = field(default_factory=Extraction)
    """The facts that the caller has read from the text."""
    kept: Sequence[MentionStatement] = ()
    """The mentions that stand whatever is read, when a stored memory is read again."""
    traces: Sequence[Trace] = ()
    """What is to be left of the turn that it replaces."""
    extraction: Extraction = field(default_factory=Extraction)
    is_read: bool = False
    """Whether the extractor has finished with it."""
    previous: str | None = None
    """The id of the last turn that the extractor was shown."""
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
        thread = cache(partial(self._earlier, memory))
        directory = Directory(self.pending, scopes.audience(memory.scope, memory.known_at))
        linker = Linker(self._handle.space, memory.scope, directory, thread, self._handle.strict, memory.text)
        mentions: list[MentionStatement | None] = [linker.exactly(ref.type, name) for ref, name in draft.entities]
        mentions += map(linker.keep, draft.kept)
        roles = {mention.role for mention in draft.kept}
        if memory.speaker and draft.asserts and "speaker" not in roles:
            mentions.append(linker.speaker(memory.speaker))
        if memory.title and "title" not in roles:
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
        leans = any(fact.leans for facts in (found.all_relations, found.attributes) for fact in facts)
        previous = next((turn.id for turn in thread() if draft.previous in (None, turn.id)), None) if leans else None
        stated = Stated(memory, linked, previous)
        memory.facts, draft.denials = list(_facts(draft, stated)), stated.denials
        for statement in memory.statements():
            statement.known_at, statement.seq = memory.known_at, next(self._seqs)
        self.pending.add(memory.mentions)
        if memory.thread:
            speakers = {mention.source.id: SPEAKER for mention in memory.mentions if mention.role == "speaker"}
            earlier = EarlierTurn(memory.id, {mention.source.id: PLAIN for mention in memory.mentions} | speakers)
            self._threads[memory.thread].append(_Turn(memory.known_at, memory.scope, earlier))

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


def _facts(draft: MemoryDraft, stated: Stated) -> Iterator[Fact]:
    given = [*draft.given.all_relations, *draft.given.attributes]
    found: list[StatedRelation | StatedAttribute] = [*draft.extraction.all_relations, *draft.extraction.attributes]
    for number, fact in enumerate(found):
        if draft.asserts or fact in given:
            yield from stated.statements(fact, f"{draft.seed}{number}", given=fact in given)
