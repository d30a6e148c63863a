"""The time and memory that importing a large ChatGPT export takes.

    python benchmarks/imports.py [--megabytes 200] [--read-only]

The export is invented. It is read whole and then checked against an empty database, with no models. The models' time
is measured on the first conversations and scaled up.
"""

import json
import random
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import click
from scratch import scratch_database

from graphmem import Memory, import_files
from graphmem.importers.protocol import Options
from graphmem.importers.source import Source
from graphmem.importers.spool import Spool

SENTENCE = "the plan for our garden was to ask Ilse about tomatoes before spring and then decide what to buy"
TURNS, SAMPLED = 20, 25


def conversation(number: int) -> dict[str, object]:
    chance, start, nodes = random.Random(number), 1_700_000_000 + number * 3600, {}
    for turn in range(TURNS):
        id, role = f"{number}-{turn}", ("user", "assistant")[turn % 2]
        text = " ".join(
            " ".join(chance.choices(SENTENCE.split(), k=15)) + "." for _ in range(2 if role == "user" else 16)
        )
        content = {"content_type": "text", "parts": [text]}
        message = {"id": id, "author": {"role": role}, "create_time": start + turn, "content": content}
        nodes[id] = {"id": id, "message": message, "parent": f"{number}-{turn - 1}" if turn else None, "children": []}
    return {"id": f"c{number}", "title": f"Chat {number}", "create_time": start, "mapping": nodes, "current_node": id}


def export(path: Path, count: int) -> Path:
    with path.open("w") as file:
        file.writelines(("," if number else "[") + json.dumps(conversation(number)) for number in range(count))
        file.write("]")
    return path


def report(step: str, cpu_seconds: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{step}: {cpu_seconds:,.1f} s of CPU, peak memory so far {peak:,.0f} MB", flush=True)


@click.command(help=__doc__)
@click.option("--megabytes", default=200)
@click.option("--read-only", is_flag=True, help="Only read the file, with no database.")
def main(megabytes: int, read_only: bool) -> None:
    count = megabytes * 1_000_000 // len(json.dumps(conversation(1000)))
    with tempfile.TemporaryDirectory() as folder:
        path = export(Path(folder, "conversations.json"), count)
        start = time.process_time()
        with closing(Spool("public")) as spool:
            Source(Options()).read([str(path)], spool)
            read = sum(1 for _ in spool.items())
        report(f"reading {read:,} conversations, {path.stat().st_size / 1e6:,.0f} MB", time.process_time() - start)
        if read_only:
            return
        with scratch_database():
            start = time.process_time()
            import_files(Memory(), path, dry_run=True)
            report("reading and checking", time.process_time() - start)
            Memory(project="warm-up").store("Ilse lives in Porto.")
            start = time.process_time()
            import_files(Memory(), export(path, SAMPLED))
            report(f"storing, scaled up from {SAMPLED}", (time.process_time() - start) * count / SAMPLED)


if __name__ == "__main__":
    main()
