"""What an entity is called, and from when and for whom.

Name uses that differ only in their time are of one sort. Each entity keeps the earliest of each sort, so that
its name, its aliases and whether it exists can be worked out for any reader without visiting its statements.
"""

from collections.abc import Hashable, Iterable
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.scopes import Reader
from graphmem.domain.times import DAWN

_SEPARATOR = "\x1f"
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
SURE = (Basis.GIVEN, Basis.READ)


class NameUse(NamedTuple):
    known_at: int
    seq: int
    basis: str
    text: str
    scope: str
    retracted_at: int | None = None

    @property
    def sort(self) -> Hashable:
        """Its fields apart from its time. Only the earliest of a sort matters: it is visible whenever a later is."""
        return self[2:]

    def encode(self) -> str:
        """Text whose last 25 characters sort by time, and whose start says which sort of name use it is."""
        retracted = "" if self.retracted_at is None else str(self.retracted_at)
        stamp = f"{self.known_at - DAWN:015x}{self.seq:010x}"
        return _SEPARATOR.join((self.basis, self.text, self.scope, retracted, stamp))

    @staticmethod
    @lru_cache(maxsize=1 << 13)
    def decode(entry: str) -> "NameUse":
        basis, text, scope, retracted, stamp = entry.split(_SEPARATOR)
        known_at, seq = int(stamp[:15], 16) + DAWN, int(stamp[15:], 16)
        return NameUse(known_at, seq, basis, text, scope, int(retracted) if retracted else None)


def earliest(name_uses: Iterable[NameUse]) -> list[NameUse]:
    """The first name use of each sort, which is all that any reader can tell apart."""
    first: dict[object, NameUse] = {}
    for name_use in sorted(name_uses, key=_ORDER):
        first.setdefault(name_use.sort, name_use)
    return list(first.values())


def may_be_mistaken(guess: EntityRef, type: str) -> bool:
    """Whether a name whose type was guessed may really be of this one. People and places often share a single name."""
    return {guess.type, type} != {"PERSON", "LOCATION"} or " " in guess.key


class KnownEntity:
    """An entity as one reader knows it."""

    __slots__ = ("created_at", "declared", "given", "guessed", "name", "name_uses", "ref")

    def __init__(self, ref: EntityRef, name: str, created_at: int, name_uses: list[NameUse]) -> None:
        self.ref, self.name, self.created_at, self.name_uses = ref, name, created_at, name_uses
        self.declared = [name]
        """Its name, and the aliases that a link may follow."""
        self.given = False
        """Whether a structured write has named it."""
        self.guessed = True
        """Whether nothing has made its type plain."""
        for _, _, basis, text, _, _ in name_uses:
            if basis == Basis.ALIAS:
                self.declared.append(text)
            elif basis in SURE:
                self.given, self.guessed = self.given or basis == Basis.GIVEN, False

    @property
    def aliases(self) -> list[str]:
        found = {self.ref.key: self.name}
        for name_use in self.name_uses:
            if name_use.basis not in OWN:
                found.setdefault(normalise(name_use.text), name_use.text)
        return list(found.values())[1:]

    def called(self, basis: Basis) -> list[str]:
        return [name_use.text for name_use in self.name_uses if name_use.basis == basis]


class EntityRecord(NamedTuple):
    """An entity with the name uses of every scope and time."""

    ref: EntityRef
    entries: list[str]

    @property
    def name_uses(self) -> list[NameUse]:
        return [NameUse.decode(entry) for entry in self.entries]

    def seen_by(self, reader: Reader) -> KnownEntity | None:
        return known_entity(self.ref, map(NameUse.decode, self.entries), reader)


def known_entity(ref: EntityRef, name_uses: Iterable[NameUse], reader: Reader) -> KnownEntity | None:
    """The entity as the reader knows it, if it knows it at all."""
    seen = sorted((n for n in name_uses if reader.sees(n.known_at, n.scope, n.retracted_at)), key=_ORDER)
    first = next((name_use for name_use in seen if name_use.basis in OWN), None)
    return KnownEntity(ref, first.text, first.known_at, seen) if first else None


def texts(entries: Iterable[str]) -> set[tuple[str, str]]:
    """The basis and text of each encoded name use, which is quicker than decoding them."""
    return {(entry[0], entry[2 : entry.index(_SEPARATOR, 2)]) for entry in entries}
