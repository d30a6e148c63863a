"""A recall, as a row of stages: catch up, parse the query, score text, walk, rank, fetch, reread, present."""

from graphmem import embedding, models
from graphmem.handle import Handle
from graphmem.recall.fetch import fetch
from graphmem.recall.introduction import introduction
from graphmem.recall.meaning import Meaning
from graphmem.recall.personal import asks_who_they_are
from graphmem.recall.present import present
from graphmem.recall.question import Question
from graphmem.recall.rank import rank
from graphmem.recall.request import Request
from graphmem.recall.reread import reread
from graphmem.recall.score import Matches
from graphmem.recall.walk import walk
from graphmem.repository.reads import Reads
from graphmem.repository.recall import RecallReads
from graphmem.tracing import stage


@stage("recall")
def recall(handle: Handle, reads: Reads, request: Request) -> models.Recall:
    meaning = Meaning(handle.embedder, request.query)
    cached = handle.cached_index()
    with stage("recall.catch_up"):
        head = cached.catch_up()
    embedding.require_match(handle.embedder, head.embedder)
    view = handle.view_on(cached, head, reads, request.where)
    graph = RecallReads(reads.at(view.reader.as_of), head.types)

    with stage("recall.parse"):
        question = Question(request.query, view, meaning, request.speaker, handle.zone)
    if asks_who_they_are(request.query):
        return introduction(graph, head.types, view, question.speaker.ref.id if question.speaker else None, request)
    with stage("recall.score"):
        matches = Matches(view, question, graph)
    with stage("recall.walk"):
        reached = walk(graph, matches, request)
    with stage("recall.rank"):
        ranking = rank(matches, reached, request)
    with stage("recall.fetch"):
        found = fetch(graph, ranking, request)
    with stage("recall.reread"):
        found = reread(found, request)
    with stage("recall.present"):
        return present(found, request)
