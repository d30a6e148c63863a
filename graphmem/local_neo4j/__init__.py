"""A private Neo4j server, fetched and run for those who have none."""

from graphmem.local_neo4j.local import Address, LocalServer, Status

__all__ = ["Address", "LocalServer", "Status"]
