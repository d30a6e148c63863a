"""Applying the numbered files in `cypher/migrations`, each once.

A `.cypher` file holds statements. A `.py` file, for what only Python can work out, defines
`upgrade(connection, space)`, which is called for each space and must be safe to repeat.
"""

import hashlib
import re
import runpy
from importlib.resources import as_file, files
from importlib.resources.abc import Traversable
from itertools import pairwise
from typing import NamedTuple

from graphmem.domain.identity import Space
from graphmem.errors import DatabaseError, MigrationError, UnavailableError
from graphmem.repository.connection import Connection, Run
from graphmem.repository.queries import query

_FILE = re.compile(r"(\d{4})_\w+\.(cypher|py)")
_COMMENT = re.compile(r"^\s*//.*$", re.MULTILINE)
_END = re.compile(r";\s*$", re.MULTILINE)
_SCHEMA = re.compile(r"(CREATE|DROP)(\s+\w+)?\s+(CONSTRAINT|INDEX)\b", re.IGNORECASE)


class Migration(NamedTuple):
    number: int
    name: str
    checksum: str
    statements: list[str]
    script: Traversable | None = None
    started: bool = False


def available(folder: Traversable | None = None) -> list[Migration]:
    """The migration files, in order. Comments and line endings are no part of a checksum."""
    found = []
    for file in (folder or files("graphmem.cypher").joinpath("migrations")).iterdir():
        if not (match := _FILE.fullmatch(file.name)):
            continue
        if match[2] == "py":
            # It calls code that goes on changing, so its text has no checksum.
            found.append(Migration(int(match[1]), file.name, "", [], file))
        else:
            parts = _END.split(_COMMENT.sub("", file.read_text(encoding="utf-8")))
            statements = [part.strip() for part in parts if part.strip()]
            checksum = hashlib.sha256(" ".join(";".join(statements).split()).encode()).hexdigest()
            found.append(Migration(int(match[1]), file.name, checksum, statements))
    found.sort(key=lambda migration: migration.name)
    for first, second in pairwise(found):
        if first.number == second.number:
            raise MigrationError(f"{first.name} and {second.name} have the same number: renumber one")
    return found


def pending(run: Run, migrations: list[Migration]) -> list[Migration]:
    """The migrations still to apply, after checking that the applied ones are these."""
    if not migrations:
        raise MigrationError("graphmem's migration files are missing: reinstall graphmem")
    waiting = {migration.number: migration for migration in migrations}
    for number, name, checksum, applied in run(query("migrations"), {}):
        if number > migrations[-1].number:
            raise MigrationError(f"the database has {name}, which is newer than this graphmem: upgrade graphmem")
        if number not in waiting:
            raise MigrationError(f"{name} was applied but its file is missing: reinstall graphmem")
        # A migration that failed halfway may be edited, since what it has done is safe to repeat.
        if applied and waiting[number].checksum != checksum:
            raise MigrationError(f"{name} was edited after it was applied: restore the file or reinstall graphmem")
        if applied:
            del waiting[number]
        else:
            waiting[number] = waiting[number]._replace(started=True)
    return list(waiting.values())


def require_current(connection: Connection, migrations: list[Migration]) -> None:
    _require_sound_server(connection)
    if waiting := pending(connection.read, migrations):
        state = "is half applied" if waiting[0].started else "has not been applied"
        raise MigrationError(
            f"migration {waiting[0].name} {state} to {connection.target!r}: "
            "run `graphmem db migrate`, or Database().migrate()"
        )


def migrate(connection: Connection, migrations: list[Migration]) -> list[str]:
    """Apply what is pending, and return the names of the migrations that this call applied."""
    if not pending(connection.read, migrations):
        return []
    _require_sound_server(connection)
    connection.write(query("create_migration_lock_constraint"), {})
    connection.write(query("create_migration_lock"), {})
    with connection.holding(query("take_migration_lock"), {}):
        # Sent as a write, so that in a cluster the leader answers and not a member that is behind.
        waiting = pending(connection.write, migrations)
        for migration in waiting:
            try:
                _apply(connection, migration)
            except UnavailableError:
                raise
            except DatabaseError as error:
                raise MigrationError(
                    f"{migration.name} failed and lost no data; mend the cause and migrate again: {error}"
                ) from error
    return [migration.name for migration in waiting]


def server_version(connection: Connection) -> tuple[str, str]:
    """Neo4j's version and edition."""
    version, edition = connection.read(query("server_version"), {})[0]
    return version, edition


def _require_sound_server(connection: Connection) -> None:
    """Refuse the servers that lack dynamic relationship types, or get them wrong (neo4j/neo4j issue 13597)."""
    version = server_version(connection)[0]
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    if numbers < (5, 26, 4) or (2025,) <= numbers < (2025, 3):
        raise DatabaseError(
            f"Neo4j {version} at {connection.target!r} cannot be trusted to store a relation under its own type: "
            "upgrade it to 5.26.4 or 2025.03, or later"
        )


def _spaces(connection: Connection) -> list[Space]:
    return [Space(*row) for row in connection.write(query("migration_spaces"), {})]


def _apply(connection: Connection, migration: Migration) -> None:
    """Schema changes go first, one by one, and must be safe to repeat. Data changes commit with the record."""
    record = {"number": migration.number, "name": migration.name, "checksum": migration.checksum}
    schema = [statement for statement in migration.statements if _SCHEMA.match(statement)]
    if schema:
        connection.write(query("record_migration"), record | {"applied": False})
        for statement in schema:
            connection.write(f"CYPHER 5 {statement}", {})
        connection.write(query("await_indexes"), {})
    if migration.script:
        connection.write(query("record_migration"), record | {"applied": False})
        with as_file(migration.script) as path:
            upgrade = runpy.run_path(str(path))["upgrade"]
        for space in _spaces(connection):
            upgrade(connection, space)

    def change_data(run: Run) -> None:
        if not any(row[0] == migration.number and row[3] for row in run(query("migrations"), {})):
            for statement in migration.statements:
                if statement not in schema:
                    run(f"CYPHER 5 {statement}", {})
            run(query("record_migration"), record | {"applied": True})

    connection.transact(change_data)
