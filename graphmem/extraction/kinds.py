"""Deciding what type of thing each name stands for."""

import re
from collections import Counter
from collections.abc import Sequence

from graphmem.domain import name_variants
from graphmem.domain.identity import unqualified
from graphmem.extraction import lexicon, words
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.runs import lower_at
from graphmem.extraction.sentences import CODE, Word

_DESCRIPTION_WORDS = 12
_LIFE = re.compile(r"\( (?:born |[^()]*?[a-z][^()]*?(?P<born>\d{4})[^()\d]*[–-][^()]*?[a-z][^()]*?(?P<died>\d{4}))")
# A work may be called anything, and a town after anybody.
_CALLED_ANYTHING = {"PERSON": ("PRODUCT", "LOCATION")}
_PLURAL = (("the", "were"), ("the", "are"))
_ENDS_DESCRIPTION = words.FUNCTION - {"and", "a", "an", "the", "most", "'s"}


def assign(mention: Mention, sentence: Sequence[Word]) -> None:
    """Give a mention the type that its own words, its neighbours and the known names suggest."""
    label = _model_type(mention)
    type, evidence = _by_form(mention, label)
    if type == "ROLE" and _is_called(mention, sentence):
        type, evidence = "PERSON", Evidence.MODEL
    elif type == "PERSON" and (lower_at(sentence, mention.at - 1), lower_at(sentence, mention.end)) in _PLURAL:
        # "The Medici were bankers" speaks of a family, and of none of its members.
        type, evidence = "ORG", Evidence.TEXT
    elif mention.at == 0 and type != "EVENT" and _has_life_dates(sentence, mention.end):
        type, evidence = "PERSON", Evidence.TEXT
    elif mention.at < 2 and (kind := described_as(sentence, mention.end)) in _CALLED_ANYTHING.get(type, ("PRODUCT",)):
        type, evidence, mention.described = str(kind), Evidence.TEXT, True
    elif evidence < Evidence.TEXT and (described := _by_neighbours(mention, sentence)):
        type, evidence = described, Evidence.TEXT if described == label else Evidence.MODEL
        mention.described = described == described_as(sentence, mention.end)
    elif evidence < Evidence.TEXT and (hinted := _by_small_words(mention, sentence, type, evidence)):
        type, evidence = hinted, Evidence.GUESS
        mention.options.add(type)
    mention.type, mention.evidence = type, evidence
    mention.placed = type == "LOCATION" and mention.at > 0 and sentence[mention.at - 1].lower in ("in", "near")
    if evidence > Evidence.GUESS:
        mention.options.add(type)
    if lexicon.is_given_name(mention.span[0].lower):
        mention.options.add("PERSON")
    if lexicon.is_place(mention.words):
        mention.options.add("LOCATION")
    if evidence == Evidence.MODEL and label and mention.words.lower() not in words.BRANDS:
        mention.options.add(label)
    if mention.words.lower() in words.BRANDS:
        mention.options |= {"ORG", "PRODUCT"}
    if {name.type for name in mention.known} == {"PERSON"} and _is_somewhere(mention, sentence, label):
        # A town shares its name with someone, or was taken for someone when it was first met.
        mention.settle("LOCATION")
    else:
        _follow_known(mention)


def agree(mentions: Sequence[Mention]) -> None:
    """Give one type to the mentions of one name, and to the parts of a person's name."""
    votes: dict[str, Counter[str]] = {}
    best: dict[tuple[str, str], Evidence] = {}
    parts: set[str] = set()
    described = {mention.words.lower() for mention in mentions if mention.described and mention.type == "LOCATION"}
    for mention in mentions:
        key = mention.words.lower()
        votes.setdefault(key, Counter())[mention.type] += 100**mention.evidence + 5 * (mention.type in mention.options)
        best[key, mention.type] = max(mention.evidence, best.get((key, mention.type), Evidence.GUESS))
        if mention.type == "PERSON" and mention.evidence and " " in key and not re.search(" (?:of|o') ", key):
            parts.update((key.partition(" ")[0], key.rpartition(" ")[2]))
        elif mention.type == "LOCATION" and words.HEADS.get(key.partition(" ")[2]) == "LOCATION":
            # Sherwood Forest makes a place of Sherwood.
            votes.setdefault(key.partition(" ")[0], Counter())["LOCATION"] += 150
    for mention in mentions:
        key = mention.words.lower()
        if mention.evidence == Evidence.TEXT:
            continue
        type = votes[key].most_common(1)[0][0]
        evidence = best.get((key, type), Evidence.GUESS)
        if key in parts and (mention.placed or key in described):
            # "In Washington" is not George Washington, and nor is a Washington that "is a city".
            mention.settle("LOCATION")
        elif key in parts and evidence < Evidence.KNOWN and not (lexicon.is_country(key) or _is_brand(key)):
            mention.settle("PERSON", Evidence.MODEL)
        else:
            mention.type, mention.evidence = type, evidence


