"""The few texts that recalls read again and again, kept beside a space's search index."""

from collections.abc import Iterable

from graphmem.domain.scopes import Reader
from graphmem.repository.reads import Reads, Spoken

_MOST_CHARS = 200_000


class Texts:
    """The index makes a new one whenever a memory is erased or replaced, so none that is kept is out of date."""

    def __init__(self) -> None:
        self._kept: dict[str, Spoken] = {}
        self.chars = 0

    def of(self, ids: Iterable[str], reader: Reader, reads: Reads) -> dict[str, Spoken]:
        """Those memories' words, as far as the reader may see them."""
        kept, wanted = self._kept, list(ids)
        found = {id: kept[id] for id in wanted if id in kept and reader.sees(kept[id].known_at, kept[id].scope)}
        fetched = reads.spoken([id for id in wanted if id not in found])
        self.chars += sum(len(one.text) for one in fetched.values())
        self._kept = kept | fetched if fetched else kept
        if self.chars > _MOST_CHARS:
            self._kept, self.chars = {}, 0
        return found | fetched
