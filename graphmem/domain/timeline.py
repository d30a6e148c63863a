"""What statements add up to over time: the periods of a relation, and the values of an attribute."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Generic, TypeVar

from graphmem.domain.scopes import PUBLIC, Reader
from graphmem.domain.statements import Assertion, AttributeStatement, Dated, End, Ending, RelationStatement, Statement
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
            # Learning today that it ended last year leaves a statement that ends before it starts.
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
    """When each value prevails. One that expires uncovers the latest unexpired one beneath it."""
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


def endings(links: Sequence[RelationStatement]) -> dict[str, list[End]]:
    """What ends each assertion, by id, given all statements about its relation and, for a role, its holders."""
    enders: dict[str, list[RelationStatement]] = {link.id: [] for link in links if isinstance(link, Assertion)}
    for link in links:
        if isinstance(link, Ending) and link.only in enders:
            enders[link.only].append(link)
    for group in grouped(links, attrgetter("triple")):
        stops = [link for link in group if isinstance(link, Ending) and link.only is None]
        for assertion in group:
            if isinstance(assertion, Assertion):
                enders[assertion.id] += [stop for stop in stops if _stops(stop, assertion)]
    tenures = (link for link in links if isinstance(link, Assertion) and link.is_tenure)
    for holders in grouped(tenures, attrgetter("target")):
        for tenure, successors in _successions(holders):
            enders[tenure.id] += successors
    assertions = (link for link in links if isinstance(link, Assertion))
    return {one.id: needed(one, map(_end, sorted(enders[one.id], key=_ORDER))) for one in assertions}


def _end(link: RelationStatement) -> End:
    return End(link.start, link.known_at, link.scope, link.retracted_at, link.memory)


def _stops(ending: Ending, assertion: Assertion) -> bool:
    undated = assertion.valid_from is None
    return assertion.order < ending.order or (undated and assertion.order[1:] < ending.order[1:])


def _successions(tenures: Sequence[Assertion]) -> Iterator[tuple[Assertion, list[Assertion]]]:
    """Each tenure of one role, and the later ones that could be its successor for some reader."""
    rivals = sorted((tenure for tenure in tenures if not tenure.shared and tenure.start != DAWN), key=_ORDER)
    other_holder = _next_unlike(rivals, lambda one, later: one.source == later.source)
    not_hidden = _next_unlike(rivals, _hides)
    for tenure in tenures:
        found = []
        i = bisect_right(rivals, tenure.order, key=_ORDER)
        while i < len(rivals):
            if rivals[i].source == tenure.source:
                i = other_holder[i]
                continue
            found.append(rivals[i])
            i = len(rivals) if _hides(rivals[i], tenure) else not_hidden[i]
        yield tenure, found


def _next_unlike(items: Sequence[_S], alike: Callable[[_S, _S], bool]) -> list[int]:
    """For each item, the place of the first later one that is not `alike`, which must be transitive."""
    places = list(range(1, len(items) + 1))
    for i in reversed(range(len(items))):
        while places[i] < len(items) and alike(items[i], items[places[i]]):
            places[i] = places[places[i]]
    return places


def _hides(one: RelationStatement, other: RelationStatement) -> bool:
    """Whether everyone who sees `other` also sees `one`."""
    return one.scope in (other.scope, PUBLIC) and one.retracted_at is None and one.known_at <= other.known_at


def needed(assertion: Assertion, ends: Iterable[End]) -> list[End]:
    """Of an assertion's ends, soonest first, those that are the first for some reader who sees the assertion."""
    kept = []
    known_by_scope: dict[str, int] = {}
    for end in ends:
        sooner = (known_by_scope.get(scope, NEVER + 1) for scope in (PUBLIC, assertion.scope, end.scope))
        if min(sooner) > max(end.known_at, assertion.known_at):
            kept.append(end)
            if end.retracted_at is None:
                known_by_scope[end.scope] = end.known_at
    return kept
