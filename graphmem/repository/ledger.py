"""Writing to one space, under its lock, and the unfiltered reads that keeping it consistent needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from graphmem import timeline
from graphmem.errors import ConflictError
from graphmem.names import Ref, Space, normalise
from graphmem.namings import OWN, EntityRecord, Naming, earliest
from graphmem.repository import edges
from graphmem.repository.changes import Head
from graphmem.repository.connection import Connection, Run
from graphmem.repository.edges import Answer
from graphmem.repository.queries import query
from graphmem.statements import Assertion, Declaration, Ending, Fact, Link, Note, Setting, Statement

_T = TypeVar("_T")


class Archive:
    """Reads that ignore scope and time. Nothing that they return may reach a reader unfiltered."""

    def __init__(self, run: Run, space: Space) -> None:
        self.run = run
        self.space = space

    def _rows(self, name: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        return self.run(query(name), {"space": self.space.id, **parameters})

    def notes(self, ids: Iterable[str], documents: Iterable[str] = (), *, vectors: bool = False) -> Answer:
        return edges.answer(self._rows("raw_notes", ids=list(ids), documents=list(documents), whole=vectors))

    def entities(self, ids: Iterable[str]) -> dict[str, EntityRecord]:
        return edges.answer(self._rows("raw_entities", ids=list(ids))).entities

    def touching(self, ids: Iterable[str]) -> Answer:
        return edges.answer(self._rows("touching", ids=list(ids)))

    def resting_on(self, ids: Iterable[str], memories: Iterable[str]) -> Answer:
        return edges.answer(self._rows("resting_on", ids=list(ids), memories=list(memories)))

    def related(self, links: Iterable[Link]) -> list[Link]:
        """Every statement that bears on when these relations end."""
        pairs, roles = set(), set()
        for link in links:
            if link.is_tenure:
                roles.add(link.target.id)
            else:
                pairs.add((link.source.id, link.target.id))
        found = edges.answer(self._rows("related", pairs=list(map(list, pairs)), roles=list(roles)))
        # The tenures between a pair say nothing of a role without its other holders.
        links = (statement for statement in found.statements if isinstance(statement, Link))
        return [link for link in links if not link.is_tenure or link.target.id in roles]

    def structured(self, *, snapshot: str | None = None, scope: str | None = None) -> list[Fact]:
        """In write order, the facts from no memory that are in a snapshot, or whose scope holds some text."""
        found = (
            edges.statement(row, {end[0]: Ref(*end) for end in ends})
            for row, *ends in self._rows("structured", snapshot=snapshot, scope=scope)
        )
        return sorted((fact for fact in found if isinstance(fact, Fact)), key=lambda fact: fact.seq)

    def notes_in_scope(self, scope: str) -> list[tuple[str, str]]:
        """In write order, the id and scope of each memory whose scope holds some text."""
        return [(row[0], row[1]) for row in self._rows("notes_in_scope", scope=scope)]

    def stored(self, facts: Iterable[Fact]) -> dict[str, str]:
        """The scope of each of these facts that is stored, by id."""
        return dict(self._rows("stored_ids", rows=_addresses(facts))[0][0])


class Indexed(NamedTuple):
    """A memory, and the properties derived from it that search reads."""

    note: Note
    derived: Mapping[str, Any]


class Ledger(Archive):
    """One transaction that holds the space's lock."""

    def __init__(self, run: Run, space: Space, *, restoring: bool = False) -> None:
        super().__init__(run, space)
        found = self._rows("lock", user_id=space.user_id, project=space.project)[0][0]
        if found["restoring"] and not restoring:
            raise ConflictError(
                f"the space {space.user_id}/{space.project} is half restored or erased: "
                "run `graphmem db restore` or `graphmem db erase` again"
            )
        self.head = Head.of(found)
        self.seq = self.head.seq
        self.changes: dict[str, Any] = {}
        """Properties to set on the space."""
        self._clock = self.head.now
        self._dropped: list[int] | None = None

    def stamp(self, known_at: int | None) -> int:
        """The time given, or else the next from the database's clock."""
        if known_at is None:
            self._clock += 1
            self.changes["clock"] = known_at = self._clock
        return known_at

    def number(self, *items: Statement | Note) -> None:
        """Give these the next places in write order."""
        for item in items:
            self.seq += 1
            item.seq = self.seq

    def append(self, notes: Sequence[Indexed], facts: Sequence[Fact], *, echo: bool = False) -> dict[str, EntityRecord]:
        """Store numbered memories and facts. With `echo`, return the entities that they touch."""
        places = _Places()
        rows: defaultdict[type, list[dict[str, Any]]] = defaultdict(list)
        for fact in facts:
            rows[Link if isinstance(fact, Link) else type(fact)].append(places.row(fact))
        if not (types := {row["type"] for row in rows[Link]}).issubset(self.head.types):
            self.head = self.head._replace(types=tuple(sorted(types.union(self.head.types))))
            self.changes["types"] = list(self.head.types)
        if not self.head.structured and any(isinstance(fact, Assertion) and not fact.memory for fact in facts):
            self.changes["structured"] = True
        note_rows = [places.note_row(*indexed) for indexed in notes]
        entities, aliases = places.entities()
        records, ended = self._write(
            "append",
            entities=entities,
            aliases=aliases,
            notes=note_rows,
            settings=rows[Setting],
            declarations=rows[Declaration],
            links=rows[Link],
            echo=echo,
        )[0]
        links = [fact for fact in facts if isinstance(fact, Link)]
        self.refresh_endings([links[i] for i in ended] + [link for link in links if link.is_tenure])
        return {row[0]: edges.record(row) for row in records}

    def refresh_endings(self, links: Sequence[Link]) -> None:
        """Work out again the endings that are kept on the assertions that these statements bear on."""
        related = self.related(links) if links else []
        endings = timeline.endings(related)
        rows = [
            {"id": link.id, "source": link.source.id, "target": link.target.id} | edges.ending_columns(endings[link.id])
            for link in related
            if isinstance(link, Assertion) and list(link.endings) != endings[link.id]
        ]
        if rows:
            self._rows("set_endings", rows=rows)

    def delete(self, notes: Sequence[Note], facts: Sequence[Fact]) -> None:
        """Remove memories, with their mentions, and facts. What is derived from them is left to mend."""
        if facts:
            self._rows("delete_facts", rows=_addresses(facts))
        if notes:
            self._rows("delete_notes", ids=[note.id for note in notes])
        self._drop(note.seq for note in notes)

    def rename(self, namings: Mapping[str, Sequence[Naming]]) -> None:
        """Replace the namings of these entities, deleting those that are left with none."""
        rows = [{"id": id} | _naming_columns(found) for id, found in namings.items()]
        self._drop(())
        self._drop(self._write("rename", rows=rows)[0][0])

    def finish(self) -> None:
        if self._dropped is not None:
            self._write("advance", dropped=self._dropped)

    def _drop(self, serials: Iterable[int]) -> None:
        self._dropped = [*(self._dropped or ()), *serials]

    def _write(self, name: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        self.seq = max(self.seq, self.head.seq + 1)
        head = self.changes | {"seq": self.seq, "previous": self.head.seq}
        return self._rows(name, head=head, seq=self.seq, previous=self.head.seq, **parameters)


def locked(connection: Connection, space: Space, work: Callable[[Ledger], _T], *, restoring: bool = False) -> _T:
    """Run `work` on the space's ledger and commit. It may be run again, even after it has committed."""

    def transaction(run: Run) -> _T:
        ledger = Ledger(run, space, restoring=restoring)
        result = work(ledger)
        ledger.finish()
        return result

    return connection.transact(transaction)


class _Places:
    """The entities of one write, which its rows point at by their place in the list."""

    def __init__(self) -> None:
        self._places: dict[Ref, int] = {}
        self._namings: defaultdict[Ref, list[Naming]] = defaultdict(list)

    def row(self, statement: Statement) -> dict[str, Any]:
        row = {"source": self._place(statement.source), "edge": edges.properties(statement)}
        if isinstance(statement, Link):
            row["target"] = self._place(statement.target)
            row["type"] = edges.ENDED if isinstance(statement, Ending) else edges.edge_type(statement.type)
        for ref, naming in statement.namings():
            self._namings[ref].append(naming)
        return row

    def note_row(self, note: Note, derived: Mapping[str, Any]) -> dict[str, Any]:
        row = {key: value for key, value in vars(note).items() if value is not None}
        del row["facts"]
        row["subjects"] = sorted({fact.source.id for fact in note.facts}) or None
        return {**row, **derived, "mentions": [self.row(mention) for mention in note.mentions]}

    def entities(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """A row for each entity, and one for each alias."""
        rows = [
            {"id": ref.id, "type": ref.type, "key": ref.key} | _naming_columns(self._namings[ref], ref.key)
            for ref in self._places
        ]
        aliases = [{"source": i, "key": key} for i, row in enumerate(rows) for key in row.pop("aliases")]
        return rows, aliases

    def _place(self, ref: Ref) -> int:
        return self._places.setdefault(ref, len(self._places))


def _naming_columns(namings: Sequence[Naming], fallback: str = "") -> dict[str, Any]:
    first = earliest(namings) if len(namings) > 1 else namings
    return {
        "name": next((naming.text for naming in first if naming.basis in OWN), fallback),
        "names": [naming.encode() for naming in first],
        "aliases": sorted({normalise(naming.text) for naming in first if naming.basis not in OWN}),
    }


def _addresses(facts: Iterable[Fact]) -> list[dict[str, Any]]:
    """Where to find facts without an index, which relations of open types cannot have."""
    rows = []
    for group in timeline.grouped(facts, lambda fact: fact.source.id):
        links = timeline.grouped((fact for fact in group if isinstance(fact, Link)), lambda link: link.target)
        rows.append(
            {
                "source": group[0].source.id,
                "own": [fact.id for fact in group if not isinstance(fact, Link)],
                "links": [{"target": same[0].target.id, "ids": [link.id for link in same]} for same in links],
            }
        )
    return rows
