"""The English words and patterns that dates are made of."""

import re
from functools import cache
from typing import Literal

Cue = Literal["since", "until", "point", "length"]

MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS.split(), 1)}
WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAYS = [name[:3] for name in WEEKDAY_NAMES]
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
HOLIDAYS = {"christmas eve": (12, 24), "christmas": (12, 25), "new year's eve": (12, 31), "halloween": (10, 31)}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
COUNTS = {word: number for number, word in enumerate(_NUMBERS.split(), 1)}
COUNTS |= {"fifteen": 15, "eighteen": 18, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
COUNTS |= {"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4, "an": 1, "a": 1}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
SHIFTS = {"last": -1, "past": -1, "previous": -1, "next": 1, "coming": 1}
# The first day and the number of days, counted from today.
NEAR = {
    "day before yesterday": (-2, 1),
    "day after tomorrow": (2, 1),
    "yesterday": (-1, 1),
    "last night": (-1, 1),
    "tomorrow": (1, 1),
    "other day": (-7, 7),
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), (0, 1)),
}
# Where a part of a period starts and ends, in twelfths of it.
PARTS = {
    **dict.fromkeys(("start of", "beginning of", "early in", "early"), (0, 4)),
    **dict.fromkeys(("middle of", "mid"), (4, 8)),
    **dict.fromkeys(("end of", "late in", "late"), (8, 12)),
    "first half of": (0, 6),
    "second half of": (6, 12),
}
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
CUES: dict[str, Cue] = {
    **dict.fromkeys(("since", "from", "after", "between", "as of", "effective"), "since"),
    **dict.fromkeys(("starting in", "starting on", "starting"), "since"),
    **dict.fromkeys(("until", "till", "through", "before", "by"), "until"),
    **dict.fromkeys(("in", "on", "at", "for", "during", "over", "around"), "point"),
}

MONTH = rf"({MONTHS.replace(' ', '|')}|(?:sept|{'|'.join(MONTH_NUMBERS)})\b\.?)"
WEEKDAY = r"((?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|tues?|wed|thu|thurs?|fri)\b)"
NTH = r"([0-3]?\d)(?:st|nd|rd|th)?"
YEAR = r"([12]\d{3})"
OF_YEAR = r"(?:(?:,? (?:of )?|,)([12]\d{3}|(?:last|this|next) year))?"
WHICH = r"(?:(?:this (?=past|coming))?(last|past|this|next|coming) )?"
LENGTH = rf"(\d{{1,3}}|{'|'.join(COUNTS)}) ({'|'.join(DAYS_IN | MONTHS_IN)})s?"
HEDGE = r"(?:(?:about|around|over|almost|nearly|roughly|just|like|more than|earlier|later) )?"
LONGEST = 100
"""The most characters that a date can have."""


def lowered(text: str) -> str:
    """The text in lower-case ASCII, with every character in its place."""
    usual = text.replace("’", "'").replace("–", "-").replace("\xa0", " ")
    return usual.encode("ascii", "replace").decode().lower()


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled at first use, so that importing graphmem does not wait for it. A space may also be a line's end."""
    return re.compile(pattern.replace("(?<=the )", r"(?<=the\s)").replace(" ", r"\s{1,3}"))
