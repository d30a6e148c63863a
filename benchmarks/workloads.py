"""The data that the speed benchmarks store and ask about."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from faker.providers.person.en import Provider

FIRST_NAMES, LAST_NAMES = sorted({*Provider.first_names}), sorted({*Provider.last_names})


class Workload(NamedTuple):
    memories: list[dict]
    questions: list[dict]


def read_rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def real(folders: Sequence[Path], most: int | None = None) -> Workload:
    """Some sets as one, with the questions that its first `most` memories can answer."""
    memories, questions = [], []
    for folder in folders:
        memories += [row | {"id": f"{folder.name}/{row['id']}"} for row in read_rows(folder / "memories.jsonl")]
        questions += [
            {"question": row["question"], "evidence": [f"{folder.name}/{id}" for id in row["evidence"]]}
            for row in read_rows(folder / "questions.jsonl")
        ]
    ids = {row["id"] for row in memories[:most]}
    random.Random(0).shuffle(questions)
    return Workload(memories[:most], [row for row in questions if ids.issuperset(row["evidence"])])


def person(number: int) -> str:
    """A different name for each number up to three million."""
    turn, first = divmod(number, len(FIRST_NAMES))
    return f"{FIRST_NAMES[first * 7919 % len(FIRST_NAMES)]} {LAST_NAMES[(turn + first) % len(LAST_NAMES)]}"


class Invented:
    """As many people as memories. Each memory is about one and mentions two more, a few of whom are hubs.

    Its other words are drawn from real text, so that they are as common or rare as real ones.
    """

    def __init__(self, size: int, text: str) -> None:
        self.size = size
        self._words = re.findall(r"\b[a-z]{2,}\b", text)
        self._popularity = list(accumulate(1 / (rank + 10) for rank in range(size)))

    def _memory(self, number: int) -> dict:
        chance = random.Random(number)
        popular = chance.choices(range(self.size), cum_weights=self._popularity)[0]
        names = [person(number), person(popular), person(chance.randrange(self.size))]
        text = " ".join(f"{name} {' '.join(chance.choices(self._words, k=10))}." for name in names)
        return {"id": str(number), "title": names[0], "text": text, "entities": [("PERSON", name) for name in names]}

    def memories(self) -> Iterator[dict]:
        return map(self._memory, range(self.size))

    def questions(self, count: int) -> list[dict]:
        """Each names the subject of a memory, or in one case of four its popular mention, with some of its words."""
        chance, found = random.Random(-1), []
        for asked in range(count):
            memory = self._memory(chance.randrange(self.size))
            words = chance.sample([word for word in memory["text"].split() if word.islower()], 5)
            found.append({"question": f"What did {memory['entities'][asked % 4 == 0][1]} {' '.join(words)}?"})
        return found


def relations(people: int, count: int) -> Iterator[dict]:
    chance = random.Random(1)
    for number in range(count):
        yield {
            "source": person(number % people),
            "source_type": "PERSON",
            "type": "KNOWS",
            "target": person(chance.randrange(people)),
            "target_type": "PERSON",
        }
