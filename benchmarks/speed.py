"""graphmem beside Graphiti, neo4j-agent-memory and an earlier release, on the same data, embedder and server version.

    python benchmarks/speed.py DATA --peers PYTHON --release PYTHON

DATA is the folder of sets that recall.py takes. `--peers` is the Python of an environment made from
peers/requirements.txt, and `--release` that of one with another graphmem. Each system has its own server and process.
They take turns in several rounds, so that a slow minute falls on all alike. A figure is the median of the rounds'
medians with their range, and a ratio is worked out in each round.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any

import click
import numpy as np
from peers.workload import content
from scratch import scratch_database
from workloads import Invented, Workload, real

from graphmem import LocalEmbedder

CALLS, SECONDS = 100, 1.0
"""The most of each for one system's turn at one job."""
FACTS = 2000
PASSAGES, TURNS, SINGLE_TURNS = 30, 100, 20
"""How many rows go through the models in a round."""
_visitors = count()
Figures = defaultdict[str, dict[str, list[float]]]
"""For each job and system, its cost in each round: milliseconds, unless the job names another unit."""


class System:
    def __init__(self, name: str, python: Path, process: subprocess.Popen, *, ours: bool) -> None:
        self.name, self.ours, self._python, self._process = name, ours, python, process
        self._environment = dict(os.environ)

    def first_store(self, rows: list[dict]) -> list[float]:
        """A new process's milliseconds for its first row, and its megabytes after them all."""
        command = [self._python, Path(__file__).with_name("peers") / "first_store.py"]
        return json.loads(subprocess.check_output(command, input=json.dumps(rows), text=True, env=self._environment))

    def ask(self, *request: object) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            sys.exit(f"{self.name} stopped")
        return json.loads(answer)


@contextmanager
def started(name: str, python: Path, module: str) -> Iterator[System]:
    ours = module == "graphmem_peer"
    with scratch_database(migrated=False):
        if ours:
            subprocess.run([python, "-P", "-m", "graphmem", "db", "migrate"], check=True, capture_output=True)
        command = [python, Path(__file__).with_name("peers") / "run.py", module, LocalEmbedder().fetch().parents[1]]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            yield System(name, python, process, ours=ours)


def workload_of(data: Path, size: int) -> Workload:
    """A conversation, the sets of passages together, or for a larger size invented text."""
    if size <= 600:
        return real([data / "locomo-2"], size)
    passages = real([data / name for name in ("2wiki", "hotpotqa", "musique")], size)
    if size <= 6000:
        return passages
    invented = Invented(size, " ".join(row["text"] for row in passages.memories))
    return Workload(list(invented.memories()), invented.questions(1200))


def vectors_of(rows: list[dict]) -> np.ndarray:
    """Unit vectors. Those of invented rows are sums over their words, which costs one run of the model a word."""
    vector = cache(lambda text: LocalEmbedder().embed([text])[0])
    if "entities" in rows[0]:
        found = [sum(map(vector, re.findall(r"\w+", content(row)))) for row in rows]
    else:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            found = list(threads.map(vector, map(content, rows)))
    return np.array(found) / np.linalg.norm(found, axis=1, keepdims=True)


def load(systems: list[System], rows: list[dict], rounds: int, figures: Figures) -> None:
    """Real rows go through graphmem's models, a share in each round. All other loading is off the clock."""
    timed = [system for system in systems if system.ours and "entities" not in rows[0]]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
        Path(folder, "memories").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        np.save(Path(folder, "vectors.npy"), vectors_of(rows))
        list(threads.map(lambda system: system.ask("prepare", folder, not system.ours), systems))
        list(threads.map(lambda system: system in timed or system.ask("load", 0, None), systems))
    # The first share pays for loading the models.
    for start, stop in pairwise(np.linspace(0, len(rows), rounds + 2, dtype=int).tolist()):
        for system in timed:
            seconds = system.ask("load", start, stop)
            if start:
                figures["store_many with the models, a row"].setdefault(system.name, []).append(
                    seconds * 1000 / (stop - start)
                )
    for system in systems:
        system.ask("replan")


def jobs(system: System, queries: list[str]) -> dict[str, tuple[str, list[list]]]:
    """Each job's method and calls. A peer's one search, and its one way to write, stand beside each of graphmem's."""
    names = [f"Visitor {next(_visitors)}" for _ in range(2 * CALLS)]
    search = "search", [[query, 10] for query in queries]
    relate = "write", [[name, f"{name} works at Acme"] for name in names[:CALLS]]
    if not system.ours:
        return {"recall": search, "relate": relate}
    return {
        "recall": search,
        "recall at depth 0": ("search", [[query, 10, 0] for query in queries]),
        "relate": relate,
        "set_attribute": ("set_attribute", [[name] for name in names[CALLS:]]),
        f"add_facts, {FACTS:,} rows": ("add_facts", [[names[0], FACTS]]),
    }


