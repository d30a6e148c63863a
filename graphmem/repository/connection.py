"""Reaching Neo4j: shared drivers, retries, and its errors as graphmem's."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from graphmem import settings
from graphmem.errors import DatabaseError, InvalidInputError, UnavailableError
from graphmem.local_neo4j import LocalServer

_T = TypeVar("_T")
Rows = list[neo4j.Record]
Sent = Callable[[], None]
"""Called once Neo4j has a query, and there is nothing to do but wait."""


class Run(Protocol):
    """Runs a query with parameters, alone or inside some transaction."""

    def __call__(self, query: str, parameters: Mapping[str, Any], sent: Sent | None = None, /) -> Rows: ...


_CONNECT_SECONDS = 5.0
_UNREACHABLE = (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.DatabaseUnavailable)
# Neo4j is read-committed, so a query can meet something that another has just deleted.
_RACES = (
    "Neo.ClientError.Statement.EntityNotFound",
    "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists",
)


class Target(NamedTuple):
    """Which database to use. With no `uri` or `driver`, it is the local server in `home`."""

    uri: str | None
    auth: tuple[str, str] | None
    database: str | None
    driver: neo4j.Driver | None
    home: str | None

    @classmethod
    def of(
        cls,
        uri: str | None,
        username: str | None,
        password: str | None,
        database: str | None,
        driver: neo4j.Driver | None,
    ) -> "Target":
        database = database or settings.text("NEO4J_DATABASE")
        if driver is not None:
            if uri or not isinstance(driver, neo4j.Driver):
                raise InvalidInputError("driver must be a synchronous neo4j.Driver, given instead of a URI")
            return cls(None, None, database, driver, None)
        if uri := uri or settings.text("NEO4J_URI"):
            if not isinstance(uri, str) or "@" in uri:
                raise InvalidInputError("the URI must be text such as bolt://localhost:7687, with no password")
            password = password or os.environ.get("NEO4J_PASSWORD")
            username = username or settings.text("NEO4J_USERNAME") or "neo4j"
            return cls(uri, (username, password) if password else None, database, None, None)
        if not settings.flag("GRAPHMEM_LOCAL", True):
            raise UnavailableError("GRAPHMEM_LOCAL is false and there is no database to use: set NEO4J_URI")
        return cls(None, None, "neo4j", None, str(settings.home()))

    def __repr__(self) -> str:
        return self.uri or ("the given driver" if self.driver else "the local server")


class Connection:
    """One database, shared by every handle in the process."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.ready = False
        """Whether its schema has been found to be current."""
        self._lock = threading.Lock()
        self._driver = target.driver
        self._uri = target.uri
        self._pid = os.getpid()
        self._session: dict[str, Any] | None = None
        self._patience = settings.number("GRAPHMEM_RETRY_SECONDS", 30)

    def read(self, query: str, parameters: Mapping[str, Any], sent: Sent | None = None) -> Rows:
        return self._alone(query, parameters, sent, neo4j.READ_ACCESS)

    def write(self, query: str, parameters: Mapping[str, Any], sent: Sent | None = None) -> Rows:
        """Run a query that is safe to repeat, in a transaction of its own."""
        return self._alone(query, parameters, sent, neo4j.WRITE_ACCESS)

    def _alone(self, query: str, parameters: Mapping[str, Any], sent: Sent | None, mode: str) -> Rows:
        def attempt() -> Rows:
            with self._open(mode) as session:
                return _run(session, query, parameters, sent)

        return self._retrying(attempt)

    def transact(self, work: Callable[[Run], _T]) -> _T:
        """Run `work` in a transaction. It is run again after a passing fault, even one during the commit."""

        def attempt() -> _T:
            with self._open(neo4j.WRITE_ACCESS) as session, session.begin_transaction() as transaction:
                return work(partial(_run, transaction))

        return self._retrying(attempt)

    @contextmanager
    def holding(self, query: str, parameters: Mapping[str, Any]) -> Iterator[neo4j.Transaction]:
        """Keep the locks that `query` takes until the block ends or the process dies. Nothing is committed."""
        self.read("RETURN 1", {})
        try:
            with self._open(neo4j.WRITE_ACCESS) as session, session.begin_transaction() as transaction:
                transaction.run(query, p=parameters).consume()
                yield transaction
                transaction.rollback()
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explained(error) from error

    def close(self) -> None:
        with self._lock:
            if self._driver and not self.target.driver and self._pid == os.getpid():
                self._driver.close()
                self._driver = None

    def _retrying(self, attempt: Callable[[], _T]) -> _T:
        deadline, pause = time.monotonic() + self._patience, 0.005
        while True:
            try:
                return attempt()
            except (exceptions.Neo4jError, exceptions.DriverError) as error:
                unreachable = isinstance(error, _UNREACHABLE)
                passing = unreachable or error.is_retryable() or getattr(error, "code", None) in _RACES
                # A server that has never answered is most likely a wrong address, so that fails at once.
                if not passing or time.monotonic() > deadline or (unreachable and self._session is None):
                    raise self._explained(error) from error
                if unreachable and self.target.home:
                    self._connect()
            time.sleep(pause)
            pause = min(pause * 2, 0.5)

    def _open(self, mode: str) -> neo4j.Session:
        if self._pid != os.getpid():
            self._leave_parent()
        driver = self._driver or self._connect()
        options = self._session or self._introduce(driver)
        return driver.session(default_access_mode=mode, **options)

    def _introduce(self, driver: neo4j.Driver) -> dict[str, Any]:
        """Learn the database's name, which saves a round trip on every later query."""
        options: dict[str, Any] = {"notifications_min_severity": "OFF", "database": self.target.database}
        with driver.session(**options) as session:
            options["database"] = session.run("RETURN 1").consume().database
        if not isinstance(driver, neo4j.BoltDriver):
            # In a cluster, bookmarks make a member wait until it has this process's own writes.
            options["bookmark_manager"] = driver.execute_query_bookmark_manager
        self._session = options
        return options

    def _connect(self) -> neo4j.Driver:
        """Make the driver, first starting the local server if that is the target and it is not running."""
        with self._lock:
            uri, auth = self._uri, self.target.auth
            if self.target.home:
                address = LocalServer(Path(self.target.home)).up()
                uri, auth = address.uri, (address.username, address.password)
            if self._driver is None or uri != self._uri:
                if self._driver:
                    self._driver.close()
                self._driver, self._uri = _driver(str(uri), auth), uri
            return self._driver

    def _leave_parent(self) -> None:
        # A forked child shares its parent's sockets, and closing the driver would say goodbye on them.
        if not self.target.driver:
            _inherited.append(self._driver)
            self._lock, self._driver, self._session = threading.Lock(), None, None
        self._pid = os.getpid()

    def _explained(self, error: Exception) -> DatabaseError:
        where = repr(self.target)
        if isinstance(error, exceptions.AuthError):
            return DatabaseError(f"Neo4j at {where} refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD")
        cause = str(getattr(error, "message", None) or error).strip().splitlines()[0]
        if isinstance(error, _UNREACHABLE):
            return UnavailableError(
                f"cannot reach Neo4j at {where}: check that it is running and that the URI is right ({cause})"
            )
        return DatabaseError(f"Neo4j at {where} failed: {cause}")


_inherited: list[neo4j.Driver | None] = []


def _run(
    runner: neo4j.Session | neo4j.Transaction, query: str, parameters: Mapping[str, Any], sent: Sent | None = None
) -> Rows:
    result = runner.run(query, p=parameters)
    if sent:
        sent()
    return list(result)


def _driver(uri: str, auth: tuple[str, str] | None) -> neo4j.Driver:
    try:
        if not urlsplit(uri).hostname:
            raise ValueError("it has no host")
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            telemetry_disabled=True,
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            max_connection_pool_size=500,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise InvalidInputError(f"{uri!r} is not a Neo4j URI such as bolt://localhost:7687: {error}") from None
