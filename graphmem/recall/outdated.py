"""Which memories have been overtaken, and by which."""

from collections.abc import Container, Iterable, Mapping, Sequence

from graphmem.domain import timeline
from graphmem.domain.statements import Assertion
from graphmem.read.entities import ReadResult

_LONGEST_SUCCESSION = 50


def successors(details: ReadResult) -> dict[str, list[str]]:
    """For each memory with a fact that has been ended or superseded, the memories that did it, if any."""
    found: dict[str, list[str]] = {}
    for fact in details.answer.statements:
        if isinstance(fact, Assertion) and fact.memory and fact.endings:
            end = timeline.first_end(fact, details.reader)
            if end and end.at <= details.valid_at and end.at < fact.expiry and end.memory != fact.memory:
                found.setdefault(fact.memory, []).extend([end.memory] if end.memory else [])
    values = details.values
    current = {(p.statements[0].source, p.statements[0].key): p for p in values if p.covers(details.valid_at)}
    for period in values:
        now = current.get((period.statements[0].source, period.statements[0].key))
        if now and period.end <= details.valid_at and now.statements[0].value != period.statements[0].value:
            later = [attribute.memory for attribute in now.statements if attribute.memory]
            for attribute in period.statements:
                if attribute.memory and attribute.memory not in later and attribute.expiry > period.end:
                    found.setdefault(attribute.memory, []).extend(later[:1])
    return found


def reordered(ranked: Iterable[str], after: Mapping[str, list[str]], usable: Container[str]) -> dict[str, str]:
    """The memories with each one's successors just above it, and for each the one whose place it shares."""
    order: dict[str, str] = {}
    for id in ranked:
        _place((id,), order, after, usable)
    return order


def _place(chain: Sequence[str], order: dict[str, str], after: Mapping[str, list[str]], usable: Container[str]) -> None:
    for successor in after.get(chain[-1], ()) if len(chain) < _LONGEST_SUCCESSION else ():
        if successor in usable and successor not in order and successor not in chain:
            _place((*chain, successor), order, after, usable)
    order.setdefault(chain[-1], chain[0])
