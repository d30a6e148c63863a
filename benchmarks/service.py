"""What HTTP adds to a recall, and the service under load, first undisturbed and then with a worker and Neo4j killed.

    python benchmarks/service.py [--seconds 300] [--clients 64] [--spaces 200] [--workers 2]

It needs the `serve` extra, and fails on any error in the undisturbed run, crossed answer, or lost or doubled write.
"""

import argparse
import http.client
import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil
from scratch import scratch_database
from timing import report, seconds

from graphmem import Database, Memory
from graphmem.local_neo4j import LocalServer

PEOPLE = ["Ana Ruiz", "David Kim", "Bo Lund", "Maya Okafor", "Ines Duarte"]
TOPICS = ["the budget", "the harbour", "a new bicycle", "the wedding", "the audit"]
COUNTER = ["CONCEPT", "Counter"]
RETRY_SECONDS = 180
Call = Callable[[str, str, dict], object]


def note(user: str, chance: random.Random) -> dict:
    text = f"{chance.choice(PEOPLE)} talked to {chance.choice(PEOPLE)} about {chance.choice(TOPICS)}."
    return {"text": text, "metadata": {"user": user, "mark": uuid.uuid4().hex}}


def question(chance: random.Random) -> dict:
    return {"query": f"What did {chance.choice(PEOPLE)} say about {chance.choice(TOPICS)}?"}


def in_process(memories: dict[str, Memory]) -> Call:
    return lambda user, method, arguments: getattr(memories[user], method)(**arguments)


def over_http(address: str, secrets: dict[str, str], failures: Counter) -> Call:
    """One client, which counts each failure and then sends the same request again."""
    connection = http.client.HTTPConnection(address, timeout=RETRY_SECONDS)

    def call(user: str, method: str, arguments: dict) -> object:
        headers = {"Authorization": f"Bearer {secrets[user]}", "Content-Type": "application/json"}
        headers["Idempotency-Key"] = uuid.uuid4().hex
        deadline = time.monotonic() + RETRY_SECONDS
        while time.monotonic() < deadline:
            try:
                connection.request("POST", f"/v1/{method}", json.dumps(arguments).encode(), headers)
                response = connection.getresponse()
                answer = json.load(response)
                if response.status == 200:
                    return answer
                failures[f"{response.status} {answer['type']}"] += 1
                assert response.status == 503, answer
            except (OSError, http.client.HTTPException) as error:
                failures[type(error).__name__] += 1
                connection.close()
            time.sleep(0.5)
        raise TimeoutError(f"no answer in {RETRY_SECONDS} s: {failures}")

    return call


def load(what: str, clients: list[Call], users: list[str], length: float, meanwhile: Callable = time.sleep) -> float:
    """Have each client make calls, one in ten a write, and check the outcome. Returns the calls a second."""
    started = time.monotonic()
    acknowledged, answered, times = [], [], []

    def run(number: int) -> None:
        chance, call = random.Random(number), clients[number]
        while (before := time.monotonic()) < started + length:
            user, kind = chance.choice(users), chance.random()
            if kind < 0.08:
                stored = call(user, "store", given := note(user, chance))
                assert stored["metadata"] == given["metadata"], "a crossed answer"
                acknowledged.append((user, given["metadata"]["mark"]))
            elif kind < 0.1:
                mark = uuid.uuid4().hex
                stored = call(user, "set_attribute", {"entity": COUNTER, "key": "mark", "value": mark})
                assert stored["value"] == mark, "a crossed answer"
                acknowledged.append((user, mark))
            else:
                found = call(user, "recall", question(chance))
                owners = {one["metadata"]["user"] for one in found["memories"]}
                owners |= {one["user_id"] for one in found["entities"]}
                assert owners <= {user}, "a crossed answer"
                answered.append(bool(owners))
            times.append(1000 * (time.monotonic() - before))

    with ThreadPoolExecutor(len(clients)) as pool:
        running = pool.map(run, range(len(clients)))
        meanwhile(length)
        list(running)
    rate = len(times) / (time.monotonic() - started)
    report(f"{what}: calls a second", rate)
    report(f"{what}: median and p99, ms", f"{median(times):.0f}, {quantiles(times, n=100)[-1]:.0f}")
    report(f"{what}: recalls that found something", f"{sum(answered)} of {len(answered)}")
    found = Counter(mark for user in {user for user, _ in acknowledged} for mark in marks(user))
    wrong = [write for write in acknowledged if found[write] != 1]
    report(f"{what}: acknowledged writes, and those not there once", f"{len(acknowledged)}, {len(wrong)}")
    assert not wrong, wrong[:5]
    return rate


