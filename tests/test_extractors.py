"""Schemas, several extractors at once, facts that the caller gives, and reading stored texts again."""

import io
import uuid
from dataclasses import replace

import pytest
from scripted import BREVIK, INES, JOB, LIFE, Scripted, org, person

from graphmem import ConflictError, Database, InvalidInputError, Memory, ModelError, Schema
from graphmem.cli import run
from graphmem.extraction import Name, StatedAttribute, StatedRelation

HOME = {"entity": "Ines", "entity_type": "PERSON", "key": "home", "value": "Ghent"}
WORK = {"source": "Ines", "source_type": "PERSON", "type": "works at", "target": "Brevik", "target_type": "ORG"}


@pytest.fixture
def opened(neo4j):
    user = uuid.uuid4().hex
    return lambda extractor, **more: Memory(user_id=user, extractor=extractor, speaker="Ines", **more)


def texts(facts):
    return sorted(fact.text for fact in facts)


def named(stored):
    return {mention.name: mention.type for mention in stored.mentions if mention.rule != "speaker"}


@pytest.mark.parametrize("extractor", [None, Scripted({"Ship SKU-12 and SKU-7": [org("SKU"), org("SKU-7")]})])
def test_patterns_work_with_any_extractor_and_overrule_it(opened, extractor):
    stored = opened(extractor, schema=Schema(patterns={"part": r"SKU-\d+"})).store("Ship SKU-12 and SKU-7")
    assert named(stored) == {"SKU-12": "PART", "SKU-7": "PART"}


@pytest.mark.parametrize(
    "wrong", [{"patterns": {"part": "("}}, {"patterns": {"part": b"a"}}, {"entities": "drug"}, {"relations": ["a`b"]}]
)
def test_a_bad_schema_is_refused(wrong):
    with pytest.raises(InvalidInputError):
        Schema(**wrong)


def test_extractors_combine_and_a_sure_type_prevails(opened):
    guess = Name("Brevik", "CONCEPT", sure=False)
    first = Scripted({"x": [replace(JOB, target=guess), Name("OPS-1", "TICKET")]})
    second = Scripted({"x": [JOB, StatedAttribute(BREVIK, "phone", "12"), Name("OPS-1", "PRODUCT")]})
    stored = opened([first, second]).store("x")
    assert named(stored) == {"OPS-1": "TICKET", "Brevik": "ORG"}
    assert [fact.kind for fact in stored.facts] == ["relation", "attribute"]


def test_given_facts_rest_on_their_memory_and_overrule_the_extractor(opened):
    memory = opened(Scripted({"x": [JOB, StatedAttribute(INES, "home", "Gent")]}))
    stored = memory.store("x", id="m", facts=[HOME, WORK])
    assert (len(stored.facts), memory.get_entity("Ines").attributes) == (2, {"home": "Ghent"})
    assert memory.store("x", id="m", facts=[HOME, WORK]) == stored
    with pytest.raises(ConflictError):
        memory.store("x", id="m", facts=[HOME | {"value": "Oslo"}])
    assert texts(memory.update("m", thread="t").facts) == texts(stored.facts)
    memory.forget(memory="m")
    assert memory.get_entities() == []


def test_an_agent_can_be_its_own_extractor(opened):
    memory = opened(None)
    remember = next(tool for tool in memory.tools() if tool.__name__ == "remember")
    assert "works at Brevik" in remember("I work at Brevik", facts=[WORK | {"key": None, "value": None, "entity": ""}])
    remember("I work at Lumora now", facts=[WORK | {"target": "Lumora", "replaces": True}])
    assert [job.target for job in memory.get_entity_relationships("Ines")] == ["Lumora"]
    assert remember("x", facts=[{"source": "Ines"}]).startswith("Error: ")


@pytest.mark.parametrize("facts", [[HOME | {"scope": "a"}], [{"name": "Ines", "type": "PERSON"}], HOME, ["home"]])
def test_a_bad_given_fact_stores_nothing(opened, facts):
    with pytest.raises(InvalidInputError, match="fact"):
        opened(None).store("x", facts=facts)
    assert opened(None).get_memories() == []


