"""The facts that nouns state: "Jane is John's wife", "Acme CEO Tom Weir", "Porto is a city in Portugal"."""

from collections.abc import Iterator
from typing import NamedTuple

from graphmem.extraction import lexicon, wordings, words
from graphmem.extraction.clauses import Clauses, Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.relations import is_employer, places
from graphmem.extraction.tree import Node, is_job, written

# "A great cook" need not cook for a living.
_PRAISE = words.table("good great best decent keen avid amateur natural excellent amazing fantastic real true")
_NOT_IN_ROLE = _PRAISE.union(
    wordings.FORMER,
    words.table(
        "new current first second third bad famous only direct proud young talented experienced brilliant big own"
    ),
)
_ALSO_OF = {"friend": ("with",), "manager": ("for",), "lead": ("for",)}


class Description(NamedTuple):
    """A noun, said of somebody."""

    bearer: Mention
    noun: Node
    period: Period
    verb: Node | None = None


def from_nouns(clauses: Clauses, findings: Findings) -> None:
    for noun in clauses.tree:
        job, kind = is_job(noun), words.KINDS.get(noun.lower)
        listed = wordings.NOUNS.get(noun.lemma.removeprefix("ex-"), ())
        if not (job or listed or kind) or noun.lower == "parts":
            continue
        for description in _descriptions(clauses, noun):
            owners = _owners(clauses, noun, ("of", "to", *_ALSO_OF.get(noun.lemma, ())))
            if noun.lemma == "friend" and description.verb and not owners:
                owners = clauses.all(description.verb.objects("with"))
            if not owners and clauses.speaker and _is_the_speakers(noun):
                owners = [clauses.speaker]
            if len(owners) > 1 and listed and listed[0].relation in ("PART_OF", "SPOUSE_OF"):
                # A thing has one whole, so the "and" is inside its name or joins something else.
                continue
            stated = [
                findings.state(wording, description.bearer, owner, description.period)
                for wording in listed
                for owner in owners
                if not (job and noun.lemma != "owner") or _is_person(owner, noun)
            ]
            if listed and not owners and noun.tag == "NNS" and description.verb:
                pair = clauses.subjects(description.verb)
                if len(pair) == 2 and listed[0].relation == "KNOWS" and description.bearer is pair[0]:
                    findings.state(listed[0], pair[0], pair[1], description.period)
            if job and not any(stated):
                _job(clauses, description, findings)
            elif kind in ("LOCATION", "ORG") and (description.verb or (noun.dep == "appos" and noun.has(("a", "an")))):
                _site(clauses, description, kind, findings)


def _is_the_speakers(noun: Node) -> bool:
    """Somebody who is "an old friend", and nobody else's, is the speaker's. "A good neighbour" is only praise."""
    if noun.lemma not in wordings.ACQUAINTANCES or noun.word.quoted or (noun.has(_PRAISE) and noun.lemma != "friend"):
        return False
    return noun.has(("a", "an")) and not noun.objects("of", "to", "with", "for")


def _is_person(owner: Mention, job: Node) -> bool:
    """Whether "X's manager" manages X, rather than working there."""
    unknown = not owner.evidence and (" " in owner.words or job.has(("direct", "line", "new")))
    return "PERSON" in (owner.type, *owner.options) or (bool(job.kids("poss")) and (unknown or owner.may_be_person))


def _descriptions(clauses: Clauses, noun: Node) -> Iterator[Description]:
    before = [node.lower for node in clauses.tree[max(0, noun.i - 2) : noun.i]]
    modifiers = {child.lower for child in noun.children} | {word for word in before if word == "ex"}
    if not wordings.UNREAL.isdisjoint(modifiers) or "no" in modifiers:
        return
    former = not wordings.FORMER.isdisjoint(modifiers) or noun.lower.startswith("ex-")
    former = former and not (noun.lemma in ("friend", "buddy") and "old" in modifiers)
    for bearers, verb in _bearers(clauses, noun):
        if verb:
            period = clauses.period(verb, wordings.LINKING[verb.lemma])
        else:
            period = None if clauses.is_hedged(noun) else Period()
        if not verb and is_job(noun):
            bearers = [bearer for bearer in bearers if bearer.may_be_person]
        if period:
            period = Period(None, period.valid_until, True) if former else period
            yield from (Description(bearer, noun, period, verb) for bearer in bearers)


