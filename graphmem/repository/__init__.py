"""The only code that talks to Neo4j. It runs the files in `cypher/`, with every value as a parameter."""

import atexit
import threading

from neo4j import Driver

from graphmem.repository import migrations
from graphmem.repository.connection import Connection, Target

__all__ = ["Driver", "Target", "connect", "ready"]

_connections: dict[Target, Connection] = {}
_lock = threading.Lock()


def connect(target: Target) -> Connection:
    """The process's connection to a database. It is opened by its first query."""
    if target not in _connections:
        with _lock:
            _connections.setdefault(target, Connection(target))
    return _connections[target]


def ready(connection: Connection) -> Connection:
    """The connection, once its schema is current. Only the local database migrates itself."""
    if not connection.ready:
        if connection.target.home:
            migrations.migrate(connection, migrations.available())
        else:
            migrations.require_current(connection, migrations.available())
        connection.ready = True
    return connection


@atexit.register
def _close_all() -> None:
    for connection in _connections.values():
        connection.close()
