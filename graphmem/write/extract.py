"""Running the extractor over drafts: what it is shown, and checking what it gives back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graphmem.domain import identity, inputs, scopes, timeline, times
from graphmem.domain.identity import normalise
from graphmem.domain.scopes import Reader
from graphmem.domain.statements import MemoryRecord
from graphmem.errors import GraphmemError, InvalidInputError, ModelError
from graphmem.extraction.combined import merged, renamed
from graphmem.extraction.protocol import Extraction, KnownName, Name, Passage, StatedAttribute, StatedRelation, Turn
from graphmem.handle import Handle
from graphmem.index.directory import Directory
from graphmem.index.index_view import IndexView
from graphmem.read.presenter import Presenter
from graphmem.repository.reads import Reads, Visibility
from graphmem.write import linker
from graphmem.write.compose import Composer, MemoryDraft

_TURNS = 4
_PEOPLE = 5


def extract(handle: Handle, drafts: Sequence[MemoryDraft]) -> None:
    """Give each draft its extraction. Their memories must have at least provisional times."""
    if handle.extractor is None:
        return
    shown = _Shown(handle, drafts)
    passages = [
        Passage(
            draft.memory.text,
            times.local(draft.memory.known_at, times.stored_zone(draft.memory.zone)),
            None if draft.memory.document else draft.memory.title,
            draft.memory.speaker if draft.asserts else None,
            partial(shown.known, draft.memory),
            partial(shown.earlier, place),
            partial(shown.facts, draft),
        )
        for place, draft in enumerate(drafts)
    ]
    try:
        for draft, extraction in zip(drafts, handle.extractor.extract(passages), strict=True):
            draft.extraction = _with_given(draft.given, _checked(extraction))
            shown.unlinked.append(draft)
    except Exception as error:
        if isinstance(error, GraphmemError) and not isinstance(error, InvalidInputError):
            raise
        raise ModelError(f"the extractor failed, and nothing was stored: {error}") from error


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
        stored = self._handle.unfiltered().memories(missing).memories if missing else []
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


def _with_given(given: Extraction, found: Extraction) -> Extraction:
    """The caller's facts, and those of the extractor that are about something else."""
    if not given.names:
        return found
    taken = set(map(_subject, (*given.relations, *given.attributes)))
    relations = [fact for fact in found.relations if _subject(fact) not in taken]
    return merged(
        [given, Extraction(found.names, relations, [a for a in found.attributes if _subject(a) not in taken])]
    )


def _subject(fact: StatedRelation | StatedAttribute) -> tuple[str, ...]:
    if isinstance(fact, StatedAttribute):
        return fact.key, normalise(fact.entity.words)
    return fact.type, *(normalise(end.words) if end else "" for end in (fact.source, fact.target))


def _checked(found: Extraction) -> Extraction:
    """The extraction in canonical form, with every end of a fact among its names."""

    def name(given: Name) -> Name:
        aliases = tuple(identity.checked_name(alias, "alias") for alias in given.aliases)
        words, type = identity.checked_name(given.words), identity.entity_type(given.type)
        return replace(given, words=words, type=type, aliases=aliases)

    if not all((one.source and one.target) or (one.ended and (one.source or one.target)) for one in found.relations):
        raise InvalidInputError("a relation needs both of its ends, or one of them if it has ended")
    found = renamed(found, name)
    relations = [
        replace(
            fact,
            type=identity.relation_type(fact.type),
            properties=fact.properties and inputs.checked_object(fact.properties, "properties"),
        )
        for fact in found.relations
    ]
    attributes = [
        replace(fact, key=identity.checked_name(fact.key, "key"), value=inputs.checked_json(fact.value))
        for fact in found.attributes
    ]
    return Extraction(found.names, relations, attributes)
