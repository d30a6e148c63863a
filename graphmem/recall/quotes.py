"""Which memories a context quotes, in what order, and what it says of each."""

from collections.abc import Mapping, Sequence
from datetime import tzinfo

from graphmem import models
from graphmem.domain import messages, timeline
from graphmem.domain.identity import normalise
from graphmem.domain.statements import MemoryRecord
from graphmem.read import context
from graphmem.read.context import Quote
from graphmem.read.presenter import text_fields
from graphmem.recall.exchanges import ACCOMPANIED, BESIDE, CORRECTS, PRECEDES, Companion

_COPY_CHARS = 2_000
_WITH_THEIR_REPLIES = 2


def quotes(
    memories: Sequence[models.RecalledMemory],
    limit: int,
    companions: Mapping[str, Sequence[Companion]],
    records: Mapping[str, MemoryRecord],
    zone: tzinfo,
) -> list[Quote]:
    """The memories by rank, with one line for copies of a text, and the turns of one exchange in their order.

    Those past `limit` are spare, and stand with the best turn of the same thread and day.
    """
    ranks = {memory.id: rank for rank, memory in enumerate(memories)}
    corrected = {id for id, own in companions.items() if any(one.relation == CORRECTS for one in own)}
    found: dict[str, Quote] = {}
    exchanges: dict[str, int] = {}
    days: dict[object, str] = {}
    for copies in timeline.grouped(memories, lambda memory: _content(memory, companions)):
        rank, memory = ranks[copies[0].id], max(copies, key=lambda one: one.known_at)
        spare, earlier = rank >= limit, found.get(memory.id)
        label, weight = context.label(memory.id) or ("" if spare else f"#{rank + 1}"), 1 / (1 + rank / 3)
        quote = Quote(memory, label, _notes(copies, memory, corrected), _remark(memory), weight, spare)
        found[memory.id] = (
            earlier._replace(notes=[*earlier.notes, *quote.notes], remark=quote.remark) if earlier else quote
        )
        own = [
            one
            for one in companions.get(memory.id, ())
            if _is_needed(one, rank, ranks.get(one.record.id, limit) < limit)
        ]
        first = days.setdefault((memory.thread or memory.id, memory.known_at.date()), memory.id)
        ids = [memory.id, *(one.record.id for one in own), *([first] if spare else [])]
        joined = {rank, *(exchanges[id] for id in ids if id in exchanges)}
        exchanges |= dict.fromkeys([*ids, *(id for id, other in exchanges.items() if other in joined)], min(joined))
        for one in own:
            if ranks.get(one.record.id, limit) >= limit and one.record.id not in found:
                turn, share = (
                    models.MemoryText(**text_fields(one.record, zone)),
                    1.01 if one.relation == CORRECTS else 0.5,
                )
                note = f"{one.relation} {label or 'the above'}"
                found[turn.id] = Quote(
                    turn,
                    context.label(turn.id) or "",
                    [note],
                    "",
                    weight * share / (1 + 3 * _is_aside(one, rank)),
                    spare or _is_aside(one, rank),
                )
    order = sorted(found, key=lambda id: (exchanges[id], records[id].known_at, records[id].seq))
    return [found[id] for id in order]


def _is_aside(companion: Companion, rank: int) -> bool:
    """The assistant's replies are long, and say little that the user did not."""
    return rank >= _WITH_THEIR_REPLIES and companion.record.speaker == messages.ASSISTANT


def _is_needed(companion: Companion, rank: int, is_hit: bool) -> bool:
    return is_hit or companion.relation == CORRECTS or (rank < ACCOMPANIED and companion.relation != BESIDE)


def _content(memory: models.RecalledMemory, companions: Mapping[str, Sequence[Companion]]) -> object:
    # Two turns that say "yes" to different questions are no copies.
    asked = tuple(one.record.text for one in companions.get(memory.id, ()) if one.relation == PRECEDES)
    text = normalise(memory.text) if len(memory.text) < _COPY_CHARS else memory.text
    return memory.title, memory.speaker, text, asked


def _notes(copies: Sequence[models.RecalledMemory], memory: models.RecalledMemory, corrected: set[str]) -> list[str]:
    days = sorted({str(one.known_at.date()) for one in copies})[:-1]
    earlier = f" and {len(days) - 3} earlier days" if days[4:] else ""
    repeated = f"also said on {', '.join(days[-3:] if earlier else days)}{earlier}" if days else "said more than once"
    notes = {"OUTDATED": memory.outdated, "CORRECTED below": memory.id in corrected, repeated: len(copies) > 1}
    return [note for note, applies in notes.items() if applies]


def _remark(memory: models.RecalledMemory) -> str:
    return (
        f"no longer true: {'; '.join(memory.outdated_facts)}" if memory.outdated_facts and not memory.outdated else ""
    )
