"""Which memories a context quotes, in what order, and what it says of each."""

from collections.abc import Sequence
from datetime import tzinfo

from graphmem.domain import messages, timeline, times
from graphmem.domain.identity import normalise
from graphmem.domain.statements import MemoryRecord
from graphmem.read import context
from graphmem.read.context import Quote
from graphmem.recall.exchanges import ACCOMPANIED, BESIDE, CORRECTS, PRECEDES, Companion
from graphmem.recall.surroundings import Surroundings

_COPY_CHARS = 2_000
_WITH_THEIR_REPLIES = 2
"""Past so many hits, the assistant's reply is spare: it is long, and says little that the user did not."""
_DAYS_LISTED = 3


def quotes(hits: Sequence[str], further: Sequence[MemoryRecord], around: Surroundings, zone: tzinfo) -> list[Quote]:
    """The hits by rank, with one line for copies of a text, and the turns of one exchange in their order.

    The further turns are spare. Each stands with the best turn of the same thread and day.
    """
    shown = _Quotes(around, zone)
    ranks = {id: rank for rank, id in enumerate(hits)}
    for copies in timeline.grouped((around.records[id] for id in hits), shown.content):
        rank, memory = ranks[copies[0].id], max(copies, key=lambda one: one.known_at)
        label = context.label(memory.id) or f"#{rank + 1}"
        shown.add(memory, _weight(rank), _repeated(copies, zone), label=label)
        own = [one for one in around.companions.get(memory.id, ()) if one.record.id in ranks or _is_needed(one, rank)]
        shown.join(rank, [memory.id, *(one.record.id for one in own)])
        for turn, relation, _ in own:
            if turn.id not in ranks:
                spare = rank >= _WITH_THEIR_REPLIES and turn.speaker == messages.ASSISTANT
                share = 1 if relation == CORRECTS else 1 / 8 if spare else 1 / 2
                shown.add(turn, _weight(rank) * share, [f"{relation} {label}"], spare=spare)
    days = {shown.day(id): shown.exchanges[id] for id in reversed(shown.quotes)}
    for rank, turn in enumerate(further, len(hits)):
        if turn.id not in shown.quotes:
            corrections = [one.record for one in around.companions.get(turn.id, ()) if one.relation == CORRECTS]
            # A correction is the heavier, so that it is never the one to be left out.
            for one in (*corrections, turn):
                shown.add(one, _weight(rank - (one is not turn)), spare=True)
            exchange = days.setdefault(shown.day(turn.id), rank)
            shown.exchanges = dict.fromkeys((one.id for one in (*corrections, turn)), exchange) | shown.exchanges
    return shown.in_order()


class _Quotes:
    def __init__(self, around: Surroundings, zone: tzinfo) -> None:
        self._around, self._zone = around, zone
        self.quotes: dict[str, Quote] = {}
        self.exchanges: dict[str, int] = {}
        """For each, the rank of the best hit among the turns that are shown together."""

    def add(
        self, memory: MemoryRecord, weight: float, notes: Sequence[str] = (), *, label: str = "", spare: bool = False
    ) -> None:
        """Quote a memory, unless that has been done, and say what has become of it."""
        around, id = self._around, memory.id
        if id not in self.quotes:
            outdated = around.is_outdated(id)
            corrected = any(one.relation == CORRECTS for one in around.companions.get(id, ()))
            notes = [*["OUTDATED"] * outdated, *["CORRECTED below"] * corrected, *notes]
            partly = id in around.overtaken and not outdated
            remark = f"no longer true: {'; '.join(around.overtaken[id].facts)}" if partly else ""
            said = context.said(memory, self._zone)
            self.quotes[id] = Quote(said, label or context.label(id) or "", notes, remark, weight, spare)

    def join(self, rank: int, ids: Sequence[str]) -> None:
        joined = {rank, *(self.exchanges[id] for id in ids if id in self.exchanges)}
        others = (id for id, other in self.exchanges.items() if other in joined)
        self.exchanges |= dict.fromkeys([*ids, *others], min(joined))

    def day(self, id: str) -> object:
        return self._around.records[id].thread or id, self.quotes[id].memory.known_at.date()

    def content(self, memory: MemoryRecord) -> object:
        # Two turns that say "yes" to different questions are no copies.
        asked = tuple(one.record.text for one in self._around.companions.get(memory.id, ()) if one.relation == PRECEDES)
        text = normalise(memory.text) if len(memory.text) < _COPY_CHARS else memory.text
        return memory.title, memory.speaker, text, asked

    def in_order(self) -> list[Quote]:
        records = self._around.records
        order = sorted(self.quotes, key=lambda id: (self.exchanges[id], records[id].known_at, records[id].seq))
        return [self.quotes[id] for id in order]


def _weight(rank: int) -> float:
    return 1 / (1 + rank / 3)


def _is_needed(companion: Companion, rank: int) -> bool:
    return companion.relation == CORRECTS or (rank < ACCOMPANIED and companion.relation != BESIDE)


def _repeated(copies: Sequence[MemoryRecord], zone: tzinfo) -> list[str]:
    if len(copies) == 1:
        return []
    days = sorted({str(times.said(one.known_at, one.zone, zone).date()) for one in copies})[:-1]
    if len(days) > _DAYS_LISTED + 1:
        return [f"also said on {', '.join(days[-_DAYS_LISTED:])} and {len(days) - _DAYS_LISTED} earlier days"]
    return [f"also said on {', '.join(days)}" if days else "said more than once"]
