"""How well each memory matches a query by itself: by words, meaning, names, date and place in a thread."""

import numpy as np
from numpy.typing import NDArray

from graphmem.index.features import SPEAKER, TITLE
from graphmem.index.index_view import IndexView, Mask, Rows, Scores
from graphmem.recall import period, turns, weights
from graphmem.recall.question import Question
from graphmem.repository.reads import Reads

_TERSE = 20
"""In terms. A passage has enough of them to share some with any question about it."""


def rarity(memories: NDArray[np.intp]) -> Scores:
    """How much sharing an entity says: 1 when two memories mention it, and less as more do."""
    return (1 / np.log2(np.maximum(memories, 2))).astype(np.float32)


class Matches:
    """`scores` has a figure for every row, but only the rows in `found` match. `top` is the best of those."""

    def __init__(self, view: IndexView, question: Question, reads: Reads) -> None:
        self.view = view
        self.question = question
        self.found = np.zeros(view.size, bool)
        self.found[question.mentions.rows] = True
        self._places, self._rows, _ = question.entries
        self._gains = self._bm25()
        self.words: Scores = np.zeros(view.size, np.float32)
        np.add.at(self.words, self._rows, self._gains)
        best = max(float(self.words.max(initial=0)), 1e-6)
        # The less of the query any one turn or short note has, the likelier it is that the answer is in other words.
        whole = max(float(question.importance.sum()) / (1 + weights.BM25_SATURATION), best)
        is_terse = view.mean_length < _TERSE or view.manners.any(where=view.visible)
        loose = 1 - best / whole if is_terse and question.understood else 0
        scale = np.float32((1 - weights.LOOSE_WORDS * loose) / best)
        self.words *= scale
        self._gains *= scale
        self.found[self._rows] = True

        self.meaning: Scores = np.maximum(question.meaning.cosines(view, question.speakers), 0)
        if question.understood and not (question.named and question.name_terms.issuperset(question.terms)):
            least = weights.SIMILAR_BESIDE_A_NAME if question.named else weights.SIMILAR
            self.found |= (self.meaning >= least) & view.visible
        self.scores: Scores = self.words + np.float32(weights.MEANING + weights.LOOSE_MEANING * loose) * self.meaning

        self.dated: Mask | None = None
        """The rows of the period, if that is all that the query asks about."""
        self.near_date: Mask | None = None
        """The same, with those that were said just after it or that speak of a part of it."""
        if question.period:
            self._favour_period(question.period, reads)
        turns.add_context(self)
        if view.manners.any():
            turns.add_manner(self)
        self._favour_names()
        if view.manners.any():
            turns.add_sequels(self)
        if self.dated is not None:
            self.found = self.dated.copy()
        self.top = float(self.scores.max(where=self.found, initial=0.01))

    def by_term(self, rows: Rows, most: int) -> Scores:
        """A table of what each of the query's `most` weightiest terms adds to `words`, with a line for each row."""
        weightiest = np.argsort(-self.question.importance * (self.question.holding > 0), kind="stable")[:most]
        columns = np.full(len(self.question.terms), len(weightiest))
        columns[weightiest] = np.arange(len(weightiest))
        # Rows that were not asked for map to line 0. The extra slot is for the row -1, which means "none".
        lines = np.zeros(self.view.size + 1, np.int32)
        lines[rows] = np.arange(1, len(rows) + 1)
        entries = lines.take(self._rows).nonzero()[0]
        table = np.zeros((len(rows) + 1, len(weightiest) + 1), np.float32)
        np.add.at(table, (lines[self._rows[entries]], columns[self._places[entries]]), self._gains[entries])
        return table[lines[rows], :-1]

    def _bm25(self) -> Scores:
        view, question, counts = self.view, self.question, self.question.entries.tags
        # A long turn is seldom padding: it says several things, each as well as a short turn would.
        slope = np.where(view.manners[self._rows], weights.BM25_TURN_LENGTH, weights.BM25_LENGTH).astype(np.float32)
        damping = (slope * view.lengths[self._rows] / view.mean_length + 1 - slope) * weights.BM25_SATURATION
        gains: Scores = question.importance[self._places] * counts / (counts + damping)
        names = np.array([term in question.name_terms for term in question.terms], bool)
        entries = np.flatnonzero(names[self._places])
        gains[entries[~self.found[self._rows[entries]]]] *= weights.NAME_WORDS
        return gains

    def _favour_period(self, asked: period.Asked, reads: Reads) -> None:
        fit = period.fit(asked, self.view, reads, self.scores)
        self.scores += np.float32(weights.IN_PERIOD) * fit.scores
        if asked.alone and not any(named.first >= 0 for named in self.question.named):
            self.near_date = fit.scores > 0
            self.dated = fit.inside if fit.inside.any() or asked.terms else self.near_date
        self.found |= fit.inside

    def _favour_names(self) -> None:
        named, (places, rows, roles) = self.question.named, self.question.mentions
        certainty = np.array([one.certainty for one in named], np.float32)
        gains = np.empty((len(named), TITLE + 1), np.float32)
        gains[:] = weights.MENTION * rarity(np.bincount(places, minlength=len(named)))[:, None]
        gains[:, SPEAKER] = [weights.SAID_BY if one.first >= 0 else weights.OWN_WORDS for one in named]
        gains[:, TITLE] = weights.ABOUT
        np.add.at(self.scores, rows, (gains * certainty[:, None])[places, roles])
