"""Which statements end which assertions. The result is kept on each assertion, for every reader at once."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter
from typing import TypeVar

from graphmem.domain import scopes, times
from graphmem.domain.identity import SYMMETRIC, EntityRef
from graphmem.domain.scopes import PUBLIC
from graphmem.domain.statements import Assertion, End, Ending, RelationStatement
from graphmem.domain.timeline import grouped
from graphmem.domain.times import DAWN, DAY, NEVER

_S = TypeVar("_S")
_ORDER = attrgetter("order")
# An ending that was read from text also ends these other ways of saying its relation.
_ALIKE = {"SPOUSE_OF": "PARTNER_OF", "PARTNER_OF": "SPOUSE_OF", "HOLDS": "WORKS_AT"}
_REVERSED = {type: type for type in (*SYMMETRIC, "KNOWS")} | {"MANAGES": "REPORTS_TO", "REPORTS_TO": "MANAGES"}


def endings(links: Sequence[RelationStatement]) -> dict[str, list[End]]:
    """What ends each assertion, by id, given every statement that bears on it."""
    enders: dict[str, list[RelationStatement]] = {link.id: [] for link in links if isinstance(link, Assertion)}
    assertions = [link for link in links if isinstance(link, Assertion)]
    for link in links:
        if isinstance(link, Ending) and link.only in enders:
            enders[link.only].append(link)
    for group in grouped(links, attrgetter("triple")):
        stops = [link for link in group if isinstance(link, Ending) and link.only is None and link.reach is None]
        for assertion in group:
            if isinstance(assertion, Assertion):
                enders[assertion.id] += [stop for stop in stops if _stops(stop, assertion)]
    for holders in grouped((link for link in assertions if link.is_tenure), attrgetter("target")):
        for tenure, successors in _successions(holders):
            enders[tenure.id] += successors
    if read := [link for link in links if isinstance(link, Ending) and link.reach]:
        renamings = [(link, enders[link.id]) for link in assertions if link.type == "SAME_AS"]
        for assertion, ending in _reached([*read, *_under_other_names(read, renamings)], assertions):
            enders[assertion.id].append(ending)
    return {one.id: needed(one, map(_end, sorted(enders[one.id], key=_ORDER))) for one in assertions}


def types_ended_by(type: str) -> set[str]:
    """The types of the assertions that an ending of this type may reach."""
    return {type, _REVERSED.get(type, type), *(other for other, alike in _ALIKE.items() if alike == type)}


def _stops(ending: Ending, assertion: Assertion) -> bool:
    undated = assertion.valid_from is None
    return assertion.order < ending.order or (undated and assertion.order[1:] < ending.order[1:])


def _reached(read: Iterable[Ending], assertions: Iterable[Assertion]) -> Iterator[tuple[Assertion, Ending]]:
    """Each assertion with each of these endings, which were read from text, that ends it."""
    filed: defaultdict[tuple[EntityRef | None, str, EntityRef | None], list[Ending]] = defaultdict(list)
    for ending in read:
        source = None if ending.reach == "target" else ending.source
        filed[source, ending.type, None if ending.reach == "source" else ending.target].append(ending)
    for assertion in assertions:
        for source, type, target in _wordings(assertion):
            found = [
                *filed.get((source, type, target), ()),
                *(one for one in filed.get((source, type, None), ()) if _displaces(one, one.target, assertion, target)),
                *(one for one in filed.get((None, type, target), ()) if _displaces(one, one.source, assertion, source)),
            ]
            yield from (
                (assertion, one) for one in found if _follows(one, assertion) and not _is_history(one, assertion)
            )


def _wordings(link: Assertion) -> Iterator[tuple[EntityRef, str, EntityRef]]:
    alike = _ALIKE.get(link.type) if link.type != "HOLDS" or link.is_tenure else None
    for type in {link.type, alike or link.type}:
        yield link.source, type, link.target
        if type in _REVERSED:
            yield link.target, _REVERSED[type], link.source


def _displaces(ending: Ending, spared: EntityRef, assertion: Assertion, other_end: EntityRef) -> bool:
    """Whether an ending of all of an entity's relations but one reaches this assertion, which must be older."""
    same = other_end == spared or (assertion.is_tenure and other_end.key.endswith(f" of {spared.key}"))
    return not same and assertion.memory != ending.memory and assertion.said < ending.said


def _follows(ending: Ending, assertion: Assertion) -> bool:
    """Whether the ending comes after the assertion. Unlike in `_stops`, a corrected copy keeps its memory's time."""
    undated = assertion.valid_from in (None, assertion.said_at)
    return (assertion.start, assertion.said) < (ending.start, ending.said) or (undated and assertion.said < ending.said)


def _is_history(ending: Ending, assertion: Assertion) -> bool:
    """Whether it is dated well before the relation was said to hold, as "I left in 2010" is for today's job."""
    if ending.valid_from in (None, ending.said_at) or ending.memory == assertion.memory:
        return False
    # "In 2010" is stored as its first instant, which in UTC may be 31 December, and stands for the whole year.
    # Any other date gets two months, as it may stand for a month, and "left last week" may correct today's news.
    day = times.to_datetime(ending.start).timetuple()[1:3]
    return ending.start + (366 if day in ((1, 1), (12, 31)) else 62) * DAY < assertion.start


def _under_other_names(
    read: Sequence[Ending], renamings: Iterable[tuple[Assertion, Sequence[RelationStatement]]]
) -> Iterator[Ending]:
    """The endings again for a renamed organisation or thing, for readers who know both of the ending and the name."""
    names: defaultdict[EntityRef, list[tuple[EntityRef, Assertion, Sequence[RelationStatement]]]] = defaultdict(list)
    for same, enders in renamings:
        if "PERSON" not in (same.source.type, same.target.type):
            names[same.source].append((same.target, same, enders))
            names[same.target].append((same.source, same, enders))
    for ending, end in product(read, ("source", "target")):
        named = names.get(getattr(ending, end), ()) if ending.reach == "pair" and ending.type != "SAME_AS" else ()
        for other, same, enders in named:
            both = product(scopes.alternatives(ending.scope), scopes.alternatives(same.scope))
            scope, known_at = scopes.joined(a + b for a, b in both), max(ending.known_at, same.known_at)
            readers = scopes.audience(scope, known_at)
            if not any(readers.sees(one.known_at, one.scope, one.retracted_at) for one in enders):
                retracted_at = min((t for t in (ending.retracted_at, same.retracted_at) if t is not None), default=None)
                copy = replace(ending, scope=scope, known_at=known_at, retracted_at=retracted_at)
                copy.valid_from, copy.said_at = ending.start, ending.said[0]
                yield replace(copy, source=other) if end == "source" else replace(copy, target=other)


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


def _end(link: RelationStatement) -> End:
    return End(link.start, link.known_at, link.scope, link.retracted_at, link.memory)
