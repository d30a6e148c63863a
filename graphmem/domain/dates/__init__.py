"""Reading dates: one that a caller writes out, and those in English text, with the period that each means."""

from graphmem.domain.dates.explicit import written
from graphmem.domain.dates.finding import Date, find, is_named, looks_ahead, names_a_month
from graphmem.domain.dates.periods import Period, period
from graphmem.domain.dates.wordings import comes_round_in, pointers

__all__ = [
    "Date",
    "Period",
    "comes_round_in",
    "find",
    "is_named",
    "looks_ahead",
    "names_a_month",
    "period",
    "pointers",
    "written",
]
