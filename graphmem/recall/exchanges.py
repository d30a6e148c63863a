"""The turns beside a hit without which it misleads: its correction, its answer, or the question that it answers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphmem.domain.statements import MemoryRecord
from graphmem.index.index_view import IndexView

CORRECTS, ANSWERS, FOLLOWS, PRECEDES = "corrects", "answers", "follows", "comes before"

_BEFORE, _AFTER = 2, 4
_SHORT_TERMS = 30
_SHORT_CHARS = 160
_BARE_WORDS = 4
_SAME_SITTING = 86_400_000_000
_PASSAGE = re.compile(r"#\d+$")
_APOLOGY = r"(?:sorry|oops|whoops|wait|no|nope|actually|hang on|hold on|ah|oh|hm+|er+m?|ugh|argh)"
_CORRECTION = re.compile(
    r"\b(?:i meant?(?! to\b)(?=\W+\w+(?: \w+)?\W*$)|i meant\b(?! to (?!say|write|type))|scratch that|strike that"
    r"|my (?:mistake|bad|error)|typo|i misspoke|(?:got|had) (?:that|it|the \w+) wrong|i was wrong|mixed (?:\w+ ){0,2}up"
    r"|ignore (?:that|what i)|that['’]?s (?:wrong|not right))"
    r"|^\W*(?:correction|make that|edit:)|^\*\w[^*]*$"
    rf"|^\W*(?:{_APOLOGY}\W+){{0,2}}(?:sorry|oops|whoops|wait|no|actually)\W+"
    r"(?:actually|wait|not|make (?:that|it)|(?:it|that)(?:['’]?s| is| was| should be)(?! (?:fine|ok|okay|all|good)))\b"
    rf"|^\W*{_APOLOGY}\b[^.?!]{{1,60}},\s*not\b",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(
    rf"^\W*(?:{_APOLOGY}|and|also|but|he|she|they|it|his|her|their)\b|\b(?:instead|actually|rather)\b", re.IGNORECASE
)


class Companion(NamedTuple):
    """A turn, and how it stands to a hit. `target` is the turn that a correction takes back."""

    record: MemoryRecord
    relation: str
    target: str | None = None


class Around(NamedTuple):
    """The ids of the turns before a hit and after it, nearest first."""

    before: list[str]
    after: list[str]


def around(view: IndexView, rows: Iterable[int], allowed: np.ndarray) -> dict[str, Around]:
    """For each hit that is a turn of a conversation, the turns beside it that may be worth fetching."""
    ids, found = view.state.ids, {}
    threads: dict[int, list[int]] = {}
    for row in rows:
        if not (thread := int(view.threads[row])) or _PASSAGE.search(ids[row]):
            continue
        if thread not in threads:
            own = np.flatnonzero((view.threads == thread) & allowed)
            threads[thread] = own[np.lexsort((view.seqs[own], view.known_at[own]))].tolist()
        turns = threads[thread]
        at = turns.index(row) if allowed[row] else 0
        before = turns[max(at - _BEFORE, 0) : at][::-1] if view.lengths[row] <= _SHORT_TERMS else []
        after = turns[at + 1 : at + 1 + _AFTER]
        while len(after) > 1 and view.lengths[after[-1]] > _SHORT_TERMS:
            after.pop()
        found[ids[row]] = Around([ids[other] for other in before], [ids[other] for other in after])
    return found


def companions(hit: MemoryRecord, beside: Around, records: Mapping[str, MemoryRecord]) -> Iterator[Companion]:
    before, after = ([records[id] for id in ids if id in records] for ids in beside)
    before = [turn for turn in before if hit.known_at - turn.known_at < _SAME_SITTING]
    after = [turn for turn in after if turn.known_at - hit.known_at < _SAME_SITTING]
    if before and "?" in before[0].text and before[0].speaker != hit.speaker and _is_bare(hit):
        yield Companion(before[0], PRECEDES)
    elif (own := _last_by(hit.speaker, before)) and (_corrects(hit, before[0]) or _carries_on(hit)):
        yield Companion(own, PRECEDES)
    if after and after[0].speaker != hit.speaker and "?" in hit.text[-_SHORT_CHARS:]:
        yield Companion(after[0], ANSWERS)
    said = [hit]
    for turn in after:
        own = _last_by(turn.speaker, said)
        if _corrects(turn, said[0]):
            # With no turn of its speaker's since the hit, it takes back the hit, or what the hit repeats.
            target = own or _last_by(turn.speaker, before) or hit
            if own in (None, hit):
                yield Companion(turn, CORRECTS, target.id)
            else:
                yield Companion(turn, FOLLOWS)
        elif own is hit and _carries_on(turn):
            yield Companion(turn, FOLLOWS)
        said.insert(0, turn)


def _last_by(speaker: str | None, turns: Sequence[MemoryRecord]) -> MemoryRecord | None:
    return next((turn for turn in turns if turn.speaker == speaker), None)


def _corrects(turn: MemoryRecord, previous: MemoryRecord) -> bool:
    # "No, it's Thursday" after a question is its answer.
    answers = previous.text.rstrip().endswith("?") and turn.text.lower().startswith(("no,", "no ", "nope"))
    return turn.speaker not in ("assistant", "tool") and not answers and bool(_CORRECTION.search(turn.text[:200]))


def _carries_on(turn: MemoryRecord) -> bool:
    short = len(turn.text) <= _SHORT_CHARS and turn.speaker not in ("assistant", "tool")
    return short and bool(_CARRIES_ON.search(turn.text))


def _is_bare(turn: MemoryRecord) -> bool:
    return len(turn.text.split(maxsplit=_BARE_WORDS)) <= _BARE_WORDS or _carries_on(turn)
