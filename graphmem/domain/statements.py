"""Statements: what is stored. Times are microseconds, and JSON values are kept as their text."""

import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from graphmem.domain import limits, pronouns
from graphmem.domain.identity import ID_BYTES, SYMMETRIC, EntityRef, digest, normalise, tidy, unqualified
from graphmem.domain.name_uses import GROUNDED, Basis, NameUse
from graphmem.domain.times import DAWN, NEVER

NAME_KEY = "name"
GENERATED = "m-"
"""The start of a memory id that the caller did not choose."""


@dataclass(kw_only=True)
class Statement:
    """Something said about the entity `source`, spelled `source_name`. `seq` is its place in write order."""

    source: EntityRef
    source_name: str
    scope: str
    known_at: int = 0
    seq: int = 0
    retracted_at: int | None = None

    @property
    def learned(self) -> tuple[int, int]:
        """Its place in the order in which statements became known."""
        return self.known_at, self.seq

    def ends(self) -> list[EntityRef]:
        return [self.source]

    def name_uses(self) -> Iterator[tuple[EntityRef, NameUse]]:
        """What this statement calls the entities that it touches."""
        for ref, basis, text in self._names():
            yield ref, NameUse(self.known_at, self.seq, basis, text, self.scope, self.retracted_at)
            if basis in GROUNDED and (plain := unqualified(text)):
                yield ref, NameUse(self.known_at, self.seq, Basis.ALIAS, plain, self.scope, self.retracted_at)

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        raise NotImplementedError


@dataclass(kw_only=True)
class MentionStatement(Statement):
    """The link from some words of a memory to an entity."""

    words: str
    rule: str
    confidence: float
    basis: str
    aliases: Sequence[str] = ()
    role: str | None = None
    """"title" or "speaker", when the memory is about the entity or was said by it."""
    evidence: str | None = None
    """The earlier memory of the thread that decided the link, if one had to."""
    retyped: bool = False
    """Whether it took over from a mention of a namesake whose type was a guess."""

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        yield self.source, self.basis, self.source_name
        pronoun = self.rule == "pronoun" or (self.rule == "relink" and self.words.lower() in pronouns.ALL)
        if normalise(self.words) != self.source.key and not pronoun:
            yield self.source, Basis.MENTIONED, self.words
        for alias in self.aliases:
            yield self.source, Basis.ALIAS, alias


@dataclass(kw_only=True)
class Fact(Statement):
    """A statement with an id. One read from a `memory` spells its ends with that memory's words."""

    id: str
    memory: str | None = None
    snapshot: str | None = None
    zone: str | None = None
    """The time zone that it was said in, unless that is UTC."""
    given: bool = False
    """Whether the caller gave it with its memory, so that reading the text again keeps it."""
    evidence: str | None = None
    """The turn that its memory answers, if it would not have been read without that turn."""
    said_at: int | None = None
    """When its memory was known, if this is a copy that was made later, on another entity."""

    @property
    def said(self) -> tuple[int, int]:
        """Like `learned`, but a copy that was made by a correction counts from its memory's time."""
        return self.known_at if self.said_at is None else self.said_at, self.seq

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        if self.memory is None:
            yield self.source, Basis.GIVEN, self.source_name


@dataclass(kw_only=True)
class Declaration(Fact):
    aliases: Sequence[str] = ()

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        yield from super()._names()
        for alias in self.aliases:
            yield self.source, Basis.ALIAS, alias


@dataclass(kw_only=True)
class Dated(Fact):
    valid_from: int | None = None
    valid_until: int | None = None

    @property
    def start(self) -> int:
        if self.valid_from is not None:
            return self.valid_from
        return self.known_at if self.valid_until is None else DAWN

    @property
    def expiry(self) -> int:
        return NEVER if self.valid_until is None else self.valid_until

    @property
    def order(self) -> tuple[int, int, int]:
        """Later statements prevail: by start, then by when they were known, then by when written."""
        return self.start, self.known_at, self.seq


@dataclass(kw_only=True)
class AttributeStatement(Dated):
    """A value of an attribute; the value `null` clears it."""

    key: str
    value: str
    only: str | None = None
    """The one attribute statement that expires at this one's start, when a snapshot withdraws its own row."""

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        yield from super()._names()
        if self.key == NAME_KEY and self.value.startswith('"'):
            alias = tidy(json.loads(self.value))
            if 0 < len(alias) <= limits.NAME_CHARS:
                yield self.source, Basis.ALIAS, alias


