"""graphmem beside Graphiti and neo4j-agent-memory: the same server version, data and embedder, in one run.

    python benchmarks/speed.py DATA

DATA is the folder of sets that recall.py takes. Each system gets a new, empty server at each size. The peers
are installed into an environment of their own, unless --peers names the Python of one that has them.
"""

import asyncio
import gc
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from functools import cache
from itertools import count
from pathlib import Path

import click
import numpy as np
from recall import measure
from scratch import scratch_database
from timing import SETTLING, WARM_UP, command_seconds, report, seconds, timed, warm
from workloads import Invented, Workload, real

from graphmem import AsyncMemory, LocalEmbedder, LocalExtractor, Memory
from graphmem.domain.times import parse
from graphmem.extraction import Passage
from graphmem.index.features import searched_text

PEERS = Path(__file__).with_name("peers")
QUERIES = 200
NEW_PROCESS = """
import psutil, graphmem
graphmem.Memory(project="warm-up").recall("Who met Mr. Smith?")
graphmem.domain.name_variants.fit("Mr. Smith", "Jon Smith", "PERSON")
before, memory = psutil.Process().memory_info().rss, graphmem.Memory()
memory.recall("Who is John Smith?")
print(psutil.Process().memory_info().rss - before, memory._handle.cached_index().state.nbytes)
"""


