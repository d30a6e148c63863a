"""Reading a query: the entities that it names, and the period that it asks about."""

import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from graphmem.domain import kin, name_variants, words
from graphmem.domain.identity import normalise
from graphmem.domain.name_uses import KnownEntity
from graphmem.embedding import DEFAULT_MODEL, name_vectors
from graphmem.index.directory import by_name, is_provisional
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.index.name_index import parts_of
from graphmem.recall import kinds, period, personal, weights, wording
from graphmem.recall.meaning import Meaning

_LONGEST_NAME = 14
_LONGEST_PART = {"PERSON": 2, "ORG": 4}
"""In words, of which O'Brien has two."""
_MOST_NAMED = 20
_MOST_FITS = 5
_MOST_RESPELLED = 3
_MOST_EMBEDDED = 1000
_FEW_MEMORIES = 100
_SAME_MEANING = 0.7
_MOST_EXACT = 8
_LONGEST_TITLE = 5
_JOINED = re.compile(r"\b(?:v(?=\d))?([^\W_]+(?:[-._/:][^\W_]+)+)")
_END_OF_LATIN = "\u0250"
_FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "us", "our"})


class Named(NamedTuple):
    """An entity that a query names, how surely from 0 to 1, and by which of its words."""

    entity: KnownEntity
    certainty: float
    first: int
    last: int


