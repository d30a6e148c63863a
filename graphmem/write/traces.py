"""What is left of a turn whose words are erased, so that sending its transcript again does not bring them back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from graphmem.domain import transcripts
from graphmem.domain.statements import MemoryRecord, Trace, is_generated
from graphmem.repository.unfiltered_reads import UnfilteredReads


def left_by(unfiltered: UnfilteredReads, memories: Iterable[MemoryRecord]) -> list[Trace]:
    """A trace for each turn among these, which must still be stored. A passage stands for its whole turn."""
    turns = {one.document or one.id: one for one in memories if _is_turn(one)}
    texts = _passages(unfiltered, [id for id, one in turns.items() if one.document])
    found = []
    for id, one in turns.items():
        parts = transcripts.parts_of(id)
        words = parts[0] if parts else transcripts.fingerprint(" ".join(texts.get(id) or transcripts.texts(one.text)))
        found.append(
            Trace(
                thread=transcripts.thread_key(one.thread or ""),
                scope=one.scope,
                known_at=one.known_at,
                seq=one.seq,
                place=one.place,
                words=transcripts.mark(words),
                id=None if is_generated(id) else transcripts.mark(id),
                speaker=transcripts.mark(one.speaker) if one.speaker and one.place is not None else None,
            )
        )
    return found


def _is_turn(memory: MemoryRecord) -> bool:
    # Release 0.1.0 gave a turn a role, but no place.
    return bool(memory.thread) and (memory.place is not None or "role" in json.loads(memory.metadata or "{}"))


def _passages(unfiltered: UnfilteredReads, documents: Sequence[str]) -> Mapping[str | None, list[str]]:
    found = defaultdict[str | None, list[str]](list)
    stored = unfiltered.memories([], documents).memories if documents else []
    for passage in sorted(stored, key=lambda one: (len(one.id), one.id)):
        found[passage.document].append(passage.text)
    return found
