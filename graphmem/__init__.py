"""Long-term memory for AI agents, as an entity graph on Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphmem.async_memory import AsyncMemory
    from graphmem.database import Database
    from graphmem.embedding import Embedder, LocalEmbedder, RemoteEmbedder
    from graphmem.errors import (
        AmbiguousNameError,
        ConflictError,
        DatabaseError,
        GraphmemError,
        InvalidInputError,
        MigrationError,
        ModelError,
        NotFoundError,
        ScopeError,
        UnavailableError,
    )
    from graphmem.extraction import Extractor, LLMExtractor, LocalExtractor, Schema
    from graphmem.importers import Imported, import_files
    from graphmem.memory import Memory
    from graphmem.models import (
        Attribute,
        BrowserLogin,
        Counts,
        DatabaseStatus,
        Entity,
        EntityDetail,
        Graph,
        MemoryText,
        Mention,
        Neighbor,
        NewToken,
        Origin,
        Overview,
        Problem,
        Profile,
        Prominent,
        Recall,
        RecalledMemory,
        Relation,
        SpaceSummary,
        Stats,
        StoredMemory,
        Suggestion,
        Together,
        Token,
        Written,
    )

__all__ = [
    "AmbiguousNameError",
    "AsyncMemory",
    "Attribute",
    "BrowserLogin",
    "ConflictError",
    "Counts",
    "Database",
    "DatabaseError",
    "DatabaseStatus",
    "Embedder",
    "Entity",
    "EntityDetail",
    "Extractor",
    "Graph",
    "GraphmemError",
    "Imported",
    "InvalidInputError",
    "LLMExtractor",
    "LocalEmbedder",
    "LocalExtractor",
    "Memory",
    "MemoryText",
    "Mention",
    "MigrationError",
    "ModelError",
    "Neighbor",
    "NewToken",
    "NotFoundError",
    "Origin",
    "Overview",
    "Problem",
    "Profile",
    "Prominent",
    "Recall",
    "RecalledMemory",
    "Relation",
    "RemoteEmbedder",
    "Schema",
    "ScopeError",
    "SpaceSummary",
    "Stats",
    "StoredMemory",
    "Suggestion",
    "Together",
    "Token",
    "UnavailableError",
    "Written",
    "import_files",
]

# Importing on first use keeps `graphmem --help` from loading the driver and numpy. Cheapest first.
_MODULES = ("errors", "models", "extraction", "embedding", "memory", "async_memory", "database", "importers")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"graphmem.{module}"), name, None):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'graphmem' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
