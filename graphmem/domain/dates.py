"""Reading dates: one that a caller writes out, and those in English text, with the period that each means.

Relative dates count from when they were said, in the zone of that moment. Weeks start on Monday, and seasons
are those of the north.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

Cue = Literal["since", "until", "point", "length"]


class Period(NamedTuple):
    start: datetime
    end: datetime
    """The first instant after it."""
    leeway: timedelta = timedelta()
    """How far off it may be: "two weeks ago" is seldom meant to the day."""


class Date(NamedTuple):
    """A date in a text. `words`, which `period` reads, are at `start:end` and leave out the preposition."""

    start: int
    end: int
    words: str
    cue: Cue
    preposition: str


_DAY = timedelta(days=1)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS = [name[:3] for name in _WEEKDAY_NAMES]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_HOLIDAYS = {"christmas eve": (12, 24), "christmas": (12, 25), "new year's eve": (12, 31), "halloween": (10, 31)}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: number for number, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {"fifteen": 15, "eighteen": 18, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_COUNTS |= {"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4, "an": 1, "a": 1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_SHIFTS = {"last": -1, "past": -1, "previous": -1, "next": 1, "coming": 1}
# The first day and the number of days, counted from today.
_NEAR = {
    "day before yesterday": (-2, 1),
    "day after tomorrow": (2, 1),
    "yesterday": (-1, 1),
    "last night": (-1, 1),
    "tomorrow": (1, 1),
    "other day": (-7, 7),
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), (0, 1)),
}
# Where a part of a period starts and ends, in twelfths of it.
_PARTS = {
    **dict.fromkeys(("start of", "beginning of", "early in", "early"), (0, 4)),
    **dict.fromkeys(("middle of", "mid"), (4, 8)),
    **dict.fromkeys(("end of", "late in", "late"), (8, 12)),
    "first half of": (0, 6),
    "second half of": (6, 12),
}
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_CUES: dict[str, Cue] = {
    **dict.fromkeys(("since", "from", "after", "between", "as of", "effective"), "since"),
    **dict.fromkeys(("starting in", "starting on", "starting"), "since"),
    **dict.fromkeys(("until", "till", "through", "before", "by"), "until"),
    **dict.fromkeys(("in", "on", "at", "for", "during", "over", "around"), "point"),
}

_MONTH = rf"({_MONTHS.replace(' ', '|')}|(?:sept|{'|'.join(_MONTH_NUMBERS)})\b\.?)"
_WEEKDAY = r"((?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|tues?|wed|thu|thurs?|fri)\b)"
_NTH = r"([0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"([12]\d{3})"
_OF_YEAR = r"(?:(?:,? (?:of )?|,)([12]\d{3}|(?:last|this|next) year))?"
_WHICH = r"(?:(?:this (?=past|coming))?(last|past|this|next|coming) )?"
_LENGTH = rf"(\d{{1,3}}|{'|'.join(_COUNTS)}) ({'|'.join(_DAYS_IN | _MONTHS_IN)})s?"


class _Said(NamedTuple):
    """The day on which a date was said, and which way it looks. Each form of date has a method that reads it."""

    today: datetime
    ahead: bool | None

    def read(self, words: str) -> Period:
        for pattern, reader in _FORMS + _COMPOUNDS:
            if match := _compiled(f"(?:the )?{pattern}").fullmatch(words):
                return reader(self, *match.groups())
        raise ValueError(words)

    def on(self, year: int, month: int, day: int = 1, months: int = 0) -> Period:
        """That day, or that many months from it."""
        start = self.today.replace(year, month, day)
        return Period(start, start + (relativedelta(months=months) if months else _DAY))

    def choose(self, periods: list[Period], which: str | None) -> Period:
        """One of a date that comes round again, such as a weekday, from some in order of time."""
        today, shift = self.today, _SHIFTS.get(which or "", 0)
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
        return self.yearly(None, year, _MONTH_NUMBERS[month[:3]], int(day))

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
        return self.yearly(which, year, _MONTH_NUMBERS[name[:3]], months=1)

    def season(self, which: str | None, name: str, year: str | None) -> Period:
        return self.yearly(which, year, _SEASONS.get(name) or 3 * int(name[1]) - 2, months=3)

    def holiday(self, which: str | None, name: str, year: str | None) -> Period:
        return self.yearly(which, year, *_HOLIDAYS[name])

    def year(self, number: str, decade: str | None) -> Period:
        return self.on(int(number), 1, months=120 if decade else 12)

    def near(self, words: str) -> Period:
        first, days = _NEAR[words]
        return Period(self.today + first * _DAY, self.today + (first + days) * _DAY)

    def weekday(self, which: str | None, name: str, week: str | None = None) -> Period:
        first, days = (5, 2) if name == "weekend" else (_WEEKDAYS.index(name[:3]), 1)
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
        if months := _MONTHS_IN.get(unit):
            start = today.replace(month=today.month - (today.month - 1) % months, day=1)
        else:
            start = today - today.weekday() * _DAY
        start += _span(_SHIFTS.get(which or "", 0), unit)
        return Period(start, start + _span(1, unit))

    def before_last(self, unit: str) -> Period:
        return _Said(self.read(f"last {unit}").start, False).read(f"last {unit}")

    def ago(self, count: str, unit: str, sign: int = -1) -> Period:
        start = self.today + _span(sign * _count(count), unit)
        units = 1.5 if count.endswith(("few", "several")) else 1 if "couple" in count else 0.5
        return Period(start, start + _DAY, _DAY * int(units * (_DAYS_IN.get(unit) or 30 * _MONTHS_IN[unit])))

    def hence(self, count: str, unit: str) -> Period:
        return self.ago(count, unit, 1)

    def length(self, which: str | None, count: str | None, unit: str) -> Period:
        span = _span(_count(count or "a"), unit)
        if _SHIFTS[which] > 0 if which else self.ahead:
            return Period(self.today, self.today + span)
        return Period(self.today - span, self.today + _DAY)

    def part(self, name: str, words: str) -> Period:
        start, end, _ = self.read(re.sub(r"^(?:the )?(?=(?:week|month|quarter|year)$)", "this ", words))
        days, (first, last) = (end - start).days, _PARTS[name]
        if days in (365, 366):
            return Period(start + _span(first, "month"), start + _span(last, "month"))
        return Period(start + days * first // 12 * _DAY, start - (-days * last // 12) * _DAY)

    def nth(self, ordinal: str, unit: str, words: str) -> Period:
        """Such as the first week of May, or its last Friday."""
        start, end, _ = self.read(words)
        first = end - 7 * _DAY if ordinal == "last" else start + _ORDINALS[ordinal] * 7 * _DAY
        return Period(first, first + 7 * _DAY) if unit == "week" else _Said(first, True).weekday(None, unit)

    def beside(self, unit: str, side: str, words: str) -> Period:
        """Such as the week before 9 June, or the Friday after it."""
        start, end, _ = self.read(words)
        if unit in _DAYS_IN | _MONTHS_IN:
            return Period(start - _span(1, unit), start) if side == "before" else Period(end, end + _span(1, unit))
        return _Said(start, False).weekday("last", unit) if side == "before" else _Said(end, True).weekday(None, unit)


_Form = tuple[str, Callable[..., Period]]
_WEEK_PART = r"((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)"
# Where two forms start alike, the longer comes first.
_FORMS: list[_Form] = [
    (rf"{_YEAR}[-/.](0[1-9]|1[0-2]|[1-9](?=[-/.]\d))(?:[-/.](\d\d?))?(?:t[\d:]+z?)?", _Said.year_first),
    (rf"(\d\d?)([-/.])(\d\d?)[-/.]{_YEAR}", _Said.year_last),
    (rf"{_NTH}(?:-| (?:-|to|and) ){_NTH} (?:of )?{_MONTH}{_OF_YEAR}", _Said.days_and_month),
    (rf"{_MONTH} {_NTH}-{_NTH}\b{_OF_YEAR}", _Said.month_and_days),
    (rf"(?:{_WEEKDAY},? (?:the )?)?{_NTH} (?:of )?{_MONTH}{_OF_YEAR}", _Said.day_and_month),
    (rf"(?:{_WEEKDAY},? )?{_MONTH} (?:the )?{_NTH}\b{_OF_YEAR}", _Said.month_and_day),
    (rf"(?:{_WEEKDAY},? (?:the )?)?([0-3]?\d)(?:st|nd|rd|th)", _Said.day_of_month),
    (rf"{_WHICH}{_MONTH}{_OF_YEAR}", _Said.month),
    (rf"{_WHICH}({'|'.join(_SEASONS)}|q[1-4]){_OF_YEAR}", _Said.season),
    (rf"{_WHICH}({'|'.join(_HOLIDAYS)}){_OF_YEAR}", _Said.holiday),
    (rf"{_YEAR}(s)?", _Said.year),
    (rf"({'|'.join(_NEAR)})", _Said.near),
    (r"(week|weekend|month|year) before last", _Said.before_last),
    (rf"(last|this|next) week,? (?:on )?{_WEEKDAY}", _Said.weekday_of),
    (rf"{_WHICH}(weekend|{_WEEKDAY[1:]}(?: (?:of )?(last|this|next) week)?", _Said.weekday),
    (r"(?:this )?(past|coming|(?<=the )last) ()(week|month|year)", _Said.length),
    (r"(last|previous|this|next) (week|month|quarter|year)", _Said.calendar),
    (rf"{_LENGTH} (?:ago|back)", _Said.ago),
    (rf"{_LENGTH} from (?:now|today)", _Said.hence),
    (rf"in {_LENGTH}", _Said.hence),
    (rf"(?:(last|past|next|coming) )?{_LENGTH}", _Said.length),
]
# Each of these ends with another date.
_COMPOUNDS: list[_Form] = [
    (rf"({'|'.join(_PARTS)})[-\s](.+)", _Said.part),
    (rf"({'|'.join(_ORDINALS)}) (week|{_WEEK_PART[1:]} (?:of|in) (.+)", _Said.nth),
    (rf"(?:last )?(day|week|month|{_WEEK_PART[1:]} (before|after) (.+)", _Said.beside),
]

_HEDGE = r"(?:(?:about|around|over|almost|nearly|roughly|just|like|more than|earlier|later|back in) )?"
_DATE = (
    rf"\b(?:(?P<preposition>{'|'.join(_CUES)}) )??{_HEDGE}(?P<words>(?:the )?(?:"
    + rf"(?:{'|'.join(pattern.removesuffix('(.+)') for pattern, _ in _COMPOUNDS)})?(?:the )?"
    + rf"(?:{'|'.join(pattern for pattern, _ in _FORMS)})|(?:start|beginning|middle|end) of the (?:week|month|year)"
    + r"))(?![\w%]|[-/.:,]\d\d\d\b|[/.:]\d)"
)
# Every date has one of these, and looking for them is many times quicker than trying each form at each word.
_SIGN = re.compile(
    rf"\d+|\b(?:{'|'.join((*_MONTH_NUMBERS, *_WEEKDAYS[:5], *_SEASONS, *_DAYS_IN, *_MONTHS_IN))}"
    r"|satur|sunday|yester|to(?:day|night|morrow)|night|morning|afternoon|evening|christmas|hallow)"
)
_LONGEST = 100
# Without a preposition these are as likely to be a name, a verb, an amount or a rank.
_DOUBTFUL = rf"(?:the )?(?:{_MONTH}|{'|'.join((*_SEASONS, *_WEEKDAYS))}|q\d|\d+(?:s|st|nd|rd|th)?)"
_TO = r"\s*(?:(to|-|through|until|till)|and)\s*"
_FUTURE = re.compile(r"\b(?:will|won't|shall|going to|gonna|upcoming|coming up|due|starts)\b|'ll\b")
_PAST = re.compile(
    r"\b(?:was|were|did|had|been|went|got|saw|met|took|came|made|said|told|ate|ran|won|lost|left|bought|began|spent"
    r"|gave|found|flew|drove|broke|wrote|sent|paid|sold|felt|fell|quit|(?<!is )(?<!are )\w{2,}[^\We]ed)(?:n't)?\b"
)


def written(text: str, zone: tzinfo) -> set[datetime]:
    """Each time that a date with its year, and perhaps a time of day, could mean. With no offset it is in `zone`."""
    with suppress(ValueError):
        if short := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text):
            return {datetime(int(short[1]), int(short[2] or 1), 1, tzinfo=zone)}
        moment = datetime.fromisoformat(text)
        return {moment.replace(tzinfo=moment.tzinfo or zone)}
    from dateutil import parser

    def given_zone(name: str | None, offset: int | None) -> tzinfo:
        # An abbreviation such as CST names several zones; left alone, dateutil would guess or drop it.
        if name and offset is None:
            raise ValueError(name)
        return zone if offset is None else timezone(timedelta(seconds=offset))

    if len(text) <= _LONGEST and (year := re.search(r"(?<![\d:+])\d{4}(?!\d)", text)):
        orders = [False] if re.match(r"\d{4}[-/. ]", text) else [False, True]
        with suppress(ValueError, OverflowError):
            start = datetime(int(year[0]), 1, 1, tzinfo=zone)
            readings = {parser.parse(text, default=start, dayfirst=order, tzinfos=given_zone) for order in orders}
            return {reading.replace(year=start.year) for reading in readings}
    return set()


def period(words: str, said: datetime, *, ahead: bool | None = False) -> Period | None:
    """What a date such as "3 March", "last spring" or "two years ago" means, or None if it is no date.

    Where the words leave it open, it is the latest such period, the next if `ahead`, or the nearest if that is
    None. A length, such as "three months", runs up to today, or from today if `ahead`.
    """
    today = said.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    plain = " ".join(_plain(words[: _LONGEST + 1]).split()).strip(".,;:!? ")
    bare = re.sub(rf"^(?:(?:{'|'.join(_CUES)}) )?{_HEDGE}|(?: (?:morning|afternoon|evening|night|now))$", "", plain)
    for reading in (plain, bare):
        with suppress(ValueError, OverflowError, IndexError):
            return _Said(today, ahead).read(reading)
    return None


def find(text: str) -> list[Date]:
    """The dates in a text, in order. The two ends of a range have the cues "since" and "until"."""
    plain, found = _plain(text), list[Date]()
    for match in _matches(plain):
        (start, end), words, preposition = match.span("words"), match["words"], match["preposition"] or ""
        preposition = " ".join(preposition.split())
        cue = _CUES.get(preposition, "point")
        joined = found and _compiled(_TO).fullmatch(plain, found[-1].end, start)
        if joined and (joined[1] or found[-1].preposition == "between"):
            found[-1], cue = found[-1]._replace(cue="since"), "until"
        elif _compiled(rf"(?:the )?{_LENGTH}").fullmatch(words):
            if preposition != "for":
                continue
            cue = "length"
        elif not (preposition or joined) and _compiled(_DOUBTFUL).fullmatch(words):
            # The first end of "2019-2021" or "March to May" is a date if the second is.
            if not _compiled(rf"\s*(?:to|-)\s*(?:{_MONTH}|{_YEAR})\b").match(plain, end):
                continue
        elif not preposition and re.fullmatch(r"(?:this|This|\d+) may", text[start:end]):
            continue
        found.append(Date(start, end, text[start:end], cue, preposition))
    return found


def looks_ahead(text: str, date: Date) -> bool | None:
    """Whether the sentence around a date speaks of the future or the past. None if it shows neither."""
    before = re.split(r"[.!?;\n]\s", text[max(date.start - 200, 0) : date.start])[-1]
    after = re.split(r"[.!?;,\n]\s", text[date.end : date.end + 100])[0]
    if date.preposition == "since":
        return False
    if date.preposition in ("for", "by") and date.cue != "length":
        return None
    # The nearest verb before the date counts most.
    for words in map(_plain, (*reversed(re.split(r", | but | and ", before)), after)):
        if _FUTURE.search(words):
            return True
        if _PAST.search(words):
            return False
    return None


def names_a_month(words: str) -> bool:
    return bool(_compiled(rf"\b{_MONTH}").search(_plain(words)))


def is_named(words: str) -> bool:
    """Whether a date has a name or number from the calendar, unlike "yesterday" or "two weeks ago"."""
    names = "|".join(
        (_MONTH, _WEEKDAY, *_SEASONS, *_HOLIDAYS, _YEAR, r"\d+(?:st|nd|rd|th)", r"q\d", "^(?:the )?weekend")
    )
    return bool(_compiled(rf"\b(?:{names})").search(_plain(words)))


def comes_round_in(text: str, said: datetime, meant: Period) -> bool:
    """Whether a text says that something happens each week, on a day of a later period of less than a week."""
    days = (meant.end - meant.start).days
    if days >= 7 or meant.end <= said:
        return False
    names, plain = (_WEEKDAY_NAMES[(meant.start.weekday() + n) % 7] for n in range(days)), _plain(text)
    return any(f"{name}s" in plain or f"every {name}" in plain for name in names)


def pointers(meant: Period) -> dict[str, float]:
    """The words with which a text could speak of a period, and from about how many days away."""
    days = [meant.start + n * _DAY for n in range(min((meant.end - meant.start).days, 366))]
    reach: dict[str, float] = {"yesterday": 2, "tomorrow": 2, "night": 1, "day": 10, "weekend": 14, "week": 45}
    reach |= {"fortnight": 15, "month": 200, "ago": 400, **({"year": 800} if len(days) > 80 else {})}
    for day in days[:31]:
        weekday, suffix = _WEEKDAY_NAMES[day.weekday()], {1: "st", 2: "nd", 3: "rd"}.get(day.day % 30 % 20, "th")
        reach |= {weekday: 366, weekday[:3]: 14, weekday[:4]: 14, f"{day.day}{suffix}": 31}
    for year, month in sorted({(day.year, day.month) for day in days}):
        names = [name := _MONTHS.split()[month - 1], name[:3], name[:4]]
        names += (season for season, first in _SEASONS.items() if (month - first) % 12 < 3)
        names += (holiday.split()[0] for holiday, (own, _) in _HOLIDAYS.items() if own == month)
        reach |= dict.fromkeys(names, 366) | {str(year): 36_600}
    return {word: away + meant.leeway.days for word, away in reach.items()}


def _matches(plain: str) -> Iterator[re.Match[str]]:
    """Each match of a date, tried only at the few words before each sign of one."""
    done = tried = 0
    for sign in _SIGN.finditer(plain):
        if sign.start() < done:
            continue
        for word in _compiled(r"\b\w").finditer(plain, max(tried, done, sign.start() - 40), sign.start() + 1):
            if match := _compiled(_DATE).match(plain, word.start()):
                if not _is_amount(plain, match.start("words")):
                    yield match
                done = match.end()
                break
        tried = sign.start() + 1


def _is_amount(plain: str, start: int) -> bool:
    """Whether digits here are a price or the tail of a longer number, such as a version."""
    return bool(re.search(r"(?:[$#]|\d[.,:/])\d$", plain[max(start - 2, 0) : start + 1]))


def _plain(text: str) -> str:
    """The text in lower-case ASCII, with every character in its place."""
    usual = text.replace("’", "'").replace("–", "-").replace("\xa0", " ")
    return usual.encode("ascii", "replace").decode().lower()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiled at first use, so that importing graphmem does not wait for it. A space may also be a line's end."""
    return re.compile(pattern.replace("(?<=the )", r"(?<=the\s)").replace(" ", r"\s{1,3}"))


def _count(words: str) -> int:
    return _COUNTS.get(words) or int(words)


def _span(count: int, unit: str) -> relativedelta:
    return relativedelta(days=count * _DAYS_IN.get(unit, 0), months=count * _MONTHS_IN.get(unit, 0))
