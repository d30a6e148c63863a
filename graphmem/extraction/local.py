"""The default extractor: rules over a small language model that runs on this machine."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from graphmem.domain import name_variants
from graphmem.domain.identity import normalise, unqualified
from graphmem.extraction import (
    addresses,
    attributes,
    cards,
    descriptions,
    formulas,
    kinds,
    lexicon,
    paraphrases,
    relations,
    sentences,
    spotting,
    stances,
    tree,
    wordings,
    words,
)
from graphmem.extraction.clauses import Clauses
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention, spell
from graphmem.extraction.protocol import Extraction, KnownName, Passage
from graphmem.extraction.references import References
from graphmem.extraction.runs import Clues
from graphmem.extraction.sentences import Sentence

_BATCH = 32
# A sentence is parsed only if it has one of these words, and enough entities for it to say something of.
_OF_ONE = frozenset(
    {
        *wordings.LIKING,
        *wordings.FONDNESS,
        *wordings.FAVOURITE,
        *wordings.DIETS,
        "stand",
        "allergic",
        *wordings.CONSUMING,
    }
)
_OF_TWO = frozenset(
    phrase.partition(" ")[0] for phrase in (*wordings.VERBS, *wordings.NOUNS, *wordings.HOMES, *wordings.POSTS)
) - {"be"}
_APPOSED = ((",", "a"), (",", "an"))


class LocalExtractor:
    """Finds names, relations and attributes in English text, with no LLM.

    It is free to construct. The language model is fetched once, and loaded when the first text is read.
    """

    def extract(self, passages: Sequence[Passage]) -> Iterator[Extraction]:
        """Yield what each passage names and asserts."""
        for start in range(0, len(passages), _BATCH):
            batch = passages[start : start + _BATCH]
            for passage, text in zip(batch, sentences.read([each.text for each in batch]), strict=True):
                yield _extract(passage, text)


def _extract(passage: Passage, text: list[Sentence]) -> Extraction:
    spotted = _spot(passage, text)
    mentions = [mention for found in spotted for mention in found]
    speaker = Mention(passage.speaker, type="PERSON", evidence=Evidence.TEXT) if passage.speaker else None
    topic = _topic(passage.title, text, spotted) if passage.title else None
    given = [mention for mention in (topic, speaker) if mention]
    kinds.agree([*given, *mentions])
    findings = Findings()
    references = References(speaker, topic)
    lines, worth_parsing = [], []
    for sentence, found in zip(text, spotted, strict=True):
        alone, other = None if references.has_others else speaker, references.subject()
        nodes = tree.nodes(sentence.words, found, references.resolve(sentence, found))
        if sentence.foreign or not (nodes := stances.vouched(nodes)):
            continue
        lines.append(nodes)
        nodes = paraphrases.with_subject(nodes, alone, other)
        if other and nodes is not lines[-1]:
            references.carry(other)
        nodes = paraphrases.plain(nodes, speaker)
        if any(node.mention for node in nodes):
            formulas.from_phrases(nodes, findings)
            addresses.from_addresses(nodes, findings)
            relations.from_possessives(nodes, findings)
            relations.from_bases(nodes, findings)
        if _may_state(nodes, speaker):
            worth_parsing.append(nodes)
    cards.from_layout(lines if mentions else (), findings)
    for parsed in tree.parse(worth_parsing) if worth_parsing else ():
        clauses = Clauses(parsed, passage.text, passage.known_at, speaker)
        relations.from_verbs(clauses, findings)
        descriptions.from_nouns(clauses, findings)
        attributes.from_clauses(clauses, findings)
    kinds.agree([*given, *mentions])
    for sentence, found in zip(text, spotted, strict=True):
        _name_offices(sentence, found)
    return findings.extraction([topic, *mentions] if topic else mentions)


def _spot(passage: Passage, text: list[Sentence]) -> list[list[Mention]]:
    known: dict[int, list[KnownName]] = {}
    for name in sorted(passage.known(), key=lambda name: (-name.end, not name.whole, name.type)):
        # An office is read as its job and its owner, whether or not it is known.
        if not (name.type == "ROLE" and " of " in name.name):
            known.setdefault(name.start, []).append(name)
    title = unqualified(passage.title) or passage.title if passage.title else ""
    clues = Clues(
        known,
        "".join(title.lower().replace("’", "'").split()),
        frozenset(word.text for sentence in text for word in sentence.words if word.capital and not word.opens) - {"I"},
    )
    spotted = [spotting.spot(sentence, clues) for sentence in text]
    for sentence, found in zip(text, spotted, strict=True):
        for mention in found:
            kinds.assign(mention, sentence.words)
    return spotted


def _topic(title: str, text: list[Sentence], spotted: list[list[Mention]]) -> Mention:
    """What the title names. Where the text opens with another form of that name, the form is its alias."""
    topic = Mention(title)
    bare = normalise(unqualified(title) or title)
    same = [each for found in spotted for each in found if normalise(each.words) in (bare, bare.removeprefix("the "))]
    opening = spotted[0][0] if spotted and spotted[0] and spotted[0][0].at < 3 else None
    if opening and opening not in same and _is_form_of(opening, bare):
        topic.aliases.append(opening.words)
        same.insert(0, opening)
    if same:
        best = max(same, key=lambda mention: mention.evidence)
        topic.type, topic.evidence, topic.options = best.type, best.evidence, set(best.options)
    surname = bare.rpartition(" ")[2]
    by_surname = any(each.words.lower() == surname != bare for found in spotted for each in found)
    if by_surname and topic.evidence < Evidence.TEXT and lexicon.is_given_name(bare.partition(" ")[0]):
        topic.settle("PERSON", Evidence.MODEL)
    if type := kinds.of_title(title, text[0].words if text else (), typed=topic.evidence):
        topic.settle(type, max(topic.evidence if type == topic.type else Evidence.GUESS, Evidence.MODEL))
    for mention in same:
        mention.same, mention.type, mention.evidence = topic, topic.type, topic.evidence
    return topic


def _is_form_of(opening: Mention, title: str) -> bool:
    mine, its = (set(name.replace(",", " ").split()) for name in (normalise(opening.words), title))
    if opening.type != "PERSON":
        return (its < mine and len(mine - its) < 3 and "of" not in mine - its) or title.startswith(
            f"{normalise(opening.words)},"
        )
    last = title.partition(",")[0].rpartition(" ")[2]
    return len(mine) > 1 and (its <= mine or mine <= its or (last in mine and _shares_given_name(title, mine)))


def _shares_given_name(title: str, others: set[str]) -> bool:
    first = title.partition(" ")[0]
    return not name_variants.nicknames_of(first).isdisjoint(others) or any(word[:2] == first[:2] for word in others)


def _may_state(nodes: list[tree.Node], speaker: Mention | None) -> bool:
    entities = {node.mention for node in nodes if node.mention}
    if speaker and entities and any(node.lower == "we" or node.lower.endswith(("ed", "ft")) for node in nodes[:2]):
        entities.add(speaker)
    if not entities:
        return False
    if speaker and any(node.lemma in wordings.ACQUAINTANCES for node in nodes):
        entities.add(speaker)
    if any(node.lemma in _OF_ONE and _follows_subject(nodes, node) for node in nodes):
        return True
    if any(map(tree.is_job, nodes)) and any(each.can_be("PERSON") for each in entities):
        return True
    if len(entities) < 2:
        return False
    sited = any(
        node.lemma == "be" or (before.lower, node.lower) in _APPOSED for before, node in pairwise(nodes)
    ) and any(
        (node.lower in ("in", "of") and (before.lemma == "be" or words.KINDS.get(before.lower) in ("LOCATION", "ORG")))
        or (node.lower in ("at", "with") and before.lower in ("been", "longer", "n't", "not", "'m"))
        for before, node in pairwise(nodes)
    )
    return sited or any(node.lemma.removeprefix("ex-") in _OF_TWO for node in nodes)


def _follows_subject(nodes: list[tree.Node], node: tree.Node) -> bool:
    """Most of the "like" and "love" in chat is "feels like" and "love it", which need no parse."""
    if node.lemma not in wordings.LIKING:
        return True
    after = nodes[node.i + 1].lower if node.i + 1 < len(nodes) else "."
    if after == "the" and any(each.named for each in nodes[node.i + 2 : node.i + 3]):
        return True
    if after in words.DETERMINERS or after in ("it", "how", "you", "them", "what", ".", "!", ","):
        return False
    near = nodes[max(0, node.i - 5) : node.i]
    return any(each.mention or each.lower in ("and", "but") for each in near) and not any(
        each.lower in ("'d", "would") for each in near[-2:]
    )


def _name_offices(sentence: Sentence, mentions: list[Mention]) -> None:
    """The role in "the Sheriff of Nottingham" is that whole office."""
    for role, owner in pairwise(mentions):
        link = [word.lower for word in sentence.words[role.end : owner.at]]
        if role.type == "ROLE" and link in (["of"], ["of", "the"]):
            role.words = spell(sentence.words[role.at : owner.end])
