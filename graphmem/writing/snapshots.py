"""Making the graph agree with a source that gives its whole truth each time."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from graphmem import models, scopes, timeline
from graphmem.handle import Handle
from graphmem.repository.reads import Reads, Sight
from graphmem.statements import Assertion, Declaration, Ending, Fact, Setting, fact_id
from graphmem.timeline import CLEARED
from graphmem.writing import batches, facts
from graphmem.writing.facts import Draft

_F = TypeVar("_F", bound=Fact)


def sync(handle: Handle, name: str, rows: Iterable[list[Draft]], scope: object, known_at: int | None) -> models.Written:
    """Write what is new among the drafts, then end what the snapshot said before and now omits."""
    drafts = [draft for batch in rows for draft in batch]
    written_to = {scope and scopes.encode(scope), *(draft.fact.scope for draft in drafts)}
    before = [
        fact
        for fact in handle.archive().structured(snapshot=name)
        if fact.scope in written_to or handle.grant.covers(fact.scope)
    ]
    new = [*_new_entities(drafts, before), *_new_relations(drafts, before), *_new_values(drafts, before)]
    ended = [*_withdrawn_relations(drafts, before), *_withdrawn_values(handle, drafts, before, known_at)]
    changes = new + [Draft(fact, known_at) for fact in ended]
    # Ids follow from what was there before, so two runs of one sync at once write each change once.
    repeats = Counter(map(_content, before))
    for change in changes:
        content = _content(change.fact)
        repeats[content] += 1
        change.fact.id = fact_id(change.fact.source, repr((name, content, repeats[content])))
        change.fact.snapshot, change.repeatable = name, True
    return facts.write_many(handle, batches.chunks(changes, facts.BATCH), unchanged=len(drafts) - len(new))


def _content(fact: Fact) -> Hashable:
    if isinstance(fact, Assertion):
        properties = fact.properties or "{}"
        return fact.triple, fact.scope, fact.valid_from, fact.valid_until, properties, fact.shared
    if isinstance(fact, Setting):
        return _slot(fact), fact.valid_from, fact.valid_until, fact.value
    if isinstance(fact, Ending):
        return fact.only
    return fact.source.id, fact.scope, tuple(sorted(fact.aliases)) if isinstance(fact, Declaration) else ()


def _slot(setting: Setting) -> Hashable:
    return setting.source.id, setting.key, setting.scope


def _of(kind: type[_F], drafts: Sequence[Draft]) -> Iterator[tuple[Draft, _F]]:
    return ((draft, draft.fact) for draft in drafts if isinstance(draft.fact, kind))


def _new_entities(drafts: Sequence[Draft], before: Sequence[Fact]) -> list[Draft]:
    said = {_content(fact) for fact in before if isinstance(fact, Declaration)}
    return list({_content(f): draft for draft, f in _of(Declaration, drafts) if _content(f) not in said}.values())


def _standing(before: Sequence[Fact]) -> list[Assertion]:
    withdrawn = {fact.only for fact in before if isinstance(fact, Ending)}
    return [fact for fact in before if isinstance(fact, Assertion) and fact.id not in withdrawn]


def _new_relations(drafts: Sequence[Draft], before: Sequence[Fact]) -> Iterator[Draft]:
    standing = _standing(before)
    said = set(map(_content, standing))
    described = {(fact.triple, fact.scope) for fact in standing if fact.properties}
    for draft, fact in _of(Assertion, drafts):
        if _content(fact) not in said:
            said.add(_content(fact))
            if (fact.triple, fact.scope) in described:
                fact.properties = fact.properties or "{}"
            yield draft


def _withdrawn_relations(drafts: Sequence[Draft], before: Sequence[Fact]) -> Iterator[Ending]:
    said = {_content(fact) for _, fact in _of(Assertion, drafts)}
    until = {(fact.triple, fact.scope, fact.valid_from): fact.valid_until for _, fact in _of(Assertion, drafts)}
    for old in _standing(before):
        if _content(old) not in said:
            # A row that has gained an end date ends then, not on the day of the sync.
            yield old.ending(until.get((old.triple, old.scope, old.valid_from)), only=old.id)


def _new_values(drafts: Sequence[Draft], before: Sequence[Fact]) -> Iterator[Draft]:
    said: dict[Hashable, dict[Hashable, str]] = {}
    newest: dict[Hashable, Setting] = {}
    for old in before:
        if isinstance(old, Setting):
            if old.valid_from is None and old.value == CLEARED:
                said[_slot(old)] = {}
            said.setdefault(_slot(old), {})[old.valid_from, old.valid_until] = old.value
            newest[_slot(old)] = old
    rows = _of(Setting, drafts)
    for group in timeline.grouped(rows, lambda pair: (_slot(pair[1]), pair[1].valid_from, pair[1].valid_until)):
        draft, last = group[-1]
        if said.get(_slot(last), {}).get((last.valid_from, last.valid_until)) != last.value:
            yield from (draft for draft, _ in group)
            # A dated row that comes back must also outrank the clearing that its absence caused.
            cleared = newest.get(_slot(last))
            if (
                cleared
                and cleared.value == CLEARED
                and last.valid_from is not None
                and last.start < cleared.start < last.expiry
            ):
                yield Draft(replace(last, valid_from=cleared.start), draft.known_at)


def _withdrawn_values(
    handle: Handle, drafts: Sequence[Draft], before: Sequence[Fact], known_at: int | None
) -> Iterator[Setting]:
    """A clearing for each omitted attribute, unless someone else has set it since."""
    given = {_slot(fact) for _, fact in _of(Setting, drafts)}
    latest = {_slot(fact): fact for fact in before if isinstance(fact, Setting)}
    for slot, old in latest.items():
        if slot not in given and old.value != CLEARED:
            # Only what all of the clearing's readers can see may decide whether it is written.
            grant = scopes.audience(old.scope, 0).grants[0]
            answer = Reads(handle.connection.read, handle.space, Sight(grant, known_at)).attributes(old.source.id)
            readers = scopes.audience(old.scope, answer.as_of)
            rivals = (s for s in answer.statements if isinstance(s, Setting) and readers.covers(s.scope))
            if not any(s.key == old.key and s.snapshot != old.snapshot and s.order > old.order for s in rivals):
                yield replace(old, value=CLEARED, valid_from=None, valid_until=None)
