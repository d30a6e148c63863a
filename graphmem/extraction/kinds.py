"""Deciding what type of thing each name stands for."""

from collections import Counter
from collections.abc import Sequence

from graphmem import variants
from graphmem.extraction import lexicon, words
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.sentences import CODE, Word
from graphmem.names import unqualified

_DESCRIPTION_WORDS = 12
_ENDS_DESCRIPTION = words.FUNCTION - {"and", "a", "an", "the", "most", "'s"}


def assign(mention: Mention, sentence: Sequence[Word]) -> None:
    """Give a mention the type that its own words, its neighbours and the known names suggest."""
    label = _model_type(mention)
    type, evidence = _by_form(mention, label)
    if evidence < Evidence.TEXT and (described := _by_neighbours(mention, sentence)):
        type, evidence = described, Evidence.TEXT if described == label else Evidence.MODEL
    elif evidence == Evidence.GUESS and mention.at and not variants.is_given_name(mention.span[0].lower):
        type = words.AFTER_PREPOSITION.get((sentence[mention.at - 1].lower, type), type)
    mention.type, mention.evidence = type, evidence
    if evidence > Evidence.GUESS:
        mention.options.add(type)
    if variants.is_given_name(mention.span[0].lower):
        mention.options.add("PERSON")
    if lexicon.is_place(mention.words):
        mention.options.add("LOCATION")
    if evidence == Evidence.MODEL and label:
        mention.options.add(label)
    if mention.words.lower() in words.BRANDS:
        mention.options |= {"ORG", "PRODUCT"}
    _follow_known(mention)


def agree(mentions: Sequence[Mention]) -> None:
    """Give one type to the mentions of one name, and to the parts of a person's name."""
    votes: dict[str, Counter[str]] = {}
    best: dict[tuple[str, str], Evidence] = {}
    parts: set[str] = set()
    for mention in mentions:
        key = mention.words.lower()
        votes.setdefault(key, Counter())[mention.type] += 100**mention.evidence
        best[key, mention.type] = max(mention.evidence, best.get((key, mention.type), Evidence.GUESS))
        if mention.type == "PERSON" and mention.evidence and " " in key and " of " not in key:
            parts.update((key.partition(" ")[0], key.rpartition(" ")[2]))
    for mention in mentions:
        key = mention.words.lower()
        if mention.evidence == Evidence.TEXT:
            continue
        type = votes[key].most_common(1)[0][0]
        if key in parts and best[key, type] < Evidence.KNOWN and not lexicon.is_country(key):
            mention.settle("PERSON", Evidence.MODEL)
        else:
            mention.type, mention.evidence = type, best[key, type]


def described_as(sentence: Sequence[Word], i: int) -> str | None:
    """The type that "is a 1958 Argentine film" gives, if such words start here or after a parenthesis."""
    rest = [word.lower for word in sentence[i : i + 60]]
    if rest[:1] == ['"']:
        del rest[0]
    if rest[:1] == ["("] and ")" in rest:
        del rest[: rest.index(")") + 1]
    if len(rest) < 3 or rest[0] not in ("is", "was", "are", "were") or rest[1] not in ("a", "an", "the"):
        return None
    type = None
    for word in rest[2 : 2 + _DESCRIPTION_WORDS]:
        if word in _ENDS_DESCRIPTION or (
            type and (word in (",", ".", "and") or word.endswith(("ed", "ing")))
        ):
            break
        if word in words.JOBS or word in words.RELATIVES or word in words.CALLINGS:
            type = "PERSON"
        elif word.isalpha():
            type = words.KINDS.get(word)
    return type


def _model_type(mention: Mention) -> str | None:
    labels = Counter(word.label for word in mention.span if word.capital and word.label)
    return words.MODEL_LABELS.get(labels.most_common(1)[0][0]) if labels else None


