"""Which facts of a memory have been overtaken, and by which memories."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from graphmem.domain import passages, timeline, words
from graphmem.domain.statements import Assertion, AttributeStatement, Dated, MemoryRecord
from graphmem.domain.timeline import Period
from graphmem.read.entities import ReadResult
from graphmem.recall.kinds import kind_of
from graphmem.recall.question import Question

_LONGEST_SUCCESSION = 50
_TURN_CHARS = 1_000
_LOWER_CASE_STOP = re.compile(r"(?<=\w{3}[.!?]) (?=[a-z])")
_SENTENCE_WORDS = 4
"""A shorter one, such as "Hi there!", is not worth keeping a memory current for."""


class Overtaken(NamedTuple):
    """The facts of one memory that have been ended or superseded, and the memories that did it, if any."""

    facts: list[str]
    by: list[str]
    others: int
    """How many of its facts have not."""
    kinds: set[str]

    def bears_on(self, question: Question) -> bool:
        """Whether the query asks about their kind, or has one of their words."""
        terms = words.terms(" ".join(self.facts))
        return not (self.kinds.isdisjoint(question.kinds) and set(question.terms).isdisjoint(terms))

    def is_much_of(self, memory: MemoryRecord) -> bool:
        """Whether they are likely to be why it was found, which an old number under a mail is not."""
        return len(memory.text) <= _TURN_CHARS and "\n" not in memory.text.strip()

    def is_all_of(self, memory: MemoryRecord) -> bool:
        """Whether the memory says nothing else."""
        if self.others or not self.is_much_of(memory):
            return False
        spans = passages.sentence_spans(memory.text)
        sentences = (part for start, end in spans for part in _LOWER_CASE_STOP.split(memory.text[start:end]))
        return sum(len(sentence.split()) >= _SENTENCE_WORDS for sentence in sentences) <= len(self.facts)


def overtaken(details: ReadResult, spared: Container[str]) -> dict[str, Overtaken]:
    """By the id of the memory. The statements with the ids in `spared` may still hold."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    successors: defaultdict[str, list[str]] = defaultdict(list)
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    shown = {memory.id for memory in details.answer.memories}
    over: list[tuple[Assertion | AttributeStatement, list[str]]] = [*_ended(details), *_superseded(details)]
    for fact, later in over:
        if fact.memory and fact.id not in spared:
            successors[fact.memory] += later
            kinds[fact.memory].add(kind_of(fact))
            if fact.memory in shown:
                texts[fact.memory].append(details.fact(Period(fact.start, fact.expiry, [fact])).text)
    stated_by = Counter(fact.memory for fact in details.answer.statements if isinstance(fact, Dated))
    return {id: Overtaken(own, successors[id], stated_by[id] - len(own), kinds[id]) for id, own in texts.items()}


def _ended(details: ReadResult) -> Iterable[tuple[Assertion, list[str]]]:
    ended = [fact for fact in details.answer.statements if isinstance(fact, Assertion) and fact.endings]
    resumed = {period.statements[0].triple for period in details.current_relations()} if ended else ()
    for fact in ended:
        end = timeline.first_end(fact, details.reader)
        over = end and end.at <= details.valid_at and end.at < fact.expiry and end.memory != fact.memory
        if end and over and fact.triple not in resumed:
            yield fact, [end.memory] if end.memory else []


def _superseded(details: ReadResult) -> Iterable[tuple[AttributeStatement, list[str]]]:
    values = details.values
    current = {(p.statements[0].source, p.statements[0].key): p for p in values if p.covers(details.valid_at)}
    for period in values:
        now = current.get((period.statements[0].source, period.statements[0].key))
        if now and period.end <= details.valid_at and now.statements[0].value != period.statements[0].value:
            later = [attribute.memory for attribute in now.statements if attribute.memory]
            for attribute in period.statements:
                if attribute.memory not in later and attribute.expiry > period.end:
                    yield attribute, later[:1]


def reordered(ranked: Iterable[str], after: Mapping[str, list[str]], usable: Container[str]) -> dict[str, str]:
    """The memories in order, with those that supersede one just above it. Each maps to the hit that brought it."""
    order: dict[str, str] = {}
    for id in ranked:
        _place((id,), order, after, usable)
    return order


def _place(chain: Sequence[str], order: dict[str, str], after: Mapping[str, list[str]], usable: Container[str]) -> None:
    for successor in after.get(chain[-1], ()) if len(chain) < _LONGEST_SUCCESSION else ():
        if successor in usable and successor not in order and successor not in chain:
            _place((*chain, successor), order, after, usable)
    order.setdefault(chain[-1], chain[0])
