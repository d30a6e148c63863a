"""Draw facts at random from real conversations, for a judge to label: `python -m training.sample DATA`."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from graphmem.extraction import LocalExtractor, Passage, StatedAttribute, StatedRelation
from training.sources import rows

# No mistake in these guided an example or a threshold.
_HELD_OUT = ("locomo-2", "locomo-3", "locomo-4", "realtalk-4", "realtalk-6", "realtalk-8")
_ASSISTANT_TURNS = 1500
_SAID_AT = datetime(2024, 6, 1, tzinfo=UTC)


def _passages(data: Path, chance: random.Random) -> Iterator[Passage]:
    for name in _HELD_OUT:
        for row in rows(data / "recall" / name / "memories.jsonl"):
            yield Passage(row["text"], _SAID_AT, speaker=row["speaker"])
    files = [file for file in data.glob("longmemeval/*/messages.jsonl") if int(file.parent.name) % 2]
    turns = sorted({row["content"] for file in files for row in rows(file) if row["role"] == "user"})
    yield from (Passage(text, _SAID_AT, speaker="Sam") for text in chance.sample(turns, _ASSISTANT_TURNS))


def _shown(fact: StatedRelation | StatedAttribute) -> tuple[str, bool]:
    """The fact in a line, and whether it is an ending."""
    if isinstance(fact, StatedAttribute):
        value = f"no longer {fact.denies or 'so'}" if fact.value is None else fact.value
        return f"{fact.entity.words}: {fact.key} = {value}", fact.value is None
    source, target = (end.words if end else "(any)" for end in (fact.source, fact.target))
    return f"{source} {fact.type} {target}{' is over' * fact.ended}", fact.ended


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--facts", default=200, show_default=True)
def main(data: Path, facts: int) -> None:
    """Print that many facts, and then every ending, as JSON Lines with the texts that they were read from."""
    chance = random.Random(0)
    passages = list(_passages(data, chance))
    found = []
    for passage, extraction in zip(passages, LocalExtractor().extract(passages), strict=True):
        for fact, ending in map(_shown, (*extraction.all_relations, *extraction.attributes)):
            found.append({"fact": fact, "ending": ending, "speaker": passage.speaker, "text": passage.text})
    click.echo(f"{len(found)} facts in {len(passages)} turns", err=True)
    for sample, drawn in (("facts", chance.sample(found, facts)), ("endings", [row for row in found if row["ending"]])):
        for row in drawn:
            click.echo(json.dumps({"sample": sample, **row}, ensure_ascii=False))


if __name__ == "__main__":
    main()
