"""What one recall has fetched from Neo4j.

A walk also brings what the result seems likely to need, which usually spares a second round trip. Only what
is then asked for is handed on, so a guess never changes a result.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from graphmem.namings import EntityRecord
from graphmem.reading.entities import Found
from graphmem.repository.changes import Head
from graphmem.repository.edges import Answer
from graphmem.repository.reads import Reads, Recalled, Walks
from graphmem.statements import Fact, Note, Setting, Statement


class Fetched:
    """`confirm` is given where the space stood at the first query. `idle` walks nowhere."""

    def __init__(self, reads: Reads, idle: Walks, confirm: Callable[[Head], None]) -> None:
        self.idle = idle
        self._reads = reads
        self._confirm: Callable[[Head], None] | None = confirm
        self._records: dict[str, EntityRecord] = {}
        self._statements: dict[int, Statement] = {}
        self._notes: dict[str, Note | None] = {}
        self._described: set[str] = set()
        self._walked: set[int] = set()

    def walk(self, walks: Walks, memories: Iterable[str], entities: Iterable[str]) -> tuple[Found, dict[str, int]]:
        """The relations that the walks met, and how far each entity is that shared memories lead to."""
        found = self._ask(walks, memories, entities)
        self._walked.update(found.walked)
        met = [self._statements[seq] for seq in found.walked if seq in self._statements]
        return self._found(met, []), found.reached

    def details(self, memories: Collection[str], entities: Sequence[str]) -> Found:
        """Those memories and their relations, the walks' relations, and the attributes that bear on either."""
        if self._confirm or not (self._notes.keys() >= set(memories) and self._described.issuperset(entities)):
            self._ask(self.idle, memories, entities)
        facts = [fact for _, fact in sorted(self._statements.items()) if isinstance(fact, Fact)]
        described = {*entities, *(f.source.id for f in facts if isinstance(f, Setting) and f.memory in memories)}
        wanted: list[Statement] = [
            fact
            for fact in facts
            if (
                fact.source.id in described
                if isinstance(fact, Setting)
                else fact.memory in memories or fact.seq in self._walked
            )
        ]
        return self._found(wanted, [note for id in memories if (note := self._notes[id])])

    def _ask(self, walks: Walks, memories: Iterable[str], entities: Iterable[str]) -> Recalled:
        ids = [id for id in memories if id not in self._notes]
        found = self._reads.recall(walks, ids, [id for id in entities if id not in self._described])
        if confirm := self._confirm:
            self._confirm = None
            confirm(found.head)
            self._reads = self._reads.at(found.answer.as_of)
        self._records |= found.answer.entities
        self._statements |= {statement.seq: statement for statement in found.answer.statements}
        self._notes |= dict.fromkeys(ids) | {note.id: note for note in found.answer.notes}
        self._described.update(found.described)
        return found

    def _found(self, statements: list[Statement], notes: list[Note]) -> Found:
        return Found(self._reads, Answer(self._reads.sight.as_of or 0, self._records, statements, notes, []))
