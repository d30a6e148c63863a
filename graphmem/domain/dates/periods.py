"""The period that a date such as "last spring" means.

Relative dates count from when they were said, in the zone of that moment. Weeks start on Monday, and seasons
are those of the north.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from graphmem.domain.dates.english import (
    COUNTS,
    CUES,
    DAYS_IN,
    HEDGE,
    HOLIDAYS,
    LENGTH,
    LONGEST,
    MONTH,
    MONTH_NUMBERS,
    MONTHS_IN,
    NEAR,
    NTH,
    OF_YEAR,
    ORDINALS,
    PARTS,
    SEASONS,
    SHIFTS,
    WEEKDAY,
    WEEKDAYS,
    WHICH,
    YEAR,
    compiled,
    lowered,
)

_DAY = timedelta(days=1)


class Period(NamedTuple):
    start: datetime
    end: datetime
    """The first instant after it."""
    leeway: timedelta = timedelta()
    """How far off it may be: "two weeks ago" is seldom meant to the day."""


class _Said(NamedTuple):
    """The day on which a date was said, and which way it looks. Each form of date has a method that reads it."""

    today: datetime
    ahead: bool | None

    def read(self, words: str) -> Period:
        for pattern, reader in FORMS + COMPOUNDS:
            if match := compiled(f"(?:the )?{pattern}").fullmatch(words):
                return reader(self, *match.groups())
        raise ValueError(words)

    def on(self, year: int, month: int, day: int = 1, months: int = 0) -> Period:
        """That day, or that many months from it."""
        start = self.today.replace(year, month, day)
        return Period(start, start + (relativedelta(months=months) if months else _DAY))

    def choose(self, periods: list[Period], which: str | None) -> Period:
        """One of a date that comes round again, such as a weekday, from some in order of time."""
        today, shift = self.today, SHIFTS.get(which or "", 0)
        if shift > 0 or (self.ahead and not shift):
            return [p for p in periods if (p.start if shift else p.end) > today][0]  # noqa: RUF015
        if shift < 0 or self.ahead is False:
            return [p for p in periods if (p.end if shift else p.start) <= today][-1]
        return min(reversed(periods), key=lambda p: max(p.start - today, today - p.end + _DAY))

    def yearly(self, which: str | None, year: str | None, month: int, day: int = 1, months: int = 0) -> Period:
        if year:
            return self.on(self.read(year).start.year, month, day, months)
        if which == "this" and month + months <= 13:
            return self.on(self.today.year, month, day, months)
        periods, reach = [], 8 if (month, day) == (2, 29) else 2
        for number in range(self.today.year - reach, self.today.year + reach + 1):
            with suppress(ValueError):
                periods.append(self.on(number, month, day, months))
        return self.choose(periods, which)

    def year_first(self, year: str, month: str, day: str | None) -> Period:
        return self.on(int(year), int(month), int(day or 1), months=0 if day else 1)

    def year_last(self, first: str, separator: str, second: str, year: str) -> Period:
        day, month = int(first), int(second)
        if separator != "." and day != month and max(day, month) <= 12:
            raise ValueError("either number could be the month")
        return self.on(int(year), min(day, month) if month > 12 else month, month if month > 12 else day)

    def day_and_month(self, _: str | None, day: str, month: str, year: str | None) -> Period:
        return self.yearly(None, year, MONTH_NUMBERS[month[:3]], int(day))

    def month_and_day(self, weekday: str | None, month: str, day: str, year: str | None) -> Period:
        return self.day_and_month(weekday, day, month, year)

    def days_and_month(self, first: str, last: str, month: str, year: str | None) -> Period:
        start, end, _ = self.day_and_month(None, first, month, year)
        return Period(start, end + max(int(last) - int(first), 0) * _DAY)

    def month_and_days(self, month: str, first: str, last: str, year: str | None) -> Period:
        return self.days_and_month(first, last, month, year)

    def day_of_month(self, _: str | None, day: str) -> Period:
        days = (self.today + relativedelta(months=shift, day=int(day)) for shift in range(-2, 3))
        return self.choose([Period(start, start + _DAY) for start in days if start.day == int(day)], None)

    def month(self, which: str | None, name: str, year: str | None) -> Period:
        return self.yearly(which, year, MONTH_NUMBERS[name[:3]], months=1)

    def season(self, which: str | None, name: str, year: str | None) -> Period:
        return self.yearly(which, year, SEASONS.get(name) or 3 * int(name[1]) - 2, months=3)

    def holiday(self, which: str | None, name: str, year: str | None) -> Period:
        return self.yearly(which, year, *HOLIDAYS[name])

    def year(self, number: str, decade: str | None) -> Period:
        return self.on(int(number), 1, months=120 if decade else 12)

    def near(self, words: str) -> Period:
        first, days = NEAR[words]
        return Period(self.today + first * _DAY, self.today + (first + days) * _DAY)

    def weekday(self, which: str | None, name: str, week: str | None = None) -> Period:
        first, days = (5, 2) if name == "weekend" else (WEEKDAYS.index(name[:3]), 1)
        start = self.calendar(week, "week").start + first * _DAY
        periods = [Period(start + n * _DAY, start + (n + days) * _DAY) for n in (-7, 0, 7)]
        if week or (which == "next" and name == "weekend" and self.today.weekday() >= 3):
            return periods[1 if week else 2]
        return self._replace(ahead=self.ahead is not False).choose(periods, which)

    def weekday_of(self, week: str, name: str) -> Period:
        return self.weekday(None, name, week)

    def calendar(self, which: str | None, unit: str) -> Period:
        """This week, month, quarter or year, or the one before or after."""
        today = self.today
        if months := MONTHS_IN.get(unit):
            start = today.replace(month=today.month - (today.month - 1) % months, day=1)
        else:
            start = today - today.weekday() * _DAY
        start += _span(SHIFTS.get(which or "", 0), unit)
        return Period(start, start + _span(1, unit))

    def before_last(self, unit: str) -> Period:
        return _Said(self.read(f"last {unit}").start, False).read(f"last {unit}")

    def ago(self, count: str, unit: str, sign: int = -1) -> Period:
        start = self.today + _span(sign * _count(count), unit)
        units = 1.5 if count.endswith(("few", "several")) else 1 if "couple" in count else 0.5
        return Period(start, start + _DAY, _DAY * int(units * (DAYS_IN.get(unit) or 30 * MONTHS_IN[unit])))

    def hence(self, count: str, unit: str) -> Period:
        return self.ago(count, unit, 1)

    def length(self, which: str | None, count: str | None, unit: str) -> Period:
        span = _span(_count(count or "a"), unit)
        if SHIFTS[which] > 0 if which else self.ahead:
            return Period(self.today, self.today + span)
        return Period(self.today - span, self.today + _DAY)

    def part(self, name: str, words: str) -> Period:
        start, end, _ = self.read(re.sub(r"^(?:the )?(?=(?:week|month|quarter|year)$)", "this ", words))
        days, (first, last) = (end - start).days, PARTS[name]
        if days in (365, 366):
            return Period(start + _span(first, "month"), start + _span(last, "month"))
        return Period(start + days * first // 12 * _DAY, start - (-days * last // 12) * _DAY)

    def nth(self, ordinal: str, unit: str, words: str) -> Period:
        """Such as the first week of May, or its last Friday."""
        start, end, _ = self.read(words)
        first = end - 7 * _DAY if ordinal == "last" else start + ORDINALS[ordinal] * 7 * _DAY
        return Period(first, first + 7 * _DAY) if unit == "week" else _Said(first, True).weekday(None, unit)

    def beside(self, unit: str, side: str, words: str) -> Period:
        """Such as the week before 9 June, or the Friday after it."""
        start, end, _ = self.read(words)
        if unit in DAYS_IN | MONTHS_IN:
            return Period(start - _span(1, unit), start) if side == "before" else Period(end, end + _span(1, unit))
        return _Said(start, False).weekday("last", unit) if side == "before" else _Said(end, True).weekday(None, unit)


_Form = tuple[str, Callable[..., Period]]
_WEEK_PART = r"((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)"
# Where two forms start alike, the longer comes first.
FORMS: list[_Form] = [
    (rf"{YEAR}[-/.](0[1-9]|1[0-2]|[1-9](?=[-/.]\d))(?:[-/.](\d\d?))?(?:t[\d:]+z?)?", _Said.year_first),
    (rf"(\d\d?)([-/.])(\d\d?)[-/.]{YEAR}", _Said.year_last),
    (rf"{NTH}(?:-| (?:-|to|and) ){NTH} (?:of )?{MONTH}{OF_YEAR}", _Said.days_and_month),
    (rf"{MONTH} {NTH}-{NTH}\b{OF_YEAR}", _Said.month_and_days),
    (rf"(?:{WEEKDAY},? (?:the )?)?{NTH} (?:of )?{MONTH}{OF_YEAR}", _Said.day_and_month),
    (rf"(?:{WEEKDAY},? )?{MONTH} (?:the )?{NTH}\b{OF_YEAR}", _Said.month_and_day),
    (rf"(?:{WEEKDAY},? (?:the )?)?([0-3]?\d)(?:st|nd|rd|th)", _Said.day_of_month),
    (rf"{WHICH}{MONTH}{OF_YEAR}", _Said.month),
    (rf"{WHICH}({'|'.join(SEASONS)}|q[1-4]){OF_YEAR}", _Said.season),
    (rf"{WHICH}({'|'.join(HOLIDAYS)}){OF_YEAR}", _Said.holiday),
    (rf"{YEAR}(s)?", _Said.year),
    (rf"({'|'.join(NEAR)})", _Said.near),
    (r"(week|weekend|month|year) before last", _Said.before_last),
    (rf"(last|this|next) week,? (?:on )?{WEEKDAY}", _Said.weekday_of),
    (rf"{WHICH}(weekend|{WEEKDAY[1:]}(?: (?:of )?(last|this|next) week)?", _Said.weekday),
    (r"(?:this )?(past|coming|(?<=the )last) ()(week|month|year)", _Said.length),
    (r"(last|previous|this|next) (week|month|quarter|year)", _Said.calendar),
    (rf"{LENGTH} (?:ago|back)", _Said.ago),
    (rf"{LENGTH} from (?:now|today)", _Said.hence),
    (rf"in {LENGTH}", _Said.hence),
    (rf"(?:(last|past|next|coming) )?{LENGTH}", _Said.length),
]
# Each of these ends with another date.
COMPOUNDS: list[_Form] = [
    (rf"({'|'.join(PARTS)})[-\s](.+)", _Said.part),
    (rf"({'|'.join(ORDINALS)}) (week|{_WEEK_PART[1:]} (?:of|in) (.+)", _Said.nth),
    (rf"(?:last )?(day|week|month|{_WEEK_PART[1:]} (before|after) (.+)", _Said.beside),
]


def period(words: str, said: datetime, *, ahead: bool | None = False) -> Period | None:
    """What a date such as "3 March", "last spring" or "two years ago" means, or None if it is no date.

    Where the words leave it open, it is the latest such period, the next if `ahead`, or the nearest if that is
    None. A length, such as "three months", runs up to today, or from today if `ahead`.
    """
    today = said.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    plain = " ".join(lowered(words[: LONGEST + 1]).split()).strip(".,;:!? ")
    before = rf"^(?:(?:back in|{'|'.join(CUES)}) )?{HEDGE}"
    bare = re.sub(rf"{before}|(?: (?:morning|afternoon|evening|night|now))$", "", plain)
    for reading in (plain, bare):
        with suppress(ValueError, OverflowError, IndexError):
            return _Said(today, ahead).read(reading)
    return None


def _count(words: str) -> int:
    return COUNTS.get(words) or int(words)


def _span(count: int, unit: str) -> relativedelta:
    return relativedelta(days=count * DAYS_IN.get(unit, 0), months=count * MONTHS_IN.get(unit, 0))
