"""Telling which turns of a transcript are new, when it may have been sent before: whole, in part or as a window."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from graphmem.domain import identity, passages
from graphmem.domain.inputs import ContentId
from graphmem.domain.statements import GENERATED, Trace, is_generated
from graphmem.domain.times import DAY

LONG_TURN = 10_000
"""A turn with more characters than this is stored as passages."""
_TURN_ID = re.compile(rf"{GENERATED}([0-9a-f]{{12}})[0-9a-f]{{12}}-(\d+)")
_CONVINCING = 3
"""How many turns in common show that two runs of turns are one conversation."""


class TurnKey(NamedTuple):
    """What a turn is known by. A part that is None agrees with any value."""

    words: str
    speaker: str | None = None
    id: str | None = None
    """The id that the caller gave it."""
    known_at: int | None = None
    place: int | None = None
    """For a stored turn, how many were stored in its thread before it, forgotten ones included."""
    by_user: bool = True


class Seen(NamedTuple):
    """The positions, among the turns that were sent, of those that are not new."""

    stored: set[int]
    forgotten: set[int]

    @property
    def either(self) -> set[int]:
        return self.stored | self.forgotten


def texts(turn: str) -> list[str]:
    return passages.split(turn) if len(turn) > LONG_TURN else [turn]


def mark(text: str) -> str:
    """Three bytes: enough to tell a turn from another in its place, while countless texts share each value."""
    return identity.digest(text, size=3)


def thread_key(thread: str) -> str:
    """What a trace knows its thread by. A name that the caller chose is their text, so it is not kept."""
    return thread if is_generated(thread) else identity.digest(thread, size=8)


def fingerprint(text: str) -> str:
    return identity.digest(text.strip(), size=6)


def turn_id(words: str, thread: str, scope: str, place: int) -> str:
    """An id that keeps a turn's fingerprint and place, so that it is still recognised after `update`."""
    return ContentId(f"{GENERATED}{words}{identity.digest(f'{thread}|{scope}', size=6)}-{place}")


def parts_of(id: str) -> tuple[str, int] | None:
    """The fingerprint and place in an id that `turn_id` made."""
    found = _TURN_ID.fullmatch(id)
    return (found[1], int(found[2])) if found else None


def seen(stored: Sequence[TurnKey], sent: Sequence[TurnKey], traces: Sequence[Trace] = ()) -> Seen:
    """A trace counts as the turn that it was, unless the transcript agrees better with the thread without it."""
    # A long turn that has lost only some of its passages is still stored.
    standing: dict[object, TurnKey]
    standing = {(turn.words, turn.place): turn for turn in stored if traces and turn.place is not None}
    erased = dict.fromkeys(
        turn
        for turn in _erased(traces, sent)
        if not ((same := standing.get((turn.words, turn.place))) and _agree(turn, same))
    )
    pairs = _repeated([*stored, *erased], sent)
    kept = {i for i, turn in pairs.items() if turn not in erased}
    if erased and len(kept) < len(stored) and len(without := _repeated(stored, sent)) > len(kept):
        pairs = without | {i: turn for i, turn in pairs.items() if turn in erased and turn.id and sent[i].id}
    # A trace in a stored turn's place is of words that `update` changed.
    places = {turn.place for turn in stored} - {None}
    forgotten = {i for i, turn in pairs.items() if turn in erased and turn.place not in places}
    return Seen(pairs.keys() - forgotten, forgotten)


def _erased(traces: Sequence[Trace], sent: Sequence[TurnKey]) -> list[TurnKey]:
    """The traces as turns. A mark becomes the sent value that has it, or else stays, and agrees with nothing."""
    columns = ({getattr(turn, part) for turn in sent if traces} for part in ("words", "speaker", "id"))
    words, speakers, ids = ({mark(value): value for value in column if value} for column in columns)
    return [
        TurnKey(
            words.get(one.words, one.words),
            one.speaker and speakers.get(one.speaker, one.speaker),
            one.id and ids.get(one.id, one.id),
            one.known_at,
            one.place,
        )
        for one in traces
    ]


