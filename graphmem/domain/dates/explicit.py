"""Reading a date that a caller writes out, such as `known_at="1 June 2015"`."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo

from graphmem.domain.dates.english import (
    LONGEST,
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

    if len(text) <= LONGEST and (year := re.search(r"(?<![\d:+])\d{4}(?!\d)", text)):
        orders = [False] if re.match(r"\d{4}[-/. ]", text) else [False, True]
        with suppress(ValueError, OverflowError):
            start = datetime(int(year[0]), 1, 1, tzinfo=zone)
            readings = {parser.parse(text, default=start, dayfirst=order, tzinfos=given_zone) for order in orders}
            return {reading.replace(year=start.year) for reading in readings}
    return set()
