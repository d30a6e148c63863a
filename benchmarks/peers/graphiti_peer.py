"""Graphiti, with a graph built from titles and speakers in place of the one that its LLM would extract."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client import LLMClient
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod, SearchConfig
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk
from workload import Model, content

GROUP = "benchmark"
BATCH = 500
QUALIFIER = re.compile(r" \([^()]*\)$")
WORD = re.compile(r"\w+")


class NoLanguageModel(LLMClient):
    async def _generate_response(self, *arguments, **options):
        raise RuntimeError("the benchmark runs without an LLM")


class NoReranker(CrossEncoderClient):
    async def rank(self, query, passages):
        raise RuntimeError("the benchmark runs without a reranker")


class Embedder(EmbedderClient):
    def __init__(self, model: Model) -> None:
        self._model = model

    async def create(self, input_data):
        return self._model.embed(input_data if isinstance(input_data, str) else input_data[0])

    async def create_batch(self, input_data_list):
        return [self._model.embed(text) for text in input_data_list]


class Names:
    """Finds known names in a text, in time that does not depend on how many there are."""

    def __init__(self, names: list[str]) -> None:
        self._by_words = {self._words(QUALIFIER.sub("", name)): name for name in names}
        self._by_words |= {self._words(name): name for name in names}
        self._starts = {words[:size] for words in self._by_words for size in range(1, len(words) + 1)}

    @staticmethod
    def _words(text: str) -> tuple[str, ...]:
        return tuple(WORD.findall(text.casefold()))

    def within(self, text: str) -> list[str]:
        return list(dict.fromkeys(self._longest_matches(self._words(text))))

    def _longest_matches(self, words: tuple[str, ...]) -> Iterator[str]:
        start = 0
        while start < len(words):
            stop = longest = start + 1
            while stop <= len(words) and words[start:stop] in self._starts:
                longest = stop if words[start:stop] in self._by_words else longest
                stop += 1
            if name := self._by_words.get(words[start:longest]):
                yield name
            start = longest


class Peer:
    def __init__(self, uri: str, auth: tuple[str, str], model: Model) -> None:
        self._embedder = Embedder(model)
        self._graphiti = Graphiti(
            uri, *auth, llm_client=NoLanguageModel(None), embedder=self._embedder, cross_encoder=NoReranker()
        )

    async def prepare(self, memories: list[dict], vectors: np.ndarray) -> None:
        """Untimed: the indexes, and the choice of ends for each fact, which stands in for extraction."""
        # The driver starts building them as it is made, and a second build would race with that one.
        await self._graphiti.driver._init_task
        self._entities: dict[str, EntityNode] = {}
        subjects = [memory.get("title") or memory.get("speaker") or "Someone" for memory in memories]
        self._names = Names(list(dict.fromkeys(subjects)))
        self._are_passages = any(memory.get("title") for memory in memories)
        named = [self._names.within(memory["text"]) for memory in memories]
        uses = Counter(name for names in named for name in names)
        self._ends = [
            (subject, min((name for name in names if name != subject), key=uses.get, default=subject))
            for subject, names in zip(subjects, named, strict=True)
        ]
        # Only edges are searched, so a name can borrow a memory's vector and cost no model time.
        self._name_vectors = dict(zip(subjects, vectors, strict=True))

    async def load(self, memories: list[dict], vectors: np.ndarray) -> None:
        for start in range(0, len(memories), BATCH):
            part = slice(start, start + BATCH)
            await self._load_batch(memories[part], vectors[part].tolist(), self._ends[part])

    async def _load_batch(self, memories: list[dict], vectors: list, ends: list[tuple[str, str]]) -> None:
        now = datetime.now(UTC)
        new = {
            name: EntityNode(name=name, group_id=GROUP, name_embedding=self._name_vectors[name].tolist())
            for name in dict.fromkeys(name for pair in ends for name in pair)
            if name not in self._entities
        }
        self._entities |= new
        episodes, mentions, facts = [], [], []
        for memory, vector, pair in zip(memories, vectors, ends, strict=True):
            source, target = (self._entities[name].uuid for name in pair)
            episode = EpisodicNode(
                name=str(memory["id"]),
                group_id=GROUP,
                source=EpisodeType.text,
                source_description="",
                content=content(memory),
                valid_at=now,
            )
            episodes.append(episode)
            common = {"group_id": GROUP, "created_at": now}
            mentions.append(EpisodicEdge(source_node_uuid=episode.uuid, target_node_uuid=source, **common))
            facts.append(
                EntityEdge(
                    uuid=str(memory["id"]),
                    source_node_uuid=source,
                    target_node_uuid=target,
                    name="RELATES_TO",
                    fact=episode.content,
                    fact_embedding=vector,
                    episodes=[episode.uuid],
                    **common,
                )
            )
        driver = self._graphiti.driver
        await add_nodes_and_edges_bulk(driver, episodes, mentions, list(new.values()), facts, self._embedder)
        for entity in new.values():
            entity.name_embedding = None

    async def search(self, question: str, limit: int) -> list[str]:
        methods = [EdgeSearchMethod.bm25, EdgeSearchMethod.cosine_similarity]
        origins = [self._entities[name].uuid for name in self._names.within(question) if self._are_passages]
        if origins:
            methods.append(EdgeSearchMethod.bfs)
        config = SearchConfig(edge_config=EdgeSearchConfig(search_methods=methods, bfs_max_depth=2), limit=limit)
        found = await self._graphiti.search_(question, config, [GROUP], bfs_origin_node_uuids=origins or None)
        return [edge.uuid for edge in found.edges]

    async def write(self, name: str, fact: str) -> None:
        """The bulk route with one entity and one edge: `add_triplet` searches twice and may call the LLM."""
        entity = EntityNode(name=name, group_id=GROUP)
        edge = EntityEdge(
            source_node_uuid=entity.uuid,
            target_node_uuid=next(iter(self._entities.values())).uuid,
            name="KNOWS",
            fact=fact,
            group_id=GROUP,
            created_at=datetime.now(UTC),
        )
        await add_nodes_and_edges_bulk(self._graphiti.driver, [], [], [entity], [edge], self._embedder)

    async def aclose(self) -> None:
        await self._graphiti.close()
