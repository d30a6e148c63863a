"""Threads, processes and coroutines that write at once lose nothing and duplicate nothing."""

import asyncio
import inspect
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from string import ascii_uppercase

import pytest
from waiting import at_once

from graphmem import AsyncMemory, Database, Memory
from graphmem.extraction import Extraction, Name


def test_threads_and_processes_write_one_entity_and_one_relation(memory):
    code = "import sys, graphmem; graphmem.Memory(user_id=sys.argv[1]).relate(('x', 'ada'), 'knows', ('x', 'bo'))"
    processes = [subprocess.Popen([sys.executable, "-c", code, memory.user_id]) for _ in range(4)]
    at_once(lambda _: memory.relate(("X", "Ada"), "knows", ("X", "Bo")), range(16))
    assert [process.wait() for process in processes] == [0] * 4
    (relation,) = memory.get_entity_relationships("Ada")
    assert (memory.stats().entities, len({origin.known_at for origin in relation.origins})) == (2, 20)


def test_each_of_twenty_writers_is_recalled_as_soon_as_it_returns(memory):
    def store(number):
        stored = memory.store(f"Ada Byron solved puzzle {number}.")
        return stored.id in [note.id for note in memory.recall("Ada Byron", limit=20).memories]

    assert all(at_once(store, range(20)))
    assert len(memory.get_entity_memories("Ada Byron")) == 20


def test_batches_in_opposite_orders_both_finish(memory):
    rows = [{"type": "ORG", "name": letter} for letter in ascii_uppercase]
    at_once(memory.add_facts, [rows, rows[::-1]] * 4)
    assert memory.stats().entities == 26


def test_one_id_stored_at_once_is_stored_once(memory):
    stored = at_once(lambda _: memory.store("Ada Byron works at Acme.", id="job"), range(8))
    assert stored == memory.get_memories() * 8


def test_readers_carry_on_while_memories_are_replaced(memory):
    def work(number):
        for turn in range(10):
            if number % 2:
                memory.store(f"Ada Byron works at Firm{turn}.", id=f"job{number}", replace=True)
            else:
                assert len(memory.recall("Ada Byron").memories) <= 2

    at_once(work, range(4))
    assert [note.text for note in memory.recall("Ada Byron").memories] == ["Ada Byron works at Firm9."] * 2


def test_async_memory_has_every_method_with_the_same_arguments():
    for name, method in inspect.getmembers(Memory, inspect.isfunction):
        if not name.startswith("_"):
            twin = getattr(AsyncMemory, name)
            assert inspect.signature(twin).parameters == inspect.signature(method).parameters
            assert inspect.iscoroutinefunction(twin) == (name not in ("view", "tools"))


def test_async_memory_works_while_the_event_loop_runs(user):
    async def story():
        async with AsyncMemory(user_id=user, scopes=["hr"]) as memory:
            writes = asyncio.gather(*(memory.store(f"Ada Byron solved puzzle {n}.") for n in range(8)))
            turns = 0
            while not writes.done():
                turns += 1
                await asyncio.sleep(0)
            return turns, await memory.recall("Ada"), await memory.view(scopes=[]).recall("Ada")

    turns, found, outside = asyncio.run(story())
    assert turns > 8
    assert (len(found.memories), outside.memories) == (8, [])


def test_a_write_that_is_overtaken_while_its_text_is_read_follows_the_other(memory, user, elsewhere):
    class Overtaken:
        def extract(self, passages):
            self.first = elsewhere.add_entity("PERSON", "David Kim")
            return [Extraction([Name("Mr. Kim", "PERSON")])]

    memory.store("The proposal is ready.")
    extractor = Overtaken()
    stored = Memory(user_id=user, extractor=extractor).store("Mr. Kim approved it.")
    assert [mention.name for mention in stored.mentions] == ["David Kim"]
    assert stored.known_at > extractor.first.created_at
    assert memory.stats().memories == 2
    assert Database().check(user) == []


@pytest.mark.parametrize("query", ["Ada Byron", "puzzle", "nothing of the kind"])
def test_a_recall_notices_a_write_from_elsewhere_at_once(memory, elsewhere, query):
    memory.store("Ada Byron solved a puzzle.")
    memory.recall(query), memory.recall(query)
    stored = elsewhere.store(f"More on {query}.")
    assert stored.id in [note.id for note in memory.recall(query).memories]


def test_a_memory_dated_ahead_is_recalled_once_its_time_has_come(memory):
    memory.store("Ada Byron likes puzzles.")
    due = memory.store("Ada Byron has arrived.", known_at=datetime.now(UTC) + timedelta(seconds=1))
    early = memory.recall("Ada Byron")
    assert len(early.memories) == 1 or datetime.now(UTC) >= due.known_at
    time.sleep(max((due.known_at - datetime.now(UTC)).total_seconds(), 0) + 0.2)
    assert len(memory.recall("Ada Byron").memories) == 2


def test_one_row_with_an_id_added_at_once_is_written_once(memory):
    memory.add_entity("ORG", "Acme")
    link = {"source_type": "PERSON", "type": "works_at", "target": "Acme", "target_type": "ORG"}

    def add(_):
        return sum(memory.add_facts([{"id": n, "source": f"P{n}", **link}]).relations for n in range(20))

    assert sum(at_once(add, range(8))) == 20


def test_a_program_can_write_and_recall_as_it_exits(memory):
    code = """
import atexit, sys, graphmem
memory = graphmem.Memory(user_id=sys.argv[1], extractor=None)
memory.store("Started.")
atexit.register(lambda: print(memory.recall("Finished").memories[0].text))
atexit.register(memory.store_many, [{"text": "Finished."}])
atexit.register(memory.add_facts, [{"type": "ORG", "name": "Acme"}])
"""
    assert subprocess.check_output([sys.executable, "-c", code, memory.user_id], text=True).strip() == "Finished."
    assert memory.stats().entities == 1
