"""Facts that nothing has ended, but that their sources give reason to doubt."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from graphmem import models
from graphmem.domain import cues, timeline
from graphmem.domain.identity import EntityRef, normalise
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.domain.timeline import CLEARED, Period
from graphmem.domain.times import DAWN, NEVER
from graphmem.index.index_view import IndexView
from graphmem.read.entities import ReadResult
from graphmem.read.second_thoughts import taken_back
from graphmem.repository.reads import Reads, Spoken

_Fetch = Callable[[list[str]], dict[str, Spoken]]
"""Gives some memories' words by id."""
_EMPLOYER, _BOSS, _PARTNER = "employer", "boss", "partner"
_BESIDE = re.compile(r"\b(?:also|too|as well|both|second|another|side|part.time|freelanc\w+|weekends|evenings)\b", re.I)
_ON_MEAT = re.compile(r"veg|plant|pesc|flexi|omnivor|carnivor|meat", re.I)
_MEAT, _FISH = "meat chicken beef pork lamb bacon steak turkey", "fish seafood salmon tuna prawns shrimp"
_RULED_OUT = {"pescatarian": _MEAT, "vegetarian": f"{_MEAT} {_FISH}", "vegan": f"{_MEAT} {_FISH} eggs dairy cheese"}
_KINSHIPS = {"PARENT_OF": "parent", "SIBLING_OF": "sibling", "SPOUSE_OF": _PARTNER, "PARTNER_OF": _PARTNER}
_CONTACT = frozenset({"email", "phone"})


class Doubts(NamedTuple):
    current: set[str]
    """The ids of the statements behind current facts that are in doubt."""
    rivals: list[Period[AttributeStatement]]
    """Values that a later one has superseded, but that may still be true, if only of a namesake."""

    def covers(self, period: Period[Any]) -> bool:
        return period.statements[0].id in self.current

    def rival_facts(self, found: ReadResult) -> list[models.Attribute]:
        """The rivals as they were stated, without the end that the later value would give them."""
        return [found.stated_attribute(period.statements[-1]) for period in self.rivals]


def doubts(reads: Reads, view: IndexView, found: ReadResult, speaker: str | None) -> Doubts:
    relations, attributes = found.current_relations(), found.current_attributes()
    spoken = partial(view.spoken, reads)
    result = rivalries(spoken, found, relations)
    result.rivals.extend(_earlier_diets(found))
    result.current.update(_broken_diets(attributes))
    result.current.update(_switched_medicines(spoken, found))
    result.current.update(_second_kinships(relations))
    over: dict[str, int] = {}
    # What was taken back later may well have held at an earlier time that is asked about.
    if speaker and reads.visibility.valid_at is None:
        over = taken_back(reads, view, speaker, [*relations, *attributes])
    result.current.update(
        over, _of_a_job_that_ended(found, [*relations, *attributes], _overtaken_jobs(relations, result) | over)
    )
    return result


def _places(period: Period[Any]) -> list[tuple[EntityRef, str]]:
    """Whose employer, boss or partner a fact that was read from text names. People seldom have two at once."""
    fact = period.statements[0]
    if not isinstance(fact, Assertion) or not all(statement.memory for statement in period.statements):
        return []
    places = {
        "WORKS_AT": [(fact.source, _EMPLOYER)],
        "REPORTS_TO": [(fact.source, _BOSS)],
        "MANAGES": [(fact.target, _BOSS)] if fact.target.type == "PERSON" else [],
        "SPOUSE_OF": [(end, _PARTNER) for end in fact.ends()],
        "PARTNER_OF": [(end, _PARTNER) for end in fact.ends()],
    }
    return places.get(fact.type, [])


def rivalries(spoken: _Fetch, found: ReadResult, relations: list[Period[Assertion]]) -> Doubts:
    """Text has given someone a second employer, boss or partner, and has not said what became of the first.

    The first may be over. Or these are two people of one name, if their details changed at the same point.
    """
    placed = [(place, period) for period in sorted(relations, key=_first_said) for place in _places(period)]
    pairs = [
        (place[0], old, new)
        for group in timeline.grouped(placed, lambda pair: pair[0])
        for (place, old), (_, new) in pairwise(group)
        if _last_said(old) < _first_said(new) and not _sources(old) & _sources(new)
        if set(old.statements[0].ends()) != set(new.statements[0].ends())
    ]
    said = spoken(sorted({id for _, _, new in pairs for id in _sources(new)}))
    result = Doubts(set(), [])
    for person, old, new in pairs:
        texts = [said[id] for id in _sources(new) if id in said]
        if any(_BESIDE.search(one.text) for one in texts):
            continue
        result.current.add(old.statements[0].id)
        if all(normalise(one.speaker or "") != person.key for one in texts):
            for before, after in _changed_with(found, person, new):
                result.rivals.append(before)
                result.current.update((after.statements[0].id, new.statements[0].id))
    return result


def _earlier_diets(found: ReadResult) -> Iterator[Period[AttributeStatement]]:
    """A diet has one value, but someone who says that they are gluten-free has not stopped being vegetarian."""
    diets = (period for period in found.values if period.statements[0].key == "diet" and period.start <= found.valid_at)
    for *earlier, now in timeline.grouped(diets, lambda period: period.statements[0].source):
        later = [now.statements[0]]
        for period in reversed(earlier):
            diet = period.statements[0]
            if CLEARED in (diet.value, later[-1].value) or not later[-1].memory:
                break
            if diet.expiry == NEVER and not any(_exclude_each_other(diet.value, other.value) for other in later):
                yield period
            later.append(diet)


