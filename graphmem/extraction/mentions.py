"""The names in a text: those that the reader found, the known ones, identifiers, offices and the title."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from graphmem.domain.identity import unqualified
from graphmem.domain.name_variants import is_given_name
from graphmem.extraction import words
from graphmem.extraction.identifiers import identifiers
from graphmem.extraction.pieces import NAME_TYPES, Span
from graphmem.extraction.protocol import KnownName, Name
from graphmem.extraction.reader import Reading

_SURE = 0.95
_CLEAR_TYPES = ("PERSON", "LOCATION", "ANIMAL")
"""Organisations, products and the rest shade into each other, so only a fact makes one of those sure."""
_LEAST, _LEAST_FOR_UNCAPITALISED, _LEAST_FOR_FACT, _LEAST_FOR_KNOWN = 0.7, 0.95, 0.1, 0.03
"""The chance that the reader must give some words of being a name."""
_HANDLE = re.compile(r"(?<!\w)[@#]\w+|https?://\S+|\S{1,64}@\w+\.\w+")
_HONORIFIC = re.compile(r"\b(?:(?:Mrs?|Ms|Mx|Dr|Prof|Mme|Mlle)\.?|Miss|Madame?|Monsieur|Herr|Frau|Sir|Dame)\s$")
_LEAST_TO_RETYPE = 0.002
_WEIGHT_OF_FULL_NAME = 0.8
"""How much "Ana Ruiz" counts towards "Ruiz" being a person, beside one reading of "Ruiz" itself."""
_NUMBERED_PLACE = re.compile(
    r"(?i)\b(?:gate|room|building|terminal|platform|suite|hall|dock|pier|ward) \d{1,4}[a-z]?\b"
)
_SIDE = re.compile(r"(?:north|south|east|west|central)[a-z]* (?=[A-Z])")
_OWNED = re.compile(rf" {words.SOMEBODY}s?\b")
_LONGEST_NAME = 120
_BRACKETED = re.compile(r' ?\( ?["“]?["”]? ?[),;]')
_OFFICE = re.compile(
    rf"(?i:\bthe) ((?=[A-Z])(?i:{'|'.join(sorted(words.OFFICES, key=len, reverse=True))}))\b( of (?:the )?)?"
)
_AMOUNT = re.compile(r"\D?\d[\d.,]*(?:k|k?-?ish)")
_WORDY = re.compile(r"[^\W\d_].*[^\W_]|[^\W_].*[^\W\d_]|[^\W\d_][+#]", re.DOTALL)


@dataclass(eq=False)
class Mention:
    """One thing as the text names it. Its type is open until the facts about it have been read."""

    words: str
    chances: dict[str, float]
    """Of each type that it may have."""
    sure: bool = False
    known: bool = False
    pronoun: bool = False
    aliases: list[str] = field(default_factory=list)
    same: "Mention | None" = None
    """The title, if these words name its subject."""

    @property
    def type(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    def fits(self, types: Sequence[str]) -> bool:
        """Whether it could be one of these. A type that the user made up can stand anywhere."""
        if self.type in ("ROLE", "IDENTIFIER"):
            return self.type in types
        if self.type in types or self.type not in NAME_TYPES:
            return True
        return not self.sure and (self.known or sum(self.chances.get(type, 0) for type in types) > _LEAST_TO_RETYPE)

    def settle(self, types: Sequence[str]) -> None:
        """A fact calls for one of these types."""
        if self.type not in types and self.type in NAME_TYPES:
            self.chances = {max(types, key=lambda type: self.chances.get(type, 0)): 1.0}
            self.known = False
        self.sure = self.sure or (len(types) == 1 and not self.known)

    def add_alias(self, other: "Mention") -> None:
        self.aliases.append(other.words)
        other.chances, other.known = {self.type: 1.0}, True

    def name(self) -> Name:
        clear = self.type in _CLEAR_TYPES and self.chances[self.type] > _SURE and not self.known
        return Name(self.words, self.type, self.sure or clear, tuple(dict.fromkeys(self.aliases)), self.pronoun)


def certain(words: str, type: str) -> Mention:
    return Mention(words, {type: 1.0}, sure=True)


class Mentions:
    """The mentions of one text, by where they stand."""

    def __init__(self, reading: Reading, known: Sequence[KnownName], title: str | None) -> None:
        self._reading, self._text = reading, reading.text
        self._spans: list[Span] = []
        self._at: dict[Span, Mention] = {}
        self._handles = {at for match in _HANDLE.finditer(self._text) for at in range(*match.span())}
        # Whoever capitalises some names would have capitalised the others.
        self._careful = any(span.start and span.of(self._text).istitle() for span in reading.names)
        for span in reading.names:
            if side := _SIDE.match(self._text, *span):
                span = Span(side.end(), span.end)
            lower = self._careful and span.of(self._text).islower()
            self._add_honorific(span, self.add(span, _LEAST_FOR_UNCAPITALISED if lower else _LEAST))
        if title and not (bare := unqualified(title) or title).islower():
            for match in re.finditer(rf"(?<!\w){re.escape(bare)}(?!\w)", self._text):
                self._cover(Span(*match.span()))
        for match in _NUMBERED_PLACE.finditer(self._text):
            if mention := self._cover(Span(*match.span())):
                mention.chances = {"LOCATION": _LEAST}
        for start, end in identifiers(self._text):
            self._put(Span(start, end), Mention(self._text[start:end], {"IDENTIFIER": 1.0}))
        longest = sorted(known, key=lambda name: (name.start - name.end, name.start))
        for ends, entities in groupby(longest, lambda name: (name.start, name.end)):
            self._add_known(Span(*(end + reading.own_from for end in ends)), list(entities))
        self._add_offices()
        self._agree()
        self._add_abbreviations()

    def __iter__(self) -> Iterator[tuple[Span, Mention]]:
        return ((span, self._at[span]) for span in self._spans)

    def within(self, stretch: Span) -> list[tuple[Span, Mention]]:
        """Those that overlap a stretch of the text, in order."""
        return [(span, self._at[span]) for span in self._spans[self._overlapping(stretch)]]

    def add(self, span: Span, least: float = 0) -> Mention | None:
        """Take those words for a name, if they are in no other and the reader gave it that much of a chance."""
        written = span.of(self._text)
        wordy = len(written) <= _LONGEST_NAME and _WORDY.search(written) and not _AMOUNT.fullmatch(written)
        unfit = not wordy or written.lower().rstrip(".") in words.NO_NAMES
        if (unfit and written not in ("US", "IT")) or span.start in self._handles or self.within(span):
            return None
        return self._put(span, self._read(span)) if sum(self._reading.chances(span).values()) >= least else None

    def add_called_for(self, span: Span) -> Mention | None:
        """Take words that the reader doubted for a name, now that a fact calls for one."""
        written = span.of(self._text)
        plain = written.islower() and self._reading.rare.isdisjoint(written.split())
        return self.add(span, _LEAST if plain else _LEAST_FOR_FACT)

    def _add_honorific(self, span: Span, mention: Mention | None) -> None:
        """ "Mr. Kim" is one name, though most public labels leave the title out."""
        if mention and (title := _HONORIFIC.search(self._text, max(span.start - 10, 0), span.start)):
            mention.words = " ".join(self._text[title.start() : span.end].split())
            self._put(Span(title.start(), span.end), mention)

    def _overlapping(self, stretch: Span) -> slice:
        first = bisect_right(self._spans, stretch.start, key=lambda span: span.end)
        return slice(first, bisect_left(self._spans, stretch.end, key=lambda span: span.start))

    def _put(self, span: Span, mention: Mention) -> Mention:
        """It takes the place of any that it overlaps."""
        self._spans[self._overlapping(span)] = [span]
        self._at[span] = mention
        return mention

    def _cover(self, span: Span) -> Mention | None:
        """Make one name of those words, unless a longer name runs past them."""
        inside = self.within(span)
        if inside and inside[0][0] == span:
            return inside[0][1]
        longer = inside and (inside[0][0].start < span.start or span.end < inside[-1][0].end)
        return None if longer else self._put(span, self._read(span))

    def _read(self, span: Span) -> Mention:
        chances = self._reading.chances(span)
        # Most public sets leave events unlabelled, so the reader guesses them too freely; few are one word.
        chances["EVENT"] *= 1 if " " in span.of(self._text) else 0.1
        total = sum(chances.values())
        return Mention(self._name_at(span), {type: each / total for type, each in chances.items()})

    def _name_at(self, span: Span) -> str:
        """Its words, without the ending in "Karen's husband" or "Connies cousin"."""
        name = " ".join(span.of(self._text).split())
        if not (name.endswith("s") and _OWNED.match(self._text, span.end)):
            return name
        lost_apostrophe = is_given_name(name[:-1]) and not is_given_name(name)
        return name[:-2] if name.endswith(("'s", "’s")) else name[:-1] if lost_apostrophe else name

    def _add_known(self, span: Span, entities: Sequence[KnownName]) -> None:
        """Find a known name that the reader missed, and give it its entity's type."""
        # An office is read as its job and its owner, whether or not it is known.
        entities = [each for each in entities if not (each.type == "ROLE" and " of " in each.name)]
        whole = [each for each in entities if each.whole]
        inside = self.within(span)
        if whole and inside:
            mention = self._cover(span)
        elif inside or not entities:
            mention = inside[0][1] if inside and inside[0][0] == span else None
        else:
            least = _LEAST_FOR_UNCAPITALISED if self._careful and span.of(self._text).islower() else _LEAST_FOR_KNOWN
            mention = self.add(span, 0 if self._is_distinctive(span, whole) else least)
        for type in sorted({each.type for each in whole or entities}):
            if mention and (whole or mention.chances.get(type, 0) > _LEAST_FOR_KNOWN):
                mention.chances[type] = 1 + mention.chances.get(type, 0)
                mention.known = True

    def _is_distinctive(self, span: Span, entities: Sequence[KnownName]) -> bool:
        """Whether the words are too unusual to be anything but the name of one of these."""
        written = span.of(self._text)
        opens = self._text[max(span.start - 3, 0) : span.start].rstrip(" \"“'")[-1:] in ".!?\n"
        as_named = not opens and not written.islower() and any(each.name == written for each in entities)
        phrase = " " in written and any(each.type != "PRODUCT" or each.name == written for each in entities)
        rare = not self._reading.rare.isdisjoint(re.findall(r"\w+", written.lower()))
        return bool(entities) and (as_named or phrase or rare)

    def _add_offices(self) -> None:
        """Find "the Sheriff" and "the Sheriff of Nottingham", in which Nottingham is still a place."""
        for match in _OFFICE.finditer(self._text):
            office, after = Span(*match.span(1)), Span(match.end(), match.end() + 1)
            if match[2] and (owners := self.within(after)):
                owner = Span(after.start, owners[0][0].end)
                self._put(office, certain(" ".join(self._text[office.start : owner.end].split()), "ROLE"))
                self.add(owner)
            elif not match[2] and not re.match(r" [A-Z]", self._text[after.start : after.end + 1]):
                self._put(office, certain(match[1], "ROLE"))

    def _agree(self) -> None:
        """The same words are one thing, unless the reader is sure of two types: "Jordan moved to Jordan"."""
        groups: defaultdict[str, list[Span]] = defaultdict(list)
        for span, mention in self:
            groups[mention.words.casefold()].append(span)
        people = [each.words.casefold().split() for _, each in self if each.type == "PERSON" and " " in each.words]
        parts = {word for name in people for word in (name[0], name[-1])}
        for key, spans in groups.items():
            votes: defaultdict[str, float] = defaultdict(float, PERSON=_WEIGHT_OF_FULL_NAME * (key in parts))
            for span in spans:
                for type, chance in self._at[span].chances.items():
                    votes[type] += chance
            usual = max(votes, key=votes.__getitem__)
            if together := [span for span in spans if not _stands_apart(self._at[span], usual)]:
                shared = self._at[together[0]]
                shared.chances = {type: vote / sum(votes.values()) for type, vote in votes.items()}
                self._at.update(dict.fromkeys(together, shared))

    def _add_abbreviations(self) -> None:
        """In "Federal Bureau of Investigation (FBI)", the second is an alias of the first."""
        for (first, full), (second, short) in pairwise(list(self)):
            around = self._text[first.end : second.start] + self._text[second.end : second.end + 2]
            if _BRACKETED.match(around):
                full, short = (short, full) if _abbreviates(full.words, short.words) else (full, short)
                if _abbreviates(short.words, full.words):
                    full.add_alias(short)


def _stands_apart(mention: Mention, usual: str) -> bool:
    return {mention.type, usual} == {"PERSON", "LOCATION"} and mention.chances[mention.type] > _LEAST


def _abbreviates(short: str, full: str) -> bool:
    letters = short.replace(".", "")
    initials = "".join(word[0] for word in re.findall(r"\w+", full) if word[0].isupper())
    in_order = re.search(".*".join(map(re.escape, letters)), full, re.IGNORECASE) if len(letters) < 9 else None
    return letters.isupper() and len(initials) > 1 and bool(in_order) and letters[0] == initials[0]
