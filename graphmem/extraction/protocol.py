"""What an extractor is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol, Self

from graphmem.extraction.schema import Schema


@dataclass(frozen=True)
class KnownName:
    """A stretch of the text that spells, in any case, a name, alias or part of a name of a known entity."""

    start: int
    end: int
    type: str
    name: str
    """The entity's own name."""
    whole: bool
    """Whether the stretch is its name or a declared alias, rather than one word of a person's name."""


@dataclass(frozen=True)
class Turn:
    """An earlier memory of the same thread."""

    text: str
    speaker: str | None = None


@dataclass(frozen=True)
class Passage:
    """One memory's text, and what is known about it. It offers only what all of the memory's readers may see."""

    text: str
    known_at: datetime
    title: str | None = None
    speaker: str | None = None
    known: Callable[[], Sequence[KnownName]] = tuple
    """Finds the known names in the text. Earlier passages add to them, so call it only after yielding those
    passages' extractions."""
    earlier: Callable[[], Sequence[Turn]] = tuple
    """Fetches the thread's last few turns, oldest first. It may be called at any time, and may cost a query."""
    facts: Callable[[], Sequence[str]] = tuple
    """Fetches, in words and newest first, the current facts of the speaker and of the people who are named."""
    schema: Schema = field(default_factory=Schema)
    """The user's own types."""


@dataclass(frozen=True)
class Name:
    """Words that name an entity. Linking, not the extractor, decides which entity that is.

    The speaker and the title are always mentioned; a Name with exactly their words refers to them.
    """

    words: str
    type: str
    sure: bool = True
    """False when the type is a guess, which yields to a declared type and to a sure reading."""
    aliases: tuple[str, ...] = ()
    """Other names that the text states for it."""
    pronoun: bool = False
    """Only the thread's last turns name it: the words are a pronoun ("He", "it"), or the name as those turns have
    it. If they do not settle which entity is meant, it is dropped with its facts."""


@dataclass(frozen=True)
class StatedRelation:
    """A relation that holds, is over or replaces others. Only those in `Extraction.endings` lack an end."""

    source: Name | None
    type: str
    target: Name | None
    properties: Mapping[str, Any] | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    ended: bool = False
    """The text says that the relation is over: at `valid_until`, or else by the time it was written."""
    replaces: bool = False
    """It takes the place of those before it: "I work at Globex now", "my new boss is Kenji"."""
    leans: bool = False
    """The text says so only together with the turn before it, as a bare answer does. It goes when that turn does."""
    shared: bool = False
    """As for `relate`: a role's other holders keep it."""


@dataclass(frozen=True)
class StatedAttribute:
    entity: Name
    key: str
    value: Any
    """Any JSON value; None says that it no longer has one."""
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    denies: str | None = None
    """With no value, the one that is over, when clearing any other would be wrong: "I'm not vegan any more"."""
    leans: bool = False
    """As for a relation."""


@dataclass(frozen=True)
class Extraction:
    """What one passage names and asserts, in the order of the text."""

    names: Sequence[Name] = field(default_factory=tuple)
    relations: Sequence[StatedRelation] = field(default_factory=tuple)
    attributes: Sequence[StatedAttribute] = field(default_factory=tuple)
    endings: Sequence[StatedRelation] = field(default_factory=tuple)
    """The relations that are over and have None for one end, as in "I quit my job"."""

    @classmethod
    def of(cls, names: Sequence[Name], stated: Sequence[StatedRelation], values: Sequence[StatedAttribute]) -> Self:
        """From relations that may lack an end."""
        whole = tuple(each for each in stated if each.source and each.target)
        return cls(names, whole, values, tuple(each for each in stated if not (each.source and each.target)))

    @property
    def all_relations(self) -> Sequence[StatedRelation]:
        return (*self.endings, *self.relations)


class Extractor(Protocol):
    """Reads text. It may be called from several threads."""

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        """Yield one extraction for each passage, in order, each depending on its own passage alone."""
        ...
