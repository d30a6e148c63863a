"""However a process comes by its search index, and however it scans it, the answers are the same."""

import pytest

from graphmem import Memory, workers
from graphmem.index import index_view, space_index
from graphmem.repository import changes

PEOPLE = ["Ana Ruiz", "David Kim", "Mr. Kim", "Priya Shah", "Tom Okafor", "Dave Kim"]


@pytest.fixture
def filled(memory):
    for number in range(12):
        memory.store(f"{PEOPLE[number % 6]} showed {PEOPLE[number * 5 % 4]} the plans for Gate {number}.", id=number)
    # These change entities long after the memories that mention them.
    memory.add_entity("PERSON", "Ana Ruiz", aliases=["Annie"])
    memory.relink("2", "Mr. Kim", ("PERSON", "Jun Kim"))
    memory.forget(memory="3")
    return memory


def answers(memory):
    return memory.get_entities(), [memory.recall(query) for query in ("Annie", "Jun Kim", "Who saw the blueprints?")]


def test_a_state_that_is_loaded_in_many_pages_is_whole(filled, elsewhere, monkeypatch):
    expected = answers(filled)
    monkeypatch.setattr(changes, "_PAGE", 3)
    assert answers(elsewhere) == expected


def test_vectors_that_are_scanned_on_several_threads_score_the_same(filled, monkeypatch):
    expected = answers(filled)
    monkeypatch.setattr(index_view, "_LEAST_FOR_A_THREAD", 1)
    monkeypatch.setattr(workers, "CORES", 5)
    assert answers(filled) == expected


def test_a_state_that_the_cap_drops_at_any_moment_is_loaded_again(filled, user, monkeypatch):
    expected, catch_up, held = answers(filled), space_index.CachedIndex.catch_up, filled._handle.cached_index()

    def crowded_out(copy):
        head = catch_up(copy)
        Memory(user_id=user, project="other")._handle.cached_index()
        return head

    monkeypatch.setenv("GRAPHMEM_SEARCH_MB", "0")
    monkeypatch.setattr(space_index._cache, "_kept", type(space_index._cache._kept)())
    monkeypatch.setattr(space_index.CachedIndex, "catch_up", crowded_out)
    assert answers(filled) == expected
    assert filled._handle.cached_index() is not held
    assert filled._handle.cached_index().state.seq == 0


def test_a_view_that_is_in_use_is_not_changed_by_a_forget(filled):
    view = filled._handle.view(filled._handle.reads())
    dates = view.known_at.tolist()
    filled.forget(memory="5")
    assert filled.stats().memories == view.count - 1
    assert view.known_at.tolist() == dates
