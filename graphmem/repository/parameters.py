"""Statements and memories as the rows that the write queries take."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphmem import workers
from graphmem.names import Ref, normalise
from graphmem.namings import OWN, Naming, earliest
from graphmem.repository import edges
from graphmem.statements import Ending, Fact, Link, Note, Setting, Statement


class Indexed(NamedTuple):
    """A memory, and the properties derived from it that search reads."""

    note: Note
    derived: Mapping[str, Any]


@workers.uncollected()
def append_rows(notes: Sequence[Indexed], facts: Sequence[Fact]) -> dict[str, Any]:
    """The lists that `append` takes."""
    places = _Places()
    rows: dict[str, list[dict[str, Any]]] = {"links": [], "settings": [], "declarations": []}
    for fact in facts:
        kind = "links" if isinstance(fact, Link) else "settings" if isinstance(fact, Setting) else "declarations"
        rows[kind].append(places.row(fact))
    rows["notes"] = [places.note_row(*indexed) for indexed in notes]
    rows["entities"], rows["aliases"] = places.entities()
    return rows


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
            {"id": ref.id, "type": ref.type, "key": ref.key} | naming_columns(self._namings[ref], ref.key)
            for ref in self._places
        ]
        aliases = [{"source": i, "key": key} for i, row in enumerate(rows) for key in row.pop("aliases")]
        return rows, aliases

    def _place(self, ref: Ref) -> int:
        return self._places.setdefault(ref, len(self._places))


def naming_columns(namings: Sequence[Naming], fallback: str = "") -> dict[str, Any]:
    name, entries, aliases = None, [], set()
    for naming in earliest(namings) if len(namings) > 1 else namings:
        entries.append(naming.encode())
        if naming.basis in OWN:
            name = name or naming.text
        else:
            aliases.add(normalise(naming.text))
    return {"name": name or fallback, "names": entries, "aliases": sorted(aliases)}
