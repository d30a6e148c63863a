"""Splitting a long text into passages that each make sense alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

SHORTEST = 400
LONGEST = 1_000

# What is kept whole must leave room for a heading above it.
_WHOLE = 880
_HEADING_CHARS = 80
# Lines wider than this were not wrapped by a program, and narrower ones may be a list or a verse.
_WRAP_WIDTHS = range(45, 135)

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+$")
_ITEM = re.compile(r"\s*(?:[-*+•‣◦]\s|\d{1,3}[.)]\s|\|)")
_LABEL = re.compile(r"\s*(?:\[[^\]]{1,40}\] ?)?[A-Z][\w.'-]{0,30}(?: [A-Z][\w.'-]{0,30}){0,2}: ")
_QUOTE = re.compile(r"\s*(?:> ?)*")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_SENTENCE_END = re.compile(r"[.!?…؟।][\"'”’)\]*_]{0,3}(?= )|[。！？][」』”）]?")
_ABBREVIATION = re.compile(
    r"\b(?:[^\W\d]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Capt|Lt|Sgt|Sen|Rep|Gov|Rev|No|Fig|Vol|vs|cf)\.$"
)
_WORD = re.compile(rf"(\s*)(\S{{1,{_WHOLE}}})")


class _Cut(IntEnum):
    """How good a place is for ending a passage."""

    AFTER_HEADING = 0
    WORD = 1
    CLAUSE = 2
    SENTENCE = 3
    LINE = 4
    PARAGRAPH = 5
    SECTION = 6


class _Piece(NamedTuple):
    """Text that is never cut, with the space and the kind of boundary that come before it."""

    cut: _Cut
    gap: str
    text: str


def split(text: str) -> list[str]:
    """The text, unwrapped, in passages of about 400 to 1,000 characters.

    Passages end at a section if they can, else at a paragraph, a line or a sentence. A table or a code block
    that needs several passages has its header or its fences in each.
    """
    pieces = list(_pieces(text))
    ends = list(accumulate((len(piece.gap) + len(piece.text) for piece in pieces), initial=0))
    passages, start = [], 0
    while start < len(pieces):
        stop = _best_stop(pieces, ends, start)
        rest = (piece.gap + piece.text for piece in pieces[start + 1 : stop])
        passages.append(pieces[start].text + "".join(rest))
        start = stop
    return passages


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A line break ends one too, and together they cover the text."""
    sizes = (len(sentence) for line in text.splitlines(keepends=True) for sentence in _sentences(line))
    return list(pairwise(accumulate(sizes, initial=0)))


def _best_stop(pieces: list[_Piece], ends: list[int], start: int) -> int:
    origin = ends[start] + len(pieces[start].gap)
    furthest = bisect_right(ends, origin + LONGEST, start, min(start + LONGEST + 2, len(ends))) - 1
    if furthest == len(pieces):
        return furthest

    def merit(stop: int) -> tuple[bool, bool, bool, int, int]:
        cut = pieces[stop].cut
        long_enough, leaves_enough = ends[stop] - origin >= SHORTEST, ends[-1] - ends[stop] >= SHORTEST // 2
        return cut > _Cut.AFTER_HEADING, long_enough, leaves_enough, cut, stop

    return max(range(start + 1, furthest + 1), key=merit)


def _pieces(text: str) -> Iterator[_Piece]:
    after_heading = False
    for block in _blocks([line.rstrip() for line in text.lstrip("\ufeff").splitlines()]):
        is_heading = _is_heading(block)
        cut = _Cut.AFTER_HEADING if after_heading else _Cut.SECTION if is_heading else _Cut.PARAGRAPH
        pieces = _block_pieces(block)
        yield _Piece(cut, "\n\n", next(pieces).text)
        yield from pieces
        after_heading = is_heading


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    """Paragraphs, headings and fenced code, each as its lines."""
    block: list[str] = []
    fence = None
    for line in lines:
        if fence:
            block.append(line)
            if _closes(line, fence):
                yield block
                block, fence = [], None
            continue
        opening, is_heading = _FENCE.match(line), _HEADING.match(line)
        if block and (opening or is_heading or not line):
            yield block
            block = []
        if line:
            block.append(line)
        fence = opening[1] if opening else None
        if is_heading or (len(block) == 2 and _UNDERLINE.match(line)):
            yield block
            block = []
    if block:
        yield block


def _closes(line: str, fence: str) -> bool:
    return line.lstrip().startswith(fence) and not line.strip().strip(fence[0])


