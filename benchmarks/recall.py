"""Recall quality and latency on a folder of sets.

    python benchmarks/recall.py DATA

Each folder in DATA holds `questions.jsonl` (rows with `question`, `evidence` and perhaps `asked_at`) and either
`memories.jsonl` (rows for `store_many`) or `messages.jsonl` (turns with an assistant, each with its `thread`).
R@k is the share of a question's evidence among the first k memories, averaged over questions. Folders named
`name-0`, `name-1`, … or `name/000`, `name/001`, … are pooled as `name`. The weights were chosen on a folder's first,
third, … questions, or on every other folder of one question, so the rest are also shown alone as held out.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import click
from scratch import scratch_database
from workloads import read_rows

from graphmem import Memory

SPEAKER = "Sam"


class Result(NamedTuple):
    at5: float
    at10: float
    ms: float


def measure(memory: Memory, question: dict, **options: object) -> Result:
    start = time.perf_counter()
    found = memory.recall(question["question"], **options)
    elapsed = (time.perf_counter() - start) * 1000
    # A passage of a long turn counts as that turn.
    ids, evidence = [item.document or item.id for item in found.memories], set(question["evidence"])
    return Result(*(100 * len(evidence.intersection(ids[:k])) / len(evidence) for k in (5, 10)), elapsed)


def stored(folder: Path) -> tuple[Memory, str | None]:
    """The folder's space, with any rows that it lacked, and the time of its last turn with an assistant."""
    memory = Memory(user_id="benchmark", project=folder.name)
    turns = read_rows(folder / "messages.jsonl") if (folder / "messages.jsonl").exists() else []
    for thread, messages in groupby(turns, lambda turn: turn["thread"]):
        memory.store_messages(messages, thread=thread, speaker=SPEAKER)
    if not turns:
        memory.store_many(read_rows(folder / "memories.jsonl"))
    return memory, max((turn["known_at"] for turn in turns), default=None)


def asked(data: Path, only: tuple[str, ...]) -> Iterator[tuple[str, bool, Memory, dict, dict]]:
    """Each question's set, whether it is held out, its space, the question, and the arguments to ask it with."""
    for path in sorted(data.glob("**/questions.jsonl")):
        folder = path.parent
        name = folder.parent.name if folder.name.isdigit() else re.sub(r"-\d+$", "", folder.name)
        if name in (only or [name]):
            memory, last = stored(folder)
            for number, question in enumerate(read_rows(path), int(folder.name) if folder.name.isdigit() else 0):
                options = {"speaker": SPEAKER, "as_of": max(last, question["asked_at"])} if last else {}
                if question["evidence"]:
                    yield name, number % 2 == 1, memory, question, options


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), help="Keep the server and its data here between runs.")
@click.option("--set", "only", multiple=True, help="Measure only this set.")
@click.option("--depth", "depths", type=int, multiple=True, default=(0, 1, 2), show_default=True)
@click.option("--rerank", metavar="MODEL", help="Also measure the default depth with this cross-encoder.")
def main(data: Path, home: Path | None, only: tuple[str, ...], depths: tuple[int, ...], rerank: str | None) -> None:
    ways = {f"depth {depth}": {"depth": depth} for depth in depths} | ({"rerank": {"rerank": rerank}} if rerank else {})
    results = defaultdict(list)
    with scratch_database(home):
        for name, held_out, memory, question, options in asked(data, only):
            for way, own in ways.items():
                results[name, way].append((held_out, measure(memory, question, **options, **own)))
    print(f"{'set':14}{'':9}{'questions':>10}{'R@5':>8}{'held out':>10}{'R@10':>8}{'median ms':>11}")
    for (name, way), found in results.items():
        at5, at10, times = zip(*(result for _, result in found), strict=True)
        held = mean([result.at5 for held_out, result in found if held_out] or [float("nan")])
        print(f"{name:14}{way:9}{len(found):10}{mean(at5):8.1f}{held:10.1f}{mean(at10):8.1f}{median(times):11.1f}")


if __name__ == "__main__":
    main()
