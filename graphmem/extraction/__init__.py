"""Finding names, relations and attributes in text."""

from functools import lru_cache

from graphmem import settings
from graphmem.errors import InvalidInputError
from graphmem.extraction.llm import LLMExtractor
from graphmem.extraction.local import LocalExtractor
from graphmem.extraction.model import fetch
from graphmem.extraction.protocol import (
    Extraction,
    Extractor,
    KnownName,
    Name,
    Passage,
    StatedAttribute,
    StatedRelation,
    Turn,
)

__all__ = [
    "Extraction",
    "Extractor",
    "KnownName",
    "LLMExtractor",
    "LocalExtractor",
    "Name",
    "Passage",
    "StatedAttribute",
    "StatedRelation",
    "Turn",
    "configured",
    "fetch",
]


def configured() -> Extractor | None:
    """The extractor that `GRAPHMEM_EXTRACTOR` chooses: local, none, openai:MODEL or anthropic:MODEL."""
    choice = settings.text("GRAPHMEM_EXTRACTOR") or "local"
    return _extractor(choice, settings.text("GRAPHMEM_LLM_URL"), settings.text("GRAPHMEM_LLM_KEY"))


@lru_cache(maxsize=8)
def _extractor(choice: str, url: str | None, key: str | None) -> Extractor | None:
    kind, _, model = choice.partition(":")
    match kind.lower(), model.strip():
        case "local", "":
            return LocalExtractor()
        case "none", "":
            return None
        case "openai", name if name:
            return LLMExtractor(name, provider="openai", base_url=url, api_key=key)
        case "anthropic", name if name:
            return LLMExtractor(name, provider="anthropic", base_url=url, api_key=key)
    raise InvalidInputError(f"GRAPHMEM_EXTRACTOR must be local, none, openai:MODEL or anthropic:MODEL, not {choice!r}")
