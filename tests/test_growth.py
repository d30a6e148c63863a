"""Ten times the input takes about ten times the work. Work is counted in Python calls, which no clock disturbs."""

import cProfile
import io
import pstats
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from graphmem import Database, Memory
from graphmem.domain.identity import Space
from graphmem.extraction import Extraction, Name

ROLE = ("ROLE", "Sheriff")


def calls(work, *arguments):
    """How many functions the work calls, on this thread."""
    with cProfile.Profile() as profile:
        work(*arguments)
    return pstats.Stats(profile).total_calls


class People:
    """Reads a text as a list of people's names."""

    def extract(self, passages):
        return (Extraction([Name(name, "PERSON") for name in passage.text.split(", ")]) for passage in passages)


def holders(years):
    row = {"source_type": "PERSON", "type": "holds", "target_type": ROLE[0], "target": ROLE[1]}
    return [row | {"source": f"Holder {year}", "valid_from": str(year)} for year in years]


def newest_holder_first(memory, count):
    memory.add_facts(holders(range(2000, 2000 - count, -1)))


def present_holder_then_the_history(memory, count):
    memory.add_facts(holders([2000, *range(2000 - count, 2000)]))


def a_scope_for_each_memory(memory, count):
    memory.store_many({"text": "Ana", "speaker": "Ana", "scope": [["staff", f"s{n}"]]} for n in range(count))


def people_with_one_surname(memory, count):
    given = ["A" + "".join(letters) for letters in product("bdfgk", "aeiou", "lmnrs", "aeiou")]
    memory.store(", ".join(f"{name} Smith" for name in given[:count]))


def on_its_own_thread(work, *arguments):
    """The main thread hands its transactions to another, where they would not be counted."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(calls, work, *arguments).result()


@pytest.mark.parametrize(
    "work", [newest_holder_first, present_holder_then_the_history, a_scope_for_each_memory, people_with_one_surname]
)
def test_a_write_takes_work_in_proportion_to_its_size(user, work):
    def cost(count):
        return on_its_own_thread(work, Memory(user_id=user, project=str(count), extractor=People()), count)

    cost(2)
    assert cost(250) < 13 * cost(25)


def test_each_holder_of_a_role_is_stored_with_one_ending(memory, cypher):
    newest_holder_first(memory, 30)
    query = "MATCH ()-[r:HOLDS]->({id: $role}) RETURN sum(size(r.ends_at)) AS endings"
    assert cypher(query, role=memory.get_entity(ROLE).id) == [{"endings": 29}]
    assert [r.source for r in memory.get_entity_relationships(ROLE, valid_at="1990-06-01")] == ["Holder 1990"]


def test_forgetting_a_speakers_oldest_memory_does_not_fetch_all_the_others(user):
    def cost(count):
        memory = Memory(user_id=user, project=str(count), extractor=None)
        memory.store_many({"text": "yes", "speaker": "Ana", "id": n} for n in range(count))
        return on_its_own_thread(lambda: memory.forget(memory="0"))

    assert cost(200) < 1.5 * cost(20)


def test_large_rows_go_in_smaller_batches(user, cypher, monkeypatch):
    def transactions(label):
        query = f"MATCH (n:{label} {{space: $space}}) RETURN count(DISTINCT n.changed) AS n"
        return cypher(query, space=Space(user, "default").id)[0]["n"]

    monkeypatch.setattr("graphmem.domain.limits.BATCH_CHARS", 10_000)
    memory, database, export = Memory(user_id=user, extractor=None), Database(), io.BytesIO()
    large = "x" * 1000
    memory.store_many({"text": "a note", "thread": "t", "metadata": {"blob": large}} for _ in range(30))
    memory.add_facts({"entity": f"P{n}", "entity_type": "PERSON", "key": "blob", "value": large} for n in range(30))
    assert (transactions("GraphmemMemory"), transactions("GraphmemEntity")) == (3, 3)
    stored = memory.get_memories()
    database.export(export, user_id=user)
    database.erase(user)
    database.restore(io.BytesIO(export.getvalue()))
    assert transactions("GraphmemMemory") >= 3
    assert (memory.get_memories(), database.check(user)) == (stored, [])
    assert memory.forget(where={"thread": "t"}).memories == len(stored) == 30
