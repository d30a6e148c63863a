"""What one recall has fetched from Neo4j.

A walk also brings the attributes that the result seems likely to need. Only what is then asked for is handed on,
so a guess never changes a result.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import Assertion, AttributeStatement, Fact, MemoryRecord, Statement
from graphmem.read.entities import ReadResult
from graphmem.recall import weights
from graphmem.repository.changes import Head
from graphmem.repository.connection import Sent
from graphmem.repository.edges import Answer
from graphmem.repository.reads import Reads, Recalled, Sharing, Start

_NOWHERE = Sharing(1)


class Fetched:
    """The space is taken to stand at `head`, and `confirm` is given where it stood at the first query."""

    def __init__(self, reads: Reads, head: Head, confirm: Callable[[Head], None]) -> None:
        self.head = head
        self.misled = False
        """Whether a walk has reached less than was expected of it, so that what followed must be done again."""
        self._reads = reads
        self._confirm: Callable[[Head], None] | None = confirm
        self._records: dict[str, EntityRecord] = {}
        self._statements: dict[int, Statement] = {}
        self._memories: dict[str, MemoryRecord | None] = {}
        self._described: set[str] = set()
        self._walked: set[int] = set()
        self._owed: tuple[Sharing, Collection[str]] | None = None

    def relations(self, starts: Sequence[Start], depth: int, entities: Iterable[str]) -> ReadResult:
        """The relations that a walk from the starts meets."""
        wanted = self._undescribed(entities)
        found = self._keep(self._reads.recall_relations(starts, depth, self.head.types, weights.HUB, wanted))
        met: list[Statement] = [fact for fact in found.answer.statements if isinstance(fact, Assertion)]
        self._walked.update(fact.seq for fact in met)
        return self._found(met, [])

    def reach(self, walk: Sharing, expected: Collection[str]) -> dict[str, int]:
        """How far each entity is that shared memories lead to.

        A last hop nearly always ends at the `expected` entities. So its query travels with the one for the
        memories that would then be returned, and is answered here on trust.
        """
        if walk.hops == 1 and not self.misled:
            self._owed = walk, expected
            return dict.fromkeys(expected, 1)
        return self._keep(self._reads.recall_memories(walk, weights.HUB, [], [])).reached

    def details(self, memories: Collection[str], entities: Sequence[str], meanwhile: Sent | None = None) -> ReadResult:
        """Those memories and their relations, the walks' relations, and the attributes that bear on either."""
        ids, undescribed = [id for id in memories if id not in self._memories], self._undescribed(entities)
        if self._confirm or self._owed or ids or undescribed:
            (walk, expected), self._owed = self._owed or (_NOWHERE, ()), None
            found = self._keep(self._reads.recall_memories(walk, weights.HUB, ids, undescribed, meanwhile))
            self._memories |= dict.fromkeys(ids) | {memory.id: memory for memory in found.answer.memories}
            self.misled |= not all(id in found.reached for id in expected)
        facts = [fact for _, fact in sorted(self._statements.items()) if isinstance(fact, Fact)]
        described = {
            *entities,
            *(f.source.id for f in facts if isinstance(f, AttributeStatement) and f.memory in memories),
        }
        wanted: list[Statement] = [
            fact
            for fact in facts
            if (
                fact.source.id in described
                if isinstance(fact, AttributeStatement)
                else fact.memory in memories or fact.seq in self._walked
            )
        ]
        return self._found(wanted, [memory for id in memories if (memory := self._memories[id])])

    def _undescribed(self, entities: Iterable[str]) -> list[str]:
        return [id for id in entities if id not in self._described]

    def _keep(self, found: Recalled) -> Recalled:
        if confirm := self._confirm:
            self._confirm = None
            confirm(found.head)
            self._reads = self._reads.at(found.answer.as_of)
        self._records |= found.answer.entities
        self._statements |= {statement.seq: statement for statement in found.answer.statements}
        self._described.update(found.described)
        return found

    def _found(self, statements: list[Statement], memories: list[MemoryRecord]) -> ReadResult:
        return ReadResult(
            self._reads, Answer(self._reads.visibility.as_of or 0, self._records, statements, memories, [])
        )