def _bearers(clauses: Clauses, noun: Node) -> Iterator[tuple[list[Mention], Node | None]]:
    """Who the noun is said of, with the verb that says so if there is one."""
    first = noun
    for above in noun.ancestors():
        if first.dep != "conj" or above.tag.startswith("VB") or (above.named and not is_job(above)):
            break
        first = above
    if first.lower == "parent" and first.dep == "compound" and first.head:
        first = first.head
    if first.dep == "pobj" and first.head and first.head.head and first.head.head.lower == "one":
        first = first.head.head
    head = first.head
    following = clauses.tree[noun.i + 1 : noun.i + 2]
    if following and following[0].named and following[0].dep != "poss" and noun.tag != "VBZ":
        yield clauses.all(following[0].listed() if noun.tag == "NNS" else following), None
    elif named := [child for child in noun.kids("appos") if child.named]:
        yield clauses.all(named[0].listed()), None
    if head is None:
        return
    if first.dep == "appos" and (head.named or head.lower in words.RELATIVES) and not first.kids("appos"):
        yield clauses.all([head]), None
    elif first.dep in ("attr", "acomp", "oprd", "dobj") and head.lemma in wordings.LINKING:
        if first.dep != "dobj" or head.lemma in ("become", "remain") or head.kids("auxpass"):
            yield _appointed(clauses, head), head
    elif first.dep == "nsubj" and head.lemma == "be":
        yield clauses.all([each for attr in head.kids("attr") for each in attr.listed()]), head
    elif first.dep == "pobj" and head.lower in ("as", "to"):
        verb = next((node for node in head.ancestors() if node.tag.startswith("VB")), None)
        if verb and verb.lemma in wordings.LINKING and (head.lower == "as" or verb.lemma == "promote"):
            yield _appointed(clauses, verb), verb


def _appointed(clauses: Clauses, verb: Node) -> list[Mention]:
    if verb.lemma in wordings.APPOINTING and not verb.kids("auxpass", "nsubjpass") and verb.dep != "acl":
        return clauses.all(verb.kids("dobj"))
    return clauses.subjects(verb)


def _owners(clauses: Clauses, noun: Node, prepositions: tuple[str, ...]) -> list[Mention]:
    """Whose it is: "John's wife", "the wife of John", "an Acme engineer"."""
    whole = noun.head if noun.lower == "parent" and noun.dep == "compound" and noun.head else noun
    for node in (whole, *whole.kids("conj")):
        if node is not whole and node.kids("poss"):
            break
        if found := clauses.all(node.objects(*prepositions)) or clauses.all(node.kids("poss")):
            return found
    if noun.dep == "conj" and noun.head and not noun.kids("det", "poss"):
        shared = [each for each in noun.head.objects(*prepositions) if each.i > noun.i] or noun.head.kids("poss")
        if shared:
            return clauses.all(shared)
    start = noun.i
    while start and clauses.tree[start - 1].dep in ("compound", "amod") and not clauses.tree[start - 1].named:
        start -= 1
    before = clauses.tree[start - 1] if start else None
    if before and before.named and before.mention and noun.dep != "oprd":
        unit = noun.lemma in ("subsidiary", "division") and not lexicon.is_place(before.mention.words)
        return [before.mention] if unit or before.mention.type == "ORG" else []
    return []


def _job(clauses: Clauses, description: Description, findings: Findings) -> None:
    """A job gives an employer and a title, and a particular office is also held."""
    bearer, noun, period, verb = description
    if not bearer.can_be("PERSON") or noun.dep == "poss":
        return
    title = role = _role(clauses, noun)
    job = role.lower().partition(" of ")[0].rpartition(" ")[2]
    particular = is_office(role) and not noun.has(("a", "an"))
    # Giving up an office is not leaving.
    stays = period.ended and verb is not None and verb.lemma in ("step", "resign")
    joins = verb is not None and verb.lemma == "join" and not noun.objects("of")
    bodies = _bodies(clauses, description, job)
    for body in bodies:
        ruled = job in wordings.ROYALTY or (
            body.type == "LOCATION" and (lexicon.is_place(body.words) or job in words.RULERS)
        )
        employs = not ruled and _employs(body, job, at=joins or _follows_at(clauses, body))
        if particular and (ruled or employs):
            article = [node.lower for node in clauses.tree[noun.i + 1 : noun.i + 3]] == ["of", "the"]
            held = office(role, body, article=article)
            findings.relate(bearer, "HOLDS", held, period)
            title = held.words if ruled else role
        if employs and is_employer(body) and not stays:
            findings.state(wordings.VERBS["work at"][0], bearer, body, period, role)
    # With nobody to work for, "is a nurse" is a title, but "is the leader" and "is my doctor" are not.
    somewhere = any(node.named for node in noun.objects("in"))
    narrowed = [child for child in noun.kids("poss", "prep") if not (somewhere and child.lower == "in")]
    praised = noun.has(_PRAISE)
    plain = noun.dep != "conj" and not (narrowed or praised) and job not in words.VAGUE_JOBS
    titled = any(body.type != "PERSON" for body in bodies) or (verb and (plain or " of " in role))
    if titled and not period.ended and job not in wordings.NOT_TITLES:
        bearer.take("PERSON")
        findings.set(bearer, "title", title, period)


