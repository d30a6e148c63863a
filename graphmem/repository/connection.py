"""Reaching Neo4j: shared drivers, retries, and its errors as graphmem's."""

import logging
import os
import threading
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from graphmem import settings
from graphmem.errors import DatabaseError, GraphmemError, InvalidInputError, UnavailableError
from graphmem.local_neo4j import LocalServer
from graphmem.repository import receipts
from graphmem.repository.interrupts import sheltered

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
Rows = list[tuple[Any, ...]]
Stream = Callable[[str, Mapping[str, Any]], Iterator[Any]]
Run = Callable[[str, Mapping[str, Any]], Rows]
"""Runs a query with parameters, alone or inside some transaction."""

_CONNECT_SECONDS = 5.0
_IDLE_SECONDS = 1.0
"""A connection that has been idle for longer is tested before use, as proxies drop them without a word."""
_STREAMED_ROWS = 1000
_UNREACHABLE = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.DatabaseUnavailable,
    exceptions.ConnectionAcquisitionTimeoutError,
)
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
        self.released = False
        """Whether the caller's driver is gone, so that nothing will use this again."""
        self._lock = threading.Lock()
        self._driver = target.driver
        self._uri = target.uri
        self._inherited: list[neo4j.Driver] = []
        self._session: dict[str, Any] | None = None
        self._retry_seconds = settings.number("GRAPHMEM_RETRY_SECONDS", 30)

    def read(self, query: str, parameters: Mapping[str, Any]) -> Rows:
        return self._retrying(neo4j.READ_ACCESS, lambda session, check: _run(session, check, query, parameters))

    def write(self, query: str, parameters: Mapping[str, Any]) -> Rows:
        """Run a query that is safe to repeat, in a transaction of its own."""
        return self._retrying(neo4j.WRITE_ACCESS, lambda session, check: _run(session, check, query, parameters))

    def transact(self, work: Callable[[Run], _T]) -> _T:
        """Run `work` in a transaction. It is run again after a transient fault, even one during the commit."""

        def attempt(session: neo4j.Session, check: Callable[[], None]) -> _T:
            transaction = session.begin_transaction()
            result = work(partial(_run, transaction, check))
            check()
            transaction.commit()
            return result

        return self._retrying(neo4j.WRITE_ACCESS, attempt)

    @contextmanager
    def holding(self, query: str, parameters: Mapping[str, Any]) -> Iterator[Stream]:
        """Keep the locks that `query` takes until the block ends or the process dies. Nothing is committed.

        It gives a function that streams the rows of a further query in the same transaction.
        """
        opened: list[neo4j.Session] = []

        def begin(check: Callable[[], None]) -> neo4j.Transaction:
            session = self._open(neo4j.WRITE_ACCESS)
            opened.append(session)
            try:
                transaction = session.begin_transaction()
                _run(transaction, check, query, parameters)
                check()
            except BaseException:
                _drop(session)
                raise
            return transaction

        def stream(query: str, parameters: Mapping[str, Any]) -> Iterator[Any]:
            rows = sheltered(lambda _: receipts.rows(transaction, query, parameters))
            while chunk := sheltered(lambda _: list(islice(rows, _STREAMED_ROWS))):
                yield from chunk

        self.read("RETURN 1", {})
        try:
            transaction = sheltered(begin)
            yield stream
            sheltered(lambda _: opened[0].close())
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explained(error) from error
        finally:
            for session in opened:
                _drop(session)

    def close(self) -> None:
        with self._lock:
            if self._driver and not self.target.driver:
                self._driver.close()
                self._driver = None

    def leave_parent(self) -> None:
        """Stop using the sockets that a fork inherited. Closing them would also end the parent's connections."""
        self._lock = threading.Lock()
        if self._driver and (self._session or not self.target.driver):
            self._inherited.append(self._driver)
            self._driver = None

    def _retrying(self, mode: str, attempt: Callable[[neo4j.Session, Callable[[], None]], _T]) -> _T:
        def until_done(check: Callable[[], None]) -> _T:
            deadline, pause = None, 0.005
            while True:
                try:
                    with _closing(self._open(mode)) as session:
                        return attempt(session, check)
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    # Counted from the first failure, since that may itself have taken long to show.
                    deadline = deadline or time.monotonic() + self._retry_seconds
                    if not self._is_transient(error) or time.monotonic() >= deadline:
                        raise self._explained(error) from error
                    check()
                    _log.info("retrying after %s from %r", type(error).__name__, self.target)
                    if isinstance(error, _UNREACHABLE) and self.target.home:
                        self._connect()
                time.sleep(pause)
                pause = min(pause * 2, 0.5)

        # Fetching and starting the local server happens here, where Ctrl-C can stop it.
        self._current_driver()
        return sheltered(until_done)

    def _is_transient(self, error: exceptions.Neo4jError | exceptions.DriverError) -> bool:
        if isinstance(error, _UNREACHABLE):
            # A remote server that has never answered is most likely a wrong address, so that fails at once.
            return bool(self._session or self.target.home)
        return error.is_retryable() or getattr(error, "code", None) in _RACES

    def _current_driver(self) -> neo4j.Driver:
        if self._inherited and self.target.driver:
            raise DatabaseError("a driver cannot be shared with a forked process: make one after the fork")
        return self._driver or self._connect()

    def _open(self, mode: str) -> neo4j.Session:
        driver = self._current_driver()
        options = self._session or self._session_options(driver)
        return driver.session(default_access_mode=mode, **options)

    def _session_options(self, driver: neo4j.Driver) -> dict[str, Any]:
        """Learn the database's name, which saves a round trip on every later query."""
        options: dict[str, Any] = {"notifications_min_severity": "OFF", "database": self.target.database}
        with _closing(driver.session(**options)) as session:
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

    def _explained(self, error: Exception) -> DatabaseError:
        where = repr(self.target)
        if isinstance(error, exceptions.AuthError):
            return DatabaseError(f"Neo4j at {where} refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD")
        cause = str(getattr(error, "message", None) or error).strip().partition("\n")[0]
        if isinstance(error, _UNREACHABLE):
            return UnavailableError(
                f"cannot reach Neo4j at {where}: check that it is running and that the URI is right ({cause})"
            )
        return DatabaseError(f"Neo4j at {where} failed: {cause}")


@contextmanager
def _closing(session: neo4j.Session) -> Iterator[neo4j.Session]:
    """Return the session's connection to the pool only if no answer can be left unread on it."""
    try:
        yield session
    except (GraphmemError, exceptions.Neo4jError):
        raise
    except BaseException:
        _drop(session)
        raise
    finally:
        session.close()


def _drop(session: neo4j.Session) -> None:
    """Close the session's socket, if it still has one. Neo4j then rolls its transaction back."""
    # The driver does this for a cancelled task, and has no other way to ask for it.
    session.__exit__(CancelledError, CancelledError(), None)  # type: ignore[no-untyped-call]


def _run(
    runner: neo4j.Session | neo4j.Transaction,
    check: Callable[[], None],
    query: str,
    parameters: Mapping[str, Any],
) -> Rows:
    check()
    return list(receipts.rows(runner, query, parameters))


def _driver(uri: str, auth: tuple[str, str] | None) -> neo4j.Driver:
    try:
        if not urlsplit(uri).hostname:
            raise ValueError("it has no host")
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            telemetry_disabled=True,
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=_CONNECT_SECONDS + 1,
            liveness_check_timeout=_IDLE_SECONDS,
            max_connection_pool_size=500,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise InvalidInputError(f"{uri!r} is not a Neo4j URI such as bolt://localhost:7687: {error}") from None
