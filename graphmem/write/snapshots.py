"""Making the graph agree with a source that gives its whole truth each time.

A row that is new is written. One that has gone or changed is withdrawn by a statement that names it and
nothing else, so whatever other sources say is untouched.
"""

import time
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from graphmem import models
from graphmem.domain import scopes, timeline, times
from graphmem.domain.batching import chunks, text_size
from graphmem.domain.statements import (
    Assertion,
    AttributeStatement,
    Dated,
    Declaration,
    Ending,
    Fact,
    RelationStatement,
    fact_id,
)
from graphmem.errors import InvalidInputError, ScopeError
from graphmem.handle import Handle
from graphmem.write import facts
from graphmem.write.facts import FactDraft


def sync(
    handle: Handle, name: str, rows: Iterable[list[FactDraft]], scope: object, known_at: int | None
) -> models.Written:
    found, unchanged = needed(handle, name, rows, scope, known_at)
    return facts.write_many(handle, chunks(found, facts.BATCH, lambda one: text_size(one.fact)), unchanged)


def needed(
    handle: Handle, name: str, rows: Iterable[list[FactDraft]], scope: object, known_at: int | None
) -> tuple[list[FactDraft], int]:
    """The statements that would make the graph agree with the rows, and how many rows it agrees with already."""
    drafts = [draft for batch in rows for draft in batch]
    _require_held(handle, {draft.fact.scope for draft in drafts} | ({scopes.encode(scope)} if scope else set()))
    stored = handle.unfiltered().structured(snapshot=name)
    before = [fact for fact in stored if handle.grant.covers(fact.scope)]
    withdrawn = {_withdraws(fact) for fact in before}
    standing: defaultdict[Hashable, list[Fact]] = defaultdict(list)
    for fact in before:
        if fact.id not in withdrawn and not _withdraws(fact):
            standing[_content(fact)].append(fact)

    new, unchanged = [], 0
    for number, draft in enumerate([*drafts, *_reinstated(drafts, before)]):
        if same := standing.get(_content(draft.fact)):
            same.pop(0)
            unchanged += number < len(drafts)
        else:
            new.append(draft)
    gone = [fact for same in standing.values() for fact in same if isinstance(fact, Dated)]
    _require_order(gone, known_at)
    changes = new + list(_withdrawals(gone, [draft.fact for draft in new], known_at))

    _identify(changes, name, taken={id for fact in stored for id in (fact.id, _withdraws(fact))})
    return changes, unchanged


def _require_held(handle: Handle, written_to: Iterable[str]) -> None:
    """A sync compares its rows with the stored ones, so its result would give away any that it cannot read."""
    if hidden := sorted(scope for scope in written_to if not handle.grant.covers(scope)):
        raise ScopeError(
            f"a snapshot can be synced only into scopes that the handle holds, and {scopes.decode(hidden[0])!r} is "
            "not one: add it to scopes=, or --scope"
        )


def _identify(changes: Iterable[FactDraft], name: str, taken: Container[str | None]) -> None:
    """Give each change an id made from its content, so that two runs of one sync at the same time write it once."""
    numbers: defaultdict[Hashable, Iterator[int]] = defaultdict(lambda: count(1))
    for change in changes:
        fact, content = change.fact, _content(change.fact)
        ids = (fact_id(fact.source, repr((name, content, number))) for number in numbers[content])
        fact.id = next(id for id in ids if id not in taken)
        fact.snapshot, change.repeatable = name, True


def _withdraws(fact: Fact) -> str | None:
    return fact.only if isinstance(fact, Ending | AttributeStatement) else None


def _subject(fact: Dated) -> Hashable:
    """What a row is about, apart from its dates."""
    if isinstance(fact, AttributeStatement):
        return fact.source.id, fact.key, fact.value, fact.scope
    return (fact.triple, fact.scope) if isinstance(fact, RelationStatement) else None


def _content(fact: Fact) -> Hashable:
    if isinstance(fact, Dated):
        details = (fact.properties or "{}", fact.shared) if isinstance(fact, Assertion) else _withdraws(fact)
        return _subject(fact), fact.valid_from, fact.valid_until, details
    return fact.source.id, fact.scope, tuple(sorted(fact.aliases)) if isinstance(fact, Declaration) else ()


def _require_order(gone: Sequence[Dated], known_at: int | None) -> None:
    latest = max((fact.known_at for fact in gone), default=times.DAWN)
    if known_at is not None and known_at < latest:
        raise InvalidInputError(
            f"this snapshot has rows known at {times.to_datetime(latest).isoformat()}, which an earlier known_at "
            "cannot end: sync the oldest first, or give older data another snapshot name"
        )


def _withdrawals(gone: Sequence[Dated], new: Sequence[Fact], known_at: int | None) -> Iterator[FactDraft]:
    successors = {_subject(fact): fact for fact in new if isinstance(fact, Dated)}
    now = time.time_ns() // 1000
    for old in gone:
        at = None
        if row := successors.get(_subject(old)):
            # If the start was corrected, the old row never held. If the row has gained an end, it ends then.
            at = row.valid_until if row.valid_from == old.valid_from or old.valid_from is None else old.valid_from
            if isinstance(row, Assertion) and isinstance(old, Assertion) and old.properties:
                row.properties = row.properties or "{}"
        # A withdrawal names its row's entities, so it must not become known before a row that is dated ahead.
        moment = old.known_at if known_at is None and old.known_at > now else known_at
        if isinstance(old, RelationStatement):
            yield FactDraft(old.ending(at, only=old.id), moment)
        elif isinstance(old, AttributeStatement):
            yield FactDraft(replace(old, value=timeline.CLEARED, valid_from=at, valid_until=None, only=old.id), moment)


def _reinstated(drafts: Sequence[FactDraft], before: Sequence[Fact]) -> Iterable[FactDraft]:
    """Tenures that give a role back to the holder in these rows, from when an earlier sync gave it to another."""
    roles: defaultdict[Hashable, list[tuple[Assertion, int | None]]] = defaultdict(list)
    for draft in drafts:
        if isinstance(draft.fact, Assertion) and draft.fact.is_tenure and draft.fact.valid_from is not None:
            roles[draft.fact.target, draft.fact.scope].append((draft.fact, draft.known_at))
    found = {}
    for old in before:
        if isinstance(old, Assertion) and old.is_tenure and old.valid_from is not None and not old.shared:
            begun = [pair for pair in roles[old.target, old.scope] if pair[0].start <= old.start]
            row, known_at = max(begun, key=lambda pair: pair[0].start, default=(old, None))
            if row.source != old.source and row.start < old.start < row.expiry:
                again = replace(row, valid_from=old.start)
                found[_content(again)] = FactDraft(again, known_at)
    return found.values()
