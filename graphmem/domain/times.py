"""Times as callers give them, time zones, and the whole microseconds since 1970 that stand for a time inside."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from graphmem.domain import dates
from graphmem.errors import InvalidInputError

When = datetime | date | str

# Before and after every time that can be given.
DAWN = -(2**58)
NEVER = 2**58
DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# Marks a date or text that had no offset, until the handle that it is given to places it in its own zone.
_UNPLACED = timezone(timedelta(), "unplaced")
_QUOTED = 100


class Instant(int):
    """Microseconds, with the zone whose calendar they were given by, as `zone_name` writes it."""

    zone: str | None = None


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def checked_zone(given: object) -> tzinfo:
    """The zone with a name such as America/Denver, or an offset such as -08:00."""
    if isinstance(given, timezone) or (isinstance(given, ZoneInfo) and given.key):
        given = zone_name(given) or "UTC"
    if isinstance(given, str):
        # A name that is no zone's is looked for as a file, and so can fail in any of these ways.
        with suppress(ValueError, KeyError, OSError, ImportError):
            if given.startswith(("+", "-")):
                return datetime.fromisoformat(f"2000-01-01T00:00{given}").tzinfo or UTC
            return UTC if given.upper() == "UTC" else ZoneInfo(given)
    raise InvalidInputError(
        f"timezone must be a name such as 'America/Denver' or an offset such as '-08:00', not {given!r:.{_QUOTED}}"
    )


def zone_name(zone: tzinfo | None) -> str | None:
    """How a zone from `checked_zone` is stored. UTC, being the default, is not."""
    return None if zone in (None, UTC) else str(zone).removeprefix("UTC")


def stored_zone(name: str | None, default: tzinfo = UTC) -> tzinfo:
    """The zone that `zone_name` wrote. One that this machine does not know yet must not make a read fail."""
    with suppress(InvalidInputError):
        return checked_zone(name) if name else default
    return default


def local(micros: int, zone: tzinfo) -> datetime:
    """That time on the zone's clock."""
    moment = to_datetime(micros)
    with suppress(OverflowError):
        return moment if zone is UTC else moment.astimezone(zone)
    return moment


def said(micros: int, own: str | None, reader: tzinfo) -> datetime:
    """A `known_at` in its own zone, or else in the reader's."""
    return _with_offset(local(micros, stored_zone(own))) if own else dated(micros, None, reader)


def dated(micros: int, own: str | None, reader: tzinfo) -> datetime:
    """A stored time, to show. It may stand for a plain date, so a zone in which it is midnight is preferred."""
    if micros % DAY == 0 or (reader is UTC and not own):
        return to_datetime(micros)
    theirs, ours = local(micros, stored_zone(own, reader)), local(micros, reader)
    return _with_offset(ours if ours.time() == time() else theirs)


def bounded(micros: int | None, own: str | None, reader: tzinfo) -> datetime | None:
    """`dated`, or None for an open end."""
    return None if micros is None or micros in (DAWN, NEVER) else dated(micros, own, reader)


def _with_offset(moment: datetime) -> datetime:
    # In a named zone, Python compares the hour that repeats in autumn wrongly.
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()), fold=0)


def instant(when: object, what: str = "time", zone: tzinfo = UTC) -> int | None:
    """`parse`, in microseconds, with None passed through. A time that has no offset is in `zone`."""
    return None if when is None else to_micros(_placed(parse(when, what), zone))


def stamp(known_at: object, zone: tzinfo) -> Instant | None:
    """`instant` for a `known_at`, with the zone to store: its own offset, or else `zone`.

    An offset of zero is not kept, since programs write UTC whatever their user's zone is.
    """
    if known_at is None:
        return None
    moment = _placed(parse(known_at, "known_at"), zone)
    found, offset = Instant(to_micros(moment)), moment.utcoffset()
    found.zone = zone_name(timezone(offset) if offset and offset != local(found, zone).utcoffset() else zone)
    return found


def span(when: object, what: str, zone: tzinfo) -> tuple[int, int]:
    """The start and the end of a year, month or day, or of a single instant."""
    moment = _placed(parse(when, what), zone)
    if ":" not in str(when) and (period := dates.period(str(when), moment)) and period.start == moment:
        return to_micros(moment), to_micros(period.end)
    return to_micros(moment), to_micros(moment) + 1


def _placed(moment: datetime, zone: tzinfo) -> datetime:
    # The first and last years stay in UTC, where every instant of them can be written.
    return moment.replace(tzinfo=zone) if moment.tzname() == "unplaced" and 1 < moment.year < 9999 else moment


def parse(when: object, what: str = "time") -> datetime:
    """The first instant of `when`. If it has no offset it counts as UTC, unless `instant` is given another zone."""
    if isinstance(when, datetime):
        if when.utcoffset() is None:
            raise InvalidInputError(
                f"{what} {when.isoformat()} has no time zone, so it could be any of 24 hours; "
                "pass tzinfo=, as in datetime.now(UTC)"
            )
        moment = when if isinstance(when.tzinfo, timezone) else _with_offset(when)
    elif isinstance(when, date):
        moment = datetime(when.year, when.month, when.day, tzinfo=_UNPLACED)
    elif isinstance(when, str):
        moment = _only_reading(when.strip(), what)
    else:
        raise InvalidInputError(f"{what} must be a datetime, a date or text such as '2015', not {when!r}")
    try:
        moment.astimezone(UTC)
    except OverflowError:
        raise InvalidInputError(f"{what} {when} is outside the years 1 to 9999") from None
    return moment


def _only_reading(text: str, what: str) -> datetime:
    readings = dates.written(text, _UNPLACED)
    if not readings:
        raise InvalidInputError(
            f"{what} {text[:_QUOTED]!r} is not a date with a four-digit year; "
            "write it as 2015-06-01 or 1 June 2015, with any time zone as an offset"
        )
    if len(readings) > 1:
        first, second = sorted(f"{reading:%Y-%m-%d}" for reading in readings)
        raise InvalidInputError(f"{what} {text!r} is ambiguous: write {first} or {second}")
    return readings.pop()
