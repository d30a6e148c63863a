"""The most connected entities, and what joins them."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby, islice
from typing import NamedTuple

import numpy as np

from graphmem import models
from graphmem.domain import identity, name_variants, times, words
from graphmem.domain.name_uses import KnownEntity
from graphmem.handle import Handle
from graphmem.index.directory import by_name
from graphmem.index.index_view import IndexView
from graphmem.read import lookup
from graphmem.read.entities import ReadResult
from graphmem.read.presenter import Presenter
from graphmem.repository.overview import OverviewReads
from graphmem.repository.reads import Reads

_CANDIDATES_A_PLACE = 3
_PAIRS_AN_ENTITY = 2
_MOST_FITTING = 1000


class _Ranked(NamedTuple):
    known: KnownEntity
    memories: int
    relations: int


def overview(handle: Handle, reads: Reads, around: object, limit: int) -> models.Overview:
    """With `around`, that entity comes first, and the dates are those of what is known about it."""
    cached = handle.cached_index()
    head = cached.catch_up()
    view = handle.view_on(cached, head, reads)
    shape = OverviewReads(reads.at(view.reader.as_of), head.types)
    centre = None if around is None else lookup.entity_id(shape, around)
    if centre is None:
        ranked = _most_connected(view, shape, limit) if limit else []
    elif view.directory.get(centre):
        ranked = list(islice(_around(view, shape, centre), limit))
    else:
        raise lookup.missing(around)
    ids = [one.known.ref.id for one in ranked]
    found = ReadResult(shape, shape.among(ids))
    moments = shape.span(centre)
    if centre is None and view.count:
        stored = view.known_at[view.visible]
        moments += [int(stored.min()), int(stored.max())]
    return models.Overview(
        entities=[
            found.entity(one.known, models.Prominent, memories=one.memories, relations=one.relations) for one in ranked
        ],
        relations=[found.relation(period) for period in found.current_relations()],
        together=_together(view, ids, centred=centre is not None),
        first_known_at=times.local(min(moments), handle.zone) if moments else None,
        last_known_at=times.local(max(moments), handle.zone) if moments else None,
    )


def going_by(handle: Handle, reads: Reads, name: str, limit: int) -> list[models.Prominent]:
    cached = handle.cached_index()
    head = cached.catch_up()
    view = handle.view_on(cached, head, reads)
    matches = _matches(view, name)
    counts = np.bincount(view.mentioning([known.ref.id for _, known in matches]).places, minlength=len(matches))

    def order(match: tuple[tuple[int, KnownEntity], int]) -> tuple[int, int, int, tuple[str, str]]:
        (distance, known), memories = match
        return distance, -memories, len(known.name), by_name(known)

    best = [(known, n) for (_, known), n in heapq.nsmallest(limit, zip(matches, counts.tolist(), strict=True), order)]
    relations = OverviewReads(reads.at(view.reader.as_of), head.types).relation_counts({one.ref.id for one, _ in best})
    presenter = Presenter(handle.space, view.reader, {}, handle.zone)
    return [presenter.entity(one, models.Prominent, memories=n, relations=relations[one.ref.id]) for one, n in best]


def _matches(view: IndexView, name: str) -> list[tuple[int, KnownEntity]]:
    """Entities with 0 if the name could mean them, 1 for a nickname or the start of a word, and 2 inside one."""
    phrase, found = words.phrase(name), {}
    for known in view.entities(text=max(phrase.split(), key=len)):
        names = [words.phrase(one) for one in (known.name, *known.aliases)]
        if holding := [one for one in names if phrase in one]:
            starts = any(f" {phrase}" in f" {one}" for one in holding)
            found[known.ref.id] = 0 if phrase in holding else 1 if starts else 2, known
    spellings = [(name, type, 0) for type in identity.ENTITY_TYPES]
    spellings += [(other, "PERSON", 1) for other in name_variants.nicknames_of(phrase)]
    for spelling, type, distance in spellings:
        for known, _ in view.directory.fitting(spelling, type, _MOST_FITTING) or ():
            if distance < found.get(known.ref.id, (2,))[0]:
                found[known.ref.id] = distance, known
    return list(found.values())


def _most_connected(view: IndexView, shape: OverviewReads, limit: int) -> list[_Ranked]:
    most = _CANDIDATES_A_PLACE * limit
    counts, bound = shape.busiest(most=most)
    ranked = list(islice(_ranked(view, counts), limit))
    needed = ranked[-1].memories + ranked[-1].relations if len(ranked) == limit else 0
    if len(counts) < most or bound < needed:
        return ranked
    # Hidden edges or ties may have pushed out an entity that belongs here, so count all that have enough edges.
    return list(islice(_ranked(view, shape.busiest(fewest=needed)[0]), limit))


def _around(view: IndexView, shape: OverviewReads, centre: str) -> Iterator[_Ranked]:
    beside = {id for row in view.mentioning([centre]).rows.tolist() for id in view.mentioned_by(row)}
    counts = shape.relation_counts(beside.union(shape.related(centre), [centre]))
    yield from _ranked(view, {centre: counts.pop(centre, 0)})
    yield from _ranked(view, counts)


def _ranked(view: IndexView, relations: Mapping[str, int]) -> Iterator[_Ranked]:
    """The visible ones among entities with these numbers of relations, most connected first, then by name."""
    ids = list(relations)
    memories = dict(zip(ids, np.bincount(view.mentioning(ids).places, minlength=len(ids)).tolist(), strict=True))

    def degree(id: str) -> int:
        return int(memories[id]) + relations[id]

    for _, tied in groupby(sorted(ids, key=degree, reverse=True), degree):
        for known in sorted(view.directory.visible(tied), key=by_name):
            yield _Ranked(known, memories[known.ref.id], relations[known.ref.id])


def _together(view: IndexView, ids: Sequence[str], *, centred: bool) -> list[models.Together]:
    """Each entity's strongest pairs, and all of the centre's. Ties go to the entities that rank higher."""
    kept = []
    offered = [0] * len(ids)
    for a, b, memories in _shared(view, ids):
        if min(offered[a], offered[b]) < _PAIRS_AN_ENTITY or (centred and a == 0):
            kept.append(models.Together(source_id=ids[a], target_id=ids[b], memories=memories))
        offered[a] += 1
        offered[b] += 1
    return kept


def _shared(view: IndexView, ids: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Each pair of positions in `ids` that memories mention together, with how many do, most first."""
    places, rows, _ = view.mentioning(ids)
    order = np.lexsort((places, rows))
    places, rows = places[order], rows[order]
    codes = []
    firsts = np.arange(len(rows))
    for gap in count(1):
        firsts = firsts[firsts + gap < len(rows)]
        firsts = firsts[rows[firsts] == rows[firsts + gap]]
        codes.append(places[firsts] * len(ids) + places[firsts + gap])
        if not len(firsts):
            break
    pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    for pair, memories in zip(pairs[order].tolist(), counts[order].tolist(), strict=True):
        yield *divmod(pair, len(ids)), memories
