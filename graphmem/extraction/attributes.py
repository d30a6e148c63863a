"""What people say about themselves and each other: where they live, what they eat and what they like."""

from graphmem.extraction import lexicon, wordings, words
from graphmem.extraction.clauses import Clauses, Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Mention
from graphmem.extraction.relations import places
from graphmem.extraction.tree import Node

_LONGEST_LIKING = 5


def from_clauses(clauses: Clauses, findings: Findings) -> None:
    for node in clauses.tree:
        for link in ("in", "to"):
            if aspect := wordings.HOMES.get(f"{node.lemma} {link}"):
                _home(clauses, node, link, aspect, findings)
        if node.lower in wordings.DIETS:
            _diet(clauses, node, findings)
        if node.lemma in wordings.LIKING and node.tag.startswith("VB"):
            _liking(clauses, node, _objects(clauses, node), wordings.LIKING[node.lemma], findings)
        elif node.lemma in wordings.FONDNESS and node.head and node.head.lemma == "be":
            _liking(clauses, node.head, node.objects("of", "on")[:1], True, findings)
        elif node.lower == "stand" and node.has(("ca", "can")) and node.kids("neg"):
            if clauses.is_asserted(node, able=True):
                _set_tastes(clauses, clauses.subjects(node), _objects(clauses, node), False, findings)
        elif node.lower == "allergic" and node.head and node.head.lemma == "be":
            _allergy(clauses, node, node.head, findings)
        elif node.lower in wordings.CONSUMING and node.tag in ("VB", "VBP", "VBZ"):
            _abstinence(clauses, node, findings)
        elif node.lower in wordings.FAVOURITE:
            _favourite(clauses, node if node.dep in ("nsubj", "attr") else node.head, findings)


def _people(mentions: list[Mention]) -> list[Mention]:
    people = [mention for mention in mentions if mention.can_be("PERSON")]
    for person in people:
        person.take("PERSON")
    return people


def _objects(clauses: Clauses, verb: Node) -> list[Node]:
    """The parser takes some rare nouns, such as "gluten", for participles or adjectives."""
    rare = [node for node in clauses.tree[verb.i + 1 : verb.i + 2] if node.head is verb and _is_rare_noun(node)]
    return verb.kids("dobj", "xcomp") or rare


def _is_rare_noun(node: Node) -> bool:
    return node.lower.isalpha() and not lexicon.is_ordinary(node.lower) and node.lower not in words.SLANG


def _abstinence(clauses: Clauses, verb: Node, findings: Findings) -> None:
    """ "I don't eat pork" is a habit, unlike "I won't eat pork" and "I don't drink coffee after six"."""
    once = any(aux.lower in ("did", "will", "wo", "'ll", "could", "should") for aux in verb.kids("aux"))
    things = _objects(clauses, verb)
    narrowed = any(each.has(words.TODAY) or each.has(wordings.DEGREES) for each in (verb, *things)) or any(
        node.lower in ("after", "before", "on", "at", "in", "during", "without", "with")
        for each in (verb, *things)
        for node in each.kids("prep")
    )
    if (verb.kids("neg") or verb.no_longer) and not (once or narrowed) and clauses.is_asserted(verb, able=True):
        _set_tastes(clauses, clauses.subjects(verb), things, False, findings, wordings.CONSUMING[verb.lower])


def _home(clauses: Clauses, verb: Node, link: str, aspect: wordings.Aspect, findings: Findings) -> None:
    objects = verb.objects(link)
    for inner in (*verb.kids("advmod", "prt"), *verb.objects("from", "with"), *verb.kids("prep")):
        objects = objects or inner.objects(link)
    named = places(clauses, objects, hops=0)
    for place in named:
        place.doubt("PERSON")
    homes = [place for place in named if place.can_be("LOCATION")]
    moves_something = any(node.lower not in ("house", "home") for node in verb.kids("dobj"))
    if len(homes) != 1 or moves_something or not (period := clauses.period(verb, aspect)):
        return
    if aspect == "start" and homes[0].words.lower().partition(" ")[0] in words.NUMBERED:
        return
    if aspect == "start" and homes[0].type in ("ORG", "PRODUCT") and "LOCATION" not in homes[0].options:
        return
    subjects = clauses.subjects(verb)
    first = verb.head if verb.head and verb.dep == "conj" and not verb.kids("nsubj") else verb
    if clauses.speaker and first.has(("we",)) and verb.lemma != "base" and not verb.word.quoted:
        subjects = [clauses.speaker]
    if verb.lemma in ("base", "relocate", "move"):
        subjects = [
            each
            for each in subjects
            if each.type == "PERSON"
            or (not each.evidence and "PERSON" in each.options)
            or (each.type == "LOCATION" and each.may_be_person)
        ]
    for person in _people(subjects):
        homes[0].take("LOCATION")
        findings.set(person, "home", homes[0].words, period, denied=clauses.is_denied(verb))


