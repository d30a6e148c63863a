"""Which of the reader's claims are believed. training/README.md says what guided the thresholds."""

import re
from itertools import groupby

from graphmem.extraction import words
from graphmem.extraction.reader import Claim, Reading

_LEAST = 0.8
_LEAST_BY_KIND = {"located_in": 0.7, "eats": 0.7, "drinks": 0.7}
"""Places are checked by their types, and missing what somebody cannot eat costs more than being wrong."""
_LEAST_OF_SPEAKER = {"likes": 0.97, "goal": 0.97, "has": 0.98, "does": 0.99, "pet": 0.97, "title": 0.93}
"""Chat is full of remarks that look like these."""
_LEAST_TO_END = 0.93
"""A wrong ending or replacement hides a true fact, so it needs more than a wrong addition does."""
_LEAST_TO_SHARE = 0.9
"""For a second subject of one object, as the reader's commonest mistake is to cross two pairs."""

_OF_LISTENER = re.compile(r"(?i)\b(?:your?|u|ur)\b|\?")
_HAS_SUBJECT = re.compile(r"(?i)\b(?:is|are|was|were|sounds?|seems?|can|must|it|that)\b|\w['’]s\b")
_NOT_NOW = re.compile(r"(?i)(?:\b(?:have|has)n['’]?t|\bnever|\bused to|\bwent|\bwas going)(?: \w+){0,3} $")


def believed(reading: Reading) -> list[Claim]:
    """Those that are likely enough, in the order of the text."""
    kept: list[Claim] = []
    # Objects that end together are rival readings of the same words: "mild sesame" and "sesame".
    ordered = sorted(reading.claims, key=lambda claim: (claim.object.end, claim.kind, -claim.score))
    for _, rivals in groupby(ordered, lambda claim: (claim.object.end, claim.kind)):
        subjects = set()
        for place, claim in enumerate(rivals):
            likely = claim.score >= max(_least(claim), _LEAST_TO_SHARE * bool(place))
            if likely and claim.subject not in subjects and not _is_doubtful(claim, reading):
                subjects.add(claim.subject)
                kept.append(claim)
    return kept


def _least(claim: Claim) -> float:
    if claim.state != "holds" and claim.kind not in ("eats", "drinks"):
        return _LEAST_TO_END
    return (_LEAST_BY_KIND | _LEAST_OF_SPEAKER if claim.subject is None else _LEAST_BY_KIND).get(claim.kind, _LEAST)


def _is_doubtful(claim: Claim, reading: Reading) -> bool:
    """Whether its sentence has a form in which the reader is often sure and wrong."""
    start, end = reading.sentence(claim.object)
    if claim.kind == "does" and claim.state != "over" and _NOT_NOW.search(reading.text, start, claim.object.start):
        return True
    if claim.subject or claim.kind == "instruction" or words.FIRST_PERSON.search(reading.text, start, end):
        return False
    # With no "I", the speaker is the subject only of a clipped sentence: "Moved to Oslo", not "Tennis is great".
    remark = claim.kind in _LEAST_OF_SPEAKER and _HAS_SUBJECT.search(reading.text, start, end)
    return bool(remark or _OF_LISTENER.search(reading.text, start, end))
