"""What an entity is called, and from when and for whom.

Each entity keeps the earliest naming of each sort, so that its name, aliases and very existence can be
worked out for any reader without visiting the statements that touch it.
"""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from graphmem.names import Ref, normalise
from graphmem.scopes import Reader
from graphmem.times import DAWN

_SEPARATOR = "\x1f"
_STAMP_CHARS = 25
_ORDER = attrgetter("known_at", "seq", "basis", "text")


class Basis(StrEnum):
    """Why an entity goes by some words."""

    GIVEN = "n"
    """Its name, from a structured write."""
    READ = "t"
    """Its name, from text that made its type plain."""
    GUESSED = "g"
    """Its name, from text that did not."""
    LINKED = "l"
    """Its name, repeated by a mention that was linked on other evidence."""
    ALIAS = "a"
    """Another name that was declared or stated."""
    MENTIONED = "m"
    """Other words that a mention used."""


GROUNDED = frozenset({Basis.GIVEN, Basis.READ, Basis.GUESSED})
OWN = GROUNDED | {Basis.LINKED}
_GIVEN, _ALIAS, _PLAIN = Basis.GIVEN, Basis.ALIAS, (Basis.GIVEN, Basis.READ)


class Naming(NamedTuple):
    known_at: int
    seq: int
    basis: str
    text: str
    scope: str
    retracted_at: int | None = None

    def encode(self) -> str:
        """Text whose last 25 characters sort by time, and whose start says which sort of naming it is."""
        retracted = "" if self.retracted_at is None else str(self.retracted_at)
        stamp = f"{self.known_at - DAWN:015x}{self.seq:010x}"
        return _SEPARATOR.join((self.basis, self.text, self.scope, retracted, stamp))

    @staticmethod
    @lru_cache(maxsize=1 << 13)
    def decode(entry: str) -> "Naming":
        basis, text, scope, retracted, stamp = entry.split(_SEPARATOR)
        known_at, seq = int(stamp[:15], 16) + DAWN, int(stamp[15:], 16)
        return Naming(known_at, seq, basis, text, scope, int(retracted) if retracted else None)


def earliest(namings: Iterable[Naming]) -> list[Naming]:
    """The first naming of each sort, which is all that any reader can tell apart."""
    first: dict[object, Naming] = {}
    for naming in sorted(namings, key=_ORDER):
        first.setdefault(naming[2:], naming)
    return list(first.values())


class Known:
    """An entity as one reader knows it."""

    __slots__ = ("created_at", "declared", "given", "guessed", "name", "namings", "ref")

    def __init__(self, ref: Ref, name: str, created_at: int, namings: list[Naming]) -> None:
        self.ref, self.name, self.created_at, self.namings = ref, name, created_at, namings
        self.declared = [name]
        """Its name, and the aliases that a link may follow."""
        self.given = False
        """Whether a structured write has named it."""
        self.guessed = True
        """Whether nothing has made its type plain."""
        for _, _, basis, text, _, _ in namings:
            if basis == _ALIAS:
                self.declared.append(text)
            elif basis in _PLAIN:
                self.given, self.guessed = self.given or basis == _GIVEN, False

    @property
    def aliases(self) -> list[str]:
        found = {self.ref.key: self.name}
        for naming in self.namings:
            if naming.basis not in OWN:
                found.setdefault(normalise(naming.text), naming.text)
        return list(found.values())[1:]

    def called(self, basis: Basis) -> list[str]:
        return [naming.text for naming in self.namings if naming.basis == basis]


class EntityRecord(NamedTuple):
    """An entity with the namings of every scope and time."""

    ref: Ref
    entries: list[str]

    @property
    def namings(self) -> list[Naming]:
        return [Naming.decode(entry) for entry in self.entries]

    def seen_by(self, reader: Reader) -> Known | None:
        seen = [n for n in map(Naming.decode, self.entries) if reader.sees(n.known_at, n.scope, n.retracted_at)]
        if len(seen) > 1:
            seen.sort(key=_ORDER)
        for naming in seen:
            if naming.basis in OWN:
                return Known(self.ref, naming.text, naming.known_at, seen)
        return None

    def with_naming(self, naming: Naming) -> "EntityRecord":
        """The record with one more naming, or itself if it has an earlier one of that sort."""
        new = naming.encode()
        sort = new[:-_STAMP_CHARS]
        if any(old <= new and old.startswith(sort) for old in self.entries):
            return self
        return EntityRecord(self.ref, [new, *(old for old in self.entries if not old.startswith(sort))])


def latest(entries: Iterable[str]) -> int:
    """When the last of these encoded namings became known."""
    last = max(entries, key=lambda entry: entry[-_STAMP_CHARS:], default=None)
    return Naming.decode(last).known_at if last else DAWN


def texts(entries: Iterable[str]) -> set[tuple[str, str]]:
    """The basis and text of each encoded naming, which is quicker than decoding them."""
    return {(entry[0], entry[2 : entry.index(_SEPARATOR, 2)]) for entry in entries}
