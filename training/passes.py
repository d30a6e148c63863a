"""What is trained on: several passes over each source, with our own examples varied each time."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from graphmem.extraction.pieces import KINDS, Span
from training import examples, sources
from training.examples import PRONOUNS, Example, Line

_T = TypeVar("_T")

_OWN_PASSES = 7.5
_LONG_OWN_PASSES = {True: 4.5, False: 2.0}
"""For our longer examples, which cost more, by whether they have a fact."""
_NAME_PASSES = {"web": 5.0, "twitter": 3.0, "wnut17": 1.8, "crossner": 0.7}
_KNOWLEDGENET_PASSES = 4.0
_DOCRED_PASSES = 2.0
_REPEATS = {"hard": 3, "mistakes": 3, "echoes": 2, "asides": 3, "traps": 3}
"""The files that were made from the mistakes of earlier models."""
_SWAPPED, _LOWERED, _JOINED, _CLIPPED = 0.4, 0.07, 0.15, 0.15
"""The shares of examples that get other names, lose their capitals, follow another, and lose their full stop."""


def own_lines(data: Path, wanted: examples.Part) -> dict[str, list[Line]]:
    """That part of each of our files."""
    public = sources.public_texts(data)
    files = sorted([*examples.FOLDER.glob("*.txt"), *examples.FOLDER.glob("*.labels")])
    return {f.stem: [one for one in examples.lines(f, public) if examples.part(one.text) == wanted] for f in files}


def everything(data: Path, length: float, chance: random.Random) -> list[Example]:
    """The examples of a whole run, shuffled. `length` scales the number of passes."""

    def repeated(items: Sequence[_T], passes: float) -> list[_T]:
        whole, rest = divmod(passes * length, 1)
        return [*items] * int(whole) + chance.sample(items, int(rest * len(items)))

    files = own_lines(data, "train").items()
    lines = [line for file, found in files for line in found * _REPEATS.get(file, 1)]
    own = repeated([line for line in lines if len(line.text) < 130], _OWN_PASSES)
    for with_facts, passes in _LONG_OWN_PASSES.items():
        own += repeated([line for line in lines if len(line.text) >= 130 and bool(line.facts) == with_facts], passes)
    found = list(_varied(own, chance))
    found += repeated(list(sources.knowledgenet(data)), _KNOWLEDGENET_PASSES)
    found += repeated(list(sources.re_docred(data)), _DOCRED_PASSES)
    for name, passes in _NAME_PASSES.items():
        found += repeated(list(sources.names(data, name)), passes)
    chance.shuffle(found)
    return [_lowered(each) if chance.random() < _LOWERED else each for each in found]


def _varied(lines: list[Line], chance: random.Random) -> Iterator[Example]:
    pool = defaultdict(list)
    for words, type in sorted({name for line in lines for name in _names(line)}):
        pool[type, " " in words].append(words)
    chance.shuffle(lines)
    waiting: Example | None = None
    for line in lines:
        if chance.random() < _CLIPPED:
            line = line._replace(text=line.text.removesuffix(".") if line.text[-1] == "." else _stopped(line.text))
        one = examples.example(_swapped(line, pool, chance) if chance.random() < _SWAPPED else line)
        if waiting and _can_follow(one, waiting):
            one, waiting = _joined(waiting, one), None
        if waiting is None and one.facts and one.text[-1] in ".!?" and chance.random() < 2 * _JOINED:
            waiting = one
        else:
            yield one


def _stopped(text: str) -> str:
    return f"{text}." if text[-1].isalpha() else text


def _names(line: Line) -> list[tuple[str, str]]:
    return [item.rpartition(":")[::2] for item in examples.items(line.names)]


def _swapped(line: Line, pool: dict[tuple[str, bool], list[str]], chance: random.Random) -> Line:
    """The line with other names, so that a fact is learned from its wording."""
    names = _names(line)
    for words, type in names:
        shared = any(other != words and set(other.split()) & set(words.split()) for other, _ in names)
        if shared or "called" in line.facts or type not in ("PERSON", "ORG", "LOCATION", "ANIMAL"):
            continue
        new = chance.choice(pool[type, " " in words if chance.random() < 0.7 or type == "ANIMAL" else False])
        new = new.lower() if words.islower() else new.title() if new.islower() else new
        if new.lower() not in line.text.lower() and len(words) > 2 and words.lower() not in (*KINDS, type.lower()):
            pattern = re.compile(rf"(?<![\w@]){re.escape(words)}(?![\w@])")
            text, listed, facts = (new.join(pattern.split(part)) for part in line[:3])
            line = Line(text, listed, facts, line.unlabelled)
    return line


def _can_follow(second: Example, first: Example) -> bool:
    """Whether it means the same after the other: it must not lean on a pronoun, or leave its subject out."""
    subjects = {fact.subject.of(second.text).lower() for fact in second.facts if fact.subject}
    of_speaker = any(fact.subject is None for fact in second.facts)
    plain = not subjects & PRONOUNS and (not of_speaker or re.search(r"(?i)\b(?:i|my|we|our)\b", second.text))
    return bool(plain) and not second.own_from and second.unnamed == first.unnamed


def _joined(first: Example, second: Example) -> Example:
    def moved(span: Span) -> Span:
        return Span(span.start + len(first.text) + 1, span.end + len(first.text) + 1)

    facts = [f._replace(subject=f.subject and moved(f.subject), object=moved(f.object)) for f in second.facts]
    return replace(
        first,
        text=f"{first.text} {second.text}",
        names=first.names + [(moved(span), types) for span, types in second.names],
        facts=first.facts + facts,
        checked=first.checked & second.checked,
    )


def _lowered(example: Example) -> Example:
    lower = example.text.lower()
    return replace(example, text=lower) if len(lower) == len(example.text) else example