def _is_brand(word: str) -> bool:
    return word in words.BRANDS and not (lexicon.is_given_name(word) or lexicon.is_surname(word))


def described_as(sentence: Sequence[Word], i: int) -> str | None:
    """The type that "is a 1958 Argentine film" gives, if such words start here or after a parenthesis."""
    rest = [word.lower for word in sentence[i : i + 60]]
    if rest[:1] == ['"']:
        del rest[0]
    if rest[:1] == ["("] and ")" in rest:
        del rest[: rest.index(")") + 1]
    if len(rest) < 3 or rest[0] not in ("is", "was", "are", "were") or rest[1] not in ("a", "an", "the"):
        return None
    return _kind(rest[2:])


def _kind(description: list[str]) -> str | None:
    """The type that the noun at the heart of a description gives."""
    heads: list[str | None] = [None]
    for word in description[:_DESCRIPTION_WORDS]:
        if word in _ENDS_DESCRIPTION or (heads[-1] and (word in (",", ".") or word.endswith(("ed", "ing")))):
            break
        if word == "and" and heads[-1]:
            heads.append(None)
        elif word in words.JOBS or word in words.RELATIVES or word in words.CALLINGS:
            heads[-1] = "PERSON"
        elif word.isalpha():
            heads[-1] = words.KINDS.get(word)
    # "A film and television actor" is no film.
    return "PERSON" if "PERSON" in heads else heads[0]


def _has_life_dates(sentence: Sequence[Word], i: int) -> bool:
    """Whether a bracket here gives a birth, or the days of a birth and a death."""
    text = " ".join(word.lower for word in sentence[i : i + 30])
    match = _LIFE.match(text)
    return match is not None and (not match["born"] or int(match["died"]) - int(match["born"]) in range(15, 110))


def _is_called(mention: Mention, sentence: Sequence[Word]) -> bool:
    """Whether a job such as "Dean" is here a given name, as it is with no article and no "of"."""
    before, after = lower_at(sentence, mention.at - 1), lower_at(sentence, mention.end)
    bare = before not in words.DETERMINERS and before not in ("as", "'s", "became") and after not in ("of", "at")
    return bare and mention.words.lower() in words.JOBS_AND_NAMES


def _model_type(mention: Mention) -> str | None:
    labels = Counter(word.label for word in mention.span if word.capital and word.label)
    return words.MODEL_LABELS.get(labels.most_common(1)[0][0]) if labels else None


