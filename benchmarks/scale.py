"""Whether anything grows faster than the data, up to a million memories and a million entities.

    python benchmarks/scale.py TEXT

The memories are invented from the words of the file TEXT, and their vectors are random.
"""

import subprocess
import sys
from itertools import islice
from pathlib import Path

import click
import numpy as np
from scratch import scratch_database
from timing import command_seconds, report, seconds, timed
from workloads import Invented, person

from graphmem import LocalEmbedder, Memory
from graphmem.domain.batching import chunks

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


class RandomVectors:
    name = LocalEmbedder().name

    def embed(self, texts):
        return np.random.default_rng().standard_normal((len(texts), 384), np.float32)


@click.command()
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--size", default=1_000_000, show_default=True)
def main(text: Path, size: int) -> None:
    invented = Invented(size, text.read_text(encoding="utf-8"))
    rows, queries = invented.memories(), [row["question"] for row in invented.questions(200)]
    with scratch_database():
        memory, loader, stored = Memory(), Memory(extractor=None, embedder=RandomVectors()), 0
        for total in (size // 10, size):
            taken = sum(
                seconds(lambda part=part: loader.store_many(part))
                for part in chunks(islice(rows, total - stored), 10_240)
            )
            print(f"\n{total:,} memories")
            report("store_many, rows a second", (total - stored) / taken)
            stored, people = total, [("PERSON", person(number)) for number in range(0, total, total // 200)]
            report("recall", timed(memory.recall, queries[:100], warm_up=queries[100:]))
            report("get_entity", timed(memory.get_entity, people, warm_up=people))
            report(
                "relate",
                timed(lambda one: memory.relate(one, "works_at", ("ORG", "Acme")), people, warm_up=people[:50]),
            )
            report("store", timed(lambda one: memory.store(f"{one[1]} called."), people, warm_up=people[:50]))
            command = sys.executable, "-m", "graphmem", "recall", queries[0]
            report("first recall in a new process, s", command_seconds(*command))
            report_client_bytes(total)


if __name__ == "__main__":
    main()
