"""What release 0.1.0 stored opens whole: its graph, through the migrations, and its export."""

import base64
import dataclasses
import io
import json
from pathlib import Path

import pytest
from released import USER, answers

from graphmem import Database, Memory
from graphmem.domain.identity import Space
from graphmem.domain.stored_form import KINDS
from graphmem.repository import migrations

DATA = Path(__file__).parent / "data" / "release-0.1.0"
TIMES = [f"{key}: datetime(row.{key})" for key in ("known_at", "retracted_at", "valid_from", "valid_until")]
TIMES += [f"{key}: [t IN row.{key} | datetime(t)]" for key in ("ends_at", "ends_known", "ends_retracted")]
SET = f"WITH x, line, line.properties AS row SET x = row {{.*, {', '.join(TIMES)}}}"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def from_graph(cypher):
    found = lines((DATA / "graph.jsonl").read_text())
    for properties in (line["properties"] for line in found):
        properties |= {key: base64.b64decode(properties[key]) for key in properties.keys() & {"vector", "terms"}}
    cypher(
        f"""CYPHER 5 UNWIND $nodes AS line CREATE (x:$(line.labels)) {SET}
        WITH collect(x) AS nodes
        UNWIND $edges AS line WITH line, nodes[line.start] AS a, nodes[line.end] AS b
        CREATE (a)-[x:$(line.type)]->(b) {SET}""",
        nodes=[line for line in found if "node" in line],
        edges=[line for line in found if "type" in line],
    )
    cypher("MATCH (m:GraphmemMigration) WHERE m.number > 1 DELETE m")
    with pytest.MonkeyPatch.context() as patch:
        # The other tests' spaces are in the present form already.
        patch.setattr(migrations, "_spaces", lambda _: [Space(USER, "home"), Space(USER, "work")])
        Database().migrate()


def from_export(cypher):
    Database().restore(DATA / "export.jsonl")


@pytest.fixture(scope="module", params=[from_graph, from_export])
def opened(request, cypher):
    Database().erase(USER)
    request.param(cypher)
    yield
    Database().erase(USER)


def cut_to(old, new):
    """`new` without the fields that `old` lacks, which are those added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(value, new.get(key, [])) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def test_it_passes_the_check(opened):
    assert Database().check(USER) == []


def test_it_reads_as_it_did(opened):
    then, now = json.loads((DATA / "answers.json").read_text()), answers()
    assert now.keys() == then.keys()
    assert cut_to(then, now) == then


def test_its_export_holds_every_statement_that_it_held(opened):
    Database().export(out := io.BytesIO(), USER)
    then, now = (
        [line for line in lines(text)[1:-1] if line["kind"] != "space"]
        for text in ((DATA / "export.jsonl").read_text(), out.getvalue())
    )
    assert cut_to(then, now) == then


@pytest.mark.parametrize(
    ("query", "id"), [("Who lives in Oslo?", "home"), ("2.10.1", "ship"), ("北京", "ship"), ("Harbour", "doc#1")]
)
def test_it_recalls(opened, query, id):
    assert Memory(user_id=USER, project="work").recall(query).memories[0].id == id


def test_the_fixture_has_every_kind_of_statement():
    found = lines((DATA / "export.jsonl").read_text())
    found += [inner for line in found for inner in line.get("mentions", []) + line.get("facts", [])]
    assert {line["kind"] for line in found} >= {"memory", "mention", "entity", "attribute", "relation", "ending"}


@pytest.mark.parametrize("kind", KINDS)
def test_the_stored_form_lists_every_field(kind):
    assert {field.name for field in dataclasses.fields(kind)} - {"endings"} == KINDS[kind].fields.keys()
