"""Servers and clients are killed, and nothing that was acknowledged is lost or doubled.

GRAPHMEM_TEST_KILLS says how many times the server is killed.
"""

import io
import itertools
import json
import os
import random
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from graphmem import Database, Memory
from graphmem.cli import run
from graphmem.importers.run import import_files
from graphmem.local_neo4j import LocalServer
from graphmem.repository import migrations

GRAPHMEM = [sys.executable, "-m", "graphmem"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """A server that can be killed without harm to other tests."""
    server = LocalServer(tmp_path_factory.mktemp("faults"))
    with pytest.MonkeyPatch.context() as patch:
        # It never lives long enough to repay Java's optimising compiler.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        try:
            server.up()
            yield server
        finally:
            server.down()


@pytest.fixture
def server(own_server, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_HOME", str(own_server.home))
    monkeypatch.setenv("GRAPHMEM_RETRY_SECONDS", "120")
    monkeypatch.delenv("NEO4J_URI", raising=False)
    return own_server


def test_four_processes_migrate_an_empty_database_once(server):
    migrators = [subprocess.Popen([*GRAPHMEM, "db", "migrate", "--json"], stdout=subprocess.PIPE) for _ in range(4)]
    applied = [name for migrator in migrators for name in json.loads(migrator.communicate()[0])]
    assert applied == [migration.name for migration in migrations.available()]


def test_every_acknowledged_write_outlives_the_server_exactly_once(server):
    done, acknowledged = threading.Event(), [[] for _ in range(4)]
    address = server.up()
    # Half of the writers start the local server again by themselves, and half only know its address.
    logins = [{}, {"uri": address.uri, "username": address.username, "password": address.password}] * 2

    def write(number):
        memory = Memory(user_id="faults", extractor=None, **logins[number])
        for name in (f"w{number} n{count}" for count in itertools.count()):
            if done.is_set():
                return
            memory.store(name, entities=[("ORG", "Acme")])
            memory.relate(("PERSON", name), "works_at", ("ORG", "Acme"))
            acknowledged[number].append(name)

    def all_carry_on():
        before = list(map(len, acknowledged))
        wait_until(
            lambda: (
                any(writer.done() for writer in writers)
                or all(len(names) > count + 2 for names, count in zip(acknowledged, before, strict=True))
            )
        )

    Database().migrate()
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, number) for number in range(4)]
        try:
            for _ in range(int(os.environ.get("GRAPHMEM_TEST_KILLS", 2))):
                all_carry_on()
                time.sleep(random.random() / 10)
                psutil.Process(server.status().pid).kill()
            all_carry_on()
        finally:
            done.set()
    for writer in writers:
        writer.result()
    memory, once = Memory(user_id="faults"), Counter(itertools.chain(*acknowledged))
    assert Counter(found.text for found in memory.get_memories()) == once
    assert {found.source: len(found.origins) for found in memory.get_entity_relationships("Acme")} == once
    assert Database().check() == []


def test_the_db_commands_control_the_local_server(server, capsys):
    assert run(["db", "up", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pid"] == server.status().pid
    assert run(["browser", "--no-open"]) == 0
    assert server.up().password not in capsys.readouterr().out
    assert run(["browser", "--no-open", "--show-password"]) == 0
    shown = capsys.readouterr().out
    assert server.up().password in shown
    assert server.up().browser_url in shown
    assert run(["db", "down"]) == run(["db", "status"]) == 0
    assert "not running" in capsys.readouterr().out
    assert not server.status().running


def test_a_client_killed_in_the_middle_of_a_write_leaves_nothing(memory, user):
    client = """
import sys
from graphmem import Memory
from graphmem.repository.writes import Writer
Writer.finish = lambda writer: (print("written, not committed", flush=True), input())
Memory(user_id=sys.argv[1]).relate(("PERSON", "Ana"), "works_at", ("ORG", "Acme"))
"""
    command = [sys.executable, "-c", client, user]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    memory.add_entity("ORG", "Globex")
    assert [entity.name for entity in memory.get_entities()] == ["Globex"]
    assert Database().check(user) == []


def test_an_import_that_was_killed_and_run_again_equals_one_that_ran_through(memory, user, tmp_path):
    rows = [
        row
        for n in range(25)
        for row in (
            {"name": f"Person {n}", "type": "person"},
            {"entity": "Acme", "entity_type": "org", "key": "size", "value": n % 2},
            {"text": "The same again"},
            {"text": f"Note {n}", "entities": [f"Person {n}"]},
        )
    ]
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)))
    command = [*GRAPHMEM, "import", file, "--user", user, "--known-at", "2020"]
    with subprocess.Popen(command, env=os.environ | {"GRAPHMEM_EXTRACTOR": "none"}) as process:
        wait_until(lambda: process.poll() is not None or memory.stats().memories >= 4)
        process.kill()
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
