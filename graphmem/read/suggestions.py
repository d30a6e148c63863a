"""Pairs of entities that may be one thing, and names that may be two people. Nothing here writes a link."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from graphmem import models
from graphmem.domain import name_variants, timeline, words
from graphmem.domain.name_uses import KnownEntity
from graphmem.embedding import Embedder, name_vectors
from graphmem.handle import Handle
from graphmem.index.directory import Directory, by_name
from graphmem.read import namesakes
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

_Pair = tuple[KnownEntity, KnownEntity, float, str]

_DIGITS = re.compile(r"\d+")
_MOST_FITS = 5
_SPELLING = 0.85
_SPELLING_WINDOW = 6
_MEANING = 0.8
# Comparing meanings runs the embedder on each name and compares every pair, so only the newest take part.
_MOST_EMBEDDED = 2000


def suggestions(handle: Handle, reads: Reads, page: slice) -> list[models.Suggestion]:
    view = handle.view(reads)
    entities = sorted(view.entities(), key=by_name)
    pairs: dict[frozenset[str], _Pair] = {}
    for found in (
        _alike(entities),
        _shortened(entities, view.directory),
        _misspelt(entities),
        _synonymous(entities, handle.embedder),
    ):
        for pair in found:
            pairs.setdefault(frozenset((pair[0].ref.id, pair[1].ref.id)), pair)
    reads = reads.at(view.reader.as_of)
    joined = ReadResult(reads, reads.between((a.ref.id, b.ref.id) for a, b, *_ in pairs.values()))
    for period in joined.current_relations():
        if period.statements[0].type == "SAME_AS":
            pairs.pop(frozenset(end.id for end in period.statements[0].ends()), None)
    for id, details in namesakes.shared(reads):
        if entity := view.directory.get(id):
            reason = f"{entity.name} may be two people: texts differ on their {details}; relink one to a qualified name"
            pairs[frozenset([id])] = entity, entity, 0.6, reason
    ranked = sorted(pairs.values(), key=lambda pair: (-pair[2], by_name(pair[0]), by_name(pair[1])))
    return [
        models.Suggestion(
            source=joined.entity(a, models.Entity),
            target=joined.entity(b, models.Entity),
            confidence=round(confidence, 2),
            reason=reason,
        )
        for a, b, confidence, reason in ranked[page]
    ]


def _alike(entities: Sequence[KnownEntity]) -> Iterator[_Pair]:
    named = [(words.phrase(name), entity) for entity in entities for name in dict.fromkeys(entity.declared)]
    for group in timeline.grouped(named, lambda pair: pair[0]):
        for (_, a), (_, b) in combinations(group[: 2 * _MOST_FITS], 2):
            if a.ref.key == b.ref.key and a.ref != b.ref and (a.guessed or b.guessed):
                yield a, b, 0.7, "the same name, and one's type was a guess"
            elif a.ref != b.ref and a.ref.type == b.ref.type:
                if words.phrase(a.name) == words.phrase(b.name):
                    yield a, b, 0.9, "the names differ only in accents or punctuation"
                elif group[0][0] in (words.phrase(a.name), words.phrase(b.name)):
                    yield a, b, 0.7, "one's name is an alias of the other"


def _shortened(entities: Sequence[KnownEntity], directory: Directory) -> Iterator[_Pair]:
    for entity in entities:
        fitting = directory.fitting(entity.name, entity.ref.type, _MOST_FITS) or []
        others = [(other, fit) for other, fit in fitting if other.ref != entity.ref]
        for other, fit in others:
            form = "a nickname" if fit.rule == "nickname" else "short"
            yield entity, other, fit.confidence / len(others), f"{entity.name} may be {form} for {other.name}"
        if entity.ref.type == "PERSON" and " " not in entity.name:
            for named in directory.spelled(sorted(name_variants.nicknames_of(entity.ref.key))).values():
                for other in named:
                    if other.ref.type == "PERSON" and other.ref != entity.ref:
                        yield entity, other, 0.5, f"{entity.name} and {other.name} are forms of one given name"


def _misspelt(entities: Sequence[KnownEntity]) -> Iterator[_Pair]:
    from rapidfuzz.distance import OSA

    # One slip leaves the start or the end of a name intact, so the two sort close together one way or the other.
    for way in (1, -1):
        ordered = sorted(entities, key=lambda entity: (entity.ref.type, entity.ref.key[::way]))
        for i, a in enumerate(ordered):
            for b in ordered[i + 1 : i + _SPELLING_WINDOW]:
                likeness = OSA.normalized_similarity(a.ref.key, b.ref.key, score_cutoff=_SPELLING)
                if likeness and _compatible(a, b):
                    yield a, b, 0.8 * likeness, "the names are spelled almost alike"


def _synonymous(entities: Sequence[KnownEntity], embedder: Embedder) -> Iterator[_Pair]:
    newest = sorted(entities, key=lambda entity: -entity.created_at)[:_MOST_EMBEDDED]
    if len(newest) > 1:
        vectors = name_vectors(embedder, [entity.name for entity in newest])
        likeness = np.triu(vectors @ vectors.T, 1)
        for i, j in np.argwhere(likeness >= _MEANING).tolist():
            if _compatible(newest[i], newest[j]):
                yield newest[j], newest[i], 0.6 * float(likeness[i, j]), "the names are close in meaning"


def _compatible(a: KnownEntity, b: KnownEntity) -> bool:
    if a.ref.type != b.ref.type or _DIGITS.findall(a.name) != _DIGITS.findall(b.name):
        return False
    return a.ref.type != "PERSON" or not name_variants.clashes(a.name, b.name)
