"""The operator's side of a database, above spaces and scopes."""

from pathlib import Path
from typing import Any

from neo4j import Driver

from graphmem import repository
from graphmem.errors import MigrationError
from graphmem.operations import browser
from graphmem.operations.results import BrowserLogin, DatabaseStatus
from graphmem.repository import migrations
from graphmem.server import LocalServer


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
            return [migration.name for migration in migrations.pending(self._connection.read, available)]
        return migrations.migrate(self._connection, available)

    def status(self) -> DatabaseStatus:
        """Which server this is, and whether its schema is current. A stopped local server is left stopped."""
        target = self._connection.target
        found: dict[str, Any] = {"running": True, "uri": target.uri}
        if target.home:
            local = LocalServer(Path(target.home)).status()
            if local.address is None:
                return DatabaseStatus(running=False, home=target.home)
            found |= {"uri": local.address.uri, "home": target.home, "pid": local.pid}
        found["version"], found["edition"] = migrations.server_version(self._connection)
        try:
            return DatabaseStatus(**found, pending=self.migrate(dry_run=True))
        except MigrationError as error:
            return DatabaseStatus(**found, problem=str(error))

    def browser(self) -> BrowserLogin:
        """Where Neo4j Browser is for this database, and how to log in."""
        target = self._connection.target
        return browser.local(LocalServer(Path(target.home)).up()) if target.home else browser.remote(target)
