"""The relations that verbs state: "Ana works at Globex", "Globex is owned by Initech"."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from graphmem.extraction import lexicon, wordings, words
from graphmem.extraction.addresses import is_large
from graphmem.extraction.clauses import Clauses, Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.tree import Node
from graphmem.extraction.wordings import Wording

_LINKS: dict[str, list[str]] = {}
for _phrase in sorted(wordings.VERBS):
    _LINKS.setdefault(_phrase.partition(" ")[0], []).append(_phrase.partition(" ")[2])

# These verbs have so many other senses that their object must be known to be an organisation.
_LOOSE = words.table("run lead head fire lay dismiss sack")


def from_verbs(clauses: Clauses, findings: Findings) -> None:
    for verb in clauses.tree:
        for link in _LINKS.get(verb.lemma, ()) if _is_verb(verb) else ():
            options = wordings.VERBS[f"{verb.lemma} {link}".strip()]
            for subject, target in _arguments(clauses, verb, link):
                target.doubt(*wordings.RULED_OUT.get(f"{verb.lemma} {link}".strip(), ()))
                if options[0].subject in (wordings.ORG, wordings.SITED):
                    subject.doubt("CONCEPT")
                if options[0].reverse and options[0].relation == "WORKS_AT" and len(subject.span) > 1:
                    subject.doubt("LOCATION")
                for wording in options:
                    applies = _applies(clauses, verb, link, wording, subject, target)
                    period = applies and clauses.period(verb, wording.aspect)
                    if period and findings.state(wording, subject, target, period):
                        break
        if verb.lemma in wordings.MUTUAL:
            _between_subjects(clauses, verb, findings)
        if verb.lower in wordings.POSTS and verb.dep == "dobj" and verb.head:
            _from_post(clauses, verb, verb.head, findings)


def _is_verb(node: Node) -> bool:
    return node.tag.startswith("VB") or node.dep in ("ROOT", "acomp", "conj")


def _is_passive(verb: Node) -> bool:
    return bool(verb.kids("auxpass", "nsubjpass", "agent")) or (verb.tag == "VBN" and verb.dep == "acl")


def _arguments(clauses: Clauses, verb: Node, link: str) -> Iterator[tuple[Mention, Mention]]:
    subjects = clauses.subjects(verb)
    if link:
        targets = places(clauses, verb.objects(link)) if link == "in" else clauses.all(verb.objects(link))
        if not targets and verb.head and verb.dep == "relcl" and verb.has(("where",)) and link == "at":
            targets = clauses.all([verb.head])
        if link == "from" and not _is_passive(verb) and verb.lemma in _LOOSE:
            return
    elif _is_passive(verb) and not verb.kids("dobj"):
        subjects, targets = clauses.all(verb.objects("by")), subjects
    else:
        targets = clauses.all([each for first in verb.kids("dobj") for each in first.listed()])
    if verb.lemma in ("marry", "wed"):
        # A priest marries two people, and whatever else the parser joins to a spouse is something else.
        couple = [each.type for each in targets] == ["PERSON"] * 2 and targets[1].at == targets[0].end + 1
        targets = [] if couple else targets[:1]
    yield from ((subject, target) for subject in subjects for target in targets)


def places(clauses: Clauses, nodes: Sequence[Node], hops: int = 2) -> list[Mention]:
    """The places that these nodes name, also as "the province of Almería" or "the Lazio region"."""
    found = []
    for node in nodes:
        if _is_area(node):
            inner = node.objects("of") or [child for child in node.kids("compound") if child.named][-1:]
            found += clauses.all(inner or [node])
        else:
            found += clauses.all([node])
        if hops:
            found += [each for each in places(clauses, node.objects("in", "of"), hops - 1) if each.type == "LOCATION"]
    return list(dict.fromkeys(found))


def _is_area(node: Node) -> bool:
    return words.KINDS.get(node.lower) == "LOCATION" or node.lower in words.AREAS


def is_employer(body: Mention) -> bool:
    """Whether those who join it or hold a post in it work for it, as they do not in a party or a club."""
    return words.ASSEMBLIES.isdisjoint(body.words.lower().split())


def _applies(clauses: Clauses, verb: Node, link: str, wording: Wording, subject: Mention, target: Mention) -> bool:
    """Whether the verb is meant in this sense, where the types alone would not tell."""
    if verb.lemma in _LOOSE and "ORG" not in (target.type, subject.type if wording.reverse else None):
        return False

    if verb.lemma == "be" and link != "in":
        # "Is at Acme" is only where someone is now.
        after_job = any(
            node.lemma in ("work", "leave", "quit", "anymore") or node.no_longer for node in clauses.tree[: verb.i]
        )
        lasting = (
            (after_job and verb.has(("now",)))
            or (verb.lower == "been" and verb.has(("since", "for")))
            or verb.no_longer
            or verb.has(("anymore",))
        )
        return lasting and (target.type == "ORG" or (not target.options - {"ORG"} and not target.evidence))
    if wording.relation == "WORKS_AT" and (
        verb.lemma in ("move", "transfer") or (verb.lemma, link) == ("leave", "for")
    ):
        sure = target.type == "ORG" and target.evidence > Evidence.GUESS
        after_job = any(node.mention and node.mention.type == "ORG" for node in verb.kids("dobj"))
        if after_job and verb.lemma == "leave" and not lexicon.is_place(target.words):
            target.doubt("LOCATION")
        if not (after_job if verb.lemma == "leave" else sure and not verb.kids("dobj")):
            return False
    if verb.lemma in ("marry", "wed") and verb.objects("by"):
        return False
    if verb.lemma == "lay" and not verb.has(("off",)):
        return False
    if verb.lemma in ("lead", "run", "head") and (verb.objects("to", "in", "with") or verb.kids("prt")):
        return False
    if verb.lemma == "leave" and (verb.objects("at") or verb.kids("oprd", "dative") or len(verb.kids("dobj")) > 1):
        return False
    if verb.lemma in ("leave", "join") and verb.has(("early", "late")):
        return False
    if verb.lemma in ("join", "quit") and target.words.lower() in words.PLATFORMS:
        return False
    if verb.lemma == "work" and (verb.has(("out",)) or (verb.tag == "VBG" and verb.has(words.TODAY))):
        return False
    if verb.lemma == "buy" and any(node.tag == "CD" for node in verb.objects("at")):
        return False
    if verb.lemma == "sell" and verb.tag not in ("VBD", "VBN"):
        return False
    if verb.lemma == "know" and (
        verb.tag == "VBD"
        or _is_passive(verb)
        or (verb.has(("had", "as", "for")) and not verb.has(("has", "have", "'ve")))
    ):
        return False
    if link == "with" and verb.lemma == "work" and verb.tag == "VBD":
        return False
    if wording.relation == "WORKS_AT" and wording.aspect == "start" and not is_employer(target):
        return False
    if wording.relation == "WORKS_AT" and not wording.reverse and target.type != "ORG":
        person = target.type == "PERSON" and "PERSON" in target.options and link != "at"
        well_known = lexicon.is_place(target.words) or (target.is_place and link != "at")
        return not (person or well_known or (target.type in ("EVENT", "PRODUCT") and target.evidence > Evidence.MODEL))
    if wording.relation in ("KNOWS", "MANAGES") and wording.object == wordings.PERSON:
        return target.may_be_person and not _is_somewhere(target)
    if verb.lemma == "be":
        if is_large(target.words) and not subject.evidence and not subject.options and subject.type == "ORG":
            subject.type = "LOCATION"
        visiting = subject.type == "ORG" and (verb.objects("for", "on") or verb.has(words.TODAY))
        state = not any(node.named or _is_area(node) for node in verb.objects("in")[:1])
        return not (visiting or state or verb.kids("attr", "acomp")) and subject.type in ("LOCATION", "ORG")
    return True


def _is_somewhere(name: Mention) -> bool:
    return name.is_place or (name.type == "LOCATION" and lexicon.is_place(name.words))


def from_possessives(sentence: Sequence[Node], findings: Findings) -> None:
    """ "Ana's iPad" and "my Volvo" are owned, unless the sentence may be about parting with them."""
    if any(node.lemma in wordings.PARTING or node.lower in wordings.HEDGES for node in sentence):
        return
    for thing in sentence[1:]:
        if thing.named and thing.mention and thing.word.lower in words.BELONGINGS and thing.mention.type == "PRODUCT":
            before = sentence[thing.i - 1]
            owner = sentence[thing.i - 2] if before.lower == "'s" and thing.i > 1 else before
            if before.lower in ("'s", "my", "his", "her") and owner.mention and owner.mention.type == "PERSON":
                findings.relate(owner.mention, "OWNS", thing.mention, Period())


def from_bases(sentence: Sequence[Node], findings: Findings) -> None:
    """ "Berlin-based Acme", "Acme is a Berlin-based startup", and "Globex-owned Acme"."""
    for node in sentence:
        rest = sentence[node.i + 1 : node.i + 7]
        owned = [each.lower for each in rest[:2]] == ["-", "owned"] and rest[2:] and rest[2].mention
        if owned and node.named and node.mention and node.mention.type == "ORG":
            findings.state(wordings.VERBS["own"][0], node.mention, owned, Period())
        if not (node.named and node.mention and [each.lower for each in rest[:2]] == ["-", "based"]):
            continue
        before = [each.lower for each in sentence[max(0, node.i - 2) : node.i]]
        said = before in (["is", "a"], ["is", "an"], [",", "a"], [",", "an"]) and node.i > 2
        nouns = list(takewhile(lambda each: not each.named and each.lower not in words.FUNCTION, rest[2:]))
        firm = sentence[node.i - 3] if said else next(iter(rest[2 + len(nouns) :]), node)
        after = sentence[firm.i + 1 : firm.i + 2]
        if not said and after and words.KINDS.get(after[0].lower) == "ORG":
            # "A Houston-based LNG company" names its trade.
            continue
        described = any(words.KINDS.get(each.lower) == "ORG" for each in nouns) or not (nouns or said)
        if described and firm.named and firm.mention and node.mention.type == "LOCATION":
            findings.state(Wording("LOCATED_IN", wordings.ORG, wordings.PLACE), firm.mention, node.mention, Period())


def _between_subjects(clauses: Clauses, verb: Node, findings: Findings) -> None:
    objects = verb.kids("dobj")
    mutual = any(node.lower in ("other", "another") for node in objects)
    if (objects or verb.lemma == "know" or verb.objects("to", "from", "by")) and not mutual:
        return
    wording, pair = wordings.MUTUAL[verb.lemma], clauses.subjects(verb)
    helpers = {node.lemma for node in verb.kids("auxpass")} | {
        verb.head.lemma if verb.dep == "acomp" and verb.head else ""
    }
    wedding = wording.relation == "SPOUSE_OF" and wording.aspect == "state" and "be" not in helpers
    if len(pair) == 2 and (period := clauses.period(verb, "start" if wedding else wording.aspect)):
        findings.state(wording, pair[0], pair[1], period)


def _from_post(clauses: Clauses, post: Node, verb: Node, findings: Findings) -> None:
    """ "Ana got a job at Globex"."""
    aspect = wordings.TAKING_POST.get(verb.lemma)
    if aspect and not post.has(("no",)) and (period := clauses.period(verb, aspect)):
        for employer in clauses.all(post.objects("at", "with") or verb.objects("at", "with")):
            for subject in clauses.subjects(verb):
                findings.state(wordings.VERBS["work at"][0], subject, employer, period)
