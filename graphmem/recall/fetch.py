"""Fetching the best memories, and the facts that may bear on the query."""

from typing import NamedTuple

from graphmem.domain.statements import MemoryRecord
from graphmem.read import reminders
from graphmem.read.entities import ReadResult
from graphmem.recall import by_value, exchanges
from graphmem.recall.rank import Ranking
from graphmem.recall.request import Request
from graphmem.repository.recall import RecallReads

_MOST_DESCRIBED = 10


class Hit(NamedTuple):
    row: int
    score: float
    record: MemoryRecord


class Found(NamedTuple):
    """All that a recall has to present."""

    graph: RecallReads
    ranking: Ranking
    hits: list[Hit]
    """Best first."""
    further: list[Hit]
    """The next best turns, for the room that the hits leave in the context."""
    details: ReadResult
    """The facts of those memories, of the speaker and the named entities, and of their neighbours."""
    holders: list[str]
    """The other entities that were given an attribute with the query's words."""


def fetch(graph: RecallReads, ranking: Ranking, request: Request) -> Found:
    ids, asked, reached = ranking.matches.view.state.ids, ranking.matches.question.asked, ranking.reached
    rows = {ids[row]: row for row in ranking.scores}
    holders = by_value.holders(ranking.matches.question, ranking.matches.view)
    described = asked + list(reached.related)[:_MOST_DESCRIBED] + holders
    # The turns beside the hits will be wanted next, and come along to save a round trip.
    beside = exchanges.ids_of(exchanges.around(ranking.matches.view, list(ranking.scores), request.limit))
    if speaker := ranking.matches.question.speaker:
        beside.update(reminders.candidates(ranking.matches.view, speaker.ref.id))
    answer = graph.fetch([*rows, *sorted(beside - rows.keys())], asked + reached.passed, described)
    records = {record.id: record for record in answer.memories if request.allows(record)}
    hits = [Hit(row, ranking.scores[row], records[id]) for id, row in rows.items() if id in records]
    return Found(graph, ranking, hits, [], ReadResult(graph, answer), holders)
