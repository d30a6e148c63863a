"""Which part of a sentence its writer vouches for, before any parse."""

import re
from collections.abc import Sequence

from graphmem.extraction import wordings, words
from graphmem.extraction.tree import Node

_AUXILIARIES = words.table("do does did is are was were has have had am")
_ASKING = words.table("who where why what how when which")
_REASONS = words.table("since as because given now that")
_JOINTS = words.table(", ; : - – — -- so and but")
_ASKED_OF = words.table("you i we there u")
# What is said inside a story, an example or a joke.
_MAKE_BELIEVE = re.compile(
    r"(?:for (?:example|instance) , |let 's |just )*say (?!hi|hello)|yeah ,? ?right\b|e\.g\. "
    r"|(?:please )?(?:translate|rewrite|rephrase|proofread|roleplay) "
    r"|in (?:my|the|this|our|a) (?:\S+ )?(?:novel|story|dream|game|script|screenplay|scenario|example|campaign|world) "
)


def vouched(sentence: list[Node]) -> list[Node]:
    """All of a plain statement, none of a question, condition or rumour, and what leads up to a request.

    "I live in Leeds, can you suggest a gym?" vouches for "I live in Leeds".
    """
    if not _is_doubtful(sentence):
        return sentence
    if any(node.lower in wordings.RETRACTIONS for node in sentence):
        return []
    cut = next((node.i for node in sentence[3:] if _starts_request(sentence, node.i)), 0)
    lead = sentence[:cut]
    while lead and lead[-1].lower in _JOINTS:
        lead.pop()
    while lead and lead[0].lower in _REASONS:
        del lead[0]
    if not (lead and (lead[0].mention or lead[0].lower == "we")) or _is_doubtful(lead):
        return []
    for i, node in enumerate(lead):
        node.i = i
    return lead


def _is_doubtful(sentence: Sequence[Node]) -> bool:
    if any(node.lower in wordings.DOUBTS or "?" in node.lower for node in sentence):
        return True
    first = [node.lower for node in sentence[:8]] + [""]
    if _MAKE_BELIEVE.match(" ".join(first)):
        return True
    if first[0] in _ASKING:
        return _is_helper(first[1]) or first[0] == "who"
    return _is_helper(first[0]) and any(node.mention for node in sentence[1:2])


def _is_helper(word: str) -> bool:
    return word in _AUXILIARIES or word in wordings.MODALS


def _starts_request(sentence: Sequence[Node], i: int) -> bool:
    """Whether a request of its own starts here, unlike the tag of "He works there, doesn't he?"."""
    rest = [node.lower for node in sentence[i : i + 5]] + [""] * 4
    joint = sentence[i - 1].lower
    if joint not in _JOINTS:
        return False
    if joint == "so" and rest[0] in ("please", "let", "maybe", "if", "tell"):
        return True
    if "?" not in sentence[-1].lower or not {"right", "correct", "true", "wrong"}.isdisjoint(rest):
        return False
    inverted = _is_helper(rest[0]) and rest[1] in _ASKED_OF and rest[2].isalpha() and rest[2] != "not"
    return inverted or rest[0] in ("any", "what", "how") or (rest[0] in _ASKING and any(map(_is_helper, rest[1:3])))
