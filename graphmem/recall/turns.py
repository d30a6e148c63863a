"""What a memory gains from being a turn of a conversation: from the turns around it, and from how it is put."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphmem.domain.times import DAY
from graphmem.index import manner
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView, Mask, Rows, Scores
from graphmem.recall import weights, wording

if TYPE_CHECKING:
    from graphmem.recall.score import Matches

_BEST_TURNS = 60
_COMPARED = 120
_LEADING = 6
_SAME_MATTER = 0.4
"""A turn that is more alike than this only repeats the other."""
_SHARPNESS = 1.5
_MONTH = 30 * DAY
_MOST_TERMS = 12
_FULL_TURN = 12
_PAUSE = 6 * 3_600_000_000
_REACH = max(map(abs, weights.BESIDE))


class Turns(NamedTuple):
    """Visible rows in the order of their threads. A sitting is a run of one thread with no long pause."""

    rows: Rows
    sittings: Rows
    places: Rows
    """How many turns of its sitting come before each."""

    def beside(self, offset: int) -> Rows:
        """For each turn, where the one so many places on in its sitting is, or -1."""
        other = (np.arange(len(self.rows)) + offset) % len(self.rows)
        there = (self.sittings[other] == self.sittings) & (self.places[other] == self.places + offset)
        return np.where(there, other, -1)


def add_context(matches: "Matches") -> None:
    """An answer often has few of the question's words, which are in the turns before it."""
    view, own = matches.view, matches.scores
    best = view.best(matches.found & (view.threads > 0), own, _BEST_TURNS)
    if not len(best):
        return
    turns = _sittings(view, best)
    peaks = np.zeros(turns.sittings[-1] + 1, np.float32)
    np.maximum.at(peaks, turns.sittings, own[turns.rows])
    marked = np.zeros(view.size, bool)
    marked[best] = True
    close = np.convolve(marked[turns.rows], np.ones(2 * _REACH + 1))[_REACH:-_REACH] > 0
    near = Turns(*(column[close] for column in turns))

    words, meaning = matches.by_term(near.rows, _MOST_TERMS), matches.meaning[near.rows]
    beside = np.array([near.beside(offset) for offset in weights.BESIDE])
    shares = np.array(list(weights.BESIDE.values()), np.float32)[:, None] * (beside >= 0)
    shared = np.maximum(words, (words[beside] * shares[:, :, None]).max(axis=0))
    alike = np.maximum(meaning, (meaning[beside] * (beside >= 0)).max(axis=0))
    last = near.beside(-1)
    previous = near.rows[last]
    asked = (last >= 0) & (view.manners[previous] & manner.ASKS > 0)
    answers = asked & (view.speakers[previous] != view.speakers[near.rows])

    own[turns.rows] += weights.BEST_OF_SITTING * (peaks[turns.sittings] - own[turns.rows])
    own[near.rows] += weights.WORDS_BESIDE * (shared - words).sum(axis=1)
    own[near.rows] += weights.MEANING_BESIDE * (alike - meaning) + weights.ANSWERS * answers * meaning[last]
    spoken = view.manners[turns.rows] & manner.SPOKEN
    own[turns.rows] += weights.OPENING * spoken * (2 / (2 + turns.places) - 0.5)
    own[near.rows] += spoken[close] * _naming(matches, near.rows)
    matches.found[near.rows] |= answers & matches.found[previous]

    is_reply = (last >= 0) & (view.manners[near.rows] & manner.ASSISTANT > 0)
    _join_replies(matches, previous[is_reply], near.rows[is_reply])


def _join_replies(matches: "Matches", prompts: Rows, replies: Rows) -> None:
    """A turn and the assistant's reply are one exchange, and the one that is asked about gains from the other."""
    own = matches.scores
    if matches.question.for_the_assistant:
        own[replies] = np.maximum(
            own[replies], weights.REPLY * own[prompts] + weights.REPLIED * matches.meaning[replies]
        )
        matches.found[replies] |= matches.found[prompts]
    else:
        own[prompts] += weights.REPLIED * matches.meaning[replies]
        matches.found[prompts] |= matches.found[replies]


