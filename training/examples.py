"""A labelled text, and the reader of our own files of them. examples/README.md gives their format."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from graphmem.extraction.pieces import KINDS, NAME_TYPES, Span

FOLDER = Path(__file__).parent / "examples"
PRONOUNS = frozenset("i me my we our us he him his she her it its they them their who whose which where".split())  # noqa: SIM905
MUTUAL = ("knows", "spouse", "partner", "sibling", "relative", "same_as")
INVERSE = {"child": "parent", "parent": "child", "boss": "manages", "manages": "boss"} | {k: k for k in MUTUAL}
Part = Literal["train", "tune", "test"]


class Fact(NamedTuple):
    subject: Span | None
    """None is the speaker."""
    kinds: tuple[str, ...]
    """It is at least one of these."""
    object: Span
    states: tuple[str, ...] = ("holds", "over", "replaces")
    """It is one of these."""


@dataclass
class Example:
    text: str
    names: list[tuple[Span, tuple[str | None, ...]]] = field(default_factory=list)
    """Each with the types that it may have, where None is "no name"."""
    unnamed: tuple[str | None, ...] = (None,)
    """The types that any other word may have."""
    facts: list[Fact] = field(default_factory=list)
    checked: frozenset[str] = frozenset(KINDS)
    """The kinds of fact that are all labelled."""
    own_from: int = 0
    """Where the earlier turns end."""


class Line(NamedTuple):
    """One of our examples as it is written, which can still be varied."""

    text: str
    names: str
    facts: str
    unlabelled: frozenset[str]


def digest(text: str) -> str:
    """Stands for a public text in our files, which hold its labels but no copy of it."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


def part(text: str) -> Part:
    """A tenth of every source is only ever tested on, and a twentieth chooses thresholds."""
    number = int(digest(text), 16) % 20
    return "test" if number < 2 else "tune" if number == 2 else "train"


def lines(file: Path, public: Mapping[str, str]) -> Iterator[Line]:
    """The file's examples. `public` has texts by their digests; labels for any that it lacks are passed over."""
    unlabelled: frozenset[str] = frozenset()
    for line in filter(None, file.read_text(encoding="utf-8").split("\n")):
        if line.startswith("# unlabelled:"):
            unlabelled = frozenset(line.split()[2:])
            continue
        text, names, facts = (piece.strip() for piece in line.split("||"))
        if found := public.get(text) if file.suffix == ".labels" else text.replace("\\n", "\n"):
            yield Line(found, names, facts, unlabelled)


def items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(";") if item.strip()]


def example(line: Line) -> Example:
    """Find the line's labels in its text."""
    earlier, _, own = line.text.rpartition(" >> ")
    text = f"{earlier}\n{own}" if earlier else own
    found = Example(text, checked=frozenset(KINDS) - line.unlabelled, own_from=len(text) - len(own))
    if "names" in line.unlabelled:
        found.unnamed = (None, *NAME_TYPES)
    typed = [item.rpartition(":")[::2] for item in items(line.names)]
    for words, _ in sorted(typed, key=lambda name: -len(name[0])):
        for span in places(text, words, found.own_from):
            if not any(span.overlaps(other) for other, _ in found.names):
                found.names.append((span, tuple(type for same, type in typed if same == words)))
    for item in items(line.facts):
        found.facts += _facts(found, item.split("|"), "replaces" in line.unlabelled)
    return found


def places(text: str, words: str, start: int = 0) -> list[Span]:
    """Where the text has those whole words."""
    pattern = re.compile(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])")
    return [Span(*match.span()) for match in pattern.finditer(text, start)]


def _facts(found: Example, parts: list[str], may_replace: bool) -> Iterator[Fact]:
    subject, kind, object, *dates = parts
    states = {"-": ("over",), "!": ("replaces",)}.get(kind[0], ("holds", "replaces") if may_replace else ("holds",))
    kind = kind.lstrip("-!")
    whole = {span for span, _ in found.names}

    def candidates(words: str, start: int) -> list[Span]:
        spans = places(found.text, words, start)
        return [span for span in spans if span in whole] or spans

    objects = candidates(object, found.own_from)
    subjects: list[Span | None] = [None] if subject == "ME" else [*candidates(subject, 0)]
    taken = {fact.object for fact in found.facts if fact.kinds == (kind,)}

    def cost(pair: tuple[Span | None, Span]) -> tuple[bool, int]:
        """A subject is usually the nearest one before its object, and a repeated value is used once each."""
        first, second = pair
        gap = second.start - first.start if first else 0
        return second in taken, gap if gap >= 0 else -3 * gap

    if pairs := [(a, b) for a in subjects for b in objects if a != b]:
        first, second = min(pairs, key=cost)
        fact = in_order(Fact(first, (kind,), second, states), swap=second in whole)
        yield fact
        for role, _, words in (date.partition("=") for date in dates):
            if spans := places(found.text, words, found.own_from):
                yield Fact(min(spans, key=lambda span: abs(span.start - second.start)), (role,), fact.object)


def in_order(fact: Fact, *, swap: bool = True) -> Fact:
    """A fact that can be said both ways is learned one way, from the end that comes first."""
    if swap and fact.subject and fact.object < fact.subject and fact.kinds[0] in INVERSE:
        return Fact(fact.object, tuple(INVERSE[kind] for kind in fact.kinds), fact.subject, fact.states)
    return fact
