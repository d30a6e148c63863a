"""Finding the dates in English text, and whether each looks back or ahead."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphmem.domain.dates.english import (
    CUES,
    DAYS_IN,
    HEDGE,
    HOLIDAYS,
    LENGTH,
    MONTH,
    MONTH_NUMBERS,
    MONTHS_IN,
    SEASONS,
    WEEKDAY,
    WEEKDAYS,
    YEAR,
    Cue,
    compiled,
    lowered,
)
from graphmem.domain.dates.periods import COMPOUNDS, FORMS

_DATE = (
    rf"\b(?:(?P<preposition>{'|'.join(CUES)}) )??{HEDGE}(?P<words>(?:the )?(?:"
    + rf"(?:{'|'.join(pattern.removesuffix('(.+)') for pattern, _ in COMPOUNDS)})?(?:the )?"
    + rf"(?:{'|'.join(pattern for pattern, _ in FORMS)})|(?:start|beginning|middle|end) of the (?:week|month|year)"
    + r"))(?![\w%]|[-/.:,]\d\d\d\b|[/.:]\d)"
)
# Every date has one of these, and looking for them is many times quicker than trying each form at each word.
_SIGN = re.compile(
    rf"\d+|\b(?:{'|'.join((*MONTH_NUMBERS, *WEEKDAYS[:5], *SEASONS, *DAYS_IN, *MONTHS_IN))}"
    r"|satur|sunday|yester|to(?:day|night|morrow)|night|morning|afternoon|evening|christmas|hallow)"
)
# Without a preposition these are as likely to be a name, a verb, an amount or a rank.
_DOUBTFUL = rf"(?:the )?(?:{MONTH}|{'|'.join((*SEASONS, *WEEKDAYS))}|q\d|\d+(?:s|st|nd|rd|th)?)"
_TO = r"\s*(?:(to|-|through|until|till)|and)\s*"
_FUTURE = re.compile(r"\b(?:will|won't|shall|going to|gonna|upcoming|coming up|due|starts)\b|'ll\b")
_HAVE_GOT = re.compile(r"(?:\bha(?:ve|s)|'ve) (?:\w+ )?got\b")
_PAST = re.compile(
    r"\b(?:was|were|did|had|been|went|got|saw|met|took|came|made|said|told|ate|ran|won|lost|left|bought|began|spent"
    r"|gave|found|flew|drove|broke|wrote|sent|paid|sold|felt|fell|quit|(?<!is )(?<!are )\w{2,}[^\We]ed)(?:n't)?\b"
)


class Date(NamedTuple):
    """A date in a text. `words`, which `period` reads, are at `start:end` and leave out the preposition."""

    start: int
    end: int
    words: str
    cue: Cue
    preposition: str


def find(text: str) -> list[Date]:
    """The dates in a text, in order. The two ends of a range have the cues "since" and "until"."""
    plain, found = lowered(text), list[Date]()
    for match in _matches(plain):
        (start, end), words, preposition = match.span("words"), match["words"], match["preposition"] or ""
        preposition = " ".join(preposition.split())
        cue = CUES.get(preposition, "point")
        joined = found and compiled(_TO).fullmatch(plain, found[-1].end, start)
        if joined and (joined[1] or found[-1].preposition == "between"):
            found[-1], cue = found[-1]._replace(cue="since"), "until"
        elif compiled(rf"(?:the )?{LENGTH}").fullmatch(words):
            if preposition != "for":
                continue
            cue = "length"
        elif not (preposition or joined) and compiled(_DOUBTFUL).fullmatch(words):
            # The first end of "2019-2021" or "March to May" is a date if the second is.
            if not compiled(rf"\s*(?:to|-)\s*(?:{MONTH}|{YEAR})\b").match(plain, end):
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
    for words in map(lowered, (*reversed(re.split(r", | but | and ", before)), after)):
        if _FUTURE.search(words):
            return True
        if _PAST.search(_HAVE_GOT.sub("", words)):
            return False
    return None


def names_a_month(words: str) -> bool:
    return bool(compiled(rf"\b{MONTH}").search(lowered(words)))


def is_named(words: str) -> bool:
    """Whether a date has a name or number from the calendar, unlike "yesterday" or "two weeks ago"."""
    names = "|".join((MONTH, WEEKDAY, *SEASONS, *HOLIDAYS, YEAR, r"\d+(?:st|nd|rd|th)", r"q\d", "^(?:the )?weekend"))
    return bool(compiled(rf"\b(?:{names})").search(lowered(words)))


def _matches(plain: str) -> Iterator[re.Match[str]]:
    """Each match of a date, tried only at the few words before each sign of one."""
    done = tried = 0
    for sign in _SIGN.finditer(plain):
        if sign.start() < done:
            continue
        for word in compiled(r"\b\w").finditer(plain, max(tried, done, sign.start() - 40), sign.start() + 1):
            if match := compiled(_DATE).match(plain, word.start()):
                if not _is_amount(plain, match.start("words")):
                    yield match
                done = match.end()
                break
        tried = sign.start() + 1


def _is_amount(plain: str, start: int) -> bool:
    """Whether digits here are a price or the tail of a longer number, such as a version."""
    return bool(re.search(r"(?:[$#]|\d[.,:/])\d$", plain[max(start - 2, 0) : start + 1]))
