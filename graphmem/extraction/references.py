"""Who a pronoun, or a phrase such as "the company", refers to. When two could be meant, neither is."""

from collections.abc import Sequence

from graphmem.domain import name_variants
from graphmem.extraction import words
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.sentences import Sentence, Word

_FIRST_PERSON = words.table("i me my mine myself im ive")
_GENDERS = words.by_word(male="he him his", female="she her")
_SENTENCES_BACK = 2
_SUBJECT_WITHIN = 6


class References:
    """Reads a passage's sentences in order, remembering who has been talked about."""

    def __init__(self, speaker: Mention | None, topic: Mention | None) -> None:
        self._speaker = speaker
        self._topic = topic
        # For each recent sentence, what it mentioned. None is somebody with no name.
        self._recent: list[list[Mention | None]] = [[topic]] if topic else []
        self._on_topic = topic is not None
        self._on_thing = False

    def resolve(self, sentence: Sentence, mentions: Sequence[Mention]) -> dict[Word, Mention]:
        """What each referring word of the next sentence refers to."""
        found = sentence.words
        starts = {mention.at: mention for mention in mentions}
        resolved: dict[Word, Mention] = {}
        seen: list[Mention | None] = []
        i = 0
        while i < len(found):
            word = found[i]
            if mention := starts.get(i):
                if not _is_addressed(found, mention):
                    seen.append(mention.same or mention)
                i = mention.end
                continue
            if word.lower in _FIRST_PERSON or (word.lower == "user" and (i == 0 or found[i - 1].lower == "the")):
                if self._speaker and not word.quoted:
                    resolved[word] = self._speaker
            elif referent := self._referent(found, i, seen):
                resolved[word] = referent
                seen.append(referent)
            elif i == 0 and word.lower in ("it", "he", "she"):
                # The next pronoun means whatever this one did, and not what else the sentence names.
                seen.append(None)
            elif word.lower in words.RELATIVES and not (starts.keys() & {i + 1, i + 2}) and _is_new(found, i):
                seen.append(None)
            i += 1
        self._follow_topic(seen, found)
        self._on_thing = 0 in starts or found[0].lower in ("the", "our", "my")
        self._recent = [*self._recent[1 - _SENTENCES_BACK :], seen]
        return resolved

    def subject(self) -> Mention | None:
        """The one person whom the text has been about, for a sentence that leaves its subject out."""
        for earlier in reversed(self._recent):
            if people := [each for each in earlier if each is None or each.type == "PERSON"]:
                return _only(people)
        return None

    def carry(self, person: Mention) -> None:
        """Note that the last sentence was about this person, though it did not say so."""
        self._recent[-1].insert(0, person)

    @property
    def has_others(self) -> bool:
        """Whether anybody or anything but the speaker has just been talked about."""
        return self._on_thing or any(
            each is None or each.type == "PERSON" for earlier in self._recent for each in earlier
        )

    def _referent(self, found: list[Word], i: int, seen: list[Mention | None]) -> Mention | None:
        word = found[i].lower
        if gender := _GENDERS.get(word):
            if (last := seen[-1] if seen else None) and _is_kin_of(found, i, last, gender):
                return last
            return self._person(gender, seen)
        if word in ("it", "its"):
            return self._thing(seen) if i < _SUBJECT_WITHIN or word == "its" else None
        type = words.KINDS.get(word)
        if type and i and found[i - 1].lower == "the" and i + 1 < len(found) and found[i + 1].lower != "of":
            if self._topic and self._topic.type == type and i == 1:
                return self._topic
            if word in ("company", "firm") and not found[i + 1].capital:
                earlier = [*(self._recent[-1] if self._recent else ()), *seen]
                return _only([mention for mention in earlier if mention and mention.type == type])
        return None

    def _person(self, gender: str, seen: list[Mention | None]) -> Mention | None:
        def fits(mention: Mention | None) -> bool:
            if mention is None:
                return True
            return mention.type == "PERSON" and name_variants.gender(mention.words) in (gender, None)

        if self._on_topic and fits(self._topic) and not any(map(fits, seen)):
            return self._topic
        for earlier in (seen, *reversed(self._recent)):
            if candidates := list(filter(fits, earlier)):
                return _only(candidates)
        return None

    def _thing(self, seen: list[Mention | None]) -> Mention | None:
        if not seen and self._on_topic and self._topic and self._topic.type != "PERSON":
            return self._topic
        earlier = seen or (self._recent[-1] if self._recent else [])
        if earlier[:1] == [None]:
            return None
        return _only([mention for mention in earlier if mention and mention.type not in ("PERSON", "ROLE")])

    def _follow_topic(self, seen: list[Mention | None], found: list[Word]) -> None:
        """A text stays on its title's subject until a sentence opens with another of the same sort."""
        if not (self._topic and seen):
            return
        first = seen[0]
        if first is self._topic or (first and _are_one(first, self._topic)):
            self._on_topic = not (found[0].lower in ("his", "her") and found[1:] and _is_kin(found))
        elif first is None or (first.at < 2 and (first.type == "PERSON") == (self._topic.type == "PERSON")):
            self._on_topic = False


def _is_kin(found: list[Word]) -> bool:
    return any(word.lower in words.RELATIVES for word in found[1:3])


def _is_kin_of(found: list[Word], i: int, person: Mention, gender: str) -> bool:
    """Whether this is the "his" of "Tom Weir and his wife", which no earlier man can claim."""
    between = [word.lower for word in found[person.end : i]]
    if between[:1] == ["("] and ")" in between:
        del between[: between.index(")") + 1]
    beside = between == ["and"] and bool(person.span) and person.span[0] in found and _is_kin(found[i:])
    return beside and person.type == "PERSON" and name_variants.gender(person.words) in (gender, None)


def _is_new(found: list[Word], i: int) -> bool:
    """Whether a noun brings in another person, rather than describing one as in "Jane is John's wife"."""
    named = [word.lower for word in found[i + 1 : i + 3]] in (["'s", "name"], ["is", "called"], ["is", "named"])
    return not named and not any(word.lower in ("is", "was", "as", ",") for word in found[max(0, i - 5) : i])


def _is_addressed(found: list[Word], mention: Mention) -> bool:
    before = found[mention.at - 1].lower if mention.at else ""
    after = found[mention.end].text if mention.end < len(found) else "."
    called = before in words.CHATTER or (before == "," and after != ",")
    return mention.type == "PERSON" and called and after in ",.!?" and mention.evidence < Evidence.TEXT


def _are_one(a: Mention, b: Mention) -> bool:
    return a.words == b.words or (a.type == b.type and bool(name_variants.fit(a.words, b.words, a.type)))


def _only(candidates: Sequence[Mention | None]) -> Mention | None:
    named = [mention for mention in candidates if mention]
    if not named or len(named) < len(candidates):
        return None
    fullest = max(named, key=lambda mention: len(mention.words))
    return fullest if all(_are_one(mention, fullest) for mention in named) else None
