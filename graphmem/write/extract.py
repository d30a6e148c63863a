"""Running the extractor over drafts, and checking what it gives back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graphmem.domain import identity, inputs, times
from graphmem.domain.statements import MemoryRecord
from graphmem.errors import GraphmemError, InvalidInputError, ModelError
from graphmem.extraction.protocol import Extraction, KnownName, Name, Passage
from graphmem.handle import Handle
from graphmem.write.compose import Composer, MemoryDraft


def extract(handle: Handle, drafts: Sequence[MemoryDraft]) -> None:
    """Give each draft its extraction. Their memories must have at least provisional times."""
    if handle.extractor is None:
        return
    composer = Composer(handle, handle.cached_index())
    unlinked: deque[MemoryDraft] = deque()

    def known_names(memory: MemoryRecord) -> list[KnownName]:
        # Earlier drafts add to the names, so they are linked here on trial, and again when they are committed.
        while unlinked:
            composer.link(unlinked.popleft())
        return composer.known_names(memory)

    passages = [
        Passage(
            draft.memory.text,
            times.to_datetime(draft.memory.known_at),
            None if draft.memory.document else draft.memory.title,
            draft.memory.speaker if draft.asserts else None,
            partial(known_names, draft.memory),
        )
        for draft in drafts
    ]
    try:
        for draft, extraction in zip(drafts, handle.extractor.extract(passages), strict=True):
            draft.extraction = _checked(extraction)
            unlinked.append(draft)
    except Exception as error:
        if isinstance(error, GraphmemError) and not isinstance(error, InvalidInputError):
            raise
        raise ModelError(f"the extractor failed, and nothing was stored: {error}") from error


def _checked(found: Extraction) -> Extraction:
    """The extraction in canonical form, with every end of a fact among its names."""
    canonical: dict[Name, Name] = {}

    def name(given: Name) -> Name:
        if given not in canonical:
            aliases = tuple(identity.checked_name(alias, "alias") for alias in given.aliases)
            canonical[given] = replace(
                given, words=identity.checked_name(given.words), type=identity.entity_type(given.type), aliases=aliases
            )
        return canonical[given]

    for given in found.names:
        if not given.pronoun:
            name(given)
    relations = [
        replace(
            fact,
            source=name(fact.source),
            type=identity.relation_type(fact.type),
            target=name(fact.target),
            properties=fact.properties and inputs.checked_object(fact.properties, "properties"),
        )
        for fact in found.relations
        if fact.source and fact.target and not (fact.source.pronoun or fact.target.pronoun)
    ]
    attributes = [
        replace(
            fact,
            entity=name(fact.entity),
            key=identity.checked_name(fact.key, "key"),
            value=inputs.checked_json(fact.value),
        )
        for fact in found.attributes
        if not fact.entity.pronoun
    ]
    return Extraction(list(canonical.values()), relations, attributes)
