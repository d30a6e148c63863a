"""Four processes of four threads write and read, under interrupts, forks and server kills.

    python benchmarks/soak.py [--seconds 300] [--kill-every 45] [--seed 0]

Each thread has a space of its own, and a scope of its own in a space that all share. It remembers what each of its
ids should hold, and compares every answer with that. It fails on a wrong answer, a lost write or a call that hangs.
Needs fork and timer signals, so it does not run on Windows.
"""

import argparse
import faulthandler
import logging
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from multiprocessing.synchronize import Barrier
from pathlib import Path

import psutil

from graphmem import Database, Memory, NotFoundError
from graphmem.local_neo4j import LocalServer

PROCESSES, THREADS, IDS = 4, 4, 8
HANG_SECONDS = 150
"""A call may have to wait for the server to start again."""


class Interrupt(BaseException):
    """Raised by a signal handler, as Ctrl-C is."""


class Client:
    """One thread's handle on one space, and what it has been told is stored there."""

    def __init__(self, name: str, user: str, seed: int) -> None:
        self.name, self.chance = name, random.Random(f"{seed} {name} {user}")
        self.memory = Memory(user_id=user, scopes=[name], extractor=None)
        self.ids = [f"{name}-{number}" for number in range(IDS)]
        self.texts: dict[str, str | None] = dict.fromkeys(self.ids)
        self.written = 0

    def step(self, guarded: Callable[[Callable[[], object]], bool]) -> str:
        """Make one call through `guarded`, which says whether it ran to its end, and return what kind it was."""
        id, kind = self.chance.choice(self.ids), self.chance.choice(["store", "store", "forget", "recall", "get"])
        before = self.texts[id]
        if kind in ("recall", "get"):
            guarded(self.recall if kind == "recall" else lambda: self.expect(id, before))
            return kind
        self.written += 1
        after = f"{self.name} of {self.memory.user_id} wrote note {self.written}" if kind == "store" else None
        if guarded(lambda: self.write(id, after)):
            self.texts[id] = after
        else:
            # An interrupted write is whole or absent, and is finished by making it again.
            self.expect(id, before, after)
            self.write(id, after)
            self.texts[id] = after
        return "replace" if before and after else kind

    def write(self, id: str, text: str | None) -> None:
        if text:
            self.memory.store(text, id=id, replace=True, entities=[("ORG", "Acme"), ("EVENT", text)])
        elif self.read(id):
            self.memory.forget(memory=id)

    def read(self, id: str) -> str | None:
        try:
            return self.memory.get_memory(id).text
        except NotFoundError:
            return None

    def expect(self, id: str, *allowed: str | None) -> None:
        assert (found := self.read(id)) in allowed, f"{id} holds {found!r}, and not one of {allowed}"

    def recall(self) -> None:
        found = {one.id: one.text for one in self.memory.recall("Which note was about Acme?", limit=99).memories}
        wanted = {id: text for id, text in self.texts.items() if text}
        assert found == wanted, f"recalled {found}, and not {wanted}"

    def verify(self) -> None:
        self.recall()
        for id, text in self.texts.items():
            self.expect(id, text)


class Worker:
    """One process. Its main thread is the one that is interrupted, and that forks."""

    def __init__(self, number: int, seed: int, end: float) -> None:
        self.number, self.seed, self.end = number, seed, end
        self.chance = random.Random(f"{seed} {number}")
        self.tallies = [Counter[str]() for _ in range(THREADS)]
        self.last_seen = [time.time()] * THREADS
        self.armed = False

    def run(self, results: "multiprocessing.Queue[Counter[str]]") -> None:
        signal.signal(signal.SIGALRM, self.interrupt)
        threading.Thread(target=self.watch, daemon=True).start()
        threads = [threading.Thread(target=self.work, args=(number,)) for number in range(1, THREADS)]
        for thread in threads:
            thread.start()
        self.work(0)
        for thread in threads:
            thread.join()
        results.put(sum(self.tallies, Counter()))

    def work(self, thread: int) -> None:
        name, tally = f"p{self.number}t{thread}", self.tallies[thread]
        clients = [Client(name, user, self.seed) for user in ("shared", name)]
        try:
            while time.time() < self.end:
                client = self.chance.choice(clients)
                tally[client.step(self.interrupting if thread == 0 else plainly)] += 1
                if thread == 0 and self.chance.random() < 0.05:
                    fork(client.verify)
                    tally["forks"] += 1
                self.last_seen[thread] = time.time()
            for client in clients:
                client.verify()
        except Exception:  # noqa: BLE001 - every failure is counted, and shown
            traceback.print_exc()
            tally["FAILED"] += 1
        self.last_seen[thread] = float("inf")

    def interrupt(self, *_: object) -> None:
        if self.armed:
            self.armed = False
            raise Interrupt

    def interrupting(self, call: Callable[[], object]) -> bool:
        try:
            self.armed = True
            signal.setitimer(signal.ITIMER_REAL, 10 ** self.chance.uniform(-4, 0))
            call()
            self.armed = False
        except Interrupt:
            self.tallies[0]["interrupts"] += 1
            return False
        finally:
            self.armed = False
            signal.setitimer(signal.ITIMER_REAL, 0)
        return True

    def watch(self) -> None:
        while time.time() - min(self.last_seen) < HANG_SECONDS:
            time.sleep(1)
        faulthandler.dump_traceback()
        os._exit(1)


def plainly(call: Callable[[], object]) -> bool:
    call()
    return True


def fork(work: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0, "a forked child failed"


def work(
    number: int, seed: int, seconds: float, ready: Barrier, results: "multiprocessing.Queue[Counter[str]]"
) -> None:
    Client("warming", f"warming {number}", seed).verify()
    ready.wait()
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # It reports each connection that a kill breaks.
    Worker(number, seed, time.time() + seconds).run(results)


def soak(server: LocalServer, seconds: float, kill_every: float, seed: int) -> Counter[str]:
    # A new server takes long to plan each query, which would use up a short run.
    warming = Client("warming", "warming", seed)
    for _ in range(20):
        warming.step(plainly)
    context, chance, tally = multiprocessing.get_context("spawn"), random.Random(seed), Counter[str]()
    ready, results = context.Barrier(PROCESSES + 1, timeout=HANG_SECONDS), context.Queue()
    workers = [context.Process(target=work, args=(n, seed, seconds, ready, results)) for n in range(PROCESSES)]
    for worker in workers:
        worker.start()
    ready.wait()
    end = time.time() + seconds
    while time.time() + (pause := chance.uniform(0.5, 1.5) * kill_every) < end:
        time.sleep(pause)
        if pid := server.status().pid:
            psutil.Process(pid).kill()
            tally["server kills"] += 1
    for worker in workers:
        worker.join()
        tally += results.get() if worker.exitcode == 0 else Counter(FAILED=1)
    for problem in Database().check():
        print(problem, file=sys.stderr)
        tally["FAILED"] += 1
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--kill-every", type=float, default=45, help="the mean number of seconds between kills")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # The clients use the local server in that folder, and start it again themselves.
        os.environ.pop("NEO4J_URI", None)
        os.environ.update(GRAPHMEM_HOME=folder, GRAPHMEM_LOCAL="true", GRAPHMEM_RETRY_SECONDS=str(HANG_SECONDS))
        server = LocalServer(Path(folder))
        try:
            tally = soak(server, given.seconds, given.kill_every, given.seed)
        finally:
            server.down()
    print(", ".join(f"{name} {count:,}" for name, count in sorted(tally.items())))
    sys.exit("FAILED" if tally["FAILED"] else 0)


if __name__ == "__main__":
    main()
