"""neo4j-agent-memory, with extraction and resolution off. Its message search is by vector alone."""

import numpy as np
from neo4j_agent_memory import MemoryClient, MemorySettings
from workload import Model, content

BATCH = 500


class Embedder:
    """Gives the precomputed vectors while a batch is loaded, and runs the model otherwise."""

    dimensions = 384

    def __init__(self, model: Model) -> None:
        self._model = model
        self.ready: list[list[float]] = []

    async def embed(self, text: str) -> list[float]:
        return self._model.embed(text)

    async def embed_batch(self, texts: list[str]) -> list[list[float]]:
        ready, self.ready = self.ready, []
        return ready or [self._model.embed(text) for text in texts]


class Peer:
    def __init__(self, uri: str, auth: tuple[str, str], model: Model) -> None:
        self._embedder = Embedder(model)
        settings = MemorySettings(
            backend="bolt",
            neo4j={"uri": uri, "username": auth[0], "password": auth[1]},
            embedding={"dimensions": Embedder.dimensions},
            llm=None,
            extraction={"extractor_type": "none"},
            resolution={"strategy": "none"},
        )
        self._client = MemoryClient(settings, embedder=self._embedder)

    async def prepare(self, memories: list[dict], vectors: np.ndarray) -> None:
        if not self._client.is_connected:
            await self._client.connect()

    async def load(self, memories: list[dict], vectors: np.ndarray) -> None:
        for start in range(0, len(memories), BATCH):
            part = slice(start, start + BATCH)
            messages = [{"content": content(row), "metadata": {"id": str(row["id"])}} for row in memories[part]]
            self._embedder.ready = vectors[part].tolist()
            # A conversation for each batch, so that no load pays for finding the end of a long one.
            await self._client.short_term.add_messages_batch(
                f"batch-{memories[start]['id']}", messages, batch_size=BATCH
            )

    async def search(self, question: str, limit: int) -> list[str]:
        found = await self._client.short_term.search_messages(question, limit=limit, threshold=0)
        return [message.metadata["id"] for message in found]

    async def write(self, name: str, fact: str) -> None:
        graph = self._client.long_term
        await graph.add_entity(name, "PERSON", resolve=False, deduplicate=False, geocode=False, enrich=False)
        await graph.add_fact(name, "said", fact)

    async def aclose(self) -> None:
        await self._client.close()
