"""One system of speed.py, in a process and Python environment of its own.

It reads a request on each line of its input, and answers each with a line of JSON.
"""

import argparse
import asyncio
import gc
import importlib
import json
import logging
import os
import sys
from contextlib import aclosing, redirect_stdout
from pathlib import Path
from time import perf_counter

import numpy as np
from neo4j import Driver, GraphDatabase
from workload import Model, read_rows


class Session:
    def __init__(self, peer, driver: Driver) -> None:
        self._peer, self._driver = peer, driver

    async def prepare(self, folder: str, empty: bool) -> None:
        if empty:
            with self._driver.session() as session:
                session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
        self._memories, self._vectors = read_rows(Path(folder, "memories")), np.load(Path(folder, "vectors.npy"))
        await self._peer.prepare(self._memories, self._vectors)
        self._driver.execute_query("CALL db.awaitIndexes(600)")
        # The garbage collector would otherwise charge the system for passing over the benchmark's own data.
        gc.freeze()

    async def load(self, start: int, stop: int | None) -> float:
        """Store some of the rows, and give the seconds that it took."""
        began = perf_counter()
        await self._peer.load(self._memories[start:stop], self._vectors[start:stop])
        return perf_counter() - began

    async def replan(self) -> None:
        """Plans that were made while the database was empty would be unfair."""
        self._driver.execute_query("CALL db.prepareForReplanning(600)")

    async def time(self, method: str, calls: list[list], seconds: float) -> list[tuple[float, object]]:
        """Milliseconds and the result for each call of a method, until the seconds are up.

        They count from the end of the first call, so that one for which Neo4j plans afresh is never the only one.
        """
        deadline, found = None, []
        for arguments in calls:
            began = perf_counter()
            result = await getattr(self._peer, method)(*arguments)
            found.append(((perf_counter() - began) * 1000, result))
            deadline = deadline or perf_counter() + seconds
            if perf_counter() > deadline:
                break
        return found


async def serve(module: str, model: Path, answers) -> None:
    uri, auth = os.environ["NEO4J_URI"], (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"])
    with GraphDatabase.driver(uri, auth=auth, telemetry_disabled=True) as driver:
        if module != "graphmem_peer" and driver.execute_query("MATCH (n) RETURN 1 LIMIT 1").records:
            sys.exit("the database is not empty, and a peer's is wiped before each size")
        async with aclosing(importlib.import_module(module).Peer(uri, auth, Model(model))) as peer:
            session = Session(peer, driver)
            for line in sys.stdin:
                request, *arguments = json.loads(line)
                print(json.dumps(await getattr(session, request)(*arguments)), file=answers, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", choices=["graphmem_peer", "graphiti_peer", "agent_memory_peer"])
    parser.add_argument("model", type=Path, help="a snapshot of Xenova/all-MiniLM-L6-v2")
    arguments, answers = parser.parse_args(), sys.stdout
    # Graphiti reads this as it is imported.
    os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
    logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)
    with redirect_stdout(sys.stderr):
        asyncio.run(serve(arguments.module, arguments.model, answers))


if __name__ == "__main__":
    main()