def _is_heading(block: list[str]) -> bool:
    first = block[0]
    if len(block) > 1:
        return len(block) == 2 and bool(_UNDERLINE.match(block[1]))
    is_bare_title = len(first) <= _HEADING_CHARS and first[-1].isalnum() and not _ITEM.match(first)
    return is_bare_title or bool(_HEADING.match(first))


def _block_pieces(block: list[str]) -> Iterator[_Piece]:
    if opening := _FENCE.match(block[0]):
        body = block[1:-1] if len(block) > 1 and _closes(block[-1], opening[1]) else block[1:]
        return _framed(block[:1], body, [opening[0]])
    if len(block) > 1 and _TABLE_RULE.match(block[1]):
        return _framed(block[:2], block[2:], [])
    if all(line.startswith(("    ", "\t")) for line in block) and not _runs_on(block):
        return _lines(block)
    return _lines(_unwrapped(block))


def _framed(head: list[str], body: list[str], foot: list[str]) -> Iterator[_Piece]:
    """A table or code, in as few parts as will fit, each between the same head and foot."""
    room = _WHOLE - sum(len(line) + 1 for line in head + foot)
    if room < max(map(len, body), default=0) or room < _WHOLE // 4:
        yield from _lines([line for line in head + body + foot if line])
        return
    part: list[str] = []
    size = 0
    for line in body:
        if size + len(line) > room:
            yield _Piece(_Cut.PARAGRAPH, "\n\n", "\n".join(head + part + foot))
            part, size = [], 0
        part.append(line)
        size += len(line) + 1
    yield _Piece(_Cut.PARAGRAPH, "\n\n", "\n".join(head + part + foot))


def _runs_on(block: list[str]) -> bool:
    """Whether a sentence plainly carries on over the end of a line."""
    return any(
        line[-1].isalpha() and following.lstrip()[0].islower() and line.strip().count(" ") > 1
        for line, following in pairwise(block)
    )


def _unwrapped(block: list[str]) -> list[str]:
    """The lines that the writer meant, without the breaks that only kept to a width."""
    width = max(map(len, block))
    is_wrapped = width in _WRAP_WIDTHS or (width < _WRAP_WIDTHS.stop and _runs_on(block))
    lines = [[block[0]]]
    for previous, line in pairwise(block):
        words = _QUOTE.sub("", line, 1) if previous.lstrip().startswith(">") else line.lstrip()
        first = words.partition(" ")[0]
        was_full = is_wrapped and len(previous) + len(first) >= width * 0.8
        carries_on = first[:1].islower() and (previous[-1].isalpha() or previous[-1] == ",") and " " in previous
        stands_alone = not words or words[0] == ">" or _ITEM.match(words) or _LABEL.match(words)
        if previous.strip("> ") and not stands_alone and (was_full or carries_on or _is_unspaced(previous, line)):
            lines[-1] += ["" if _is_unspaced(previous, words) else " ", words]
        else:
            lines.append([line])
    return ["".join(parts) for parts in lines]


def _is_unspaced(before: str, after: str) -> bool:
    """Whether the break falls inside a sentence of a script that has no spaces."""
    return before[-1] not in "。！？" and bool(_UNSPACED.match(before[-1] + after[0]))


def _lines(lines: list[str]) -> Iterator[_Piece]:
    for line in lines:
        cut, gap = _Cut.LINE, "\n"
        for sentence in _sentences(line):
            text = sentence if cut == _Cut.LINE else sentence.lstrip()
            if cut != _Cut.LINE:
                gap = " " if len(text) < len(sentence) else ""
            if len(text) <= _WHOLE:
                yield _Piece(cut, gap, text)
            else:
                yield from _words(text.lstrip(), cut, gap)
            cut = _Cut.SENTENCE


def _sentences(line: str) -> Iterator[str]:
    item = _ITEM.match(line)
    start = 0
    for end in _SENTENCE_END.finditer(line, item.end() if item else 0):
        stop = end.end()
        carries_on = line[stop : stop + 3].lstrip()[:1].islower()
        if stop < len(line) and not carries_on and not _ABBREVIATION.search(line, max(stop - 6, 0), stop):
            yield line[start:stop]
            start = stop
    yield line[start:]


def _words(text: str, cut: _Cut, gap: str) -> Iterator[_Piece]:
    for word in _WORD.finditer(text):
        yield _Piece(cut, " " if word[1] else gap, word[2])
        cut, gap = _Cut.CLAUSE if word[2][-1] in ",;:.!?" else _Cut.WORD, ""
