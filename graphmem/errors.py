"""Every error that graphmem raises.

GraphmemError
├── InvalidInputError      an argument, row, file or setting is wrong
├── NotFoundError          nothing visible fits
├── AmbiguousNameError     several visible entities fit
├── ConflictError          an id or a space is taken
├── ScopeError             the handle may not do this
├── ModelError             an extractor or embedder failed, or does not match the space
└── DatabaseError          Neo4j refused or failed
    ├── UnavailableError   it cannot be reached, fetched or started
    └── MigrationError     its schema is not the one that this code needs
"""


class GraphmemError(Exception):
    """The base of every graphmem error. The message names the cause and the way out."""


class InvalidInputError(GraphmemError, ValueError):
    """An argument, row, file or setting is wrong."""


class NotFoundError(GraphmemError, LookupError):
    """Nothing that the reader can see fits."""


class AmbiguousNameError(GraphmemError, LookupError):
    """Several visible entities fit a name; the message lists them."""


class ConflictError(GraphmemError):
    """An id or a space is already taken."""


class ScopeError(GraphmemError):
    """The handle's scopes or `as_of` do not allow this."""


class ModelError(GraphmemError):
    """An extractor or embedder failed, or is not the one that the space was written with."""


class DatabaseError(GraphmemError):
    """Neo4j refused or failed."""


class UnavailableError(DatabaseError):
    """Neo4j cannot be reached, fetched or started."""


class MigrationError(DatabaseError):
    """The database's schema is not the one that this code needs."""


def needs_extra(what: str, extra: str) -> str:
    """The message for something whose optional dependencies are not installed."""
    return f"{what} needs the `{extra}` extra: pip install 'PATH[{extra}]', where PATH is graphmem's checkout"
