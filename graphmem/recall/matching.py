"""How well each memory matches a query by itself: by words, meaning, names, date and its place in a thread."""

import numpy as np
from numpy.typing import NDArray

from graphmem.recall import weights
from graphmem.recall.question import Question
from graphmem.search.features import SPEAKER, TITLE
from graphmem.search.lens import Lens, Rows, Scores

_TURNS_CONSIDERED = 60
_SOON_AFTER = 7 * 86_400_000_000


def rarity(memories: NDArray[np.intp]) -> Scores:
    """How much sharing an entity says: 1 when two memories mention it, and less as more do."""
    result: Scores = np.minimum(1 / np.log2(np.maximum(memories, 2), dtype=np.float32), 1)
    return result


class Matches:
    """`scores` has a figure for every row, but only those in `found` match."""

    def __init__(self, lens: Lens, question: Question) -> None:
        self._lens = lens
        self._question = question
        self._places, self._rows, counts = lens.with_terms(question.terms)
        self._gains = self._bm25(counts)
        self.mentions = lens.mentioning([named.entity.ref.id for named in question.named])
        self.words: Scores = np.bincount(self._rows, self._gains, lens.size).astype(np.float32)
        self._scale = 1 / max(float(self.words.max(initial=0)), 1e-6)
        self.words *= np.float32(self._scale)

    def finish(self, vector: NDArray[np.int8]) -> None:
        """Add what needs the query's vector, which takes longer to come than the rest."""
        lens = self._lens
        self.meaning = lens.cosines(vector) if lens.count else np.zeros(lens.size, np.float32)
        self.found = (self.words > 0) | ((self.meaning >= weights.REALLY_SIMILAR) & lens.visible)
        self.scores: Scores = self.words + np.float32(weights.MEANING) * np.maximum(self.meaning, 0)
        self._share_within_threads()
        self.found[self.mentions.rows] = True
        self._favour_names()
        if period := self._question.period:
            self.scores[(lens.known_at >= period[0]) & (lens.known_at < period[1] + _SOON_AFTER)] += weights.IN_PERIOD

    def unanswered(self, source: int) -> Scores:
        """Each row's score for just the query's words that the row `source` lacks."""
        answered = np.zeros(len(self._question.terms), bool)
        answered[self._places[self._rows == source]] = True
        rest = ~answered[self._places]
        return (np.bincount(self._rows[rest], self._gains[rest], self._lens.size) * self._scale).astype(np.float32)

    def _bm25(self, counts: NDArray[np.uint8]) -> Scores:
        lens = self._lens
        holding = np.bincount(self._places, minlength=len(self._question.terms))
        idf = np.log1p((lens.count - holding + 0.5) / (holding + 0.5)).astype(np.float32)
        length = lens.lengths[self._rows].astype(np.float32) * np.float32(weights.BM25_LENGTH / lens.mean_length)
        damping = (length + np.float32(1 - weights.BM25_LENGTH)) * np.float32(weights.BM25_SATURATION)
        result: Scores = idf[self._places] * counts / (counts + damping)
        return result

    def _favour_names(self) -> None:
        places, rows, roles = self.mentions
        certainty = np.array([named.certainty for named in self._question.named], np.float32)
        plain = weights.MENTION * rarity(np.bincount(places, minlength=len(certainty)))[places]
        gains = np.where(roles == TITLE, weights.ABOUT, np.where(roles == SPEAKER, weights.SAID_BY, plain))
        np.add.at(self.scores, rows, (gains * certainty[places]).astype(np.float32))

    def _share_within_threads(self) -> None:
        """An answer often has none of the question's words, which are in the turn before it."""
        lens = self._lens
        if len(lens.state.thread_numbers) == 1:
            return
        best = lens.best(np.flatnonzero(self.found), self.scores, _TURNS_CONSIDERED)
        best = best[lens.threads[best] > 0]
        peaks = np.zeros(len(lens.state.thread_numbers), np.float32)
        np.maximum.at(peaks, lens.threads[best], self.scores[best])
        turns: Rows = np.flatnonzero((peaks[lens.threads] > 0) & lens.visible)
        turns = turns[np.lexsort((lens.seqs[turns], lens.threads[turns]))]
        own, threads = self.scores[turns], lens.threads[turns]
        together = threads[1:] == threads[:-1]
        beside = np.zeros_like(own)
        beside[1:] = own[:-1] * together
        beside[:-1] = np.maximum(beside[:-1], own[1:] * together)
        # A memory in no thread is its own context, so that neither kind is favoured.
        alone = self.scores.copy()
        self.scores += (weights.NEXT_TURN + weights.THREAD) * alone * (lens.threads == 0)
        self.scores[turns] = own + weights.NEXT_TURN * beside + weights.THREAD * peaks[threads]
        self.scores /= 1 + weights.NEXT_TURN + weights.THREAD
