"""Turning texts into memories with mentions and facts, each following on from those before it."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from graphmem import linking, names, rows, scopes, times
from graphmem.errors import GraphmemError, InvalidInputError, ModelError
from graphmem.extraction.protocol import Extraction, KnownName, Name, Passage, StatedAttribute, StatedRelation
from graphmem.handle import Handle
from graphmem.linking import Earlier, Linker
from graphmem.namings import EntityRecord
from graphmem.reading.resolving import Spelled
from graphmem.search.directory import Directory, Pending
from graphmem.search.lens import Lens
from graphmem.search.state import Copy
from graphmem.statements import Assertion, Ending, Fact, Mention, Note, Setting, fact_id, to_json

_THREAD_MEMORY = 20
"""How many memories back a thread has "just" named someone."""


@dataclass
class Draft:
    """A memory on its way to being stored. `known_at` is None when the database's clock is to give it."""

    note: Note
    known_at: int | None
    chosen_id: bool
    entities: Sequence[Spelled] = ()
    replace: bool = False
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
    earlier: Earlier


class Composer:
    """Links drafts in order against the space as it stands, plus the drafts that it, or `after`, has linked."""

    def __init__(
        self,
        handle: Handle,
        copy: Copy,
        mended: Iterable[EntityRecord] = (),
        gone: Iterable[str] = (),
        after: "Composer | None" = None,
    ) -> None:
        self._handle = handle
        self._copy = copy
        self._gone = set(gone)
        self._threads: defaultdict[str, list[_Turn]] = defaultdict(list)
        self._threads_before: Mapping[str, list[_Turn]] = after._threads if after else {}
        self._seqs: Iterator[int] = after._seqs if after else count(copy.state.seq + 1)
        self.pending: Pending = Pending(after.pending if after else copy.state.names)
        for record in mended:
            self.pending.put(record)

    def settle(self, delay: int) -> None:
        """Let go of the composer before, whose drafts are now in the search state, dated up to `delay` later."""
        for turns in self._threads.values():
            turns[:] = [turn._replace(known_at=turn.known_at + delay) for turn in turns]
        self.pending.index, self._threads_before = self._copy.state.names, {}

    def extract(self, drafts: Sequence[Draft]) -> None:
        """Extract from each draft and link it. Their notes must have at least provisional times."""
        if (extractor := self._handle.extractor) is None:
            for draft in drafts:
                self.link(draft)
            return
        passages = [
            Passage(
                draft.note.text,
                times.to_datetime(draft.note.known_at),
                None if draft.note.document else draft.note.title,
                draft.note.speaker if draft.asserts else None,
                partial(self._known_names, draft.note),
            )
            for draft in drafts
        ]
        try:
            for draft, extraction in zip(drafts, extractor.extract(passages), strict=True):
                draft.extraction = _checked(extraction)
                self.link(draft)
        except Exception as error:
            if isinstance(error, GraphmemError) and not isinstance(error, InvalidInputError):
                raise
            raise ModelError(f"the extractor failed, and nothing was stored: {error}") from error

    def link(self, draft: Draft) -> None:
        """Give the draft's note its mentions and facts."""
        note, found = draft.note, draft.extraction
        linker = Linker(
            self._handle.space,
            note.scope,
            self._directory(note),
            partial(self._earlier, note),
            self._handle.strict,
        )
        mentions: list[Mention | None] = [linker.exactly(ref.type, name) for ref, name in draft.entities]
        if note.speaker and draft.asserts:
            mentions.append(linker.speaker(note.speaker))
        if note.title:
            typed = (name for name in found.names if name.words == note.title)
            # A document's title, such as "Chapter 6", is seldom a thing that every passage is about.
            mentions.append(
                linker.title(next(typed, Name(note.title, "CONCEPT", sure=False)), create=not note.document)
            )
        linked = linker.read(found.names)
        distinct: dict[tuple[str, str], Mention] = {}
        for mention in filter(None, [*mentions, *linked.values()]):
            distinct.setdefault((mention.source.id, names.normalise(mention.words)), mention)
        note.mentions = list(distinct.values())
        note.facts = list(_facts(draft, linked)) if draft.asserts else []
        for statement in note.statements():
            statement.known_at, statement.seq = note.known_at, next(self._seqs)
        self.pending.add(note.mentions)
        if note.thread:
            earlier = Earlier(note.id, [mention.source.id for mention in note.mentions])
            self._threads[note.thread].append(_Turn(note.known_at, note.scope, earlier))

    def _directory(self, note: Note) -> Directory:
        return Directory(self.pending, scopes.audience(note.scope, note.known_at))

    def _known_names(self, note: Note) -> list[KnownName]:
        return linking.known_names(note.text, self._directory(note))

    def _earlier(self, note: Note) -> list[Earlier]:
        if not note.thread:
            return []
        readers = scopes.audience(note.scope, note.known_at)
        lens = Lens(self._copy, readers)
        turns = [*self._threads_before.get(note.thread, ()), *self._threads[note.thread]]
        # The search state may be given the batch before at any moment.
        skipped = self._gone.union(turn.earlier.id for turn in turns)
        found = [
            (int(lens.known_at[row]), Earlier(lens.state.ids[row], lens.mentioned_by(row)))
            for row in reversed(lens.thread(note.thread, _THREAD_MEMORY + len(skipped)))
            if lens.state.ids[row] not in skipped
        ] + [(turn.known_at, turn.earlier) for turn in turns if readers.sees(turn.known_at, turn.scope)]
        found.sort(key=lambda pair: pair[0])
        return [earlier for _, earlier in found[::-1][:_THREAD_MEMORY]]


def _facts(draft: Draft, linked: dict[Name, Mention]) -> Iterator[Fact]:
    note = draft.note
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
            "scope": note.scope,
            "memory": note.id,
        }
        since, until = times.instant(fact.valid_from), times.instant(fact.valid_until)
        if isinstance(fact, StatedAttribute):
            if fact.denies is not None:
                draft.denials[common["id"]] = to_json(fact.denies)
            yield Setting(key=fact.key, value=to_json(fact.value), valid_from=since, valid_until=until, **common)
        elif (target := linked[fact.target]).source != source.source:
            common |= {"type": fact.type, "target": target.source, "target_name": target.words}
            if not fact.ended or since is not None:
                properties = to_json(fact.properties) if fact.properties else None
                yield Assertion(properties=properties, valid_from=since, valid_until=until, **common)
            if fact.ended:
                common["id"] = fact_id(source.source, common["id"])
                yield Ending(valid_from=until, **common)


def _checked(found: Extraction) -> Extraction:
    """The extraction in canonical form, with every end of a fact among its names."""
    canonical: dict[Name, Name] = {}

    def name(given: Name) -> Name:
        if given not in canonical:
            aliases = tuple(names.checked_name(alias, "alias") for alias in given.aliases)
            canonical[given] = Name(names.checked_name(given.words), names.entity_type(given.type), given.sure, aliases)
        return canonical[given]

    for given in found.names:
        name(given)
    relations = [
        replace(
            fact,
            source=name(fact.source),
            type=names.relation_type(fact.type),
            target=name(fact.target),
            properties=fact.properties and rows.checked_object(fact.properties, "properties"),
        )
        for fact in found.relations
    ]
    attributes = [
        replace(
            fact,
            entity=name(fact.entity),
            key=names.checked_name(fact.key, "key"),
            value=rows.checked_json(fact.value),
        )
        for fact in found.attributes
    ]
    return Extraction(list(canonical.values()), relations, attributes)
