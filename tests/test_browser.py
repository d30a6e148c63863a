"""The way into Neo4j Browser, its style, and the queries that the docs give for it."""

import json
import re
from pathlib import Path

import pytest

from graphmem import Database, Memory
from graphmem.cli import run
from graphmem.domain.identity import ENTITY_TYPES

PAGE = (Path(__file__).parent.parent / "docs" / "data-model.md").read_text("utf-8")
QUERIES = dict(re.findall(r"^### ([^\n]+)\n.*?```cypher\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))


@pytest.fixture(scope="module")
def ask(raw_driver):
    assert run(["demo"]) == 0
    return lambda query: raw_driver.execute_query(query, database_="neo4j").records


def test_every_documented_query_is_tested_here():
    assert len(QUERIES) == PAGE.count("```cypher") == 4


def test_an_entitys_neighbourhood(ask):
    names = {row["p"].end_node["name"] for row in ask(QUERIES["An entity's neighbourhood"])}
    assert {"Tern Ferries", "Jonas Lindqvist", "CEO of Tern Ferries"} < names


def test_chains_of_same_as(ask):
    rows = ask(QUERIES["Chains of same_as"])
    assert [(row["p"].end_node["name"], row["scopes"]) for row in rows] == [("Tomas Berg", ["board"])]


def test_a_roles_holders(ask):
    assert [list(map(str, row)) for row in ask(QUERIES["A role's holders"])] == [
        ["Tomas Berg", "2019-03-01", "2024-08-30"],
        ["Marta Okafor", "2024-09-01", "None"],
    ]


@pytest.mark.parametrize("date", ["2023-06-01", "2025-03-01"])
def test_the_graph_as_of_a_date_is_what_the_library_gives(ask, date):
    paths = [row["p"] for row in ask(QUERIES["The graph as of a date"].replace("2023-06-01", date))]
    memory = Memory(user_id="graphmem-demo", scopes="*").view(as_of=date)
    relations = (r for entity in memory.get_entities() for r in memory.get_entity_relationships(entity))
    assert {path.relationships[0]["id"] for path in paths} == {origin.id for r in relations for origin in r.origins}


def test_each_type_has_its_own_colour_and_comes_after_the_rule_for_all(capsys):
    assert run(["browser", "--style"]) == 0
    rules = json.loads(capsys.readouterr().out.removeprefix(":style "))
    typed = [f"node.{type}" for type in ENTITY_TYPES]
    assert len({rules[selector]["color"] for selector in typed}) == len(typed)
    assert {rules[selector]["caption"] for selector in ("node.Entity", *typed)} == {"{name}"}
    assert list(rules).index("node.Entity") < min(map(list(rules).index, typed))


@pytest.mark.parametrize(
    ("uri", "page"),
    [
        ("bolt://localhost:7000", "http://localhost:7474/browser/?dbms=bolt%3A%2F%2Flocalhost%3A7000"),
        ("neo4j+s://[::1]", "https://[::1]:7473/browser/?dbms="),
    ],
)
def test_another_servers_password_is_never_shown(uri, page):
    login = Database(uri, username="ada", password="secret").browser()
    assert login.url.startswith(page)
    assert (login.username, login.password) == ("ada", None)
