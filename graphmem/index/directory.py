"""The entities that one reader knows, looked up by name."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from graphmem.domain import name_variants, words
from graphmem.domain.name_uses import Basis, EntityRecord, KnownEntity, NameUse, known_entity
from graphmem.domain.scopes import Reader, alternatives
from graphmem.domain.statements import Statement
from graphmem.index.name_index import SHORT, TITLED, NameIndex, keys_of, part_prefix, parts_of, titles_of


class _GrowingRecord:
    """An entity's name uses, filed by scope so that finding one audience's does not visit every other's."""

    def __init__(self, record: EntityRecord) -> None:
        self.ref = record.ref
        self._first: dict[Hashable, NameUse] = {}
        self._sorts_by_path: defaultdict[str, list[Hashable]] = defaultdict(list)
        for name_use in record.name_uses:
            self.add(name_use)

    def add(self, name_use: NameUse) -> bool:
        """Keep the name use if it is the earliest of its sort. Returns whether the sort is new."""
        sort = name_use.sort
        if old := self._first.get(sort):
            self._first[sort] = min(old, name_use)
            return False
        self._first[sort] = name_use
        for paths in alternatives(name_use.scope):
            # A reader must hold all of these paths, so the least crowded one will do.
            min((self._sorts_by_path[path] for path in paths), key=len).append(sort)
        return True

    def seen_by(self, reader: Reader) -> KnownEntity | None:
        grant = reader.grants[0]
        paths = self._sorts_by_path if grant.prefixes else grant.paths
        sorts = {sort for path in paths for sort in self._sorts_by_path.get(path, ())}
        return known_entity(self.ref, map(self._first.__getitem__, sorts), reader)


class Pending:
    """Changes to entities that a write has made, and that the shared index must not have until it commits."""

    def __init__(self, index: NameIndex) -> None:
        self.index = index
        self._records: dict[str, _GrowingRecord] = {}
        self._keys: defaultdict[int, set[str]] = defaultdict(set)

    def record(self, id: str) -> _GrowingRecord | None:
        if id not in self._records and (stored := self.index.record(id)):
            self._records[id] = _GrowingRecord(stored)
        return self._records.get(id)

    def put(self, record: EntityRecord) -> None:
        self._records[record.ref.id] = _GrowingRecord(record)
        self._file(record)

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            for ref, name_use in statement.name_uses():
                record = self._records[ref.id] = self.record(ref.id) or _GrowingRecord(EntityRecord(ref, []))
                if record.add(name_use):
                    self._file(EntityRecord(ref, [name_use.encode()]))

    def _file(self, record: EntityRecord) -> None:
        for key in keys_of(record.ref.type, record.entries):
            self._keys[key].add(record.ref.id)

    def filed(self, keys: Sequence[int]) -> dict[int, Iterable[str]]:
        found = self.index.filed(keys)
        for i, key in enumerate(keys):
            if key in self._keys:
                found[i] = chain(found.get(i, ()), self._keys[key])
        return found


class NameSpan(NamedTuple):
    """Words `first` to `last` of a text, and the entities that go by them."""

    first: int
    last: int
    entities: list[KnownEntity]


def is_provisional(entity: KnownEntity) -> bool:
    """Whether this is a short name, such as "David", that fitted nobody when it was read.

    Such an entity is linked to only as a last resort, and never makes a name ambiguous.
    """
    return not entity.given and name_variants.is_short(entity.name, entity.ref.type)


def by_name(entity: KnownEntity) -> tuple[str, str]:
    """An order of entities that hidden writes cannot move."""
    return entity.ref.key, entity.ref.type


