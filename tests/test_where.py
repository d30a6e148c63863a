"""Choosing memories: `where`, `newest_first`, and memories that expire."""

import uuid
from datetime import UTC, datetime

import pytest

from graphmem import InvalidInputError, Memory
from graphmem.extraction import Extraction, Name, StatedAttribute, StatedRelation

NOTES = {
    "a": {"known_at": "2024-01-31T23:00Z", "speaker": "Ana Ruiz", "metadata": {"team": "a", "n": 1, "tags": ["x", 2]}},
    "b": {"known_at": "2024-02-01", "speaker": "Tom", "thread": "42", "metadata": {"team": "b", "n": 2.0}},
    "c": {"known_at": "2024-02-29T10:00Z", "thread": "t-9", "metadata": {"team": "c", "n": "3", "due": "2025-01-05"}},
    "d": {"known_at": "2024-03-01", "metadata": {"n": True, "tags": ["y"], "size": {"w": 1}}},
}


def filled(**options):
    memory = Memory(user_id=uuid.uuid4().hex, extractor=None, **options)
    memory.store_many({"id": id, "text": f"Budget note {id}", **row} for id, row in NOTES.items())
    return memory


def ids(memories):
    return "".join(memory.id for memory in memories)


@pytest.fixture(scope="module")
def notes(neo4j):
    return filled()


@pytest.mark.parametrize(
    ("where", "matched"),
    [
        ({"team": {"$in": ["a", "c"]}}, "ac"),
        ({"team": {"$in": []}}, ""),
        ({"team": {"$ne": "a"}}, "bcd"),
        ({"team": {"$gt": "a"}, "speaker": {"$ne": "TOM"}}, "c"),
        ({"n": 2}, "b"),
        ({"n": {"$gte": 1, "$lt": 5}}, "ab"),
        ({"due": {"$lte": "2025-02"}}, "c"),
        ({"tags": {"$contains": "x"}}, "a"),
        ({"tags": {"$eq": ["y"]}, "size": {"$eq": {"w": 1}}}, "d"),
        ({"speaker": {"$contains": "ruiz"}}, "a"),
        ({"speaker": {"$in": ["ana ruiz", "Tom"]}}, "ab"),
        ({"thread": 42}, "b"),
        ({"thread": {"$contains": "t-"}}, "c"),
        ({"known_at": "2024-02"}, "bc"),
        ({"known_at": {"$gte": "2024-02", "$lte": "2024-02-29"}}, "bc"),
        ({"known_at": {"$gt": "2024-02"}}, "d"),
        ({"known_at": {"$lt": datetime(2024, 2, 29, 10, tzinfo=UTC)}}, "ab"),
        ({"known_at": {"$in": ["31 January 2024", "2024-03"], "$ne": "2024-03-01"}}, "a"),
    ],
)
def test_every_method_that_takes_where_reads_it_alike(notes, where, matched):
    assert ids(notes.get_memories(where=where)) == matched
    assert "".join(sorted(ids(notes.recall("budget", where=where).memories))) == matched
    assert len(notes.recall("budget", where=where, limit=1).memories) == bool(matched)
    assert notes.forget(where=where, dry_run=True).memories == len(matched)


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        ({"team": ["a", "c"]}, r"\$in"),
        ({"size": {"w": 1}}, r"\$eq"),
        ({"size": {}}, r"\$eq"),
        ({"team": {"$in": "a"}}, "takes a list"),
        ({"n": {"$gt": None}}, "number or text"),
        ({"$or": [{"team": "a"}]}, "all of which must match"),
        ({"known_at": {"$gt": "soon"}}, "not a date"),
        ({"known_at": {"$contains": "2024"}}, r"use \$eq"),
    ],
)
def test_a_test_that_could_match_nothing_by_mistake_is_refused(notes, where, advice):
    with pytest.raises(InvalidInputError, match=advice):
        notes.get_memories(where=where)


def test_newest_first_turns_the_order_round_before_paging(notes):
    assert ids(notes.get_memories(newest_first=True, limit=2, offset=1)) == "cb"
    assert ids(notes.get_memories(where={"team": {"$gte": "a"}}, newest_first=True, limit=2, offset=1)) == "ba"


def test_where_counts_days_in_the_handles_zone_and_forgets_just_what_it_lists(neo4j):
    memory = filled(timezone="Asia/Tokyo")
    assert memory.forget(where={"known_at": {"$lte": "2024-02-01"}}).memories == 2
    assert ids(memory.get_memories()) == "cd"


class Visitor:
    def extract(self, passages):
        ana, lyon = Name("Ana", "PERSON"), Name("Lyon", "LOCATION")
        for _ in passages:
            yield Extraction([ana, lyon], [StatedRelation(ana, "VISITS", lyon)], [StatedAttribute(ana, "door", "4812")])


def test_a_memory_expires_with_its_facts_but_stays_until_it_is_forgotten(user, elsewhere):
    memory, ana = Memory(user_id=user, extractor=Visitor()), ("PERSON", "Ana")
    memory.set_attribute(ana, "door", "1111", known_at="2023")
    Memory(user_id=user, extractor=None).store("Ana has a red door", id="a", entities=[ana], known_at="2023")
    memory.store("Ana's door code in Lyon is 4812", id="b", thread="t", known_at="2024-01", valid_until="2024-02")
    for reader in (memory, elsewhere):
        for times in ({"as_of": "2024-01-31"}, {"valid_at": "2024-01-31"}):
            assert ids(reader.get_entity_memories(ana, newest_first=True, **times)) == "ba"
            assert "4812" in reader.recall("What is Ana's door code?", **times).context
            assert reader.get_entity(ana, **times).attributes == {"door": "4812"}
        for times in ({}, {"as_of": "2024-02"}):
            assert ids(reader.get_memories(**times)) == ids(reader.get_entity_memories(ana, **times)) == "a"
            assert "4812" not in reader.recall("What is Ana's door code?", **times).context
            assert reader.get_entity(ana, **times).attributes == {"door": "1111"}
            assert (reader.stats(**times).memories, reader.stats(**times).relations) == (1, 0)
    assert memory.get_memory("b").valid_until == datetime(2024, 2, 1, tzinfo=UTC)
    assert memory.forget(where={"thread": "t"}).memories == 1


def test_an_expiry_outlasts_an_update_and_can_be_put_off(user):
    memory = Memory(user_id=user, extractor=None, timezone="Asia/Tokyo")
    memory.store("Gate cod 12", id="a", known_at="2024-01-10", valid_until="2024-02")
    mended = memory.update("a", "Gate code 12")
    assert [str(when.date()) for when in (mended.known_at, mended.valid_until)] == ["2024-01-10", "2024-02-01"]
    memory.update("a", valid_until="2200")
    {tool.__name__: tool for tool in memory.tools()}["remember"]("Gate code 11", valid_until="2024-01-10")
    assert ids(memory.get_memories()) == "a"


def test_a_memory_cannot_expire_before_it_is_known(memory):
    with pytest.raises(InvalidInputError, match="valid_until must be later"):
        memory.store("Old news", known_at="2024-03", valid_until="2024-02")
