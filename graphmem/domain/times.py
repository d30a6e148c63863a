"""Reading times, and the whole microseconds since 1970 that stand for them inside graphmem."""

import re
from datetime import UTC, date, datetime, timedelta

from graphmem.errors import InvalidInputError

When = datetime | date | str

# Before and after every time that can be given.
DAWN = -(2**58)
NEVER = 2**58

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_YEAR_FIRST = re.compile(r"\d{4}[-/. ]")
_FULL_YEAR = re.compile(r"(?<![\d:+])\d{4}(?!\d)")
_LONGEST = 100


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def bounded(micros: int | None) -> datetime | None:
    """The time, or None for an open end."""
    return None if micros is None or micros in (DAWN, NEVER) else to_datetime(micros)


def instant(when: object, what: str = "time") -> int | None:
    """`parse`, in microseconds, with None passed through."""
    return None if when is None else to_micros(parse(when, what))


def parse(when: object, what: str = "time") -> datetime:
    """The first instant of `when`, in UTC."""
    if isinstance(when, datetime):
        if when.utcoffset() is None:
            raise InvalidInputError(
                f"{what} {when.isoformat()} has no time zone, so it could be any of 24 hours; "
                "pass tzinfo=, as in datetime.now(UTC)"
            )
        moment = when
    elif isinstance(when, date):
        moment = datetime(when.year, when.month, when.day, tzinfo=UTC)
    elif isinstance(when, str):
        moment = _parse_text(when.strip(), what)
    else:
        raise InvalidInputError(f"{what} must be a datetime, a date or text such as '2015', not {when!r}")
    try:
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise InvalidInputError(f"{what} {when} is outside the years 1 to 9999") from None


def _parse_text(text: str, what: str) -> datetime:
    try:
        if period := _YEAR_OR_MONTH.fullmatch(text):
            return datetime(int(period[1]), int(period[2] or 1), 1, tzinfo=UTC)
        return datetime.fromisoformat(text)
    except ValueError:
        readings = _readings(text)
    if not readings:
        raise InvalidInputError(
            f"{what} {text[:_LONGEST]!r} is not a date with a four-digit year; "
            "write it as 2015-06-01 or 1 June 2015, with any time zone as an offset"
        )
    if len(readings) > 1:
        first, second = sorted(f"{reading:%Y-%m-%d}" for reading in readings)
        raise InvalidInputError(f"{what} {text!r} is ambiguous: write {first} or {second}")
    return readings.pop()


def _readings(text: str) -> set[datetime]:
    """Each time that a date in words or with separators could mean."""
    from dateutil import parser

    year = _FULL_YEAR.search(text)
    if not year or len(text) > _LONGEST:
        return set()

    def zone(name: str | None, offset: int | None) -> int:
        # An abbreviation such as CST names several zones; left alone, dateutil would guess or drop it.
        if name and offset is None:
            raise ValueError(name)
        return offset or 0

    orders = [False] if _YEAR_FIRST.match(text) else [False, True]
    try:
        start = datetime(int(year[0]), 1, 1, tzinfo=UTC)
        readings = {parser.parse(text, default=start, dayfirst=order, tzinfos=zone) for order in orders}
        return {reading.replace(year=start.year) for reading in readings}
    except (ValueError, OverflowError):
        return set()
