"""graphmem through its public API alone, so that an earlier release can run this too."""

import numpy as np
from workload import content

from graphmem import LocalEmbedder, Memory


class Ready:
    """Stands in for the embedder while invented rows are loaded."""

    name = LocalEmbedder().name

    def __init__(self, memories: list[dict], vectors: np.ndarray) -> None:
        self._vectors = dict(zip(map(content, memories), vectors, strict=True))

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        return [self._vectors[text] for text in texts]


class Peer:
    def __init__(self, uri: str, auth: tuple[str, str], model: object) -> None:
        self._options = {"uri": uri, "username": auth[0], "password": auth[1]}

    async def prepare(self, memories: list[dict], vectors: np.ndarray) -> None:
        self._options["project"] = str(len(memories))
        self._memory = self._loader = Memory(**self._options)
        if "entities" in memories[0]:
            self._loader = Memory(**self._options, extractor=None, embedder=Ready(memories, vectors))

    async def load(self, memories: list[dict], vectors: np.ndarray) -> None:
        self._loader.store_many(memories)

    async def search(self, question: str, limit: int, depth: int | None = None) -> list[str]:
        return [memory.id for memory in self._memory.recall(question, limit=limit, depth=depth).memories]

    async def write(self, name: str, fact: str) -> None:
        self._memory.relate(("PERSON", name), "works_at", ("ORG", "Acme"))

    async def set_attribute(self, name: str) -> None:
        self._memory.set_attribute(("PERSON", name), "employer", "Acme")

    async def add_facts(self, name: str, count: int) -> None:
        ends = {"source_type": "PERSON", "type": "knows", "target_type": "PERSON"}
        rows = ({"source": f"{name} {n}", "target": f"{name} {n * 7 % count}b", **ends} for n in range(count))
        Memory(**self._options | {"project": "facts"}).add_facts(rows)

    async def store(self, row: dict, project: str) -> None:
        Memory(**self._options | {"project": project}).store(**row)

    async def store_many(self, rows: list[dict], project: str) -> None:
        Memory(**self._options | {"project": project}).store_many(rows)

    async def aclose(self) -> None:
        self._memory.close()
