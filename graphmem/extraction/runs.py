"""Where a run of capitalised words starts and ends, and where it holds more than one name.

Capitals decide where names are. The model's entities only advise on which neighbours belong together,
because it drops or cuts many of the names that matter most, such as the titles of works.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem.domain import name_variants
from graphmem.extraction import lexicon, words
from graphmem.extraction.mentions import spell
from graphmem.extraction.protocol import KnownName
from graphmem.extraction.sentences import CODE, Word

LONGEST_NAME = 14
NUMBER = re.compile(r"\d{1,4}(?:\.\d+)*[A-Za-z]?|[A-Z]\d{1,4}")
YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_ADDRESS = re.compile(r"@|://|^www\.|[/\\=<>{}_]")
NOT_NAMES = frozenset({"DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL", "ORDINAL"})
_JOINED_BY_MODEL = frozenset({"ORG", "WORK_OF_ART", "EVENT", "LAW", "FAC"})
Span = tuple[int, int]


@dataclass(frozen=True)
class Clues:
    """What the rest of the passage says about which words are names."""

    known: dict[int, list[KnownName]]
    """The known names that start at each offset, longest first."""
    title: str
    """In lower case, with no qualifier and no spaces."""
    capitalised: frozenset[str]
    """The words that have a capital where no rule of spelling asks for one."""

    @property
    def careful(self) -> bool:
        """Whether the writer capitalises names, so that a word in lower case is hardly one."""
        return len(self.capitalised) > 2


def lower_at(found: Sequence[Word], i: int) -> str:
    return found[i].lower if 0 <= i < len(found) else ""


def _is_capital(word: Word) -> bool:
    return word.capital and word.text not in ("I", "I.") and not _ADDRESS.search(word.text)


def run_end(found: list[Word], i: int, clues: Clues) -> int | None:
    """The end of the capitalised words that start here, with the small words that join them."""
    word = found[i]
    after_verse = word.text.istitle() and word.lower in ("and", "quoth", "within", "but", "then")
    if after_verse or (word.lower in words.OPENERS and _starts_known(found, i + 1, clues)):
        return None
    if word.text.isupper() and word.lower in words.FUNCTION and word.lower not in ("us", "who", "it", "a"):
        return None
    if not _is_capital(word):
        numbered = _ORDINAL.fullmatch(word.text) or YEAR.fullmatch(word.text)
        if not (numbered or word.lower in ("al", "el")) or not _leads(found, i):
            return None
    elif (word.opens and not _opens_name(found, i, clues)) or (
        word.lower in words.CHATTER and not _together(found, i, i + 1)
    ):
        return None
    end = i + 1
    while end < len(found) and end - i < LONGEST_NAME and (step := _step(found, i, end)):
        end += step
    return end


def _starts_known(found: list[Word], i: int, clues: Clues) -> bool:
    return i < len(found) and any(name.type == "PERSON" for name in clues.known.get(found[i].start, ()))


def _together(found: list[Word], i: int, j: int) -> bool:
    return j < len(found) and found[i].entity == found[j].entity >= 0 and found[i].label not in NOT_NAMES


def _leads(found: list[Word], i: int) -> bool:
    """Whether a number or particle begins a name, as in "2006 Winter Olympics" or "al-Farabi"."""
    end = i + 1 + (lower_at(found, i + 1) == "-")
    if found[i].text.isalpha():
        return end == i + 2 and end < len(found) and found[end].capital
    while end < len(found) and found[end].capital:
        end += 1
    head = words.HEADS.get(found[end - 1].lower)
    return lower_at(found, i - 1) == "the" and (head == "EVENT" if found[i].text.isdigit() else bool(head))


def _opens_name(found: list[Word], i: int, clues: Clues) -> bool:
    """Whether a word that had to be capitalised anyway is the start of a name."""
    word, after = found[i], lower_at(found, i + 1)
    lower, proper = word.lower, word.tag.startswith("NNP")
    continues = i + 1 < len(found) and _is_capital(found[i + 1])

    if not (word.text.istitle() or word.text[1:].islower()) or lower.rstrip(".") in name_variants.TITLES:
        return lower not in words.CHATTER and (not lexicon.is_common(lower) or continues or lower == "us")
    if lower in words.FUNCTION or lower in words.CHATTER:
        return continues and lower in name_variants.PARTICLES
    if after in words.CALENDAR or (lower.endswith("in") and after == "'" and lexicon.is_ordinary(f"{lower}g")):
        return False
    if after == "-" and not word.space and _step(found, i, i + 1) == 2:
        return True
    if continues:
        if lower in ("former", "ex", "late") or lower in words.NAME_CUES["PERSON"]:
            return False
        if lower in words.OPENERS:
            return proper and _together(found, i, i + 1) and not lexicon.is_given_name(after)
        if word.tag == "MD" or lower in ("will", "may"):
            asks = i + 2 < len(found) and found[i + 2].tag == "VB" and lexicon.is_given_name(after)
            return found[-1].text != "?" and not asks
        if lexicon.is_given_name(lower) or not lexicon.is_english(lower):
            return proper or not (lexicon.is_given_name(after) and word.tag in ("RB", "JJ", "UH", "IN"))
        if lexicon.is_given_name(after) and lexicon.is_ordinary(lower):
            return lower in words.NAME_ADJECTIVES or lower in words.JOBS or lower in words.LEADS
        verb = word.tag.startswith(("VB", "RB")) or lower.endswith(("ed", "ly"))
        return not verb and (proper or _together(found, i, i + 1) or word.tag in ("NN", "JJ"))
    following = found[i + 1].tag if i + 1 < len(found) else ""
    acts = following in ("VBZ", "VBD", "MD", "POS") or after in words.SUBJECT_CUES or after in ("'s", "and")
    listed = lexicon.is_given_name(lower) or lower in words.BRANDS or lexicon.is_place(lower)
    if is_said_of(found, i) or (after == "(" and lower_at(found, i + 2) in ("formerly", "previously", "aka")):
        return True
    if after in words.PRONOUNS or after in words.DETERMINERS or lower.endswith(("-free", "ing")):
        named = listed or word.text in clues.capitalised
        return named and not lexicon.is_ordinary(lower) and (lower.endswith("ing") or not lexicon.is_english(lower))
    if not lexicon.is_ordinary(lower):
        if listed or word.text in clues.capitalised:
            return True
        if lexicon.is_english(lower):
            judged = after in ("is", "are", "was") and lower_at(found, i + 2) in words.VERDICTS
            judged = judged or (lower.endswith(("tion", "ity", "ness", "ment")) and word.label not in ("GPE", "PERSON"))
            return proper and not judged and (acts or (bool(word.label) and after not in ("!", "?")))
        return (
            (acts or after == "|" or (proper and (bool(word.label) or not after)))
            and after != "!"
            and (after != "," or word.label in ("GPE", "PERSON"))
        )
    if listed or word.text in clues.capitalised or word.start in clues.known:
        verb = after.endswith("ed") or following == "VBD" or (following == "VBZ" and after != "is")
        addressed = after == "," and (word.start in clues.known or word.text in clues.capitalised)
        return (proper and (acts or addressed)) or (listed and verb)
    return proper and (lower in words.TAKES_OF or lower in words.JOBS) and after == "of"


def is_said_of(found: list[Word], i: int) -> bool:
    """Whether what follows an opening word is said only of people or companies: "Grace is my manager"."""
    word = found[i].lower
    rest = [each.lower for each in found[i + 1 : i + 9] if each.lower not in words.ADVERBS] + ["", ""]
    given = lexicon.is_given_name(word)
    if rest[0] in words.COMPANY_CUES or f"{rest[0]} {rest[1]}" in words.COMPANY_CUES:
        plural = lexicon.is_plural(word) and rest[0] in ("hired", "fired", "acquired")
        return given or (not (plural or word.endswith("ing")) and any(each.capital for each in found[i + 1 :]))
    if rest[0] == "is" and rest[1] in ("a", "an") and not words.NAMED_KINDS.isdisjoint(rest[2:5]):
        return True
    if lexicon.is_english(word) and not given:
        return False
    if rest[0] in ("is", "was", "'s", "has", "does") or (given and rest[0] == "," and rest[1] in words.DETERMINERS):
        return any(each in words.JOBS or each in words.RELATIVES or each in words.PERSONAL for each in rest)
    return rest[0] in words.SUBJECT_CUES


def _step(found: list[Word], start: int, i: int) -> int:
    """How many more words belong to the name that runs from `start` up to `i`."""
    word, last = found[i], found[i - 1]
    if CODE.fullmatch(last.text) and not _together(found, i - 1, i):
        return 0
    if _is_capital(word):
        dated = word.lower in words.CALENDAR and (word.label == "DATE" or word.lower in words.WEEKDAYS)
        # A missing full stop leaves the next sentence's first word against the name.
        stray = word.lower in ("the", "he", "she", "it", "in", "to") and not (
            found[i + 1 :][:1] and found[i + 1].capital
        )
        chatter = word.lower in words.CHATTER and not _together(found, i - 1, i)
        return not (dated or word.opens or stray or chatter)
    if word.lower in words.FAMILIES:
        # "The Kennedy family" is not whichever Kennedy has been named.
        return lower_at(found, start - 1) == "the" and last.label != "NORP" and not lexicon.is_place(last.lower)
    if word.lower in ("team", "department", "division"):
        return (
            last.capital and lexicon.is_english(last.lower) and last.label != "NORP" and last.lower not in words.BRANDS
        )
    if word.text == "-" and not last.space and (syllable := lower_at(found, i + 1)).isalpha():
        # The second half of a given name, as in "Ban Ki-moon".
        rare = len(syllable) < 6 and not lexicon.is_ordinary(syllable) and not lexicon.is_common(last.lower)
        if found[i + 1].text.islower() and (rare or (last.label == "PERSON" and _together(found, i - 1, i + 1))):
            return 2
    if word.text == "I." and lexicon.is_given_name(last.lower):
        return 1
    if word.text == "I":
        regnal = found[start].lower in words.RANKS and i > start + 1
        return _together(found, i - 1, i) or regnal or last.lower == "war" or lower_at(found, i + 1) == "of"
    if NUMBER.fullmatch(word.text):
        return _takes_number(found, i)
    if word.text == '"' and word.quoted and lower_at(found, i + 2) == '"' and i + 3 < len(found):
        return 4 * (found[i + 1].capital and _is_capital(found[i + 3]))
    j = i
    while j < len(found) and j - i < 3 and not _is_capital(found[j]):
        j += 1
    if j == len(found) or not _is_capital(found[j]) or found[j].lower in words.CALENDAR:
        return 0
    return (j - i + 1) * _joins(found, start, i, j)


def _takes_number(found: list[Word], i: int) -> bool:
    last, after = found[i - 1], lower_at(found, i + 1)
    if last.lower in words.CALENDAR or after in words.CALENDAR or after in ("%", "am", "pm", ":", "-", "/"):
        return False
    if YEAR.fullmatch(found[i].text):
        return words.HEADS.get(last.lower) == "EVENT" or _together(found, i - 1, i)
    if _together(found, i - 1, i) or last.lower in words.NUMBERED:
        return True
    counts = after.isalpha() and after not in words.FUNCTION and not after.endswith("ed")
    personal = last.label == "PERSON" and lexicon.is_given_name(last.lower)
    return not personal and found[i].label in ("", "CARDINAL") and (not counts or found[i + 1].capital)


def _joins(found: list[Word], start: int, i: int, j: int) -> bool:
    """Whether the small words from `i` to `j` are inside a name."""
    last, following = found[i - 1], found[j]
    link = [word.lower for word in found[i:j]]
    if link in (["o'"], ["o'", "the"]):
        return last.label == "PERSON" or i - start == 1
    together = _together(found, i - 1, j)
    if link == ["-"]:
        return not last.space or together
    if link == ["&"]:
        return together or not lexicon.is_given_name(following.lower)
    if len(link) == 3 and link[0] == link[2] == "-":
        return not last.space and link[1] not in ("to", "and", "based")
    if all(word in name_variants.PARTICLES or word in words.JOINERS for word in link):
        return link[0] not in ("-", "do") or together
    if link == [","]:
        return following.lower.rstrip(".") in ("jr", "sr", "inc", "ltd", "llc")
    if link == ["'s"]:
        named_for = found[start].lower in ("st.", "saint") or last.lower in ("children", "women", "people")
        return (together and last.label != "PERSON") or named_for or following.lower == "day"
    if link in (["of"], ["of", "the"]):
        if last.lower in words.JOBS:
            return following.lower in words.DEPARTMENTS
        ranked = found[start].lower in words.RANKS or found[start].lower in words.NOBLES
        styled = i - start == 1 and lexicon.is_given_name(last.lower) and following.label != "ORG"
        regnal = last.text.strip("IVX") == ""
        # "Samarqand Region of Uzbekistan" is two names, but "People's Republic of China" is one.
        whole = i - start > 1 and (last.lower in words.PLACES_OF or not lexicon.is_english(last.lower))
        whole = whole or (i - start > 1 and last.lower.endswith("s") and len(link) == 2)
        return ranked or regnal or styled or (not whole and (last.lower in words.TAKES_OF or together))
    if link == ["the"] and lexicon.is_given_name(last.lower) and not last.opens:
        return together or lexicon.is_ordinary(following.lower)
    if link == ["a"] and i - start == 1 and lexicon.is_given_name(last.lower):
        # "Thomas a Becket", but not "bought Tom a Tesla".
        gift = lower_at(found, start - 1) in words.GIVING or following.lower in words.BRANDS
        return not gift and following.label != "NORP"
    if link == ["a"] or link == ["the"]:
        return together
    return together and last.label in _JOINED_BY_MODEL and _may_span(found, start, j, link)


def _may_span(found: list[Word], start: int, j: int, link: list[str]) -> bool:
    if link == ["and"] and found[j - 2].lower in words.JOBS and found[j].lower in words.JOBS:
        return False
    if link == ["and"]:
        # The model often runs two names of a list together.
        return all(lexicon.is_common(found[k].lower) for k in (j - 2, j)) and (
            found[j - 2].lower not in words.HEADS or any(word.lower == "of" for word in found[start:j])
        )
    return words.MINOR.issuperset(link) and (found[j].label == "WORK_OF_ART" or link[0] in ("for", "on"))


def split_run(found: list[Word], start: int, end: int) -> Iterator[Span]:
    """Split a run where one name only describes the next, as in "Acme CEO Tom Weir"."""
    if end - start > 1 and CODE.fullmatch(found[end - 1].text) and len(found[end - 1].text) > 6:
        start = end - 1
    for i in range(end - 1, start - 1, -1):
        lower, rest = found[i].lower.rstrip(".").rpartition("-")[2], found[i + 1 : end]
        if lower not in words.JOBS and lower not in name_variants.TITLES:
            continue
        personal = lexicon.is_given_name(lower) or lexicon.is_surname(lower)
        if i > start and personal and lexicon.is_given_name(found[i - 1].lower):
            # James Earl Jones is no earl, nor Faith Cook a cook.
            continue
        named = bool(rest) and rest[0].capital and rest[-1].lower not in words.HEADS
        named = named and (rest[-1].label == "PERSON" or lexicon.is_given_name(rest[0].lower))
        if lower in words.RANKS or f"{lower}." in words.RANKS:
            if rest and i > start and (found[i - 1].label in ("NORP", "GPE") or lexicon.is_place(found[i - 1].lower)):
                start = i
            if lower in ("sir", "dame") and i == start and len(rest) > 1 and rest[1].capital:
                start += 1
            continue
        if named and lower not in words.JOBS and len(rest) == 1:
            continue
        if named or (not rest and lower in words.JOBS and found[i].label != "PERSON"):
            first = i
            while first > start and _describes_job(found[first - 1]):
                first -= 1
            if first > start and found[first - 1].capital:
                yield start, first
            if named and len(rest) == 1 and first == i == start and lower in name_variants.TITLES:
                break
            if lower in words.JOBS:
                yield first, i + 1
            start = i + 1
            break
    if end - start > 1 and found[start].lower in words.MONTHS and lower_at(found, start - 1) in ("in", "last", "since"):
        # "In June Weir resigned" lacks a comma.
        start += found[start + 1].capital and not lexicon.is_english(found[start + 1].lower)
    for i in range(start + 1, min(start + 4, end - 1)):
        personal = lexicon.is_given_name(found[i].lower) and found[end - 1].lower not in words.HEADS
        if (personal or found[i].label == "PERSON") and lexicon.is_country(spell(found[start:i])) and i > start + 1:
            yield start, i
            start = i
            break
    if end - start > 1 and found[start].label == "NORP" and found[start + 1].label == "PERSON":
        start += 1
    if start < end:
        yield start, end


def _describes_job(word: Word) -> bool:
    if word.lower in words.JOB_PREFIXES or word.lower in words.DEPARTMENTS or word.text == "-":
        return True
    return lexicon.is_common(word.lower) and word.lower not in words.HEADS and word.lower not in words.BRANDS
