"""The period that a query asks about, and how well each memory fits it.

A memory fits by when it was said, and by the dates that it speaks of. Those are read from its text when a query
needs them, so nothing about them is stored.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem.domain import dates, times, words
from graphmem.domain.dates import Date, Period
from graphmem.domain.times import DAY
from graphmem.index.index_view import IndexView, Mask, Rows, Scores
from graphmem.recall import weights, wording
from graphmem.repository.reads import Reads

_MOST_DATES = 4
_MOST_READ = 150
_MOST_TERMS_READ = {True: 6000, False: 1200}
"""By whether the period is all that there is to go by."""
_LOOSE = re.compile(
    r"\b(?:(?P<coming>coming up(?! with)|upcoming|(?<!as )soon|(?:lies?|is|s|have) ahead"
    r"|(?:on|in) (?:my|our) (?:calendar|agenda))|recent(?:ly)?|lately)\b",
    re.IGNORECASE,
)
_COMING, _RECENT = "six months", "two weeks"
_YEAR = re.compile(r"\b[12]\d{3}\b")
_ASKS_ANYTHING = """happen go went gone going done get got up new news anything everything something thing plan planned
    schedule agenda calendar say said tell told talk discuss mention chat remember recall remind summarise summarize
    summary recap back show list memory note event please like"""
_GENERAL = wording.FRAMING.union(words.terms(_ASKS_ANYTHING))


class Asked(NamedTuple):
    periods: list[Period]
    ahead: bool
    """Whether it asks what is to come, so that when a memory was said counts for nothing."""
    terms: frozenset[int]
    """The terms of words such as "yesterday", which mean another day in each memory and so must not be matched."""
    dating: frozenset[int]
    """The terms of all of its dates."""
    alone: bool
    """Whether the query asks about nothing but the period."""


def asked(query: str, view: IndexView, zone: tzinfo) -> Asked | None:
    now = times.local(view.reader.as_of, zone)
    found = [date for date in _dates(query) if date.cue != "length"][:_MOST_DATES]
    loose = None if found else _LOOSE.search(query)
    if not (found or loose):
        return None
    latest = times.local(int(view.known_at.max(where=view.visible, initial=0)), zone)
    phrases = [loose[0]] if loose else [f"{date.preposition} {date.words}" for date in found]
    dating = frozenset(term for phrase in phrases for term in words.terms(phrase))
    relative = frozenset(term for date in found if not dates.is_named(date.words) for term in words.terms(date.words))
    # With no preposition, "April" and "1984" may well be names.
    doubtful = any(not date.preposition and date.words.isalnum() and dates.is_named(date.words) for date in found)
    alone = (_GENERAL | dating).issuperset(words.terms(query)) and not doubtful
    with suppress(OverflowError):
        if loose:
            ahead: bool | None = loose["coming"] is not None
            # Someone who has been away for a month still means their last talk by "recently".
            period = dates.period(_COMING if ahead else _RECENT, latest if alone and not ahead else now, ahead=ahead)
            periods = [period] if period else []
        else:
            ahead = dates.looks_ahead(query, found[0])
            periods = list(_periods(found, now, latest, ahead))
        if periods:
            return Asked(periods, bool(ahead), relative, dating, alone)
    return None


def _dates(query: str) -> list[Date]:
    # "Who sang Yesterday?" names a song.
    found = [d for d in dates.find(query) if d.words.islower() or not d.start or dates.is_named(d.words)]
    return found or [Date(*year.span(), year[0], "point", "") for year in _YEAR.finditer(query)]


def _periods(found: Sequence[Date], now: datetime, latest: datetime, ahead: bool | None) -> Iterator[Period]:
    for i, date in enumerate(found):
        before = found[i - 1] if i and (found[i - 1].cue, date.cue) == ("since", "until") else None
        if date.cue == "since" and found[i + 1 :] and found[i + 1].cue == "until":
            continue
        for way in (False, True) if ahead is None else (ahead,):
            period = dates.period(date.words, now, ahead=way)
            if period and not way and period.start > latest and dates.names_a_month(date.words):
                # "In June", long after the last memory, means the last June that there are memories of.
                period = dates.period(date.words, latest)
            if not period:
                continue
            if first := before and dates.period(before.words, period.start if dates.is_named(before.words) else now):
                period = period._replace(start=min(first.start, period.start))
            elif date.preposition in ("since", "after") and period.end < now:
                period = Period(period.start if date.preposition == "since" else period.end, now)
            elif date.preposition in ("before", "by", "until"):
                start = now if period.start > now else period.start - timedelta(weights.DAYS_BEFORE)
                period = Period(start, period.start if date.preposition == "before" else period.end)
            yield period


class PeriodFit(NamedTuple):
    scores: Scores
    """From 0 to 1, for every row."""
    inside: Mask
    """The rows that were said in the period or speak of it."""


def fit(question: Asked, view: IndexView, reads: Reads, scores: Scores) -> PeriodFit:
    """`scores`, of the rest of the query, decide which memories are read if there are too many."""
    found, later = np.zeros(view.size, np.float32), np.zeros(view.size, bool)
    for period in () if question.ahead else question.periods:
        start, end = _bounds(period, view)
        found[(start <= view.known_at) & (view.known_at < end)] = weights.SAID_THEN
        later |= (end <= view.known_at) & (view.known_at < end + weights.DAYS_AFTER * DAY)
    rows = {view.state.ids[row]: row for row in _worth_reading(question, view, scores).tolist()}
    for id, memory in view.spoken(reads, rows).items():
        row = rows[id]
        said = times.said(int(view.known_at[row]), view.zone_names[view.zones[row]], reads.visibility.zone)
        shares = (_share(spoken, period) for spoken in _spoken_of(memory.text, said) for period in question.periods)
        weekly = any(dates.comes_round_in(memory.text, said, period) for period in question.periods)
        found[row] = max(found[row], max(shares, default=0), weights.WEEKLY * weekly)
    # A text can give a year in more ways than are read as dates, and there can be too many such texts to read.
    years = [words.term(str(start.year)) for start, end, _ in question.periods if (end - start).days in (365, 366)]
    found[view.with_terms([year for year in years if year in question.dating]).rows] = 1
    inside = (found >= weights.INSIDE) & view.visible
    # What happened is often told a few days later, with no date.
    found[later] = np.maximum(found[later], weights.SAID_SOON_AFTER / (2 if question.terms else 1))
    return PeriodFit(found * view.visible, inside)


def _bounds(period: Period, view: IndexView) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each row, when the period starts and ends by the calendar of the place where it was said."""
    assert period.start.tzinfo, "a period is in its reader's zone"
    zones = [*(times.stored_zone(name, period.start.tzinfo) for name in view.zone_names), UTC]
    # A plain date that was stored with no zone keeps its day.
    own = np.where((view.zones == 0) & (view.known_at % DAY == 0), -1, view.zones)
    start, end = (np.array([times.to_micros(edge.replace(tzinfo=zone)) for zone in zones])[own] for edge in period[:2])
    leeway = period.leeway.days * DAY
    return start - leeway, end + leeway


