"""A date in a question finds the memories of that period, with no word in common."""

import uuid

import pytest

from graphmem import Memory

# A Wednesday evening in Denver, and Thursday in UTC.
NOW = "2024-03-20T20:00-06:00"
DIARY = {
    "old": ("2023-08-07 09:00", "What happened yesterday was awful, and so was last weekend."),
    "wedding": ("2023-11-02 09:00", "My cousin's wedding is on 13 April."),
    "ski": ("2024-01-15 09:00", "We are going skiing next month."),
    "tax": ("2024-02-10 09:00", "Filed the tax return."),
    "boiler": ("2024-03-12 09:00", "The boiler broke."),
    "hike": ("2024-03-18 09:00", "We hiked up Bear Peak on Saturday."),
    "ramen": ("2024-03-19 21:00", "Cooked ramen for the neighbours."),
    "bike": ("2024-03-20 08:00", "Sold my bike last night."),
    "dentist": ("2024-03-20 09:00", "Dentist on Friday at ten."),
    "choir": ("2023-10-01 09:00", "Choir is on Fridays."),
    "book": ("2023-10-02 09:00", "April lent me her copy of 1984."),
    "song": ("2023-09-01 09:00", "Paul McCartney wrote Yesterday."),
}


@pytest.fixture(scope="module")
def diary(neo4j):
    memory = Memory(user_id=uuid.uuid4().hex, timezone="America/Denver", extractor=None)
    memory.store_many({"id": id, "known_at": when, "text": text} for id, (when, text) in DIARY.items())
    return memory


def recalled(memory, question, **options):
    return [found.id for found in memory.recall(question, **{"as_of": NOW} | options).memories]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What happened yesterday?", "ramen bike"),
        ("What did I do last weekend?", "hike"),
        ("last week", "boiler hike"),
        ("What happened on 2024-03-18?", "hike"),
        ("What did I do in February?", "tax ski"),
        ("What happened between 10 and 14 March?", "boiler"),
        ("What do I have coming up?", "wedding dentist"),
        ("What's on my calendar?", "wedding dentist"),
        ("What have I got on in April?", "wedding"),
        ("What did I do back in February?", "tax ski"),
        ("What is on the day after tomorrow?", "dentist choir"),
        ("Any plans for next month?", "wedding"),
        ("What did I do last month?", "tax ski"),
        ("What happened in 1984?", "book"),
        ("What did I do the week before last?", ""),
    ],
)
def test_a_question_about_a_period_gets_what_was_said_in_it_or_of_it(diary, question, expected):
    found = diary.recall(question, as_of=NOW)
    assert {memory.id for memory in found.memories} == set(expected.split())
    assert found.weak == (not expected)


def test_the_rest_of_the_question_still_counts(diary):
    assert recalled(diary, "What did I cook yesterday?")[0] == "ramen"
    assert recalled(diary, "Which peak did we hike on 5 March 2024?")[0] == "hike"
    assert recalled(diary, "Who wrote Yesterday?")[0] == "song"
    assert "book" in recalled(diary, "April")
    assert recalled(diary, "1984")[0] == "book"


def test_recently_means_the_last_talk_however_long_ago(diary):
    assert set(recalled(diary, "What did we talk about recently?", as_of="2025")) >= {"boiler", "ramen", "dentist"}


def test_what_was_told_afterwards_is_found_by_the_day_it_happened(memory):
    told = {
        "next day": ("2023-05-08", "I went to the pottery fair yesterday."),
        "next week": ("2023-05-13", "I ran a race last Sunday."),
        "soon": ("2023-05-10", "I repainted the kitchen."),
        "other": ("2023-07-08", "I went to the lake yesterday."),
    }
    memory.store_many({"id": id, "known_at": at, "text": text, "speaker": "Ana"} for id, (at, text) in told.items())
    found = recalled(memory, "What did Ana do on 7 May 2023?")
    assert set(found[:2]) == {"next day", "next week"}
    assert found[2] == "soon"
    assert recalled(memory, "Where did Ana go in July?", as_of="2026")[0] == "other"


def test_a_memory_is_of_the_day_where_it_was_said(memory, user):
    memory.store("Landed safely.", id="own", known_at="2024-03-05T19:30-08:00")
    memory.store("Paid the rent.", id="plain", known_at="2024-03-05")
    memory.store("Watered the ferns.", id="stamped", known_at="2024-03-06T02:30Z")
    assert set(recalled(memory, "on 2024-03-05")) == {"own", "plain"}
    denver = Memory(user_id=user, timezone="America/Denver")
    assert set(recalled(denver, "on 2024-03-05")) == {"own", "plain", "stamped"}


@pytest.mark.parametrize("as_of", ["0001-01-01", "9999-12-31"])
def test_a_period_off_the_calendar_is_no_error(diary, as_of):
    for question in ("What happened yesterday?", "What is coming up?", "next year", "before 1 May"):
        assert recalled(diary, question, as_of=as_of) == [] or as_of > NOW
