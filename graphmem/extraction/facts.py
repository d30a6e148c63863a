"""Turning the reader's claims into the built-in relations and attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from graphmem.domain import dates, name_variants, pronouns
from graphmem.domain.vocabulary import RELATIONS
from graphmem.extraction import words
from graphmem.extraction.mentions import Mention, Mentions, certain
from graphmem.extraction.pieces import Span
from graphmem.extraction.reader import Claim, Reading
from graphmem.extraction.references import References

_RELATIONS = {
    "works_at": "WORKS_AT",
    "boss": "REPORTS_TO",
    "manages": "MANAGES",
    "knows": "KNOWS",
    "spouse": "SPOUSE_OF",
    "partner": "PARTNER_OF",
    "child": "PARENT_OF",
    "parent": "PARENT_OF",
    "sibling": "SIBLING_OF",
    "relative": "RELATIVE_OF",
    "school": "STUDIED_AT",
    "member_of": "MEMBER_OF",
    "founded": "FOUNDED",
    "owns": "OWNS",
    "pet": "OWNS",
    "located_in": "LOCATED_IN",
    "part_of": "PART_OF",
    "same_as": "SAME_AS",
}
_ONE_ENDED = ("works_at", "spouse", "partner")
_PLACES = ("home", "origin", "birthplace")
_ONE_VALUE = (*_PLACES, "title", "diet", "age", "birthday", "email", "phone")
_DENIABLE = ("likes", "allergic", "eats", "drinks")
"""Their opposites are worth knowing. Any other thing is just cleared when it is over."""
_FORMS = {
    "email": re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+"),
    "phone": re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,14}"),
    "age": re.compile(r"\d{1,3}(?!-?\d)(?:[ -](?:month|week)s?)?|[a-zA-Z]+(?:-[a-z]+)?"),
}
_NUMERIC_DATE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{1,4}")
_LEFT = re.compile(r"(?i)\b(?:no longer|any ?more|left|leaving|out|away|used to|not|\w+n['’]?t|moved)\b")
_WITHIN = re.compile(r",? in (?:(?:north|south|east|west|central)[a-z]* |the (?:region|province|county|state) of )?")
_DOSE = re.compile(r"(?i) (?:\d[\d.,]* ?(?:mg|mcg|µg|g|ml|iu|units)|[1-9]\d+0|[2-9]\d)$")
_MEDICINE_FORM = re.compile(r"(?i)(?:script|prescription|refill|tablet|pill|capsule|dose)s?")
_JOINS_AFTER, _JOINS_BEFORE = re.compile(r",? (?:and|but|not|never) "), re.compile(r" (?:and|but) $")
_OCCASION = re.compile(r"(?i)(?:when(?:ever)?|if) ")
"""An instruction that opens so says what to do only further on."""
_REQUEST = re.compile(
    r"(?i)\s*(?:(?:please|from now on|(?:can|could) you),? )*((?:(?!\bi\b).){1,160}?)(?:,? (?:please|thanks))?[.!?\s]*"
)
"""A sentence that is all request, with nothing about the speaker, and without its courtesies."""
_LONGEST_VALUE = 160


class Period(NamedTuple):
    valid_from: datetime | None = None
    valid_until: datetime | None = None


@dataclass
class Relation:
    source: Mention
    type: str
    target: Mention | None
    period: Period
    state: str
    properties: dict[str, str] | None = None


class Attribute(NamedTuple):
    entity: Mention
    key: str
    value: Any
    period: Period
    denies: str | None = None


class Facts:
    """The facts of one text. They hold mentions until the end, as a later fact may settle a mention's type."""

    def __init__(self, reading: Reading, said_at: datetime, mentions: Mentions, references: References) -> None:
        self._text, self._rare = reading.text, reading.rare
        self._said_at, self._mentions, self._references = said_at, mentions, references
        self.relations: list[Relation] = []
        self.attributes: list[Attribute] = []

    def add(self, claims: Sequence[Claim]) -> None:
        """Add the claims of one sentence."""
        first = len(self.relations)
        titles = []
        given: set[tuple[Mention, str, str]] = set()
        for claim in (self._made_whole(each, claims) for each in claims):
            subject = self._references.subject(claim)
            # Of "born in Turin, Italy" or "a singer and actor", the first is the value.
            if subject is None or (claim.kind in _ONE_VALUE and (subject, claim.kind, claim.state) in given):
                continue
            if not claim.dates:
                given.add((subject, claim.kind, claim.state))
            if claim.kind in _RELATIONS:
                self._relation(subject, claim)
            elif claim.kind == "called":
                self._alias(subject, claim)
            elif claim.kind == "title":
                titles.append((subject, claim))
            else:
                self._attribute(subject, claim)
        for subject, claim in titles:
            jobs = [each for each in self.relations[first:] if each.type == "WORKS_AT" and each.source is subject]
            self._title(subject, claim, [job for job in jobs if (job.state == "over") == (claim.state == "over")])

    def finish(self) -> None:
        """Add what follows from the facts: whose relative somebody with no name is, and the rest of an address."""
        used = {end for each in self.relations for end in (each.source, each.target)}
        used |= {each.entity for each in self.attributes}
        joined = {frozenset((each.source, each.target)) for each in self.relations}
        for relative, (owner, kind) in self._references.kin.items():
            if relative in used and frozenset((owner, relative)) not in joined:
                self._relate(owner, kind, relative, Period(), "holds")
        for (first, inner), (second, area) in pairwise(self._mentions):
            inside = inner.type == area.type == "LOCATION" and _WITHIN.fullmatch(self._text, first.end, second.start)
            placed = self._text.endswith((" in ", " to ", " at "), 0, first.start)
            if inside and placed and "?" not in self._references.sentence(first).of(self._text):
                self._relate(inner, "located_in", area, Period(), "holds")
        outer = {r.source: r.target for r in self.relations if r.type == "LOCATED_IN" and r.state != "over"}
        for place, region in outer.items():
            for _ in range(3 if place.type == "LOCATION" else 0):
                if region := outer.get(region) if region else None:
                    self._relate(place, "located_in", region, Period(), "holds")

    def _made_whole(self, claim: Claim, beside: Sequence[Claim]) -> Claim:
        """The reader can take just the last part of an address, or one part of an instruction."""
        start, end = claim.object
        for other in beside if claim.kind in _PLACES else ():
            inner = other.subject if other.kind == "located_in" and other.object == claim.object else None
            if inner and self._text[inner.end : start] == ", ":
                return claim._replace(object=inner)
        if claim.kind == "instruction" and claim.state != "over" and len(beside) == 1:
            sentence = self._references.sentence(claim.object)
            if _OCCASION.match(self._text, start) and sentence.end - start <= _LONGEST_VALUE:
                return claim._replace(object=Span(start, sentence.end))
            goes_on = _JOINS_AFTER.match(self._text, end) or _JOINS_BEFORE.search(self._text, sentence.start, start)
            if goes_on and (whole := _REQUEST.fullmatch(self._text, *sentence)):
                return claim._replace(object=Span(*whole.span(1)))
        return claim

    def _thing(self, subject: Mention, kind: str, value: str) -> str:
        """What a key is named for. A later ending seldom repeats a medicine's dose or form, so those are left out."""
        if kind == "drinks" and subject.type == "PERSON" and value.lower() in ("drink", "drinking", "booze"):
            return "alcohol"
        if kind != "takes":
            return value
        # Sleeping pills are not "sleeping", so only the name of a drug stands without its form.
        name, _, form = value.rpartition(" ")
        is_drug = not self._rare.isdisjoint(name.lower().split())
        return _DOSE.sub("", name if is_drug and _MEDICINE_FORM.fullmatch(form) else value)

    def _relation(self, subject: Mention, claim: Claim) -> None:
        kind, written = claim.kind, claim.object.of(self._text)
        sentence = self._references.sentence(claim.object).of(self._text).lower()
        target = self._named(claim.object)
        if target is None and written.lower() in (*words.SPEAKER, *pronouns.GENDERS):
            target = self._references.resolve(claim.object)
        if target is None and claim.state != "over" and kind != "pet":
            is_kin = words.KIN.get(written.lower()) == kind
            target = self._references.relative_of(subject, written) if is_kin else None
        if target is None:
            if claim.state == "over" and kind in _ONE_ENDED and subject.fits(["PERSON"]):
                self.relations.append(Relation(subject, _RELATIONS[kind], None, self._period(claim), "over"))
            elif kind in ("pet", "child", "sibling"):
                self._attribute(subject, claim._replace(kind="has"))
            return
        # This is how a later "my husband" reaches Arne.
        word = self._references.word_for(claim.object)
        if word and words.KIN.get(word, "pet") == kind and claim.state != "over" and word in words.ONE_EACH:
            target.aliases += [] if subject.pronoun or target in self._references.kin else [f"{subject.words}'s {word}"]
        # Either type says who the boss is. The text's own word chooses.
        if kind in ("boss", "manages") and ("report" in sentence) != (kind == "boss") and target.type == "PERSON":
            subject, kind, target = target, "manages" if kind == "boss" else "boss", subject
        if added := self._relate(subject, kind, target, self._period(claim), claim.state):
            described = word and words.KIN.get(word, "pet") == kind and kind in ("pet", "relative")
            added.properties = {"kind": word} if word and described else None

    def _relate(self, source: Mention, kind: str, target: Mention, period: Period, state: str) -> Relation | None:
        source, target = (target, source) if kind == "parent" else (source, target)
        type = RELATIONS[_RELATIONS[kind]]
        sources, targets = type.sources, ("ANIMAL",) if kind == "pet" else type.targets
        if kind == "same_as":
            sources = targets = (source.type if source.known or not target.known else target.type,)
        if source.words.casefold() == target.words.casefold() or not (source.fits(sources) and target.fits(targets)):
            return None
        source.settle(sources)
        target.settle(targets)
        self.relations.append(Relation(source, _RELATIONS[kind], target, period, state))
        return self.relations[-1]

    def _named(self, span: Span) -> Mention | None:
        found = [at for at, _ in self._mentions.within(span) if at.start <= span.start + len("the ")]
        return self._references.resolve(found[0]) if found else self._mentions.add_called_for(span)

    def _alias(self, subject: Mention, claim: Claim) -> None:
        other = self._named(claim.object)
        if other and claim.state != "over" and other.words.casefold() != subject.words.casefold():
            subject.add_alias(other)

    def _attribute(self, subject: Mention, claim: Claim) -> None:
        kind, over, period = claim.kind, claim.state == "over", self._period(claim)
        named = self._named(claim.object) if kind in (*_PLACES, "has") else None
        if kind == "has" and named and named.type == "PRODUCT":
            self._relate(subject, "owns", named, period, claim.state)
        elif (value := self._value(claim)) and subject.fits(("PERSON", "ANIMAL", "ORG")):
            if kind in _PLACES and named and named is not subject:
                if not named.fits(["LOCATION"]):
                    return
                named.settle(["LOCATION"])
                value = named.words
            if kind not in ("email", "phone", "has"):
                subject.settle(("PERSON", "ANIMAL"))
            if kind in _ONE_VALUE:
                self._one_value(subject, claim, int(value) if kind == "age" and value.isdigit() else value, period)
            else:
                truth = (False if kind in _DENIABLE else None) if over else True
                period = Period(period.valid_until or period.valid_from) if over else period
                self.attributes.append(Attribute(subject, f"{kind}:{self._thing(subject, kind, value)}", truth, period))

    def _one_value(self, subject: Mention, claim: Claim, value: str | int, period: Period) -> None:
        sentence = self._references.sentence(claim.object).of(self._text)
        if claim.state != "over":
            self.attributes.append(Attribute(subject, claim.kind, value, period))
        elif claim.kind == "home" and not _LEFT.search(sentence):
            # "She lived in Rome" is history, and denies nothing.
            past = period if period.valid_until else Period(valid_until=self._said_at)
            self.attributes.append(Attribute(subject, "home", value, past))
        else:
            self.attributes.append(Attribute(subject, claim.kind, None, Period(period.valid_until), str(value)))
        if claim.kind == "email" and claim.state != "over" and subject.type == "PERSON":
            # An alias outranks every short form, so "david" would take each later David.
            mailbox = str(value).partition("@")[0]
            shared = (*subject.words.lower().split(), *words.SHARED_MAILBOXES)
            if not (name_variants.is_given_name(mailbox) or mailbox.lower() in shared):
                subject.aliases.append(mailbox)

    def _value(self, claim: Claim) -> str | None:
        """The object's words, made whole where they cut a name or an address, unless they say nothing alone."""
        start, end = claim.object
        if form := _FORMS.get(claim.kind):
            near = form.finditer(self._text, start if claim.kind == "age" else max(start - 60, 0), end + 80)
            return next((match[0] for match in near if match.start() < end and start < match.end()), None)
        # The reader often stops at the first mark in "1990-05-02".
        if claim.kind == "birthday" and (date := _NUMERIC_DATE.match(self._text, start)):
            return date[0]
        for span, _ in self._mentions.within(claim.object):
            start, end = min(start, span.start), max(end, span.end)
        value = " ".join(self._text[start:end].split()).strip(" .,;:!-–—'\"“”(")
        said = set(re.findall(r"\w+", value.lower()))
        if said <= words.VAGUE or len(value) > _LONGEST_VALUE:
            return None
        # A capital that only opens the sentence would make a second key for one thing.
        opens = not self._text[self._references.sentence(claim.object).start : start].strip()
        plain = (
            opens and claim.kind not in ("speaks", *_ONE_VALUE) and not self._mentions.within(Span(start, start + 1))
        )
        return value[0].lower() + value[1:] if plain and value[1:2].islower() else value

    def _title(self, subject: Mention, claim: Claim, jobs: Sequence[Relation]) -> None:
        """A job is an attribute, the role of an employment, and perhaps an office."""
        if not (role := self._value(claim)) or not subject.fits(["PERSON"]):
            return
        subject.settle(["PERSON"])
        period = self._period(claim)
        job = jobs[0] if len(jobs) == 1 else None
        if job:
            job.properties = {"role": role}
            period = job.period = period if any(period) else job.period
        self._one_value(subject, claim, role, period)
        office = words.OFFICE_NAMES.get(role.lower(), role).partition(" of ")[0]
        after = claim.object.start + len(role.partition(" of ")[0])
        link = re.match(r" of (?:the )?", self._text[after : after + 8])
        owners = self._mentions.within(Span(after + link.end(), after + link.end() + 1)) if link else []
        owner = owners[0][1] if owners else job.target if job and " of " not in role else None
        if owner and office.lower() in words.OFFICES and owner.type in ("ORG", "LOCATION"):
            office = office.upper() if re.fullmatch(r"(?i)c[a-z]{1,2}o", office) else office[0].upper() + office[1:]
            held = certain(f"{office}{link[0] if link and owners else ' of '}{owner.words}", "ROLE")
            self.relations.append(
                Relation(subject, "HOLDS", held, period, "over" if claim.state == "over" else "holds")
            )

    def _period(self, claim: Claim) -> Period:
        """When the claim holds. The reader says which date is the fact's, and the module of dates what it means."""
        start, end = self._references.sentence(claim.object)
        sentence = self._text[start:end]
        written = dates.find(sentence) if claim.dates else []
        ends = {}
        for role, span in claim.dates.items():
            date = next((each for each in written if span.overlaps(Span(start + each.start, start + each.end))), None)
            ahead = False if claim.state == "over" or date is None else dates.looks_ahead(sentence, date)
            meant = dates.period(date.words if date else span.of(self._text), self._said_at, ahead=ahead)
            # "Worked there for three years" does not say which three, and a goal's or habit's date is not its start.
            unplaced = date and date.cue == "length" and (claim.state == "over" or role == "until")
            if meant and not (
                unplaced or claim.kind == "goal" or (claim.kind == "does" and meant.start > self._said_at)
            ):
                ends[role] = meant.start
        period = Period(ends.get("from"), ends.get("until"))
        backwards = period.valid_from and period.valid_until and period.valid_from >= period.valid_until
        return Period() if backwards else period
