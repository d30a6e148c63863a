"""Finding which words of a sentence are names."""

import re

from graphmem.domain import name_variants
from graphmem.extraction import lexicon, strays, wordings, words
from graphmem.extraction.mentions import Mention, spell
from graphmem.extraction.runs import (
    LONGEST_NAME,
    NOT_NAMES,
    NUMBER,
    YEAR,
    Clues,
    Span,
    is_said_of,
    lower_at,
    run_end,
    split_run,
)
from graphmem.extraction.sentences import Sentence, Word

_LONGEST_NAME_CHARS = 150
_DIGIT_FIRST = re.compile(r"\d+(?![AP]M|K)(?:[a-z]{2,})?[A-Z][A-Za-z]*")
_PERIOD = re.compile(r"[QH][1-4]|FY\d+|[IVX]+|.\.?")

_GENERIC = (
    words.HEADS.keys() - {"max"},
    words.KINDS,
    words.TAKES_OF,
    words.AREAS,
    words.RELATIVES - {"guy"},
    {"user"},
)


def spot(sentence: Sentence, clues: Clues) -> list[Mention]:
    """The names in a sentence, in order and as yet without types."""
    found = sentence.words
    shouting = sum(word.text.isupper() and lexicon.is_common(word.lower) for word in found) > len(found) / 2
    heading = _is_heading(found)
    spans: list[Span] = []
    i = 0
    while i < len(found):
        if _is_plain(found[i], clues):
            i += 1
            continue
        run = None if shouting else _given_and_surname(found, i) if heading else run_end(found, i, clues)
        end = max(
            _title(found, i, clues),
            _quotation(found, i),
            _known(found, i, clues),
            0 if clues.careful else _listed(found, i),
            _cued(found, i, clues),
            _numbered(found, i),
        )
        if end > i and (run is None or end >= run):
            spans.append((i, end))
        elif run is not None:
            end = run
            parts = (part for part in split_run(found, i, run) if _is_name(found, *part, clues))
            spans.extend(part for part in parts if not sentence.foreign or _is_foreign_name(found, *part))
        i = max(end, i + 1)
    mentions = []
    for start, end in strays.without(found, spans, clues):
        span = found[start:end]
        known = [name for name in clues.known.get(span[0].start, ()) if name.end == span[-1].end]
        spelled = spell(span)
        if (
            len(span) > 1
            and spelled.isupper()
            and all(lexicon.is_english(word.lower) and len(word.text) > 3 for word in span)
        ):
            # A name first met in a heading should not stay in capitals.
            spelled = spelled.title()
        # The full stop of "Acme Corp." is the sentence's, where it is the last thing in it.
        stop = end == len(found) and len(spelled) > 1 and spelled.count(".") == 1
        mentions.append(Mention(spelled.removesuffix(".") if stop else spelled, span, start, known=known))
    return [mention for mention in mentions if len(mention.words) <= _LONGEST_NAME_CHARS]


def _is_plain(word: Word, clues: Clues) -> bool:
    """Whether no name can start here, as is so for most words."""
    return word.text in words.FUNCTION and word.text != "el" and word.start not in clues.known


def _is_heading(found: list[Word]) -> bool:
    """Whether this is a line about somebody in which capitals mean nothing: "Tom Weir Wins Again"."""
    if len(found) < 4 or not found[-1].capital or words.HEADS.get(found[-1].lower) or found[-1].text[-1] == ".":
        return False
    if not all(word.capital or word.lower in words.MINOR or word.text == "'s" for word in found):
        return False
    given = [lexicon.is_given_name(word.lower) for word in found]
    ordinary = [
        word
        for word, name in zip(found, given, strict=True)
        if not name and word.capital and lexicon.is_ordinary(word.lower)
    ]
    return any(given) and len(ordinary) > 1


def _given_and_surname(found: list[Word], i: int) -> int | None:
    if i + 1 == len(found) or not found[i + 1].capital or found[i + 1].lower in words.FUNCTION:
        return None
    if found[i].lower in words.NAME_ADJECTIVES:
        return i + 2 if lexicon.is_given_name(found[i + 1].lower) else None
    named = lexicon.is_given_name(found[i].lower) and not lexicon.is_ordinary(found[i].lower)
    return (
        i + 2 if named and not (found[i + 1].lower.endswith("s") and lexicon.is_ordinary(found[i + 1].lower)) else None
    )


