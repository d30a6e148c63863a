"""Structured reads and writes beside the bare Cypher that does the least that would do.

python benchmarks/floors.py
"""

import random

from neo4j import GraphDatabase
from scratch import scratch_database
from timing import report, seconds, timed
from workloads import person, relations

from graphmem import Memory
from graphmem.domain.batching import chunks

PEOPLE, RELATIONS, SPACES = 100_000, 300_000, 5_000
SEEN = "r.known_at <= datetime() AND r.scope IN ['public']"
BARE_MERGE = """
    UNWIND $rows AS row
    MERGE (a:Bare {space: 's', type: row.source_type, key: row.source})
    MERGE (b:Bare {space: 's', type: row.target_type, key: row.target})
    MERGE (a)-[r:KNOWS]->(b) ON CREATE SET r.known_at = datetime(), r.scope = 'public'
"""
START = "MATCH (s:GraphmemEntity {id: $id})"
BARE_READS = {
    "neighbors": f"{START}-[r WHERE {SEEN}]-{{1,2}}(e) WITH e, min(size(r)) AS hops RETURN e.name, e.type, hops",
    "get_entity": f"{START} RETURN s.name, [(s)-[r:HAS_ATTRIBUTE WHERE {SEEN}]->() | [r.key, r.value]]",
    "history": f"{START}-[r WHERE {SEEN}]-(e) RETURN type(r), r.known_at, r.value, e.name ORDER BY r.known_at",
}


def small_space_recall():
    memory = Memory(user_id="small")
    memory.store_many({"id": n, "text": f"{person(n % 40)} met {person(n % 37)} on day {n}."} for n in range(100))
    queries = [f"Who did {person(n % 40)} meet?" for n in range(300)]
    timed(memory.recall, queries, warm_up=queries)
    return timed(memory.recall, queries, warm_up=queries)


def many_spaces() -> None:
    report("recall in a small space, alone", small_space_recall())
    for number in range(SPACES):
        Memory(user_id=f"user {number}").store_many([{"text": f"{person(n)} met {person(number)}."} for n in range(4)])
    report(f"recall in a small space, among {SPACES:,}", small_space_recall())


def large_space(run) -> None:
    rows, memory = list(relations(PEOPLE, RELATIONS)), Memory()
    run("CREATE CONSTRAINT FOR (e:Bare) REQUIRE (e.space, e.type, e.key) IS UNIQUE")
    report(
        "bare MERGE, rows a second", RELATIONS / seconds(lambda: [run(BARE_MERGE, rows=b) for b in chunks(rows, 2000)])
    )
    report("add_facts, rows a second", RELATIONS / seconds(lambda: memory.add_facts(rows)))
    people = [("PERSON", person(number)) for number in random.Random(0).sample(range(PEOPLE), 1300)]
    memory.add_facts(
        {"entity": name, "entity_type": type, "key": "rank", "value": n} for type, name in people for n in (1, 2)
    )
    ids = [memory.get_entity(entity).id for entity in people]
    calls = {
        "neighbors": lambda e: memory.neighbors(e, depth=2),
        "get_entity": memory.get_entity,
        "history": memory.history,
    }
    for name, call in calls.items():
        report(f"bare {name}", timed(lambda id, name=name: run(BARE_READS[name], id=id), ids[:300], warm_up=ids[300:]))
        report(name, timed(call, people[:300], warm_up=people[300:]))


def main() -> None:
    with scratch_database():
        many_spaces()
    with scratch_database() as address:
        auth = address.username, address.password
        with GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True) as driver:

            def run(query: str, **parameters):
                with driver.session(database="neo4j", notifications_min_severity="OFF") as session:
                    return list(session.run(query, parameters))

            large_space(run)


if __name__ == "__main__":
    main()
