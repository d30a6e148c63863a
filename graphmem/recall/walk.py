"""Walking the graph from what a query names and matches.

Neo4j's path queries decide which entities are reached beyond those. The weight of each way there, and its
explanation, are worked out here.
"""

from collections.abc import Container, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

import numpy as np

from graphmem.domain.statements import Assertion
from graphmem.domain.timeline import Period
from graphmem.index.features import SPEAKER, TITLE
from graphmem.index.index_view import Mask, Scores
from graphmem.read.graph import steps
from graphmem.recall import weights
from graphmem.recall.fetch import Fetched
from graphmem.recall.score import Matches, rarity
from graphmem.repository.reads import Sharing, Start

_LEAST_WIDTH = 4
_SCORED_FOR_EACH_FOLLOWED = 60


class Arrival(NamedTuple):
    """How an entity was reached: by a `relation` from the entity `previous`, or as a mention in the memory `row`."""

    hops: int
    strength: float
    previous: str | None = None
    relation: Period[Assertion] | None = None
    row: int = -1


class Walk:
    """`limit` is how many memories are wanted, among the rows `allowed`. Strengths are shares of the best score.

    Making one follows relations from what the query names, which needs no scores yet. `run` does the rest.
    """

    def __init__(self, matches: Matches, fetched: Fetched, allowed: Mask, limit: int, depth: int) -> None:
        self.matches = matches
        self.view = matches.view
        self.question = question = matches.question
        self.arrivals = {named.entity.ref.id: Arrival(0, named.certainty) for named in question.named}
        self.through: dict[int, str] = {}
        """For each row that the walk improved, the nearest entity that led to it."""
        self._fetched, self._allowed, self._limit, self._depth = fetched, allowed, limit, depth
        self._width = max(_LEAST_WIDTH, limit // 2)
        self._followed: set[int] = set()
        self._explored: dict[str, int] = {}
        self._reach: dict[str, int] = {}
        starts = [Start(id, depth, read=True) for id in self.arrivals]
        if question.speaker and question.speaker.ref.id not in self.arrivals:
            starts.append(Start(question.speaker.ref.id, 0, read=True))
        self.related = self._relate(starts, 0)
        """The entities that relations alone lead to from those that the query names, and how far each is."""

    def run(self) -> list[int]:
        """The rows to return, best first."""
        self.scores, self.found = self.matches.scores.copy(), self.matches.found.copy()
        if self._depth:
            best = self.view.best(self.found, self.scores, self._width).tolist()
            self._top = max(float(self.scores[best[0]]), 0.01) if best else 1.0
            self._follow(best, 1, None)
        for hops in range(1, self._depth + 1):
            gained, passable = self._enter([id for id, arrival in self.arrivals.items() if arrival.hops == hops])
            if hops < self._depth:
                self._walk_on(hops, gained, passable)
        rows: list[int] = self.view.best(self.found & self._allowed, self.scores, self._limit).tolist()
        return rows

    def _walk_on(self, hops: int, gained: dict[int, str], passable: Sequence[str]) -> None:
        """Have Neo4j walk from entities that are so many hops out, and through the best of their memories."""
        left = self._depth - hops
        if self._fetched.head.structured:
            # A relation that was read from text joins what its memory mentions together, so further out,
            # where no facts are wanted, only those that were given outright lead anywhere new.
            unexplored = self.view.directory.visible(id for id in passable if self._explored.get(id, 0) < left)
            starts = (Start(known.ref.id, left, read=False) for known in unexplored if known.given)
            self._relate(list(islice(starts, self._width)), hops)
        leads = {
            row: id for row, id in islice(gained.items(), self._width) if id in passable and row not in self._followed
        }
        # A walk of one hop covers only its own leads, so what it reached may have to be walked from again.
        if sharing := [id for id in dict.fromkeys(leads.values()) if left == 1 or self._reach.get(id, hops + 1) > hops]:
            expected = {id for row in leads for id in self.view.mentioned_by(row)}.difference(sharing)
            further = self._fetched.reach(Sharing(left, sharing, self.view.seqs[list(leads)].tolist()), expected)
            for id in further.keys() - sharing:
                self._reach[id] = min(hops + further[id], self._reach.get(id, self._depth))
        self._follow(list(leads), hops + 1, self._reach)

    def _relate(self, starts: Sequence[Start], hops: int) -> dict[str, int]:
        """Reach what relations lead to from entities that are so many hops out. Returns how far each is."""
        if not (starts and self._fetched.head.types):
            return {}
        relations = self._fetched.relations(starts, self._depth, self.question.asked).current_relations()
        reached = {}
        for id, step in steps({start.id: hops for start in starts if start.hops}, relations, self._depth).items():
            self._explored[id] = max(self._explored.get(id, 0), self._depth - step.hops)
            if step.previous and step.relation:
                share = 1.0 if step.relation.statements[0].type == "SAME_AS" else weights.FURTHER
                strength = self.arrivals[step.previous].strength * share
                self._arrive(id, Arrival(step.hops, strength, step.previous, step.relation))
                reached[id] = step.hops
        return reached

    def _follow(self, rows: Sequence[int], hops: int, reach: Container[str] | None) -> None:
        """Reach what these memories mention, and the namesakes of that. Who said them is no lead."""
        arrived: dict[str, Arrival] = {}
        for row in rows:
            if row not in self._followed:
                self._followed.add(row)
                strength = sqrt(self.scores[row] / self._top) * (weights.FURTHER if hops > 1 else 1)
                arrival = Arrival(hops, strength, row=row)
                for id, role in self.view.mentioned_by(row).items():
                    if role != SPEAKER and (reach is None or id in reach):
                        arrived.setdefault(id, arrival)
        for id, arrival in arrived.items():
            self._arrive(id, arrival)
        for id, others in self.view.state.names.shared_names(list(arrived)).items():
            for other in self.view.directory.namesakes(id, others):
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
        places, rows, roles = self.view.mentioning(ids)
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
        gained = gained[np.lexsort((places[gained], -self.view.seqs[rows[gained]], -scores[gained]))]
        improved: dict[int, str] = {}
        for row, place, score in zip(*(column[gained].tolist() for column in (rows, places, scores)), strict=True):
            if row not in improved:
                improved[row], self.scores[row] = ids[place], score
        self.found[rows[gained]] = True
        self.through |= {row: id for row, id in improved.items() if not self._nearer(self.through.get(row), id)}
        passable = [id for id, degree in zip(ids, degrees.tolist(), strict=True) if degree <= weights.HUB]
        return improved, passable

    def _nearer(self, id: str | None, other: str) -> bool:
        return id is not None and self.arrivals[id].hops < self.arrivals[other].hops

    def chain(self, id: str) -> list[tuple[str, Arrival]]:
        """The entities on the way to one, from the first."""
        arrival = self.arrivals[id]
        previous = arrival.previous or self.through.get(arrival.row)
        earlier = previous is not None and self.arrivals[previous].hops < arrival.hops
        return [*(self.chain(previous) if previous and earlier else ()), (id, arrival)]


def _score(strengths: Scores, shares: Scores, fits: Scores) -> Scores:
    """A hop is worth its share of the strength, and more the better the memory that it leads to fits the query."""
    return strengths * (shares + fits * (1 + shares) / 2)
