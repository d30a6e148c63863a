"""A name as it stands in one place in a text, and how firm its type is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from graphmem.extraction import lexicon, words
from graphmem.extraction.protocol import KnownName
from graphmem.extraction.sentences import Word


class Evidence(IntEnum):
    """What a type rests on."""

    GUESS = 0
    MODEL = 1
    KNOWN = 2
    TEXT = 3


@dataclass(slots=True, eq=False)
class Mention:
    words: str
    span: Sequence[Word] = ()
    """Empty for the speaker, the title and an office, which need not be spelled out in the text."""
    at: int = 0
    """The position of its first word in its sentence."""
    type: str = "CONCEPT"
    evidence: Evidence = Evidence.GUESS
    options: set[str] = field(default_factory=set)
    """The types that something speaks for."""
    placed: bool = False
    """Whether something is said to be in or near it."""
    described: bool = False
    """Whether its type is from words such as "is a village"."""
    known: Sequence[KnownName] = ()
    aliases: list[str] = field(default_factory=list)
    same: "Mention | None" = None
    """The mention that this is a stated alias of."""

    @property
    def end(self) -> int:
        return self.at + len(self.span)

    @property
    def is_place(self) -> bool:
        """Whether its last word says so, as in "Derby Town"."""
        return self.type == "LOCATION" and words.HEADS.get(self.words.lower().rpartition(" ")[2]) == "LOCATION"

    @property
    def may_be_person(self) -> bool:
        """Whether something says so, or it is a few strange words, which the model types at random."""
        if self.type == "PERSON" or "PERSON" in self.options:
            return True
        if self.evidence > Evidence.MODEL or len(self.span) not in (2, 3) or lexicon.is_place(self.words):
            return False
        first, last = self.span[0].lower, self.span[-1].lower
        listed = first in words.BRANDS or first in words.LEADS or first in words.MINOR or last in words.HEADS
        plain = all(word.text.isalpha() and word.text.istitle() for word in self.span)
        return plain and not (listed or lexicon.is_english(first) or lexicon.is_common(last))

    def settle(self, type: str, evidence: Evidence = Evidence.TEXT) -> None:
        self.type, self.evidence = type, evidence
        self.options.add(type)

    def doubt(self, *types: str) -> None:
        """Drop a type that the wording rules out, if only the model gave it: nobody works at a person."""
        # Firms and towns are named after people, so even a given name and surname may be neither.
        namesake = self.type == "PERSON" and bool(self.span) and not self.known
        if self.type in types and (self.evidence <= Evidence.MODEL or namesake):
            self.evidence = Evidence.GUESS
            self.options.discard(self.type)

    def can_be(self, *types: str) -> str | None:
        """Which of these types it has or could have, if any."""
        if self.type in types:
            return self.type
        if self.evidence == Evidence.TEXT:
            return None
        if supported := next((type for type in types if type in self.options), None):
            return supported
        if self.evidence == Evidence.GUESS:
            return types[0]
        if types == ("PERSON",) and self.may_be_person:
            return "PERSON"
        # An earlier text may have left a wrong guess, but a person is seldom one.
        return types[0] if self.evidence == Evidence.KNOWN and self.type != "PERSON" else None

    def take(self, *types: str) -> None:
        """Take the type that a wording calls for, unless that would split a known entity in two."""
        type = self.can_be(*types) or self.type
        if type == "LOCATION" and types[0] == "ORG" and not (self.options or self.placed or self.is_place):
            type = "ORG"
        if types == ("PERSON", "ORG") and len(self.span) == 1 and not (self.evidence or self.options):
            # Owners that go by one word, and no given name, are mostly firms.
            type = "ORG"
        splits = type not in self.options and any(known.whole for known in self.known)
        if splits or (self.type == type and self.evidence == Evidence.KNOWN):
            self.type = type
        elif len(types) > 1:
            self.settle(type, max(self.evidence, Evidence.MODEL))
        else:
            self.settle(type)


def spell(span: Sequence[Word]) -> str:
    return "".join(word.text + " " * word.space for word in span).strip()
