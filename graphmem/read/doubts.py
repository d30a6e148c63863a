"""Facts that hold by the rules of time, but that a careful reader of their sources would not call current."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from graphmem import models
from graphmem.domain import timeline
from graphmem.domain.identity import normalise
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.domain.timeline import CLEARED, Period
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_ONE_AT_A_TIME = frozenset({"WORKS_AT", "REPORTS_TO", "SPOUSE_OF", "PARTNER_OF"})
_BESIDE = re.compile(r"\b(?:also|too|as well|both|second|another|side|part.time|freelanc\w+|weekends|evenings)\b", re.I)
_CONTACT = frozenset({"email", "phone"})


class Doubts(NamedTuple):
    current: set[str]
    """The ids of the statements behind current facts that are in doubt."""
    rivals: list[Period[AttributeStatement]]
    """Values that a later one has superseded, but that may still be true of a namesake."""

    def covers(self, period: Period[Any]) -> bool:
        return period.statements[0].id in self.current

    def rival_facts(self, found: ReadResult) -> list[models.Relation | models.Attribute]:
        """The rivals as they were stated, without the end that the later value would give them."""
        return [found.stated_attribute(period.statements[-1]) for period in self.rivals]


def doubts(reads: Reads, found: ReadResult, relations: list[Period[Assertion]]) -> Doubts:
    """Text has given someone a second employer, boss or partner, and has not said what became of the first.

    The first may be over. Or these are two people of one name, if their details changed at the same point.
    """
    read = [p for p in relations if p.statements[0].type in _ONE_AT_A_TIME and all(s.memory for s in p.statements)]
    pairs = [
        (old, new)
        for group in timeline.grouped(read, lambda p: (p.statements[0].source, p.statements[0].type))
        for old, new in pairwise(sorted(group, key=_first_said))
        if _last_said(old) < _first_said(new) and not _sources(old) & _sources(new)
    ]
    said = reads.spoken(sorted({id for _, new in pairs for id in _sources(new)}))
    result = Doubts(set(), [])
    for old, new in pairs:
        texts = [said[id] for id in _sources(new) if id in said]
        if any(_BESIDE.search(one.text) for one in texts):
            continue
        result.current.add(old.statements[0].id)
        if all(normalise(one.speaker or "") != new.statements[0].source.key for one in texts):
            for before, after in _changed_with(found, old, new):
                result.rivals.append(before)
                result.current.update((after.statements[0].id, new.statements[0].id))
    return result


def _changed_with(
    found: ReadResult, old: Period[Assertion], new: Period[Assertion]
) -> list[tuple[Period[AttributeStatement], Period[AttributeStatement]]]:
    """The values that came with the first relation, each with the current one that came with the second."""
    own = [p for p in found.values if p.statements[0].source == old.statements[0].source and _sources(p)]
    return [
        (before, after)
        for group in timeline.grouped(own, lambda p: p.statements[0].key)
        for before, after in pairwise(group)
        if after.covers(found.valid_at) and CLEARED not in (before.statements[0].value, after.statements[0].value)
        if _last_said(before) < _first_said(new) <= _last_said(after)
        if _sources(after) & _sources(new) or after.statements[0].key in _CONTACT
    ]


def _sources(period: Period[Any]) -> set[str]:
    return {statement.memory for statement in period.statements if statement.memory}


def _first_said(period: Period[Any]) -> tuple[int, int]:
    return min((statement.known_at, statement.seq) for statement in period.statements)


def _last_said(period: Period[Any]) -> tuple[int, int]:
    return max((statement.known_at, statement.seq) for statement in period.statements)
