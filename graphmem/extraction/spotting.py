"""Finding which words of a sentence are names.

Capitals decide where names are. The model's entities only advise on which neighbours belong together,
because it drops or cuts many of the names that matter most, such as the titles of works.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem import variants
from graphmem.extraction import lexicon, words
from graphmem.extraction.mentions import Mention, spell
from graphmem.extraction.protocol import KnownName
from graphmem.extraction.sentences import CODE, Sentence, Word

_LONGEST_NAME = 14
_LONGEST_NAME_CHARS = 150
_NUMBER = re.compile(r"\d{1,4}(?:\.\d+)*[A-Za-z]?|[A-Z]\d{1,4}")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_PERIOD = re.compile(r"[QH][1-4]|FY\d+|[IVX]+|.\.?")
_ADDRESS = re.compile(r"@|://|^www\.|[/\\=<>{}_]")
_NOT_NAMES = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL"})
_JOINED_BY_MODEL = frozenset({"ORG", "WORK_OF_ART", "EVENT", "LAW", "FAC"})

Span = tuple[int, int]


@dataclass(frozen=True)
class Clues:
    """What the rest of the passage says about which words are names."""

    known: dict[int, list[KnownName]]
    """The known names that start at each offset, longest first."""
    title: Sequence[str]
    capitalised: frozenset[str]
    """The words that have a capital where no rule of spelling asks for one."""


def spot(sentence: Sentence, clues: Clues) -> list[Mention]:
    """The names in a sentence, in order and as yet without types."""
    found = sentence.words
    shouting = sum(word.text.isupper() and lexicon.is_common(word.lower) for word in found) > len(found) / 2
    spans: list[Span] = []
    i = 0
    while i < len(found):
        run = None if shouting else _run(found, i, clues)
        end = max(_title(found, i, clues), _quotation(found, i), _known(found, i, clues), _listed(found, i))
        if end > i and (run is None or end >= run):
            spans.append((i, end))
        elif run is not None:
            end = run
            parts = (part for part in _parts(found, i, run) if _is_name(found, *part, clues))
            spans.extend(part for part in parts if not sentence.foreign or _is_foreign_name(found, *part))
        i = max(end, i + 1)
    mentions = []
    for start, end in spans:
        span = found[start:end]
        known = [name for name in clues.known.get(span[0].start, ()) if name.end == span[-1].end]
        mentions.append(Mention(spell(span), span, start, known=known))
    return [mention for mention in mentions if len(mention.words) <= _LONGEST_NAME_CHARS]


def _lower(found: list[Word], i: int) -> str:
    return found[i].lower if 0 <= i < len(found) else ""


def _title(found: list[Word], i: int, clues: Clues) -> int:
    title = clues.title
    if not title or found[i].lower != title[0] or found[i].text.islower():
        return 0
    end = i + len(title)
    if len(title) == 1 and i and found[i].opens and title[0] in words.FUNCTION:
        return 0
    return end if [word.lower for word in found[i:end]] == title else 0


def _quotation(found: list[Word], i: int) -> int:
    """The end of a title in quotation marks, which is told from speech by its capitals."""
    if not (i and found[i - 1].text == '"' and found[i].quoted) or found[i].text.islower():
        return 0
    close = next((j for j in range(i, min(len(found), i + _LONGEST_NAME)) if not found[j].quoted), i)
    end = close - (_lower(found, close - 1) in (",", ".", ";"))
    inside = [word for word in found[i:end] if word.text[0].isalpha()]
    capitals = sum(word.capital for word in inside)
    minor = words.FUNCTION | variants.PARTICLES
    if not capitals or any(not word.capital and word.lower not in minor for word in inside):
        return 0
    introduced = i > 1 and found[i - 2].text != "," and _lower(found, i - 2) not in words.SPEECH
    punctuated = not found[close - 1].text[-1].isalnum()
    if punctuated and not introduced and (capitals < 2 or any(word.text == "," for word in found[i:end])):
        return 0
    if capitals * 2 < len(inside) or all(word.lower in words.CHATTER for word in inside):
        return 0
    return 0 if punctuated and _lower(found, close + 1) in words.SPEECH else end


def _known(found: list[Word], i: int, clues: Clues) -> int:
    """The end of a known name, unless its words are here being used as ordinary words."""
    for name in clues.known.get(found[i].start, ()):
        end = next((j + 1 for j in range(i, min(len(found), i + 30)) if found[j].end == name.end), 0)
        span = found[i:end]
        if not span or all(word.lower in words.FUNCTION or not word.text[0].isalpha() for word in span):
            continue
        if len(span) == 1:
            if (span[0].opens or not span[0].capital) and _stands_as_name(found, i, name.type):
                return end
        elif (
            name.type in ("PERSON", "CONCEPT", "EVENT", "LOCATION")
            and not any(word.lower in words.FUNCTION for word in span)
        ) or not all(lexicon.is_ordinary(word.lower) for word in span):
            return end
        elif span[-1].capital or _lower(found, i - 1) in words.NAME_CUES.get(name.type, ()):
            return end
    return 0


def _stands_as_name(found: list[Word], i: int, type: str) -> bool:
    word, before, after = found[i].lower, _lower(found, i - 1), _lower(found, i + 1)
    if word in words.CHATTER or word in words.CALENDAR or type == "ROLE":
        return False
    if not lexicon.is_english(word):
        return True
    if before in words.DETERMINERS or "-" in (before, after):
        return False
    if not lexicon.is_ordinary(word):
        return type in ("PERSON", "ORG", "LOCATION") or word in words.BRANDS
    if type == "PERSON" and not variants.is_given_name(word):
        return False
    if type == "PERSON" and (after in words.SUBJECT_CUES or after == "'s"):
        return before in words.FUNCTION or not before.isalpha()
    cued = before in words.NAME_CUES.get(type, ()) and word not in words.VIRTUES
    if type != "PERSON" and not (word in words.BRANDS or lexicon.is_place(word)):
        cued = cued and before in ("at", "joined") and not lexicon.is_common(word)
    return cued and (not after.isalpha() or (after in words.FUNCTION and after not in words.DETERMINERS))


def _listed(found: list[Word], i: int) -> int:
    """The end of a name that needs no capital: "gate 214", or a well-known name in hasty typing."""
    word, before = found[i].lower, _lower(found, i - 1)
    if word in words.NUMBERED and i + 1 < len(found) and _NUMBER.fullmatch(found[i + 1].text):
        counts = word in ("order", "issue", "book") and not found[i].capital
        return 0 if counts or _YEAR.fullmatch(found[i + 1].text) else i + 2
    if not found[i].text.islower() or word in words.FUNCTION or "-" in (before, _lower(found, i + 1)):
        return 0
    if word in words.BRANDS:
        return (i + 1) * _stands_as_name(found, i, words.BRANDS[word])
    if before in words.NAME_CUES["LOCATION"] and lexicon.is_place(word):
        return i + 1
    cued = before in words.NAME_CUES["PERSON"] or _lower(found, i + 1) in words.SUBJECT_CUES
    return (i + 1) * (cued and not lexicon.is_english(word) and variants.is_given_name(word))


def _is_capital(word: Word) -> bool:
    return word.capital and word.text != "I" and not _ADDRESS.search(word.text)


def _run(found: list[Word], i: int, clues: Clues) -> int | None:
    """The end of the capitalised words that start here, with the small words that join them."""
    word = found[i]
    if not _is_capital(word):
        numbered = _ORDINAL.fullmatch(word.text) or _YEAR.fullmatch(word.text)
        if not (numbered or word.lower in ("al", "el")) or not _leads(found, i):
            return None
    elif word.opens and not _opens_name(found, i, clues):
        return None
    elif word.lower in words.CHATTER and not _together(found, i, i + 1):
        return None
    end = i + 1
    while end < len(found) and end - i < _LONGEST_NAME and (step := _step(found, i, end)):
        end += step
    return end


def _together(found: list[Word], i: int, j: int) -> bool:
    return j < len(found) and found[i].entity == found[j].entity >= 0 and found[i].label not in _NOT_NAMES


def _leads(found: list[Word], i: int) -> bool:
    """Whether a number or particle begins a name, as in "2006 Winter Olympics" or "al-Farabi"."""
    end = i + 1 + (_lower(found, i + 1) == "-")
    if found[i].text.isalpha():
        return end == i + 2 and end < len(found) and found[end].capital
    while end < len(found) and found[end].capital:
        end += 1
    head = words.HEADS.get(found[end - 1].lower)
    return _lower(found, i - 1) == "the" and (head == "EVENT" if found[i].text.isdigit() else bool(head))


def _opens_name(found: list[Word], i: int, clues: Clues) -> bool:
    """Whether a word that had to be capitalised anyway is the start of a name."""
    word, after = found[i], _lower(found, i + 1)
    lower, proper = word.lower, word.tag.startswith("NNP")
    continues = i + 1 < len(found) and _is_capital(found[i + 1])
    if not word.text.istitle() or lower.rstrip(".") in variants.TITLES:
        return lower not in words.CHATTER and (not lexicon.is_common(lower) or continues or lower == "us")
    if lower in words.FUNCTION or lower in words.CHATTER:
        return continues and lower in variants.PARTICLES
    if continues:
        if lower in words.OPENERS:
            return proper and _together(found, i, i + 1) and not variants.is_given_name(after)
        if word.tag == "MD" or lower in ("will", "may"):
            return found[-1].text != "?" and not variants.is_given_name(after)
        if variants.is_given_name(lower) or not lexicon.is_english(lower):
            return True
        if variants.is_given_name(after) and lexicon.is_common(lower):
            return lower in ("little", "big", "old") or lower in words.JOBS or lower in words.LEADS
        verb = word.tag.startswith(("VB", "RB")) or lower.endswith(("ed", "ly"))
        return not verb and (proper or _together(found, i, i + 1) or word.tag in ("NN", "JJ"))
    following = found[i + 1].tag if i + 1 < len(found) else ""
    acts = following in ("VBZ", "VBD", "MD", "POS") or after in words.SUBJECT_CUES or after in ("'s", "and")
    listed = variants.is_given_name(lower) or lower in words.BRANDS or lexicon.is_place(lower)
    if not lexicon.is_ordinary(lower):
        if listed or word.text in clues.capitalised:
            return True
        if lexicon.is_english(lower):
            return proper and (acts or (bool(word.label) and after not in ("!", "?")))
        return (proper or acts) and after != "!" and (after != "," or word.label in ("GPE", "PERSON"))
    if listed or word.text in clues.capitalised or word.start in clues.known:
        verb = after.endswith("ed") or following in ("VBZ", "VBD")
        return (proper and after not in words.DETERMINERS and (acts or after == ",")) or (listed and verb)
    return proper and (lower in words.TAKES_OF or lower in words.JOBS) and after == "of"


def _step(found: list[Word], start: int, i: int) -> int:
    """How many more words belong to the name that runs from `start` up to `i`."""
    word, last = found[i], found[i - 1]
    if CODE.fullmatch(last.text) and not _together(found, i - 1, i):
        return 0
    if _is_capital(word):
        dated = word.lower in words.CALENDAR and (word.label == "DATE" or word.lower in words.WEEKDAYS)
        return not (dated or word.opens or (word.lower in words.CHATTER and not _together(found, i - 1, i)))
    if word.lower in ("team", "department", "division"):
        return (
            last.capital
            and lexicon.is_english(last.lower)
            and last.label != "NORP"
            and last.lower not in words.BRANDS
        )
    if word.text == "I":
        return _together(found, i - 1, i) or last.lower == "war" or _lower(found, i + 1) == "of"
    if _NUMBER.fullmatch(word.text):
        return _takes_number(found, i)
    if word.text == '"' and word.quoted and _lower(found, i + 2) == '"' and i + 3 < len(found):
        return 4 * (found[i + 1].capital and _is_capital(found[i + 3]))
    j = i
    while j < len(found) and j - i < 3 and not _is_capital(found[j]):
        j += 1
    if j == len(found) or not _is_capital(found[j]) or found[j].lower in words.CALENDAR:
        return 0
    return (j - i + 1) * _joins(found, start, i, j)


def _takes_number(found: list[Word], i: int) -> bool:
    last, after = found[i - 1], _lower(found, i + 1)
    if last.lower in words.CALENDAR or after in words.CALENDAR or after in ("%", "am", "pm", ":", "-", "/"):
        return False
    if _YEAR.fullmatch(found[i].text):
        return words.HEADS.get(last.lower) == "EVENT" or _together(found, i - 1, i)
    if _together(found, i - 1, i) or last.lower in words.NUMBERED:
        return True
    counts = after.isalpha() and after not in words.FUNCTION and not after.endswith("ed")
    personal = last.label == "PERSON" and variants.is_given_name(last.lower)
    return not personal and found[i].label in ("", "CARDINAL") and (not counts or found[i + 1].capital)


def _joins(found: list[Word], start: int, i: int, j: int) -> bool:
    """Whether the small words from `i` to `j` are inside a name."""
    last, following = found[i - 1], found[j]
    link = [word.lower for word in found[i:j]]
    together = _together(found, i - 1, j)
    if link == ["-"]:
        return not last.space or together
    if link == ["&"]:
        return together or not variants.is_given_name(following.lower)
    if all(word in variants.PARTICLES or word in ("-", "d'", "des", "do") for word in link):
        return link[0] not in ("-", "do") or together
    if link == [","]:
        return following.lower.rstrip(".") in ("jr", "sr", "inc", "ltd", "llc")
    if link == ["'s"]:
        return (together and last.label != "PERSON") or following.lower in ("day", "republic", "party")
    if link in (["of"], ["of", "the"]):
        if last.lower in words.JOBS:
            return following.lower in words.DEPARTMENTS
        ranked = found[start].lower in words.RANKS
        styled = i - start == 1 and variants.is_given_name(last.lower) and following.label != "ORG"
        regnal = last.text.strip("IVX") == ""
        return last.lower in words.TAKES_OF or ranked or regnal or styled or together
    if link == ["the"] and variants.is_given_name(last.lower) and not last.opens:
        return together or lexicon.is_ordinary(following.lower)
    if link == ["a"] or link == ["the"]:
        return together
    return together and last.label in _JOINED_BY_MODEL and _may_span(found, start, j, link)


def _may_span(found: list[Word], start: int, j: int, link: list[str]) -> bool:
    if link == ["and"]:
        # The model often runs two names of a list together.
        return all(lexicon.is_common(found[k].lower) for k in (j - 2, j)) and (
            found[j - 2].lower not in words.HEADS or any(word.lower == "of" for word in found[start:j])
        )
    return words.MINOR.issuperset(link) and (found[j].label == "WORK_OF_ART" or link[0] in ("for", "on"))


def _parts(found: list[Word], start: int, end: int) -> Iterator[Span]:
    """Split a run where one name only describes the next, as in "Acme CEO Tom Weir"."""
    if end - start > 1 and CODE.fullmatch(found[end - 1].text) and len(found[end - 1].text) > 6:
        start = end - 1
    for i in range(end - 1, start - 1, -1):
        lower, rest = found[i].lower.rstrip("."), found[i + 1 : end]
        if lower not in words.JOBS and lower not in variants.TITLES:
            continue
        named = bool(rest) and rest[0].capital and rest[-1].lower not in words.HEADS
        named = named and (rest[-1].label == "PERSON" or variants.is_given_name(rest[0].lower))
        if lower in words.RANKS or f"{lower}." in words.RANKS:
            if named and i > start and found[i - 1].label in ("NORP", "GPE"):
                start = i
            continue
        if named and lower not in words.JOBS and len(rest) == 1:
            continue
        if named or (not rest and lower in words.JOBS and found[i].label != "PERSON"):
            first = i
            while first > start and _describes_job(found[first - 1]):
                first -= 1
            if first > start and found[first - 1].capital:
                yield start, first
            if named and len(rest) == 1 and first == i == start and lower in variants.TITLES:
                break
            if lower in words.JOBS:
                yield first, i + 1
            start = i + 1
            break
    if end - start > 1 and found[start].label == "NORP" and found[start + 1].label == "PERSON":
        start += 1
    if start < end:
        yield start, end


def _describes_job(word: Word) -> bool:
    if word.lower in words.JOB_PREFIXES or word.lower in words.DEPARTMENTS or word.text == "-":
        return True
    return lexicon.is_common(word.lower) and word.lower not in words.HEADS and word.lower not in words.BRANDS


def _is_name(found: list[Word], start: int, end: int, clues: Clues) -> bool:
    span = found[start:end]
    first, after = span[0], _lower(found, end)
    if all(word.lower in words.CALENDAR or word.text[0].isdigit() for word in span):
        given = len(span) == 1 and variants.is_given_name(first.lower) and first.lower not in words.WEEKDAYS
        return given and (first.label == "PERSON" or after in words.SUBJECT_CUES)
    if first.start in clues.known and any(name.whole for name in clues.known[first.start]):
        return len(span) > 1 or first.lower not in words.FUNCTION or first.text.isupper()
    if all(word.label in ("NORP", "LANGUAGE") for word in span if word.capital):
        # "German" describes, and would join every German thing to every other.
        return not (first.label == "LANGUAGE" or span[-1].lower.endswith(words.PEOPLES_ENDINGS))
    if len(span) > 1:
        return not all(word.lower in words.FUNCTION or _PERIOD.fullmatch(word.text) for word in span)
    if first.lower in words.JOBS:
        return True
    if _PERIOD.fullmatch(first.text) or first.lower.rstrip(".") in variants.TITLES:
        return False
    if after == "-" and not first.space and lexicon.is_common(first.lower):
        return False
    if first.text.isupper():
        return first.text in ("US", "WHO") or not lexicon.is_common(first.lower)
    return first.lower not in words.FUNCTION and (first.label not in _NOT_NAMES or first.lower in words.HEADS)


def _is_foreign_name(found: list[Word], start: int, end: int) -> bool:
    """Other languages capitalise other words, so only the clearest names count."""
    first = found[start]
    listed = (
        variants.is_given_name(first.lower) or lexicon.is_place(first.lower) or first.lower in words.BRANDS
    )
    return listed or (end - start > 1 and not first.opens and not first.text.isascii())
