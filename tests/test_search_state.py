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


class Lengths:
    name = "lengths"

    def embed(self, texts):
        return [[1, len(text)] for text in texts]


def test_a_first_load_goes_on_while_another_process_replaces_memories(user, raw_driver, cypher, monkeypatch):
    writer, reader = (
        Memory(user_id=user, extractor=None, embedder=Lengths(), driver=driver) for driver in (None, raw_driver)
    )
    writer.store_many({"text": f"Note {n}"} for n in range(40))
    # As after 512 deletions: their list is full, and each further one moves its horizon.
    full = {"dropped": [0] * 512, "dropped_at": [min(20 + n, 40) for n in range(512)], "horizon": 19}
    cypher("MATCH (s:GraphmemSpace {user_id: $user}) SET s += $full", user=user, full=full)
    starts = []

    def overtaken(run, space, since):
        if run == reader._handle.connection.read:
            starts.append(since)
            assert starts.count(0) == 1
            writer.store(f"Draft {since}", id="draft", replace=True)
        return changes.changes(run, space, since)

    monkeypatch.setattr(changes, "_PAGE", 8)
    monkeypatch.setattr(space_index, "changes", overtaken)
    assert len(reader.recall("note draft", limit=99).memories) == 41
    assert len(starts) > 2


@pytest.mark.parametrize("writes", [1, 3])
def test_a_client_notices_that_the_database_was_put_back_and_written_to(memory, user, elsewhere, cypher, writes):
    space = "MATCH (s:GraphmemSpace {user_id: $user})"
    memory.add_entity("ORG", "Acme")
    backup = cypher(f"{space} RETURN properties(s) AS own", user=user)[0]["own"]
    ghost = memory.add_entity("ORG", "Ghost")
    assert len(memory.get_entities()) == 2
    cypher("MATCH (e:GraphmemEntity {id: $id}) DETACH DELETE e", id=ghost.id)
    # Five seconds pass while the files are put back.
    cypher(f"{space} SET s = $backup SET s.written = s.written - 5000000", user=user, backup=backup)
    for number in range(writes):
        elsewhere.add_entity("ORG", f"New {number}")
    assert [entity.name for entity in memory.get_entities()] == ["Acme", *(f"New {n}" for n in range(writes))]


def test_writes_after_pauses_do_not_make_a_reader_load_again(memory, elsewhere, monkeypatch):
    monkeypatch.setattr("graphmem.repository.writes._PAUSE_MICROS", 0)
    memory.add_entity("ORG", "Acme")
    memory.get_entities()
    state = memory._handle.cached_index().state
    for number, writer in enumerate([memory, elsewhere, elsewhere, memory]):
        writer.store(f"Note {number}")
    assert len(memory.recall("note").memories) == 4
    assert memory._handle.cached_index().state is state
