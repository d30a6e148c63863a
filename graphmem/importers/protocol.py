"""What a format is, what it is told, and what it yields."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from graphmem.domain import identity
from graphmem.domain.inputs import FactRow, MemoryRow
from graphmem.domain.messages import Turn
from graphmem.importers.file import File

_OWNER_KEYS = ("user_id", "userid", "user-id")
_SECONDS = re.compile(r"(\d{9,10}|\d{12,13})(\.\d*)?")
_STATUS = re.compile(
    r"(?i) ?[(\[](?:(?:he|she|they)(?: ?/ ?\w+)+|external|extern|guest|unverified|(?:co-)?host|via [^()]*)[)\]]"
)
_SURNAME_FIRST = re.compile(r"^([^\s,]+), (?![A-Z]\w?[A-Z]|Jr\b|Sr\b|Inc\b|Ltd\b)([^\s,.]+)(?=$| \()")


@dataclass(frozen=True)
class Options:
    """The arguments of `import_files` that bear on reading."""

    speaker: str | None = None
    date_order: str | None = None
    type: str | None = None
    name: Sequence[str] = ()
    id: str | None = None
    relations: Mapping[str, str] = field(default_factory=dict)
    has_time: bool = False
    has_scope: bool = False
    shared: dict[Any, Any] = field(default_factory=dict)
    """Where a format keeps what it learns from one file of the import for the next."""


class Document(NamedTuple):
    id: str
    text: str
    title: str | None = None
    metadata: Mapping[str, Any] | None = None
    known_at: str | None = None


class Conversation(NamedTuple):
    """Turns of a thread. Several with one thread are joined in order of time."""

    thread: str
    turns: list[Turn]


class Aliases(NamedTuple):
    """Other names for something whose type is only known once the texts about it have been read."""

    name: str
    aliases: list[str]


class LeftOut(NamedTuple):
    """A part of a file that is not imported, such as "media". The summary counts these."""

    what: str


class HeldBack(NamedTuple):
    """A part of a file that cannot be read as it is, where the other parts do not depend on it."""

    reason: str


class Item(NamedTuple):
    place: str
    """Where it came from, such as "a.csv, line 3"."""
    content: MemoryRow | FactRow | Document | Conversation | Aliases | LeftOut | HeldBack
    owner: str | None = None
    """The `user_id` that the file gives it."""
    early: bool = False
    """Whether to store it before all else, so that texts can be linked to it."""


class Format(NamedTuple):
    name: str
    endings: tuple[str, ...]
    matches: Callable[[File, Options], object]
    """Whether a file with one of those endings is in this format."""
    read: Callable[[File, Options], Iterable[Item]]
    keys: tuple[str, ...] = ()
    """The keys of its JSON records, by which the nearest format is named for a file that is in none."""
    rank: int = 0
    """Formats that take nearly anything have a higher rank, and are asked last."""


def always(file: File, options: Options) -> bool:
    return True


def owner_of(record: Mapping[str, Any]) -> str | None:
    found = next((value for key, value in record.items() if key.lower().replace(" ", "_") in _OWNER_KEYS), None)
    return None if found in (None, "") else str(found)


def moment(value: Any) -> Any:
    """A time that a file gives in seconds or milliseconds since 1970 as a datetime, and any other as it is."""
    if not _SECONDS.fullmatch(str(value)):
        return value
    seconds = float(value)
    return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)


def person(shown: str) -> str:
    """The name of someone whom a directory or a meeting shows as "Reyes, Jon (he/him)".

    Any other words in brackets stay, since they may be what tells two people apart.
    """
    return _SURNAME_FIRST.sub(r"\2 \1", identity.tidy(_STATUS.sub("", shown))) or shown


def with_ids(thread: str, turns: Iterable[Turn]) -> list[Turn]:
    """The turns, each with an id. One that has none is known by its words, its time and how far in it comes.

    No other turn's words go into an id: it would confirm a guess at them after they were forgotten.
    """
    found, offset = [], 0
    for turn in turns:
        id = turn.id or identity.digest(repr((thread, offset, turn.speaker, turn.text, str(turn.known_at))))
        offset += len(turn.text)
        # Apps that cut a text short can leave half of an emoji, which cannot be stored.
        found.append(turn._replace(id=id, text=turn.text.encode(errors="ignore").decode()))
    return found
