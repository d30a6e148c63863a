"""Ctrl-C or a timeout's signal, wherever it lands, gives nobody a wrong answer and leaves no write half done."""

import io
import itertools
import random
import signal
import sys
import time

import pytest
from neo4j import GraphDatabase
from waiting import PATIENCE

from graphmem import Database, Memory

POINTS = 12
ACME = ("ORG", "Acme")
CALLS = {
    "store": lambda m, n: m.store(f"Note {n}", id=f"n{n}", entities=[("PERSON", f"Stored {n}")]),
    "store_many": lambda m, n: m.store_many([{"text": f"Row {n}", "entities": [("PERSON", f"Many {n}")]}] * 2),
    "store_messages": lambda m, n: m.store_messages([{"role": "user", "content": f"Turn {n}"}], speaker="Alice"),
    "store_document": lambda m, n: m.store_document(f"Draft {n}", id="doc", title="Plan", replace=True),
    "add_entity": lambda m, n: m.add_entity("ORG", f"Firm {n}", aliases=[f"F{n}"]),
    "relate": lambda m, n: m.relate(("PERSON", f"Holder {n}"), "holds", ("ROLE", "Chair")),
    "unrelate": lambda m, n: m.unrelate(("PERSON", "Alice"), "knows", ("PERSON", "Cy")),
    "set_attribute": lambda m, n: m.set_attribute(ACME, "size", n),
    "add_facts": lambda m, n: m.add_facts([{"type": "ORG", "name": f"Listed {n}"}], snapshot="list"),
    "forget": lambda m, n: m.forget(memory=m.store(f"Passing {n}", entities=[("ORG", f"Gone {n}")])),
    "recall": lambda m, n: m.recall("Alice secret"),
    "get_memory": lambda m, n: m.get_memory("secret"),
    "get_memories": lambda m, n: m.get_memories(limit=2),
    "get_entities": lambda m, n: m.get_entities(limit=2),
    "get_entity": lambda m, n: m.get_entity(ACME),
    "history": lambda m, n: m.history(ACME),
    "neighbors": lambda m, n: m.neighbors(ACME, depth=2),
    "overview": lambda m, n: m.overview(limit=3),
    "stats": lambda m, n: m.stats(),
    "export": lambda m, n: Database().export(io.BytesIO(), m.user_id),
}


class Interrupt(BaseException):
    pass


def interrupted(call, point):
    """Raise at the `point`th place where Python could run a signal handler. Returns how many places were passed."""
    passed = 0

    def count(frame, event, argument):
        nonlocal passed
        if event in ("call", "c_return"):
            passed += 1
            if passed == point:
                raise Interrupt

    sys.setprofile(count)
    try:
        call()
    except Interrupt:
        pass
    finally:
        sys.setprofile(None)
    return passed


@pytest.fixture
def pair(user):
    alice, bob = (Memory(user_id=user + name, extractor=None) for name in ("alice", "bob"))
    alice.store("Alice's secret", id="secret", entities=[ACME])
    alice.relate(("PERSON", "Alice"), "knows", ("PERSON", "Cy"))
    bob.store("Bob's own", id="secret")
    return alice, bob


# An interrupt that lands in a generator's clean-up or in a finaliser is reported by Python, and not raised.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", CALLS)
def test_an_interrupt_anywhere_in_a_call_harms_no_other(pair, raw_driver, name):
    (alice, bob), numbers = pair, itertools.count()

    def call():
        CALLS[name](alice, next(numbers))

    call()
    places = interrupted(call, None)
    for point in random.Random(name).choices(range(1, places + 1), k=POINTS):
        interrupted(call, point)
        assert bob.get_memory("secret").text == "Bob's own"
    call()
    # `check` finds a write that is half done, and a fresh index finds a copy that has missed one.
    assert Database().check(alice.user_id) == []
    afresh = Memory(user_id=alice.user_id, driver=raw_driver, extractor=None)
    assert alice.recall("note row turn draft", limit=99) == afresh.recall("note row turn draft", limit=99)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timer signals")
@pytest.mark.parametrize("error", [Interrupt, TimeoutError])
def test_a_signal_during_one_users_read_reaches_the_caller_and_the_next_reader_gets_their_own(pair, error, monkeypatch):
    (alice, bob), chance = pair, random.Random(1)

    def handler(*_):
        raise error

    # Python drops an exception that is raised inside a finaliser, so that signal is sent again.
    dropped = []
    monkeypatch.setattr(sys, "unraisablehook", dropped.append)
    before = signal.signal(signal.SIGALRM, handler)
    try:
        for _ in range(60):
            deadline = time.monotonic() + PATIENCE
            with pytest.raises(error):
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0001, 0.004))
                while time.monotonic() < deadline:
                    alice.get_memory("secret")
                    if dropped:
                        dropped.clear()
                        signal.setitimer(signal.ITIMER_REAL, 0.001)
            assert bob.get_memory("secret").text == "Bob's own"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def test_a_callers_driver_that_is_one_answer_behind_gives_no_wrong_answer(pair, neo4j, monkeypatch):
    with GraphDatabase.driver(neo4j.uri, auth=(neo4j.username, neo4j.password), telemetry_disabled=True) as driver:
        alice, bob = (Memory(user_id=one.user_id, driver=driver) for one in pair)
        bob.get_memory("secret")
        (socket,) = (one for pool in driver._pool.connections.values() for one in pool)
        run, sent = socket.run, []
        monkeypatch.setattr(socket, "run", lambda *given, **named: (sent.append((given, named)), run(*given, **named)))
        alice.get_memory("secret")
        # Alice's query again, with its answer left unread, as an interrupt of the caller's own query would leave it.
        run(*sent[-1][0], **sent[-1][1])
        socket.pull()
        socket.send_all()
        socket.responses.clear()
        assert bob.get_memory("secret").text == "Bob's own"
