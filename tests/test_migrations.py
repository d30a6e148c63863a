"""Migrations are applied once, and every mismatch between files and database is explained."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import pytest

from graphmem import Database, Memory, MigrationError, repository
from graphmem.cli import run
from graphmem.repository import migrations

SHIPPED = migrations.available()
NUMBER = SHIPPED[-1].number + 1
EXTRA = f"{NUMBER:04}_count_visits.cypher"


@pytest.fixture
def connection(neo4j):
    return repository.connect(repository.Target.of(None, None, None, None, None))


@pytest.fixture
def folder(tmp_path, cypher):
    """The shipped migrations and one more, which is taken out of the database again afterwards."""
    for migration in SHIPPED:
        text = files("graphmem.cypher").joinpath("migrations", migration.name).read_bytes()
        (tmp_path / migration.name).write_bytes(text)
    shutil.copy(Path(__file__).parent / "data/migrations/0002_count_visits.cypher", tmp_path / EXTRA)
    cypher("CREATE (:MigrationSubject {visits: 0, divisor: 1})")
    yield tmp_path
    cypher("MATCH (n:MigrationSubject) DELETE n")
    cypher("MATCH (m:GraphmemMigration) WHERE m.number >= $number DELETE m", number=NUMBER)
    cypher("DROP INDEX graphmem_test_visits IF EXISTS")


@pytest.fixture
def upgraded(folder, monkeypatch):
    """graphmem as it would be if it shipped that folder."""
    available = migrations.available
    monkeypatch.setattr(migrations, "available", lambda: available(folder))


def visits(cypher):
    return cypher("MATCH (n:MigrationSubject) RETURN n.visits AS visits")[0]["visits"]


def test_four_migrators_change_the_data_once(connection, folder, cypher):
    with ThreadPoolExecutor(4) as pool:
        applied = pool.map(lambda _: migrations.migrate(connection, migrations.available(folder)), range(4))
    assert sorted(applied) == [[], [], [], [EXTRA]]
    assert visits(cypher) == 1


def test_dry_run_and_check_change_nothing(upgraded, cypher, capsys):
    assert run(["db", "migrate", "--dry-run"]) == 0
    assert run(["db", "migrate", "--check"]) == 1
    assert capsys.readouterr().out == f"Pending: {EXTRA}\n" * 2
    assert (Database().status().pending, visits(cypher)) == ([EXTRA], 0)
    assert run(["db", "migrate"]) == run(["db", "migrate", "--check"]) == 0
    assert visits(cypher) == 1


def test_a_server_that_is_not_the_local_one_is_migrated_only_on_request(upgraded, connection, monkeypatch):
    monkeypatch.setattr(connection, "ready", False)
    with pytest.raises(MigrationError, match=f"{EXTRA} has not been applied.*graphmem db migrate"):
        Memory().stats()


def test_a_half_applied_migration_is_named_and_can_be_finished(upgraded, connection, cypher):
    cypher("MATCH (n:MigrationSubject) SET n.divisor = 0")
    with pytest.raises(MigrationError, match=f"{EXTRA} failed and lost no data"):
        Database().migrate()
    with pytest.raises(MigrationError, match=f"{EXTRA} is half applied"):
        migrations.require_current(connection, migrations.available())
    assert visits(cypher) == 0
    cypher("MATCH (n:MigrationSubject) SET n.divisor = 1")
    assert (Database().migrate(), visits(cypher)) == ([EXTRA], 1)


def test_a_python_migration_upgrades_each_space_and_is_finished_after_a_failure(upgraded, folder, memory, cypher):
    memory.add_entity("ORG", "Acme")
    (folder / EXTRA).unlink()
    script = folder / f"{NUMBER:04}_visit_spaces.py"
    script.write_text(f"""
def upgrade(connection, space):
    if space.user_id == {memory.user_id!r}:
        connection.write("MATCH (n:MigrationSubject) SET n.visits = 1 / n.divisor", {{}})
""")
    cypher("MATCH (n:MigrationSubject) SET n.divisor = 0")
    with pytest.raises(MigrationError, match=f"{script.name} failed"):
        Database().migrate()
    cypher("MATCH (n:MigrationSubject) SET n.divisor = 1")
    assert (Database().migrate(), Database().migrate(), visits(cypher)) == ([script.name], [], 1)


def test_an_edit_is_refused_but_a_comment_or_line_ending_is_not_one(upgraded, folder):
    Database().migrate()
    text = (folder / EXTRA).read_text()
    (folder / EXTRA).write_bytes(f"// A remark.\n{text}".replace("\n", "\r\n").encode())
    assert Database().migrate() == []
    (folder / EXTRA).write_text(text.replace("+ 1", "+ 2"))
    with pytest.raises(MigrationError, match=f"{EXTRA} was edited"):
        Database().migrate()


def test_a_missing_file_is_refused(upgraded, folder):
    (folder / SHIPPED[0].name).unlink()
    with pytest.raises(MigrationError, match=f"{SHIPPED[0].name} was applied but its file is missing"):
        Database().migrate()


def test_two_files_with_one_number_are_refused(folder):
    shutil.copy(folder / EXTRA, folder / f"{NUMBER:04}_other.cypher")
    with pytest.raises(MigrationError, match="same number"):
        migrations.available(folder)


def test_a_newer_schema_is_refused(connection, folder):
    migrations.migrate(connection, migrations.available(folder))
    with pytest.raises(MigrationError, match="newer than this graphmem"):
        Database().migrate()
    assert "upgrade graphmem" in Database().status().problem


def test_a_killed_migrator_leaves_no_lock(upgraded):
    holder = """
from graphmem import repository
from graphmem.repository.queries import query
connection = repository.connect(repository.Target.of(None, None, None, None, None))
with connection.holding(query("take_migration_lock"), {}):
    print("locked", flush=True)
    input()
"""
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"locked"
        process.kill()
    assert Database().migrate() == [EXTRA]
