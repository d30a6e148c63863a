"""Ordering the memories, by their own scores and by what the walk reached."""

from typing import NamedTuple

import numpy as np

from graphmem.index import manner
from graphmem.index.features import TITLE
from graphmem.index.index_view import IndexView, Mask, Rows, Scores
from graphmem.read import context
from graphmem.recall import kinds, weights
from graphmem.recall.request import Request
from graphmem.recall.score import Matches, rarity
from graphmem.recall.walk import Reached

_SCORED_FOR_EACH_WANTED = 30
_MOST_TERMS = 32
_CHARS_A_TERM, _CHARS_A_LINE = 9, 25
_SHARE_FOR_TURNS = 0.85


class Ranking(NamedTuple):
    matches: Matches
    reached: Reached
    scores: dict[int, float]
    """The best rows, best first. Those past the limit can only be quoted in the context."""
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
    if reached.meant:
        meant = matches.view.mentioning(reached.meant)
        scores[meant.rows] += (
            weights.MEANT * rarity(np.bincount(meant.places))[meant.places] * (matches.view.manners[meant.rows] > 0)
        )
        found[meant.rows] = True
    if reached.sources:
        sources = np.isin(matches.view.seqs, reached.sources)
        is_all = kinds.are_all_of(matches.question.sought)
        scores[sources] += matches.top * (weights.GAVE_THE_FACT if is_all else weights.GAVE_A_FACT)
        found |= sources
    if matches.dated is not None:
        found = matches.dated
    # Where the texts can change the order, more are fetched than are wanted.
    spare = weights.REREAD if request.limit and (request.rerank or matches.question.exact) else 0
    best = _best(matches.view, found & matches.view.allowed, scores, max(request.limit, spare))
    return Ranking(matches, reached, best | _further(matches, found, scores, best, request), through)


def _further(
    matches: Matches, found: Mask, scores: Scores, best: dict[int, float], request: Request
) -> dict[int, float]:
    """The next turns, about as many as the context will have room for. Turns are short, and each says little."""
    view, rows = matches.view, list(best)
    if not (request.depth and view.manners[rows].any()):
        return {}
    if matches.near_date is not None:
        found = matches.near_date
    elif matches.question.understood and (len(rows) >= request.limit or matches.question.speaker):
        found = found | (matches.meaning >= weights.WORTH_QUOTING)
    among = found & view.allowed & (view.manners > 0) & ~np.isin(view.fingerprints, view.fingerprints[rows])
    among &= scores >= weights.NEAR_THE_BEST * scores[rows[:3]].min()
    further = view.best(among, scores, weights.FURTHER_TURNS * request.limit)
    sizes = np.minimum(view.lengths[[*rows, *further]] * _CHARS_A_TERM, context.FAIR_QUOTE) + _CHARS_A_LINE
    fitting = np.searchsorted(sizes.cumsum(), _SHARE_FOR_TURNS * request.room) - len(rows)
    return {row: min(float(scores[row]), *best.values()) for row in further[: max(fitting, 0)].tolist()}


def _best(view: IndexView, among: Mask, scores: Scores, count: int) -> dict[int, float]:
    """The best rows with their scores. Further copies of a text get only the room that other texts leave."""
    firsts: dict[int, int] = {}
    left = among
    while len(firsts) < count and len(rows := view.best(left, scores, count)):
        for row in rows.tolist():
            firsts.setdefault(int(view.fingerprints[row]), row)
        left = left & ~np.isin(view.fingerprints, list(firsts)) if len(firsts) < count else left
    best = {row: float(scores[row]) for row in list(firsts.values())[:count]}
    if len(best) < count:
        floor = min(best.values(), default=0)
        copies = [row for row in view.best(among, scores, count).tolist() if row not in best]
        best |= {row: min(float(scores[row]), floor) for row in copies[: count - len(best)]}
    return best


def _offers(matches: Matches, reached: Reached, ids: list[str], most: int) -> tuple[Rows, Rows, Scores]:
    """The scores that about `most` memories would get by a hop from these entities: entity's place, row, score."""
    arrivals = [reached.arrivals[id] for id in ids]
    places, rows, roles = matches.view.mentioning(ids)
    common = weights.HOP * rarity(np.bincount(places, minlength=len(ids)))
    shares = np.where(roles == TITLE, np.float32(weights.HOP_ABOUT), common[places])
    strengths = np.array([arrival.strength * matches.top for arrival in arrivals], np.float32)[places]
    sources = np.array([arrival.row for arrival in arrivals], np.intp)[places]

    def offer(kept: Rows, words: Scores) -> Scores:
        """A share of the entity's strength, raised by how well the memory fits the query."""
        fits = weights.HOP_MEANING * matches.meaning[rows[kept]] + weights.UNANSWERED * words
        result: Scores = strengths[kept] * (shares[kept] + fits * (1 + shares[kept]) / 2)
        return result

    # The assistant repeats every name that it is told, so its turns are no lead.
    echoes = (matches.view.manners[rows] & manner.ASSISTANT > 0) & (not matches.question.for_the_assistant)
    kept = np.flatnonzero((rows != sources) & ~echoes)
    if len(kept) > most:
        estimates = offer(kept, matches.words[rows[kept]])
        kept = kept[estimates >= np.partition(estimates, -most)[-most]]
    theirs, before = np.split(matches.by_term(np.concatenate([rows[kept], sources[kept]]), _MOST_TERMS), 2)
    return places[kept], rows[kept], offer(kept, (theirs * (before == 0)).sum(axis=1))
