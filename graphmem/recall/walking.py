"""Walking the graph from what a query names and matches.

Neo4j's path queries decide which entities are reached beyond those. The weight of each way there, and its
explanation, are worked out here.
"""

from collections.abc import Container, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np

from graphmem.reading.entities import Found
from graphmem.reading.graph import steps
from graphmem.recall import weights
from graphmem.recall.matching import Matches, rarity
from graphmem.recall.question import Question
from graphmem.repository.changes import Head
from graphmem.repository.reads import Reads
from graphmem.search.features import SPEAKER, TITLE
from graphmem.search.lens import Lens, Scores
from graphmem.statements import Assertion
from graphmem.timeline import Period

_RELATIONS_OF_A_HUB = 200
_SCORED_FOR_EACH_FOLLOWED = 60


class Arrival(NamedTuple):
    """How an entity was reached: by a `relation` from the entity `previous`, or as a mention in the memory `row`."""

    hops: int
    strength: float
    previous: str | None = None
    relation: Period[Assertion] | None = None
    row: int = -1


class Walk:
    """Starts by following the relations of the entities that the query names; `run` does the rest.

    `width` is how many memories are followed at each hop. Strengths are shares of the best match's score.
    """

    def __init__(self, lens: Lens, reads: Reads, head: Head, question: Question, depth: int, width: int) -> None:
        self.lens = lens
        self.question = question
        self.arrivals = {named.entity.ref.id: Arrival(0, named.certainty) for named in question.named}
        self.through: dict[int, str] = {}
        """For each row that the walk improved, the nearest entity that led to it."""
        self.graphs: list[Found] = []
        self._reads, self._head, self._depth, self._width = reads, head, depth, width
        self._followed: set[int] = set()
        self._related: dict[str, int] = {}
        self._relate([*self.arrivals], 0)

    def run(self, matches: Matches) -> None:
        self.matches = matches
        self.scores, self.found = matches.scores.copy(), matches.found.copy()
        best = self.lens.best(self.found, self.scores, self._width).tolist()
        self._top = max(float(self.scores[best[0]]), 0.01) if best else 1.0
        if self._depth:
            self._follow(best, 1, None)
        reach: dict[str, int] = {}
        for hops in range(1, self._depth + 1):
            improved, passable = self._enter([id for id, arrival in self.arrivals.items() if arrival.hops == hops])
            if hops < self._depth:
                self._relate(passable[: self._width], hops)
                leads = {row: id for row, id in islice(improved.items(), self._width) if id in passable}
                if starts := [id for id in dict.fromkeys(leads.values()) if reach.get(id, hops + 1) > hops]:
                    further = self._reads.walk_mentions(starts, self._depth - hops, weights.HUB)
                    reach |= {id: min(hops + more, reach.get(id, self._depth)) for id, more in further.items()}
                self._follow(list(leads), hops + 1, reach)

    def _relate(self, starts: Sequence[str], hops: int) -> None:
        """Follow relations from these entities for the hops that are left."""
        left = self._depth - hops
        wanted = {id: left for id in starts if self._related.get(id, -1) < left}
        if hops == 0 and self.question.speaker:
            wanted.setdefault(self.question.speaker.ref.id, 0)
        # A relation that was read from text joins what its memory mentions together, so further out, where
        # no facts are wanted, only those that were given outright lead anywhere new.
        if not wanted or not (self._head.structured if hops else self._head.types):
            return
        answer = self._reads.walk_relations(wanted, self._head.types, weights.HUB, _RELATIONS_OF_A_HUB, read=not hops)
        graph = Found(self._reads, answer)
        self.graphs.append(graph)
        for id, step in steps(dict.fromkeys(starts, hops), graph.current_relations(), self._depth).items():
            self._related[id] = max(self._related.get(id, -1), self._depth - step.hops)
            if step.previous and step.relation:
                share = 1.0 if step.relation.statements[0].type == "SAME_AS" else weights.FURTHER
                strength = self.arrivals[step.previous].strength * share
                self._arrive(id, Arrival(step.hops, strength, step.previous, step.relation))

    def _follow(self, rows: Sequence[int], hops: int, reach: Container[str] | None) -> None:
        """Reach what these memories mention, and the namesakes of that. Who said them is no lead."""
        arrived: dict[str, Arrival] = {}
        for row in rows:
            if row not in self._followed:
                self._followed.add(row)
                strength = sqrt(self.scores[row] / self._top) * (weights.FURTHER if hops > 1 else 1)
                arrival = Arrival(hops, strength, row=row)
                for id, role in self.lens.mentioned_by(row).items():
                    if role != SPEAKER and (reach is None or id in reach):
                        arrived.setdefault(id, arrival)
        for id, arrival in arrived.items():
            self._arrive(id, arrival)
        for id, others in self.lens.state.names.shared_names(list(arrived)).items():
            for other in self.lens.directory.namesakes(id, others):
                self._arrive(other.ref.id, arrived[id])

    def _arrive(self, id: str, arrival: Arrival) -> None:
        before = self.arrivals.get(id)
        if before is None or (arrival.hops, -arrival.strength) < (before.hops, -before.strength):
            self.arrivals[id] = arrival

    def _enter(self, ids: Sequence[str]) -> tuple[dict[int, str], list[str]]:
        """Score these entities' memories. Returns the rows that gained, best first, and the entities not hubs."""
        if not ids:
            return {}, []
        matches, arrivals = self.matches, [self.arrivals[id] for id in ids]
        places, rows, roles = self.lens.mentioning(ids)
        degrees = np.bincount(places, minlength=len(ids))
        shares = np.where(roles == TITLE, np.float32(weights.HOP_ABOUT), (weights.HOP * rarity(degrees))[places])
        strengths = np.array([arrival.strength * self._top for arrival in arrivals], np.float32)[places]
        fits = weights.HOP_MEANING * matches.meaning[rows]
        if len(rows) > (most := _SCORED_FOR_EACH_FOLLOWED * self._width):
            hopes = _score(strengths, shares, fits + weights.UNANSWERED * matches.words[rows])
            kept = np.flatnonzero(hopes >= np.partition(hopes, -most)[-most])
            places, rows = places[kept], rows[kept]
            shares, strengths, fits = shares[kept], strengths[kept], fits[kept]
        sources = np.array([arrival.row for arrival in arrivals], np.intp)[places]
        scores = _score(strengths, shares, fits + weights.UNANSWERED * matches.unanswered(rows, sources))
        gained = np.flatnonzero((rows != sources) & (~self.found[rows] | (scores > self.scores[rows])))
        gained = gained[np.lexsort((places[gained], -self.lens.seqs[rows[gained]], -scores[gained]))]
        improved: dict[int, str] = {}
        for row, place, score in zip(*(column[gained].tolist() for column in (rows, places, scores)), strict=True):
            if row not in improved:
                improved[row], self.scores[row] = ids[place], score
        self.found[rows[gained]] = True
        self.through = improved | self.through
        passable = [id for id, degree in zip(ids, degrees.tolist(), strict=True) if degree <= weights.HUB]
        return improved, passable

    def chain(self, id: str) -> list[tuple[str, Arrival]]:
        """The entities on the way to one, from the first."""
        arrival = self.arrivals[id]
        previous = arrival.previous or self.through.get(arrival.row)
        earlier = previous is not None and self.arrivals[previous].hops < arrival.hops
        return [*(self.chain(previous) if previous and earlier else ()), (id, arrival)]


def _score(strengths: Scores, shares: Scores, fits: Scores) -> Scores:
    """A hop is worth its share of the strength, and more the better the memory that it leads to fits the query."""
    return strengths * (shares + fits * (1 + shares) / 2)
