"""The reads behind an overview."""

from collections.abc import Iterable, Sequence

from graphmem.domain.identity import SYMMETRIC
from graphmem.repository import edges
from graphmem.repository.edges import Answer
from graphmem.repository.queries import query
from graphmem.repository.reads import ALL, Reads


class OverviewReads(Reads):
    """One reader's reads of the shape of a space that has `used` these edge types."""

    def __init__(self, reads: Reads, used: Iterable[str]) -> None:
        super().__init__(reads.run, reads.space, reads.visibility)
        self._types = edges.relation_pattern(used)

    def busiest(self, *, most: int = ALL, fewest: int = 0) -> tuple[dict[str, int], int]:
        """For the entities with the most edges: how many visible relations each has, and their lowest edge count.

        Edges are counted here whether or not they are hidden, so the result only narrows down the candidates.
        """
        text = query("busiest", types=self._types)
        counts, bound = self._rows(text, most=most, fewest=fewest, symmetric=list(SYMMETRIC))[0]
        return dict(counts), bound or 0

    def relation_counts(self, ids: Iterable[str]) -> dict[str, int]:
        """How many current relations each entity has."""
        text = query("relation_counts", types=self._types)
        return dict(self._rows(text, ids=list(ids), symmetric=list(SYMMETRIC))[0][0])

    def related(self, id: str) -> list[str]:
        return list(self._rows(query("related_ids", types=self._types), id=id)[0][0])

    def among(self, ids: Sequence[str]) -> Answer:
        return self._answer(query("among", types=self._types), ids=list(ids))

    def span(self, id: str | None) -> list[int]:
        """When the first and last statements about an entity became known, or the first and last facts of all."""
        rows = self._rows(query("span" if id is None else "span_of"), id=id)
        return [moment for moment in rows[0] if moment is not None]
