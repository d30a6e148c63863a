"""Facts in plain words. Every `fact.text` comes from here."""

from typing import Any

from graphmem.domain.statements import to_json

_VERBS = {
    "SPOUSE_OF": "is the spouse of",
    "PARTNER_OF": "is the partner of",
    "PARENT_OF": "is a parent of",
    "SIBLING_OF": "is a sibling of",
    "RELATIVE_OF": "is a relative of",
    "MEMBER_OF": "is a member of",
    "LOCATED_IN": "is located in",
    "PART_OF": "is part of",
    "SAME_AS": "is the same as",
}
# How an attribute such as `likes:figs` reads when it is false, and when it is true.
_PREDICATES = {
    "likes": ("does not like", "likes"),
    "eats": ("does not eat", "eats"),
    "drinks": ("does not drink", "drinks"),
    "allergic": ("is not allergic to", "is allergic to"),
    "does": ("does not do", "does"),
    "has": ("does not have", "has"),
    "speaks": ("does not speak", "speaks"),
    "writes_from": ("does not write from", "writes from"),
    "condition": ("does not have the condition:", "has the condition:"),
    "takes": ("does not take", "takes"),
    "goal": ("no longer has the goal:", "has the goal:"),
    "instruction": ("has withdrawn the instruction:", "gave the standing instruction:"),
}


def verb(relation_type: str) -> str:
    return _VERBS.get(relation_type) or relation_type.lower().replace("_", " ")


def relation(source: str, type: str, target: str, target_type: str) -> str:
    return f"{source} {'has the pet' if (type, target_type) == ('OWNS', 'ANIMAL') else verb(type)} {target}"


def attribute(entity: str, key: str, value: Any) -> str:
    """As in "Ana likes figs" or "Ana's title: Engineer"."""
    predicate, _, thing = key.partition(":")
    if thing and predicate in _PREDICATES and isinstance(value, bool):
        return f"{entity} {_PREDICATES[predicate][value]} {thing}"
    return f"{entity}'s {key}: {'cleared' if value is None else shown(value)}"


def shown(value: Any) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else to_json(value)
