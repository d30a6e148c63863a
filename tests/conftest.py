"""A real Neo4j for the tests, which is never the one that holds the user's data.

GRAPHMEM_TEST_HOME=DIR keeps a server in DIR between runs. GRAPHMEM_TEST_SCHEME=neo4j connects with routing.
"""

import dataclasses
import os
import secrets
import subprocess
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hypothesis
import pytest
from neo4j import Driver, GraphDatabase

import graphmem
from graphmem import settings
from graphmem.local_neo4j import Address, LocalServer, versions

hypothesis.settings.register_profile("graphmem", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("graphmem")

# These choose what is downloaded and run, and cannot lead to anyone's data.
KEPT = {
    "GRAPHMEM_CACHE",
    "GRAPHMEM_CONDA_CHANNEL",
    "GRAPHMEM_JAVA",
    "GRAPHMEM_MAVEN_URL",
    "GRAPHMEM_NEO4J_VERSION",
}


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[pytest.MonkeyPatch]:
    """Hides the user's settings from every test, and from the commands that tests run."""
    with pytest.MonkeyPatch.context() as patch:
        for name in set(os.environ) - KEPT:
            if name.startswith(("GRAPHMEM_", "NEO4J_")) and not name.startswith("GRAPHMEM_TEST_"):
                patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("GRAPHMEM_HOME", str(home))
        # Set once for the whole run, or the service could keep a token for longer than a test waits to revoke it.
        patch.setattr(graphmem.Token, "TRUSTED_SECONDS", 0.2)
        yield patch
        LocalServer(home).down()


@pytest.fixture(scope="session")
def neo4j(environment: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Address]:
    """A migrated server, which the NEO4J_* variables name from then on."""
    with _server(tmp_path_factory) as address:
        scheme = settings.text("GRAPHMEM_TEST_SCHEME") or "bolt"
        address = dataclasses.replace(address, uri=address.uri.replace("bolt", scheme, 1))
        environment.setenv("NEO4J_URI", address.uri)
        environment.setenv("NEO4J_USERNAME", address.username)
        environment.setenv("NEO4J_PASSWORD", address.password)
        graphmem.Database().migrate()
        yield address


@pytest.fixture
def user(neo4j: Address) -> str:
    """A user id that no other test has, and so an empty space."""
    return f"user-{uuid.uuid4().hex}"


@pytest.fixture
def memory(user: str) -> "Iterator[graphmem.Memory]":
    with graphmem.Memory(user_id=user) as handle:
        yield handle


@pytest.fixture(scope="session")
def raw_driver(neo4j: Address) -> Iterator[Driver]:
    with GraphDatabase.driver(
        neo4j.uri,
        auth=(neo4j.username, neo4j.password),
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    ) as driver:
        yield driver


@pytest.fixture
def elsewhere(user: str, raw_driver: Driver) -> "graphmem.Memory":
    """The same space through another connection, which shares no search index, as in another process."""
    return graphmem.Memory(user_id=user, driver=raw_driver)


@pytest.fixture(scope="session")
def cypher(raw_driver: Driver) -> Callable[..., list[dict[str, Any]]]:
    """Runs a query behind graphmem's back: `cypher("RETURN $x AS x", x=1)` is `[{"x": 1}]`."""

    def run(query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        with raw_driver.session(database="neo4j") as session:
            return session.run(query, parameters).data()

    return run


@pytest.fixture(scope="session")
def service(neo4j: Address, environment: pytest.MonkeyPatch) -> Iterator[str]:
    """The address of the service, running in this process."""
    from graphmem.service import create_app, web_server

    # A busy machine can take longer to answer than a health check allows.
    environment.setattr("graphmem.service.application._HEALTH_SECONDS", 120)
    with web_server.in_background(create_app()) as url:
        yield url


@contextmanager
def _server(folders: pytest.TempPathFactory) -> Iterator[Address]:
    if kept := settings.text("GRAPHMEM_TEST_HOME"):
        yield LocalServer(Path(kept)).up()
    elif _docker_answers():
        with _container() as address:
            yield address
    else:
        server = LocalServer(folders.mktemp("server"))
        try:
            yield server.up()
        finally:
            server.down()


def _docker_answers() -> bool:
    # Docker's Python client leaks a socket when no engine answers, and that warning would fail a test.
    try:
        answer = subprocess.run(["docker", "info", "--format", "{{.OSType}}"], capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.stdout.strip() == b"linux"


@contextmanager
def _container() -> Iterator[Address]:
    from testcontainers.community.neo4j import Neo4jContainer
    from testcontainers.core.config import testcontainers_config

    from graphmem.local_neo4j.configuration import NO_REPORTING

    release = versions.release(settings.text("GRAPHMEM_NEO4J_VERSION") or versions.DEFAULT)
    password = secrets.token_hex(16)
    container = Neo4jContainer(f"neo4j:{release.version}-community", username="neo4j", password=password)
    for key, value in {**NO_REPORTING, **release.settings}.items():
        container.with_env("NEO4J_" + key.replace("_", "__").replace(".", "_"), value)
    # `with_bind_ports` cannot name an interface, and the reaper's own port would be open on all of them.
    container.ports = {f"{port}/tcp": ("127.0.0.1", None) for port in (7687, 7474)}
    testcontainers_config.ryuk_disabled = True
    with container:
        browser = f"http://{container.get_container_host_ip()}:{container.get_exposed_port(7474)}/browser/"
        yield Address(container.get_connection_url(), "neo4j", password, browser)
