"""Running the extractor over drafts: what it is shown, and checking what it gives back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graphmem.domain import identity, inputs, scopes, timeline, times
from graphmem.domain.scopes import Reader
from graphmem.domain.statements import MemoryRecord
from graphmem.errors import GraphmemError, InvalidInputError, ModelError
from graphmem.extraction.combined import renamed
from graphmem.extraction.protocol import Extraction, KnownName, Name, Passage, Turn
from graphmem.handle import Handle
from graphmem.index.directory import Directory
from graphmem.index.index_view import IndexView
from graphmem.read.presenter import Presenter
from graphmem.repository.reads import Reads, Visibility
from graphmem.write import given, linker
from graphmem.write.compose import Composer, MemoryDraft

_TURNS = 4
_PEOPLE = 5


def extract(handle: Handle, drafts: Sequence[MemoryDraft]) -> None:
    """Give each draft its extraction. Their memories must have at least provisional times."""
    drafts = [draft for draft in drafts if not draft.is_read]
    for draft in drafts:
        draft.extraction = draft.given
    if handle.extractor is None or not drafts:
        return
    shown = _Shown(handle, drafts)
    passages = [
        Passage(
            draft.memory.text,
            times.local(draft.memory.known_at, times.stored_zone(draft.memory.zone)),
            shown.title(draft.memory),
            draft.memory.speaker if draft.asserts else None,
            partial(shown.known, draft.memory),
            partial(shown.earlier, place),
            partial(shown.facts, draft),
        )
        for place, draft in enumerate(drafts)
    ]
    try:
        for draft, extraction in zip(drafts, handle.extractor.extract(passages), strict=True):
            draft.extraction = given.before(draft.given, _checked(extraction))
            draft.is_read = True
            shown.unlinked.append(draft)
    except Exception as error:
        if isinstance(error, GraphmemError) and not isinstance(error, InvalidInputError):
            raise
        raise ModelError(f"nothing was stored: the extractor failed: {error}") from error


class _Shown:
    """What the extractor may ask about a memory: only what its writer and all of its readers can see."""

    def __init__(self, handle: Handle, drafts: Sequence[MemoryDraft]) -> None:
        self._handle, self._drafts, self._cached = handle, drafts, handle.cached_index()
        self._composer = Composer(handle, self._cached)
        self._memories = {draft.memory.id: draft.memory for draft in drafts}
        self.unlinked: deque[MemoryDraft] = deque()

    def known(self, memory: MemoryRecord) -> list[KnownName]:
        # Earlier drafts add to the names, so they are linked here on trial, and again when they are committed.
        while self.unlinked:
            self._composer.link(self.unlinked.popleft())
        return linker.known_names(memory.text, Directory(self._composer.pending, self._reader(memory)))

    def title(self, memory: MemoryRecord) -> str | None:
        """A document's title, such as "Chapter 6", is only its subject if that is the whole of a known name."""
        if not (memory.document and memory.title):
            return memory.title
        known = linker.known_names(memory.title, Directory(self._composer.pending, self._reader(memory)))
        is_name = any(identity.normalise(one.name) == identity.normalise(memory.title) for one in known)
        return memory.title if is_name else None

    def earlier(self, place: int) -> list[Turn]:
        draft = self._drafts[place]
        if not (thread := draft.memory.thread):
            return []
        view, readers = IndexView(self._cached, self._reader(draft.memory)), _audience(draft.memory)
        rows = reversed(view.thread(thread, _TURNS + len(self._drafts)))
        found = [(int(view.known_at[row]), id) for row in rows if (id := view.state.ids[row]) not in self._memories]
        unstored = (one.memory for one in self._drafts[:place] if one.memory.thread == thread)
        found += [(one.known_at, one.id) for one in unstored if readers.sees(one.known_at, one.scope)]
        ids = [id for _, id in sorted(found, key=lambda pair: pair[0])[-_TURNS:]]
        missing = [id for id in ids if id not in self._memories]
        stored = self._handle.unfiltered().bare_memories(missing) if missing else []
        # Another writer may have replaced one since the index was read.
        texts = {one.id: one for one in stored if view.reader.sees(one.known_at, one.scope)} | self._memories
        draft.previous = ids[-1] if ids else None
        return [Turn(texts[id].text, texts[id].speaker) for id in ids if id in texts]

    def facts(self, draft: MemoryDraft) -> list[str]:
        memory, space = draft.memory, self._handle.space
        reader = self._reader(memory)
        known = linker.known_names(memory.text, Directory(self._cached.state.names, reader))
        people = [memory.speaker if draft.asserts else None, *(one.name for one in known if one.type == "PERSON")]
        reads = Reads(self._handle.connection.read, space, Visibility(self._handle.grant, memory.known_at))
        found = []
        for name in list(dict.fromkeys(filter(None, people)))[:_PEOPLE]:
            answer = reads.facts(identity.ref(space, "PERSON", name).id, attributes=True)
            seen = [one for one in answer.statements if reader.sees(one.known_at, one.scope)]
            values = (period for period in timeline.attributes(seen) if period.statements[0].value != timeline.CLEARED)
            presenter = Presenter(space, reader, answer.entities)
            for periods in (timeline.relations(seen, reader), values):
                found += [presenter.fact(period) for period in periods if period.covers(memory.known_at)]
        return list(dict.fromkeys(fact.text for fact in sorted(found, key=lambda fact: fact.known_at, reverse=True)))

    def _reader(self, memory: MemoryRecord) -> Reader:
        return Reader((*_audience(memory).grants, self._handle.grant), memory.known_at)


def _audience(memory: MemoryRecord) -> Reader:
    return scopes.audience(memory.scope, memory.known_at)


def _checked(found: Extraction) -> Extraction:
    """The extraction in canonical form, with every end of a fact among its names."""

    def name(read: Name) -> Name:
        aliases = tuple(identity.checked_name(alias, "alias") for alias in read.aliases)
        words, type = identity.checked_name(read.words), identity.entity_type(read.type)
        return replace(read, words=words, type=type, aliases=aliases)

    if not all(
        (one.source and one.target) or (one.ended and (one.source or one.target)) for one in found.all_relations
    ):
        raise InvalidInputError("a relation needs both of its ends, or one of them if it has ended")
    found = renamed(found, name)
    relations = [
        replace(
            fact,
            type=identity.relation_type(fact.type),
            properties=fact.properties and inputs.checked_object(fact.properties, "properties"),
        )
        for fact in found.all_relations
    ]
    attributes = [
        replace(fact, key=identity.checked_name(fact.key, "key"), value=inputs.checked_json(fact.value))
        for fact in found.attributes
    ]
    return Extraction.of(found.names, relations, attributes)
