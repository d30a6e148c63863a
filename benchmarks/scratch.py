"""A server for a benchmark to fill, which is never the one that holds the user's data."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphmem import Database
from graphmem.local_neo4j import Address, LocalServer


@contextmanager
def scratch_database(home: Path | None = None, *, migrated: bool = True) -> Iterator[Address]:
    """Start a server, in a temporary folder unless `home` is given, and point the NEO4J_* variables at it."""
    with tempfile.TemporaryDirectory() as folder:
        server = LocalServer(home or Path(folder))
        try:
            address = server.up()
            os.environ.pop("NEO4J_DATABASE", None)
            os.environ.update(NEO4J_URI=address.uri, NEO4J_USERNAME=address.username, NEO4J_PASSWORD=address.password)
            if migrated:
                Database().migrate()
            yield address
        finally:
            if home is None:
                server.down()