def add_manner(matches: "Matches") -> None:
    """Turns that tell something about their speaker, of the sort that is asked for, are the likelier answers."""
    view, text = matches.view, matches.question.normalised
    bits = np.arange(int(view.manners.max()) + 1)
    gains = weights.PERSONAL * ((bits & manner.PERSONAL > 0) - 0.5) - weights.ASKING * (bits & manner.ENDS_ASKING > 0)
    if not matches.question.for_the_assistant:
        gains -= weights.ASSISTANT * (bits & manner.ASSISTANT > 0)
    if matches.question.for_advice:
        gains += weights.AVOIDED * (bits & (manner.AVOIDS | manner.WARNS) > 0)
    of_the_asker = any(named.first < 0 for named in matches.question.named)
    if not (of_the_asker or matches.question.for_the_assistant) and (bits & manner.ASSISTANT).any():
        # What only the assistant has spoken of is still found first.
        theirs = view.manners & manner.ASSISTANT > 0
        lead = np.maximum(matches.words - matches.words.max(where=~theirs, initial=0), 0)
        matches.scores += np.float32(weights.ONLY_THE_ASSISTANT) * (lead / max(matches.words.max(), 1e-6)) ** 4
    matches.scores += (gains * (bits & manner.SPOKEN)).astype(np.float32)[view.manners]
    matches.scores -= np.float32(weights.BARE) * (view.manners > 0) * np.maximum(1 - view.lengths / _FULL_TURN, 0)
    if wording.FOR_A_TIME.search(text):
        matches.scores[_turns_with(view, wording.TIMES)] += weights.SORT_ASKED_FOR
    if wording.FOR_A_NUMBER.search(text):
        numbers = _turns_with(view, wording.NUMBERS) | (view.manners & manner.DIGITS > 0)
        matches.scores[numbers] += weights.SORT_ASKED_FOR


def add_sequels(matches: "Matches") -> None:
    """Turns on the same matter as the best ones gain, and so do the later ones of the asker's conversations."""
    view, scores = matches.view, matches.scores
    rows = view.best((view.manners > 0) & view.visible, scores, _COMPARED)
    if len(rows) <= _LEADING:
        return
    vectors = view.state.vectors.values[rows] / view.state.norms.values[rows, None]
    # What all of one speaker's turns share is that speaker, and no matter.
    for speaker in np.unique(speakers := view.speakers[rows]):
        vectors[speakers == speaker] -= vectors[speakers == speaker].mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    shares = np.exp(_SHARPNESS * (scores[rows[:_LEADING]] - scores[rows[0]]))
    alike = np.minimum(vectors @ vectors[:_LEADING].T, _SAME_MATTER)
    np.fill_diagonal(alike, 0)
    scores[rows] += weights.SEQUEL * np.maximum(alike @ shares / shares.sum(), 0)
    if matches.question.speaker:
        ages = view.known_at[rows] - view.known_at[rows].min()
        scores[rows] += weights.RECENT * ages / max(ages.max(), _MONTH)


def _sittings(view: IndexView, best: Rows) -> Turns:
    """The sittings of the threads that these rows are in."""
    wanted = np.zeros(view.threads.max() + 1, bool)
    wanted[view.threads[best]] = True
    rows = np.flatnonzero(wanted[view.threads] & view.visible)
    rows = rows[np.lexsort((view.seqs[rows], view.threads[rows]))]
    opens = np.append(True, (np.diff(view.threads[rows]) != 0) | (np.abs(np.diff(view.known_at[rows])) > _PAUSE))
    sittings = opens.cumsum() - 1
    return Turns(rows, sittings, np.arange(len(rows)) - np.flatnonzero(opens)[sittings])


def _naming(matches: "Matches", rows: Rows) -> Scores:
    """The gain for naming things other than the people who are talking, and a place if one is asked for."""
    places, entities, roles = matches.view.links(rows)
    others = ~np.isin(entities, entities[roles == SPEAKER])
    gains = weights.NAMING * np.log1p(np.bincount(places[others], minlength=len(rows)))
    if wording.FOR_A_PLACE.search(matches.question.normalised):
        gains[places[matches.view.state.names.are_locations(entities)]] += weights.SORT_ASKED_FOR
    result: Scores = gains.astype(np.float32)
    return result


def _turns_with(view: IndexView, terms: list[int]) -> Mask:
    mask = np.zeros(view.size, bool)
    mask[view.with_terms(terms).rows] = True
    return mask & (view.manners > 0)
