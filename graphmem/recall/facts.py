"""Choosing the current facts that bear on a query."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from graphmem import models
from graphmem.domain import words
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.domain.timeline import Period
from graphmem.recall.fetch import Found
from graphmem.recall.request import Request

_MOST_OF_THE_NAMED = 50
_FEWEST_OTHERS = 10
_FAR = 99
"""The distance of a fact that no relation leads to, and that is wanted only for the memory that it came from."""


class _Candidate(NamedTuple):
    rank: tuple[int, int, int]
    distance: int
    speakers: bool
    period: Period[Any]


def chosen(found: Found, memories: Container[str], request: Request) -> list[models.Relation | models.Attribute]:
    """All of the speaker's facts, and the others that are nearest to the query's entities and words.

    `memories` are those being returned. A fact that was read only from memories that fail `where` is left out.
    """
    view = found.ranking.matches.view
    allowed = {view.state.ids[row] for row in view.allowed.nonzero()[0].tolist()} if request.where else None
    room = {True: _MOST_OF_THE_NAMED, False: max(request.limit, _FEWEST_OTHERS)}
    facts = []
    for _, distance, speakers, period in sorted(_candidates(found), key=lambda one: one.rank):
        origins = [statement.memory for statement in period.statements]
        bears = distance < _FAR or any(origin in memories for origin in origins)
        passes = allowed is None or any(origin is None or origin in allowed for origin in origins)
        if speakers or (bears and passes and room[distance == 0]):
            room[distance == 0] -= not speakers
            facts.append(found.details.fact(period))
    return facts


def _candidates(found: Found) -> Iterator[_Candidate]:
    question, details = found.ranking.matches.question, found.details
    distances, terms = found.ranking.reached.related | dict.fromkeys(question.asked, 0), set(question.terms)
    periods: list[Period[Any]] = [*details.current_relations(), *details.current_attributes()]
    for period in periods:
        fact = period.statements[-1]
        ends = fact.ends()
        distance = min([distances.get(end.id, _FAR) for end in ends])
        overlap = len(terms.intersection(words.terms(_wording(fact))))
        speakers = question.speaker is not None and question.speaker.ref in ends
        yield _Candidate((distance - overlap, -fact.known_at, -fact.seq), distance, speakers, period)


def _wording(fact: Assertion | AttributeStatement) -> str:
    if isinstance(fact, AttributeStatement):
        return f"{fact.key} {fact.value[:200]}"
    return f"{fact.type} {fact.source.key} {fact.target.key}"
