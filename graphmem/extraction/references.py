"""Who the subject of a claim is: a name, the speaker, a pronoun's antecedent, or a relative who has no name."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence

from graphmem.domain import kin, name_variants, pronouns
from graphmem.extraction import words
from graphmem.extraction.mentions import Mention, Mentions, certain
from graphmem.extraction.pieces import Span
from graphmem.extraction.reader import Claim, Reading

_SENTENCES_BACK = 2
_NOUN = re.compile(rf"(?i)\b{words.SOMEBODY}\b(?!-)")
_PRONOUN = re.compile(r"(?i)\b(?:he|she|his|her)\b")
_OWNER = re.compile(r"(?i)(?:\b(my|our|your|his|her|their|the|an?)|(['’]s))(?: +[a-z]+)?? +$")
_GREETING = re.compile(r"(?i)(?:\b(?:hi|hey|hello|dear|thanks|wow|oh)[ ,!]*|, )$")
_KIND_OF_THING = re.compile(r"(?i)\b(?:the|this) $")


class References:
    """Resolves the words of one text. Where two people could be meant, neither is."""

    def __init__(
        self,
        reading: Reading,
        mentions: Mentions,
        speaker: Mention | None,
        topic: Mention | None,
        earlier: Callable[[], object],
    ) -> None:
        self._earlier = earlier
        self._text, self.sentence = reading.text, reading.sentence
        self._mentions, self._speaker, self._topic = mentions, speaker, topic
        self._made: dict[str, Mention] = {}
        self._quotations = [Span(*match.span()) for match in re.finditer(r'["“][^"“”]{1,1000}["”]', self._text)]
        self.kin: dict[Mention, tuple[Mention, str]] = {}
        """Each relative with no name who came up: whose they are, and what they are to that person."""

    def subject(self, claim: Claim) -> Mention | None:
        """Whom the claim is about, if that is clear."""
        span, object = claim.subject, claim.object
        sentence = self.sentence(object)
        if span is None:
            # A note about somebody leaves them out: "Works at Globex".
            about = self._topic if self._topic and self._topic.type == "PERSON" and not self._speaker else None
            return (
                about if about and not words.FIRST_PERSON.search(self._text, *sentence) else self._first_person(object)
            )
        pronoun = _PRONOUN.search(self._text, sentence.start, object.start)
        # The reader looks through a pronoun to a name even when it could as well have been another.
        doubted = pronoun and span.end <= sentence.start and len(self._antecedents(Span(*pronoun.span()))) > 1
        return None if doubted else self.resolve(span)

    def resolve(self, span: Span) -> Mention | None:
        """What those words refer to."""
        if found := self._mentions.within(span):
            # In "Ravi's brother" the name is not the one who is meant.
            if not (noun := _NOUN.search(self._text, found[0][0].end, span.end)) or found[1:]:
                return _meant(found[0][1])
            span = Span(*noun.span())
        word = span.of(self._text).lower()
        if word in words.SPEAKER:
            return self._first_person(span)
        if word in pronouns.GENDERS:
            return self._person(span)
        if word in words.RELATIVE_PRONOUNS:
            before = self._mentions.within(Span(max(span.start - 3, 0), span.start))
            return _meant(before[-1][1]) if before else None
        if noun := _NOUN.search(self._text, *span):
            return self._relative(Span(*noun.span()))
        if word in words.THING_PRONOUNS or _KIND_OF_THING.search(self._text, max(span.start - 5, 0), span.start):
            return self._thing(span)
        return self._mentions.add_called_for(span)

    def word_for(self, name: Span) -> str | None:
        """The nearest word for a relative or a pet in the name's sentence: "cousin" in "my cousin Rui"."""
        start, end = self.sentence(name)
        near = _NOUN.finditer(self._text, max(start, name.start - 40), min(end, name.end + 30))
        # The wife in "Jane is John's wife" is not John.
        nouns = (noun for noun in near if not self._text.startswith(("'s", "’s"), name.end, noun.start()))
        nearest = min(nouns, key=lambda noun: max(name.start - noun.end(), 3 * (noun.start() - name.end)), default=None)
        return word if nearest and (word := nearest[0].lower()) not in words.OTHER_PEOPLE else None

    def relative_of(self, owner: Mention, word: str) -> Mention | None:
        """The owner's mum, husband or dog, under a name such as "Maya's mum"."""
        word = word.lower()
        if owner.pronoun or owner in self.kin or not (word in words.KIN or word in words.PETS):
            return None
        name = f"{owner.words}'s {word}"
        found = self._made.setdefault(name, certain(name, "PERSON" if word in words.KIN else "ANIMAL"))
        self.kin[found] = owner, words.KIN.get(word, "pet")
        return found

    def _first_person(self, span: Span) -> Mention | None:
        """The speaker, unless the words are in a quotation of somebody else's "I"."""
        at = bisect_right(self._quotations, span.start, key=lambda each: each.start) - 1
        quoted = at >= 0 and span.end < self._quotations[at].end
        spoken = quoted and words.FIRST_PERSON.search(self._quotations[at].of(self._text))
        return None if spoken else self._speaker

    def _relative(self, span: Span) -> Mention | None:
        owner = _OWNER.search(self._text, max(span.start - 24, 0), span.start)
        before = self._mentions.within(Span(max(span.start - 2, 0), span.start))
        if owner is None and before and before[0][0].of(self._text) == f"{before[0][1].words}s":
            whose: Mention | None = _meant(before[0][1])
        elif owner is None or (owner[1] or "").lower() in ("my", "our"):
            whose = self._first_person(span)
        elif owner[2]:
            named = self._mentions.within(Span(max(owner.start() - 1, 0), owner.start()))
            user = self._text[max(owner.start() - 4, 0) : owner.start()].lower() == "user"
            whose = _meant(named[0][1]) if named else self._speaker if user else None
        else:
            whose = self._person(Span(*owner.span(1))) if owner[1].lower() in pronouns.GENDERS else None
        return whose and self.relative_of(whose, span.of(self._text))

    def _person(self, pronoun: Span) -> Mention | None:
        match self._antecedents(pronoun):
            case [Mention() as named]:
                return named
            case [Span() as noun]:
                return self._relative(noun)
            case [] if self._topic is None and self._earlier():
                written = pronoun.of(self._text)
                return self._made.setdefault(written.lower(), Mention(written, {"PERSON": 0.5}, pronoun=True))
        return None

    def _antecedents(self, pronoun: Span) -> Sequence[Mention | Span]:
        """The people of the nearest sentence that has any whom the pronoun fits. A span is somebody with no name."""
        gender = pronouns.GENDERS[pronoun.of(self._text).lower()]
        topic = self._topic if self._topic and _fits(self._topic, gender) else None
        for back in range(_SENTENCES_BACK + 1):
            start, end = self.sentence(pronoun, back)
            stretch = Span(start, min(end, pronoun.start))
            named = [(span, _meant(each)) for span, each in self._mentions.within(stretch)]
            named = [(span, each) for span, each in named if _fits(each, gender) and not self._is_addressed(span)]
            # A text about somebody stays about them until a sentence opens with another's name.
            if topic and not (named and (not back or named[0][0].start - start < 3)):
                continue
            if topic and any(_are_one(each, topic) for _, each in named):
                return [topic]
            people = [each for _, each in named]
            people = [a for a in dict.fromkeys(people) if not any(_is_short_for(a, b) for b in people)]
            found: list[Mention | Span] = [*people, *self._unnamed(stretch, gender, [span for span, _ in named])]
            if found:
                return found
        return [topic] if topic else []

    def _unnamed(self, stretch: Span, gender: str, named: Sequence[Span]) -> list[Span]:
        """The nouns that bring in a person, rather than describing one as in "my sister Oona"."""
        nouns = [Span(*match.span()) for match in _NOUN.finditer(self._text, *stretch)]
        nouns = [noun for noun in nouns if kin.gender(noun.of(self._text)) in (gender, None)]
        return [] if named and (len(nouns) == 1 or not nouns) else nouns

    def _is_addressed(self, span: Span) -> bool:
        closed = self._text[span.end : span.end + 1] in ",.!?"
        greeting = _GREETING.search(self._text, max(span.start - 10, 0), span.start)
        described = greeting and _NOUN.search(self._text, max(span.start - 16, 0), span.start)
        return closed and bool(greeting) and not described

    def _thing(self, span: Span) -> Mention | None:
        """What "it" or "the company" is: the title's subject, or the thing that the last sentence opened with."""
        if self._topic:
            return self._topic if self._topic.type != "PERSON" else None
        before = Span(self.sentence(span, 1).start, span.start)
        things = {each for _, each in self._mentions.within(before) if each.type in ("ORG", "PRODUCT")}
        return things.pop() if len(things) == 1 else None


def _meant(mention: Mention) -> Mention:
    return mention.same or mention


def _fits(mention: Mention, gender: str) -> bool:
    return mention.type == "ANIMAL" or (
        mention.type == "PERSON" and name_variants.gender(mention.words) in (gender, None)
    )


def _is_short_for(short: Mention, full: Mention) -> bool:
    return len(short.words) < len(full.words) and bool(name_variants.fit(short.words, full.words, "PERSON"))


def _are_one(a: Mention, b: Mention) -> bool:
    return a is b or _is_short_for(a, b)
