"""The built-in types of entity and relation, and the built-in attributes, with what each one means."""

from typing import NamedTuple


class RelationType(NamedTuple):
    """What a relation from A to B means, and the types of entity that A and B usually have."""

    meaning: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    mutual: bool = False
    """Whether it reads the same both ways."""


ENTITIES = {
    "PERSON": "a human being, real or fictional",
    "ORG": "a company, school, team, band, club, public body or family",
    "LOCATION": "a country, town, street, building or other place",
    "PRODUCT": "something made: a device, a program, a vehicle, a book, a film",
    "EVENT": "a named occasion, such as a conference, a race or a war",
    "CONCEPT": "any other named thing, such as a project, a language or a method",
    "ROLE": 'a particular office with one holder at a time, such as "CEO of Acme"; never a job title',
    "ANIMAL": "a pet or another animal with a name",
    "IDENTIFIER": "a ticket or order number, a file path or a name in code",
}

_PERSON, _ORG, _ANY = ("PERSON",), ("ORG",), tuple(ENTITIES)

RELATIONS = {
    "WORKS_AT": RelationType("A is employed by B", _PERSON, _ORG),
    "MANAGES": RelationType("A is the boss of B, or runs it", _PERSON, ("PERSON", "ORG", "PRODUCT", "CONCEPT")),
    "REPORTS_TO": RelationType("B is the boss of A", _PERSON, _PERSON),
    "KNOWS": RelationType("A is a friend, colleague or acquaintance of B", _PERSON, _PERSON),
    "SPOUSE_OF": RelationType("A and B are married", _PERSON, _PERSON, mutual=True),
    "LOCATED_IN": RelationType("A is in the place B", ("ORG", "LOCATION", "EVENT"), ("LOCATION",)),
    "PART_OF": RelationType("A is a part or subsidiary of B", _ANY, _ANY),
    "OWNS": RelationType("A owns B, or has B as a pet", ("PERSON", "ORG"), ("PRODUCT", "ORG", "ANIMAL", "LOCATION")),
    "SAME_AS": RelationType("A and B are full names of one thing, as after a rebranding", _ANY, _ANY, mutual=True),
    "HOLDS": RelationType("A holds the office B", _PERSON, ("ROLE",)),
    "PARTNER_OF": RelationType("A and B are a couple, not said to be married", _PERSON, _PERSON, mutual=True),
    "PARENT_OF": RelationType("A is the mother or father of B", _PERSON, _PERSON),
    "SIBLING_OF": RelationType("A is the brother or sister of B", _PERSON, _PERSON, mutual=True),
    "RELATIVE_OF": RelationType("A and B are related in another way, such as cousins", _PERSON, _PERSON, mutual=True),
    "STUDIED_AT": RelationType("A studies or studied at B", _PERSON, _ORG),
    "MEMBER_OF": RelationType("A belongs to the club, team, band or party B", ("PERSON", "ORG"), _ORG),
    "FOUNDED": RelationType("A founded B", ("PERSON", "ORG"), _ORG),
}

ATTRIBUTES = {
    "title": "job title or occupation",
    "email": "email address",
    "phone": "telephone number",
    "home": "the place where they live",
    "birthday": "the date of birth, as written",
    "diet": "such as vegan or kosher",
    "birthplace": "where they were born",
    "origin": "where they come from or grew up",
    "age": "in years",
    "likes:": "a taste",
    "allergic:": "an allergy",
    "eats:": "a food",
    "drinks:": "a drink",
    "does:": "a hobby, sport or habit",
    "has:": "a possession, or a pet with no name",
    "speaks:": "a language",
    "condition:": "an illness or another lasting state of health",
    "takes:": "a medicine or supplement",
    "goal:": "something that they are working towards",
    "instruction:": "how they want the assistant to behave from now on",
}
"""A key that ends in a colon is followed by a thing, as in `likes:figs`, and its value is true or false."""
