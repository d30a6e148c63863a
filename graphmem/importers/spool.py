"""What an import has read and not yet stored. It is on disk, so that it can be of any size."""

import json
import pickle
import sqlite3
from collections.abc import Iterator
from datetime import UTC

from graphmem.domain import identity, times
from graphmem.domain.inputs import ContentId, FactRow, MemoryRow
from graphmem.errors import InvalidInputError
from graphmem.importers.protocol import Aliases, Conversation, Item

_EARLY, _IN_FILE_ORDER, _CONVERSATIONS, _LAST = range(4)


class Spool:
    """`default_scope` is the stored form of the scope that rows naming none will get: it goes into their ids."""

    def __init__(self, default_scope: str) -> None:
        self.repeated = 0
        """How many rows were left out as copies of earlier ones."""
        self._default_scope = default_scope
        # An empty name gives a private file that SQLite deletes. Only one thread at a time drives an import.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE repeats (content TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
            CREATE TABLE ids (id TEXT PRIMARY KEY, content TEXT, place TEXT) WITHOUT ROWID;
            CREATE TABLE items (stage INTEGER, thread TEXT, start INTEGER, owner TEXT, item BLOB);
            CREATE INDEX threads ON items (thread, start) WHERE thread IS NOT NULL;
            """
        )

    def close(self) -> None:
        self._seen.close()

    def start_file(self) -> None:
        self._seen.execute("DELETE FROM repeats")

    def add(self, item: Item) -> None:
        content, stage, thread, start = item.content, _EARLY if item.early else _IN_FILE_ORDER, None, None
        if isinstance(content, MemoryRow | FactRow):
            words = self._fingerprint(content)
            id = content.id or ContentId(identity.digest(f"{words}\n{self._repeat(words)}"))
            if not self._is_new(id, words, item.place):
                self.repeated += 1
                return
            item = item._replace(content=content.model_copy(update={"id": id}))
        elif isinstance(content, Conversation):
            if not content.turns:
                return
            stage, thread, start = _CONVERSATIONS, content.thread, times.instant(content.turns[0].known_at, "known_at")
        elif isinstance(content, Aliases):
            stage = _LAST
        self._seen.execute(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?)", (stage, thread, start, item.owner, pickle.dumps(item))
        )

    def owners(self) -> list[str]:
        return [one for (one,) in self._seen.execute("SELECT DISTINCT owner FROM items WHERE owner NOT NULL")]

    def keep_only(self, owner: str) -> int:
        """Drop what belongs to other users, and say how many items that was."""
        return self._seen.execute("DELETE FROM items WHERE owner != ?", (owner,)).rowcount

    def items(self) -> Iterator[Item]:
        """Everything in the order to store it. Conversations are whole and oldest first, as links look back."""
        for stage in range(_LAST + 1):
            if stage == _CONVERSATIONS:
                threads = "SELECT thread FROM items WHERE thread NOT NULL GROUP BY 1 ORDER BY min(start), min(rowid)"
                yield from (self._joined(thread) for (thread,) in self._seen.execute(threads))
            else:
                yield from self._loaded("stage = ? ORDER BY rowid", stage)

    def _loaded(self, condition: str, value: object) -> Iterator[Item]:
        found = self._seen.execute(f"SELECT item FROM items WHERE {condition}", (value,))
        return (pickle.loads(item) for (item,) in found)

    def _joined(self, thread: str) -> Item:
        parts = list(self._loaded("thread = ? ORDER BY start, rowid", thread))
        turns = (turn for part in parts if isinstance(part.content, Conversation) for turn in part.content.turns)
        return parts[0]._replace(content=Conversation(thread, list({(t.id, t.text): t for t in turns}.values())))

    def _is_new(self, id: str, content: str, place: str) -> bool:
        earlier = self._seen.execute("SELECT content, place FROM ids WHERE id = ?", (id,)).fetchone()
        if earlier is None:
            self._seen.execute("INSERT INTO ids VALUES (?, ?, ?)", (id, content, place))
        elif earlier[0] != content:
            raise InvalidInputError(f"id {id!r} is also used at {earlier[1]}, for a different row")
        return earlier is None

    def _repeat(self, content: str) -> int:
        found = self._seen.execute("SELECT count FROM repeats WHERE content = ?", (content,)).fetchone()
        count = found[0] + 1 if found else 1
        self._seen.execute("REPLACE INTO repeats VALUES (?, ?)", (content, count))
        return count

    def _fingerprint(self, row: MemoryRow | FactRow) -> str:
        # Keys at their defaults are left out, so that ids outlive the addition of a key.
        content = {
            key: value for key, value in vars(row).items() if key not in ("id", "replace") and (key == "value" or value)
        }
        content.setdefault("scope", self._default_scope)
        return identity.digest(
            json.dumps(content, sort_keys=True, default=lambda time: time.astimezone(UTC).isoformat()), size=16
        )