class Question:
    def __init__(self, text: str, view: IndexView, meaning: Meaning, speaker: str | None, zone: tzinfo) -> None:
        self._view = view
        self._directory = view.directory
        self.meaning = meaning
        self._text, self._places = text, words.spans(text)
        self._written = [text[start:end] for start, end in self._places]
        self._tokens = [words.fold(word) for word in self._written]
        self.normalised = normalise(text)
        self.period = period.asked(text, view, zone)
        relative = self.period.terms if self.period else ()
        self.terms = [term for term in dict.fromkeys(words.terms(text)) if term not in relative]
        forms = [(place, form) for place, term in enumerate(self.terms) for form in wording.FORMS.get(term, [term])]
        found = view.with_terms([form for _, form in forms])
        self.entries = found._replace(places=np.array([place for place, _ in forms], np.intp)[found.places])
        self.holding = np.minimum(np.bincount(self.entries.places, minlength=len(self.terms)), view.count)
        """How many visible memories have each term."""
        self._holding: dict[int, int] = dict(zip(self.terms, self.holding.tolist(), strict=True))
        latin = sum(word[0] < _END_OF_LATIN for word in self._tokens)
        self.understood = meaning.embedder.name != DEFAULT_MODEL or 2 * latin >= len(self._tokens)
        """Whether cosines mean anything. To the default embedder, any two texts in another script are alike."""
        self.speaker = self._person(speaker) if speaker else None
        self.named = self._names()
        self.asked = [named.entity.ref.id for named in self.named] + ([self.speaker.ref.id] if self.speaker else [])
        """The ids of the entities whose facts are wanted."""
        self.name_terms = self._terms_of(self.named)
        self.mentions = view.mentioning([named.entity.ref.id for named in self.named])
        speakers = self._speakers()
        self.speakers = list(dict.fromkeys(" ".join(self._written[one.first : one.last + 1]) for one in speakers))
        """The names that it gives of people whose turns are stored."""
        # In a turn's text, a speaker's name is mostly the other one addressing them.
        unsought = self._terms_of(speakers)
        framing = wording.FRAMING.union(self.period.dating if self.period else ())
        self.sought = set(self.terms) - self.name_terms - framing
        """The terms that say what is wanted, and not of whom or when."""
        counted = [0 if term in unsought else weights.FRAMING if term in framing else 1 for term in self.terms]
        self.importance = (np.log1p((view.count - self.holding + 0.5) / (self.holding + 0.5)) * counted).astype("f4")
        """How much each term says about which memory is wanted."""
        self.kinds = kinds.asked_about(self.sought, self.normalised)
        self.for_advice = personal.asks_for_advice(text, self.terms)
        self.for_the_assistant = bool(wording.FOR_THE_ASSISTANTS_WORDS.search(self.normalised))
        """Whether it asks what the assistant said."""
        self.exact = [token for token in _JOINED.findall(text) if any(map(str.isdigit, token))][:_MOST_EXACT]
        """Versions, addresses and the like, whose parts mean nothing in another order."""

    def words_for(self, terms: set[int]) -> str:
        return " ".join(token for token in self._tokens if words.term(token) in terms)

    def _terms_of(self, names: Sequence[Named]) -> set[int]:
        return {words.term(token) for named in names for token in self._tokens[named.first : named.last + 1]}

    def _speakers(self) -> list[Named]:
        """The named people whose memories are mostly their own turns."""
        places, _, roles = self.mentions
        balance = np.bincount(places, np.where(roles == SPEAKER, 1, -1), len(self.named))
        return [named for named, own in zip(self.named, balance, strict=True) if own > 0 and named.first >= 0]

    def _person(self, name: str) -> KnownEntity | None:
        people = [e for e in self._directory.spelled([words.phrase(name)]).get(0, ()) if e.ref.type == "PERSON"]
        people = [entity for entity in people if entity.ref.key == normalise(name)] or people
        people = people or [entity for entity, _ in self._directory.fitting(name, "PERSON", 1) or ()]
        return people[0] if len(people) == 1 else None

    def _names(self) -> list[Named]:
        found = [*self._spelled(), *self._relatives()]
        found += self._shortened([range(named.first, named.last + 1) for named in found])
        found += self._titled()
        # Longer names win; a name inside another is only part of it.
        spans: list[Named] = []
        taken: dict[int, tuple[int, int]] = {}
        for named in sorted(found, key=lambda n: (n.first - n.last, -n.certainty, n.first)):
            span = range(named.first, named.last + 1)
            if all(taken.get(i, named[2:]) == named[2:] for i in span):
                spans.append(named)
                taken.update(dict.fromkeys(span, (named.first, named.last)))
        loose = [i for i, token in enumerate(self._tokens) if i not in taken and token not in words.STOP_WORDS]
        spans += self._approximate(loose, taken)
        if self.speaker and not _FIRST_PERSON.isdisjoint(self._tokens):
            spans.append(Named(self.speaker, 1.0, -1, -1))
        best: dict[str, Named] = {}
        for named in sorted(spans, key=lambda n: (-n.certainty, n.first, by_name(n.entity)))[:_MOST_NAMED]:
            best.setdefault(named.entity.ref.id, named)
        for named in list(best.values()):
            for short in self._short_forms(named.entity):
                best.setdefault(short.ref.id, named._replace(entity=short, certainty=0.8 * named.certainty))
        return list(best.values())

    def _relatives(self) -> Iterator[Named]:
        """Those whom "my mum" or "my dog" means to the speaker."""
        for i, token in enumerate(self._tokens[:-1]):
            if self.speaker and token in ("my", "our"):
                owners = (f"{name}'s {self._tokens[i + 1]}" for name in self.speaker.declared)
                forms = [words.phrase(form) for owner in owners for form in kin.spellings(owner)]
                for entities in self._directory.spelled(forms).values():
                    yield from (Named(entity, 1.0, i, i + 1) for entity in entities)

    def _spelled(self) -> Iterator[Named]:
        for first, last, entities in self._directory.spans(self._tokens, _LONGEST_NAME):
            exact = [e for e in entities if any(normalise(name) in self.normalised for name in e.declared)]
            for entity in exact or entities:
                if certainty := self._namelike(first, last, entity):
                    yield Named(entity, certainty, first, last)

    def _titled(self) -> Iterator[Named]:
        """The roles that a title such as "CEO" stands for: those with the most of the query's other words."""
        for first, last, roles in self._directory.titles(self._tokens, _LONGEST_TITLE):
            shared = [len(set(self.terms).intersection(words.terms(role.name))) for role in roles]
            most = max(shared)
            best = [role for role, count in zip(roles, shared, strict=True) if count == most][:_MOST_FITS]
            for role in best:
                if certainty := self._namelike(first, last, role):
                    yield Named(role, 0.9 * certainty / len(best), first, last)

    def _namelike(self, first: int, last: int, entity: KnownEntity) -> float:
        """Whether words that spell a name are being used as one: "will" and "the film" seldom are."""
        written, tokens = self._written[first : last + 1], self._tokens[first : last + 1]
        capital = any(not word.islower() for word in (written if first else written[1:]))
        if capital and tokens != ["i"]:
            return 1.0
        content = [token for token in tokens if token not in words.STOP_WORDS]
        if not content:
            return 1.0 if len(tokens) == len(self._tokens) else 0.0
        # In lower case, go by how many of the memories with its rarest word really mention it.
        share = (len(self._view.mentioning([entity.ref.id]).rows) + 1) / (min(map(self._memories_with, content)) + 1)
        return min(share, 1.0) if share >= 0.3 else 0.0

    def _memories_with(self, token: str) -> int:
        return self._holding.get(words.term(token), 0)

    def _shortened(self, spelled: Sequence[range]) -> Iterator[Named]:
        """Parts of names, titles with surnames, and nicknames."""
        fitting: dict[tuple[int, int], dict[str, KnownEntity]] = {}
        covering = {i: span for span in sorted(spelled, key=len) for i in span}
        for type, longest in _LONGEST_PART.items():
            for start, last in self._directory.possible_parts(self._tokens, longest, type):
                for first in (start - 1, start) if start else (start,):
                    around = covering.get(first, range(0))
                    if not ((last in around and last - first + 1 < len(around)) or self._is_filler(first, last)):
                        fitting.setdefault((first, last), {}).update(self._fitting(first, start, last, type))
        for (first, last), entities in sorted(fitting.items()):
            for entity in entities.values():
                if certainty := self._namelike(first, last, entity):
                    yield Named(entity, 0.9 * certainty / len(entities), first, last)

    def _fitting(self, first: int, start: int, last: int, type: str) -> Iterator[tuple[str, KnownEntity]]:
        """The entities that have the words from `start` as a part of a name, and that those from `first` fit."""
        name = " ".join([*self._written[first:start], self._text[self._places[start][0] : self._places[last][1]]])
        part = " ".join(self._tokens[start : last + 1])
        for entity, _ in self._directory.fitting(name, type, _MOST_FITS) or ():
            if any(part in parts_of(declared, type) for declared in entity.declared):
                yield entity.ref.id, entity

    def _is_filler(self, first: int, last: int) -> bool:
        return self._tokens[first] in words.STOP_WORDS and (self._written[first].islower() or first == 0 == last)

    def _short_forms(self, entity: KnownEntity) -> Iterator[KnownEntity]:
        """The provisional entities that fit this one and nothing else, and a company's name without its ending."""
        if entity.ref.type == "PERSON" and not is_provisional(entity):
            for short in self._directory.short_forms(entity.name):
                if self._directory.fitting(short.name, "PERSON", 1):
                    yield short
        elif entity.ref.type != "PERSON":
            stems = [words.phrase(stem) for stem in name_variants.anchors(entity.name, entity.ref.type)]
            for short in self._directory.spelled(stems).get(0, ()) if stems else ():
                if short.ref != entity.ref and (short.guessed or short.ref.type == entity.ref.type):
                    fits = name_variants.fit(short.name, entity.name, entity.ref.type)
                    if fits and self._directory.fitting(short.name, entity.ref.type, 1):
                        yield short

    def _approximate(self, loose: Sequence[int], taken: dict[int, tuple[int, int]]) -> Iterator[Named]:
        """For words that no memory has: a nickname, a name one slip away, or else one of like meaning."""
        unknown = [i for i in loose if not self._memories_with(self._tokens[i]) and self._tokens[i].isalpha()]
        unknown.sort(key=lambda i: self._written[i].islower())
        unmatched = []
        for i in unknown[:_MOST_RESPELLED]:
            found = list(self._respelled(i)) if not (taken and self._written[i].islower()) else []
            yield from found
            if not found and not self._written[i].islower() and (i or len(self._tokens) < 4):
                unmatched.append(i)
        # Where there are more memories, their own vectors find what is meant.
        if unmatched and not taken and self._view.count <= _FEW_MEMORIES:
            yield from self._similar(min(unmatched), max(unmatched))

    def _respelled(self, i: int) -> Iterator[Named]:
        token = self._tokens[i]
        nicknames = sorted(name_variants.nicknames_of(token)) if not self._written[i].islower() else []
        others = [*nicknames, *(_slips(token) if len(token) > 3 and token.isascii() else ())]
        for first, last in ((i - 1, i + 1), (i - 1, i), (i, i + 1), (i, i)):
            beside = [word for n, word in enumerate(self._written) if first <= n <= last and n != i]
            # Words in lower case beside a capitalised one are no part of its name, nor is filler beside any.
            apart = (
                words.STOP_WORDS.intersection(beside) if self._written[i].islower() else any(map(str.islower, beside))
            )
            if first >= 0 and last < len(self._tokens) and not apart:
                phrases = [
                    " ".join([*self._tokens[first:i], other, *self._tokens[i + 1 : last + 1]]) for other in others
                ]
                found = [entity for entities in self._directory.spelled(phrases).values() for entity in entities]
                if first == last and not found:
                    parts = (others[n] for n, _ in self._directory.possible_parts(others, 1, "PERSON"))
                    found = [e for part in parts for e, _ in self._directory.fitting(part, "PERSON", _MOST_FITS) or ()]
                if found:
                    yield from (Named(entity, 0.7 / len(found), first, last) for entity in found)
                    return

    def _similar(self, first: int, last: int) -> Iterator[Named]:
        # Names are embedded only when this is needed, which is affordable in a small space alone.
        entities = list(islice(self._view.entities(), _MOST_EMBEDDED + 1))
        if 0 < len(entities) <= _MOST_EMBEDDED:
            entities.sort(key=by_name)
            name = " ".join(self._written[first : last + 1])
            vectors = name_vectors(self.meaning.embedder, [name, *(entity.name for entity in entities)])
            likeness = vectors[1:] @ vectors[0]
            if likeness.max() >= _SAME_MEANING:
                yield Named(entities[int(likeness.argmax())], 0.6, first, last)


def _slips(word: str) -> list[str]:
    """The words one deletion, swap, wrong letter or extra letter away."""
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    found = {a + b[1:] for a, b in cuts} | {a + b[1:2] + b[:1] + b[2:] for a, b in cuts}
    found |= {a + letter + b[skip:] for a, b in cuts for letter in ascii_lowercase for skip in (0, 1)}
    return sorted(found - {word}) if len(word) <= 20 else []