def report_client_bytes(memories: int) -> None:
    """A small space partly fits in memory that loading the models freed, so its search index is also counted."""
    Memory(project="warm-up").store("Jon Smith met Ana Ruiz.", id="1")
    grown, held = map(int, subprocess.check_output([sys.executable, "-c", NEW_PROCESS]).split())
    report("  client bytes a memory: growth in resident size", grown // memories)
    report("  client bytes a memory: the search index", held // memories)


def summed_words(texts: list[str]) -> list[np.ndarray]:
    """Stand-in vectors for invented text, which cost one run of the model for each word, not for each text."""
    vector = cache(lambda word: LocalEmbedder().embed([word])[0])
    return [sum(map(vector, re.findall(r"\w+", text))) for text in texts]


class Replay:
    """Both models' answers for some memories, worked out once, so that storing can be timed without them."""

    name = LocalEmbedder().name

    def __init__(self, rows: list[dict]) -> None:
        texts = [searched_text(row["text"], row.get("title"), row.get("speaker")) for row in rows]
        read = [row for row in rows if "entities" not in row]
        passages = [Passage(row["text"], parse("2020"), row.get("title"), row.get("speaker")) for row in read]
        self._vectors, self._extractions = {}, {}
        embed = LocalEmbedder().embed if read else summed_words
        LocalEmbedder().embed(texts[:1]), list(LocalExtractor().extract(passages[:9]))
        self.seconds = seconds(lambda: self._vectors.update(zip(texts, embed(texts), strict=True)))
        extracted = zip((row["text"] for row in read), LocalExtractor().extract(passages), strict=True)
        self.seconds += seconds(lambda: self._extractions.update(extracted))
        self.vectors = np.array([self._vectors[text] / np.linalg.norm(self._vectors[text]) for text in texts])
        self.extractor = self if read else None

    def embed(self, texts):
        return [self._vectors[text] for text in texts]

    def extract(self, passages):
        return (self._extractions[passage.text] for passage in passages)


def graphmem_figures(workload: Workload, replay: Replay, turns: list[dict]) -> None:
    rows, memory = workload.memories, Memory()
    asked = [row["question"] for row in workload.questions]
    queries, others = asked[:QUERIES], asked[::-1]
    bare = Memory(project="bare" if replay.extractor else "default", extractor=replay.extractor, embedder=replay)
    report("graphmem: store_many without model time, rows a second", len(rows) / seconds(lambda: bare.store_many(rows)))
    if replay.extractor:
        report(
            "  with the models, over the models' own time", seconds(lambda: memory.store_many(rows)) / replay.seconds
        )
    report("  recall", timed(memory.recall, queries, warm_up=others))
    warm(memory.recall, others, SETTLING)
    report("  recall once the server has settled", timed(memory.recall, queries))
    if "evidence" in workload.questions[0]:
        report("  R@5", float(np.mean([found[0] for found in measure(memory, workload.questions[:QUERIES])])))
    report("  recall by 32 async callers, a second", len(queries) / seconds(lambda: asyncio.run(at_once(queries))))
    report("  first recall in a new process, s", command_seconds(sys.executable, "-m", "graphmem", "recall", asked[0]))
    report_client_bytes(len(rows))
    notes = count()
    report(
        "  recall straight after a write",
        timed(memory.recall, queries, before=lambda _: memory.store(f"Note {next(notes)}.")),
    )

    mixed = Memory(project="mixed", extractor=replay.extractor, embedder=replay)
    scoped = (row | {"scope": "hidden" if number % 10 else "public"} for number, row in enumerate(rows))
    report(
        "  store_many without model time again, rows a second", len(rows) / seconds(lambda: mixed.store_many(scoped))
    )
    report("  recall with 90% of rows hidden", timed(Memory(project="mixed").recall, queries, warm_up=queries[:50]))

    people = [("PERSON", f"Visitor {number}") for number in range(1200)]
    writes = {
        "relate": lambda person: memory.relate(person, "works_at", ("ORG", "Acme")),
        "set_attribute": lambda person: memory.set_attribute(person, "employer", "Acme"),
    }
    for name, write in writes.items():
        report(f"  {name}", timed(write, people[:200], warm_up=people[200:]))
    chat = [{key: turn[key] for key in ("text", "speaker", "thread")} for turn in turns]
    report("  store of a chat turn", timed(lambda turn: memory.store(**turn), chat[:200], warm_up=chat[200:]))


async def at_once(queries: list[str]) -> None:
    async def caller(own: list[str]) -> None:
        for query in own:
            await AsyncMemory().recall(query)

    await asyncio.gather(*(caller(queries[number::32]) for number in range(32)))


def peer_figures(python: Path, peer: str, workload: Workload, replay: Replay, folder: Path) -> None:
    for name, rows in workload._asdict().items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    np.save(folder / "vectors.npy", replay.vectors)
    files = [
        "--memories",
        folder / "memories",
        "--questions",
        folder / "questions",
        "--vectors",
        folder / "vectors.npy",
    ]
    # Graphiti takes seconds for each query of a large space.
    queries = 20 if peer == "graphiti" and len(workload.memories) > 10_000 else QUERIES
    command = [
        python,
        PEERS / "run.py",
        peer,
        *files,
        "--model",
        LocalEmbedder().fetch().parents[1],
        "--queries",
        str(queries),
        *map(str, ("--warm-up", *WARM_UP, "--settling", *SETTLING)),
    ]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(f"{figures.pop('peer')} {figures.pop('version')}:")
    for name, figure in figures.items():
        report(f"  {name}", figure)


def installed_peers(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", PEERS / "requirements.txt"], check=True)
    return python


def workload_of(data: Path, size: int) -> Workload:
    """A conversation, the sets of passages together, or for a larger size invented text."""
    if size <= 600:
        return real([data / "locomo-2"], size)
    passages = real([data / name for name in ("2wiki", "hotpotqa", "musique")], size)
    if size <= 6000:
        return passages
    invented = Invented(size, " ".join(row["text"] for row in passages.memories))
    return Workload(list(invented.memories()), invented.questions(1200))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--size", "sizes", type=int, multiple=True, default=(500, 6000, 100_000), show_default=True)
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The Python of the peers' environment.")
@click.option("--alone", is_flag=True, help="Leave the peers out.")
def main(data: Path, sizes: tuple[int, ...], peers: Path | None, alone: bool) -> None:
    report("graphmem --help, s", command_seconds(sys.executable, "-m", "graphmem", "--help"))
    with tempfile.TemporaryDirectory() as name:
        python = None if alone else peers or installed_peers(Path(name) / "peers")
        for size in sizes:
            workload = workload_of(data, size)
            replay = Replay(workload.memories)
            # The garbage collector would otherwise charge graphmem for passing over the benchmark's own data.
            gc.freeze()
            print(f"\n{len(workload.memories):,} memories")
            with scratch_database():
                graphmem_figures(workload, replay, real([data / "locomo-4"]).memories)
            for peer in ("neo4j-agent-memory", "graphiti") if python else ():
                with scratch_database(migrated=False):
                    peer_figures(python, peer, workload, replay, Path(name))


if __name__ == "__main__":
    main()
