"""Facts that a later turn seems to take back, although the extractor read no change in it."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Any

import numpy as np

from graphmem.domain import cues, dates, times, words
from graphmem.domain.statements import Assertion, AttributeStatement, Dated
from graphmem.domain.timeline import Period
from graphmem.domain.times import DAWN, DAY
from graphmem.index import manner
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView, Rows
from graphmem.repository.reads import Reads

_MOST_FACTS = 200
_MOST_TURNS = 40
_SHORT_TERMS = 40
_CORRECTED_WITHIN = 4
_NEWS_LASTS = {manner.MOVED: 90 * DAY, manner.NEW_JOB: 90 * DAY, manner.LEAVES_JOB: 30 * DAY}
"""For how long after someone tells of a home or a job it may be the one that they are going to."""
_CALLED = {"WORKS_AT": "job", "MEMBER_OF": "band club team choir group gym"}
"""What people call the other end of a relation in place of its name, as in "I quit the band"."""


def taken_back(reads: Reads, view: IndexView, speaker: str, periods: Sequence[Period[Any]]) -> dict[str, int]:
    """By the id of each such fact's first statement, when it was said to be over, or DAWN if it was corrected.

    The search index finds the few turns that are worth fetching.
    """
    read = [period for period in periods if all(statement.memory for statement in period.statements)]
    read = sorted(read, key=lambda period: period.statements[-1].learned)[-_MOST_FACTS:]
    if not read:
        return {}
    endings, corrections = list(_endings(view, speaker, read)), list(_corrections(view, speaker, read))
    said = view.spoken(
        reads, sorted({id for _, ids in corrections for id in ids} | {view.state.ids[row] for _, row in endings})
    )
    found = dict(_left_behind(view, speaker, read)) | {
        period.statements[0].id: int(view.known_at[row])
        for period, row in endings
        if (turn := said.get(view.state.ids[row])) and _is_ended_by(turn.text, period.statements[-1], speaker)
        if not _is_long_past(turn.text, int(view.known_at[row]), period.statements[-1])
    }
    for period, ids in corrections:
        if all(id in said for id in ids):
            correction, *before = (said[id].text for id in ids)
            if cues.corrects(correction, before[0]) and not cues.is_of_another_turn(correction, *before):
                found[period.statements[0].id] = DAWN
    return found | dict.fromkeys(_recanted(reads, view, speaker, read), DAWN)


def _recanted(reads: Reads, view: IndexView, speaker: str, periods: Sequence[Period[Any]]) -> Iterator[str]:
    """The attributes whose value a later turn names as the wrong one, as in "it was penicillin, not sulfa"."""
    rows = _latest_by(view, speaker, np.flatnonzero((view.manners & manner.CORRECTS > 0) & view.visible))
    for id, turn in view.spoken(reads, [view.state.ids[row] for row in rows]).items():
        for period in periods:
            fact = period.statements[-1]
            if isinstance(fact, AttributeStatement) and fact.known_at <= turn.known_at and fact.memory != id:
                is_theirs = fact.source.id == speaker or fact.source.key in words.fold(turn.text)
                if is_theirs and cues.replaces_a_word_of(turn.text, fact.key.partition(":")[2] or fact.value):
                    yield period.statements[0].id


def _left_behind(view: IndexView, speaker: str, periods: Sequence[Period[Any]]) -> Iterator[tuple[str, int]]:
    """The speaker's home or job, if they later speak of a change and do not name it."""
    for bit, lasts in _NEWS_LASTS.items():
        is_affected = _is_a_home if bit == manner.MOVED else _is_a_job
        turns = _latest_by(view, speaker, np.flatnonzero((view.manners & bit > 0) & view.visible))
        for period in periods if turns else ():
            if (fact := period.statements[-1]).source.id == speaker and is_affected(fact):
                later = [row for row in turns if view.known_at[row] > fact.known_at + lasts]
                name = words.terms(fact.target.key) if isinstance(fact, Assertion) else _thing(fact, speaker)
                if later and not np.isin(later, view.with_terms(name).rows).any():
                    yield period.statements[0].id, int(view.known_at[later[-1]])


def _is_a_home(fact: Dated) -> bool:
    return isinstance(fact, AttributeStatement) and fact.key == "home"


