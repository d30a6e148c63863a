"""The part of a long text that bears on a query."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection

from graphmem.domain import passages, words

_PIECE_CHARS = 200
_GAP = " … "
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """The text without line breaks or control codes, so that it cannot pass for a heading or another item."""
    return " ".join((text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).split())


def cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"


def excerpt(text: str, terms: Collection[int], room: int) -> str:
    """The text on one line of at most `room` characters: the sentences with the terms, and then those beside them."""
    if len(whole := one_line(text)) <= room:
        return whole
    pieces = _pieces(text, min(_PIECE_CHARS, room - 2 * len(_GAP)))
    found = [set(words.terms(piece)).intersection(terms) for piece in pieces] if terms else []
    holding = Counter(term for own in found for term in own)
    # A term that is all over the text says little about where the answer is.
    scores = [sum(1 / holding[term] for term in own) for own in found]
    top = max(scores, default=0)
    best = sorted((i for i, score in enumerate(scores) if top and score >= top / 2), key=lambda i: -scores[i]) or [0]
    reach = room // 20
    beside = (best[0] + side * step for step in range(1, reach) for side in (1, -1))
    kept: set[int] = set()
    left = room - len(_GAP)
    for i in dict.fromkeys([best[0], best[0] + 1, *best, *beside]):
        if 0 <= i < len(pieces):
            if (size := len(pieces[i]) + len(_GAP)) <= left:
                kept.add(i)
                left -= size
            elif i not in best and i != best[0] + 1:
                break
    joined = "".join((" " if i - 1 in kept or not i else _GAP) + pieces[i] for i in sorted(kept))
    return (joined + ("" if len(pieces) - 1 in kept else _GAP)).strip()


def _pieces(text: str, longest: int) -> list[str]:
    found = filter(None, (one_line(text[start:end]) for start, end in passages.sentence_spans(text)))
    return [piece for one in found for piece in ([one] if len(one) <= longest else textwrap.wrap(one, longest))]
