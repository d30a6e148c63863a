"""The copy of each space that this process searches, kept current by the space's change counter."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from graphmem import forks, settings, workers
from graphmem.domain.identity import Space
from graphmem.domain.times import NEVER
from graphmem.errors import ModelError
from graphmem.index.arrays import Column, Postings
from graphmem.index.attribute_index import AttributeIndex
from graphmem.index.features import TERM
from graphmem.index.manner import manner
from graphmem.index.name_index import NameIndex
from graphmem.index.texts import Texts
from graphmem.repository.changes import Changes, Head, changes, has_passed, read_head
from graphmem.repository.connection import Connection, Run
from graphmem.repository.writes import Writer, locked

_log = logging.getLogger(__name__)
_LINK_CHARS = 25
_ID_BYTES = 80
_UNLOCKED_TRIES = 3


class SpaceIndex:
    """One row for each memory, of every scope and time. Rows are only appended or marked as dropped."""

    def __init__(self) -> None:
        self.epoch: str | None = None
        self.seq = 0
        self.began = 0
        """Where the space stood when the first page was read. What was deleted by then never arrived."""
        self.reached = 0
        """Where it stood when the last page was read."""
        self.names = NameIndex()
        self.attributes = AttributeIndex()
        self.ids: list[str] = []
        self.seqs = Column(np.int64)
        self.known_at = Column(np.int64)
        self.zones = Column(np.int16)
        self.zone_numbers: dict[str | None, int] = {None: 0}
        self.expiring = Column(np.int32)
        self.expiries = Column(np.int64)
        """When each of the rows in `expiring` expires."""
        self.scopes = Column(np.int32)
        self.scope_numbers: dict[str, int] = {}
        self.threads = Column(np.int32)
        self.thread_numbers: dict[str | None, int] = {None: 0}
        self.speakers = Column(np.uint32)
        """A checksum of the speaker's name."""
        self.manners = Column(np.uint16)
        self.fingerprints = Column(np.int64)
        """Equal for copies of a text: a checksum of the vector, and the sum of the terms."""
        self.vectors = Column(np.int8)
        self.norms = Column(np.float32)
        self.lengths = Column(np.float32)
        self.terms = Postings()
        self.mentions = Postings()
        self.link_ends = Column(np.int64)
        self.link_entities = Column(np.int32)
        self.link_roles = Column(np.uint8)
        self.corrected: list[tuple[int, int, int, int, int]] = []
        """Links that stand only for a time: the row, entity, role, and from and until when."""
        self.texts = Texts()
        self.dropped = 0
        self.nbytes = 4096

    def apply(self, found: Changes) -> None:
        if found.dropped:
            gone = np.isin(self.seqs.values, found.dropped) & (self.known_at.values <= NEVER)
            # A new column, because readers who began earlier are still using this one.
            known_at, self.known_at = np.where(gone, NEVER + 1, self.known_at.values), Column(np.int64)
            self.known_at.extend(known_at)
            self.dropped += int(gone.sum())
            self.texts = Texts()
            self.names.drop(found.dropped)
            self.attributes.drop(found.dropped)
        if found.entities:
            self.names.put(found.entities)
        if found.attributes:
            self.attributes.add(
                found.attributes, self.names.places.number([row[1] for row in found.attributes]).tolist()
            )
        if found.memories:
            self._append(found.memories)
        self.seq = found.until
        self.nbytes = 4096 + self.names.nbytes + self.terms.nbytes + self.mentions.nbytes + _ID_BYTES * len(self.ids)
        self.nbytes += self.attributes.nbytes + self.texts.chars
        self.nbytes += sum(column.values.nbytes for column in vars(self).values() if isinstance(column, Column))

    def _append(self, rows: Sequence[Sequence[Any]]) -> None:
        _, seqs, ids, known_at, scopes, threads, vectors, terms, links, speakers, turns, zones, ends = zip(
            *rows, strict=True
        )
        if len({*map(len, vectors), *self.vectors.values.shape[1:]}) > 1:
            raise ModelError("this space holds vectors of two sizes: run `graphmem db reembed`")
        numbers = np.arange(len(self.ids), len(self.ids) + len(rows))
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
        self.vectors.extend(matrix)
        self.norms.extend(norms(matrix))
        entries = np.frombuffer(b"".join(terms), TERM)
        owners = np.repeat(numbers, [len(packed) // TERM.itemsize for packed in terms])
        self.terms.add(entries["key"], owners, entries["count"])
        self.lengths.extend(np.bincount(owners - numbers[0], entries["count"], len(rows)))
        sums = np.bincount(owners - numbers[0], entries["key"] * entries["count"], len(rows)).astype(np.int64)
        self.fingerprints.extend(np.array(list(map(crc32, vectors))) << 31 ^ sums)
        self.speakers.extend([crc32((speaker or "").encode()) for speaker in speakers])
        self.manners.extend(list(map(manner, speakers, turns)))
        self._link(numbers, links)
        self.seqs.extend(seqs)
        self.known_at.extend(known_at)
        self.zones.extend([self.zone_numbers.setdefault(zone, len(self.zone_numbers)) for zone in zones])
        self.expiring.extend(numbers[[end is not None for end in ends]])
        self.expiries.extend([end for end in ends if end is not None])
        self.scopes.extend([self.scope_numbers.setdefault(s, len(self.scope_numbers)) for s in scopes])
        self.threads.extend([self.thread_numbers.setdefault(t, len(self.thread_numbers)) for t in threads])
        self.ids.extend(ids)

    def _link(self, numbers: NDArray[np.int64], links: Sequence[list[str]]) -> None:
        number = self.names.places.number
        for row, own in zip(numbers.tolist(), links, strict=True):
            while own and len(own[-1]) > _LINK_CHARS:
                link, since, until = own.pop().split()
                self.corrected.append((row, int(number([link[1:]])[0]), int(link[0]), int(since), int(until)))
        counts = [len(own) for own in links]
        entities = number([link[1:] for own in links for link in own])
        roles = np.frombuffer("".join(chain.from_iterable(links)).encode(), np.uint8)[::_LINK_CHARS] - ord("0")
        self.mentions.add(entities, np.repeat(numbers, counts), roles)
        self.link_ends.extend(np.cumsum(counts) + len(self.link_entities.values))
        self.link_entities.extend(entities)
        self.link_roles.extend(roles)


def norms(matrix: NDArray[np.int8]) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=np.int32)
    result: NDArray[np.float32] = np.sqrt(np.maximum(squares, 1), dtype=np.float32)
    return result


class CachedIndex:
    """Holds one space's state. `lock` must be held to change the state or to take a view of it."""

    def __init__(self, connection: Connection, space: Space) -> None:
        self.connection = connection
        self.space = space
        self.state = SpaceIndex()
        self.lock = threading.Lock()
        self._next: SpaceIndex | None = None
        """A replacement that is being loaded, which readers must not see until it is whole."""
        self.behind = True
        """Whether the state is likely to be out of date, so that asking first would waste a round trip."""

    def catch_up(self) -> Head:
        """Bring the state up to every write that has returned."""
        if not self.behind:
            now = read_head(self.connection.read, self.space)
            if (now.epoch, now.seq) == (self.state.epoch, self.state.seq):
                return now
        self.behind = False
        for _ in range(_UNLOCKED_TRIES):
            if head := self._pull(self.connection.read, trusted=False):
                return head
        # Writers keep overtaking this reader, or nodes were edited by hand, so read under the space's lock.
        return locked(self.connection, self.space, self.catch_up_with, restoring=True)

    def catch_up_with(self, writer: Writer) -> Head:
        """Bring the state up to the start of a transaction that has not yet written."""
        if writer.head.seq == 0:
            with self.lock:
                self.state, self._next = SpaceIndex(), None
        elif (self.state.epoch, self.state.seq) != (writer.head.epoch, writer.head.seq):
            self._pull(writer.run, trusted=True)
        return writer.head

    def _pull(self, run: Run, *, trusted: bool) -> Head | None:
        """Apply changes up to the head. Without the space's lock (not `trusted`), None means that a write got in."""
        with self.lock:
            ahead: workers.Job[Changes] | None = None
            while True:
                state = self._next or self.state
                found = ahead.result() if ahead else changes(run, self.space, state.seq)
                head, ahead = found.head, None
                if state.seq and (reason := self._spoiled(run, state, head)):
                    _log.info("loading the search index of space %s again: %s", self.space.id, reason)
                    overtaken, self._next = self._next, SpaceIndex()
                    if overtaken and not trusted:
                        return None
                    continue
                if not (found.whole or trusted):
                    return None
                if found.until < head.seq and not trusted:
                    # Neo4j gets on with the next page while this one is filed.
                    ahead = workers.submit(changes, run, self.space, found.until)
                self._apply(state, found)
                if state.seq == head.seq:
                    self.state, self._next = state, None
                    return head

    def _spoiled(self, run: Run, state: SpaceIndex, head: Head) -> str | None:
        """Why the state cannot, or should not, be brought up to `head` by the changes alone."""
        if state.reached > head.seq or not (
            state.epoch == head.epoch or has_passed(run, self.space, state.epoch, state.reached)
        ):
            return "its history has changed, or it is far behind"
        if max(state.seq, state.began) < head.horizon:
            return "it has missed deletions"
        return "much of it is deleted" if state.dropped > 1000 + len(state.ids) // 2 else None

    def _apply(self, state: SpaceIndex, found: Changes) -> None:
        try:
            state.began = state.began if state.seq else found.head.seq
            state.epoch, state.reached = found.head.epoch, found.head.seq
            if found.until > state.seq:
                state.apply(found)
        except BaseException:
            # Columns of unequal lengths, as after Ctrl-C, would give wrong answers from then on.
            self.state, self._next = SpaceIndex(), None
            raise
        _cache.trim()


class _IndexCache:
    """The spaces that were used last, up to GRAPHMEM_SEARCH_MB in all. The one in use is always kept."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Connection, Space], CachedIndex] = OrderedDict()
        self._lock = threading.Lock()
        self._changes = 0

    def get(self, connection: Connection, space: Space) -> CachedIndex:
        key = connection, space
        with self._lock:
            if cached := self._kept.get(key):
                self._kept.move_to_end(key)
                return cached
            cached = self._kept[key] = CachedIndex(connection, space)
        self.trim()
        return cached

    def leave_parent(self) -> None:
        """In a forked child, drop the copies that one of the parent's threads was changing."""
        self._lock = threading.Lock()
        for key in [key for key, cached in self._kept.items() if cached.lock.locked()]:
            del self._kept[key]

    def trim(self) -> None:
        with self._lock:
            # Adding up thousands of small spaces at every write would cost more than the write.
            self._changes += 1
            if self._changes * 100 < len(self._kept):
                return
            self._changes = 0
            for key in [key for key in self._kept if key[0].released]:
                del self._kept[key]
            excess = sum(cached.state.nbytes for cached in self._kept.values())
            excess -= settings.number("GRAPHMEM_SEARCH_MB", 2048) * 2**20
            while excess > 0 and len(self._kept) > 1:
                excess -= self._kept.popitem(last=False)[1].state.nbytes


_cache = _IndexCache()
cached_index = _cache.get
forks.in_child(_cache.leave_parent)