def _is_ended_by(text: str, fact: Dated, speaker: str) -> bool:
    if isinstance(fact, AttributeStatement) and fact.key.startswith(("takes:", "does:", "drinks:")):
        return cues.is_done_with(text, _thing(fact, speaker))
    if not _is_a_job(fact):
        return cues.puts_an_end_to(text, _thing(fact, speaker))
    return (cues.leaves if fact.source.id == speaker else cues.stops_working)(text, _thing(fact, speaker))


def _is_long_past(text: str, said_at: int, fact: Dated) -> bool:
    """Whether a text's dates are all from before the fact was said to hold, as in "I quit Acme back in 2012"."""
    said = times.local(said_at, UTC)
    periods = [dates.period(date.words, said, ahead=dates.looks_ahead(text, date)) for date in dates.find(text)]
    return bool(periods) and all(one and times.to_micros(one.end) < fact.known_at for one in periods)


def _is_a_job(fact: Dated) -> bool:
    if isinstance(fact, AttributeStatement):
        return fact.key == "title"
    return isinstance(fact, Assertion) and fact.type == "WORKS_AT"


def _initials(name: str) -> str:
    parts = words.content_words(name)
    return "".join(part[0] for part in parts) if len(parts) > 1 else ""


def _thing(fact: Dated, speaker: str) -> list[int]:
    """The terms of what a fact gives the speaker: a taste, a home, an employer. For another's job, their name."""
    if _is_a_job(fact) and fact.source.id != speaker:
        return words.terms(fact.source.key)
    if isinstance(fact, Assertion):
        ends = [end for end in fact.ends() if end.id != speaker]
        called = f"{_initials(fact.target.key)} {_CALLED[fact.type]}" if fact.type in _CALLED else ""
        return words.terms(f"{ends[0].key} {called}") if len(ends) == 1 else []
    if isinstance(fact, AttributeStatement) and fact.source.id == speaker:
        value = json.loads(fact.value)
        return words.terms(fact.key.partition(":")[2] if value is True else value if isinstance(value, str) else "")
    return []


def _short_with(view: IndexView, terms: Sequence[int]) -> Rows:
    rows = np.unique(view.with_terms(terms).rows)
    short: Rows = rows[view.lengths[rows] <= _SHORT_TERMS]
    return short


def _latest_by(view: IndexView, speaker: str, rows: Rows) -> list[int]:
    return [row for row in view.latest(rows, _MOST_TURNS) if view.mentioned_by(row).get(speaker) == SPEAKER]


def _endings(view: IndexView, speaker: str, periods: Sequence[Period[Any]]) -> Iterator[tuple[Period[Any], int]]:
    """Each fact with a later turn that has a word of it and a word of ending."""
    owners = [(period, term) for period in periods for term in _thing(period.statements[-1], speaker)]
    places, rows, _ = view.with_terms([term for _, term in owners])
    moments, seqs = np.array([period.statements[-1].learned for period, _ in owners], np.int64).reshape(-1, 2)[places].T
    later = (view.known_at[rows] > moments) | ((view.known_at[rows] == moments) & (view.seqs[rows] > seqs))
    if later.any():
        turns = _latest_by(view, speaker, np.intersect1d(rows[later], _short_with(view, cues.ENDING_TERMS)))
        for i in np.flatnonzero(later & np.isin(rows, turns)).tolist():
            yield owners[places[i]][0], int(rows[i])


def _corrections(
    view: IndexView, speaker: str, periods: Sequence[Period[Any]]
) -> Iterator[tuple[Period[Any], list[str]]]:
    """Each fact whose only source is followed by a word of correction: its turn, the one before, and the source."""
    once = [period for period in periods if len(period.statements) == 1]
    rows = _short_with(view, cues.CORRECTION_TERMS)
    moments = np.array([period.statements[0].known_at for period in once], np.int64)
    soon = np.searchsorted(moments, view.known_at[rows], "right") > np.searchsorted(
        moments, view.known_at[rows] - cues.FOLLOWS_WITHIN
    )
    for row in _latest_by(view, speaker, rows[soon & (view.threads[rows] != 0)]):
        turns = view.in_thread_of(row)
        before = turns[: turns.index(row)][::-1][:_CORRECTED_WITHIN]
        own = next((view.state.ids[one] for one in before if view.mentioned_by(one).get(speaker) == SPEAKER), None)
        for period in once:
            if own and period.statements[0].memory == own:
                yield period, [view.state.ids[row], view.state.ids[before[0]], own]