def _diet(clauses: Clauses, diet: Node, findings: Findings) -> None:
    noun = diet.head if diet.head and diet.head.lower == "diet" else diet
    if diet.head and diet.head.lower == "food" and diet.head.head and diet.head.head.has(("only",)):
        noun = diet.head
    verb = noun.head.head if noun.head and noun.dep == "pobj" and noun.head.lower in ("on", "to") else noun.head
    if noun.dep == "conj" or noun.dep in ("amod", "compound", "nsubj") or not verb:
        return
    aspect = wordings.DIETING.get(verb.lemma)
    if aspect and (period := clauses.period(verb, aspect)):
        subjects = [each for each in clauses.subjects(verb) if each.may_be_person]
        over = clauses.is_denied(verb) or verb.dep == "xcomp"
        for person in _people(subjects):
            findings.set(person, "diet", diet.lower, period, denied=over)


def _liking(clauses: Clauses, verb: Node, objects: list[Node], likes: bool, findings: Findings) -> None:
    period = clauses.period(verb, "state")
    if period and not period.ended:
        value = likes
    elif likes and (clauses.is_denied(verb) or (period and verb.dep == "xcomp")):
        value = False
    else:
        return
    _set_tastes(clauses, clauses.subjects(verb), objects, value, findings)


def _allergy(clauses: Clauses, adjective: Node, verb: Node, findings: Findings) -> None:
    period = clauses.period(verb, "state")
    if period and (not period.ended or clauses.is_denied(verb)):
        things = adjective.objects("to")[:1]
        _set_tastes(clauses, clauses.subjects(verb), things, not period.ended, findings, "allergic")


def _favourite(clauses: Clauses, noun: Node | None, findings: Findings) -> None:
    verb = noun.head if noun else None
    if noun and verb and verb.lemma == "be" and clauses.period(verb, "state") == Period():
        things = verb.kids("attr", "acomp") if noun.dep == "nsubj" else verb.kids("nsubj")
        # "My favourite colour is green", but not "my favourite cafe is closed".
        if noun.lower not in ("colour", "color"):
            things = [thing for thing in things if thing.dep != "acomp" or _is_rare_noun(thing)]
        _set_tastes(clauses, clauses.all(noun.kids("poss")), things, True, findings)


def _set_tastes(
    clauses: Clauses, subjects: list[Mention], objects: list[Node], value: bool, findings: Findings, key: str = "likes"
) -> None:
    nodes = objects[:1]
    for node in nodes:
        nodes.extend(child for child in node.kids("conj") if child.tag not in ("VBP", "VBZ", "VBD", "VB"))
    things = [thing for node in nodes if not node.has(("not",)) and (thing := _thing(clauses, node))]
    for person in _people(subjects) if things else ():
        for thing in things:
            for each in thing.split(" and ") if thing.islower() else [thing]:
                findings.set(person, f"{key}:{each}", value, Period())


def _thing(clauses: Clauses, node: Node) -> str | None:
    """The words for what is liked, unless they mean nothing outside the conversation."""
    if node.named and node.mention:
        return None if node.has(("'s",)) else node.mention.words
    noun = (node.tag.startswith(("NN", "VB")) and node.tag != "VBN") or _is_rare_noun(node) or node.dep == "acomp"
    if not noun or node.lower in words.FUNCTION or node.lower in wordings.DIETS or node.kids("nsubj", "relcl"):
        return None
    if node.kids("det", "poss", "ccomp") or node.lower.removesuffix("s") in wordings.NOT_LIKED:
        return None
    unfinished = node.kids("prt") or node.has(wordings.ONWARD) or node.lower == "going"
    if unfinished and node.tag.startswith("VB") and not node.kids("dobj"):
        # Whoever loves "curling up" need not love curling.
        return None
    start = min([node.i, *(child.i for child in node.kids("compound", "amod", "nmod", "aux"))])
    while start > 1 and clauses.tree[start - 1].lower == "-" and not clauses.tree[start - 2].space:
        start -= 2
    end = node.i

    for inner in node.kids("dobj") if node.tag.startswith("VB") else node.objects("of")[:1]:
        if not _thing(clauses, inner) and not inner.has(("the",)):
            return None
        end = inner.i
    parts = clauses.tree[start : end + 1]
    if not 0 < len(parts) <= _LONGEST_LIKING:
        return None
    spelled = ((each.mention.words if each.named and each.mention else each.lower) + " " * each.space for each in parts)
    return "".join(spelled).strip()
