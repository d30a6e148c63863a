"""Forgetting erases for good, and takes with it whatever rested on the forgotten thing alone."""

import subprocess
import sys

import pytest

from graphmem import Counts, InvalidInputError, Memory, NotFoundError
from graphmem.domain.identity import Space

ANA, ACME = ("PERSON", "Ana Ruiz"), ("ORG", "Acme")


def test_no_property_in_the_database_keeps_a_forgotten_word(memory, cypher):
    memory.store("Ana Ruiz works at Acme.")
    before = memory.stats()
    stored = memory.store("David Quuxley works at Acme. His email is quuxley@acme.com", metadata={"tag": "quuxley"})
    memory.store("David manages Ana Ruiz.", id="later")
    assert memory.forget(memory=stored.id) == Counts(memories=1, entities=1, relations=1, attributes=1)
    everything = cypher(
        "MATCH (n {space: $space}) RETURN properties(n), [(n)-[r]-(m) | [properties(r), properties(m)]]",
        space=Space(memory.user_id, memory.project).id,
    )
    assert "Acme" in repr(everything)
    assert "quuxley" not in repr(everything).lower()
    assert [relation.text for relation in memory.get_entity_relationships("David")] == ["David manages Ana Ruiz"]
    memory.forget(memory="later")
    assert memory.stats() == before


def test_a_mention_in_another_scope_falls_back_too(user, memory):
    memory.store("Met with David Kim.", id="met")
    memory.store("Mr. Kim is under review.", id="review", scope="hr")
    assert memory.forget(memory="met").entities == 1
    assert [mention.name for mention in Memory(user_id=user, scopes=["hr"]).get_memory("review").mentions] == [
        "Mr. Kim"
    ]


def test_what_a_forgotten_statement_ended_or_superseded_holds_again(memory):
    memory.relate(ANA, "works_at", ACME)
    memory.set_attribute(ANA, "title", "clerk")
    memory.forget(fact=memory.set_attribute(ANA, "title", "chief").id)
    memory.forget(memory=memory.store("Ana Ruiz left Acme."))
    assert memory.get_entity(ANA).attributes == {"title": "clerk"}
    assert len(memory.get_entity_relationships(ANA)) == 1


def test_forgetting_a_fact_takes_all_of_its_origins_and_leaves_the_text(memory):
    stored = memory.store("Ana Ruiz works at Acme.")
    assert memory.forget(fact=memory.relate(ANA, "works_at", ACME)).relations == 2
    assert memory.history(ANA) == memory.get_memory(stored.id).facts == []


def test_forgetting_an_entity_takes_its_memories_and_facts(memory):
    memory.store("Ana Ruiz works at Acme.")
    memory.store("Acme opened a new office.")
    memory.set_attribute(ANA, "desk", 4)
    planned = memory.forget(entity="Ana Ruiz", dry_run=True)
    assert memory.stats().memories == 2
    assert memory.forget(entity="Ana Ruiz") == planned == Counts(memories=1, entities=1, relations=1, attributes=1)
    assert "Ana" not in repr(memory.recall("Ana Ruiz at Acme", as_of="9999"))


@pytest.mark.parametrize("words, declared", [("Bill", True), ("Mr. Gates", True), ("William", False)])
def test_forgetting_an_entity_takes_text_that_calls_it_by_any_name(memory, monkeypatch, words, declared):
    monkeypatch.setattr("graphmem.write.forget._BATCH", 1)
    memory.store("Acme opened a new office.", id="kept", entities=[ACME])
    before = memory.stats()
    if declared:
        memory.add_entity("PERSON", "William Gates", aliases=["Bill"], known_at="2020")
    else:
        memory.store("Met with William Gates.", known_at="2020")
    memory.store(f"{words} works at Acme.")
    memory.store_document("The plan was approved.", title=words if words == "Bill" else "William Gates")
    gone = memory.forget(entity=("PERSON", "William Gates"))
    assert gone == Counts(memories=2 if declared else 3, entities=1, relations=1)
    assert memory.stats() == before


def test_a_document_titled_with_a_name_goes_even_if_it_came_first(memory):
    memory.store_document("The review went badly.", id="review", title="Ana Ruiz")
    memory.add_entity("ORG", "Mercury")
    memory.store_document("Sales doubled.", id="firm", title="Mercury")
    memory.add_facts([{"type": "PERSON", "name": name} for name in ("Ana Ruiz", "Mercury")])
    assert memory.forget(entity=ANA) == Counts(memories=1, entities=1)
    assert memory.forget(entity=("PERSON", "Mercury")) == Counts(entities=1)
    assert [note.document for note in memory.get_memories()] == ["firm"]


def test_forgetting_one_scope_leaves_what_was_shared_with_another(user, memory):
    for id, scope in {"a": "a", "either": ["a", "b"], "both": [["a", "b"]]}.items():
        memory.store("Ana Ruiz works at Acme.", id=id, scope=scope)
    assert memory.forget(scope="a") == memory.forget(memory="a") == Counts()
    Memory(user_id=user, scopes=["a", "b"]).forget(scope="a")
    assert Memory(user_id=user, scopes=["a"]).stats().entities == 0
    left = Memory(user_id=user, scopes=["*"]).recall("Acme")
    assert [(note.id, note.scope) for note in left.memories] == [("either", "b")]
    assert [fact.scope for fact in left.facts] == ["b"]


def test_forgetting_where_includes_what_is_dated_in_the_future(memory):
    memory.store_many(
        [{"text": "one", "thread": "t"}, {"text": "two", "thread": "t", "known_at": "2999"}, {"text": "x"}]
    )
    assert memory.forget(where={"thread": "t"}).memories == 2
    assert [note.text for note in memory.get_memories(as_of="9999")] == ["x"]


def test_a_scope_of_several_batches_of_facts_is_forgotten_whole(user):
    memory = Memory(user_id=user, scopes=["big"])
    link = {"source_type": "PERSON", "type": "knows", "target_type": "PERSON"}
    memory.add_facts({"source": f"a{n % 500}", "target": f"b{n // 500}", **link} for n in range(5_000))
    assert len(memory.get_entities()) == 510
    assert memory.forget(scope="big") == Counts(entities=510, relations=5_000)
    assert (memory.get_entities(), memory.stats().relations) == ([], 0)


def test_another_process_forgets_what_this_one_has_just_recalled(memory):
    memory.store("The vault code is with Ana Ruiz.", id="vault")
    assert memory.recall("vault").memories
    code = "import sys, graphmem; graphmem.Memory(user_id=sys.argv[1]).forget(memory='vault')"
    subprocess.run([sys.executable, "-c", code, memory.user_id], check=True)
    assert memory.recall("vault").memories == memory.get_entities() == []
    with pytest.raises(NotFoundError):
        memory.get_memory("vault")


@pytest.mark.parametrize("targets", [{}, {"memory": "a", "scope": "b"}, {"where": {}}, {"scope": ""}])
def test_forget_needs_exactly_one_real_target(memory, targets):
    with pytest.raises(InvalidInputError):
        memory.forget(**targets)
