"""Running the trained reader on a text, and turning its scores into names and claims. See training/README.md."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmem import inference
from graphmem.domain.passages import sentence_spans
from graphmem.extraction.pieces import KINDS, NAME_TYPES, STATES, Span, Vocabulary, words

WEIGHTS = Path(__file__).parent / "weights"

_WINDOW_WORDS = 64
_LONGEST_SENTENCE = 100
_LONGEST_PHRASE = 24
_LEAST_SCORE = 0.1
_LEAST_FOR_NAME = 0.5
_READABLE = re.compile(r"[a-zA-Z]{2}|\d")
_TOGETHER = (
    {"likes", "does"},
    {"founded", "works_at"},
    {"founded", "owns"},
    {"home", "origin"},
    {"home", "birthplace"},
)
"""The kinds of fact that can join the same two words."""
_DATES = ("from", "until")

Scores = NDArray[np.float32]


class Claim(NamedTuple):
    """A fact as the model sees it: two stretches of the text, and what joins them."""

    subject: Span | None
    """None is the speaker."""
    kind: str
    object: Span
    state: str
    score: float
    dates: dict[str, Span]
    """The words that say "from" and "until" when."""


@dataclass
class Reading:
    """What the model makes of a text."""

    text: str
    own_from: int
    """Where the question that it answers ends, if the text was read after one."""
    sentences: list[Span]
    rare: set[str] = field(default_factory=set)
    """The words, in lower case, that are not in the model's vocabulary of 30,000."""
    words: list[Span] = field(default_factory=list)
    types: list[Scores] = field(default_factory=list)
    """For each word, the chance that it is in a name of each of NAME_TYPES."""
    names: list[Span] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    def sentence(self, span: Span, back: int = 0) -> Span:
        """The sentence that holds it, or the one `back` before that. Where there is none, it is empty."""
        number = bisect_right(self.sentences, span.start, key=lambda each: each.start) - 1 - back
        return self.sentences[number] if 0 <= number < len(self.sentences) else Span(0, 0)

    def chances(self, span: Span) -> dict[str, float]:
        """The chance that those words are a name of each type."""
        first, last = (bisect_left(self.words, end, key=lambda word: word.start) for end in span)
        scores = sum(self.types[first:last], np.full(len(NAME_TYPES), 1e-9)) / max(last - first, 1)
        return dict(zip(NAME_TYPES, scores.tolist(), strict=True))


class Reader:
    """The model in a folder that `training` wrote. It may be used from several threads."""

    def __init__(self, folder: Path) -> None:
        self._session = inference.session(folder / "reader.onnx")
        self._vocabulary = Vocabulary(folder / "tokenizer.json")

    def read(self, text: str, question: str = "") -> Reading:
        """Read the text in windows of whole sentences, after the question that it answers if one is given."""
        whole = f"{question}\n{text}" if question else text
        reading = Reading(whole, len(whole) - len(text), [Span(*ends) for ends in sentence_spans(whole)])
        for window in _windows(whole, reading.sentences):
            if _READABLE.search(whole, window[0].start, window[-1].end):
                self._read_window(reading, window)
        return reading

    def _read_window(self, reading: Reading, window: list[Span]) -> None:
        own_from = reading.own_from
        pieces = self._vocabulary.pieces(reading.text, window, own_from)
        sizes = np.diff([*pieces.firsts[1:], len(pieces.ids) - 1])
        reading.rare.update(window[number].of(reading.text).lower() for number in np.nonzero(sizes > 1)[0].tolist())
        feed = {name: np.array(values, np.int64) for name, values in pieces._asdict().items()}
        tags, goes_on, anchors, any, kinds, states = inference.run(self._session, feed)
        begins, continues = tags[1:, 1::2], tags[1:, 2::2]
        reading.names += _names(window, begins.sum(1), continues.sum(1))
        reading.words += window
        reading.types += list(begins + continues)

        def phrase(first: int) -> Span:
            last = first
            while last < min(len(window), first + _LONGEST_PHRASE) and goes_on[last + 1] > 0.5:
                last += 1
            return Span(window[first - 1].start, window[last - 1].end)

        scores = any * np.minimum(kinds.sum(-1), 1)
        dates: dict[int, dict[str, Span]] = {}
        for row, word in sorted(zip(*np.nonzero(scores > _LEAST_SCORE), strict=True), key=lambda at: scores[at]):
            anchor, chances = anchors[row], kinds[row, word]
            if word in (0, anchor) or window[word - 1].start < own_from:
                continue
            best, state = KINDS[chances.argmax()], STATES[states[row, word].argmax()]
            also = [KINDS[number] for number in np.nonzero(chances > 0.7)[0] if {KINDS[number], best} in _TOGETHER]
            for kind in (best, *also):
                if kind not in _DATES:
                    # Whatever is unsure between holding and being over is not worth storing either way.
                    over = states[row, word, STATES.index("over")]
                    score = scores[row, word] * (over if state == "over" else 1 - over)
                    subject = phrase(anchor) if anchor else None
                    claim = Claim(subject, kind, phrase(word), state, float(score), dates.setdefault(word, {}))
                    reading.claims.append(claim)
                elif anchor and scores[row, word] > 0.3:
                    dates.setdefault(word, {})[kind] = phrase(anchor)


def _windows(text: str, sentences: Sequence[Span]) -> Iterator[list[Span]]:
    window: list[Span] = []
    for sentence in sentences:
        found = words(text, *sentence)
        for start in range(0, len(found), _LONGEST_SENTENCE):
            part = found[start : start + _LONGEST_SENTENCE]
            if window and len(window) + len(part) > _WINDOW_WORDS:
                yield window
                window = []
            window += part
    if window:
        yield window


def _names(window: Sequence[Span], begins: Scores, continues: Scores) -> list[Span]:
    """The runs of words that are more likely in a name than not."""
    found: list[Span] = []
    for number in np.nonzero(begins + continues > _LEAST_FOR_NAME)[0].tolist():
        if found and found[-1].end == window[number - 1].end and continues[number] > begins[number]:
            found[-1] = Span(found[-1].start, window[number].end)
        else:
            found.append(window[number])
    return found