def _by_form(mention: Mention, label: str | None) -> tuple[str, Evidence]:
    span = mention.span
    lowers = [word.lower for word in span]
    first, several = lowers[0], len(span) > 1
    cut = next((i for i, word in enumerate(lowers) if i and word in ("of", "for", "on")), len(lowers))
    head = next((word for word in reversed(lowers[:cut]) if word.strip("ivx0123456789")), first)
    given = lexicon.is_given_name(first)
    if len(span) == 2 and first in words.JOBS and head in words.DEPARTMENTS:
        return "ROLE", Evidence.TEXT
    if head in words.JOBS and not (given and several and head != first):
        return "ROLE", Evidence.MODEL if label == "PERSON" and several else Evidence.TEXT
    if head in words.ROLES and (not several or (len(span) == 2 and first in name_variants.TITLES)) and not given:
        return "ROLE", Evidence.MODEL
    if several and mention.words.lower() in words.BRANDS:
        return words.BRANDS[mention.words.lower()], Evidence.MODEL
    if first in words.NUMBERED and several and any(char.isdigit() for char in lowers[1]):
        return words.NUMBERED[first], Evidence.MODEL
    if len(span) == 1 and CODE.fullmatch(mention.words):
        return "PRODUCT" if label == "PRODUCT" else "CONCEPT", Evidence.MODEL
    large = lexicon.is_country(mention.words) or lexicon.is_state(mention.words)
    if large and (several or (label == "LOCATION" and not given and lexicon.is_country(first))):
        return "LOCATION", Evidence.TEXT
    hyphenated = lowers[1:2] == ["-"] and span[2:] and span[2].text.islower()
    if lexicon.is_surname(head) and ((given and label == "PERSON" and len(span) == 2) or hyphenated):
        return "PERSON", Evidence.TEXT if label == "PERSON" else Evidence.MODEL
    if lowers[1:2] == ["o'"]:
        return "PERSON", Evidence.MODEL
    if several and head in words.HEADS:
        firm = words.HEADS[head] in ("ORG", label) or (label is None and words.HEADS[head] != "CONCEPT")
        firm = firm and not (given and len(span) == 2 and lexicon.is_surname(head))
        return words.HEADS[head], Evidence.TEXT if firm and label != "PRODUCT" else Evidence.MODEL
    if several and first.rstrip(".") in name_variants.TITLES and (label == "PERSON" or first != "general"):
        return "PERSON", Evidence.MODEL if label in ("LOCATION", "PRODUCT") else Evidence.TEXT
    if "&" in lowers and label != "PRODUCT":
        return "ORG", Evidence.MODEL
    if several and first in words.LEADS:
        return words.LEADS[first], Evidence.MODEL
    device = words.BRANDS.get(first) == "PRODUCT" and first in words.BELONGINGS
    other = label == "ORG" or (label == "PERSON" and not _is_brand(first))
    if first in words.BRANDS and (device or not (several and other and lowers[-1].isalpha())):
        return "PRODUCT" if several else words.BRANDS[first], Evidence.MODEL
    if several and (lowers[-1][0].isdigit() or lowers[-1][1:].isdigit()) and label not in ("EVENT", "LOCATION"):
        return "PRODUCT", Evidence.GUESS
    if several and lowers[-1].endswith("s") and lexicon.is_place(" ".join(lowers[:-1])) and label != "PRODUCT":
        return "ORG", Evidence.GUESS
    if lexicon.is_place(mention.words) and not (given and label == "PERSON"):
        return "LOCATION", Evidence.MODEL
    if not several and first.endswith(words.PLACE_ENDINGS) and not given and not lexicon.is_common(first):
        return "PERSON" if label == "PERSON" and not first.endswith("shire") else "LOCATION", Evidence.GUESS
    if given and lowers[1:2] in (["of"], ["a"], ["the"]) and label in ("ORG", None):
        return "PERSON", Evidence.MODEL
    if label == "PERSON" and given:
        return "PERSON", Evidence.TEXT if several else Evidence.MODEL
    if given and len(span) == 2 and lexicon.is_surname(head) and first not in words.LEADS:
        return "PERSON", Evidence.MODEL
    if given and label != "LOCATION" and not any(lexicon.is_common(word) for word in lowers[1:]):
        return "PERSON", Evidence.MODEL if label is None or several else Evidence.GUESS
    if label in ("PERSON", None) and not given and _is_impersonal(span):
        return "ORG", Evidence.GUESS
    english = all(lexicon.is_english(word) for word in lowers if word.isalpha())
    if english and several and label in ("ORG", "PERSON") and head.endswith(words.ABSTRACT_ENDINGS):
        return "CONCEPT", Evidence.GUESS
    noun = lexicon.is_ordinary(head) or lexicon.is_plural(head)
    if label == "PERSON" and several and noun and not (given or lexicon.is_surname(head)):
        return "ORG", Evidence.GUESS
    if label == "PERSON" and all(map(lexicon.is_ordinary, lowers[:1])) and english:
        return label, Evidence.GUESS
    if given and not several and label == "LOCATION" and not lexicon.is_english(first):
        return "PERSON", Evidence.GUESS
    if label:
        # The model is often wrong on a name of one word, and on one that is new to it.
        strange = label == "ORG" and len(span) == 2 and not any(map(lexicon.is_english, lowers))
        return label, Evidence.MODEL if several and not strange else Evidence.GUESS
    if head in words.HEADS:
        return words.HEADS[head], Evidence.GUESS
    if english:
        return "CONCEPT", Evidence.GUESS
    return "PERSON" if several else "ORG" if mention.words.istitle() else "CONCEPT", Evidence.GUESS


