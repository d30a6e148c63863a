"""A sentence's dependency tree, in which each name is one node."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from graphmem.extraction import lexicon, model, wordings, words
from graphmem.extraction.mentions import Mention
from graphmem.extraction.sentences import Word

_LEMMAS = frozenset(
    phrase.partition(" ")[0]
    for listed in (
        wordings.VERBS,
        wordings.NOUNS,
        wordings.LINKING,
        wordings.TAKING_POST,
        wordings.HOMES,
        wordings.LIKING,
        wordings.DIETING,
        wordings.PHASES,
        wordings.REPORTING,
        wordings.FONDNESS,
    )
    for phrase in listed
)
_DEEPEST = 12


@dataclass(slots=True, eq=False)
class Node:
    text: str
    """What the parser is shown."""
    lower: str
    lemma: str
    word: Word
    i: int
    space: bool = True
    norm: str = ""
    mention: Mention | None = None
    """What it names or refers to."""
    named: bool = False
    job: bool = False
    tag: str = ""
    dep: str = ""
    after: str = ""
    """The word before it."""
    no_longer: bool = False
    """Whether "no longer" was taken out of its clause, before it."""
    head: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def kids(self, *deps: str) -> list["Node"]:
        return [child for child in self.children if child.dep in deps]

    def has(self, listed: frozenset[str] | tuple[str, ...]) -> bool:
        """Whether one of these words depends on it."""
        return any(child.lower in listed for child in self.children)

    def objects(self, *prepositions: str) -> list["Node"]:
        """The objects of these prepositions, where they depend on it."""
        found = [child for child in self.kids("prep", "agent", "dative", "prt") if child.lower in prepositions]
        found += [inner for child in found for inner in child.kids("prep", "conj") if inner.tag == "IN"]
        found = [child for child in found if child.after != "not"]
        return [each for child in found for first in child.kids("pobj") for each in first.listed()]

    def listed(self) -> list["Node"]:
        """It and whatever is joined to it by "and". A choice with "or" asserts neither."""
        found = [self]
        for node in found:
            found.extend(child for child in node.kids("conj") if not child.tag.startswith("VB") or child.named)
        if any(node.has(("or", "nor", "either", "neither")) for node in found):
            return []
        return [node for node in found if node.after not in ("not", "no")]

    def ancestors(self) -> Iterator["Node"]:
        node = self.head
        for _ in range(_DEEPEST):
            if node is None:
                return
            yield node
            node = node.head


@lru_cache(maxsize=65536)
def lemma(word: str) -> str:
    """The base form of a word that the wordings list, and any other word as it is."""
    if word in wordings.IRREGULAR:
        return wordings.IRREGULAR[word]
    return next((stem for stem in lexicon.stems(word) if stem in _LEMMAS), word)


def nodes(sentence: Sequence[Word], mentions: Sequence[Mention], referents: Mapping[Word, Mention]) -> list[Node]:
    """The sentence with each name as one node, not yet parsed."""
    starts = {mention.at: mention for mention in mentions}
    found: list[Node] = []
    i = 0
    while i < len(sentence):
        word = sentence[i]
        if mention := starts.get(i):
            text = wordings.STAND_INS[mention.type]
            space = mention.span[-1].space
            found.append(Node(text, "", "", word, len(found), space, "", mention.same or mention, named=True))
        else:
            text = "I" if word.lower == "i" else word.lower if word.lower[0] == "'" or word.norm == "not" else word.text
            referent = referents.get(word)
            found.append(Node(text, word.lower, lemma(word.lower), word, len(found), word.space, word.norm, referent))
        i = mention.end if mention else i + 1
    for before, node in pairwise(found):
        if before.lower == "to" and node.text == wordings.STAND_INS["ROLE"]:
            # After "to" the parser would take the usual stand-in for a verb.
            node.text = "CEO"
    for node in found:
        node.job = _stands_as_job(found, node.i)
    return found


def parse(sentences: Sequence[list[Node]]) -> list[list[Node]]:
    """Each sentence's nodes, less its asides, joined into a tree."""
    trees = [part for sentence in sentences for part in _parts(_without_no_longer(_without_asides(sentence)))]
    for tree, rows in zip(trees, model.parse(trees), strict=True):
        for i, (node, (tag, dep, head)) in enumerate(zip(tree, rows, strict=True)):
            node.i, node.tag, node.dep, node.after = i, tag, dep, tree[i - 1].lower if i else ""
            if head != i:
                node.head = tree[head]
                tree[head].children.append(node)
        for node in [node for node in tree if node.no_longer]:
            verbs = (each for each in (node, *node.ancestors()) if each.tag.startswith("VB"))
            next(verbs, node).no_longer = True
    return trees


