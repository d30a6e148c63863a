"""The default extractor: a small trained model that runs on this machine."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from graphmem import forks, workers
from graphmem.domain import pronouns
from graphmem.domain.identity import unqualified
from graphmem.extraction import notes, words
from graphmem.extraction.claims import believed
from graphmem.extraction.facts import Facts
from graphmem.extraction.identifiers import blanked, secrets
from graphmem.extraction.mentions import Mention, Mentions, certain
from graphmem.extraction.pieces import Span
from graphmem.extraction.protocol import Extraction, Name, Passage, StatedAttribute, StatedRelation, Turn
from graphmem.extraction.reader import WEIGHTS, Claim, Reader, Reading
from graphmem.extraction.references import References
from graphmem.extraction.titles import topic
from graphmem.extraction.unasserted import unasserted

_LONGEST_ANSWER = 10
_LONGEST_LEAD_IN = 100
_LONGEST_NOTE = 20
_QUESTION = re.compile(r"(?:(?<![^.!?\n])[^.!?\n]{1,60}[.!] )?[^.!?\n]{1,160}\?(?=[^\w?]*$)")
"""The question that ends a turn, with the sentence before it if that is short."""
_OF_ANOTHER = re.compile(r"(?i)(?:^|[.!] )(?![^.!]*\byour?\b)[^.!]*\b(?:s?he|his|her)\b[^.!]*\?")
_STILL_THE_SPEAKERS = {"instruction", "pet", "boss", "manages", "knows", *words.KIN.values()}
"""An answer about somebody else can say what they are to the speaker."""
_STOP = re.compile(r"[.!?\n]")
_LINE_START = re.compile(r"(?m)^[ \t*•-]*\Z")
_WRAPPED = re.compile(r"(?<=[^\n]{44}[\w,])(\r?\n)(?=\w)")


class LocalExtractor:
    """Finds names, relations and attributes in English text, with no LLM.

    It is free to construct: the model ships in the package, and is loaded when the first text is read.
    `weights` is the folder of another model that `training/` made.
    """

    def __init__(self, weights: str | Path = WEIGHTS) -> None:
        self._weights = Path(weights)

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        """Yield what each passage names and asserts."""
        with _loading:
            reader = _reader(self._weights)
        # The model reads ahead on other threads while this one turns its readings into facts.
        jobs = deque(workers.submit(_read, reader, one.text) for one in passages)
        try:
            for given in passages:
                passage, reading = _as_note(given, jobs.popleft().result(), reader)
                again = _as_answer(passage, reading, reader) or _after_title(passage, reading, reader)
                yield _extraction(passage, again or reading, reader)
        finally:
            for job in jobs:
                job.cancel()


_loading = forks.module_lock()


@cache
def _reader(weights: Path) -> Reader:
    return Reader(weights)


def _readable(text: str) -> str:
    """The text with wrapped lines joined and secrets blanked, each character staying where it was."""
    return blanked(_WRAPPED.sub(lambda match: " " * len(match[1]), text), secrets(text))


def _read(reader: Reader, text: str) -> Reading:
    """The reader can run the lines of a signature or a list into one name. It then reads again, with commas there."""
    reading = reader.read(text := _readable(text))
    letters = list(text)
    for start, end in reading.names:
        if "\n" in text[start:end] and _LINE_START.search(text, max(start - 8, 0), start):
            letters[start:end] = text[start:end].replace("\n", ",")
    return reading if (parted := "".join(letters)) == text else reader.read(parted)


def _as_answer(passage: Passage, alone: Reading, reader: Reader) -> Reading | None:
    """A short text read after the question before it, if it says something only then."""
    short = len(alone.words) <= _LONGEST_ANSWER and "?" not in passage.text
    if not (short and alone.words and passage.speaker) or believed(alone):
        return None
    turns = passage.earlier()[-2:]
    if not (asked := _question_put(turns, passage)):
        return None
    # "What's her name?" needs what the speaker said before it.
    own = [_readable(turn.text) for turn in turns[:-1] if turn.speaker == passage.speaker]
    before = [
        text for text in own if len(text) <= _LONGEST_LEAD_IN and pronouns.ALL.intersection(re.findall(r"\w+", asked))
    ]
    reading = reader.read(alone.text, " ".join(" ".join([*before, asked]).split()))
    return reading if believed(reading) else None


def _question_put(turns: Sequence[Turn], passage: Passage) -> str:
    """The question that somebody else ended the last of these turns with, if any."""
    asked = turns and turns[-1].speaker != passage.speaker and _QUESTION.search(_readable(turns[-1].text)[-400:])
    return asked[0] if asked else ""


def _rightly_placed(claims: list[Claim], reading: Reading, passage: Passage) -> list[Claim]:
    """Without those that give the speaker what they answer about another: "Where does she work?" "At Fabrikam."."""
    own = words.FIRST_PERSON.search(reading.text, reading.own_from)
    clipped = [
        claim
        for claim in claims
        if claim.subject is None and claim.kind not in _STILL_THE_SPEAKERS
        if not own or _STOP.search(reading.text, claim.object.end, own.start())
    ]
    if clipped and _OF_ANOTHER.search(_question_put(passage.earlier(), passage)):
        return [claim for claim in claims if claim not in clipped]
    return claims


def _as_note(passage: Passage, alone: Reading, reader: Reader) -> tuple[Passage, Reading]:
    """A note that is titled with a person, read with their name wherever it leaves the subject out."""
    if not passage.title or passage.speaker or not notes.is_clipped(passage.text):
        return passage, alone
    mentions = Mentions(alone, passage.known(), passage.title)
    if topic(passage.title, mentions, reader).type != "PERSON":
        return passage, alone
    whole = notes.with_subjects(passage, unqualified(passage.title) or passage.title, mentions)
    return whole, _read(reader, whole.text)


def _after_title(passage: Passage, alone: Reading, reader: Reader) -> Reading | None:
    """A short note such as "Lives in Leeds", read after the person that it is titled with if it says nothing alone."""
    title = passage.title
    if not title or passage.speaker not in (None, title) or believed(alone):
        return None
    if not 0 < len(alone.words) <= _LONGEST_NOTE:
        return None
    if not passage.speaker and topic(title, Mentions(alone, passage.known(), title), reader).type != "PERSON":
        return None
    reading = reader.read(f"{title} {alone.text[0].lower()[0]}{alone.text[1:]}")
    reading.own_from = len(title) + 1
    return reading if believed(reading) else None


def _extraction(passage: Passage, reading: Reading, reader: Reader) -> Extraction:
    mentions = Mentions(reading, passage.known(), passage.title)
    speaker = certain(passage.speaker, "PERSON") if passage.speaker else None
    about = topic(passage.title, mentions, reader) if passage.title else None
    references = References(reading, mentions, speaker, about, passage.earlier)
    facts = Facts(reading, passage.known_at, mentions, references)
    silent = [
        Span(start + reading.own_from, end + reading.own_from)
        for start, end in unasserted(passage.text, passage.speaker)
    ]
    asserted = [claim for claim in believed(reading) if not any(map(claim.object.overlaps, silent))]
    claims = _rightly_placed(asserted, reading, passage)
    for _, together in groupby(claims, lambda claim: references.sentence(claim.object)):
        facts.add(list(together))
    facts.finish()

    ends = [end for each in facts.relations for end in (each.source, each.target)]
    everyone = [
        about,
        *(mention for span, mention in mentions if span.start >= reading.own_from),
        *ends,
        *(each.entity for each in facts.attributes),
        speaker if speaker and speaker.aliases else None,
    ]
    names = _names([mention for mention in everyone if mention])
    leans = bool(reading.own_from) and reading.text[: reading.own_from - 1] != passage.title
    relations = [
        StatedRelation(
            names[each.source],
            each.type,
            names[each.target] if each.target else None,
            each.properties,
            *each.period,
            ended=each.state == "over",
            replaces=each.state == "replaces",
            leans=leans,
        )
        for each in facts.relations
    ]
    # "I moved to Oslo, so I no longer live in Porto" must not clear the home that it has just set.
    given = {(names[e.entity], e.key) for e in facts.attributes if e.value is not None and not e.period.valid_until}
    attributes = [
        StatedAttribute(names[each.entity], each.key, each.value, *each.period, each.denies, leans)
        for each in facts.attributes
        if not (each.denies and (names[each.entity], each.key) in given)
    ]
    distinct = {repr(each): each for each in relations}
    return Extraction.of(
        tuple(dict.fromkeys(names.values())), tuple(distinct.values()), tuple(dict.fromkeys(attributes))
    )


def _names(mentions: Sequence[Mention]) -> dict[Mention, Name]:
    """One name for all the mentions that have the same words and type."""
    firsts: dict[tuple[str, str], Mention] = {}
    for mention in dict.fromkeys(mentions):
        first = firsts.setdefault((mention.words.casefold(), mention.type), mention)
        if first is not mention:
            first.aliases += mention.aliases
            first.sure = first.sure or mention.sure
    names = {key: first.name() for key, first in firsts.items()}
    return {mention: names[mention.words.casefold(), mention.type] for mention in mentions}
