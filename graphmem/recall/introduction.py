"""The answer to "what do you know about me?", which has no words to match."""

import numpy as np

from graphmem import models
from graphmem.domain import context_format
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.read import profile
from graphmem.read.doubts import Doubts
from graphmem.read.presenter import text_fields
from graphmem.recall import personal
from graphmem.recall.quotes import quotes
from graphmem.recall.request import Request
from graphmem.recall.surroundings import Surroundings
from graphmem.repository.recall import RecallReads

_TELLING_TERMS = 4


def introduction(
    graph: RecallReads, types: tuple[str, ...], view: IndexView, speaker: str | None, request: Request
) -> models.Recall:
    """The speaker's profile and their latest turns. With no speaker, "me" is the one person who has been speaking."""
    person = speaker or (None if request.speaker else personal.only_speaker(view))
    portrait = profile.portrait(graph, view, person, types) if person else profile.NOBODY
    allowed, zone = view.allowed, graph.visibility.zone
    if person:
        _, rows, roles = view.mentioning([person])
        rows = rows[(roles == SPEAKER) & allowed[rows]]
    else:
        rows = np.flatnonzero(allowed)[: 0 if request.speaker else None]
    # Short turns are mostly thanks and assent.
    rows = telling if len(telling := rows[view.lengths[rows] >= _TELLING_TERMS]) >= request.limit else rows
    ids = [view.state.ids[row] for row in view.latest(rows, request.limit)]
    records = {record.id: record for record in graph.memories(ids).memories if request.allows(record)}
    memories = [
        models.RecalledMemory(
            score=0.0, hops=0, via="is among the latest", path=[], outdated=False, **text_fields(records[id], zone)
        )
        for id in ids
        if id in records
    ]
    plain = Surroundings(records, {}, {}, Doubts(set(), []), [])
    written = profile.outline(portrait, graph, show_ids=request.show_ids)
    written.quotes, written.quotes_heading = (
        quotes(list(filter(records.__contains__, ids)), (), plain, zone),
        context_format.RECENT,
    )
    return models.Recall(
        memories=memories,
        entities=[models.Neighbor(**dict(portrait.entity), hops=0)] if portrait.entity else [],
        facts=portrait.all_facts,
        weak=not (memories or portrait.all_facts),
        context=written.text(request.max_chars),
        doubtful=[fact.id for fact in portrait.doubtful],
    )
