"""Threads, processes and coroutines that write at once lose nothing and duplicate nothing."""

import asyncio
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from string import ascii_uppercase

from graphmem import AsyncMemory, Memory


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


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
