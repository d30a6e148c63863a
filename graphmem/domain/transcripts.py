"""Telling which turns of a transcript are new, when it may have been sent before: whole, in part or as a window."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from graphmem.domain import identity
from graphmem.domain.inputs import ContentId
from graphmem.domain.statements import GENERATED
from graphmem.domain.times import DAY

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


def fingerprint(text: str) -> str:
    return identity.digest(text.strip(), size=6)


def turn_id(words: str, thread: str, scope: str, place: int) -> str:
    """An id that keeps a turn's fingerprint and place, so that it is still recognised after `update`."""
    return ContentId(f"{GENERATED}{words}{identity.digest(f'{thread}|{scope}', size=6)}-{place}")


def parts_of(id: str) -> tuple[str, int] | None:
    """The fingerprint and place in an id that `turn_id` made."""
    found = _TURN_ID.fullmatch(id)
    return (found[1], int(found[2])) if found else None


def seen(stored: Sequence[TurnKey], sent: Sequence[TurnKey]) -> Seen:
    if all(turn.place is not None for turn in stored):
        # Among turns of one time, an updated one was written last.
        stored = sorted(stored, key=lambda turn: (turn.known_at or 0, turn.place))
    by_id: dict[tuple[str | None, str], int]
    by_id = {(turn.id, turn.words): j for j, turn in enumerate(stored) if turn.id}
    pairs = {i: by_id[turn.id, turn.words] for i, turn in enumerate(sent) if (turn.id, turn.words) in by_id}
    # Two turns that both have ids are the same only by those.
    if len(pairs) < len(sent) and not all(turn.id for turn in (*stored, *sent)):
        pairs = _aligned(stored, sent) | pairs
    found = {*pairs, *_at_the_same_moment(stored, sent, pairs)}
    return Seen(found, set(_forgotten(stored, pairs)) - found)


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


def _at_the_same_moment(stored: Sequence[TurnKey], sent: Sequence[TurnKey], pairs: dict[int, int]) -> list[int]:
    """The other turns whose words were stored with the very time that they give. A bare date is not enough."""
    timed = [i for i, turn in enumerate(sent) if i not in pairs and not turn.id and (turn.known_at or 0) % DAY]
    if not timed:
        return []
    matched = set(pairs.values())
    left = Counter((turn.words, turn.speaker, turn.known_at) for j, turn in enumerate(stored) if j not in matched)
    found = []
    for i in timed:
        keys = [(sent[i].words, speaker, sent[i].known_at) for speaker in (sent[i].speaker, None)]
        if key := next(filter(left.get, keys), None):
            left[key] -= 1
            found.append(i)
    return found


def _forgotten(stored: Sequence[TurnKey], pairs: dict[int, int]) -> list[int]:
    """The sent turns that fall between two stored neighbours, where the places between those two have been emptied.

    Only a forget empties a place, so turns that were never sent are not taken for forgotten ones. Nor is any turn of a
    run that is longer than its hole: nothing shows which of them are new.
    """
    found: list[int] = []
    last_i = last_j = -1
    places = {turn.place for turn in stored}
    for i, j in sorted(pairs.items()):
        if j == last_j + 1 and i > last_i + 1:
            before, after = stored[last_j].place if j else -1, stored[j].place
            hole = range(0) if before is None or after is None else range(before + 1, after)
            if i - last_i - 1 <= len(hole) and places.isdisjoint(hole):
                found += range(last_i + 1, i)
        last_i, last_j = i, j
    return found
