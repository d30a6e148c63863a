"""Listing, erasing and embedding again."""

import pytest

from graphmem import ConflictError, Database, InvalidInputError, Memory, ModelError, NotFoundError
from graphmem.admin import erase, reembed
from graphmem.domain.identity import Space


class Letters:
    """An embedder that counts letters, and can be told to fail after some texts."""

    def __init__(self, name="letters", fail_after=None):
        self.name, self.fail_after, self.seen = name, fail_after, []

    def embed(self, texts):
        if self.fail_after is not None and len(self.seen) >= self.fail_after:
            raise RuntimeError("out of service")
        self.seen += texts
        return [[text.count(letter) + 0.1 for letter in "aeiouxz"] for text in texts]


def fill(user, project="default"):
    memory = Memory(user_id=user, project=project, scopes=["hr"], extractor=None)
    memory.add_entity("PERSON", f"Ana {user}", aliases=[f"Annie {user}"])
    memory.set_attribute(f"Ana {user}", "badge", user, scope="vault")
    memory.add_facts(
        {"source": f"Ana {user}", "source_type": "PERSON", "type": "knows", "target": f"P{n}", "target_type": "PERSON"}
        for n in range(12)
    )
    memory.store_many({"text": f"Note {n} of {user}", "entities": [f"Ana {user}"]} for n in range(5))
    memory.store(f"A plan of {user}", known_at="2999")
    return memory


def size(cypher):
    return cypher("RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS edges")


def test_spaces_are_counted_across_scopes_and_times(user):
    fill(user, "b")
    Memory(user_id=user, project="a").add_entity("ORG", "Acme")
    found = [(one.project, one.memories, one.entities, bool(one.embedder)) for one in Database().spaces(user)]
    assert found == [("a", 0, 1, False), ("b", 6, 13, True)]
    assert Database().spaces(user, "a")[0] in Database().spaces()
    with pytest.raises(InvalidInputError, match="name the user"):
        Database().spaces(project="a")


def test_erasing_leaves_nothing_of_the_user_and_all_else(user, cypher):
    other = fill(user + "-other")
    space = Space(user, "a").id
    cypher("CREATE (:Entity:Memory {space: $space, id: 'x', key: 'x', type: 'X', changed: 1})", space=space)
    before = size(cypher)
    memory, _ = fill(user, "a"), fill(user, "b")
    assert memory.recall("Note").memories
    assert [one.project for one in Database().erase(user)] == ["a", "b"]
    assert not memory.recall("Note").memories
    assert not memory.get_entities()
    assert size(cypher) == before
    assert other.stats().memories == 5
    assert Database().erase(user) == []


def test_erasing_takes_one_project_but_never_every_user(user):
    fill(user, "a"), fill(user, "b")
    Database().erase(user, "a")
    assert [one.project for one in Database().spaces(user)] == ["b"]
    with pytest.raises(InvalidInputError):
        Database().erase(None)


def test_a_reader_does_not_mistake_a_new_space_for_the_erased_one(user):
    memory = Memory(user_id=user, extractor=None)
    memory.store("The old lighthouse")
    assert memory.recall("lighthouse").memories
    Database().erase(user)
    memory.store("The new lighthouse")
    assert [found.text for found in memory.recall("lighthouse").memories] == ["The new lighthouse"]


def test_an_interrupted_erasure_keeps_writers_out_and_is_finished_by_another(user, cypher, monkeypatch):
    before = size(cypher)
    memory = fill(user)
    erase_some, left = erase._erase_some, iter(range(5))
    monkeypatch.setattr(erase, "BATCH", 2)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(erase, "_erase_some", lambda held: next(left) >= 0 and erase_some(held))
        Database().erase(user)
    assert not memory.recall("Note").memories
    with pytest.raises(ConflictError):
        memory.add_entity("ORG", "Acme")
    assert ["db erase" in problem.detail for problem in Database().check(user)] == [True]
    Database().erase(user)
    assert size(cypher) == before


def test_reembedding_moves_a_space_to_another_model(user):
    old, new = Memory(user_id=user, extractor=None), Memory(user_id=user, extractor=None, embedder=Letters())
    fresh = Memory(user_id=user + "-fresh", extractor=None, embedder=Letters())
    rows = [{"id": text, "text": text, "title": "Zoo", "known_at": "2020"} for text in ("banana", "kiwi", "ox box")]
    old.store_many(rows), fresh.store_many(rows)
    assert old.recall("banana").memories
    with pytest.raises(ModelError, match="graphmem db reembed"):
        new.recall("banana")
    assert [one.embedder for one in Database().reembed(user, embedder=Letters())] == ["letters"]
    moved, native = ([(m.id, m.score) for m in memory.recall("a banana").memories] for memory in (new, fresh))
    assert moved == native
    with pytest.raises(ModelError):
        old.recall("banana")
    assert Database().reembed(user, embedder=Letters()) == []
    assert len(Database().reembed(user, embedder=Letters(), force=True)) == 1
    with pytest.raises(NotFoundError):
        Database().reembed(user + "-nobody")


def test_an_interrupted_reembedding_is_refused_by_both_models_and_resumes(user, monkeypatch):
    handles = [Memory(user_id=user, extractor=None, embedder=Letters(name)) for name in ("old", "new")]
    handles[0].store_many({"text": f"note {n}"} for n in range(6))
    monkeypatch.setattr(reembed, "BATCH", 2)
    with pytest.raises(ModelError):
        Database().reembed(user, embedder=Letters("new", fail_after=0))
    assert handles[0].recall("note").memories
    with pytest.raises(ModelError):
        Database().reembed(user, embedder=Letters("new", fail_after=3))
    for memory in handles:
        for call in (memory.recall, memory.store):
            with pytest.raises(ModelError, match="graphmem db reembed"):
                call("note")
    assert [problem.kind for problem in Database().check(user)] == ["vector"]
    Database().reembed(user, embedder=(resumed := Letters("new")))
    assert sum(text.startswith("note") for text in resumed.seen) == 4
    assert len(handles[1].recall("note").memories) == 6
    assert Database().check(user) == []
