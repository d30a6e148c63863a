"""Dates in words: what they mean, and where they are in a text."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from graphmem.domain import dates

# A Wednesday evening, when it is Thursday in UTC.
SAID = datetime(2024, 3, 20, 19, 30, tzinfo=ZoneInfo("America/Denver"))


def days(words, ahead=False, said=SAID):
    found = dates.period(words, said, ahead=ahead)
    if found is None:
        return None
    assert found.start.tzinfo is said.tzinfo
    assert (found.start.hour, found.end.hour) == (0, 0)
    first, last = found.start.date(), found.end.date() - timedelta(days=1)
    return str(first) if first == last else f"{first} {last}"


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("today", "2024-03-20"),
        ("Yesterday", "2024-03-19"),
        ("yesterday evening", "2024-03-19"),
        ("last night", "2024-03-19"),
        ("the day after tomorrow", "2024-03-22"),
        ("Monday", "2024-03-18"),
        ("last Wednesday", "2024-03-13"),
        ("next Friday", "2024-03-22"),
        ("Friday next week", "2024-03-29"),
        ("last weekend", "2024-03-16 2024-03-17"),
        ("this past weekend", "2024-03-16 2024-03-17"),
        ("this week", "2024-03-18 2024-03-24"),
        ("last week", "2024-03-11 2024-03-17"),
        ("the past week", "2024-03-13 2024-03-20"),
        ("the week before last", "2024-03-04 2024-03-10"),
        ("last month", "2024-02-01 2024-02-29"),
        ("next quarter", "2024-04-01 2024-06-30"),
        ("March", "2024-03-01 2024-03-31"),
        ("last March", "2023-03-01 2023-03-31"),
        ("Sept. 2021", "2021-09-01 2021-09-30"),
        ("June last year", "2023-06-01 2023-06-30"),
        ("last spring", "2023-03-01 2023-05-31"),
        ("this winter", "2023-12-01 2024-02-29"),
        ("summer of 2019", "2019-06-01 2019-08-31"),
        ("Q3 2023", "2023-07-01 2023-09-30"),
        ("Christmas", "2023-12-25"),
        ("3 March", "2024-03-03"),
        ("the 3rd of April", "2023-04-03"),
        ("Sunday, May 7th, 2023", "2023-05-07"),
        ("10 to 14 March", "2024-03-10 2024-03-14"),
        ("March 10–14, 2023", "2023-03-10 2023-03-14"),
        ("the 14th", "2024-03-14"),
        ("2024-03-18", "2024-03-18"),
        ("2023-11", "2023-11-01 2023-11-30"),
        ("25/12/2023", "2023-12-25"),
        ("12/25/2023", "2023-12-25"),
        ("3.4.2023", "2023-04-03"),
        ("2024", "2024-01-01 2024-12-31"),
        ("the 1990s", "1990-01-01 1999-12-31"),
        ("two years ago", "2022-03-20"),
        ("about a couple of weeks ago", "2024-03-06"),
        ("in 3 days", "2024-03-23"),
        ("three months", "2023-12-20 2024-03-20"),
        ("start of the year", "2024-01-01 2024-04-30"),
        ("the end of last year", "2023-09-01 2023-12-31"),
        ("mid-June 2023", "2023-06-11 2023-06-20"),
        ("the first weekend of August 2023", "2023-08-05 2023-08-06"),
        ("the last week of May", "2023-05-25 2023-05-31"),
        ("the Friday before 15 July 2023", "2023-07-14"),
        ("since 2019", "2019-01-01 2019-12-31"),
        *((words, None) for words in ("", "soonish", "31 February", "03/04/2015", "2024-13-45", "999 decades ago")),
    ],
)
def test_a_date_means_a_period_in_the_zone_where_it_was_said(words, meant):
    assert days(words) == meant


@pytest.mark.parametrize(
    ("words", "back", "ahead", "nearest"),
    [
        ("Monday", "2024-03-18", "2024-03-25", "2024-03-25"),
        ("this weekend", "2024-03-16 2024-03-17", "2024-03-23 2024-03-24", "2024-03-23 2024-03-24"),
        ("3 March", "2024-03-03", "2025-03-03", "2024-03-03"),
        ("29 February", "2024-02-29", "2028-02-29", "2024-02-29"),
        ("May", "2023-05-01 2023-05-31", "2024-05-01 2024-05-31", "2024-05-01 2024-05-31"),
        ("two weeks", "2024-03-06 2024-03-20", "2024-03-20 2024-04-02", "2024-03-06 2024-03-20"),
        ("yesterday", "2024-03-19", "2024-03-19", "2024-03-19"),
    ],
)
def test_an_open_date_looks_back_or_ahead(words, back, ahead, nearest):
    assert [days(words, way) for way in (False, True, None)] == [back, ahead, nearest]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("İpek has been here since last\r\nspring.", [("last\r\nspring", "since")]),
        ("At Acme from March to May 2020", [("March", "since"), ("May 2020", "until")]),
        ("Acme (2019–2021)", [("2019", "since"), ("2021", "until")]),
        ("between 3 May and 9 May", [("3 May", "since"), ("9 May", "until")]),
        ("on Monday and Friday", [("Monday", "point"), ("Friday", "point")]),
        ("Away until the end of the month", [("the end of the month", "until")]),
        (
            "Vegan for about three years, and moving in two weeks",
            [("three years", "length"), ("in two weeks", "point")],
        ),
        ("I joined Globex yesterday.", [("yesterday", "point")]),
        ("What did Ana do on 7 May, 2023?", [("7 May, 2023", "point")]),
        ("in the last week of August 2023", [("the last week of August 2023", "point")]),
        ("April said this may fall, so we march on Mondays", []),
        ("Port 2048, v1.2.2019, for $1999, a three day pass, the 3rd try, at 10:30, by 2000%", []),
    ],
)
def test_dates_are_found_with_their_places_and_cues(text, found):
    assert [(text[date.start : date.end], date.cue) for date in dates.find(text)] == found
    assert all(dates.period(date.words, SAID) for date in dates.find(text))


@pytest.mark.parametrize(
    ("text", "ahead"),
    [
        ("I went climbing on Friday", False),
        ("On Friday we painted the shed", False),
        ("I was ill, but I'll be back on Friday", True),
        ("I booked the dentist for Friday", None),
        ("That was fun. Dentist on Friday.", None),
    ],
)
def test_the_sentence_says_which_way_a_date_looks(text, ahead):
    assert dates.looks_ahead(text, dates.find(text)[0]) is ahead