def _by_form(mention: Mention, label: str | None) -> tuple[str, Evidence]:
    span = mention.span
    lowers = [word.lower for word in span]
    first, several = lowers[0], len(span) > 1
    cut = next((i for i, word in enumerate(lowers) if i and word in ("of", "for", "on")), len(lowers))
    head = next((word for word in reversed(lowers[:cut]) if word.strip("ivx0123456789")), first)
    given = variants.is_given_name(first)
    if head in words.JOBS and not (given and several and head != first):
        return "ROLE", Evidence.MODEL if label == "PERSON" and several else Evidence.TEXT
    if first in words.NUMBERED and several and any(char.isdigit() for char in lowers[1]):
        return words.NUMBERED[first], Evidence.MODEL
    if len(span) == 1 and CODE.fullmatch(mention.words):
        return "PRODUCT" if label == "PRODUCT" else "CONCEPT", Evidence.MODEL
    if several and (lexicon.is_country(mention.words) or lexicon.is_state(mention.words)):
        return "LOCATION", Evidence.TEXT
    if several and head in words.HEADS and not (given and label == "PERSON" and len(span) == 2):
        firm = words.HEADS[head] in ("ORG", label) or label is None
        return words.HEADS[head], Evidence.TEXT if firm and label != "PRODUCT" else Evidence.MODEL
    if several and first.rstrip(".") in variants.TITLES and (label == "PERSON" or first != "general"):
        return "PERSON", Evidence.MODEL if label in ("LOCATION", "PRODUCT") else Evidence.TEXT
    if several and first in words.LEADS:
        return words.LEADS[first], Evidence.MODEL
    if first in words.BRANDS and not (several and label in ("ORG", "PERSON") and lowers[-1].isalpha()):
        return "PRODUCT" if several else words.BRANDS[first], Evidence.MODEL
    if several and lowers[-1][0].isdigit() and label not in ("EVENT", "LOCATION"):
        return "PRODUCT", Evidence.GUESS
    if lexicon.is_place(mention.words) and not (given and label == "PERSON"):
        return "LOCATION", Evidence.MODEL
    if label == "PERSON" and given:
        return "PERSON", Evidence.TEXT if several else Evidence.MODEL
    if given and label != "LOCATION" and not any(lexicon.is_common(word) for word in lowers[1:]):
        return "PERSON", Evidence.MODEL if label is None or several else Evidence.GUESS
    if label:
        # On a name of one word, the model is often wrong.
        return label, Evidence.MODEL if several else Evidence.GUESS
    if head in words.HEADS:
        return words.HEADS[head], Evidence.GUESS
    if all(lexicon.is_english(word) for word in lowers if word.isalpha()):
        return "CONCEPT", Evidence.GUESS
    return "ORG" if mention.words.isupper() else "PERSON" if several else "CONCEPT", Evidence.GUESS


def _by_neighbours(mention: Mention, sentence: Sequence[Word]) -> str | None:
    before = [word.lower for word in sentence[max(0, mention.at - 3) : mention.at]]
    after = [word.lower for word in sentence[mention.end : mention.end + 3]]
    quoted = before[-1:] == ['"'] and '"' in after[:2]
    if (mention.at < 3 or quoted) and (described := described_as(sentence, mention.end)):
        return described
    while before and before[-1] in ('"', "named", "called"):
        before.pop()
    noun = before[-1] if before else ""
    if noun == "of" and len(before) > 1 and before[-2] in words.PLACES_OF:
        return "LOCATION"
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


def _follow_known(mention: Mention) -> None:
    whole = [name.type for name in mention.known if name.whole]
    if whole and (mention.evidence < Evidence.TEXT or mention.type in whole):
        mention.options.update(whole)
        if mention.evidence < Evidence.TEXT:
            mention.settle(mention.type if mention.type in whole else whole[0], Evidence.KNOWN)
    elif mention.known and not whole and mention.evidence < Evidence.TEXT:
        mention.options.add("PERSON")
        if mention.evidence == Evidence.GUESS or mention.span[0].text.islower():
            mention.settle("PERSON", Evidence.MODEL)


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
    about = verb is not None and (
        typed or any(word.lower in title.lower().split() for word in opening[:verb])
    )
    if verb is not None and about and (described := described_as(opening, verb)):
        return described
    lowers = title.lower().split()
    if typed or not lowers:
        return None
    given = (
        variants.is_given_name(lowers[0]) and title.istitle() and not any(map(lexicon.is_common, lowers[1:]))
    )
    return "PERSON" if given else "LOCATION" if lexicon.is_place(title) else words.HEADS.get(lowers[-1])