def _is_impersonal(span: Sequence[Word]) -> bool:
    """Acronyms, nationalities and countries are not part of people's names."""
    acronym = any(
        len(word.text) > 2 and word.text.isalpha() and word.text.isupper() and word.text.strip("IVX") for word in span
    ) or any(word.text.isdigit() for word in span)
    national = span[0].label == "NORP" or lexicon.is_country(span[-1].lower)
    return acronym or (len(span) > 1 and national)


def _by_neighbours(mention: Mention, sentence: Sequence[Word]) -> str | None:
    before = [word.lower for word in sentence[max(0, mention.at - 3) : mention.at]]
    after = [word.lower for word in sentence[mention.end : mention.end + 8]]
    quoted = before[-1:] == ['"'] and '"' in after[:2]
    if (mention.at < 3 or quoted) and (described := described_as(sentence, mention.end)):
        return described
    while before and before[-1] in ('"', "named", "called"):
        before.pop()
    noun = before[-1] if before else ""
    if noun == "of" and len(before) > 1 and before[-2] in words.PLACES_OF:
        return "LOCATION"
    if after[:2] in ([",", "a"], [",", "an"]) and (described := _kind(after[2:])):
        return described if mention.at < 2 else None
    owned = after[1] if after[:1] == ["'s"] and after[1:] else ""
    if owned in words.OF_A_COMPANY and not lexicon.is_given_name(mention.span[0].lower):
        return "ORG" if len(mention.span) == 1 and not lexicon.is_place(mention.words) else None
    if after[:1] == ["the"] and after[1:2] and after[1] in words.KINDS:
        return words.KINDS[after[1]]
    if noun in words.KINDS and noun not in words.ALSO_VERBS:
        return words.KINDS[noun]
    if quoted:
        return "PRODUCT"
    if noun in words.RELATIVES or noun in words.CALLINGS or noun in words.JOBS or after[:2] == ["(", "born"]:
        return "PERSON"
    addressed = noun in words.GREETINGS or (noun == "," and before[-2:-1] and before[-2] in words.CHATTER)
    return "PERSON" if addressed or noun == "quoth" else None


def _by_small_words(mention: Mention, sentence: Sequence[Word], type: str, evidence: Evidence) -> str | None:
    """What the articles and prepositions around a name make of a weak type."""
    first = mention.span[0].lower
    earlier, before = ["", "", *(word.lower for word in sentence[: mention.at][-2:])][-2:]
    after, later = [*(word.lower for word in sentence[mention.end : mention.end + 2]), "", ""][:2]
    if not evidence and mention.span[0].opens and after == "to" and lexicon.is_ordinary(later):
        # Minutes say who is to do what: "Sunil to book the venue".
        return "PERSON"
    if not evidence and (cued := words.FIRM_CUES.get(f"{earlier} {before}")) and not _model_type(mention):
        return cued
    dealt = earlier in words.DEALINGS and before in ("of", "at", "from", "with") and after != "'s"
    if not evidence and dealt and not (lexicon.is_given_name(first) or (before == "with" and type == "PERSON")):
        return "ORG"
    if not evidence and before == "with" and earlier in words.WITH_SOMEBODY and not lexicon.is_english(first):
        return "PERSON"
    if not evidence and before in words.USING and not lexicon.is_given_name(first):
        return "PRODUCT"
    after_person = mention.at > 1 and sentence[mention.at - 2].label == "PERSON"
    bracketed = (before, after) == ("(", ")") and type != "PERSON"
    if not evidence and after_person and (before == "from" or bracketed):
        return None if lexicon.is_place(mention.words) or first.endswith(words.PLACE_ENDINGS) else "ORG"
    alone = not after.isalpha() or after in words.FUNCTION or after in ("last", "next", "recently")
    if before in ("a", "an", "my") and type == "ORG" and alone and after != "-":
        return "PRODUCT"
    if len(mention.span) == 1 and after != "'s" and (found := _of_one_word(first, type, earlier, before)):
        return found
    if len(mention.span) == 1 and not evidence and before == "," and after in (".", "!", "?"):
        listed = sentence[max(0, mention.at - 2)].capital and earlier not in words.CHATTER
        return None if listed else "PERSON"
    if lexicon.is_given_name(first) or first.rstrip(".") in name_variants.TITLES:
        acts = mention.end == 1 and after not in ("is", "was", "has", ",", "(")
        return "PERSON" if acts and not evidence else None
    if evidence == Evidence.MODEL and type != "PERSON":
        return None
    if after in words.JOBS and after not in words.RULERS and not evidence:
        return "ORG"
    ruled = before == "of" and (earlier in words.LOCAL_RULERS or earlier in words.DIRECTIONS)
    if ruled or (after == "," and (lexicon.is_country(later) or lexicon.is_state(later))):
        return "LOCATION"
    topic = type == "CONCEPT" and lexicon.is_english(mention.span[-1].lower)
    if before == "in" and topic and earlier not in words.OF_A_COMPANY:
        return None
    if mention.words.isupper() or after == "'s" or (before == "the" and not alone and not after.endswith("ed")):
        return None
    return None if before == "with" and evidence else words.AFTER_PREPOSITION.get((before, type))


