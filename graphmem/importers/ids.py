"""Ids for rows that have none, so that importing a file again writes nothing."""

import json
import sqlite3
from datetime import datetime

from graphmem.domain import identity
from graphmem.domain.inputs import ContentId, FactRow, MemoryRow
from graphmem.errors import InvalidInputError


class SeenRows:
    """What one pass over the files has seen. It is on disk, so that it can be of any size."""

    def __init__(self, default_scope: str) -> None:
        self._default_scope = default_scope
        # An empty name gives a private file that SQLite deletes. Only one thread at a time drives a pass.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE repeats (content TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
            CREATE TABLE ids (id TEXT PRIMARY KEY, content TEXT, place TEXT) WITHOUT ROWID;
            """
        )

    def close(self) -> None:
        self._seen.close()

    def start_file(self) -> None:
        self._seen.execute("DELETE FROM repeats")

    def identified(self, row: MemoryRow | FactRow, place: str) -> MemoryRow | FactRow:
        """The row with an id. An id of its own is refused if an earlier row used it for something else."""
        content = self._fingerprint(row)
        if row.id is None:
            return row.model_copy(update={"id": ContentId(identity.digest(f"{content}\n{self._repeat(content)}"))})
        earlier = self._seen.execute("SELECT content, place FROM ids WHERE id = ?", (row.id,)).fetchone()
        if earlier is None:
            self._seen.execute("INSERT INTO ids VALUES (?, ?, ?)", (row.id, content, place))
        elif earlier[0] != content:
            raise InvalidInputError(f"id {row.id!r} is also used at {earlier[1]}, for a different row")
        return row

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
        return identity.digest(json.dumps(content, sort_keys=True, default=datetime.isoformat), size=16)
