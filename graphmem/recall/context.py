"""A recall as text for a prompt."""

import os
from collections.abc import Sequence
from itertools import zip_longest

from graphmem import models
from graphmem.domain.statements import GENERATED, to_json

_FACTS, _MEMORIES = "Current facts:", "Memories, most relevant first:"
_SHORTEST_CUT = 80


def write(
    memories: Sequence[models.RecalledMemory],
    facts: Sequence[models.Relation | models.Attribute],
    max_chars: int | None,
) -> str:
    """A line for each fact and memory, with its date and source. Past `max_chars`, the last of each go."""
    labels = {memory.id: _label(memory.id) or f"#{number}" for number, memory in enumerate(memories, 1)}
    sections = {
        _FACTS: [_fact(fact, labels) for fact in facts],
        _MEMORIES: [_memory(memory, labels[memory.id]) for memory in memories],
    }
    if max_chars is not None:
        sections = _fitted(sections, max_chars)
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections.items() if lines)


def _fitted(sections: dict[str, list[str]], room: int) -> dict[str, list[str]]:
    kept: dict[str, list[str]] = {heading: [] for heading in sections}
    for lines in zip_longest(*sections.values()):
        for heading, line in zip(sections, lines, strict=True):
            overhead = 1 if kept[heading] else len(heading) + 1 + 2 * any(kept.values())
            if line and not kept[heading] and len(line) > room - overhead >= _SHORTEST_CUT:
                line = line[: room - overhead - 1] + "…"
            if line and len(line) + overhead <= room:
                kept[heading].append(line)
                room -= len(line) + overhead
    return kept


def _label(id: str) -> str | None:
    """An id that the caller chose. A generated one would mean nothing to a model."""
    if id.startswith(GENERATED) and len(id) >= len(GENERATED) + 16:
        return None
    # An imported file's id is its whole path, which a prompt has no need of.
    return os.path.basename(id) if os.path.isabs(id) else id  # noqa: PTH117, PTH119 - a Path is far slower


def validity(fact: models.Relation | models.Attribute) -> list[str]:
    """When a fact holds, apart from a start that is only when it was learned."""
    dates = {"since": None if fact.valid_from == fact.known_at else fact.valid_from, "until": fact.valid_until}
    return [f"{word} {moment.date()}" for word, moment in dates.items() if moment]


def _fact(fact: models.Relation | models.Attribute, labels: dict[str, str]) -> str:
    details = []
    if isinstance(fact, models.Relation):
        details += [
            f"{key}: {value if isinstance(value, str) else to_json(value)}" for key, value in fact.properties.items()
        ]
    details += validity(fact)
    origin = fact.origins[0]
    source = origin.snapshot or (origin.memory and (labels.get(origin.memory) or _label(origin.memory)))
    details.append(f"learned {fact.known_at.date()}" + (f" from {source}" if source else ""))
    return _item(f"{fact.text} ({'; '.join(details)})")


def _memory(memory: models.RecalledMemory, label: str) -> str:
    heading = ", ".join(filter(None, (label, str(memory.known_at.date()), memory.title, "OUTDATED" * memory.outdated)))
    return _item(f"[{heading}] {f'{memory.speaker}: ' if memory.speaker else ''}{memory.text}")


def _item(text: str) -> str:
    # Indenting keeps a stored text from passing for another item or a heading.
    return "- " + "\n  ".join(text.strip().splitlines())
