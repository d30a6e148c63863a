"""Recall quality and latency on a folder of sets.

    python benchmarks/recall.py DATA

Each folder in DATA holds `memories.jsonl` (rows for `store_many`) and `questions.jsonl` (rows with `question`
and `evidence`). R@k is the share of a question's evidence among the first k memories, averaged over questions.
Folders named `name-0`, `name-1`, … are pooled as `name`.
"""

import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median, quantiles

import click
from scratch import scratch_database
from workloads import read_rows

from graphmem import Memory


def measure(memory: Memory, questions: list[dict]) -> list[tuple[float, float, float]]:
    """For each question: R@5, R@10 and milliseconds."""
    results = []
    for question in questions:
        start = time.perf_counter()
        found = memory.recall(question["question"])
        elapsed = (time.perf_counter() - start) * 1000
        ids, evidence = [item.id for item in found.memories], set(question["evidence"])
        results.append((*(100 * len(evidence.intersection(ids[:k])) / len(evidence) for k in (5, 10)), elapsed))
    return results


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), help="Keep the server and its data here between runs.")
def main(data: Path, home: Path | None) -> None:
    pooled = defaultdict(list)
    with scratch_database(home):
        for path in sorted(data.glob("**/memories.jsonl")):
            memory = Memory(user_id="benchmark", project=path.parent.name)
            memory.store_many(read_rows(path))
            questions = read_rows(path.with_name("questions.jsonl"))
            measure(memory, questions[:50])
            pooled[re.sub(r"-\d+$", "", path.parent.name)] += measure(memory, questions)
    print(f"{'set':12}{'questions':>10}{'R@5':>8}{'R@10':>8}{'median ms':>11}{'p95 ms':>8}")
    for name, results in pooled.items():
        at5, at10, times = zip(*results, strict=True)
        slow = quantiles(times, n=20)[-1] if len(times) > 1 else times[0]
        print(f"{name:12}{len(results):10}{mean(at5):8.1f}{mean(at10):8.1f}{median(times):11.1f}{slow:8.1f}")


if __name__ == "__main__":
    main()
