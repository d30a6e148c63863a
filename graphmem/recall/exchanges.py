"""The turns beside a hit without which it misleads: its correction, its answer, or the question that it answers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from graphmem.domain import cues, messages, words
from graphmem.domain.statements import MemoryRecord
from graphmem.index import manner
from graphmem.index.index_view import IndexView

CORRECTS, ANSWERS, FOLLOWS, PRECEDES, BESIDE = "corrects", "answers", "follows", "comes before", "is beside"

ACCOMPANIED = 5
"""How many of the best memories get all of their companions. Every one gets its corrections."""
_MOST_HITS = 20
_BEFORE, _AFTER = 2, 4
_SHORT_TERMS = 30
_BARE_WORDS = 8
_TURN_CHARS = 400
_PASSAGE = re.compile(r"#\d+$")


class Companion(NamedTuple):
    """A turn, and how it stands to a hit. `target` is the turn that a correction takes back."""

    record: MemoryRecord
    relation: str
    target: str | None = None


class Around(NamedTuple):
    """The ids of the turns before a hit and after it, nearest first."""

    before: list[str]
    after: list[str]
    correcting: set[str]
    """Those of them and the hit that are worded like a correction."""


def around(view: IndexView, rows: Sequence[int], limit: int) -> dict[str, Around]:
    """For each hit that is a turn of a conversation, the turns beside it that may be worth fetching.

    Those past `limit` are only looked at for their corrections.
    """
    ids, found = view.state.ids, {}
    corrected = set(view.threads[(view.manners & manner.CORRECTS > 0) & view.visible].tolist())
    for rank, (row, thread) in enumerate(zip(rows, view.threads[list(rows)].tolist(), strict=True)):
        is_hit = rank < min(limit, _MOST_HITS)
        if thread and (is_hit or thread in corrected) and not _PASSAGE.search(ids[row]):
            turns = view.in_thread_of(row)
            at = turns.index(row)
            before = turns[max(at - _BEFORE, 0) : at][::-1] if view.lengths[row] <= _SHORT_TERMS else []
            after = turns[at + 1 : at + 1 + _AFTER]
            while len(after) > 1 and view.lengths[after[-1]] > _SHORT_TERMS:
                after.pop()
            correcting = {
                ids[one] for one in (row, *after) if thread in corrected and view.manners[one] & manner.CORRECTS
            }
            if not correcting:
                if not is_hit:
                    continue
                before, after = _shown(view, row, before, after, rows[:limit], accompanied=rank < ACCOMPANIED)
            found[ids[row]] = Around(_allowed(view, before), _allowed(view, after), correcting)
    return found


def _allowed(view: IndexView, rows: list[int]) -> list[str]:
    return [view.state.ids[row] for row in rows if view.allowed[row]]


def _shown(
    view: IndexView, hit: int, before: list[int], after: list[int], hits: Sequence[int], *, accompanied: bool
) -> tuple[list[int], list[int]]:
    """The turns that could be shown when none is a correction: other hits, and short turns beside the best hits."""
    short = [place for place, row in enumerate(after, 1) if view.manners[row] & manner.SHORT]
    needed = (_BEFORE * bool(view.manners[hit] & manner.SHORT), max(short, default=1)) if accompanied else (0, 0)
    return (
        before[: needed[0]] or list(takewhile(hits.__contains__, before)),
        after[: needed[1]] + list(takewhile(hits.__contains__, after[needed[1] :])),
    )


def ids_of(beside: Mapping[str, Around]) -> set[str]:
    return {id for own in beside.values() for id in (*own.before, *own.after)}


def afterthoughts(view: IndexView, hits: Sequence[MemoryRecord]) -> list[str]:
    """The latest turns, in any thread, that are worded like a correction and have a number or a name of a hit."""
    correcting = (view.manners & manner.CORRECTS > 0) & view.allowed
    if not correcting.any():
        return []
    said = (word for hit in hits[:_MOST_HITS] if len(hit.text) <= _TURN_CHARS for word in words.split(hit.text))
    rows = np.unique(view.with_terms(words.terms(" ".join({word for word in said if not word.islower()}))).rows)
    return [view.state.ids[row] for row in view.latest(rows[correcting[rows]], _MOST_HITS)]


def corrected_later(hit: MemoryRecord, turns: Sequence[MemoryRecord]) -> Iterator[Companion]:
    """Those of a later day that name what was wrong in the hit, and share another word with it."""
    for turn in turns if hit.speaker and len(hit.text) <= _TURN_CHARS else ():
        is_later = turn.speaker == hit.speaker and turn.known_at - hit.known_at >= cues.FOLLOWS_WITHIN
        if is_later and _by_a_person(turn) and cues.replaces_a_word_of(turn.text, hit.text):
            shared = set(words.terms(turn.text)).intersection(words.terms(hit.text))
            if len(shared) > 1:
                yield Companion(turn, CORRECTS, hit.id)


def companions(
    hit: MemoryRecord, beside: Around, records: Mapping[str, MemoryRecord], *, with_reply: bool
) -> Iterator[Companion]:
    """`with_reply` takes the next speaker's turn for an answer even if the hit is no question."""
    before, after = ([records[id] for id in ids if id in records] for ids in (beside.before, beside.after))
    before = [turn for turn in before if hit.known_at - turn.known_at < cues.FOLLOWS_WITHIN]
    after = [turn for turn in after if turn.known_at - hit.known_at < cues.FOLLOWS_WITHIN]
    if before and "?" in before[0].text and before[0].speaker != hit.speaker and _is_bare(hit):
        yield Companion(before[0], PRECEDES)
    elif (own := _last_by(hit.speaker, before)) and (
        (hit.id in beside.correcting and _corrects(hit, before[0])) or _carries_on(hit, ())
    ):
        yield Companion(own, PRECEDES)
    is_answered = (
        with_reply or "?" in hit.text[-cues.SHORT_CHARS :] or (after and after[0].speaker == messages.ASSISTANT)
    )
    if after and after[0].speaker != hit.speaker and is_answered:
        yield Companion(after[0], ANSWERS)
    # "What is it called?" and "Mochi" share no word with any query.
    is_asked = len(after) > 1 and after[0].text.rstrip().endswith("?") and after[1].speaker == hit.speaker
    if is_asked and _is_bare(after[1]):
        yield from (Companion(turn, FOLLOWS) for turn in after[:2])
    said = [hit]
    for turn in after:
        own = _last_by(turn.speaker, said)
        corrects = turn.id in beside.correcting and _corrects(turn, said[0])
        takes_back = corrects or (turn.id in beside.correcting and _by_a_person(turn) and cues.recants(turn.text))
        if takes_back and cues.replaces_a_word_of(turn.text, hit.text) and turn.speaker == hit.speaker:
            yield Companion(turn, CORRECTS, hit.id)
        elif corrects and not cues.is_of_another_turn(turn.text, *(one.text for one in (*said, *before[:1]))):
            # With no turn of its speaker's since the hit, it takes back the hit, or what the hit repeats.
            target = own or _last_by(turn.speaker, before) or hit
            yield Companion(turn, CORRECTS, target.id) if own in (None, hit) else Companion(turn, FOLLOWS)
        elif own in (None, hit) and _carries_on(turn, said):
            yield Companion(turn, FOLLOWS)
        said.insert(0, turn)
    yield from (Companion(turn, BESIDE) for turn in (*before, *after[:_BEFORE]))


def _last_by(speaker: str | None, turns: Sequence[MemoryRecord]) -> MemoryRecord | None:
    return next((turn for turn in turns if turn.speaker == speaker), None)


def _by_a_person(turn: MemoryRecord) -> bool:
    return turn.speaker not in (messages.ASSISTANT, messages.TOOL, messages.ATTACHMENT)


def _corrects(turn: MemoryRecord, previous: MemoryRecord) -> bool:
    return _by_a_person(turn) and cues.corrects(turn.text, previous.text)


def _carries_on(turn: MemoryRecord, said: Sequence[MemoryRecord]) -> bool:
    """Whether a short turn leans on those before it, or takes up a name from them, as in "went with the Alpkit"."""
    if not _by_a_person(turn) or len(turn.text) > cues.SHORT_CHARS:
        return False
    names = [word for word in words.split(turn.text)[1:] if word.istitle() and len(word) > 1]
    return cues.carries_on(turn.text) or any(name in other.text for name in names for other in said)


def _is_bare(turn: MemoryRecord) -> bool:
    return len(turn.text.split(maxsplit=_BARE_WORDS)) <= _BARE_WORDS or _carries_on(turn, ())
