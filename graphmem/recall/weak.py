"""Telling whether anything that was found really answers the query."""

import numpy as np

from graphmem.recall import weights
from graphmem.recall.fetch import Found

_JUDGED = 10


def is_weak(found: Found) -> bool:
    """Whether no hit has enough of the query's words and meaning. Having only its names is not enough."""
    matches, question = found.ranking.matches, found.ranking.matches.question
    rows = np.array([hit.row for hit in found.hits[:_JUDGED]], np.intp)
    if not (len(rows) and question.sought) or matches.dated is not None:
        return not len(rows)
    # The assistant's reply may show that a terse hit is on the subject.
    rows = np.union1d(rows, matches.view.best(matches.view.allowed, matches.meaning, _JUDGED))
    sought = np.array([term in question.sought for term in question.terms])
    places, holders, _ = question.entries
    held = np.zeros((len(rows), len(sought)), bool)
    entries, hits = np.nonzero(holders[:, None] == rows)
    held[hits, places[entries]] = True
    importance = question.importance * sought
    shares = held @ importance / max(importance.sum(), 1e-6)
    if not question.understood:
        return bool(shares.max() < weights.ANSWERS_BY_WORDS)
    named = any(one.first >= 0 for one in question.named) and not question.speakers
    cosines = matches.meaning[rows] - weights.NAME_ALONE * named
    return bool((shares * weights.ANSWERING_WORDS + cosines).max() < weights.ANSWERING)
