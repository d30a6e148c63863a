"""Several extractors, and a schema's patterns, as one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from graphmem.domain import limits
from graphmem.domain.identity import normalise
from graphmem.extraction.identifiers import blanked
from graphmem.extraction.protocol import Extraction, Extractor, Name, Passage
from graphmem.extraction.schema import Schema


@dataclass(frozen=True)
class Combined:
    extractors: Sequence[Extractor]
    schema: Schema

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        passages = [replace(passage, schema=self.schema) for passage in passages]
        for passage, *found in zip(passages, *(one.extract(passages) for one in self.extractors), strict=True):
            yield self._with_patterns(passage.text, found)

    def _with_patterns(self, text: str, found: Sequence[Extraction]) -> Extraction:
        """A match overrules another reading of its words, and a name that is only ever a piece of a match goes."""
        matches = [
            (type, match)
            for type, pattern in self.schema.patterns.items()
            for match in pattern.finditer(text)
            if match[0].strip() and len(match[0]) <= limits.NAME_CHARS
        ]
        names = {normalise(match[0]): Name(match[0], type) for type, match in reversed(matches)}
        rest = blanked(text, [match.span() for _, match in matches])

        def whole(name: Name) -> Name | None:
            piece = normalise(name.words) not in names and name.words in text and name.words not in rest
            return None if piece and any(name.words in match[0] for _, match in matches) else name

        return merged([Extraction(list(names.values())[::-1]), *(renamed(one, whole) for one in found)])


def merged(extractions: Sequence[Extraction]) -> Extraction:
    """All that they found, each fact once. Where they type a name differently, the first that is sure prevails."""
    best: dict[str, tuple[int, Name]] = {}
    for place, found in enumerate(extractions):
        for name in renamed(found, lambda name: name).names:
            if not name.pronoun and (
                normalise(name.words) not in best or best[normalise(name.words)][1].sure < name.sure
            ):
                best[normalise(name.words)] = place, name

    def agreed(place: int, found: Extraction) -> Extraction:
        def typed(name: Name) -> Name:
            at, other = best.get(normalise(name.words), (place, name))
            return name if at == place or name.pronoun else replace(other, aliases=name.aliases)

        return renamed(found, typed)

    parts = [agreed(place, found) for place, found in enumerate(extractions)]
    return Extraction.of(
        list(dict.fromkeys(name for part in parts for name in part.names)),
        list({repr(fact): fact for part in parts for fact in part.all_relations}.values()),
        list({repr(fact): fact for part in parts for fact in part.attributes}.values()),
    )


def renamed(found: Extraction, change: Callable[[Name], Name | None]) -> Extraction:
    """The extraction with each name changed, or dropped with its facts, and every end of a fact among its names."""
    ends = [end for fact in found.all_relations for end in (fact.source, fact.target) if end]
    new = {name: change(name) for name in dict.fromkeys([*found.names, *ends, *(a.entity for a in found.attributes)])}
    relations = [
        replace(fact, source=fact.source and new[fact.source], target=fact.target and new[fact.target])
        for fact in found.all_relations
        if all(new[end] for end in (fact.source, fact.target) if end)
    ]
    attributes = [replace(fact, entity=entity) for fact in found.attributes if (entity := new[fact.entity])]
    return Extraction.of(list(dict.fromkeys(filter(None, new.values()))), relations, attributes)