def _repeated(stored: Sequence[TurnKey], sent: Sequence[TurnKey]) -> dict[int, TurnKey]:
    """The stored turn that each sent one repeats, by its position."""
    # Among turns of one time, an updated one was written last.
    placed = all(turn.place is not None for turn in stored)
    stored = sorted(stored, key=lambda turn: (turn.known_at or 0, placed and turn.place))
    by_id: dict[tuple[str | None, str], int]
    by_id = {(turn.id, turn.words): j for j, turn in enumerate(stored) if turn.id}
    pairs = {i: by_id[turn.id, turn.words] for i, turn in enumerate(sent) if (turn.id, turn.words) in by_id}
    # Two turns that both have ids are the same only by those.
    if len(pairs) < len(sent) and not all(turn.id for turn in (*stored, *sent)):
        pairs = _aligned(stored, sent) | pairs
    return {i: stored[j] for i, j in (pairs | _at_the_same_moment(stored, sent, pairs)).items()}


def _aligned(stored: Sequence[TurnKey], sent: Sequence[TurnKey]) -> dict[int, int]:
    """For each sent turn that repeats a stored one and has the same turns around it, the place of that one."""
    old, new = [turn.words for turn in stored], [turn.words for turn in sent]
    overlap = _overlap(old, new)
    # One exchange that comes again is the user saying "yes" again, unless it is the whole thread so far.
    if overlap == len(new) < len(old) and is_one_exchange(sent):
        return {}
    pairs = {i: len(old) - overlap + i for i in range(overlap)}
    if overlap < min(len(old), len(new)) and not is_one_exchange(sent):
        pairs = max(pairs, _despite_changes(old, new), key=len)
    return {i: j for i, j in pairs.items() if _agree(sent[i], stored[j])}


def is_one_exchange(sent: Sequence[TurnKey]) -> bool:
    return len(sent) < _CONVINCING or (sent[0].by_user and not any(turn.by_user for turn in sent[1:]))


def _overlap(old: list[str], new: list[str]) -> int:
    """The length of the longest end of `old` that `new` starts with."""
    starts = (j for j in range(max(len(old) - len(new), 0), len(old)) if old[j] == new[0])
    return next((len(old) - j for j in starts if old[j:] == new[: len(old) - j]), 0)


def _despite_changes(old: list[str], new: list[str]) -> dict[int, int]:
    """The turns in common when some were edited, regenerated or forgotten. A few alike by chance count as none."""
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    pairs = {i + k: j + k for j, i, size in blocks for k in range(size)}
    if not pairs:
        return {}
    convincing = len(pairs) == len(old) or old[:2] == new[:2] or len({new[i] for i in pairs}) >= _CONVINCING
    return pairs if convincing and 2 * len(pairs) > max(pairs) else {}


def _agree(sent: TurnKey, stored: TurnKey) -> bool:
    parts = (sent.speaker, stored.speaker), (sent.id, stored.id), (sent.known_at, stored.known_at)
    return all(a is None or b is None or a == b for a, b in parts)


def _at_the_same_moment(stored: Sequence[TurnKey], sent: Sequence[TurnKey], pairs: dict[int, int]) -> dict[int, int]:
    """The other turns whose words were stored with the very time that they give. A bare date is not enough."""
    timed = [i for i, turn in enumerate(sent) if i not in pairs and not turn.id and (turn.known_at or 0) % DAY]
    left, matched, found = defaultdict[object, list[int]](list), set(pairs.values()), {}
    for j, turn in enumerate(stored if timed else ()):
        if j not in matched:
            left[turn.words, turn.speaker, turn.known_at].append(j)
    for i in timed:
        keys = [(sent[i].words, speaker, sent[i].known_at) for speaker in (sent[i].speaker, None)]
        if key := next(filter(left.get, keys), None):
            found[i] = left[key].pop()
    return found
