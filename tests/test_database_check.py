"""`check` finds what an edit by hand broke, and `repair` rebuilds what is derived."""

import pytest

from graphmem import Database, Memory
from graphmem.domain.identity import Space

ANA = "MATCH (n:GraphmemEntity {space: $space, key: 'ana ruiz'})"
NOTE = "MATCH (n:GraphmemMemory {space: $space, id: 'note'})"
SPACE = "MATCH (n:GraphmemSpace {id: $space})"


@pytest.fixture
def edit(memory, user, cypher):
    memory.add_entity("PERSON", "Ana Ruiz", aliases=["Annie"], known_at="2019")
    memory.store("Ana Ruiz works at Globex.", id="note", thread="t", known_at="2020")
    memory.relate("Ana Ruiz", "chairs", ("ORG", "Chess Club"), known_at="2020")
    memory.unrelate("Ana Ruiz", "chairs", "Chess Club", known_at="2021")
    memory.set_attribute("Ana Ruiz", "age", 40, known_at="2021")
    yield lambda query: cypher(query, space=Space(user, "default").id)
    Database().erase(user)


def answers(memory):
    return memory.get_entities(), memory.history("Annie"), memory.get_memories(where={"thread": "t"}), memory.stats()


@pytest.mark.parametrize(
    ("query", "kinds"),
    [
        (f"{ANA} SET n.names = ['nonsense']", {"namings"}),
        (f"{ANA} SET n.name = 'Bob' REMOVE n:PERSON, n:Entity", {"namings", "labels"}),
        (f"{ANA} MATCH (a:GraphmemAlias)-[r]->(n) DELETE r", {"aliases"}),
        (f"{ANA} MATCH (n)-[r:CHAIRS]->() REMOVE r.ends_at, n.changed", {"endings", "counter"}),
        (f"{NOTE} REMOVE n.terms, n.tags, n.links, n.subjects, n:Memory", {"search", "labels"}),
        (f"{SPACE} SET n.seq = 2, n.types = []", {"counter", "types"}),
    ],
)
def test_what_is_derived_is_rebuilt(memory, user, edit, query, kinds):
    before = answers(memory), memory.recall("Where does Annie work?")
    edit(query)
    found = Database().check(user)
    assert {problem.kind for problem in found} == kinds
    assert found == Database().check(user)
    assert all(problem.repaired for problem in Database().check(user, repair=True))
    assert Database().check(user) == []
    assert (answers(memory), memory.recall("Where does Annie work?")) == before


def test_repair_finishes_deleting_a_memory(memory, user, edit):
    assert memory.recall("Globex").memories
    edit(f"{NOTE} DETACH DELETE n")
    assert {problem.kind for problem in Database().check(user, repair=True)} == {"origin", "namings"}
    assert Database().check(user) == []
    assert [entity.name for entity in memory.get_entities()] == ["Ana Ruiz", "Chess Club"]
    assert not memory.recall("Globex").memories


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        (f"{ANA} MATCH (n)-[r:CHAIRS]->() REMOVE r.scope", "edge"),
        (f"{ANA} MATCH (n)-[r:CHAIRS]->() SET r.known_at = '2020'", "edge"),
        (f"{ANA} CREATE (n)-[:LIKES]->(n)", "unmarked"),
        (f"{ANA} SET n.key = 'ana r'", "key"),
        (f"{NOTE} REMOVE n.text", "node"),
        (f"{NOTE} REMOVE n.vector", "vector"),
    ],
)
def test_what_was_stated_is_reported_and_never_guessed(user, edit, query, kind):
    edit(query)
    for repair in (True, False):
        assert [(one.kind, one.repaired) for one in Database().check(user, repair=repair)] == [(kind, False)]


def test_an_edge_between_spaces_is_reported(user, edit):
    other = Memory(user_id=user, project="other").add_entity("ORG", "Acme")
    edit(f"{ANA} MATCH (m:GraphmemEntity {{id: '{other.id}'}}) CREATE (n)-[:KNOWS]->(m)")
    assert [(one.project, one.kind) for one in Database().check(user)] == [
        ("default", "crossing"),
        ("other", "crossing"),
    ]


def test_another_applications_nodes_are_no_problem_and_stay_as_they_are(user, edit):
    edit(f"{ANA} CREATE (n)<-[:ABOUT]-(:Entity:Memory {{space: $space, name: 'theirs'}})")
    assert Database().check(user, repair=True) == []
    Database().erase(user)
    theirs = edit("MATCH (n:Entity:Memory {space: $space}) WITH n, keys(n) AS keys DELETE n RETURN size(keys) AS keys")
    assert theirs == [{"keys": 2}]
