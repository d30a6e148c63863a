"""The local server as it runs, is killed and stops. Starts are slow, so these tests share one server and run in order.

GRAPHMEM_TEST_KILLS says how many times it is killed.
"""

import itertools
import json
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError
from waiting import PATIENCE, wait_until

from graphmem import Database, Memory
from graphmem.cli import run
from graphmem.errors import UnavailableError
from graphmem.local_neo4j import LocalServer, configuration, versions
from graphmem.local_neo4j.folder import Folder
from graphmem.repository import migrations

UP = "import sys; from graphmem.local_neo4j import LocalServer; print(LocalServer(sys.argv[1]).up().uri)"
# This server never lives long enough to repay Java's optimising compiler.
QUICK_JAVA = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def connect(address, password=None):
    auth = (address.username, password or address.password)
    return GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True, initial_retry_delay=0.05)


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    """A home whose first start was cut short, and what two processes printed as they both started it."""
    home = tmp_path_factory.mktemp("server") / "Ada's data"
    folder = Folder(home)
    (folder.data / "databases" / "system").mkdir(parents=True)
    (folder.data / "databases" / "system" / "neostore").write_text("half written")
    folder.unfinished.touch()
    command = [sys.executable, "-c", UP, home]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": os.environ | QUICK_JAVA}
    starters = [subprocess.Popen(command, **options) for _ in "ab"]
    yield home, [starter.communicate() for starter in starters]
    LocalServer(home).down()


@pytest.fixture
def server(race, monkeypatch):
    for name, value in {"GRAPHMEM_HOME": str(race[0]), "GRAPHMEM_RETRY_SECONDS": "120", **QUICK_JAVA}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("NEO4J_URI", raising=False)
    return LocalServer(race[0])


def test_two_processes_starting_at_once_get_one_server_and_one_line(race, server):
    home, outputs = race
    said = [line for _, errors in outputs for line in errors.splitlines() if not line.startswith("Fetching")]
    assert len(said) == 1, said
    assert str(home) in said[0] and "graphmem db down" in said[0]
    assert [printed.strip() for printed, _ in outputs] == [server.status().address.uri] * 2


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.status().pid).net_connections()
    assert [each.laddr.ip for each in sockets if not each.raddr] == ["127.0.0.1"] * 2


def test_the_password_is_private(server):
    address, folder = server.up(), Folder(server.home)
    assert address.password not in repr(server.status())
    assert address.password not in " ".join(psutil.Process(server.status().pid).cmdline())
    assert [path.name for path in folder.path.glob("pass*")] == ["password"]
    if os.name == "posix":
        assert folder.path.stat().st_mode & 0o777 == 0o700
        assert (folder.path / "password").stat().st_mode & 0o777 == 0o600
    with connect(address, password="neo4j") as driver, pytest.raises(AuthError):
        driver.verify_connectivity()


def test_all_reporting_is_off(server):
    query = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report|fleet.*enabled).*' RETURN *"
    with connect(server.up()) as driver:
        found = {row["name"]: row["value"] for row in driver.execute_query(query).records}
    assert found.keys() >= {"client.allow_telemetry", "dbms.usage_report.enabled"}
    assert set(found.values()) == {"false"}


def test_it_serves_neo4j_browser_and_keeps_it_from_other_sites(server):
    page = httpx.get(server.up().browser_url, trust_env=False, timeout=PATIENCE)
    assert "Neo4j Browser" in page.text
    assert page.headers["Content-Security-Policy"] in configuration.NO_REPORTING.values()


def test_finding_a_running_server_is_silent_and_imports_nothing_heavy(server):
    script = f"{UP}; print({{'httpx', 'jgo', 'rattler', 'rich', 'filelock'}} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", script, server.home], capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([server.up().uri, "set()"], "")


def test_a_server_whose_starter_died_is_taken_over(server):
    before, folder = server.status(), Folder(server.home)
    folder.save(folder.state()._replace(pid=0))
    server.up()
    assert server.status() == before


def test_asking_a_running_server_for_another_version_is_refused(server):
    other = next(each.version for each in versions.RELEASES if each.version != server.status().version)
    with pytest.raises(UnavailableError, match="graphmem db down"):
        LocalServer(server.home, other).up()


def test_four_processes_migrate_an_empty_database_once(server):
    command = [sys.executable, "-m", "graphmem", "db", "migrate", "--json"]
    migrators = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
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
            for _ in range(int(os.environ.get("GRAPHMEM_TEST_KILLS", 1))):
                all_carry_on()
                time.sleep(random.random() / 10)
                Folder(server.home).process().kill()
            all_carry_on()
        finally:
            done.set()
    for writer in writers:
        writer.result()
    memory, once = Memory(user_id="faults"), Counter(itertools.chain(*acknowledged))
    assert Counter(found.text for found in memory.get_memories()) == once
    assert {found.source: len(found.origins) for found in memory.get_entity_relationships("Acme")} == once
    assert Database().check() == []
    assert server.up() == address


def test_the_db_commands_control_the_local_server(server, capsys):
    assert run(["db", "up", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pid"] == server.status().pid
    assert run(["browser", "--no-open"]) == 0
    assert server.up().password not in capsys.readouterr().out
    assert run(["browser", "--no-open", "--show-password"]) == 0
    shown = capsys.readouterr().out
    assert server.up().password in shown
    assert server.up().browser_url in shown
    assert run(["db", "down"]) == 0
    assert "Stopped" in capsys.readouterr().out
    assert run(["db", "status"]) == 0
    assert "not running" in capsys.readouterr().out
    assert not server.status().running


def test_a_failed_start_gives_the_cause(server, monkeypatch):
    server.down()
    assert server.down() is False
    assert server.status().address is None
    monkeypatch.setitem(configuration._SETTINGS, "server.no_such_setting", "1")
    with pytest.raises(UnavailableError, match=r"did not start: .*server\.no_such_setting.*console\.log"):
        server.up()
    assert Folder(server.home).process() is None
