"""What is derived from a memory for search, and kept on its node so that loading it needs no model."""

from collections import Counter

import numpy as np

from graphmem.domain import words
from graphmem.domain.statements import MemoryRecord
from graphmem.domain.times import NEVER
from graphmem.domain.where import tags_of
from graphmem.index.arrays import LARGEST_TAG
from graphmem.repository.parameters import IndexedMemory

TERM = np.dtype([("key", "<u4"), ("count", "u1")])
PLAIN, SPEAKER, TITLE = 0, 1, 2
_ROLES = {None: PLAIN, "speaker": SPEAKER, "title": TITLE}


def searched_text(text: str, title: str | None, speaker: str | None) -> str:
    """What a memory is embedded as."""
    return ": ".join(part for part in (title, speaker, text) if part)


def tag_key(tag: str) -> int:
    return int(tag[:8], 16)


def indexed(memory: MemoryRecord) -> IndexedMemory:
    found = tags_of(memory)
    # Tags are stored among the terms, and told from them by a count of 0.
    counts = Counter(words.terms(f"{memory.title or ''}\n{memory.text}"))
    pairs = [(key, min(count, LARGEST_TAG)) for key, count in counts.items()]
    terms = np.array(pairs + [(tag_key(tag), 0) for tag in found], TERM).tobytes()
    return IndexedMemory(memory, {"terms": terms, "tags": found or None, "links": _links(memory)})


def _links(memory: MemoryRecord) -> list[str]:
    """For each entity, its role and id. A link that was corrected also has the times between which it stands."""
    roles: dict[str, int] = {}
    corrected = []
    for mention in memory.mentions:
        id, role = mention.source.id, _ROLES[mention.role]
        if mention.retracted_at is None and mention.known_at == memory.known_at:
            roles[id] = max(role, roles.get(id, PLAIN))
        else:
            until = NEVER if mention.retracted_at is None else mention.retracted_at
            corrected.append(f"{role}{id} {mention.known_at} {until}")
    return [f"{role}{id}" for id, role in roles.items()] + corrected
