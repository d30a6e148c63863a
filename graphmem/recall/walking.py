"""Walking the graph from what a query names and matches.

Neo4j's path queries decide which entities are reached, and in how many hops. The weight of each way there,
and its explanation, are worked out here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphmem.reading.entities import Found
from graphmem.reading.graph import steps
from graphmem.recall import weights
from graphmem.recall.matching import Matches, rarity
from graphmem.recall.question import Question
from graphmem.repository.reads import Reads
from graphmem.search.features import SPEAKER, TITLE
from graphmem.search.lens import Lens, Rows
from graphmem.statements import Assertion
from graphmem.timeline import Period

_RELATIONS_OF_A_HUB = 200


class Arrival(NamedTuple):
    """How an entity was reached: by a relation from the entity `previous`, or as a mention in the memory `row`."""

    hops: int
    strength: float
    previous: str | None = None
    relation: Period[Assertion] | None = None
    row: int | None = None


@dataclass
class Walk:
    lens: Lens
    reads: Reads
    types: Sequence[str]
    question: Question
    matches: Matches
    depth: int
    width: int
    """How many memories are followed at each hop."""

    def __post_init__(self) -> None:
        self.scores = self.matches.scores.copy()
        self.found = self.matches.found.copy()
        self.arrivals: dict[str, Arrival] = {}
        self.through: dict[int, str] = {}
        """For each row that the walk improved, the entity that led to it."""
        self.graphs: list[Found] = []
        self._followed: set[int] = set()
        self._related: dict[str, int] = {}

    def run(self) -> None:
        matching = np.flatnonzero(self.found)
        top = float(self.scores[matching].max(initial=1))
        for named in self.question.named:
            self.arrivals[named.entity.ref.id] = Arrival(0, top * named.certainty)
        self._relate([*self.arrivals], 0)
        if not self.depth:
            return
        self._follow(matching, 1, None)
        reach: dict[str, int] | None = None
        for hops in range(1, self.depth + 1):
            frontier = [id for id, arrival in self.arrivals.items() if arrival.hops == hops]
            rows, quiet = self._enter(frontier)
            if hops == self.depth:
                break
            self._relate(quiet[: self.width], hops)
            if reach is None or any(id not in reach for id in quiet):
                reach = (reach or {}) | self._reach(quiet, rows, hops)
            self._follow(rows, hops + 1, reach)

    def _reach(self, quiet: Sequence[str], rows: Rows, hops: int) -> dict[str, int]:
        best = self.lens.best(rows, self.scores, self.width).tolist()
        starts = list(dict.fromkeys(self.through[row] for row in best if self.through.get(row) in quiet))
        return self.reads.walk_mentions(starts, self.depth - hops, weights.HUB) if starts else {}

    def _relate(self, starts: Sequence[str], hops: int) -> None:
        """Follow relations from these entities for the hops that are left."""
        left = self.depth - hops
        wanted = {id: left for id in starts if self._related.get(id, -1) < left}
        if hops == 0 and self.question.speaker:
            wanted.setdefault(self.question.speaker.ref.id, 0)
        if not wanted or not self.types:
            return
        graph = Found(self.reads, self.reads.walk_relations(wanted, self.types, weights.HUB, _RELATIONS_OF_A_HUB))
        self.graphs.append(graph)
        for id, step in steps(dict.fromkeys(starts, hops), graph.current_relations(), self.depth).items():
            self._related[id] = max(self._related.get(id, -1), self.depth - step.hops)
            if step.previous and step.relation:
                same = step.relation.statements[0].type == "SAME_AS"
                strength = self.arrivals[step.previous].strength * (1.0 if same else 0.7)
                self._arrive(id, Arrival(step.hops, strength, step.previous, step.relation))

    def _follow(self, rows: Rows, hops: int, reach: dict[str, int] | None) -> None:
        """Reach the entities that the best of these memories mention."""
        best = [row for row in self.lens.best(rows, self.scores, self.width).tolist() if row not in self._followed]
        self._followed.update(best)
        for row in best:
            for id, role in self.lens.mentioned_by(row).items():
                if reach is None or id in reach:
                    strength = float(self.scores[row]) * (0.5 if role == SPEAKER else 1.0)
                    self._arrive(id, Arrival(hops, strength, row=row))

    def _arrive(self, id: str, arrival: Arrival) -> None:
        before = self.arrivals.get(id)
        if before is None or (arrival.hops, -arrival.strength) < (before.hops, -before.strength):
            self.arrivals[id] = arrival

    def _enter(self, ids: Sequence[str]) -> tuple[Rows, list[str]]:
        """Score the memories of these entities. Returns those that gained, and the entities that are no hubs."""
        places, rows, roles = self.lens.mentioning(ids)
        degrees = np.bincount(places, minlength=len(ids))
        arrivals = [self.arrivals[id] for id in ids]
        sources = np.array([-1 if arrival.row is None else arrival.row for arrival in arrivals], np.intp)[places]
        strengths = np.array([arrival.strength for arrival in arrivals], np.float32)[places]
        share = np.where(roles == TITLE, weights.HOP_ABOUT, weights.HOP * rarity(degrees)[places])
        scores = strengths * share * 0.7 + 0.3 * self.matches.scores[rows]
        for source in np.unique(sources[sources >= 0]).tolist():
            chosen = sources == source
            scores[chosen] += weights.UNANSWERED * self.matches.unanswered(source)[rows[chosen]]
        gained = np.flatnonzero((rows != sources) & (~self.found[rows] | (scores > self.scores[rows])))
        gained = gained[np.lexsort((places[gained], -scores[gained]))]
        gained = gained[np.sort(np.unique(rows[gained], return_index=True)[1])]
        self.scores[rows[gained]] = scores[gained]
        self.found[rows[gained]] = True
        self.through.update(zip(rows[gained].tolist(), map(ids.__getitem__, places[gained].tolist()), strict=True))
        return rows[gained], [id for id, degree in zip(ids, degrees.tolist(), strict=True) if degree <= weights.HUB]

    def chain(self, id: str) -> Iterable[tuple[str, Arrival]]:
        """The entities on the way to one, from the first."""
        arrival = self.arrivals[id]
        previous = arrival.previous or (self.through.get(arrival.row) if arrival.row is not None else None)
        earlier = previous is not None and self.arrivals[previous].hops < arrival.hops
        return [*(self.chain(previous) if previous and earlier else ()), (id, arrival)]
