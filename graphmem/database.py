"""The operator's side of a database, above spaces and scopes."""

from neo4j import Driver

from graphmem import repository
from graphmem.repository import migrations


class Database:
    """A whole database. It takes its address as `Memory` does, and sees every space, scope and time."""

    def __init__(
        self,
        uri: str | None = None,
        *,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        driver: Driver | None = None,
    ) -> None:
        self._connection = repository.connect(repository.Target.of(uri, username, password, database, driver))

    def migrate(self, *, dry_run: bool = False) -> list[str]:
        """Apply the migrations that are pending, and return their names."""
        available = migrations.available()
        if dry_run:
            return [migration.name for migration in migrations.pending(self._connection, available)]
        return migrations.migrate(self._connection, available)
