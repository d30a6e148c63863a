"""A new process's first `store`, imports included, and its memory after the rows on its input and a recall."""

import json
import sys
import uuid
from time import perf_counter

import psutil


def main() -> None:
    first, *rows = json.load(sys.stdin)
    began = perf_counter()
    from graphmem import Memory

    memory = Memory(project=uuid.uuid4().hex)
    memory.store(**first)
    milliseconds = (perf_counter() - began) * 1000
    memory.store_many(rows)
    memory.recall(first["text"])
    print(json.dumps([milliseconds, psutil.Process().memory_info().rss / 1e6]))


if __name__ == "__main__":
    main()