def _of_one_word(word: str, type: str, earlier: str, before: str) -> str | None:
    agent = word in words.ROLES or (word.endswith(words.ROLE_ENDINGS) and lexicon.is_english(word))
    if before == "the" and agent and type != "LOCATION" and word not in words.BRANDS:
        return "ROLE"
    # Many towns share a given name, and few things are said to be in a person.
    inside = before == "in" and earlier not in words.TAKES_IN
    ruled = before == "of" and earlier in words.LOCAL_RULERS
    return "LOCATION" if type == "PERSON" and (inside or ruled) else None


def _is_somewhere(mention: Mention, sentence: Sequence[Word], label: str | None) -> bool:
    """Whether a name of one word stands where a person would not."""
    verb, preposition = lower_at(sentence, mention.at - 2), lower_at(sentence, mention.at - 1)
    if len(mention.span) > 1 or lower_at(sentence, mention.end) == "'s":
        return False
    if preposition == "to" and verb in words.GOING:
        # Work and parcels go to people as well.
        mover = next(
            (word for word in reversed(sentence[: mention.at - 2]) if word.lower not in words.BEFORE_GOING), None
        )
        return mover is not None and (mover.lower in words.MOVERS or lexicon.is_given_name(mover.lower))
    if preposition == "in" and verb in words.DWELLING:
        return True
    return label == "LOCATION" and preposition == "in" and verb not in words.TAKES_IN


def _follow_known(mention: Mention) -> None:
    whole = [name.type for name in mention.known if name.whole]
    if whole and (mention.evidence < Evidence.TEXT or mention.type in whole):
        mention.options.update(whole)
        if mention.evidence < Evidence.TEXT:
            mention.settle(mention.type if mention.type in whole else whole[0], Evidence.KNOWN)
    elif mention.known and not whole and mention.evidence < Evidence.TEXT:
        parts = [name.type for name in mention.known]
        if mention.type not in parts and (not mention.options or mention.span[0].text.islower()):
            mention.settle(parts[0], Evidence.MODEL)
        mention.options.update(parts)


def of_title(title: str, opening: Sequence[Word], *, typed: Evidence) -> str | None:
    """The type that a title's qualifier, or the first sentence's "is a ...", gives to its subject."""
    qualifier = title[len(unqualified(title) or title) :].strip(" ()").lower().rpartition(" ")[2]
    if qualifier in words.KINDS:
        return words.KINDS[qualifier]
    if qualifier in words.JOBS or qualifier in words.CALLINGS:
        return "PERSON"
    if typed == Evidence.TEXT:
        return None
    verb = next((i for i, word in enumerate(opening) if word.lower in ("is", "was", "are", "were")), None)
    # The sentence must be about the title: "Budget" is not a person because "Ana is the lead".
    bracket = next((i for i, word in enumerate(opening[:verb]) if word.text == "("), None)
    if bracket and opening[0].lower != "the" and _has_life_dates(opening, bracket):
        return "PERSON"
    about = verb is not None and (typed or any(word.lower in title.lower().split() for word in opening[:verb]))
    if verb is not None and about and (described := described_as(opening, verb)):
        return described
    lowers = title.lower().split()
    if typed or not lowers:
        return None
    given = lexicon.is_given_name(lowers[0]) and title.istitle() and not any(map(lexicon.is_common, lowers[1:]))
    return "PERSON" if given else "LOCATION" if lexicon.is_place(title) else words.HEADS.get(lowers[-1])
