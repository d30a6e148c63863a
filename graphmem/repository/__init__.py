"""The only code that talks to Neo4j. It runs the files in `cypher/`, with every value as a parameter."""

import atexit
import weakref

from neo4j import Driver

from graphmem import forks
from graphmem.repository import migrations
from graphmem.repository.connection import Connection, Target

__all__ = ["Driver", "Target", "connect", "ready"]

_connections: dict[tuple[Target, int], Connection] = {}


def connect(target: Target) -> Connection:
    """The process's connection to a database. It is opened by its first query.

    One that uses a caller's driver lasts only while the caller, or a `Target`, still refers to that driver.
    """
    key = target._replace(driver=None), id(target.driver)
    if key not in _connections:
        if target.driver:
            weakref.finalize(target.driver, _release, key)
            target = target._replace(driver=weakref.proxy(target.driver))
        _connections.setdefault(key, Connection(target))
    return _connections[key]


def ready(connection: Connection) -> Connection:
    """The connection, once its schema is current. Only the local database migrates itself."""
    if not connection.ready:
        if connection.target.home:
            migrations.migrate(connection, migrations.available())
        else:
            migrations.require_current(connection, migrations.available())
        connection.ready = True
    return connection


def _release(key: tuple[Target, int]) -> None:
    if connection := _connections.pop(key, None):
        connection.released = True


@atexit.register
def _close_all() -> None:
    for connection in list(_connections.values()):
        connection.close()


@forks.in_child
def _leave_parent() -> None:
    for connection in list(_connections.values()):
        connection.leave_parent()
