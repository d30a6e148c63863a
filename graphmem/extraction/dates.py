"""Dates in a sentence, with relative ones counted from when it was written."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from graphmem.extraction.words import MONTHS, WEEKDAYS

_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_JUST_PAST = timedelta(days=60)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:{'|'.join(_MONTH_NUMBERS)}|sept)\b\.?)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"[12]\d{3}"
_SPAN = rf"(?:\d{{1,3}}|an?|a couple of|{'|'.join(_COUNTS)}) (?:day|week|month|year|decade)s?"
CALENDAR_DAY = (
    rf"(?:{_YEAR}-\d\d-\d\d|(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?|{_MONTH} {_DAY}\b(?:,? {_YEAR})?)"
)
_DATE = re.compile(
    r"""(?:\b(?P<cue>since|from|starting(?:\ in|\ on)?|as\ of|effective|between|until|till|through|to|and
        |in|on|for|before|after|by)\ (?:(?:early|late|mid|about|over|almost|nearly|the\ (?:past|last))[ -])?
        |(?<=\d)\ ?(?P<dash>[-–])\ ?)?\b(?P<date>"""
    + rf"{CALENDAR_DAY}|(?:{_MONTH},? (?:of )?)?{_YEAR}|{_SPAN}(?: ago| back)?|yesterday|tomorrow".replace(" ", r"\ ")
    + r"|(?:last|next|this)\ (?:week|month|year)|(?:(?:last|next|this)\ )?"
    + rf"(?:{_MONTH}|{'|'.join((*WEEKDAYS, *_SEASONS))}))(?!\w)",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)

Role = Literal["since", "until", "point", "length"]
_ROLES: dict[str, Role] = {
    "since": "since",
    "from": "since",
    "starting": "since",
    "as": "since",
    "effective": "since",
    "between": "since",
    "until": "until",
    "till": "until",
    "through": "until",
    "in": "point",
    "on": "point",
}


class Date(NamedTuple):
    at: int
    """Where it starts in the text."""
    role: Role
    words: str

    def moment(self, now: datetime, *, ahead: bool) -> datetime | None:
        """Its first instant. A bare month or weekday is the last one, or with `ahead` the next."""
        today = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        try:
            # "As of 1 June", said on the 15th, is not next year's.
            recent = ahead and self.role != "until" and self.words not in WEEKDAYS and _moment(self.words, today, False)
            return recent if recent and today - _JUST_PAST <= recent <= today else _moment(self.words, today, ahead)
        except (ValueError, OverflowError):
            return None


def find(text: str, offset: int = 0) -> list[Date]:
    """The dates that say when something began, ended or happened."""
    found: list[Date] = []
    last_end = -2
    for match in _DATE.finditer(re.sub(r"\s", " ", text)):
        cue, words = (match["cue"] or "").lower().partition(" ")[0], match["date"].lower()
        role = _ROLES.get(cue)
        if (cue in ("to", "and") or match["dash"]) and match.start() - last_end < 2:
            if cue != "and" or found[-1].role == "since":
                found[-1], role = found[-1]._replace(role="since"), "until"
        elif re.fullmatch(_SPAN, words):
            role = "length" if cue == "for" else None
        elif not cue and re.search(r"^(?:last|next|this|yes|tom)|ago$|back$|\d.* |\D \d", words):
            role = "point"
        if role:
            found.append(Date(offset + match.start("date"), role, words))
            last_end = match.end()
    return found


def _moment(text: str, today: datetime, ahead: bool) -> datetime:
    words = text.replace(",", " ").split()
    if re.match(_SPAN, text):
        count = int(words[0]) if words[0].isdigit() else 2 if "couple" in words else 1
        count = _COUNTS.index(words[0]) + 1 if words[0] in _COUNTS else count
        return today - count * _unit(words[-2] if words[-1] in ("ago", "back") else words[-1])
    if text in ("yesterday", "tomorrow"):
        return today + relativedelta(days=1 if text == "tomorrow" else -1)
    if re.fullmatch(r"\d+-\d+-\d+", text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    shift = {"last": -1, "next": 1}.get(words[0], 0)
    if words[-1] in ("week", "month", "year"):
        firsts = {"month": today.replace(day=1), "year": today.replace(month=1, day=1)}
        return firsts.get(words[-1], today - relativedelta(days=today.weekday())) + shift * _unit(words[-1])
    ahead = shift > 0 or (ahead and not shift)
    if words[-1] in WEEKDAYS:
        days = (WEEKDAYS.index(words[-1]) - today.weekday()) * (1 if ahead else -1) % 7 or 7 * abs(shift)
        return today + relativedelta(days=days if ahead else -days)
    month = next((n for word in words if (n := _MONTH_NUMBERS.get(word[:3]) or _SEASONS.get(word))), 1)
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    day = next((number for number in numbers if number < 1000), 1)
    if numbers and numbers[-1] >= 1000:
        return datetime(numbers[-1], month, day, tzinfo=UTC)
    moment = today.replace(month=month, day=day)
    if words[0] == "this":
        return moment
    if ahead:
        return moment + relativedelta(years=int(moment < today))
    return moment - relativedelta(years=int(moment > today or (shift < 0 and month == today.month)))


def _unit(word: str) -> relativedelta:
    return {
        "day": relativedelta(days=1),
        "week": relativedelta(weeks=1),
        "month": relativedelta(months=1),
        "year": relativedelta(years=1),
        "decade": relativedelta(years=10),
    }[word.removesuffix("s")]