def _title(found: list[Word], i: int, clues: Clues) -> int:
    rest, end = clues.title, i
    if found[i].text.islower() or (i and found[i].lower == rest and rest in words.FUNCTION):
        return 0
    while rest and end < len(found) and rest.startswith(found[end].lower):
        rest, end = rest[len(found[end].lower) :], end + 1
    return 0 if rest else end


def _quotation(found: list[Word], i: int) -> int:
    """The end of a title in quotation marks, which is told from speech by its capitals."""
    if not (i and found[i - 1].text == '"' and found[i].quoted) or found[i].text.islower():
        return 0
    close = next((j for j in range(i, min(len(found), i + LONGEST_NAME)) if not found[j].quoted), i)
    end = close - (lower_at(found, close - 1) in (",", ".", ";"))
    inside = [word for word in found[i:end] if word.text[0].isalpha()]
    capitals = sum(word.capital for word in inside)
    minor = words.FUNCTION | name_variants.PARTICLES
    if not capitals or any(not word.capital and word.lower not in minor for word in inside):
        return 0
    introduced = i > 1 and found[i - 2].text != "," and lower_at(found, i - 2) not in words.SPEECH
    punctuated = not found[close - 1].text[-1].isalnum()
    if punctuated and not introduced and (capitals < 2 or any(word.text == "," for word in found[i:end])):
        return 0
    if found[close - 1].text[-1] in "!?-" and (not introduced or inside[0].lower in words.CHATTER):
        return 0
    if capitals * 2 < len(inside) or all(word.lower in words.CHATTER for word in inside):
        return 0
    return 0 if punctuated and lower_at(found, close + 1) in words.SPEECH else end


def _known(found: list[Word], i: int, clues: Clues) -> int:
    """The end of a known name, unless its words are here being used as ordinary words."""
    for name in clues.known.get(found[i].start, ()):
        end = next((j + 1 for j in range(i, min(len(found), i + 30)) if found[j].end == name.end), 0)
        span = found[i:end]
        if not span or all(word.lower in words.FUNCTION or not word.text[0].isalpha() for word in span):
            continue
        if not span[0].capital and not _may_lack_capital(found, i, end, name.type, clues):
            continue
        if len(span) == 1:
            if (span[0].opens or not span[0].capital) and _stands_as_name(found, i, name.type):
                return end
        elif (
            (
                name.type in ("PERSON", "CONCEPT", "EVENT", "LOCATION")
                and not any(word.lower in words.FUNCTION for word in span)
            )
            or not all(lexicon.is_ordinary(word.lower) for word in span)
            or span[-1].capital
            or lower_at(found, i - 1) in words.NAME_CUES.get(name.type, ())
        ):
            return end
    return 0


def _may_lack_capital(found: list[Word], start: int, end: int, type: str, clues: Clues) -> bool:
    if any(word.capital for word in found[start:end]):
        # The name is the capitalised part of "merry Robin", unless it starts with a particle.
        return not lexicon.is_ordinary(found[start].lower)
    term = type == "CONCEPT" and end - start > 1 and words.HEADS.get(found[end - 1].lower) == "CONCEPT"
    if not clues.careful or term:
        return True
    cued = lower_at(found, start - 1) in words.NAME_CUES.get(type, ())
    return (cued or type == "PRODUCT") and not all(lexicon.is_english(word.lower) for word in found[start:end])


