"""Splitting text into sentences of words, and asking the model about those that may hold a name.

The model's time goes by the word, and most sentences of a conversation name nothing. So sentences are
found by rule, and only those with a possible name are shown to it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from graphmem.domain import name_variants
from graphmem.extraction import lexicon, model, words

EMAIL = re.compile(r"(?<![\w.+-])\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+")
CODE = re.compile(r"[A-Z][A-Z\d]{0,9}(?:[-_][A-Z\d]{1,10}){0,4}[-_]\d[A-Z\d]*(?:-[A-Z\d]+)*")

# Each of these is one word, which the model's tokenizer would split.
_WHOLE = re.compile(
    rf"""(?<![\w.+-])(?:{EMAIL.pattern}|{CODE.pattern}(?!\w)|[A-Za-z](?:\+\+|\#)\d*(?!\w)|\d[A-Z]\b|\.NET\b
    |(?:Lt|Col|Sgt|Capt|Maj|Fr|Sr|Hon|Pres|Ft|Mx|approx|c|b|d|ca)\.(?=\s)|o'(?=\s)|No\.(?=\ ?\d)|(?:[A-Z]\.){{2,}}
    |(?i:co|ex|vice)-[A-Za-z]+|(?i:e-mail|editor-in-chief|plant-based|[a-z]+-free)\b)""",
    re.VERBOSE,
)
# The tokenizer is quadratic in the length of an unbroken run, and no name is that long.
_UNREADABLE = re.compile(r"(?<!\S)\S{120,}|[\x00-\x08\ud800-\udfff]")
# Where the tokenizer leaves two things stuck together.
_STUCK = re.compile(r'(?<=[\w,.])(?:[()"[]|-$)|(?<=[()"[])\w|(?<!-)--|(?<=--)[^-]|(?<=\w)[!?](?=--)')
_STRAIGHT = str.maketrans("’‘“”", "''\"\"")
# What hasty typing leaves of a contraction, with the tokenizer's norm for it: "dont", "im".
_CONTRACTED = {("nt", "not"): "n't", ("m", "am"): "'m", ("ve", "have"): "'ve", ("re", "are"): "'re"}
_STOPS = frozenset(".!?…。")
_OPENS = frozenset(':;["*•>#|—–') | {"--"}
_OPENING_WORDS = 7
_WRAPPED_LINE = 55
_LONGEST_SENTENCE = 150


@dataclass(slots=True, eq=False)
class Word:
    text: str
    lower: str
    start: int
    end: int
    space: bool
    """Whether a space follows."""
    norm: str = ""
    opens: bool = False
    """Whether any word would be capitalised here."""
    quoted: bool = False
    tag: str = ""
    label: str = ""
    entity: int = -1
    """The same number for all the words of one of the model's entities."""
    capital: bool = field(init=False)

    def __post_init__(self) -> None:
        text = self.text
        self.capital = text[0].isupper() or (not text.islower() and text[:2].isalpha() and text != text.lower())


@dataclass(slots=True, eq=False)
class Sentence:
    words: list[Word] = field(default_factory=list)
    foreign: bool = False


def read(texts: Sequence[str]) -> list[list[Sentence]]:
    """The sentences of each text, with the model's tags for opening words and its labels for names."""
    split = [_split(text) for text in texts]
    english = [[sentence for sentence in text if not sentence.foreign] for text in split]
    for sentence in (sentence for text in english for sentence in text):
        _label_addressed(sentence.words)
    openings = [_openings(text) for text in english]
    for shown, tags in zip(openings, model.tag(openings), strict=True):
        for word, tag in zip(shown, tags, strict=True):
            word.tag = tag
    named = [[word for sentence in text if _may_name(sentence) for word in sentence.words] for text in english]
    for shown, entities in zip(named, model.recognise(named), strict=True):
        for word in shown:
            word.label = ""
        for start, end, label in entities:
            for word in shown[start:end]:
                word.label, word.entity = label, start
    return split


def _label_addressed(found: list[Word]) -> None:
    """Most names in chat only address somebody, as in "Thanks, Ana!", and that takes no model to see."""
    for i, word in enumerate(found):
        if not (i and word.capital and word.text.istitle()) or lexicon.is_place(word.lower):
            continue
        before, earlier = found[i - 1], found[max(0, i - 2)]
        # After a name or "my bank", a comma may bring in anything.
        aside = before.text == "," and (earlier.opens or not earlier.capital) and earlier.lower not in words.KINDS
        called = aside or before.lower in words.GREETINGS
        ends = i + 1 == len(found) or found[i + 1].text[0] in ".,!?-"
        familiar = called and ends and (lexicon.is_given_name(word.lower) or name_variants.nicknames_of(word.lower))
        if familiar and word.lower not in words.CALENDAR:
            word.label = "PERSON"


def _openings(sentences: list[Sentence]) -> list[Word]:
    """The first words of each sentence or quotation that opens with what might be a name."""
    shown: dict[Word, None] = {}
    for sentence in sentences:
        found = sentence.words
        for i, word in enumerate(found):
            if not (word.opens and word.capital) or word.lower in words.FUNCTION or word.lower in words.CHATTER:
                continue
            continues = i + 1 < len(found) and found[i + 1].capital
            if continues or not lexicon.is_common(word.lower) or _is_listed(word.lower):
                shown.update(dict.fromkeys([*found[i : i + _OPENING_WORDS], found[-1]]))
    return list(shown)


def _is_listed(word: str) -> bool:
    return word in words.BRANDS or lexicon.is_given_name(word)


def _may_name(sentence: Sentence) -> bool:
    return any(
        word.capital and word.text != "I" and not word.label and (not word.opens or word.tag.startswith("NNP"))
        for word in sentence.words
    )


def _split(text: str) -> list[Sentence]:
    text = _UNREADABLE.sub(lambda match: " " * len(match[0]), text).translate(_STRAIGHT)
    sentences = [Sentence()]
    quoted = False
    line_start = 0
    previous: Word | None = None
    for word in _words(text):
        current = sentences[-1].words
        gap = text[previous.end : word.start] if previous else ""
        if previous and "\n" in gap:
            paragraph = gap.count("\n") > 1
            if paragraph or _ends_line(previous, word, previous.end - line_start):
                sentences.append(Sentence())
            quoted, line_start = quoted and not paragraph, word.start
        if current is sentences[-1].words and current and _ends_sentence(current, word, quoted):
            sentences.append(Sentence())
        current = sentences[-1].words
        if word.text == '"':
            quoted = not quoted
        word.quoted = quoted
        word.opens = not current or _opens_after(current[-1])
        current.append(word)
        previous = word
    for sentence in sentences:
        sentence.foreign = _is_foreign(sentence.words)
    return [sentence for sentence in sentences if sentence.words]


def _opens_after(word: Word) -> bool:
    if word.text == '"':
        return word.quoted
    if word.text[0].isalnum():
        return False
    if word.text == "'":
        return not word.space
    return word.opens or word.text in _OPENS or word.text[-1] > "\u2100" or (word.text == "-" and word.space)


def _ends_line(last: Word, word: Word, length: int) -> bool:
    """Whether a line break is the writer's own, rather than the wrapping of a paragraph."""
    if word.text in ("-", "*", "•", "#", "|"):
        return True
    return length < _WRAPPED_LINE and last.lower not in words.MINOR and last.text != ","


def _ends_sentence(sentence: list[Word], word: Word, quoted: bool) -> bool:
    last = sentence[-1]
    if len(sentence) >= _LONGEST_SENTENCE:
        return True
    if word.text[0] in _STOPS or word.text in (")", ",") or (word.text == '"' and quoted):
        return False
    if last.text in ('"', ")") and not last.quoted and len(sentence) > 1:
        return sentence[-2].text[0] in _STOPS and word.capital
    if _STOPS.issuperset(last.text):
        return True
    abbreviation = last.text[-1] == "." and last.lower[:-1] not in name_variants.TITLES
    return abbreviation and word.text.istitle() and word.lower in words.FUNCTION


def _words(text: str) -> Iterator[Word]:
    whole = {match.start(): match.end() for match in _WHOLE.finditer(text)}
    done = 0
    for start, end, norm in model.tokenise(text):
        if end <= done:
            continue
        if start < done or whole.get(start, end) != end:
            start, norm = max(start, done), ""
            end = whole.get(start, end)
        done = end
        while cut := _STUCK.search(text, start + 1, end):
            yield _word(text, start, cut.start(), "")
            start, norm = cut.start(), ""
        if text[start:end].lower() == "m" and text[max(0, start - 1) : start] in ("i", "I"):
            norm = "am"
        word = _word(text, start, end, norm)
        # Scraped text often has "Baden- Württemberg".
        if word.text == "-" and start and text[start - 1].isalpha():
            word.space = False
        yield word


def _word(text: str, start: int, end: int, norm: str) -> Word:
    written = text[start:end]
    lower = _CONTRACTED.get((written.lower(), norm)) or written.lower()
    return Word(written, lower, start, end, text[end : end + 1].isspace(), norm)


def _is_foreign(sentence: list[Word]) -> bool:
    plain = [word.lower for word in sentence if word.text.isalpha() and not word.capital]
    plain = [word for word in plain if lexicon.is_english(word) or not lexicon.is_given_name(word)]
    if len(plain) < 2:
        return any(word[0] > "\u036f" for word in plain)
    english = sum(
        word.isascii() and (word in words.SLANG or (lexicon.is_english if len(word) > 3 else lexicon.is_common)(word))
        for word in plain
        if word not in name_variants.PARTICLES and word not in ("und", "et", "des")
    )
    return english * 2 < len(plain) and len(plain) - english > 1 + (english > 0)
