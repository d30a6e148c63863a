"""What makes two names, types or ids the same."""

import hashlib
import json
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from graphmem.domain import limits, vocabulary
from graphmem.errors import InvalidInputError

ENTITY_TYPES = tuple(vocabulary.ENTITIES)
RELATION_TYPES = tuple(vocabulary.RELATIONS)
SYMMETRIC = frozenset(name for name, type in vocabulary.RELATIONS.items() if type.mutual)
ID_BYTES = 12
"""The size of the id of a space or an entity, which is written in hexadecimal."""
ID = re.compile(f"[0-9a-f]{{{2 * ID_BYTES}}}")

_TYPE_SYNONYMS = {"ORGANIZATION": "ORG", "ORGANISATION": "ORG", "COMPANY": "ORG"}
_QUALIFIED = re.compile(r"(.*\S) \([^()]+\)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Space(NamedTuple):
    """One user's project. Nothing crosses between spaces."""

    user_id: str
    project: str

    @property
    def id(self) -> str:
        return _space_id(self)

    def __str__(self) -> str:
        return f"{self.user_id}/{self.project}"


@lru_cache(maxsize=4096)
def _space_id(space: Space) -> str:
    return digest(json.dumps(space))


def digest(text: str, size: int = ID_BYTES) -> str:
    """A short fingerprint of `text`, in hexadecimal."""
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


def tidy(name: str) -> str:
    """The name as it is shown: composed, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", _CONTROL.sub(" ", name)).split())


@lru_cache(maxsize=1 << 14)
def normalise(name: str) -> str:
    """The name without differences of case, spacing and Unicode composition."""
    return tidy(name.lower() if name.isascii() else unicodedata.normalize("NFD", name).casefold())


def checked_name(name: object, what: str = "name") -> str:
    """The tidied name, or an error that says what is wrong with it."""
    tidied = tidy(limits.checked_text(name, what, limits.NAME_CHARS))
    if not tidied:
        raise InvalidInputError(f"{what} is empty")
    # Composing can lengthen a name, and the name that a write returns must be one that a read accepts.
    return tidied if len(tidied) <= limits.NAME_CHARS else limits.checked_text(tidied, what, limits.NAME_CHARS)


def unqualified(name: str) -> str | None:
    """ "George Bush" for "George Bush (1924)", and None for a name with no qualifier."""
    match = _QUALIFIED.fullmatch(name) if name.endswith(")") else None
    return match[1] if match else None


class EntityRef(NamedTuple):
    """Which entity: its id, and the type and normalised name that the id is derived from."""

    id: str
    type: str
    key: str


def ref(space: Space, type: str, name: str) -> EntityRef:
    """The entity with this type and name, whether or not it exists."""
    key = normalise(name)
    return EntityRef(digest(f"{space.id}\n{type}\n{key}"), type, key)


def entity_type(text: object) -> str:
    """The canonical spelling of an entity type."""
    label = _checked_label(text, "entity type")
    return _TYPE_SYNONYMS.get(label, label)


def relation_type(text: object) -> str:
    """The canonical spelling of a relation type: "works at" is WORKS_AT."""
    return _checked_label(text, "relation type")


def _checked_label(text: object, what: str) -> str:
    return _label(text if type(text) is str else limits.checked_text(text, what, limits.TYPE_CHARS), what)


@lru_cache(maxsize=4096)
def _label(text: str, what: str) -> str:
    label = limits.checked_text(text, what, limits.TYPE_CHARS)
    # One pass can leave small letters, as when bold letters become plain ones.
    while (canonical := unicodedata.normalize("NFKC", normalise(label).upper()).replace(" ", "_")) != label:
        label = canonical
    return stored_type(limits.checked_text(label, f"{what} in upper case", limits.TYPE_CHARS), what)


def stored_type(label: str, what: str = "type") -> str:
    """Return `label` if it is safe as a label. Types are the only text of a user's that enters a query."""
    if not label or not all(char in "_-" or unicodedata.category(char)[0] in "LMN" for char in label):
        raise InvalidInputError(f"{what} {label!r} may hold only letters, digits, spaces, '_' and '-'")
    if label.startswith("Graphmem"):
        raise InvalidInputError(f"{what} {label!r} is one of graphmem's own labels")
    return label
