"""Cutting text in any script into words, and words into the terms that search matches."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from zlib import crc32

import regex
import Stemmer

from graphmem import forks

# Scripts that put no spaces between words are matched a character at a time, and by pairs of characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(rf"(?V1)[[\w]--[_{_UNSPACED}]]+(?:\+\+|#(?!\w))?|[{_UNSPACED}]")
# The same for ASCII, where the standard library is several times quicker.
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#(?!\w))?")
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]{{2,}}")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by can could d did
    didn do does doesn doing don during each for from had has have having he her here hers herself him himself
    his how i if in into is isn it its itself just ll m me might my myself no nor not of on or other our ours
    re s shall she should so some such t than that the their theirs them themselves then there these they this
    those to too us ve very was wasn we were what when where whether which while who whom whose why will with
    would you your yours yourself""".split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = forks.module_lock()


def split(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends."""
    pattern: Any = _ASCII_WORD if text.isascii() else _WORD
    return [match.span() for match in pattern.finditer(text)]


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def phrase(name: str) -> str:
    """A name without case, accents or punctuation: how it is looked for in running text."""
    if name.isascii() and name.replace(" ", "").isalnum():
        return name.lower()
    return " ".join(split(fold(name))) or name


def key(text: str) -> int:
    """The 32 bits that stand for a term or phrase in an index."""
    return crc32(text.encode())


def keys(texts: Iterable[str]) -> Iterator[int]:
    return map(crc32, map(str.encode, texts))


@lru_cache(maxsize=1 << 16)
def term(word: str) -> int:
    """The key of a folded word's stem."""
    with _stemming:
        return key(_stemmer.stemWord(word))


def content_words(text: str) -> list[str]:
    """The folded words that carry a text's meaning, with repeats."""
    folded = fold(text)
    found = [word for word in split(folded) if word not in STOP_WORDS]
    if not folded.isascii():
        found += (run[i : i + 2] for run in _UNSPACED_RUN.findall(folded) for i in range(len(run) - 1))
    return found


def terms(text: str) -> list[int]:
    return list(map(term, content_words(text)))