def _stands_as_name(found: list[Word], i: int, type: str) -> bool:
    word, before, after = found[i].lower, lower_at(found, i - 1), lower_at(found, i + 1)
    if word in words.CHATTER or word in words.CALENDAR or type == "ROLE":
        return False
    if not lexicon.is_english(word):
        return True
    described = lower_at(found, i - 2) in ("a", "the") and before in words.NAME_ADJECTIVES
    if described or before in words.DETERMINERS or "-" in (before, after):
        # "the acme invoice", but not "the acme of".
        describes = after.isalpha() and after not in words.FUNCTION and not after.endswith(("ed", "ing"))
        return describes and not described and type == "ORG" and not lexicon.is_ordinary(word)
    if not lexicon.is_ordinary(word):
        return type in ("PERSON", "ORG", "LOCATION") or word in words.BRANDS
    if type == "PERSON" and not lexicon.is_given_name(word):
        return False
    if type == "PERSON" and (after in words.SUBJECT_CUES or after == "'s"):
        return before in words.FUNCTION or not before.isalpha()
    cued = before in words.NAME_CUES.get(type, ()) and word not in words.VIRTUES
    if type != "PERSON" and not (word in words.BRANDS or lexicon.is_place(word)):
        cued = cued and before in ("at", "joined", "quit") and not lexicon.is_common(word)
    return cued and _ends_phrase(after) and after not in words.DETERMINERS


def _ends_phrase(word: str) -> bool:
    return not word.isalpha() or word in words.FUNCTION or word in words.CHATTER or word in ("last", "next")


def _numbered(found: list[Word], i: int) -> int:
    """The end of a name that needs no capital, such as "gate 214"."""
    word = found[i].lower
    if word in words.NUMBERED and i + 1 < len(found) and NUMBER.fullmatch(found[i + 1].text):
        counts = word in ("order", "issue", "book") and not found[i].capital
        return 0 if counts or YEAR.fullmatch(found[i + 1].text) else i + 2
    return 0


def _cued(found: list[Word], i: int, clues: Clues) -> int:
    """The end of a word that only a name could stand in place of: "works at 3M", "i work at zendrix"."""
    word, before = found[i], lower_at(found, i - 1)
    cued = before in words.FIRM_CUES or f"{lower_at(found, i - 2)} {before}" in words.FIRM_CUES
    if _DIGIT_FIRST.fullmatch(word.text):
        return (i + 1) * (cued or len(word.text) > 6)
    if not cued or clues.careful or not (word.text.isalpha() and word.text.islower()) or len(word.text) < 3:
        return 0
    if lexicon.is_place(f"{word.lower} {lower_at(found, i + 1)}"):
        return i + 2
    after = lower_at(found, i + 1)
    # The dictionary has many towns among its rarer nouns.
    town = lower_at(found, i - 2).startswith("liv") and word.lower not in words.ABODES
    strange = not (lexicon.is_ordinary if town else lexicon.is_english)(word.lower)
    return (i + 1) * (_ends_phrase(after) and after != "-" and strange and word.lower not in words.SLANG)


def _listed(found: list[Word], i: int) -> int:
    """The end of a well-known name in hasty typing."""
    word, before = found[i].lower, lower_at(found, i - 1)
    if not found[i].text.islower() or word in words.FUNCTION or "-" in (before, lower_at(found, i + 1)):
        return 0
    if word in words.BRANDS:
        cued = before in words.NAME_CUES[words.BRANDS[word]] or not lexicon.is_english(word)
        return (i + 1) * (cued and _stands_as_name(found, i, words.BRANDS[word]))
    if before in words.NAME_CUES["LOCATION"] and lexicon.is_place(word):
        return i + 1
    if not lexicon.is_given_name(word) or lexicon.is_ordinary(word) or word in words.CALENDAR:
        return 0
    after = lower_at(found, i + 1)
    surname = after.isalpha() and len(after) > 2 and not lexicon.is_english(after) and after not in words.SLANG
    relative = before in ("called", "named") or lower_at(found, i - 1 - (before in ("is", ","))) in words.RELATIVES
    # Many given names are also rare nouns, which need a firmer cue.
    firm = relative or (lower_at(found, i + 1 + surname) in words.SUBJECT_CUES and before not in words.DETERMINERS)
    loose = (before in words.NAME_CUES["PERSON"] or before in ("is", "to")) and not lexicon.is_english(word)
    return (i + 1 + surname) * (firm or loose)


