"""Facts and memories as text for a prompt. The library, the tools and the command line all write it here."""

import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import chain
from typing import NamedTuple

from graphmem import models
from graphmem.domain import context_format as headings
from graphmem.domain import times, wording
from graphmem.domain.statements import MemoryRecord, is_generated
from graphmem.read.excerpt import cut, excerpt, one_line

_OPAQUE = re.compile(r"(?:[0-9a-f][-.]?){16}|(?=[a-z]{0,23}[0-9])[0-9a-z]{24}", re.IGNORECASE)
"""A UUID, a digest, a long serial number or a random token."""
Fact = models.Relation | models.Attribute

DEFAULT_CHARS = 6_000
_DEFAULT_QUOTE = 1_500
_FACT_CHARS = 500
_NAME_CHARS = 100
_SHORTEST_QUOTE = 60
FAIR_QUOTE = 300
"""The room that a memory is given before the next one gets any."""
_FACTS_SHARE = 0.35
"""Of the room, when the memories could fill it."""
_LONG_SHARE = 0.4
"""Of the room that is left for spare memories, what the others may take to show more of a long text."""


class Said(NamedTuple):
    """As much of a memory as a quotation shows."""

    id: str
    text: str
    title: str | None
    speaker: str | None
    known_at: datetime
    valid_until: datetime | None


class Quote(NamedTuple):
    """A memory to show. `notes` stand beside its date, and `remark` after its text."""

    memory: Said | models.MemoryText
    label: str
    notes: Sequence[str] = ()
    remark: str = ""
    weight: float = 1.0
    """Its claim on the room when texts must be shortened. The lightest are left out first."""
    spare: bool = False
    """Whether it is shown only in the room that the facts and the other memories leave."""