class Directory:
    def __init__(self, index: NameIndex | Pending, reader: Reader) -> None:
        self._index = index
        self._reader = reader
        self._seen: dict[str, KnownEntity | None] = {}

    def get(self, id: str) -> KnownEntity | None:
        if id not in self._seen:
            record = self._index.record(id)
            self._seen[id] = record.seen_by(self._reader) if record else None
        return self._seen[id]

    def visible(self, ids: Iterable[str]) -> Iterator[KnownEntity]:
        met = set()
        for id in ids:
            if id not in met and (entity := self.get(id)):
                met.add(id)
                yield entity

    def spelled(self, phrases: Sequence[str]) -> dict[int, list[KnownEntity]]:
        """For each place among the phrases, the entities with that name or declared alias."""
        filed = self._index.filed(list(words.keys(phrases)))
        found = {i: self._going_by(phrases[i], ids) for i, ids in sorted(filed.items())}
        return {i: entities for i, entities in found.items() if entities}

    def spans(self, tokens: Sequence[str], longest: int) -> list[NameSpan]:
        """Every run of these folded words that is a name or a declared alias."""
        runs = self._runs(tokens, longest).items()
        found = (
            NameSpan(first, last, self._going_by(" ".join(tokens[first : last + 1]), ids))
            for (first, last), ids in runs
        )
        return [span for span in found if span.entities]

    def titles(self, tokens: Sequence[str], longest: int) -> list[NameSpan]:
        """Every run of these folded words that is the title of some roles."""
        found = []
        for (first, last), ids in self._runs(tokens, longest, TITLED).items():
            title = " ".join(tokens[first : last + 1])
            roles = (e for e in self.visible(ids) if e.ref.type == "ROLE" and title in titles_of(e.name))
            found.append(NameSpan(first, last, sorted(roles, key=by_name)))
        return [span for span in found if span.entities]

    def possible_parts(self, tokens: Sequence[str], longest: int, type: str) -> list[tuple[int, int]]:
        """The first and last word of every run that may be part of a name of that type.

        Hidden names also give runs, so the caller must check that a visible name has that part.
        """
        return list(self._runs(tokens, longest, part_prefix(type)))

    def _runs(self, tokens: Sequence[str], longest: int, prefix: str = "") -> dict[tuple[int, int], Iterable[str]]:
        """The ids that are filed under each run of words, by its first and last."""
        runs = [(first, last) for first in range(len(tokens)) for last in range(len(tokens))[first : first + longest]]
        filed = self._index.filed(list(words.keys(prefix + " ".join(tokens[a : b + 1]) for a, b in runs)))
        return {runs[i]: ids for i, ids in sorted(filed.items())}

    def fitting(self, name: str, type: str, most: int) -> list[tuple[KnownEntity, name_variants.Fit]] | None:
        """The entities that `name` may be a shorter or informal form of, or None if there are over `most`."""
        found = []
        for entity in self._under(
            part_prefix(type) + words.phrase(probe) for probe in name_variants.probes(name, type)
        ):
            if entity.ref.type == type and not is_provisional(entity) and (fit := fit_of(name, entity)):
                found.append((entity, fit))
                if len(found) > most:
                    return None
        return sorted(found, key=lambda pair: by_name(pair[0]))

    def short_forms(self, name: str) -> list[KnownEntity]:
        """The provisional entities that may be this person."""
        found = self._under(SHORT + part for part in parts_of(name, "PERSON"))
        fitting = (e for e in found if is_provisional(e) and name_variants.fit(e.name, name, "PERSON"))
        return sorted(fitting, key=by_name)

    def namesakes(self, id: str, others: Iterable[str]) -> list[KnownEntity]:
        """Those of the others that a name read from text could have meant, had they been known by then."""
        entity = self.get(id)
        if entity is None or entity.given:
            return []
        return [
            other
            for other in self._going_by(words.phrase(entity.name), others)
            if other.ref != entity.ref
            and (other.ref.type == entity.ref.type or entity.guessed or other.guessed or " " in entity.name)
        ]

    def _under(self, keys: Iterable[str]) -> Iterator[KnownEntity]:
        filed = self._index.filed(list(words.keys(keys)))
        return self.visible(id for ids in filed.values() for id in ids)

    def _going_by(self, phrase: str, ids: Iterable[str]) -> list[KnownEntity]:
        found = (e for e in self.visible(ids) if any(words.phrase(name) == phrase for name in e.declared))
        return sorted(found, key=by_name)


def fit_of(name: str, entity: KnownEntity) -> name_variants.Fit | None:
    """How `name` can stand for the entity, unless something that it has been called contradicts that."""
    for full in entity.declared:
        if fit := name_variants.fit(name, full, entity.ref.type):
            called = (entity.name, *entity.called(Basis.MENTIONED)) if entity.ref.type == "PERSON" else ()
            return None if any(name_variants.clashes(name, other) for other in called) else fit
    return None
