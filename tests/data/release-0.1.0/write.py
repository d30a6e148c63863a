"""Wrote the files beside it, when run with graphmem 0.1.0 and NEO4J_URI. They must never be written again."""

import base64
import json
import os
import sys
from pathlib import Path

from neo4j import GraphDatabase

from graphmem import Database, Memory

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent.parent))
from released import USER, answers  # noqa: E402

Database().erase(USER)
work = Memory(user_id=USER, project="work")
work.add_entity("PERSON", "David Kim", aliases=["Dave"], known_at="2020-01-01")
work.add_entity("PERSON", "Soo Kim", known_at="2020-01-02")
said = {"speaker": "Ana Ruiz", "thread": "t"}
work.store("David Kim works at Acme.", id="job", metadata={"n": 1, "team": "ops"}, known_at="2020-01-05", **said)
work.store("Mr. Kim lives in Oslo.", id="home", known_at="2020-02-01", **said)
work.relink("home", "Mr. Kim", "Soo Kim", known_at="2020-03-01")
work.store("I like espresso. My email is ana@example.com.", id="taste", known_at="2020-03-05", **said)
work.store("David Kim left Acme.", id="left", known_at="2023-02-01")
work.store(
    "Version 2.10.1 shipped to 北京 on Friday.", id="ship", entities=[("EVENT", "Launch")], known_at="2020-03-09"
)
work.store_document("The harbour opens in spring.", id="doc", title="Harbour", known_at="2020-04-01")
turns = [{"role": "user", "content": "I moved to Ghent."}, {"role": "assistant", "content": "Enjoy the canals!"}]
work.store_messages(turns, thread="chat", speaker="Zoë Brandt", known_at="2021-06-01T19:30-08:00")
work.set_attribute("David Kim", "badge", "007", valid_until="2999", known_at="2020-05-01")
work.set_attribute("David Kim", "desk", {"floor": [3, None]}, valid_from="2019", known_at="2020-05-01")
work.set_attribute("David Kim", "desk", None, known_at="2022-05-01")
work.set_attribute("Soo Kim", "name", "Sue", known_at="2020-05-02")
work.relate("David Kim", "holds", ("ROLE", "Sheriff"), properties={"term": 1}, known_at="2020-06-01")
work.relate("Ana Ruiz", "holds", ("ROLE", "Sheriff"), valid_from="2022", known_at="2022-01-01")
work.relate("Ana Ruiz", "mentions", "Acme", valid_until="2021", known_at="2020-07-01")
work.relate("Ana Ruiz", "mentors", "Soo Kim", known_at="2020-07-01")
work.unrelate("Ana Ruiz", "mentors", "Soo Kim", at="2022-06-01", known_at="2022-07-01")
work.relate("Ana Ruiz", "same_as", ("PERSON", "Zorro"), scope="hr", known_at="2022-01-01")
work.store("A passing remark on Globex.", id="gone", known_at="2022-02-01")
work.forget(memory="gone")
Memory(user_id=USER, project="work", scopes=["hr", "legal"]).store("The merger is a secret.", id="secret")

home = Memory(user_id=USER, project="home")
cook = {"source_type": "PERSON", "type": "holds", "target": "Cook", "target_type": "ROLE", "shared": True}
rows = [{"source": "Zoë", **cook}, {"source": "Tom", **cook}]
rows += [{"entity": "Tom", "entity_type": "PERSON", "key": "shift", "value": 2}, {"type": "PET", "name": "Pixel"}]
home.add_facts(rows, snapshot="rota", known_at="2020")
home.add_facts(rows[:1], snapshot="rota", known_at="2021")

Database().export(HERE / "export.jsonl", USER)
(HERE / "answers.json").write_text(json.dumps(answers(), separators=(",", ":")) + "\n")

# Times are kept as Neo4j's own text for them, and bytes in base64.
TIMES = [f"{key}: toString(x.{key})" for key in ("known_at", "retracted_at", "valid_from", "valid_until")]
TIMES += [f"{key}: [t IN x.{key} | toString(t)]" for key in ("ends_at", "ends_known", "ends_retracted")]
PROPERTIES = f"x {{.*, {', '.join(TIMES)}}} AS properties"
OWN = "MATCH (s:GraphmemSpace {user_id: $user}) MATCH (n) WHERE n = s OR n.space = s.id"
NODES = f"{OWN} MATCH (n)-[*0..1]->(x) WITH DISTINCT x RETURN elementId(x) AS node, labels(x) AS labels, {PROPERTIES}"
EDGES = f"{OWN} MATCH (n)-[x]->(b) RETURN type(x) AS type, elementId(n) AS start, elementId(b) AS end, {PROPERTIES}"
driver = GraphDatabase.driver(os.environ["NEO4J_URI"], auth=("neo4j", os.environ["NEO4J_PASSWORD"]))
numbers = {}
with driver, (HERE / "graph.jsonl").open("w") as out:
    for query in (NODES, EDGES):
        for line in map(dict, driver.execute_query(query, user=USER).records):
            for key in line.keys() & {"node", "start", "end"}:
                line[key] = numbers.setdefault(line[key], len(numbers))
            line["properties"] = {key: value for key, value in sorted(line["properties"].items()) if value is not None}
            print(json.dumps(line, default=lambda value: base64.b64encode(value).decode()), file=out)
