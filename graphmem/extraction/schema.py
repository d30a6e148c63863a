"""A user's own types of entity and relation, and their own attributes."""

import re
from collections.abc import Callable, Iterable, Mapping

from graphmem.domain import identity, limits
from graphmem.errors import InvalidInputError

_Described = Mapping[str, str] | Iterable[str]


class Schema:
    """Types and attributes to read from text beside the built-in ones, each with a description for an LLM.

    `patterns` gives a type the regular expression that its names match, and works with any extractor or none.

    >>> Schema(entities={"drug": "a medicine"}, relations={"treats": "A is given for B"}, patterns={"sku": r"S-\\d+"})
    Schema(DRUG, TREATS, SKU)
    """

    def __init__(
        self,
        *,
        entities: _Described = (),
        relations: _Described = (),
        attributes: _Described = (),
        patterns: Mapping[str, str | re.Pattern[str]] | None = None,
    ) -> None:
        self.entities = _described(entities, "entities", identity.entity_type)
        self.relations = _described(relations, "relations", identity.relation_type)
        self.attributes = _described(attributes, "attributes", lambda key: identity.checked_name(key, "attribute"))
        if not isinstance(patterns or {}, Mapping):
            raise InvalidInputError("patterns must be a mapping of entity types to regular expressions")
        self.patterns = {identity.entity_type(type): _compiled(type, one) for type, one in (patterns or {}).items()}

    def __repr__(self) -> str:
        return f"Schema({', '.join([*self.entities, *self.relations, *self.attributes, *self.patterns])})"


def _described(given: object, what: str, checked: Callable[[object], str]) -> dict[str, str]:
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise InvalidInputError(f"{what} must be a mapping of names to descriptions, or a list of names")
    if not isinstance(given, Mapping):
        return dict.fromkeys(sorted(map(checked, given)), "")
    return {
        checked(name): limits.checked_text(text, f"the description of {name}", limits.VALUE_CHARS) if text else ""
        for name, text in given.items()
    }


def _compiled(type: str, pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
        compiled.match("")
    except (re.error, TypeError) as error:
        raise InvalidInputError(f"the pattern for {type} is not a regular expression for text: {error}") from None
    return compiled
