"""Names that may stand for two people."""

from collections import defaultdict
from collections.abc import Iterator

from graphmem.domain.statements import AttributeStatement
from graphmem.read.doubts import rivalries
from graphmem.read.entities import ReadResult
from graphmem.repository.reads import Reads

# Each costs a query or two, so only the people whose details changed last are looked at.
_MOST = 200


def shared(reads: Reads) -> Iterator[tuple[str, str]]:
    """The id of each person to whom texts give two employers, bosses or partners with other details, and which."""
    values: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    changed: dict[str, int] = {}
    for fact in reads.all_attributes().statements:
        if isinstance(fact, AttributeStatement) and fact.memory and fact.source.type == "PERSON":
            values[fact.source.id, fact.key].add(fact.value)
            if len(values[fact.source.id, fact.key]) > 1:
                changed[fact.source.id] = fact.seq
    for id in sorted(changed, key=changed.__getitem__)[-_MOST:]:
        found = ReadResult(reads, reads.facts(id, attributes=True))
        rivals = rivalries(reads.spoken, found, found.current_relations()).rivals
        if keys := sorted({period.statements[0].key for period in rivals if period.statements[0].source.id == id}):
            yield id, " and ".join(keys)
