"""Ordering the memories, by their own scores and by what the walk reached."""

from typing import NamedTuple

import numpy as np

from graphmem.index.features import TITLE
from graphmem.index.index_view import Rows, Scores
from graphmem.recall import weights
from graphmem.recall.request import Request
from graphmem.recall.score import Matches, rarity
from graphmem.recall.walk import Reached

_SCORED_FOR_EACH_WANTED = 30


class Ranking(NamedTuple):
    matches: Matches
    reached: Reached
    scores: dict[int, float]
    """The best rows, best first."""
    through: dict[int, str]
    """For each row that the walk improved, the nearest entity that led to it."""


def rank(matches: Matches, reached: Reached, request: Request) -> Ranking:
    scores, found = matches.scores.copy(), matches.found.copy()
    ids = [id for id, arrival in reached.arrivals.items() if arrival.hops]
    through: dict[int, str] = {}
    if ids:
        places, rows, offered = _offers(matches, reached, ids, _SCORED_FOR_EACH_WANTED * max(request.limit, 10))
        gained = np.flatnonzero(~found[rows] | (offered > scores[rows]))
        hops = np.array([reached.arrivals[id].hops for id in ids])[places[gained]]
        # The nearest and strongest comes last, so that it is the one that stays.
        gained = gained[np.lexsort((-places[gained], offered[gained], -hops))]
        through = {row: ids[place] for row, place in zip(rows[gained].tolist(), places[gained].tolist(), strict=True)}
        scores[rows[~found[rows]]] = 0
        np.maximum.at(scores, rows, offered)
        found[rows] = True
    best = matches.view.best(found & matches.view.tagged(request.tags), scores, request.limit)
    return Ranking(matches, reached, dict(zip(best.tolist(), scores[best].tolist(), strict=True)), through)


def _offers(matches: Matches, reached: Reached, ids: list[str], most: int) -> tuple[Rows, Rows, Scores]:
    """What the walk offers to about `most` of these entities' memories: the entity's place, the row, the score."""
    arrivals = [reached.arrivals[id] for id in ids]
    places, rows, roles = matches.view.mentioning(ids)
    common = weights.HOP * rarity(np.bincount(places, minlength=len(ids)))
    shares = np.where(roles == TITLE, np.float32(weights.HOP_ABOUT), common[places])
    strengths = np.array([arrival.strength * matches.top for arrival in arrivals], np.float32)[places]
    sources = np.array([arrival.row for arrival in arrivals], np.intp)[places]

    def offer(kept: Rows, words: Scores) -> Scores:
        """A hop is worth its share of the strength, and more the better the memory that it leads to fits."""
        fits = weights.HOP_MEANING * matches.meaning[rows[kept]] + weights.UNANSWERED * words
        result: Scores = strengths[kept] * (shares[kept] + fits * (1 + shares[kept]) / 2)
        return result

    kept = np.flatnonzero(rows != sources)
    if len(kept) > most:
        hopes = offer(kept, matches.words[rows[kept]])
        kept = kept[hopes >= np.partition(hopes, -most)[-most]]
    return places[kept], rows[kept], offer(kept, matches.unanswered(rows[kept], sources[kept]))
