"""What graphmem keeps on this computer: the local Neo4j, and the downloads."""

from graphmem import embedding, settings
from graphmem.database import Database
from graphmem.errors import UnavailableError
from graphmem.local_neo4j import LocalServer
from graphmem.models import DatabaseStatus

__all__ = ["down", "fetch", "up"]


def up() -> DatabaseStatus:
    """Start and migrate the local server, fetching it first if need be, even if NEO4J_URI names another."""
    if not settings.flag("GRAPHMEM_LOCAL", True):
        raise UnavailableError("GRAPHMEM_LOCAL is false, which forbids the local server")
    server = LocalServer()
    address = server.up()
    database = Database(address.uri, username=address.username, password=address.password, database="neo4j")
    database.migrate()
    return database.status().model_copy(update={"home": str(server.home), "pid": server.status().pid})


def down() -> bool:
    """Stop the local server, and return whether it was running. Its data stays."""
    return LocalServer().down()


def fetch(*, server: bool = True) -> None:
    """Download the configured models and, with `server`, Neo4j and Java, for use offline."""
    if server:
        LocalServer().fetch()
    if isinstance(embedder := embedding.configured(), embedding.LocalEmbedder):
        embedder.fetch()
