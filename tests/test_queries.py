"""How Neo4j plans the queries, and how the graph looks from outside."""

import re

import pytest
from neo4j.time import DateTime

from graphmem import Memory
from graphmem.repository.queries import definitions, query

LITERALS = {"inner": 2, "types": ":KNOWS|HOLDS", "longest": 5, "before": 2, "after": 2, "edges": 4}
LITERALS |= {"mixed": ":KNOWS|HOLDS|MENTIONS", "facts": ":KNOWS|HOLDS|HAS_ATTRIBUTE"}
FRAGMENTS = {"now", "head", "reading", "answer", "seal", "take", "move_head"}
QUERIES = [name for name, (arguments, _) in definitions().items() if not arguments and name not in FRAGMENTS]


@pytest.fixture(scope="module")
def operators(raw_driver):
    # With next to no relationships in the database, scanning them all is rightly the cheapest plan.
    link = {"source_type": "PERSON", "type": "knows", "target_type": "PERSON"}
    Memory(user_id="planned").add_facts({"source": f"a{n}", "target": f"b{n}", "id": n, **link} for n in range(300))

    def flattened(plan):
        return [
            plan["operatorType"].split("@")[0],
            *(name for child in plan.get("children", ()) for name in flattened(child)),
        ]

    def planned(name):
        with raw_driver.session(database="neo4j") as session:
            return flattened(session.run(f"EXPLAIN CYPHER replan=force {query(name, **LITERALS)}", p={}).consume().plan)

    return planned


@pytest.mark.parametrize(("name", "paths"), [("recall_walk", 2), ("neighborhood", 1)])
def test_a_walk_is_a_pruning_variable_length_expand(operators, name, paths):
    assert sum(operator.startswith("VarLengthExpand(Pruning") for operator in operators(name)) == paths
    assert not [operator for operator in operators(name) if "Scan" in operator]


def test_no_query_scans_all_nodes_or_relationships(operators):
    assert [name for name in QUERIES if any("All" in step and "Scan" in step for step in operators(name))] == []


def test_the_graph_reads_well_in_neo4j(memory, cypher):
    relation = memory.store("Ana Ruiz works at Acme.", scope="public").facts[0]
    (row,) = cypher(
        "MATCH (m:Memory)-[:MENTIONS]->(a:Entity:PERSON {id: $id})-[r:WORKS_AT]->(b:Entity:ORG) "
        "RETURN m.text AS text, a.name AS source, b.name AS target, r.scope AS scope, r.known_at AS known_at",
        id=relation.source_id,
    )
    known_at = row.pop("known_at")
    assert isinstance(known_at, DateTime)
    assert known_at.to_native() == relation.known_at
    assert row == {"text": "Ana Ruiz works at Acme.", "source": "Ana Ruiz", "target": "Acme", "scope": "public"}


def test_neo4j_itself_refuses_a_second_entity_of_one_type_and_name(memory, cypher):
    entity = memory.add_entity("ORG", "Acme")
    with pytest.raises(Exception, match="already exists"):
        cypher(
            "MATCH (e:GraphmemEntity {id: $id}) CREATE (:GraphmemEntity {space: e.space, type: e.type, key: e.key})",
            id=entity.id,
        )


def test_a_callers_own_driver_is_used_and_left_open(user, raw_driver, monkeypatch):
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.setenv("GRAPHMEM_LOCAL", "false")
    with Memory(user_id=user, driver=raw_driver, database="neo4j") as memory:
        memory.add_entity("ORG", "Acme")
    assert Memory(user_id=user, driver=raw_driver).stats().entities == 1


def test_includes_are_two_deep_at_most():
    texts = {name: text for name, (_, text) in definitions().items() if name not in QUERIES}
    includes = {name: texts.keys() & re.findall(r"\{\{(\w+)", text) for name, text in texts.items()}
    assert [(outer, inner) for outer in includes for inner in includes[outer] if includes[inner]] == []
