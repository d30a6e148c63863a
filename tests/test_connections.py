"""When a connection is made, how it recovers, and when it is let go."""

import gc
import logging
import socket
import threading
import time
import weakref
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
from neo4j import GraphDatabase
from waiting import wait_until

from graphmem import AsyncMemory, Database, DatabaseError, Memory, UnavailableError
from graphmem.repository import connection, migrations


@pytest.fixture
def proxy(neo4j):
    """A proxy in front of the server, and a function that makes its open connections go silent."""
    address, silent, sockets = urlsplit(neo4j.uri), set(), []

    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in silent:
                    sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection((address.hostname, address.port))
                sockets.extend(map(stack.enter_context, pair))
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=relay, args=ends, daemon=True).start()

    with ExitStack() as stack, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}", lambda: silent.update(sockets)


def test_a_connection_that_a_proxy_dropped_is_replaced(proxy, user, monkeypatch, caplog):
    monkeypatch.setattr(connection, "_IDLE_SECONDS", 0.05, raising=False)
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.5)
    uri, drop = proxy
    memory = Memory(uri, user_id=user)

    def written():
        # The first contact is not retried, and a busy machine can miss the short time limit.
        with suppress(UnavailableError):
            return memory.add_entity("ORG", "Acme")

    wait_until(written)
    drop()
    time.sleep(0.1)
    with caplog.at_level(logging.INFO, "graphmem"):
        assert memory.get_entity("Acme").name == "Acme"
    assert "retrying" in caplog.text
    memory._handle.connection.close()


def test_making_a_handle_reaches_nothing_and_entering_one_does():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        memory = Memory(uri).view(as_of="2020")
        assert memory.tools() and AsyncMemory(uri).view(as_of="2020").tools() and Database(uri)
        with pytest.raises(UnavailableError, match="cannot reach"), memory:
            pass


def test_a_callers_driver_is_not_kept_once_they_drop_it(neo4j, user):
    with GraphDatabase.driver(neo4j.uri, auth=(neo4j.username, neo4j.password), telemetry_disabled=True) as driver:
        Memory(user_id=user, driver=driver).add_entity("ORG", "Acme")
        index = weakref.ref(Memory(user_id=user, driver=driver)._handle.cached_index())
        gc.collect()
        assert Memory(user_id=user, driver=driver)._handle.cached_index() is index()
    held = weakref.ref(driver)
    del driver
    gc.collect()
    assert held() is None
    for number in range(50):
        Memory(user_id=user, project=str(number))._handle.cached_index()
    assert index() is None


@pytest.mark.parametrize(
    ("version", "refused"),
    [("5.20.0", 1), ("5.26.2", 1), ("2025.01.0", 1), ("5.26.4", 0), ("5.27-aura", 0), ("2025.03.0", 0)],
)
def test_a_server_that_stores_relations_under_the_wrong_type_is_refused(memory, monkeypatch, version, refused):
    monkeypatch.setattr(migrations, "server_version", lambda _: (version, "community"))
    monkeypatch.setattr(memory._handle.connection, "ready", False)
    if refused:
        with pytest.raises(DatabaseError, match=f"Neo4j {version} .*upgrade it"):
            memory.relate(("PERSON", "Ana"), "knows", ("PERSON", "Bo"))
    else:
        assert memory.relate(("PERSON", "Ana"), "knows", ("PERSON", "Bo")).source == "Ana"
