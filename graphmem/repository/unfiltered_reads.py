"""The unfiltered reads that keeping a space consistent needs."""

from collections.abc import Iterable, Sequence
from typing import Any

from graphmem.domain import endings, timeline
from graphmem.domain.identity import EntityRef, Space
from graphmem.domain.name_uses import EntityRecord
from graphmem.domain.statements import Ending, Fact, MemoryRecord, RelationStatement, Trace
from graphmem.repository import edges
from graphmem.repository.connection import Run
from graphmem.repository.edges import Answer
from graphmem.repository.queries import query


class UnfilteredReads:
    """Reads that ignore scope and time. Nothing that they return may reach a reader unfiltered."""

    def __init__(self, run: Run, space: Space) -> None:
        self.run = run
        self.space = space

    def _rows(self, name: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        return self.run(query(name), {"space": self.space.id, **parameters})

    def memories(self, ids: Iterable[str], documents: Iterable[str] = (), *, vectors: bool = False) -> Answer:
        return edges.answer(self._rows("raw_memories", ids=list(ids), documents=list(documents), whole=vectors))

    def bare_memories(self, ids: Iterable[str]) -> list[MemoryRecord]:
        """Without their statements, to find which `memories` visits every fact of their subjects."""
        return edges.answer(self._rows("bare_memories", ids=list(ids), whole=False)).memories

    def entities(self, ids: Iterable[str]) -> dict[str, EntityRecord]:
        return edges.answer(self._rows("raw_entities", ids=list(ids))).entities

    def touching(self, ids: Iterable[str]) -> Answer:
        return edges.answer(self._rows("touching", ids=list(ids)))

    def first_of_each_sort(self, ids: Iterable[str]) -> Answer:
        """Of the statements that touch these entities, the earliest of each sort of name use."""
        return edges.answer(self._rows("first_of_each_sort", ids=list(ids)))

    def linked_to(self, ids: Iterable[str]) -> Answer:
        return edges.answer(self._rows("linked_to", ids=list(ids)))

    def resting_on(self, ids: Iterable[str], memories: Iterable[str]) -> Answer:
        return edges.answer(self._rows("resting_on", ids=list(ids), memories=list(memories)))

    def answering(self, turns: Sequence[MemoryRecord]) -> list[str]:
        """The ids of the memories with a fact that was read as an answer to one of these turns."""
        ids, after = [turn.id for turn in turns], min(turn.seq for turn in turns)
        return [row[0] for row in self._rows("answering", ids=ids, after=after)]

    def reached(self, links: Iterable[RelationStatement]) -> list[RelationStatement]:
        """The assertions that these statements may end although their two entities differ, as "I quit" does."""
        anchors, ended, renamed = set(), set(), set()
        types: set[str] = set()
        for link in links:
            both_ways = {(link.source.id, link.target.id), (link.target.id, link.source.id)}
            if link.type == "SAME_AS":
                renamed |= both_ways
            elif isinstance(link, Ending) and link.is_wide:
                anchors.add((link.source if link.reach == "source" else link.target).id)
                types.update(map(edges.edge_type, endings.types_ended_by(link.type)))
            elif isinstance(link, Ending) and link.reach:
                ended |= both_ways
        if not (anchors or ended or renamed):
            return []
        text = query("reached", types=edges.relation_pattern(types))
        given = {"anchors": list(anchors), "types": list(types), "ended": list(ended), "renamed": list(renamed)}
        found = edges.answer(self.run(text, {"space": self.space.id, **given})).statements
        return [link for link in found if isinstance(link, RelationStatement)]

    def related(self, links: Iterable[RelationStatement]) -> list[RelationStatement]:
        """Every statement that bears on when these relations end."""
        pairs, roles = set(), set()
        for link in links:
            if link.is_tenure:
                roles.add(link.target.id)
            else:
                pairs.add((link.source.id, link.target.id))
        found = edges.answer(self._rows("related", pairs=list(map(list, pairs)), roles=list(roles)))
        # When a tenure ends depends on the role's other holders, so drop those of roles that were not fetched whole.
        links = (statement for statement in found.statements if isinstance(statement, RelationStatement))
        return [
            link for link in links if not link.is_tenure or link.target.id in roles or getattr(link, "is_wide", False)
        ]

    def structured(self, *, snapshot: str | None = None, scope: str | None = None) -> list[Fact]:
        """In write order, the facts from no memory that are in a snapshot, or whose scope holds some text."""
        found = (
            edges.statement(row, {end[0]: EntityRef(*end) for end in ends})
            for row, *ends in self._rows("structured", snapshot=snapshot, scope=scope)
        )
        return sorted((fact for fact in found if isinstance(fact, Fact)), key=lambda fact: fact.seq)

    def memories_in_scope(self, scope: str) -> list[tuple[str, str]]:
        """In write order, the id and scope of each memory whose scope holds some text."""
        return [(row[0], row[1]) for row in self._rows("memories_in_scope", scope=scope)]

    def traces(self, **wanted: str | int) -> list[Trace]:
        """In write order, the traces whose fields have these values."""
        return [Trace(**row[0]) for row in self._rows("traces", wanted=wanted)]

    def document_titles(self) -> list[tuple[str, str]]:
        """The id and title of each document that has one."""
        return [(row[0], row[1]) for row in self._rows("document_titles")]

    def stored(self, facts: Iterable[Fact]) -> dict[str, str]:
        """The scope of each of these facts that is stored, by id."""
        return dict(self._rows("stored_ids", rows=addresses(facts))[0][0])


def addresses(facts: Iterable[Fact]) -> list[dict[str, Any]]:
    """Facts grouped by their entities, through which a query finds them: no index covers every relation type."""
    rows = []
    for group in timeline.grouped(facts, lambda fact: fact.source.id):
        links = timeline.grouped(
            (fact for fact in group if isinstance(fact, RelationStatement)), lambda link: link.target
        )
        rows.append(
            {
                "source": group[0].source.id,
                "own": [fact.id for fact in group if not isinstance(fact, RelationStatement)],
                "links": [{"target": same[0].target.id, "ids": [link.id for link in same]} for same in links],
            }
        )
    return rows
