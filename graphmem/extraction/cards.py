"""Facts that are laid out rather than said: signatures, forms, and "Ana Ruiz (CFO, Acme)".

A card is a person's name followed by fields, each of which is a job, an employer, an address or a number.
It ends at the first thing that is none of these.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem.extraction import descriptions, formulas, lexicon, wordings, words
from graphmem.extraction.clauses import Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.sentences import EMAIL
from graphmem.extraction.tree import Node, is_job, written

_SEPARATORS = frozenset(",;:|<>/·•—–-()")
_PHONE = re.compile(r"(?!\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4})(?:\+|\(?\d{2,5}[ ).-]+\d{3})[\d ().-]{4,20}\d")
_LONGEST_JOB = 6


@dataclass
class _Card:
    person: Mention
    alone: bool
    """Whether the name stands by itself. After "Invoice for Ana" a number may be anything."""
    label: str | None = None
    job: str | None = None
    employer: Mention | None = None


def from_layout(lines: Sequence[Sequence[Node]], findings: Findings) -> None:
    card, label = None, None
    for field in (field for line in lines for field in _fields(line)):
        if found := wordings.FIELDS.get(written(field).lower().rstrip(".")):
            label = found
            continue
        if not (card and _add(card, label, field, findings)):
            _close(card, findings)
            card = _open(field, label)
        label = None
    _close(card, findings)


def _fields(line: Sequence[Node]) -> Iterator[list[Node]]:
    field: list[Node] = []
    for node, following in zip(line, [*line[1:], None], strict=True):
        digit = following is not None and following.lower[:1].isdigit()
        joins = node.lower == "-" and bool(field) and not field[-1].space
        in_number = node.lower in ("(", ")") and digit and not (field and field[-1].named)
        if (node.lower in _SEPARATORS and not (joins or in_number)) or (node.lower == "." and following is None):
            yield from filter(None, [field])
            field = []
            if node.lower == ".":
                yield [node]
        else:
            field.append(node)
    yield from filter(None, [field])


def _open(field: list[Node], label: str | None) -> _Card | None:
    last = field[-1]
    if not (last.named and last.mention) or any(node.lower in wordings.HEDGES for node in field):
        return None
    if label == "name" and len(field) == 1 and last.mention.evidence < Evidence.KNOWN and " " in last.mention.words:
        return _Card(last.mention, True)
    return _Card(last.mention, len(field) == 1) if last.mention.type == "PERSON" else None


def _add(card: _Card, label: str | None, field: list[Node], findings: Findings) -> bool:
    text, name = written(field), field[0].mention if len(field) == 1 and field[0].named else None
    dialled = _PHONE.fullmatch(text) and (card.alone or card.job or label or text[0] == "+")
    mailed = EMAIL.fullmatch(text) and (card.alone or card.job or label or _spells(text, card.person))
    if mailed or dialled or (label == "phone" and text.isdigit()):
        formulas.set_contact(card.person, "email" if "@" in text else "phone", text, findings)
    elif card.job is None and _is_job(field):
        card.job = text
    elif name and card.employer is None and (label == "employer" or (card.job and _may_employ(name))):
        card.employer = name
    else:
        return False
    card.label = card.label or label
    return True


def _spells(email: str, person: Mention) -> bool:
    local = email.partition("@")[0].lower()
    return any(word in local or word[0] == local[0] for word in person.words.lower().split())


def _is_job(field: list[Node]) -> bool:
    small = any(node.lower in words.FUNCTION - {"of", "and"} or node.lower in wordings.FORMER for node in field)
    others = [node.mention for node in field if node.named and node.mention and not is_job(node)]
    plain = all(each.words.lower() in words.DEPARTMENTS for each in others)
    verbs = any(node.lower.endswith("ed") or node.lower in wordings.UNREAL for node in field)
    return len(field) <= _LONGEST_JOB and any(map(is_job, field)) and plain and not small and not verbs


def _may_employ(name: Mention) -> bool:
    personal = name.type == "PERSON" and lexicon.is_given_name(name.span[0].lower)
    subject = name.words.lower() in words.DEPARTMENTS
    return not (personal or subject or lexicon.is_place(name.words)) and bool(name.can_be("ORG"))


def _close(card: _Card | None, findings: Findings) -> None:
    if card is None or not (card.employer or (card.job and card.label)):
        return
    if card.label:
        card.person.doubt(card.person.type)
    if card.employer:
        card.employer.doubt(*wordings.RULED_OUT["work at"])
        employed = findings.state(wordings.VERBS["work at"][0], card.person, card.employer, Period(), card.job)
        if employed and card.job and descriptions.is_office(card.job):
            findings.relate(card.person, "HOLDS", descriptions.office(card.job, card.employer), Period())
    if card.job and card.job.lower() not in wordings.NOT_TITLES:
        findings.set(card.person, "title", card.job, Period())