@dataclass(kw_only=True)
class RelationStatement(Dated):
    """A statement about a relation between two entities."""

    type: str
    target: EntityRef
    target_name: str

    @property
    def triple(self) -> tuple[str, str, str]:
        """Which relation it is about."""
        if self.type in SYMMETRIC and self.target.id < self.source.id:
            return self.target.id, self.type, self.source.id
        return self.source.id, self.type, self.target.id

    @property
    def is_tenure(self) -> bool:
        return self.type == "HOLDS" and self.target.type == "ROLE"

    def ends(self) -> list[EntityRef]:
        return [self.source, self.target]

    def ending(self, at: int | None, only: str | None = None) -> "Ending":
        """A statement that this relation ended `at` some time, or else when that statement is known."""
        own = {field.name: getattr(self, field.name) for field in fields(RelationStatement)}
        return replace(Ending(**own, only=only), valid_from=at, valid_until=None)

    def _names(self) -> Iterator[tuple[EntityRef, str, str]]:
        if self.memory is None:
            yield self.source, Basis.GIVEN, self.source_name
            yield self.target, Basis.GIVEN, self.target_name


class End(NamedTuple):
    """That an assertion stops holding `at` some time, for readers who see the statement that says so."""

    at: int
    known_at: int
    scope: str
    retracted_at: int | None
    memory: str | None


@dataclass(kw_only=True)
class Assertion(RelationStatement):
    """That a relation holds. `endings` is derived from the other statements, for walks to test inline."""

    properties: str | None = None
    shared: bool = False
    endings: Sequence[End] = ()


@dataclass(kw_only=True)
class Ending(RelationStatement):
    """That a relation stopped holding at this statement's start."""

    only: str | None = None
    """The one assertion that it ends, when a snapshot withdraws its own row."""
    reach: str | None = None
    """What an ending that was read from text ends:

    - "pair": the relation between its two ends, however that was put;
    - "source": all of its source's relations of this type, but the one with its target. If the text spares none,
      as in "I quit my job", the target is the source itself;
    - "target": the same, from the other end.
    """

    @property
    def is_wide(self) -> bool:
        return self.reach in ("source", "target")


@dataclass(kw_only=True)
class MemoryRecord:
    """A memory as it is stored: its text, its links, and what search needs to know of it."""

    id: str
    text: str
    scope: str
    known_at: int = 0
    seq: int = 0
    title: str | None = None
    speaker: str | None = None
    thread: str | None = None
    document: str | None = None
    metadata: str | None = None
    valid_until: int | None = None
    zone: str | None = None
    vector: bytes = b""
    mentions: list[MentionStatement] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    forgotten: Sequence[str] = ()
    """The `gist` of each of its facts that was forgotten, so that reading the text again does not bring one back."""
    place: int | None = None
    """For a turn, how many were stored in its thread and scope before it."""

    @property
    def asserts(self) -> bool:
        """False for the turn of an assistant or a tool, whose speaker is no entity."""
        return not self.speaker or any(mention.role == "speaker" for mention in self.mentions)

    def statements(self) -> list[Statement]:
        return [*self.mentions, *self.facts]


@dataclass(kw_only=True)
class Trace:
    """Where a turn stood whose words were erased. `words`, `id` and `speaker` are their `transcripts.mark`s."""

    thread: str
    """The thread's `transcripts.thread_key`."""
    scope: str
    known_at: int
    seq: int
    words: str
    place: int | None = None
    id: str | None = None
    speaker: str | None = None


def is_generated(id: str) -> bool:
    """Whether graphmem made this id of a memory or a thread."""
    return id.startswith(GENERATED) and len(id) >= len(GENERATED) + 16


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def fact_id(source: EntityRef, seed: str | None = None) -> str:
    """An id that starts with its entity's, which is how a fact is found again. A seed makes it repeatable."""
    return source.id + (secrets.token_hex(8) if seed is None else digest(seed, size=8))


def gist(fact: Fact) -> str:
    """A short fingerprint of what a memory's fact is about, whatever its value, its dates and its entities' types."""
    about = fact.type if isinstance(fact, RelationStatement) else getattr(fact, "key", "")
    return digest(repr((fact.memory, isinstance(fact, Ending), about, sorted(end.key for end in fact.ends()))), size=3)


def source_of(fact_id: str) -> str:
    return fact_id[: 2 * ID_BYTES]
