"""Load one peer into the empty database that NEO4J_URI names, time it, and print its figures as JSON.

Run it with the Python of an environment made from requirements.txt.
"""

import argparse
import asyncio
import importlib
import json
import logging
import os
import sys
from contextlib import aclosing, redirect_stdout
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

import numpy as np
from neo4j import Driver, GraphDatabase
from workload import Model, read_rows

PEERS = {"graphiti": "graphiti_peer", "neo4j-agent-memory": "agent_memory_peer"}
WRITES = 200
LOADED_TWICE = 10_000


async def timed(call) -> tuple[float, object]:
    start = perf_counter()
    result = await call
    return (perf_counter() - start) * 1000, result


async def warm_up(call, limits: list[int]) -> None:
    deadline = perf_counter() + limits[1]
    for number in range(limits[0]):
        if perf_counter() < deadline:
            await call(number)


async def search_figures(peer, questions: list[dict], arguments: argparse.Namespace) -> dict[str, float]:
    figures = {}
    for name, limits in (("search", arguments.warm_up), ("settled_search", arguments.settling)):
        await warm_up(lambda number: peer.search(questions[-1 - number % len(questions)]["question"], 10), limits)
        times, found = zip(*[await timed(peer.search(row["question"], 10)) for row in questions], strict=True)
        figures |= {f"{name}_ms": median(times), f"{name}_p95_ms": float(np.percentile(times, 95))}
    judged = [
        (set(map(str, row["evidence"])), ids) for row, ids in zip(questions, found, strict=True) if row.get("evidence")
    ]
    for k in (5, 10) if judged else ():
        figures[f"r{k}"] = 100 * fmean(len(wanted.intersection(ids[:k])) / len(wanted) for wanted, ids in judged)
    return figures


async def write_ms(peer, limits: list[int]) -> float:
    def write(number: int):
        return peer.write(f"Visitor {number}", f"Visitor {number} works at Acme")

    await warm_up(lambda number: write(WRITES + number), limits)
    return median([(await timed(write(number)))[0] for number in range(WRITES)])


async def measure(arguments: argparse.Namespace, driver: Driver, uri: str, auth: tuple[str, str]) -> dict:
    memories, vectors = read_rows(arguments.memories), np.load(arguments.vectors)
    questions = read_rows(arguments.questions)[: arguments.queries]
    if len(vectors) != len(memories) or not memories or not questions:
        sys.exit(f"{len(memories)} memories, {len(vectors)} vectors and {len(questions)} questions will not do")
    module = importlib.import_module(PEERS[arguments.peer])
    async with aclosing(module.Peer(uri, auth, Model(arguments.model))) as peer:
        await peer.prepare(memories, vectors)
        driver.execute_query("CALL db.awaitIndexes(600)")
        load_ms, _ = await timed(peer.load(memories, vectors))
        # Plans that were made while the database was empty would be unfair to the peer.
        driver.execute_query("CALL db.prepareForReplanning(600)")
        figures = {"bulk_rows_per_second": len(memories) / load_ms * 1000}
        figures |= await search_figures(peer, questions, arguments)
        figures["write_ms"] = await write_ms(peer, arguments.warm_up)
        # A small first load is mostly the planning of its queries.
        if len(memories) <= LOADED_TWICE:
            await peer.prepare(memories, vectors)
            load_ms, _ = await timed(peer.load([row | {"id": f"again {row['id']}"} for row in memories], vectors))
            figures["bulk_rows_per_second_again"] = len(memories) / load_ms * 1000
    rounded = {name: round(value, 2) for name, value in figures.items()}
    return {"peer": arguments.peer, "version": version(module.DISTRIBUTION), **rounded}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--memories", type=Path, required=True, help="JSON Lines: id, text, title or speaker")
    parser.add_argument("--questions", type=Path, required=True, help="JSON Lines: question, and any evidence")
    parser.add_argument("--vectors", type=Path, required=True, help=".npy: a unit vector for each memory")
    parser.add_argument("--model", type=Path, required=True, help="a snapshot of Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--queries", type=int, help="ask only the first N questions")
    for option, when in (("--warm-up", "each timing"), ("--settling", "timing searches again")):
        parser.add_argument(option, type=int, nargs=2, required=True, help=f"most calls and seconds before {when}")
    arguments = parser.parse_args()
    if not {"NEO4J_URI", "NEO4J_PASSWORD"} <= os.environ.keys():
        parser.error("set NEO4J_URI and NEO4J_PASSWORD to those of an empty database")

    # Graphiti reads this as it is imported.
    os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
    logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)
    uri, auth = (
        os.environ["NEO4J_URI"],
        (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]),
    )
    with GraphDatabase.driver(uri, auth=auth, telemetry_disabled=True) as driver, redirect_stdout(sys.stderr):
        checks = ("MATCH (n) RETURN 1 LIMIT 1", "SHOW INDEXES WHERE type <> 'LOOKUP'")
        if any(driver.execute_query(check).records for check in checks):
            sys.exit("the database has nodes or indexes; each peer needs an empty one")
        figures = asyncio.run(measure(arguments, driver, uri, auth))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
