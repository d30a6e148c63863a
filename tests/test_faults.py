"""Clients are killed or cannot connect, and nothing is lost, doubled or half written."""

import io
import json
import os
import socket
import subprocess
import sys

import pytest
from waiting import started

from graphmem import Database, Memory
from graphmem.cli import run
from graphmem.importers.run import import_files

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def test_a_client_killed_in_the_middle_of_a_write_leaves_nothing(memory, user):
    client = """
import sys
from graphmem import Memory
from graphmem.repository.writes import Writer
Writer.finish = lambda writer: (print("written, not committed", flush=True), input())
Memory(user_id=sys.argv[1]).relate(("PERSON", "Ana"), "works_at", ("ORG", "Acme"))
"""
    with started([sys.executable, "-c", client, user], **PIPES) as process:
        assert process.stdout.readline()
    memory.add_entity("ORG", "Globex")
    assert [entity.name for entity in memory.get_entities()] == ["Globex"]
    assert Database().check(user) == []


def test_an_import_that_was_killed_and_run_again_equals_one_that_ran_through(user, tmp_path):
    rows = [
        row
        for n in range(6)
        for row in (
            {"name": f"Person {n}", "type": "person"},
            {"entity": "Acme", "entity_type": "org", "key": "size", "value": n % 2},
            {"text": "The same again"},
            {"text": f"Note {n}", "entities": [f"Person {n}"]},
        )
    ]
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)))
    client = """
import itertools
from graphmem.cli import main
from graphmem.repository.writes import Writer
finish, writes = Writer.finish, itertools.count()
Writer.finish = lambda writer: finish(writer) if next(writes) < 3 else (print("waiting", flush=True), input())
main()
"""
    command = [sys.executable, "-c", client, "import", file, "--user", user, "--known-at", "2020"]
    with started(command, env=os.environ | {"GRAPHMEM_EXTRACTOR": "none"}, **PIPES) as process:
        assert process.stdout.readline().strip() == b"waiting"
    again = import_files(Memory(user_id=user, extractor=None), [str(file)], known_at="2020")
    assert 0 < again.unchanged < len(rows)

    def contents():
        Database().export(out := io.BytesIO(), user)
        return out.getvalue().splitlines()[1:-1]

    resumed = contents()
    Database().erase(user)
    import_files(Memory(user_id=user, extractor=None), [str(file)], known_at="2020")
    assert contents() == resumed


@pytest.mark.parametrize("command", [["entities"], ["db", "status"], ["db", "export"]])
def test_an_unreachable_server_is_one_line(command, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        assert run([*command, "--uri", uri]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert f"cannot reach Neo4j at {uri}" in err


def test_a_wrong_password_is_one_line(neo4j, monkeypatch, capsys):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    assert run(["entities"]) == 1
    err = capsys.readouterr().err
    assert err.count("\n") == 1
    assert "check NEO4J_USERNAME and NEO4J_PASSWORD" in err
    assert "not-the-password" not in err
