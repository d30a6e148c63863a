"""How well each memory matches a query by itself: by words, meaning, names, date and place in a thread."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from graphmem.index.features import SPEAKER, TITLE
from graphmem.index.index_view import IndexView, Rows, Scores
from graphmem.recall import weights
from graphmem.recall.question import Question

_TURNS_CONSIDERED = 60
_WEEK = 7 * 86_400_000_000


def rarity(memories: NDArray[np.intp]) -> Scores:
    """How much sharing an entity says: 1 when two memories mention it, and less as more do."""
    return (1 / np.log2(np.maximum(memories, 2))).astype(np.float32)


class Matches:
    """`scores` has a figure for every row, but only the rows in `found` match."""

    def __init__(self, view: IndexView, question: Question, cosines: Callable[[], Scores]) -> None:
        self.view = view
        self.question = question
        self._mentions = view.mentioning([named.entity.ref.id for named in question.named])
        self.found = np.zeros(view.size, bool)
        self.found[self._mentions.rows] = True
        self._places, self._rows, counts = question.entries
        self._gains = self._bm25(counts)
        self.words: Scores = np.zeros(view.size, np.float32)
        np.add.at(self.words, self._rows, self._gains)
        self._scale = np.float32(1 / max(float(self.words.max(initial=0)), 1e-6))
        self.words *= self._scale
        meaning = cosines()
        self.meaning: Scores = np.maximum(meaning, 0)
        self.found |= self.words > 0
        if not (question.named and question.name_terms.issuperset(question.terms)):
            self.found |= (
                meaning >= (weights.SIMILAR_BESIDE_A_NAME if question.named else weights.SIMILAR)
            ) & view.visible
        self.scores: Scores = self.words + np.float32(weights.MEANING) * self.meaning
        if len(view.state.thread_numbers) > 1:
            self._share_within_threads()
        self._favour_names()
        if period := question.period:
            self.scores[(view.known_at >= period[0]) & (view.known_at < period[1] + _WEEK)] += weights.IN_PERIOD
        self.top = float(self.scores.max(where=self.found, initial=0.01))

    def unanswered(self, rows: Rows, sources: Rows) -> Scores:
        """Each row's score for just those of the query's words that its source row, if not -1, lacks."""
        # Each row that is wanted gets a line of a table.
        lines = np.zeros(self.view.size + 1, np.int32)
        lines[np.concatenate([rows, sources])] = np.arange(1, 2 * len(rows) + 1)
        table = np.zeros((2 * len(rows) + 1, len(self.question.terms)), np.float32)
        entries = lines.take(self._rows).nonzero()[0]
        table[lines[self._rows[entries]], self._places[entries]] = self._gains[entries]
        result: Scores = (table[lines[rows]] * (table[lines[sources]] == 0)).sum(axis=1) * self._scale
        return result

    def _bm25(self, counts: NDArray[np.uint8]) -> Scores:
        view, question = self.view, self.question
        holding = question.holding
        idf = np.log1p((view.count - holding + 0.5) / (holding + 0.5)).astype(np.float32)
        length = view.lengths[self._rows] * np.float32(weights.BM25_LENGTH / view.mean_length)
        damping = (length + np.float32(1 - weights.BM25_LENGTH)) * np.float32(weights.BM25_SATURATION)
        gains: Scores = idf[self._places] * counts / (counts + damping)
        name_use = np.array([term in question.name_terms for term in question.terms], bool)
        entries = np.flatnonzero(name_use[self._places])
        gains[entries[~self.found[self._rows[entries]]]] *= weights.NAME_WORDS
        return gains

    def _favour_names(self) -> None:
        places, rows, roles = self._mentions
        certainty = np.array([named.certainty for named in self.question.named], np.float32)
        gains = np.empty((len(certainty), TITLE + 1), np.float32)
        gains[:] = weights.MENTION * rarity(np.bincount(places, minlength=len(certainty)))[:, None]
        gains[:, SPEAKER], gains[:, TITLE] = weights.SAID_BY, weights.ABOUT
        np.add.at(self.scores, rows, (gains * certainty[:, None])[places, roles])

    def _share_within_threads(self) -> None:
        """An answer often has none of the question's words, which are in the turn before it."""
        view = self.view
        threaded = view.threads > 0
        best = view.best(self.found & threaded, self.scores, _TURNS_CONSIDERED)
        peaks = np.zeros(len(view.state.thread_numbers), np.float32)
        np.maximum.at(peaks, view.threads[best], self.scores[best])
        turns = np.flatnonzero((peaks > 0).take(view.threads) & view.visible)
        turns = turns[np.lexsort((view.seqs[turns], view.threads[turns]))]
        own, threads = self.scores[turns], view.threads[turns]
        together = threads[1:] == threads[:-1]
        added = weights.BEST_TURN * peaks[threads] + weights.SUBSTANCE * np.log1p(
            view.lengths[turns] / view.mean_length
        )
        added[1:] += weights.TURN_BEFORE * own[:-1] * together
        added[:-1] += weights.TURN_AFTER * own[1:] * together
        self.scores[turns] += added
        total = np.float32(1 + weights.TURN_BEFORE + weights.TURN_AFTER + weights.BEST_TURN)
        np.divide(self.scores, total, out=self.scores, where=threaded)