def marks(user: str) -> Iterator[tuple[str, str]]:
    memory = Memory(user_id=user)
    yield from ((user, one.metadata["mark"]) for one in memory.get_memories())
    yield from ((user, one.value) for one in memory.history(COUNTER, "mark") for _ in one.origins)


def overhead(library: Call, remote: Call, user: str, length: float) -> None:
    """The same recalls by turns, so that a change in the machine's speed falls on both."""
    chance, pairs, end = random.Random(0), [], time.monotonic() + length
    while time.monotonic() < end or len(pairs) < 20:
        asked, order = question(chance), chance.sample([library, remote], 2)
        took = {call: 1000 * seconds(lambda call=call, asked=asked: call(user, "recall", asked)) for call in order}
        pairs.append((took[library], took[remote]))
    direct, served = map(median, zip(*pairs[len(pairs) // 2 :], strict=True))
    report("a recall in the library, ms", direct)
    report("what HTTP adds to it, ms (target: under 3)", served - direct)


@contextmanager
def serving(workers: int) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "graphmem", "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().removeprefix("http://"), psutil.Process(server.pid)
        finally:
            server.terminate()


def watch_memory(server: psutil.Process, length: float) -> None:
    sizes = []
    for _ in range(10):
        time.sleep(length / 10)
        sizes.append(sum(process.memory_info().rss for process in (server, *server.children())) >> 20)
    report("the service's memory at each tenth of the run, MB", " ".join(map(str, sizes)))


def kill(server: psutil.Process, neo4j: LocalServer, length: float) -> None:
    time.sleep(length / 4)
    # The other child is Python's small resource tracker.
    max(server.children(), key=lambda process: process.memory_info().rss).kill()
    time.sleep(length / 4)
    database = psutil.Process(neo4j.status().pid)
    database.kill()
    database.wait()
    neo4j.up()


def measure(options: argparse.Namespace, neo4j: LocalServer) -> None:
    run, chance = uuid.uuid4().hex[:8], random.Random(0)
    users = [f"load-{run}-{number}" for number in range(options.spaces)]
    memories = {user: Memory(user_id=user) for user in users}
    secrets = {user: Database().create_token(user).secret for user in users}
    for user, memory in memories.items():
        memory.store_many([note(user, chance) for _ in range(options.memories)])
        memory.add_entity(*COUNTER)
    length, failures = options.seconds, Counter()
    with serving(options.workers) as (address, server):
        library = [in_process(memories)] * options.clients
        remote = [over_http(address, secrets, failures) for _ in library]
        load("warming up", remote, users, length / 10)
        baseline = load("the library", library, users, length / 5)
        overhead(library[0], remote[0], users[0], length / 15)
        rate = load("the service", remote, users, length, lambda length: watch_memory(server, length))
        report("its throughput over the library's (target: 1 or more)", rate / baseline)
        report("its errors (target: none)", dict(failures))
        undisturbed = failures.total()
        load("with kills", remote, users, max(length / 3, 20), lambda length: kill(server, neo4j, length))
        report("with kills: failures that were retried", dict(failures))
    assert not undisturbed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"seconds": 300, "clients": 64, "spaces": 200, "memories": 20, "workers": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--home", type=Path, help="a folder for a scratch server that is kept between runs")
    options = parser.parse_args()
    if options.workers < 2:
        parser.error("a killed worker is replaced only when there are two or more")
    with tempfile.TemporaryDirectory() as folder, scratch_database(home := options.home or Path(folder)):
        try:
            measure(options, LocalServer(home))
        finally:
            if not options.home:
                LocalServer(home).down()


if __name__ == "__main__":
    main()
