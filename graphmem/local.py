"""What graphmem keeps on this computer: the local Neo4j, and the downloads."""

import zipfile

from graphmem import embedding, reranking, settings
from graphmem.database import Database
from graphmem.errors import UnavailableError
from graphmem.local_neo4j import LocalServer, jars
from graphmem.models import DatabaseStatus

__all__ = ["down", "fetch", "up"]

_CYTOSCAPE = "3.33.1"
_CYTOSCAPE_JAR = jars.Jar.of(
    f"org.webjars.npm:cytoscape:{_CYTOSCAPE} 1454324 62ca1549b677163bd154184ac3b2d9686b082708d1c3364ca969e18869e107e5"
)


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
    """Download the configured models, the dashboard's script and, with `server`, Neo4j and Java, for use offline."""
    cytoscape()
    if server:
        LocalServer().fetch()
    if isinstance(embedder := embedding.chosen(None), embedding.LocalEmbedder):
        embedder.fetch()
    if reranker := reranking.chosen(None):
        embedding.loaded(reranker)


def cytoscape() -> bytes:
    """Cytoscape.js, which draws the dashboard's graph. It has no package on PyPI, so it comes from its WebJar."""
    [path] = jars.fetch([_CYTOSCAPE_JAR], settings.cache() / "cytoscape", "Cytoscape.js")
    with zipfile.ZipFile(path) as jar:
        return jar.read(f"META-INF/resources/webjars/cytoscape/{_CYTOSCAPE}/dist/cytoscape.esm.min.mjs")