def test_rows_that_were_read_before_the_extractor_failed_are_kept(opened):
    class Tiring(Scripted):
        def extract(self, passages):
            yield from super().extract(passages[:10])
            raise ModelError("nothing was stored: the extractor is over its rate limit")

    memory = opened(Tiring({}))
    with pytest.raises(ModelError, match="only the first 10 rows were stored: the extractor is over"):
        memory.store_many({"text": f"note {n}"} for n in range(12))
    assert len(memory.get_memories()) == 10


def test_reading_again_finds_more_and_keeps_what_people_have_settled(opened):
    david = person("David")
    old = {"David likes figs": [StatedAttribute(david, "likes:figs", True), org("Figs")], "I work at Brevik": [JOB]}
    memory = opened(Scripted(old), scopes="a")
    for text in (*old, "My husband Arne turns 50 soon", "He's really into birdwatching"):
        memory.store(text, id=text, thread="t", known_at="2024")
    memory.store("A note", id="note", facts=[HOME], entities=[("ORG", "Acme")], known_at="2024")
    memory.set_attribute("Ines", "home", "Oslo", known_at="2024")
    memory.relink("David likes figs", "David", ("PERSON", "David Lee"), known_at="2025")
    memory.forget(fact=memory.get_entity_relationships("Ines")[0])
    before = [(one.id, one.known_at, one.scope) for one in memory.get_memories()]
    home = memory.get_memory("note").facts

    database, export = Database(), io.BytesIO()
    database.export(export, user_id=memory.user_id)
    database.erase(memory.user_id)
    database.restore(io.BytesIO(export.getvalue()))
    new = LIFE | {
        "David likes figs": [StatedAttribute(david, "likes:figs", True), StatedRelation(david, "KNOWS", INES)]
    }
    database.reextract(memory.user_id, extractor=Scripted(new))

    assert [(one.id, one.known_at, one.scope) for one in memory.get_memories()] == before
    assert memory.get_entity("Arne").attributes == {"does:birdwatching": True}
    assert {one.source for one in memory.get_entity_relationships("Ines")} == {"Arne", "David Lee"}
    assert memory.get_entity("David", as_of="2024-06-01").attributes == {"likes:figs": True}
    assert (memory.get_memory("note").facts, named(memory.get_memory("note"))) == (home, {"Acme": "ORG"})
    assert memory.get_entity("Ines").attributes == {"home": "Oslo"}
    assert memory.get_entities(search="Figs") == []
    assert memory.recall("birdwatching").memories[0].id == "He's really into birdwatching"
    assert database.check(memory.user_id) == []


def test_the_command_reads_again_with_the_configured_extractor(opened, monkeypatch):
    memory = opened(Scripted(LIFE))
    memory.store("I work at Brevik")
    monkeypatch.setenv("GRAPHMEM_EXTRACTOR", "none")
    assert run(["db", "reextract", "--user", memory.user_id]) == 0
    assert [entity.name for entity in memory.get_entities()] == ["Ines"]


def test_texts_are_read_again_at_a_given_address_where_the_local_server_is_forbidden(opened, neo4j, monkeypatch):
    memory = opened(Scripted(LIFE))
    memory.store("I work at Brevik")
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.setenv("GRAPHMEM_LOCAL", "false")
    Database(neo4j.uri).reextract(memory.user_id, extractor=None)
    assert [entity.name for entity in memory.get_entities()] == ["Ines"]


def test_one_name_with_two_employers_and_two_addresses_may_be_two_people(opened):
    john = person("John Smith")
    script = {
        firm: [StatedRelation(john, "WORKS_AT", org(firm)), StatedAttribute(john, "email", f"js@{firm}.example")]
        for firm in ("Brevik", "Lumora")
    }
    memory = opened(Scripted(script))
    memory.store_many({"text": firm} for firm in script)
    [found] = [one for one in memory.suggest_links() if "two people" in one.reason]
    assert (found.source.name, found.target.name) == ("John Smith", "John Smith")
