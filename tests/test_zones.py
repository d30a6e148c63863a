"""Time zones: the handle's, and the one that a `known_at` brings with it."""

import io
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from graphmem import Database, InvalidInputError, Memory
from graphmem.domain import dates
from graphmem.extraction import Extraction, Name, StatedRelation

ANA, GLOBEX = ("PERSON", "Ana"), ("ORG", "Globex")


class Joiner:
    """Reads every text as Ana joining Globex on the date in it."""

    def extract(self, passages):
        for passage in passages:
            since = dates.period(dates.find(passage.text)[0].words, passage.known_at).start
            ana, globex = Name("Ana", "PERSON"), Name("Globex", "ORG")
            yield Extraction([ana, globex], [StatedRelation(ana, "WORKS_AT", globex, valid_from=since)])


def days(fact):
    return str(fact.valid_from.date()), str(fact.known_at.date())


@pytest.mark.parametrize(
    ("zone", "known_at"),
    [
        (None, "2024-03-05T19:30-08:00"),
        (None, "2024-03-05T16:00-08:00"),
        (None, "2024-03-05T06:30+09:00"),
        ("Asia/Tokyo", datetime(2024, 3, 5, 19, 30, tzinfo=ZoneInfo("America/Denver"))),
        ("America/Denver", "2024-03-06T02:30Z"),
        ("America/Denver", date(2024, 3, 5)),
        ("+09:00", "5 March 2024 06:30"),
    ],
)
def test_a_memory_and_its_facts_keep_their_day_for_every_reader(user, zone, known_at):
    Memory(user_id=user, timezone=zone, extractor=Joiner()).store("Ana joined Globex yesterday", known_at=known_at)
    for reader in (Memory(user_id=user), Memory(user_id=user, timezone="Pacific/Auckland")):
        assert days(reader.get_entity_relationships(ANA)[0]) == ("2024-03-04", "2024-03-05")
        assert reader.get_memories()[0].known_at.date() == date(2024, 3, 5)
    assert "2024-03-04" in reader.recall("Where does Ana work?").context


def test_a_time_with_no_offset_is_in_the_handles_zone_and_outlasts_an_export(user):
    memory = Memory(user_id=user, timezone="America/Denver")
    fact = memory.relate(ANA, "works_at", GLOBEX, valid_from="2023-07-01", known_at="2024-01-10")
    assert fact.valid_from == datetime(2023, 7, 1, 6, tzinfo=UTC)
    assert fact.known_at == datetime(2024, 1, 10, 7, tzinfo=UTC)
    assert memory.get_entities(as_of="2024-01-09 23:00") == []
    memory.store_many([{"text": "Late", "known_at": "2024-01-10T01:00+09:00"}])
    database, export = Database(), io.BytesIO()
    database.export(export, user_id=user)
    database.erase(user_id=user)
    database.restore(io.BytesIO(export.getvalue()))
    assert days(Memory(user_id=user).get_entity_relationships(ANA)[0]) == ("2023-07-01", "2024-01-10")
    assert memory.get_memories()[0].known_at.isoformat() == "2024-01-10T01:00:00+09:00"


def test_what_was_stored_with_no_zone_is_shown_in_the_readers_but_a_plain_date_stays(memory, user):
    memory.relate(ANA, "works_at", GLOBEX, valid_from="2019", known_at="2024-03-06T02:30Z")
    denver = Memory(user_id=user, timezone="America/Denver")
    assert days(denver.get_entity_relationships(ANA)[0]) == ("2019-01-01", "2024-03-05")


def test_the_zone_can_come_from_the_environment(user, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_TIMEZONE", "Asia/Kolkata")
    assert Memory(user_id=user).store("Tea").known_at.utcoffset().total_seconds() == 5.5 * 3600


@pytest.mark.parametrize("zone", ["Mars/Olympus", "America", "../etc", "+25:00", "", 3])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(InvalidInputError, match="America/Denver"):
        Memory(timezone=zone)
