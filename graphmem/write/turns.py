"""A transcript's new turns as drafts of memories."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from itertools import groupby
from typing import NamedTuple

from graphmem.domain import context_format, identity, inputs, limits, messages, passages, scopes, times, transcripts
from graphmem.domain.messages import USER, Turn
from graphmem.domain.statements import is_generated
from graphmem.domain.transcripts import TurnKey
from graphmem.handle import Handle
from graphmem.write import batches, draft_rows
from graphmem.write.compose import MemoryDraft

LONG_TURN = 10_000
"""A turn with more characters than this is stored as passages."""
_LOOKED_BACK = 1_000
"""How much further back in a thread a turn is looked for than the transcript itself reaches."""


class _Sent(NamedTuple):
    turn: Turn
    key: TurnKey
    scope: str
    texts: list[str]


def drafts(
    handle: Handle, given: Iterable[object], thread: object, speaker: object, scope: str, known_at: int | None
) -> tuple[list[MemoryDraft], int]:
    """The memories for the turns that are not stored yet, in order, and how many turns are stored already."""
    user = None if speaker is None else identity.checked_name(speaker, "speaker")
    read = batches.checked(given, lambda one: [_sent(turn, user, scope, handle.zone) for turn in _said(one)], 2**31)
    sent = [one for batch in read for turns in batch for one in turns]
    if not sent:
        return [], 0
    named = _thread_continued(handle, sent) if thread is None else inputs.checked_id(thread, "thread")
    name = named or draft_rows.new_id()
    places = _places_of_new(handle, sent, named)
    ids = _ids(handle, sent, places, name, opens=thread is None and not named)
    return [d for i in sorted(ids) for d in _drafts(handle, sent[i], ids[i], name, known_at)], len(sent) - len(ids)


def _said(message: object) -> list[Turn]:
    turns = messages.read(message)
    own = (context_format.without_context(turn.text) for turn in turns)
    return [t if text is t.text else t._replace(text=text) for t, text in zip(turns, own, strict=True) if text]


def _sent(turn: Turn, user: str | None, scope: str, zone: tzinfo) -> _Sent:
    texts = _texts(limits.checked_text(turn.text, "content", limits.DOCUMENT_CHARS))
    speaker = identity.checked_name(turn.speaker, "name") if turn.speaker else user if turn.role == USER else turn.role
    id = None if turn.id is None else inputs.checked_id(turn.id)
    words, known_at = transcripts.fingerprint(" ".join(texts)), times.instant(turn.known_at, "known_at", zone)
    key = TurnKey(words, speaker, id, known_at, by_user=turn.role == USER)
    return _Sent(turn, key, scope if turn.scope is None else scopes.encode(turn.scope), texts)


def _texts(text: str) -> list[str]:
    return passages.split(text) if len(text) > LONG_TURN else [text]


def _opening_id(first: _Sent) -> str:
    """The id of the first turn of a conversation that was given no thread, by which it is found again."""
    return first.key.id or transcripts.turn_id(first.key.words, "", first.scope, 0)


def _thread_continued(handle: Handle, sent: Sequence[_Sent]) -> str | None:
    """For messages with no thread, the generated thread that they repeat and carry on, if any."""
    first, id = sent[0], _opening_id(sent[0])
    found = handle.reads_of_all_time().memories([id, f"{id}#1"]).memories
    thread = next((m.thread for m in found if m.scope == first.scope and is_generated(m.thread or "")), None)
    if thread is None:
        return None
    keys = [one.key for one in sent if one.scope == first.scope]
    stored = _stored(handle, thread, first.scope, keys)[0]
    seen = transcripts.seen(stored, keys)
    # Many conversations open with the same greeting, so words alone must repeat the whole thread.
    repeats = len(seen) >= len(stored) and (len(keys) > len(seen) or not transcripts.is_one_exchange(keys))
    return thread if 0 in seen and (first.key.id or repeats) else None


def _places_of_new(handle: Handle, sent: Sequence[_Sent], thread: str | None) -> dict[int, int]:
    """The place that each new turn takes in the thread. Only turns of its own scope bear on that."""
    places: dict[int, int] = {}
    for scope in dict.fromkeys(one.scope for one in sent):
        own = [i for i, one in enumerate(sent) if one.scope == scope]
        keys = [sent[i].key for i in own]
        stored, end = _stored(handle, thread, scope, keys) if thread else ([], 0)
        seen = transcripts.seen(stored, keys)
        places |= {i: end + n for n, i in enumerate(i for n, i in enumerate(own) if n not in seen)}
    return places


def _stored(handle: Handle, thread: str, scope: str, sent: Sequence[TurnKey]) -> tuple[list[TurnKey], int]:
    """The thread's latest turns in that scope, oldest first, and the place of the next."""
    if not handle.grant.covers(scope):
        return [], 0
    reads = handle.reads_of_all_time()
    view = handle.view(reads)
    number = view.state.scope_numbers.get(scope)
    in_scope = view.state.scopes.values
    rows = [row for row in view.thread(thread, view.size) if in_scope[row] == number]
    count, rows = len(rows), rows[: 2 * len(sent) + _LOOKED_BACK][::-1]
    ids = [view.state.ids[row] for row in rows]
    parts = [transcripts.parts_of(id.partition("#")[0]) for id in ids]
    # An id that was made here has the turn's fingerprint in it, so most texts need not be fetched.
    wanted = [id for id, part in zip(ids, parts, strict=True) if not part][-(2 * len(sent) + _LOOKED_BACK // 10) :]
    said = reads.spoken([*wanted, *ids[-2:]])
    given = {turn.id: turn.words for turn in sent if turn.id}
    known_at, seqs = view.known_at[rows].tolist(), view.seqs[rows].tolist()
    keys = []
    for id, run in groupby(range(len(ids)), lambda i: said[ids[i]].document or ids[i] if ids[i] in said else ids[i]):
        own = list(run)
        first, found = own[0], [said[ids[i]] for i in own if ids[i] in said]
        if part := parts[first]:
            if ids[first].partition("#")[2] in ("", "1"):
                keys.append(TurnKey(part[0], found[0].speaker if found else None, None, known_at[first], part[1]))
        elif found:
            texts = [one.text for one in found] if found[0].document else _texts(found[0].text)
            # A turn that was written after the one that follows it has been mended with `update`.
            mended = id in given and own[-1] + 1 < len(seqs) and seqs[first] > seqs[own[-1] + 1]
            words = given[id] if mended else transcripts.fingerprint(" ".join(texts))
            # Turns with random ids may be from before messages' own names were read.
            key = TurnKey(words, known_at=known_at[first])
            keys.append(key if is_generated(id) and id not in given else key._replace(speaker=found[0].speaker, id=id))
    places = [key.place + 1 for key in keys if key.place is not None]
    return keys, max(places) if places and keys[-1].place is not None else max([count, *places])


def _ids(handle: Handle, sent: Sequence[_Sent], places: dict[int, int], thread: str, *, opens: bool) -> dict[int, str]:
    """Each new turn's own id, or a generated one if it has none or another memory has it."""
    wished = {i: id for i in places if (id := _opening_id(sent[i]) if opens and i == 0 else sent[i].key.id)}
    found = handle.unfiltered().memories(wished.values(), wished.values()).memories if wished else []
    taken = {memory.document or memory.id for memory in found}
    moments = {(m.document or m.id, m.scope, m.known_at): m for m in found if handle.grant.covers(m.scope)}
    is_one_exchange = transcripts.is_one_exchange([one.key for one in sent])
    ids = {}
    for i, place in places.items():
        key, scope = sent[i].key, sent[i].scope
        same = moments.get((key.id, scope, key.known_at)) if key.id and key.known_at else None
        if same and (same.document or transcripts.fingerprint(same.text) == key.words):
            # With the same id, time and words, it is a turn from far back, or from a thread that had another name.
            continue
        if key.id and not handle.grant.covers(scope):
            # The handle may not compare it with what is stored, so only an id made from its words tells a resend.
            ids[i] = transcripts.turn_id(key.words, f"{thread}|{key.id}", scope, place=0)
        elif i in wished and wished[i] not in taken:
            ids[i] = wished[i]
            taken.add(wished[i])
        elif is_one_exchange and not handle.grant.covers(scope):
            ids[i] = draft_rows.new_id()
        else:
            ids[i] = transcripts.turn_id(key.words, thread, scope, place)
    return ids


def _drafts(handle: Handle, one: _Sent, id: str, thread: str, known_at: int | None) -> list[MemoryDraft]:
    turn, found = one.turn, []
    row = {"thread": thread, "speaker": one.key.speaker, "metadata": {**(turn.metadata or {}), "role": turn.role}}
    for number, text in enumerate(one.texts, 1):
        checked = inputs.checked(inputs.MemoryRow, {**row, "text": text, "id": id, "known_at": turn.known_at})
        draft = draft_rows.draft(handle, checked, one.scope, known_at)
        draft.asserts = turn.role == USER
        if len(turn.text) > LONG_TURN:
            draft.memory.id, draft.memory.document = f"{id}#{number}", id
        found.append(draft)
    return found
