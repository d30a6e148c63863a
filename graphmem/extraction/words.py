"""The few closed sets of words that the code around the reader needs."""

import re

from graphmem.domain import kin


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


SPEAKER = _words("i me my mine myself we us our im ive user")
FIRST_PERSON = re.compile(rf"(?i)\b(?:{'|'.join(sorted(SPEAKER))})\b")
THING_PRONOUNS = _words("it its")
RELATIVE_PRONOUNS = _words("who whose which where that")
VAGUE = _words(
    """it its this that these those them they one ones you your u me him her us something anything everything nothing
    stuff thing things idea ideas how what a an the my our both all some more"""
)
"""Objects that mean nothing once the sentence is gone."""
NO_NAMES = VAGUE | _words("jr sr inc ltd llc co mr mrs ms dr he she his we")

KIN = kin.KINDS
"""What such a person is to somebody, as the reader's kind of fact."""
ONE_EACH = frozenset(word for word, kind in KIN.items() if kind in ("parent", "spouse", "partner"))
OTHER_PEOPLE = _words("friend boss manager colleague coworker neighbour neighbor doctor teacher roommate client baby")
PETS = _words("dog puppy pup cat kitten rabbit bunny hamster parrot budgie horse pony turtle tortoise snake ferret")
SOMEBODY = f"(?:{'|'.join([*KIN, *OTHER_PEOPLE, *PETS])})"
"""A pattern for any word of those three sets."""

OFFICES = _words(
    """ceo cto cfo coo cio cmo ciso president chair chairman chairwoman chairperson chancellor mayor governor premier
    sheriff king queen emperor empress sultan tsar bishop archbishop pope captain principal dean treasurer head
    editor-in-chief prime_minister managing_director executive_director secretary-general"""
)
"""Jobs that one person holds at a time."""
OFFICE_NAMES = {
    "chief executive": "CEO",
    "chief executive officer": "CEO",
    "chief technology officer": "CTO",
    "chief financial officer": "CFO",
    "chief operating officer": "COO",
}
SHARED_MAILBOXES = _words("info admin hello contact support sales office billing team mail help hr me")
