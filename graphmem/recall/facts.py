"""Choosing the current facts that bear on a query."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from graphmem import models, workers
from graphmem.domain import words
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.domain.timeline import Period
from graphmem.recall import by_value, kinds, weights
from graphmem.recall.fetch import Found
from graphmem.recall.question import Question
from graphmem.recall.request import Request

_MOST_OF_THE_NAMED = 50
_FEWEST_OTHERS = 10
_MOST_EMBEDDED = 30
_MOST_BASIC = 8
_FAR = 99
"""The distance of a fact that no relation leads to, and that is wanted only for the memory that it came from."""


class Chosen(NamedTuple):
    facts: list[models.Relation | models.Attribute]
    """Best first."""
    asides: set[str]
    """The ids of those that were read from text, do not bear on the query, and do not say who the speaker is."""
    answered: bool
    """Whether they have most of what the query asks for."""


class _Candidate(NamedTuple):
    period: Period[Any]
    distance: int
    covered: set[int]
    """The terms that the query seeks and that the fact has, itself or by its kind."""
    fit: int
    order: tuple[int, bool, int]
    """Its distance, whether it lacks an entity that the query names outright, and its turn within its kind."""


class Shortlist(NamedTuple):
    candidates: list[_Candidate]
    likeness: workers.Job[dict[int, float]] | None


def shortlist(found: Found) -> Shortlist:
    """The facts to choose from. Their meanings are compared on another thread, while the memories are prepared."""
    candidates = sorted(_candidates(found), key=lambda one: (-one.fit, one.order))
    return Shortlist(candidates, _likeness(found.ranking.matches.question, candidates))


def chosen(found: Found, listed: Shortlist, memories: Container[str], request: Request) -> Chosen:
    """All of the speaker's facts, and the others that are nearest to the query's entities, words and meaning.

    `memories` are those being returned. A fact that was read only from memories that fail `where` is left out.
    """
    view, question = found.ranking.matches.view, found.ranking.matches.question
    allowed = {view.state.ids[row] for row in view.allowed.nonzero()[0].tolist()} if request.where else None
    candidates, likeness = listed.candidates, listed.likeness.result() if listed.likeness else {}
    ranked = sorted(
        enumerate(candidates), key=lambda pair: (-pair[1].fit, pair[1].order[:2], -likeness.get(pair[0], 0))
    )
    room = {True: _MOST_OF_THE_NAMED, False: max(request.limit, _FEWEST_OTHERS)}
    facts, covered, alike = [], set(), False
    asides: dict[str, int | None] = {}
    for place, (period, distance, own, fit, (_, unnamed, _)) in ranked:
        origins = [statement.memory for statement in period.statements]
        speakers = question.speaker is not None and question.speaker.ref in period.statements[0].ends()
        bears = distance < _FAR or any(origin in memories for origin in origins)
        passes = allowed is None or any(origin is None or origin in allowed for origin in origins)
        if speakers or (bears and passes and room[distance == 0]):
            room[distance == 0] -= not speakers
            facts.append(found.details.fact(period))
            advises = question.for_advice and speakers and kinds.kind_of(period.statements[0]) in kinds.FOR_ADVICE
            if all(origins) and (unnamed or question.speakers) and not (fit or advises):
                asides[facts[-1].id] = kinds.basic(period.statements[0]) if speakers else None
            covered |= own if distance < _FAR else set()
            alike |= likeness.get(place, 0) >= weights.FACT_ANSWERS
    answered = (alike or 2 * len(covered) > len(question.sought)) if question.sought else bool(facts)
    basic = sorted((place, number, id) for number, (id, place) in enumerate(asides.items()) if place is not None)
    return Chosen(facts, asides.keys() - {id for _, _, id in basic[:_MOST_BASIC]}, answered)


def _candidates(found: Found) -> Iterator[_Candidate]:
    """Of facts that fit equally, the latest of each kind come first, so that one kind cannot fill the room."""
    question, details = found.ranking.matches.question, found.details
    distances = found.ranking.reached.related | dict.fromkeys(question.asked, 0)
    periods: list[Period[Any]] = [*details.current_relations(), *details.current_attributes()]
    named = {one.entity.ref.id for one in question.named if one.first >= 0}
    met: Counter[tuple[str, int]] = Counter()
    for period in sorted(periods, key=lambda one: one.statements[-1].learned, reverse=True):
        fact = period.statements[-1]
        ends = [distances.get(end.id, _FAR) for end in fact.ends()]
        distance, kind = min(ends), kinds.kind_of(fact)
        held = distance and isinstance(fact, AttributeStatement) and fact.source.id in found.holders
        if held and by_value.matches(question, fact):
            distance = 1
        terms = _terms(_wording(fact))
        covered = question.sought & (terms | kinds.ASKING.get(kind, frozenset()))
        # A fact between two of the named entities is what is asked about.
        fit = len(covered) + (kind in question.kinds and not covered) + (ends == [0, 0] and bool(question.named[1:]))
        met[kind, distance] += 1
        unnamed = named.isdisjoint(end.id for end in fact.ends())
        yield _Candidate(period, distance, covered, fit, (distance, unnamed, met[kind, distance]))


def _likeness(question: Question, candidates: list[_Candidate]) -> workers.Job[dict[int, float]] | None:
    """By place, how close the best attributes are to the query's unmatched words, as `likes:figs` is to "fruit"."""
    partial = {
        place: fact.key.partition(":")[2] or _wording(fact)
        for place, one in enumerate(candidates[:_MOST_EMBEDDED])
        if one.covered == candidates[0].covered and isinstance(fact := one.period.statements[-1], AttributeStatement)
    }
    if not (partial and candidates[0].fit and question.meaning.is_cheap):
        return None
    if not (rest := question.words_for(question.sought - candidates[0].covered)):
        return None
    texts = list(partial.values())
    return workers.started(lambda: dict(zip(partial, question.meaning.of(texts, rest).tolist(), strict=True)))


def _wording(fact: Assertion | AttributeStatement) -> str:
    if isinstance(fact, AttributeStatement):
        return f"{fact.key.replace(':', ' ')} {'' if fact.value in ('true', 'false') else fact.value[:200]}"
    return f"{fact.type} {fact.source.key} {fact.target.key}"


@lru_cache(maxsize=4096)
def _terms(wording: str) -> frozenset[int]:
    return frozenset(words.terms(wording))
