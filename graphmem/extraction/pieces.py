"""What the reader is shown and what it can answer. Training imports this too, so the two cannot drift apart."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from graphmem import inference

NAME_TYPES = ("PERSON", "ORG", "LOCATION", "PRODUCT", "EVENT", "ANIMAL", "CONCEPT")
TAGS = 1 + 2 * len(NAME_TYPES)
"""A word is in no name (0), begins one of type n (1 + 2n), or continues one (2 + 2n)."""
KINDS = tuple(
    """works_at title boss manages knows spouse partner child parent sibling relative home origin birthplace school
    member_of founded owns located_in part_of same_as called likes does has pet eats drinks diet allergic condition
    takes speaks goal instruction age birthday email phone from until""".split()  # noqa: SIM905
)
"""What a pair of words can be. `from` and `until` join a date to the object of the fact that it dates."""
STATES = ("holds", "over", "replaces")
SHAPES = 18

_WORD = regex.compile(r"https?://\S+|[\p{L}\p{M}\p{N}]+|[^\s\p{C}]")
_MOST_PIECES_A_WORD = 6
_OPEN, _CLOSE, _UNKNOWN = 101, 102, 100


class Span(NamedTuple):
    """A stretch of a text, in characters."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Pieces(NamedTuple):
    """The model's input. It answers for each of `firsts`: the speaker, and then each word's first piece."""

    ids: list[int]
    shapes: list[int]
    firsts: list[int]


def words(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Links, runs of letters and digits, and each other mark alone."""
    return [Span(*match.span()) for match in _WORD.finditer(text, start, end)]


class Vocabulary:
    """Cuts words into the pieces that the model knows."""

    def __init__(self, file: Path) -> None:
        self._tokenizer = inference.tokenizer(file)
        self.cut = lru_cache(20_000)(self._cut)

    def _cut(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids[:_MOST_PIECES_A_WORD] or [_UNKNOWN]

    def pieces(self, text: str, spans: Sequence[Span], own_from: int = 0) -> Pieces:
        """Those words of the text. The ones before the character `own_from` belong to earlier turns."""
        found = Pieces([_OPEN], [0], [0])
        last = max(spans[0].start - 1, 0) if spans else 0
        for span in spans:
            word, gap = span.of(text), text[last : span.start]
            cut = self.cut("http" if "://" in word else word.replace("’", "'")[:40])
            # The vocabulary has neither capitals nor spaces, so the model is told of them apart.
            case = 2 if word.isupper() and len(word) > 1 else int(not word.islower() and word != word.lower())
            spacing = 2 if "\n" in gap else int(not gap and len(found.ids) > 1)
            found.firsts.append(len(found.ids))
            found.ids.extend(cut)
            found.shapes.extend([case + 3 * spacing + 9 * (span.start < own_from)] * len(cut))
            last = span.end
        found.ids.append(_CLOSE)
        found.shapes.append(0)
        return found
