"""The relations that verbs state: "Ana works at Globex", "Globex is owned by Initech"."""

from collections.abc import Iterator, Sequence

from graphmem.extraction import lexicon, wordings, words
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
                for wording in options:
                    period = _applies(verb, link, wording, subject, target) and clauses.period(
                        verb, wording.aspect
                    )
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
        targets = (
            places(clauses, verb.objects(link)) if link in ("in", "out") else clauses.all(verb.objects(link))
        )
        if not targets and verb.head and verb.dep == "relcl" and verb.has(("where",)) and link == "at":
            targets = clauses.all([verb.head])
        if link == "from" and not _is_passive(verb) and verb.lemma in _LOOSE:
            return
    elif _is_passive(verb) and not verb.kids("dobj"):
        subjects, targets = clauses.all(verb.objects("by")), subjects
    else:
        targets = clauses.all([each for first in verb.kids("dobj") for each in first.listed()])
    yield from ((subject, target) for subject in subjects for target in targets)


def places(clauses: Clauses, nodes: Sequence[Node]) -> list[Mention]:
    """The places that these nodes name, also as "the province of Almería" or "the Lazio region"."""
    found = []
    for node in nodes:
        if not node.named and (words.KINDS.get(node.lower) == "LOCATION" or node.lower in words.AREAS):
            inner = node.objects("of") or [child for child in node.kids("compound") if child.named][-1:]
            found += clauses.all(inner or [node])
        else:
            found += clauses.all([node])
    return found


def _applies(verb: Node, link: str, wording: Wording, subject: Mention, target: Mention) -> bool:
    """Whether the verb is meant in this sense, where the types alone would not tell."""
    if verb.lemma in _LOOSE and "ORG" not in (target.type, subject.type if wording.reverse else None):
        return False
    if verb.lemma == "lay" and not verb.has(("off",)):
        return False
    if verb.lemma in ("lead", "run", "head") and (verb.objects("to", "in", "with") or verb.kids("prt")):
        return False
    if verb.lemma == "leave" and (verb.has(("early", "late")) or verb.objects("at") or verb.kids("oprd")):
        return False
    if verb.lemma == "sell" and verb.tag not in ("VBD", "VBN"):
        return False
    if verb.lemma == "know" and (verb.tag == "VBD" or verb.objects("as", "for")):
        return False
    if link == "with" and verb.lemma == "work" and verb.tag == "VBD":
        return False
    if wording.relation == "WORKS_AT" and not wording.reverse and target.type != "ORG":
        person = target.type == "PERSON" and "PERSON" in target.options and link != "at"
        well_known = lexicon.is_place(target.words)
        return not (
            person or well_known or (target.type in ("EVENT", "PRODUCT") and target.evidence > Evidence.MODEL)
        )
    if wording.relation in ("KNOWS", "MANAGES") and wording.object == wordings.PERSON:
        return target.type == "PERSON" or "PERSON" in target.options
    if verb.lemma == "be":
        return not verb.kids("attr", "acomp") and subject.type in ("LOCATION", "ORG")
    return True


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


def from_addresses(sentence: Sequence[Node], findings: Findings) -> None:
    """ "Turin, Italy" and "Turin in Italy" each put one place in another. A list of places does not."""
    runs: list[list[Node]] = []
    for node in sentence:
        if not (node.named and node.mention and node.mention.type == "LOCATION"):
            continue
        gap = [each.lower for each in sentence[runs[-1][-1].i + 1 : node.i]] if runs else []
        if gap in ([","], ["in"], [",", "in"]):
            runs[-1].append(node)
        elif gap[-1:] in (["and"], ["or"], ["&"]) or gap[-2:] == ["and", "the"] or gap == [",", "the"]:
            if len(gap) < 4 and not _is_region(runs[-1][-1], runs[-1][0]):
                runs[-1].clear()
            runs.append([node])
        else:
            runs.append([node])
    for run in runs:
        named = [node.mention for node in run if node.mention]
        for inner, outer in zip(named, named[1:], strict=False):
            if len(named) < 5 and _can_contain(outer, inner):
                findings.relate(inner, "LOCATED_IN", outer, Period())


def _is_region(last: Node, first: Node) -> bool:
    outer, inner = (node.mention.words if node.mention else "" for node in (last, first))
    return (lexicon.is_country(outer) or lexicon.is_state(outer)) and not lexicon.is_place(inner)


def _can_contain(outer: Mention, inner: Mention) -> bool:
    if lexicon.is_country(outer.words):
        return not lexicon.is_country(inner.words)
    if lexicon.is_state(outer.words):
        return not lexicon.is_country(inner.words) and not lexicon.is_state(inner.words)
    return not lexicon.is_place(inner.words)
