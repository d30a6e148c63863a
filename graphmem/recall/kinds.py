"""The kinds of fact that a query asks about, as "hobbies" asks about `does:` and "boss" about REPORTS_TO."""

from graphmem.domain import kin, words
from graphmem.domain.statements import Assertion, AttributeStatement
from graphmem.recall import wording

PET = "pet"
"""The kind of an OWNS that leads to an animal. Any other kind is a relation's type or a key's start, in lower case."""

_FAMILY = "family relative"
_WORK = "job work employ employer career"
_ASKED_BY = {
    "does": "hobby pastime activity sport interest exercise fun leisure habit routine",
    "likes": "like love enjoy favourite favorite prefer preference fan dislike hate taste interest hobby",
    "has": "pet own possession belongings",
    PET: "pet animal dog cat",
    "owns": "own possession belongings car truck vehicle bike drive",
    "works_at": f"{_WORK} company firm workplace",
    "title": f"{_WORK} occupation profession role position",
    "holds": "role position office",
    "reports_to": "boss manager supervisor report",
    "manages": "boss manager supervisor report team",
    "founded": "founder business company",
    "studied_at": "study school college university education degree graduate",
    "member_of": "member club team group band join",
    "home": "live home address reside move city town",
    "located_in": "locate location based headquarters",
    "origin": "origin hometown nationality grew",
    "birthplace": "born hometown",
    "birthday": "born birth",
    "age": "old",
    "phone": "mobile telephone contact",
    "email": "mail contact",
    "spouse_of": f"{_FAMILY} spouse husband wife marry partner",
    "partner_of": "partner boyfriend girlfriend fiance fiancee dating",
    "parent_of": f"{_FAMILY} parent mother mum mom father dad child children kid son daughter",
    "sibling_of": f"{_FAMILY} sibling brother sister",
    "relative_of": f"{_FAMILY} cousin aunt uncle niece nephew grandmother grandfather grandma grandpa",
    "knows": "friend colleague acquaintance",
    "diet": "eat food dietary vegan vegetarian",
    "eats": "eat food diet",
    "drinks": "drink beverage",
    "allergic": "allergy intolerance",
    "condition": "health illness ill sick injury medical diagnosis ailment problem",
    "takes": "medicine medication meds pill tablet drug dose supplement prescription",
    "speaks": "speak language",
    "goal": "goal aim ambition dream aspiration",
}
_BASIC = ("home", "works_at", "spouse_of", "partner_of", "parent_of", PET)
FOR_ADVICE = ("likes", "eats", "drinks")
ASKING = {kind: frozenset(words.terms(asking)) for kind, asking in _ASKED_BY.items()}


def asked_about(terms: set[int], query: str) -> list[str]:
    """The built-in kinds that some terms of a query in lower case ask about."""
    kinds = [kind for kind, asking in ASKING.items() if not terms.isdisjoint(asking)]
    return kinds + ["located_in", "home"] * bool(wording.WHERE_IS.search(query))


def are_all_of(terms: set[int]) -> bool:
    """Whether a query's terms do nothing but ask about kinds."""
    return not terms.difference(*ASKING.values())


def is_asked(relation_type: str, kinds: list[str]) -> bool:
    return relation_type.lower() in kinds or (relation_type == "OWNS" and PET in kinds)


def basic(fact: Assertion | AttributeStatement) -> int | None:
    """How early a fact comes among those that say who someone is. "Maya's mum" tells nothing."""
    is_named = not any(kin.canonical(end.key, end.type) for end in fact.ends())
    return _BASIC.index(kind) if (kind := kind_of(fact)) in _BASIC and is_named else None


def kind_of(fact: Assertion | AttributeStatement) -> str:
    """The walk's query says the same in Cypher."""
    if isinstance(fact, AttributeStatement):
        return fact.key.partition(":")[0].lower()
    return PET if (fact.type, fact.target.type) == ("OWNS", "ANIMAL") else fact.type.lower()
