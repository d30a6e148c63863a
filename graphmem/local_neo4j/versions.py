"""The versions of Neo4j that can be fetched, and how they differ."""

from typing import NamedTuple

from graphmem.errors import InvalidInputError


class Release(NamedTuple):
    version: str
    main_class: str
    # Best first. The first is the one that is fetched when none is installed.
    java: tuple[int, ...]
    settings: dict[str, str]


DEFAULT = "5.26.30"

# Oldest first. Each has a list of jars beside this file, written by benchmarks/pin_server.py.
RELEASES = (
    Release("5.26.30", "org.neo4j.server.CommunityEntryPoint", (21, 17), {}),
    Release(
        "2026.08.1",
        "org.neo4j.server.Neo4jCommunity",
        (21, 25),
        {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"},
    ),
)


def release(version: str) -> Release:
    """The release with this version, which may leave out its last part: "5.26" is "5.26.30"."""
    for known in RELEASES:
        if version in (known.version, known.version.rpartition(".")[0]):
            return known
    choices = " or ".join(known.version for known in RELEASES)
    raise InvalidInputError(f"the local server cannot run Neo4j {version!r}; set GRAPHMEM_NEO4J_VERSION to {choices}")


def is_older(version: str, other: str) -> bool:
    return [int(part) for part in version.split(".")] < [int(part) for part in other.split(".")]