def _is_name(found: list[Word], start: int, end: int, clues: Clues) -> bool:
    span = found[start:end]
    first, after = span[0], lower_at(found, end)
    if all(word.lower in words.CALENDAR or word.text[0].isdigit() for word in span):
        given = len(span) == 1 and lexicon.is_given_name(first.lower) and first.lower not in words.WEEKDAYS
        linked = lower_at(found, start - 1) in ("to", "is", "of") or lower_at(found, start - 2) == "managed"
        cue = lower_at(found, start - 1 - linked)
        cued = cue in words.BEFORE_A_PERSON or cue in words.RELATIVES
        cued = cued or ((first.opens or after == "'s") and is_said_of(found, start))
        return given and not after[:1].isdigit() and (first.label == "PERSON" or cued)
    if first.start in clues.known and any(name.whole for name in clues.known[first.start]):
        return len(span) > 1 or first.lower not in words.FUNCTION or first.text.isupper()
    if _is_label(found, start, end):
        return False
    if all(word.label in ("NORP", "LANGUAGE") for word in span if word.capital):
        # "German" describes, and would join every German thing to every other.
        last = span[-1].lower
        describes = last.endswith(words.PEOPLES_ENDINGS) and lower_at(found, start - 1) not in ("at", "for", "joined")
        return lexicon.is_place(last) or not (describes or not words.PEOPLES.isdisjoint(lexicon.stems(last)))
    if len(span) == 2 and first.lower in ("your", "his", "her", "our") and first.label != "WORK_OF_ART":
        return False
    if len(span) > 2 and all(word.text.isupper() for word in span if word.text.isalpha()):
        return len(span) < 6 and not any(word.lower in words.FUNCTION - {"of", "and"} for word in span)
    if len(span) > 1:
        return not all(word.lower in words.FUNCTION or _PERIOD.fullmatch(word.text) for word in span)
    if first.lower in words.JOBS:
        return True
    if _PERIOD.fullmatch(first.text) or first.lower in words.JARGON or first.lower.rstrip(".") in name_variants.TITLES:
        return False
    if first.lower not in words.NAMES_ALONE and any(first.lower in nouns for nouns in _GENERIC):
        return False
    if first.lower.endswith("ized") or (first.lower.rstrip("-") in words.FUNCTION and not first.text.isupper()):
        return False
    if after == "-" and not first.space and lexicon.is_common(first.lower):
        return False
    if first.text.isupper():
        stressed = lexicon.is_common(first.lower) or (len(first.text) > 5 and lexicon.is_ordinary(first.lower))
        return first.text in ("US", "WHO") or not stressed
    return first.lower not in words.FUNCTION and not (first.label in NOT_NAMES and _is_measure(first.lower))


def _is_label(found: list[Word], start: int, end: int) -> bool:
    """Whether these are everyday words that head a list or a line: "Next Steps:", "Submit Expenses by Monday"."""
    span, after = found[start:end], lower_at(found, end)
    if after == ":" and spell(span).lower() in wordings.FIELDS:
        return True
    if not span[0].opens or span[0].quoted or lexicon.is_given_name(span[0].lower) or lexicon.is_place(spell(span)):
        return False
    if span[0].lower in words.BRANDS or words.HEADS.get(span[-1].lower) in ("ORG", "LOCATION", "PRODUCT"):
        return False
    plain = lexicon.is_english if found[0].lower in ("subject", "re") else lexicon.is_common
    everyday = all(plain(word.lower) or word.lower in words.HEADINGS for word in span)
    unfinished = len(span) > 1 and after in words.MINOR - {"is"} and found[-1].text != "." and len(found) < 9
    return everyday and (after in ("", ":", ".") or unfinished)


def _is_measure(word: str) -> bool:
    """Whether to believe the model when it takes a capitalised word for a date or a number."""
    named = word in words.HEADS or lexicon.is_given_name(word)
    return not named and (lexicon.is_ordinary(word) or not word.isalpha())


def _is_foreign_name(found: list[Word], start: int, end: int) -> bool:
    """Other languages capitalise other words, so only the clearest names count."""
    first = found[start]
    listed = lexicon.is_given_name(first.lower) or lexicon.is_place(first.lower) or first.lower in words.BRANDS
    return listed or (end - start > 1 and not first.opens and not first.text.isascii())
