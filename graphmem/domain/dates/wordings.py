"""The words with which a text could speak of a period, for a search to look for."""

from datetime import datetime, timedelta

from graphmem.domain.dates.english import HOLIDAYS, MONTHS, SEASONS, WEEKDAY_NAMES, lowered
from graphmem.domain.dates.periods import Period

_DAY = timedelta(days=1)


def comes_round_in(text: str, said: datetime, meant: Period) -> bool:
    """Whether a text says that something happens each week, on a day of a later period of less than a week."""
    days = (meant.end - meant.start).days
    if days >= 7 or meant.end <= said:
        return False
    names, plain = (WEEKDAY_NAMES[(meant.start.weekday() + n) % 7] for n in range(days)), lowered(text)
    return any(f"{name}s" in plain or f"every {name}" in plain for name in names)


def pointers(meant: Period) -> dict[str, float]:
    """The words with which a text could speak of a period, and from about how many days away."""
    days = [meant.start + n * _DAY for n in range(min((meant.end - meant.start).days, 366))]
    reach: dict[str, float] = {"yesterday": 2, "tomorrow": 2, "night": 1, "day": 10, "weekend": 14, "week": 45}
    reach |= {"fortnight": 15, "month": 200, "ago": 400, **({"year": 800} if len(days) > 80 else {})}
    for day in days[:31]:
        weekday, suffix = WEEKDAY_NAMES[day.weekday()], {1: "st", 2: "nd", 3: "rd"}.get(day.day % 30 % 20, "th")
        reach |= {weekday: 366, weekday[:3]: 14, weekday[:4]: 14, f"{day.day}{suffix}": 31}
    for year, month in sorted({(day.year, day.month) for day in days}):
        names = [name := MONTHS.split()[month - 1], name[:3], name[:4]]
        names += (season for season, first in SEASONS.items() if (month - first) % 12 < 3)
        names += (holiday.split()[0] for holiday, (own, _) in HOLIDAYS.items() if own == month)
        reach |= dict.fromkeys(names, 366) | {str(year): 36_600}
    return {word: away + meant.leeway.days for word, away in reach.items()}