def _exclude_each_other(a: str, b: str) -> bool:
    return normalise(a) == normalise(b) or bool(_ON_MEAT.search(a) and _ON_MEAT.search(b))


def _broken_diets(attributes: list[Period[AttributeStatement]]) -> Iterator[str]:
    """The diets that rule out something which their keeper was later said to eat."""
    diets = {p.statements[0].source: p for p in attributes if p.statements[0].key == "diet" and _sources(p)}
    for period in attributes if diets else ():
        fact = period.statements[0]
        kind, _, food = fact.key.partition(":")
        if (kind, fact.value) == ("eats", "true") and (diet := diets.get(fact.source)):
            ruled_out = _RULED_OUT.get(diet.statements[0].value.strip('"').lower(), "")
            is_later = _last_said(diet) < _last_said(period) and not _sources(diet) & _sources(period)
            if is_later and food.lower() in ruled_out.split():
                yield diet.statements[0].id


def _second_kinships(relations: list[Period[Assertion]]) -> Iterator[str]:
    """What text adds that cannot go with what was known, as that someone's sister is also their mother or their cat."""
    kin = [p for p in sorted(relations, key=_first_said) if _kinship(p.statements[0])]
    for first, *later in timeline.grouped(kin, lambda p: frozenset(end.key for end in p.statements[0].ends())):
        known = _kinship(first.statements[0])
        yield from (p.statements[0].id for p in later if _kinship(p.statements[0]) != known and _sources(p))


def _kinship(fact: Assertion) -> str | None:
    return "pet" if fact.target.type == "ANIMAL" and fact.type == "OWNS" else _KINSHIPS.get(fact.type)


def _switched_medicines(spoken: _Fetch, found: ReadResult) -> Iterator[str]:
    """The medicines that a later one was said to replace: those that its text names, or else all the earlier ones.

    The later one need not be current: to stop it is not to go back.
    """
    medicines = (period for period in found.values if period.statements[0].key.startswith("takes:"))
    taken = [p for p in medicines if p.statements[0].value != CLEARED and p.start <= found.valid_at and _sources(p)]
    groups = [own for own in timeline.grouped(taken, lambda period: period.statements[0].source) if own[1:]]
    latest = [(own, new, new.statements[0].memory or "") for own in groups for new in sorted(own, key=_first_said)[1:]]
    cleared = {p.statements[0].memory for p in found.values if p.statements[0].value == CLEARED}
    said = spoken(sorted({id for _, _, id in latest} - cleared - {""}))
    for own, new, id in latest:
        if id in said and cues.switches(said[id].text):
            earlier = [
                old for old in own if _first_said(old) < _first_said(new) and _last_said(old)[0] <= _first_said(new)[0]
            ]
            named = [old for old in earlier if id in _sources(old)]
            yield from (old.statements[0].id for old in named or earlier)


def _overtaken_jobs(relations: list[Period[Assertion]], doubted: Doubts) -> dict[str, int]:
    """For each job that is in doubt, when the next was first spoken of."""
    jobs = [period for period in sorted(relations, key=_first_said) if period.statements[0].type == "WORKS_AT"]
    pairs = (
        pair for own in timeline.grouped(jobs, lambda period: period.statements[0].source) for pair in pairwise(own)
    )
    return {old.statements[0].id: _first_said(new)[0] for old, new in pairs if doubted.covers(old)}


def _of_a_job_that_ended(found: ReadResult, periods: list[Period[Any]], over: Mapping[str, int]) -> Iterator[str]:
    """The bosses and titles that were last spoken of while someone had a job that they have since left."""
    jobs = [fact for fact in found.answer.statements if isinstance(fact, Assertion) and fact.type == "WORKS_AT"]
    left: dict[EntityRef, int] = {}
    for job in jobs:
        if job.id in over:
            left[job.source] = max(left.get(job.source, DAWN), over[job.id])
        if job.endings and (end := timeline.first_end(job, found.reader)) and job.known_at < end.at <= found.valid_at:
            left[job.source] = max(left.get(job.source, DAWN), min(end.at, end.known_at))
    for period in periods if left else ():
        fact = period.statements[0]
        people = [person for person, place in _places(period) if place == _BOSS]
        if isinstance(fact, AttributeStatement) and fact.key == "title" and all(s.memory for s in period.statements):
            people = [fact.source]
        if any(_last_said(period)[0] < left.get(person, DAWN) for person in people):
            yield fact.id


def _changed_with(
    found: ReadResult, person: EntityRef, new: Period[Assertion]
) -> list[tuple[Period[AttributeStatement], Period[AttributeStatement]]]:
    """The person's attributes that changed when the new relation was stated: each old value, with the current one."""
    own = [p for p in found.values if p.statements[0].source == person and _sources(p)]
    return [
        (before, after)
        for group in timeline.grouped(own, lambda p: p.statements[0].key)
        for before, after in pairwise(group)
        if after.covers(found.valid_at) and CLEARED not in (before.statements[0].value, after.statements[0].value)
        if _last_said(before) < _first_said(new) <= _last_said(after)
        if _sources(after) & _sources(new) or after.statements[0].key in _CONTACT
    ]


def _sources(period: Period[Any]) -> set[str]:
    return {statement.memory for statement in period.statements if statement.memory}


def _first_said(period: Period[Assertion] | Period[AttributeStatement]) -> tuple[int, int]:
    return min(statement.learned for statement in period.statements)


def _last_said(period: Period[Assertion] | Period[AttributeStatement]) -> tuple[int, int]:
    return max(statement.learned for statement in period.statements)
