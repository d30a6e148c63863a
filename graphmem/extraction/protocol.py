"""What an extractor is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol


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
class Passage:
    """One memory's text, and what is known about it."""

    text: str
    known_at: datetime
    title: str | None = None
    speaker: str | None = None
    known: Callable[[], Sequence[KnownName]] = tuple
    """Finds the known names that all of the memory's readers may see. Earlier passages add to them,
    so call it only after yielding those passages' extractions."""


@dataclass(frozen=True)
class Name:
    """Words that name an entity. Linking, not the extractor, decides which entity that is.

    The speaker and the title are always mentioned; a Name with exactly their words refers to them.
    """

    words: str
    type: str
    sure: bool = True
    """False when the type is a guess, which yields to a known entity of that name."""
    aliases: tuple[str, ...] = ()
    """Other names that the text states for it."""


@dataclass(frozen=True)
class StatedRelation:
    source: Name
    type: str
    target: Name
    properties: Mapping[str, Any] | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    ended: bool = False
    """The text says that the relation is over: at `valid_until`, or else by the time it was written."""


@dataclass(frozen=True)
class StatedAttribute:
    entity: Name
    key: str
    value: Any
    """Any JSON value; None says that it no longer has one."""
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    denies: str | None = None
    """The value that is over, when clearing any other would be wrong."""


@dataclass(frozen=True)
class Extraction:
    """What one passage names and asserts, in the order of the text."""

    names: Sequence[Name] = field(default_factory=tuple)
    relations: Sequence[StatedRelation] = field(default_factory=tuple)
    attributes: Sequence[StatedAttribute] = field(default_factory=tuple)


class Extractor(Protocol):
    """Reads text. It may be called from several threads."""

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        """Yield one extraction for each passage, in order, each depending on its own passage alone."""
        ...