def _parts(sentence: list[Node]) -> Iterator[list[Node]]:
    """Chat runs its sentences together, and the parser does better with them apart."""
    start = 0
    for i, (joint, subject) in enumerate(pairwise(sentence)):
        if i > start and joint.lower in ("so", "but") and subject.lower == "i":
            yield sentence[start:i]
            start = i + 1
    if start < len(sentence):
        yield sentence[start:]


def _without_no_longer(sentence: list[Node]) -> list[Node]:
    """After "no longer" the parser often takes a verb for a noun, as in "no longer reports to"."""
    kept: list[Node] = []
    for node in sentence:
        if [each.lower for each in kept[-2:]] == ["no", "longer"] and node.lower != "than":
            del kept[-2:]
            node.no_longer = True
        kept.append(node)
    return kept


def _without_asides(sentence: list[Node]) -> list[Node]:
    """Brackets and "lol" derail the parser. One about a person, "(my manager)", becomes an apposition."""
    kept: list[Node] = []
    opened: list[int] = []
    for node in sentence:
        if node.lower in words.FILLERS:
            continue
        kept.append(node)
        if node.lower in ("(", "["):
            opened.append(len(kept) - 1)
        elif node.lower in (")", "]") and opened:
            start = opened.pop()
            inside = kept[start + 1 : -1]
            names = len(inside) == 1 and inside[0].named and start and kept[start - 1].lower in words.RELATIVES
            if names or (len(inside) < 7 and any(is_job(each) or each.lower in words.RELATIVES for each in inside)):
                kept[start].text = node.text = ","
            else:
                del kept[start:]
    return kept


def is_job(node: Node) -> bool:
    if node.named and node.mention:
        return node.mention.type == "ROLE"
    return node.job or node.lower in words.JOBS or node.lower.endswith(words.JOB_ENDINGS)


def _stands_as_job(sentence: Sequence[Node], i: int) -> bool:
    """Whether a noun that no table lists is a job by its place: "is a sommelier at Noma", "works as a luthier"."""
    word, after = sentence[i].lower, [node.lower for node in sentence[i + 1 : i + 2]]
    if word.endswith("s") and word[:-1] in words.JOBS and word[:-1] not in words.OFFICES:
        return after == ["at"] and any(node.lower in ("are", "were", "as") for node in sentence[max(0, i - 3) : i])
    agent = word.endswith(words.AGENT_ENDINGS) and len(word) > 5 and word not in words.VISITORS
    relative = word in words.RELATIVES and word != "partner"
    if relative or not (agent or sentence[i].word.text in ("PM", "EM", "AE", "QA")):
        return False
    before = " ".join(node.lemma for node in sentence[max(0, i - 4) : i])
    if re.search(r"\bwork as an?( \w+)?$", before):
        return not after or not after[0].isalpha() or after[0] in words.FUNCTION
    return after == ["at"] and bool(re.search(r"(?:\bbe|\bas|\bmake|\bbecome|,) an?( \w+)?$", before))


def written(nodes: Sequence[Node]) -> str:
    """These nodes as the text has them."""
    return "".join(
        (node.mention.words if node.named and node.mention else node.word.text) + " " * node.space for node in nodes
    ).strip()
