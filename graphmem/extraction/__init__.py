"""Finding names, relations and attributes in text."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, cast

from graphmem import settings
from graphmem.errors import InvalidInputError
from graphmem.extraction.combined import Combined
from graphmem.extraction.llm import LLMExtractor
from graphmem.extraction.local import LocalExtractor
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
from graphmem.extraction.schema import Schema

__all__ = [
    "Extraction",
    "Extractor",
    "KnownName",
    "LLMExtractor",
    "LocalExtractor",
    "Name",
    "Passage",
    "Schema",
    "StatedAttribute",
    "StatedRelation",
    "Turn",
    "chosen",
    "configured",
]

Choice = Extractor | Sequence[Extractor | Literal["configured"]] | Literal["configured"] | None


def chosen(extractor: Choice, schema: Schema | None) -> Extractor | None:
    """The one extractor that a caller's `extractor` and `schema` arguments add up to."""
    if not isinstance(schema, Schema | None):
        raise InvalidInputError(f"schema must be a graphmem.Schema, not {type(schema).__name__}")
    found: list[Extractor] = []
    for given in extractor if isinstance(extractor, list | tuple) else [extractor]:
        one = configured() if given == "configured" else given
        if hasattr(one, "extract"):
            found.append(cast(Extractor, one))
        elif one is not None:
            raise InvalidInputError("extractor must be None, an object with `extract(passages)`, or a list of them")
    return Combined(found, schema or Schema()) if schema or len(found) > 1 else next(iter(found), None)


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