def _worth_reading(question: Asked, view: IndexView, scores: Scores) -> Rows:
    """The rows with a word that could point at one of the periods from when they were said."""
    priorities = np.full(view.size, -np.inf, np.float32)
    for period in question.periods:
        reach = dates.pointers(period)
        places, rows, _ = view.with_terms([words.term(word) for word in reach])
        start, end, said = times.to_micros(period.start), times.to_micros(period.end), view.known_at[rows]
        away = np.maximum(np.maximum(start - said, said - end), 0) / DAY / np.array(list(reach.values()))[places]
        np.maximum.at(priorities, rows[away <= 1], (scores[rows] - away)[away <= 1])
    best = view.best(np.isfinite(priorities) & view.allowed, priorities, _MOST_READ)
    return best[: np.searchsorted(view.lengths[best].cumsum(), _MOST_TERMS_READ[question.alone]) + 1]


def _spoken_of(text: str, said: datetime) -> Iterator[Period]:
    for date in dates.find(text):
        ahead = dates.looks_ahead(text, date)
        # With no sign of the past, "in September" may be the nearest one or the next.
        for way in () if date.cue == "length" else (None, True) if ahead is None else (ahead,):
            if period := dates.period(date.words, said, ahead=way):
                yield period


def _share(spoken: Period, asked: Period) -> float:
    """1 if a date in a memory is within the period asked about, and less the more of it is outside."""
    first, last = (edge.toordinal() for edge in spoken[:2])
    first, last = first - spoken.leeway.days, last + spoken.leeway.days
    start, end = asked.start.toordinal() - asked.leeway.days, asked.end.toordinal() + asked.leeway.days
    return float((max(min(last, end) - max(first, start), 0) / max(last - first, 1)) ** weights.PARTLY)
