"""Reordering the fetched memories by what only their texts can show."""

import re
from collections.abc import Sequence

import numpy as np

from graphmem import reranking
from graphmem.domain import passages, words
from graphmem.index.features import searched_text
from graphmem.index.index_view import Scores
from graphmem.read.excerpt import excerpt
from graphmem.recall import weights
from graphmem.recall.fetch import Found, Hit
from graphmem.recall.question import Question
from graphmem.recall.request import Request

_JUDGED_CHARS = 700
_LONG_TURN = 400
_MOST_LONG_TURNS = 3


def reread(found: Found, request: Request) -> Found:
    """Keep the best `limit` as hits. Further copies of a text stay last."""
    matches = found.ranking.matches
    firsts = {matches.view.fingerprints[hit.row]: hit for hit in reversed(found.hits)}
    hits = [hit for hit in found.hits if firsts[matches.view.fingerprints[hit.row]] is hit]
    copies = [hit for hit in found.hits if firsts[matches.view.fingerprints[hit.row]] is not hit]
    scores = np.array([hit.score for hit in hits], np.float32)
    scores += _exact(hits, matches.question)
    scores += _best_sentences(hits, found)
    if request.rerank and len(hits) > 1:
        scores = _reranked(hits, scores, found, request.rerank, request.query)
    ordered = [hits[i]._replace(score=float(scores[i])) for i in np.argsort(-scores, kind="stable")]
    ordered += [hit._replace(score=min(hit.score, ordered[-1].score)) for hit in copies]
    further = [hit for hit in ordered[request.limit :] if request.depth and matches.view.manners[hit.row]]
    return found._replace(hits=ordered[: request.limit], further=further)


def _exact(hits: Sequence[Hit], question: Question) -> Scores:
    """The gain for having a token such as 2.10.1 as it is written, since its parts match in any order."""
    gains = np.zeros(len(hits), np.float32)
    for token in question.exact:
        pattern = re.compile(rf"(?<![^\W_v])(?<!\w[.-]){re.escape(token)}(?![.-]?\w)", re.IGNORECASE)
        gains += [bool(pattern.search(f"{hit.record.title or ''} {hit.record.text}")) for hit in hits]
    return gains * np.float32(weights.EXACT / max(len(question.exact), 1))


def _best_sentences(hits: Sequence[Hit], found: Found) -> Scores:
    """The gain of a long turn whose sentence with the query's words is closer in meaning than the whole turn is."""
    matches, gains = found.ranking.matches, np.zeros(len(hits), np.float32)
    importance = dict(zip(matches.question.terms, matches.question.importance.tolist(), strict=True))

    def weight(sentence: str) -> float:
        return sum(importance.get(term, 0) for term in dict.fromkeys(words.terms(sentence)))

    long = [
        i
        for i, (row, _, record) in enumerate(hits)
        if len(record.text) > _LONG_TURN and matches.view.manners[row] and matches.words[row]
    ][:_MOST_LONG_TURNS]
    if long and (meaning := matches.question.meaning).is_cheap:
        texts = (hits[i].record.text for i in long)
        best = [max((text[start:end] for start, end in passages.sentence_spans(text)), key=weight) for text in texts]
        closer = meaning.of(best) - matches.meaning[[hits[i].row for i in long]]
        gains[long] = weights.BEST_SENTENCE * np.maximum(closer, 0)
    return gains


def _reranked(hits: Sequence[Hit], scores: Scores, found: Found, model: str, query: str) -> Scores:
    """Deal the best scores out again, in the order that they give with the cross-encoder's judgement added."""
    matches = found.ranking.matches
    # A note that a hop led to keeps its place: it answers only together with the one before, which the model lacks.
    places = [
        place
        for place, hit in enumerate(hits[: weights.REREAD])
        if hit.row not in found.ranking.through or matches.view.manners[hit.row]
    ]
    records, terms = (hits[place].record for place in places), matches.question.sought
    texts = [searched_text(excerpt(one.text, terms, _JUDGED_CHARS), one.title, one.speaker) for one in records]
    mixed = scores[places] + weights.RERANKER * reranking.relevance(model, query, texts)
    scores[np.array(places, np.intp)[np.argsort(mixed, kind="stable")]] = np.sort(scores[places])
    return scores