def compete(systems: list[System], questions: list[dict], rounds: int, warm_up: float, figures: Figures) -> None:
    queries = [row["question"] for row in questions]
    for system in systems:
        judged = [row for row in questions[:200] if "evidence" in row]
        found = system.ask("time", "search", [[row["question"], 5] for row in judged], 30)
        if shares := [mean(id in ids for id in row["evidence"]) for row, (_, ids) in zip(judged, found, strict=False)]:
            print(f"  {system.name}: R@5 {100 * mean(shares):.1f} on {len(shares)} questions")
        system.ask("time", "search", [[query, 10] for query in islice(cycle(queries), 6000)], warm_up)
    # The first round only warms the other jobs up.
    for number in range(rounds + 1):
        asked = list(islice(cycle(queries), number * CALLS, (number + 1) * CALLS))
        for system in systems[:: -1 if number % 2 else 1]:
            for job, (method, calls) in jobs(system, asked).items():
                times = [ms for ms, _ in system.ask("time", method, calls, SECONDS)]
                if number:
                    figures[job].setdefault(system.name, []).append(median(times))


def run_models(systems: list[System], data: Path, rounds: int, figures: Figures) -> None:
    """What the models cost, for the versions of graphmem. It does not depend on the size, so it is measured once."""
    passages = cycle(real([data / "2wiki"]).memories)
    turns = cycle(real([data / "locomo-3", data / "locomo-4"]).memories)
    # The first round only warms up.
    for number in range(rounds + 1):
        batches = {"a passage": list(islice(passages, PASSAGES)), "a chat turn": list(islice(turns, TURNS))}
        singles = [[row, "turn by turn"] for row in islice(turns, SINGLE_TURNS)]
        for system in systems[:: -1 if number % 2 else 1]:
            found = {"store, a chat turn": median(ms for ms, _ in system.ask("time", "store", singles, SECONDS))}
            for kind, rows in batches.items():
                ((ms, _),) = system.ask("time", "store_many", [[rows, kind]], SECONDS)
                found[f"store_many, {kind}"] = ms / len(rows)
            if number:
                sample = batches["a chat turn"][:10] + batches["a passage"][:5]
                found["a process's first store"], found["its memory, in MB"] = system.first_store(sample)
                for job, cost in found.items():
                    figures[job].setdefault(system.name, []).append(cost)


def spread(values: list[float]) -> str:
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def report(figures: Figures) -> None:
    print(f"  {'':36}{'':20}{'ms':32}times graphmem's")
    for job, own in figures.items():
        shared = {"recall at depth 0": "recall", "set_attribute": "relate"}.get(job, job)
        for name, times in ({"graphmem": []} | figures[shared] | own).items():
            ratios = [theirs / ours for theirs, ours in zip(times, own["graphmem"], strict=True)]
            first = name == "graphmem"
            rate = f"{1000 / median(times):.0f} a second" if job.startswith("store_many") else ""
            line = f"  {job * first:36}{name:20}{spread(times):32}{'' if first else spread(ratios):26}{rate}"
            print(line.rstrip(), flush=True)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--size", "sizes", type=int, multiple=True, default=(500, 6000, 100_000), show_default=True)
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The Python of the peers' environment.")
@click.option("--release", type=click.Path(exists=True, path_type=Path), help="The Python of another graphmem.")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--warm-up", default=8.0, show_default=True, help="Seconds of searches while Java compiles.")
def main(data: Path, sizes: tuple[int], peers: Path | None, release: Path | None, rounds: int, warm_up: float) -> None:
    wanted = [
        ("graphmem", Path(sys.executable), "graphmem_peer"),
        ("release", release, "graphmem_peer"),
        ("neo4j-agent-memory", peers, "agent_memory_peer"),
        ("Graphiti", peers, "graphiti_peer"),
    ]
    with ExitStack() as stack:
        systems = [stack.enter_context(started(name, python, module)) for name, python, module in wanted if python]
        for size in sizes:
            workload, figures = workload_of(data, size), defaultdict(dict)
            print(f"{len(workload.memories):,} memories", flush=True)
            load(systems, workload.memories, rounds, figures)
            compete(systems, workload.questions, rounds, warm_up, figures)
            report(figures)
        print("With the models, in new spaces", flush=True)
        figures = defaultdict(dict)
        run_models([system for system in systems if system.ours], data, rounds, figures)
        report(figures)


if __name__ == "__main__":
    main()
