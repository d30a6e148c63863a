"""The period that a query asks about."""

import calendar
import re
from datetime import UTC, datetime, timedelta

from graphmem.domain.times import to_micros

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(?:{_DAY} (?:of )?)?({'|'.join(_MONTHS)}),? (?:{_DAY},? ?)?)?(\d{{4}})(?:-(\d\d)(?:-(\d\d))?)?\b"
)


def period(text: str) -> tuple[int, int] | None:
    """The day, month or year that a query in lower case gives."""
    if not (match := _DATE.search(text)):
        return None
    day_before, month_name, day_after, year, month_number, day_number = match.groups()
    month = _MONTHS.index(month_name) + 1 if month_name else int(month_number or 0)
    day = int(day_before or day_after or day_number or 0)
    try:
        start = datetime(int(year), month or 1, day or 1, tzinfo=UTC)
        days = 1 if day else calendar.monthrange(start.year, month)[1] if month else 365
        return to_micros(start), to_micros(start + timedelta(days))
    except (ValueError, OverflowError):
        return None