@dataclass
class Context:
    """Each list is in order of importance. `terms` pick the part of a long text that is shown."""

    standing: Sequence[Fact] = ()
    facts: Sequence[Fact] = ()
    doubtful: Sequence[Fact] = ()
    quotes: Sequence[Quote] = ()
    terms: Collection[int] = ()
    weak: bool = False
    facts_heading: str = headings.FACTS
    quotes_heading: str = headings.MEMORIES
    show_ids: bool = False
    reminders: Sequence[Quote] = ()
    """Short turns that are quoted whole after the standing facts."""

    def text(self, max_chars: int | None = None, default: int = DEFAULT_CHARS) -> str:
        """One line for each item, within `max_chars`. It ends with a line break, so what follows it stands apart."""
        room, longest = (default, _DEFAULT_QUOTE) if max_chars is None else (max_chars, max_chars)
        warning = [headings.WEAK] if self.weak and len(headings.WEAK) < room else []
        # The last section needs no blank line after it.
        room += 1 - _size(warning)
        quoted = [(quote, *self._frame(quote)) for quote in self.quotes]
        needed = [a + quote.memory.text[:longest] + b for quote, a, b in quoted if not quote.spare]
        wanted = _size([self.quotes_heading, *needed]) if needed else 0
        standing = self._facts(headings.STANDING, self.standing, max(room - wanted, room * 2 // 3), self.reminders)
        room -= _size(standing)
        share = max(room - wanted, int(room * _FACTS_SHARE))
        doubtful = self._facts(headings.DOUBTFUL, self.doubtful, share // 2 if self.facts else share)
        current = self._facts(self.facts_heading, self.facts, share - _size(doubtful))
        memories = self._quotes(quoted, room - _size(current) - _size(doubtful), longest)
        if not memories:
            current = self._facts(self.facts_heading, self.facts, room - _size(doubtful))
        sections = filter(None, (warning, standing, current, doubtful, memories))
        return "\n".join("".join(f"{line}\n" for line in section) for section in sections)

    def _facts(self, heading: str, facts: Iterable[Fact], room: int, turns: Iterable[Quote] = ()) -> list[str]:
        lines, room = [heading], room - _size([heading])
        labels = {quote.memory.id: quote.label for quote in self.quotes if quote.label}
        stated = (fact_line(fact, labels, show_id=self.show_ids) for fact in facts)
        for line in chain(stated, (inert(turn.memory.text).join(self._frame(turn)) for turn in turns)):
            if len(line) < room:
                lines.append(line)
                room -= len(line) + 1
            elif room < _SHORTEST_QUOTE:
                break
        return lines if len(lines) > 1 else []

    def _frame(self, quote: Quote) -> tuple[str, str]:
        """What stands before and after a memory's text."""
        memory = quote.memory
        until = f"holds until {memory.valid_until.date()}" if memory.valid_until else None
        about = (quote.label, str(memory.known_at.date()), memory.title, until, *quote.notes)
        before = f"- [{', '.join(filter(None, (inert(part, _NAME_CHARS) for part in about if part)))}] "
        before += f"{inert(memory.speaker, _NAME_CHARS)}: " if memory.speaker else ""
        after = f" ({inert(quote.remark)})" if quote.remark else ""
        return before, after + id_tag(memory.id) * self.show_ids

    def _quotes(self, quoted: Sequence[tuple[Quote, str, str]], room: int, longest: int) -> list[str]:
        room -= _size([self.quotes_heading])
        sizes: dict[int, int] = {}
        kept = 0
        for i in sorted(range(len(quoted)), key=lambda i: (quoted[i][0].spare, -quoted[i][0].weight)):
            quote, before, after = quoted[i]
            if not quote.spare:
                kept = min(kept + max(min(len(quote.memory.text), longest) - FAIR_QUOTE, 0), int(room * _LONG_SHARE))
            frame = len(before) + len(after) + 1
            size = min(len(quote.memory.text), FAIR_QUOTE, FAIR_QUOTE if sizes else room - frame)
            if min(len(quote.memory.text), _SHORTEST_QUOTE) <= size <= room - frame - kept * quote.spare:
                sizes[i] = size
                room -= frame + size
        claims = {
            i: (min(len(quoted[i][0].memory.text), longest) - size, quoted[i][0].weight) for i, size in sizes.items()
        }
        lines = []
        for i, more in sorted(_shared_out(room, claims).items()):
            quote, before, after = quoted[i]
            lines.append(before + _no_ids(excerpt(quote.memory.text, self.terms, sizes[i] + more)) + after)
        return [self.quotes_heading, *lines] if lines else []


def said(memory: MemoryRecord, zone: tzinfo) -> Said:
    moments = times.said(memory.known_at, memory.zone, zone), times.bounded(memory.valid_until, memory.zone, zone)
    return Said(memory.id, memory.text, memory.title, memory.speaker, *moments)


def quotation(memory: MemoryRecord, zone: tzinfo) -> Quote:
    return Quote(said(memory, zone), label(memory.id) or "")


def room_for(memories: int) -> int:
    """The default size of a context for which that many memories were asked."""
    return max(DEFAULT_CHARS, memories * DEFAULT_CHARS // 10)


def _shared_out(room: int, claims: Mapping[int, tuple[int, float]]) -> dict[int, int]:
    """The room divided by weight among claims of a size and a weight. None gets more than its size."""

    def shares(level: int) -> dict[int, int]:
        return {i: min(size, int(level * weight)) for i, (size, weight) in claims.items()}

    enough = int(max((size / weight for size, weight in claims.values()), default=0)) + 1
    if sum(shares(enough).values()) <= room:
        return shares(enough)
    return shares(bisect_right(range(enough), room, key=lambda level: sum(shares(level).values())) - 1)


def _size(section: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in section) + bool(section)


def label(id: str) -> str | None:
    """An id that the caller chose. A generated one, theirs or ours, would take room and mean nothing to a model."""
    # An imported file's id is its whole path, which a prompt has no need of.
    name = os.path.basename(id) if os.path.isabs(id) else id  # noqa: PTH117, PTH119 - a Path is far slower
    return None if is_generated(id) or _OPAQUE.search(name) else name


def fact_line(fact: Fact, labels: Mapping[str, str] | None = None, *, show_id: bool = False) -> str:
    """A fact with its dates and its source. `labels` names the memories that are shown with it."""
    properties = fact.properties if isinstance(fact, models.Relation) else {}
    given = "; ".join(f"{key}: {wording.shown(value)}" for key, value in properties.items())
    dates = {"since": None if fact.valid_from == fact.known_at else fact.valid_from, "until": fact.valid_until}
    shown = next((labels[id] for id in fact.memories if labels and id in labels), None)
    origin = fact.origins[0]
    source = origin.snapshot or shown or (origin.memory and label(origin.memory))
    details = (
        inert(given),
        *(f"{word} {moment.date()}" for word, moment in dates.items() if moment),
        f"learned {fact.known_at.date()}" + (f" from {inert(source, _NAME_CHARS)}" if source else ""),
    )
    return f"- {inert(fact.text)} ({'; '.join(filter(None, details))})" + id_tag(fact.id) * show_id


def id_tag(id: str) -> str:
    # An id is quoted back to a tool, so its line breaks are spelled out rather than dropped.
    return f" [id {id if id.isprintable() else id.encode('unicode_escape').decode()}]"


def inert(text: str, most: int = _FACT_CHARS) -> str:
    """Stored text as part of one line."""
    return _no_ids(cut(one_line(text), most))


def _no_ids(text: str) -> str:
    """Stored text must not offer an agent an id to erase."""
    return text.replace("[id ", "[id:")
