"""What else must be known before the hits are shown: what has overtaken them, and the turns around them."""

from typing import NamedTuple

from graphmem.domain.statements import MemoryRecord
from graphmem.read import standing
from graphmem.read.context import Fact
from graphmem.read.doubts import Doubts, doubts
from graphmem.read.entities import ReadResult
from graphmem.recall import exchanges, outdated, personal
from graphmem.recall.exchanges import Companion
from graphmem.recall.fetch import Found
from graphmem.recall.outdated import Overtaken
from graphmem.recall.request import Request


class Surroundings(NamedTuple):
    records: dict[str, MemoryRecord]
    overtaken: dict[str, Overtaken]
    companions: dict[str, list[Companion]]
    doubted: Doubts
    household: list[Fact]

    def is_outdated(self, id: str) -> bool:
        return id in self.overtaken and self.overtaken[id].is_all_of(self.records[id])


def surroundings(found: Found, request: Request) -> Surroundings:
    """Fetch what the first fetch lacked: memories that supersede a hit, turns beside one, the household's diets."""
    view, question, details = found.ranking.matches.view, found.ranking.matches.question, found.details
    speaker = question.speaker
    records = {record.id: record for record in details.answer.memories if request.allows(record)}
    doubted = doubts(found.graph, view, details, speaker.ref.id if speaker else None)
    spared = {statement.id for period in doubted.rivals for statement in period.statements}
    overtaken = outdated.overtaken(details, spared)
    beside = exchanges.around(view, [hit.row for hit in (*found.hits, *found.further)], len(found.hits))
    further = {hit.record.id for hit in found.further}
    wanted = {later for id, own in overtaken.items() if id not in further for later in own.by}
    wanted |= exchanges.ids_of(beside)
    later = exchanges.afterthoughts(view, [hit.record for hit in found.hits])
    wanted.update(later)
    people = (
        personal.cared_for(view, speaker.ref.id, details.current_relations()) if speaker and question.for_advice else []
    )
    household: list[Fact] = []
    if (missing := sorted(wanted - records.keys())) or people:
        more = ReadResult(found.graph, found.graph.fetch(missing, (), people))
        records |= {record.id: record for record in more.answer.memories if request.allows(record)}
        overtaken = outdated.overtaken(more, spared) | overtaken
        theirs = [period for period in more.current_attributes() if period.statements[0].source.id in people]
        restrictions = (period for period in theirs if standing.restricts_food(period.statements[0]))
        household = [more.fact(period) for period in standing.in_order(restrictions, standing.for_a_meal)]
    companions = {
        id: list(exchanges.companions(records[id], own, records, with_reply=question.for_the_assistant))
        for id, own in beside.items()
    }
    corrections = [records[id] for id in later if id in records]
    for hit in (*found.hits, *found.further) if corrections else ():
        companions.setdefault(hit.record.id, []).extend(exchanges.corrected_later(hit.record, corrections))
    return Surroundings(records, overtaken, companions, doubted, household)
