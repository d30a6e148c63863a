"""A transcript's new turns as drafts of memories."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graphmem.domain import context_format, identity, inputs, limits, messages, scopes, times, transcripts
from graphmem.domain.messages import USER, Turn
from graphmem.domain.statements import Trace, is_generated
from graphmem.domain.transcripts import TurnKey
from graphmem.handle import Handle
from graphmem.index.space_index import SpaceIndex
from graphmem.repository.reads import Reads
from graphmem.write import batches, draft_rows
from graphmem.write.compose import MemoryDraft

_LOOKED_BACK = 1_000
"""How much further back in a thread a turn is looked for than the transcript itself reaches."""


class _Sent(NamedTuple):
    turn: Turn
    key: TurnKey
    scope: str
    texts: list[str]


class _Heard(NamedTuple):
    """A stored memory, with the fingerprint of its whole turn."""

    words: str
    speaker: str | None
    document: str | None
    place: int | None


_last_heard: WeakKeyDictionary[SpaceIndex, dict[int, _Heard]] = WeakKeyDictionary()


class Sorted(NamedTuple):
    """The memories for a transcript's new turns, in order, and how many of its turns are not new."""

    new: list[MemoryDraft]
    stored: int
    forgotten: int


def drafts(
    handle: Handle, given: Iterable[object], thread: object, speaker: object, scope: str, known_at: int | None
) -> Sorted:
    user = None if speaker is None else identity.checked_name(speaker, "speaker")
    read = batches.checked(given, lambda one: [_sent(turn, user, scope, handle.zone) for turn in _said(one)], 2**31)
    sent = [one for batch in read for turns in batch for one in turns]
    if not sent:
        return Sorted([], 0, 0)
    named = _thread_continued(handle, sent) if thread is None else inputs.checked_id(thread, "thread")
    name = named or draft_rows.new_id()
    unseen, ends, forgotten = _unseen(handle, sent, named)
    placed = list(_placed(handle, sent, unseen, ends, name, opens=thread is None and not named))
    new = [draft for one, id, place in placed for draft in _drafts(handle, one, id, place, name, known_at)]
    return Sorted(new, len(sent) - len(placed) - forgotten, forgotten)


def _said(message: object) -> list[Turn]:
    turns = messages.read(message)
    own = (context_format.without_context(turn.text) for turn in turns)
    return [t if text is t.text else t._replace(text=text) for t, text in zip(turns, own, strict=True) if text]


def _sent(turn: Turn, user: str | None, scope: str, zone: tzinfo) -> _Sent:
    texts = transcripts.texts(limits.checked_text(turn.text, "content", limits.DOCUMENT_CHARS))
    speaker = identity.checked_name(turn.speaker, "name") if turn.speaker else user if turn.role == USER else turn.role
    id = None if turn.id is None else inputs.checked_id(turn.id)
    words, known_at = transcripts.fingerprint(" ".join(texts)), times.instant(turn.known_at, "known_at", zone)
    key = TurnKey(words, speaker, id, known_at, by_user=turn.role == USER)
    return _Sent(turn, key, scope if turn.scope is None else scopes.encode(turn.scope), texts)


def _opening_id(first: _Sent) -> str:
    """The id of the first turn of a conversation that was given no thread, by which it is found again."""
    return first.key.id or transcripts.turn_id(first.key.words, "", first.scope, 0)


def _thread_continued(handle: Handle, sent: Sequence[_Sent]) -> str | None:
    """For messages with no thread, the generated thread that they repeat and carry on, if any."""
    first, id = sent[0], _opening_id(sent[0])
    found = handle.reads_of_all_time().memories([id, f"{id}#1"]).memories
    threads = [m.thread for m in found if m.scope == first.scope]
    if not threads and handle.grant.covers(first.scope):
        openings = handle.unfiltered().traces(scope=first.scope, place=0, words=transcripts.mark(first.key.words))
        threads = [trace.thread for trace in openings]
    keys = [one.key for one in sent if one.scope == first.scope]
    for thread in (thread for thread in threads if thread and is_generated(thread)):
        stored, traces, _ = _stored(handle, thread, first.scope, keys)
        seen = transcripts.seen(stored, keys, traces)
        # Many conversations open with the same greeting, so words alone must repeat the whole thread.
        whole = len(seen.stored) >= len(stored) if stored else len(seen.forgotten) >= len(traces)
        repeats = whole and (len(keys) > len(seen.either) or not transcripts.is_one_exchange(keys))
        if 0 in seen.either and (first.key.id or repeats):
            return thread
    return None


def _unseen(handle: Handle, sent: Sequence[_Sent], thread: str | None) -> tuple[list[int], dict[str, int], int]:
    """The turns that the thread lacks, its next place in each scope, and how many turns it has forgotten.

    Only turns of its own scope bear on a turn.
    """
    unseen, ends, forgotten = list[int](), {}, 0
    for scope in dict.fromkeys(one.scope for one in sent):
        own = [i for i, one in enumerate(sent) if one.scope == scope]
        keys = [sent[i].key for i in own]
        stored, traces, ends[scope] = _stored(handle, thread, scope, keys) if thread else ([], [], 0)
        seen = transcripts.seen(stored, keys, traces)
        old = seen.either
        unseen += (i for n, i in enumerate(own) if n not in old)
        forgotten += len(seen.forgotten)
    return sorted(unseen), ends, forgotten


