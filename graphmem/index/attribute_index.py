"""Finding the attributes that were set outright by their words. One that was read from text is found by its memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmem.domain import words
from graphmem.domain.scopes import Reader
from graphmem.domain.times import NEVER
from graphmem.index.arrays import Column, Postings

_ROW = np.dtype([("seq", "i8"), ("entity", "i4"), ("known_at", "i8"), ("scope", "i4"), ("size", "i4")])
_KEY, _VALUE = 0, 1


def terms_of(key: str, value: str) -> tuple[set[int], set[int]]:
    """The terms of what an attribute is, and those of its value. In `likes:figs` the figs are the value."""
    kind, _, thing = key.partition(":")
    own = set(words.terms(f"{thing} {'' if value in ('true', 'false', 'null') else value[:200]}"))
    return set(words.terms(kind)) - own, own


class AttributeIndex:
    """A row for each statement, of every scope and time, whether or not its value is still current."""

    def __init__(self) -> None:
        self._rows = Column(_ROW)
        self._live: dict[int, int] = {}
        self._scopes: dict[str, int] = {}
        self._terms = Postings()

    def __len__(self) -> int:
        return len(self._live)

    def add(self, rows: Sequence[Sequence[Any]], entities: Sequence[int]) -> None:
        """Take in rows of the change feed, which repeats an entity's attributes whenever it changes."""
        added: list[tuple[int, ...]] = []
        entries = []
        for (seq, _, known_at, scope, key, value), entity in zip(rows, entities, strict=True):
            if seq not in self._live:
                row = self._live[seq] = len(self._rows.values) + len(added)
                kind, own = terms_of(key, value)
                entries += [(term, row, _KEY) for term in kind] + [(term, row, _VALUE) for term in own]
                added.append((seq, entity, known_at, self._scopes.setdefault(scope, len(self._scopes)), len(own)))
        self._rows.extend(np.array(added, _ROW))
        self._terms.add(*np.array(entries, np.int64).reshape(-1, 3).T)

    def drop(self, seqs: Sequence[int]) -> None:
        self._rows.values["known_at"][[self._live.pop(seq) for seq in seqs if seq in self._live]] = NEVER + 1

    def stating(self, terms: Sequence[int], reader: Reader) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """For each visible attribute with some of the terms, best first, its entity and how much of its value they are.

        Rarer terms count for more, a value's for more than a key's, and ties go to the later write.
        """
        places, rows, parts = self._terms.gather(terms)
        table = self._rows.values
        covered = np.array([reader.covers(scope) for scope in list(self._scopes)], bool)
        seen = (table["known_at"][rows] <= reader.as_of) & covered[table["scope"][rows]]
        places, parts = places[seen], parts[seen]
        rows, owners = np.unique(rows[seen], return_inverse=True)
        scores = np.bincount(owners, (1 + parts) / np.log2(1 + np.bincount(places)[places]), len(rows))
        shares = np.bincount(owners, parts, len(rows)) / np.maximum(table["size"][rows], 1)
        order = np.lexsort((-table["seq"][rows], -scores))
        return table["entity"][rows[order]], shares[order]

    @property
    def nbytes(self) -> int:
        return self._rows.values.nbytes + self._terms.nbytes + 100 * len(self._live)
