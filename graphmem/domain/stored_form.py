"""The fields of each kind of stored record, under the names that they have in the graph and in an export.

Users' data is in this form, so a name here never changes. A new field is optional, since old records lack it.
"""

from enum import Enum, auto
from typing import NamedTuple

from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Declaration,
    Ending,
    MemoryRecord,
    MentionStatement,
    Statement,
    Trace,
)


class Form(Enum):
    """How a field is written in an export."""

    PLAIN = auto()
    """Text, a number, a flag or a list of texts, as JSON has them."""
    TIME = auto()
    """ISO 8601, in UTC."""
    ENTITY = auto()
    """An object with the entity's `type` and `key`. In the graph it is an end of the edge."""
    BYTES = auto()
    """Base64."""
    MENTIONS = auto()
    FACTS = auto()


class Kind(NamedTuple):
    name: str
    fields: dict[str, Form]


def _plain(names: str) -> dict[str, Form]:
    return dict.fromkeys(names.split(), Form.PLAIN)


def _times(names: str) -> dict[str, Form]:
    return dict.fromkeys(names.split(), Form.TIME)


_STATEMENT = {"source": Form.ENTITY} | _plain("source_name scope seq") | _times("known_at retracted_at")
_FACT = _STATEMENT | _plain("id memory snapshot zone given evidence") | _times("said_at")
_DATED = _FACT | _times("valid_from valid_until")
_RELATION = _DATED | _plain("type target_name") | {"target": Form.ENTITY}
_MEMORY = (
    _plain("id text scope seq title speaker thread document metadata zone forgotten place")
    | _times("known_at valid_until")
    | {"vector": Form.BYTES, "mentions": Form.MENTIONS, "facts": Form.FACTS}
)

KINDS: dict[type[MemoryRecord | Statement | Trace], Kind] = {
    MemoryRecord: Kind("memory", _MEMORY),
    MentionStatement: Kind("mention", _STATEMENT | _plain("words rule confidence basis aliases role evidence retyped")),
    Declaration: Kind("entity", _FACT | _plain("aliases")),
    AttributeStatement: Kind("attribute", _DATED | _plain("key value only")),
    Assertion: Kind("relation", _RELATION | _plain("properties shared")),
    Ending: Kind("ending", _RELATION | _plain("only reach")),
    Trace: Kind("trace", _plain("thread scope seq words place id speaker") | _times("known_at")),
}
