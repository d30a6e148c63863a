"""One reader's view of a space's search index. Every figure here comes from visible rows alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from graphmem import workers
from graphmem.domain.name_uses import KnownEntity
from graphmem.domain.scopes import Reader
from graphmem.domain.times import DAWN
from graphmem.domain.where import EVERY, Where
from graphmem.errors import ModelError
from graphmem.index import features
from graphmem.index.directory import Directory
from graphmem.index.space_index import CachedIndex, norms
from graphmem.repository.reads import Reads, Spoken

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

_SAMPLE_STRIDE = 32
_LEAST_FOR_A_THREAD = 25_000
_NOWHERE = 2**32 - 1


class Entries(NamedTuple):
    """Which of the things asked about (`places`) is in which visible row, and its count or role there."""

    places: Rows
    rows: Rows
    tags: NDArray[np.uint8]


class IndexView:
    """A row's number depends on hidden writes, so ties are broken by `seqs`, the order of writing.

    Memories that end by `expired_by` are not visible. `passed` has the `seqs` that pass the comparisons of `where`.
    """

    def __init__(
        self,
        cached: CachedIndex,
        reader: Reader,
        expired_by: int = DAWN,
        where: Where = EVERY,
        passed: Sequence[int] | None = None,
    ) -> None:
        self._where, self._passed = where, passed
        with cached.lock:
            self.state = state = cached.state
            self._texts = state.texts
            self.size = len(state.ids)
            self.seqs: NDArray[np.int64] = state.seqs.values
            self.known_at: NDArray[np.int64] = state.known_at.values
            self.threads: NDArray[np.int32] = state.threads.values
            self.lengths: Scores = state.lengths.values
            self.speakers: NDArray[np.uint32] = state.speakers.values
            self.manners: NDArray[np.uint16] = state.manners.values
            self.fingerprints: NDArray[np.int64] = state.fingerprints.values
            self.zones: NDArray[np.int16] = state.zones.values
            self.zone_names = list(state.zone_numbers)
            self.visible: Mask = self.known_at <= reader.as_of
            self.visible[state.expiring.values[state.expiries.values <= expired_by]] = False
            covered = [reader.covers(scope) for scope in state.scope_numbers]
            if not all(covered):
                self.visible &= np.array(covered)[state.scopes.values]
            corrected = [link[:3] for link in state.corrected if link[3] <= reader.as_of < link[4]]
        self._corrected = [link for link in corrected if self.visible[link[0]]]
        self.count = int(np.count_nonzero(self.visible))
        self.reader = reader
        self._turns: dict[int, list[int]] = {}
        self._mentioned: dict[int, dict[str, int]] = {}
        self.directory = Directory(state.names, reader)

    @cached_property
    def mean_length(self) -> float:
        return max(float(self.lengths.sum(where=self.visible, dtype=np.float64)), 1) / max(self.count, 1)

    def _seen(self, places: Rows, rows: Rows, tags: NDArray[np.uint8]) -> Entries:
        if self.count == self.size and rows.max(initial=-1) < self.size:
            return Entries(places, rows, tags)
        kept = np.flatnonzero(rows < self.size)
        kept = kept[self.visible[rows[kept]]]
        return Entries(places[kept], rows[kept], tags[kept])

    def entities(self, type: str | None = None, text: str = "") -> Iterator[KnownEntity]:
        """The visible entities of a type that might have a name with this folded text in it, in no fixed order."""
        return filter(None, (record.seen_by(self.reader) for record in self.state.names.records(type, text)))

    def spoken(self, reads: Reads, ids: Iterable[str]) -> dict[str, Spoken]:
        """Those memories' words by id. Only the ones that no recent read has fetched cost a query."""
        return self._texts.of(ids, self.reader, reads)

    def with_terms(self, terms: Sequence[int]) -> Entries:
        return self._seen(*self.state.terms.gather(terms))

    @cached_property
    def allowed(self) -> Mask:
        """The visible rows that pass `where`. A tag's fingerprint can, very rarely, be shared by chance."""
        mask = self.visible if self._passed is None else self.visible & np.isin(self.seqs, self._passed)
        for tags, wanted in self._where.choices:
            _, rows, counts = self.with_terms(list(map(features.tag_key, tags)))
            mask = mask & ((np.bincount(rows[counts == 0], minlength=self.size) > 0) == wanted)
        for spans, wanted in self._where.known_at:
            starts, ends = np.sort(np.array(spans, np.int64).reshape(-1, 2), axis=0).T
            inside = starts.searchsorted(self.known_at, "right") > ends.searchsorted(self.known_at, "right")
            mask = mask & (inside == wanted)
        return mask

    def mentioning(self, ids: Sequence[str]) -> Entries:
        """The rows that mention each entity, with its role in them."""
        places = [_NOWHERE if place is None else place for place in map(self.state.names.places.get, ids)]
        found = self._seen(*self.state.mentions.gather(places))
        extra = [(i, row, role) for row, e, role in self._corrected for i, at in enumerate(places) if at == e]
        if not extra:
            return found
        joined = _joined(np.array(found), extra)
        return Entries(joined[0], joined[1], joined[2].astype(np.uint8))

    def mentioned_by(self, row: int) -> dict[str, int]:
        """The ids of the entities that a row mentions, in the order of its mentions, with their roles."""
        if row in self._mentioned:
            return self._mentioned[row]
        state = self.state
        span = slice(state.link_ends.values[row - 1] if row else 0, state.link_ends.values[row])
        links = zip(state.link_entities.values[span].tolist(), state.link_roles.values[span].tolist(), strict=True)
        id_of = state.names.places.id
        found = self._mentioned[row] = {id_of(entity): role for entity, role in links}
        if self._corrected:
            found.update((id_of(entity), role) for at, entity, role in self._corrected if at == row)
        return found

    def links(self, rows: Rows) -> tuple[Rows, Rows, Rows]:
        """What these rows mention, as three columns: the row's place among them, the entity's number, its role."""
        state, bounds = self.state, self.state.link_ends.values
        ends = bounds[rows]
        counts = ends - np.where(rows > 0, bounds[rows - 1], 0)
        places = np.arange(len(rows)).repeat(counts)
        at = np.arange(len(places)) + (ends - counts.cumsum())[places]
        found = np.array([places, state.link_entities.values[at], state.link_roles.values[at]])
        if extra := [(i, entity, role) for row, entity, role in self._corrected for i in np.flatnonzero(rows == row)]:
            found = _joined(found, extra)
        return found[0], found[1], found[2]

    def latest(self, rows: Rows, most: int | None = None) -> list[int]:
        """The latest of these rows, latest first."""
        found: list[int] = rows[np.lexsort((self.seqs[rows], self.known_at[rows]))][::-1][:most].tolist()
        return found

    def thread(self, name: str, most: int) -> list[int]:
        """The latest rows of a thread, latest first."""
        return self.latest(
            np.flatnonzero((self.threads == self.state.thread_numbers.get(name, -1)) & self.visible), most
        )

    def in_thread_of(self, row: int) -> list[int]:
        """The rows of a row's thread, oldest first."""
        if (number := int(self.threads[row])) not in self._turns:
            self._turns[number] = self.latest(np.flatnonzero((self.threads == number) & self.visible))[::-1]
        return self._turns[number]

    def cosines(self, vector: NDArray[np.int8]) -> Scores:
        """Each row's likeness to a vector. Products of bytes are exact, so no other row can move it."""
        if not self.count:
            return np.zeros(self.size, np.float32)
        matrix = self.state.vectors.values[: self.size]
        if matrix.shape[1] != len(vector):
            raise ModelError("the embedder's vectors are not the size of this space's: run `graphmem db reembed`")
        query, lengths = vector[None], self.state.norms.values[: self.size]
        length, result = norms(query)[0], np.empty(self.size, np.float32)

        def scan(rows: slice) -> None:
            products = np.asarray(simsimd.cdist(query, matrix[rows], metric="dot", out_dtype="float32"))[0]
            np.divide(products, lengths[rows] * length, out=result[rows])

        step = max(self.size // workers.CORES + 1, _LEAST_FOR_A_THREAD)
        workers.spread(scan, [slice(start, start + step) for start in range(0, self.size, step)])
        return result

    def best(self, among: Mask, scores: Scores, count: int) -> Rows:
        """The `count` marked rows with the highest scores, best first; ties go to the later write."""
        if self.size > _SAMPLE_STRIDE * 4 * count > 0:
            # The best of a sample gives a floor that spares sorting nearly all of a large space.
            sample = scores[::_SAMPLE_STRIDE][among[::_SAMPLE_STRIDE]]
            among = among & (scores >= np.partition(sample, -count)[-count]) if len(sample) >= count else among
        rows = np.flatnonzero(among)
        if len(rows) > 4 * count > 0:
            own = scores[rows]
            rows = rows[own >= np.partition(own, -count)[-count]]
        return rows[np.lexsort((-self.seqs[rows], -scores[rows]))[:count]]


def _joined(columns: Rows, extra: Sequence[tuple[int | np.intp, int, int]]) -> Rows:
    """Three columns and some more entries for them, with only the highest role of each pair."""
    joined = np.unique(np.hstack([columns, np.array(extra).T]), axis=1)
    result: Rows = joined[:, np.append((joined[:2, 1:] != joined[:2, :-1]).any(axis=0), True)]
    return result
