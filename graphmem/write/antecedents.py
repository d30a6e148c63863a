"""Whom a pronoun means, going by the last turns of its thread. It is never guessed between two."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from graphmem.domain import name_variants, pronouns
from graphmem.domain.identity import normalise
from graphmem.domain.name_uses import KnownEntity
from graphmem.extraction.protocol import Name
from graphmem.index.directory import Directory, fit_of
from graphmem.index.features import SPEAKER

_TURNS = 3


class EarlierTurn(NamedTuple):
    """An earlier memory of the same thread, and the role in it of each entity that it mentions, by id."""

    id: str
    entities: Mapping[str, int]


def antecedent(
    name: Name, thread: Sequence[EarlierTurn], directory: Directory, taken: Collection[str]
) -> tuple[KnownEntity, str] | None:
    """The entity and the id of the turn that names it. `thread` is latest first, and `taken` are the text's own."""
    speakers = {id for turn in thread for id, role in turn.entities.items() if role == SPEAKER}
    for turn in _last(thread):
        others = (id for id in turn.entities if id not in speakers and id not in taken)
        if found := [entity for entity in directory.visible(others) if _agrees(name, entity)]:
            return (found[0], turn.id) if len(found) == 1 else None
    return None


def _last(thread: Sequence[EarlierTurn]) -> list[EarlierTurn]:
    """The turns to look in. The last thing that a person said comes before an assistant's reply, which names many."""
    spoken = [i for i, turn in enumerate(thread) if SPEAKER in turn.entities.values()][:_TURNS]
    if not spoken:
        return list(thread[:_TURNS])
    return [thread[spoken[0]], *(turn for i, turn in enumerate(thread[: spoken[-1] + 1]) if i != spoken[0])]


def _agrees(name: Name, entity: KnownEntity) -> bool:
    word, type = normalise(name.words), entity.ref.type
    if word not in pronouns.ALL:
        return word in map(normalise, entity.declared) or fit_of(name.words, entity) is not None
    if gender := pronouns.GENDERS.get(word):
        shown = set(map(name_variants.gender, entity.declared)) if type == "PERSON" else set()
        return type in ("PERSON", "ANIMAL") and shown <= {gender, None}
    return type != "PERSON" and (type == name.type or not name.sure)
