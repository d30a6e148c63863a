"""What statements add up to over time: the periods of a relation, and the values of an attribute."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Generic, TypeVar

from graphmem.domain.scopes import Reader
from graphmem.domain.statements import Assertion, AttributeStatement, Dated, End, Statement
from graphmem.domain.times import DAWN, NEVER

_S = TypeVar("_S")
_D = TypeVar("_D", bound=Dated)
_ORDER = attrgetter("order")
CLEARED = "null"


@dataclass
class Period(Generic[_D]):
    """A stretch of time, and the statements that say that one thing was so throughout it."""

    start: int
    end: int
    statements: list[_D]

    def covers(self, moment: int) -> bool:
        return self.start <= moment < self.end


def grouped(statements: Iterable[_S], key: Callable[[_S], Hashable]) -> list[list[_S]]:
    groups: defaultdict[Hashable, list[_S]] = defaultdict(list)
    for statement in statements:
        groups[key(statement)].append(statement)
    return list(groups.values())


def first_end(assertion: Assertion, reader: Reader) -> End | None:
    """The earliest ending of the assertion that the reader knows of."""
    seen = (end for end in assertion.endings if reader.sees(end.known_at, end.scope, end.retracted_at))
    return min(seen, key=lambda end: end[:2], default=None)


def relations(statements: Iterable[Statement], reader: Reader) -> Iterator[Period[Assertion]]:
    """The periods of each relation, from visible statements. Those that overlap are one period."""
    assertions = (statement for statement in statements if isinstance(statement, Assertion))
    for group in grouped(assertions, attrgetter("triple")):
        periods: list[Period[Assertion]] = []
        for assertion in sorted(group, key=_ORDER):
            ending = first_end(assertion, reader) if assertion.endings else None
            end = min(assertion.expiry, ending.at) if ending else assertion.expiry
            # A statement can end before it starts, if it is later learned to have ended earlier. One with the
            # same end as the last period joins that period.
            if periods and (assertion.start < periods[-1].end or end == periods[-1].end):
                periods[-1].end = max(periods[-1].end, end)
                periods[-1].statements.append(assertion)
            else:
                periods.append(Period(assertion.start, end, [assertion]))
        yield from periods


def attributes(statements: Iterable[Statement]) -> Iterator[Period[AttributeStatement]]:
    """The periods of each value of each attribute, from visible statements, with cleared ones among them."""
    attributes = (statement for statement in statements if isinstance(statement, AttributeStatement))
    for group in grouped(attributes, lambda attribute: (attribute.source.id, attribute.key)):
        periods: list[Period[AttributeStatement]] = []
        for start, end, attribute in _reigns(sorted(_after_withdrawals(group), key=_ORDER)):
            if periods and periods[-1].end == start and periods[-1].statements[0].value == attribute.value:
                periods[-1].end = end
                periods[-1].statements.append(attribute)
            else:
                periods.append(Period(start, end, [attribute]))
        yield from (period for period in periods if period.end != DAWN)


def _after_withdrawals(attributes: Sequence[AttributeStatement]) -> Iterator[AttributeStatement]:
    expiries = {attribute.only: attribute.start for attribute in attributes if attribute.only}
    for attribute in attributes:
        if attribute.id not in expiries and not attribute.only:
            yield attribute
        elif not attribute.only and attribute.start < (until := min(expiries[attribute.id], attribute.expiry)):
            yield replace(attribute, valid_from=attribute.start, valid_until=until)


def _reigns(attributes: Sequence[AttributeStatement]) -> Iterator[tuple[int, int, AttributeStatement]]:
    """From when to when each value applies. When one expires, the latest unexpired one before it applies again."""
    standing: list[AttributeStatement] = []
    for attribute, following in zip(attributes, [*(s.start for s in attributes[1:]), NEVER], strict=False):
        standing.append(attribute)
        now = attribute.start
        while standing:
            top = standing[-1]
            if top.expiry > now:
                yield now, min(top.expiry, following), top
                now = min(top.expiry, following)
                if now == following:
                    break
            standing.pop()