def _stored(handle: Handle, thread: str, scope: str, sent: Sequence[TurnKey]) -> tuple[list[TurnKey], list[Trace], int]:
    """The thread's latest turns in that scope, oldest first, its traces, and the place of its next turn."""
    if not handle.grant.covers(scope):
        return [], [], 0
    reads = handle.reads_of_all_time()
    view = handle.view(reads)
    number = view.state.scope_numbers.get(scope)
    in_scope = view.state.scopes.values
    rows = [row for row in view.thread(thread, view.size) if in_scope[row] == number]
    count, rows = len(rows), rows[: 2 * len(sent) + _LOOKED_BACK][::-1]
    ids = [view.state.ids[row] for row in rows]
    parts = [transcripts.parts_of(id.partition("#")[0]) for id in ids]
    # An id that was made here has the turn's fingerprint in it, so most texts need not be fetched.
    unread = [i for i, part in enumerate(parts) if not part]
    most = 2 * len(sent) + _LOOKED_BACK // 10
    start = unread[-most] if len(unread) > most else 0
    known_at, seqs = view.known_at[rows].tolist(), view.seqs[rows].tolist()
    said = _heard(reads, view.state, {ids[i]: seqs[i] for i in (*unread[-most:], *range(len(ids))[-2:])})
    given = {turn.id for turn in sent}
    keys = []
    turn_of = [said[id].document or id if id in said else id for id in ids]
    for id, (first, *_) in itertools.groupby(range(start, len(ids)), turn_of.__getitem__):
        found = said.get(ids[first])
        if part := parts[first]:
            if ids[first].partition("#")[2] in ("", "1"):
                keys.append(TurnKey(part[0], found.speaker if found else None, None, known_at[first], part[1]))
        elif found:
            # Release 0.1.0 stored turns with random ids and ignored their names, so only words and time count.
            speaker, own_id = (None, None) if is_generated(id) and id not in given else (found.speaker, id)
            keys.append(TurnKey(found.words, speaker, own_id, known_at[first], found.place))
    traces = handle.unfiltered().traces(thread=transcripts.thread_key(thread), scope=scope)
    places = [
        place + 1 for place in (*(key.place for key in keys), *(one.place for one in traces)) if place is not None
    ]
    return keys, traces, max(places) if keys and keys[-1].place is not None else max([count, *places])


def _heard(reads: Reads, index: SpaceIndex, seqs: dict[str, int]) -> dict[str, _Heard]:
    """Those memories by id. One that was fetched by the last call, and has the same `seq`, is not fetched again."""
    kept = _last_heard.get(index, {})
    found = {id: kept[seq] for id, seq in seqs.items() if seq in kept}
    spoken = reads.spoken([id for id in seqs if id not in found])
    texts = defaultdict[str, list[str]](list)
    for id, one in spoken.items():
        texts[one.document or id] += [one.text] if one.document else transcripts.texts(one.text)
    words = {id: transcripts.fingerprint(" ".join(parts)) for id, parts in texts.items()}
    found |= {id: _Heard(words[one.document or id], one.speaker, one.document, one.place) for id, one in spoken.items()}
    # A passage's `seq` stays the same when another passage of its turn changes.
    _last_heard[index] = {seqs[id]: one for id, one in found.items() if not one.document}
    return found


def _placed(
    handle: Handle, sent: Sequence[_Sent], unseen: list[int], ends: dict[str, int], thread: str, *, opens: bool
) -> Iterator[tuple[_Sent, str, int]]:
    """Each new turn with its id and place. The id is its own, unless it has none or another memory has it."""
    wished = {i: id for i in unseen if (id := _opening_id(sent[i]) if opens and i == 0 else sent[i].key.id)}
    found = handle.unfiltered().memories(wished.values(), wished.values()).memories if wished else []
    taken = {memory.document or memory.id for memory in found}
    moments = {(m.document or m.id, m.scope, m.known_at): m for m in found if handle.grant.covers(m.scope)}
    is_one_exchange = transcripts.is_one_exchange([one.key for one in sent])
    places = {scope: itertools.count(end) for scope, end in ends.items()}
    for i in unseen:
        key, scope = sent[i].key, sent[i].scope
        same = moments.get((key.id, scope, key.known_at)) if key.id and key.known_at else None
        if same and (same.document or transcripts.fingerprint(same.text) == key.words):
            # With the same id, time and words, it is a turn from far back, or from a thread that had another name.
            continue
        place = next(places[scope])
        if key.id and not handle.grant.covers(scope):
            # The handle may not compare it with what is stored, so only an id made from its words tells a resend.
            id = transcripts.turn_id(key.words, f"{thread}|{key.id}", scope, place=0)
        elif i in wished and wished[i] not in taken:
            id = wished[i]
            taken.add(id)
        elif is_one_exchange and not handle.grant.covers(scope):
            id = draft_rows.new_id()
        else:
            id = transcripts.turn_id(key.words, thread, scope, place)
        yield sent[i], id, place


def _drafts(handle: Handle, one: _Sent, id: str, place: int, thread: str, known_at: int | None) -> list[MemoryDraft]:
    turn, found = one.turn, []
    row = {"thread": thread, "speaker": one.key.speaker, "metadata": {**(turn.metadata or {}), "role": turn.role}}
    for number, text in enumerate(one.texts, 1):
        own = {"text": text, "id": id, "known_at": turn.known_at, "facts": turn.facts if number == 1 else ()}
        checked = inputs.checked(inputs.MemoryRow, row | own)
        draft = draft_rows.draft(handle, checked, one.scope, known_at)
        draft.asserts, draft.memory.place = turn.role == USER, place
        if len(turn.text) > transcripts.LONG_TURN:
            draft.memory.id, draft.memory.document = f"{id}#{number}", id
        found.append(draft)
    return found