def _bodies(clauses: Clauses, description: Description, job: str) -> list[Mention]:
    """Where the job is."""
    bearer, noun, _, verb = description
    only_at = job in wordings.NOT_EMPLOYED or clauses.all(noun.objects("at"))
    found = _owners(clauses, noun, ("at",) if only_at else ("at", "for", "with", "of"))
    for department in noun.objects("of", "on", "in"):
        inner = clauses.all(department.objects("at", "for"))
        found = inner if inner and job in wordings.OF_A_SUBJECT else found or inner
    if found or not verb:
        return found
    joined = verb.kids("dobj") if verb.lemma in ("join", "leave") else noun.objects("by")
    found = clauses.all(verb.objects("at", "for") or joined)
    if not found and verb.lemma in wordings.APPOINTING:
        found = [*clauses.subjects(verb), *clauses.all(verb.objects("by"))]
    return [body for body in found if body is not bearer]


def _follows_at(clauses: Clauses, body: Mention) -> bool:
    return any(node.mention is body and node.head and node.head.lower == "at" for node in clauses.tree)


def _employs(body: Mention, job: str, *, at: bool) -> bool:
    at = at or job in wordings.CORPORATE
    if body.words.lower() in words.DEPARTMENTS:
        return False
    if not at and (job in wordings.OF_A_SUBJECT or body.is_place):
        return False
    if at and not lexicon.is_place(body.words):
        body.doubt(*wordings.RULED_OUT["work at"])
    if body.type != "ORG" and (("PERSON" in body.options and not at) or not body.can_be("ORG")):
        return False
    if at:
        return True
    # "Director of Planning" names a subject, and "founder of Acme" may have left long ago.
    name = body.words.lower()
    subject = body.evidence < Evidence.KNOWN and name not in words.BRANDS
    subject = subject and all(map(lexicon.is_ordinary, name.split()))
    return not (subject or job in words.OFFICIALS or job in wordings.NOT_EMPLOYED)


def _role(clauses: Clauses, noun: Node) -> str:
    """The job as it is written, with the words that narrow it: "senior engineer", "head of sales"."""
    start = noun.i
    while start and noun.i - start < 4:
        node = clauses.tree[start - 1]
        inside = node.dep in ("compound", "amod", "nmod") or node.lower in words.JOB_PREFIXES or node.lower == "-"
        foreign = node.named and node.mention is not None and node.mention.type not in ("ROLE", "CONCEPT")
        if not inside or foreign or node.lower in _NOT_IN_ROLE or node.word.label in ("NORP", "ORDINAL"):
            break
        start -= 1
    parts = clauses.tree[start : noun.i + 1]
    for field in noun.objects("of")[:1]:
        named = field.mention.words.lower() if field.named and field.mention else field.lower
        if named.rpartition(" ")[2] in words.DEPARTMENTS or (
            not field.named and field.tag == "NN" and not field.kids("det", "poss")
        ):
            parts = clauses.tree[start : field.i + 1]
    role = written(parts).strip(" -")
    return role.removesuffix("s") if noun.job and noun.lower[:-1] in words.JOBS else role


def is_office(role: str) -> bool:
    """Whether one person at a time has this job."""
    lower = role.lower()
    job = lower.rpartition(" ")[2]
    if not wordings.SHARED_OFFICE.isdisjoint(lower.replace("-", " ").split()) or " of " in lower:
        return False
    return job in words.OFFICES or lower in words.OFFICES or lower in wordings.OFFICE_NAMES


def office(role: str, owner: Mention, *, article: bool = False) -> Mention:
    role = wordings.OFFICE_NAMES.get(role.lower(), role)
    role = role.upper() if len(role) < 5 and not lexicon.is_english(role.lower()) else role[0].upper() + role[1:]
    return Mention(f"{role} of {'the ' * article}{owner.words}", type="ROLE", evidence=Evidence.TEXT)


def _site(clauses: Clauses, description: Description, kind: str, findings: Findings) -> None:
    bearer, noun, period, _ = description
    if noun.dep == "nsubj" or not bearer.can_be(kind):
        return
    bearer.take(kind)
    prepositions = ("in", "within", "of") if kind == "LOCATION" else ("in",)
    for place in places(clauses, noun.objects(*prepositions)):
        if place.type == "LOCATION" or (kind == "LOCATION" and not place.evidence):
            findings.state(wordings.Wording("LOCATED_IN", (kind,), wordings.PLACE), bearer, place, period)
