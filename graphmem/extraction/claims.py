"""Which of the reader's claims are believed. training/README.md says what guided the thresholds."""

import re
from itertools import groupby

from graphmem.extraction import words
from graphmem.extraction.reader import Claim, Reading

_LEAST = 0.8
_LEAST_BY_KIND = {"located_in": 0.7, "eats": 0.7, "drinks": 0.7, "allergic": 0.7}
"""Places are checked by their types, and missing what somebody cannot eat costs more than being wrong."""
_LEAST_OF_SPEAKER = {"likes": 0.97, "goal": 0.97, "has": 0.98, "does": 0.99, "pet": 0.97, "title": 0.95, "member_of": 0.93, "founded": 0.93}
"""Chat is full of remarks that look like these."""
_LEAST_TO_END = 0.93
"""A wrong ending or replacement hides a true fact, so it needs more than a wrong addition does."""
_LEAST_TO_SHARE = 0.9
"""For a second subject of one object, as the reader's commonest mistake is to cross two pairs."""

_FAMILY = r"""sons?|daughters?|child|children|kids?|kiddos?|bab(?:y|ies)|twins?|toddler|teenager|little\ (?:one|girl|boy)s?
    |(?:my|our)\ (?:girls|boys|two|three)|our\ (?:girl|boy)|eldest|oldest|youngest|\w+[ -]year[ -]old|\d+\ ?yo|born|birth|heir
    |mum+y?|mom+y?|mam+[ay]?|mother|dad(?:dy)?|father|papa|parents?|step\w+|raised|adopted"""
_SAID_AS = {
    kind: re.compile(rf"\b(?:{words})s?\b", re.IGNORECASE | re.VERBOSE)
    for kinds, words in {
        "child parent": _FAMILY,
        "sibling": r"\w*sister|\w*brother|sibling|twin|sis|bro",
        "spouse": r"wife|wives|husband|hubby|spouse|missus|\w*marr[iy]\w*|wed\w*|widow\w*|divorc\w+|separat\w+|consort|ex",
        "partner": r"""(?:girl|boy)friend|[gb]f|partner|fianc\w+|engage\w+|propos\w+|dat(?:e|ed|ing)|seeing|going\ out
            |together|relationship|(?:other|better)\ half|broke|broken|breakup|split|dumped|ended|(?:are|re)\ done|marry|ex|lover""",
        "allergic": r"""allerg\w*|anaphyla\w+|epi-?pen|intoleran\w+|sensitiv\w+|react\w*|hives|rash\w*|swell\w*|swollen
            |itch\w*|sneez\w+|throat|hay\ ?fever|sick|ill|hospital|casualty|er""",
        "birthday": r"birth\w*|born|b-?day|dob|turn\w*|\d+(?:st|nd|rd|th)\ is",
    }.items()
    for kind in kinds.split()
}
"""These are hardly ever told without one such word, and the reader guesses them from any two people who are close."""
_ANOTHERS = re.compile(r"(?i)(?:\bhis|\bher|\btheir|\byour) $")
_NEWS_OF = {
    "works_at": re.compile(r"(?i)\b(?:(?:first|second|1st|2nd) (?:day|week|shift)|(?:day|week) \w+ at|job|hired|joined)\b"),
    "boss": re.compile(r"(?i)\b(?:boss|manager|supervisor|lead|report\w*)\b"),
}
"""With such a word, what is too unsure to replace a job or a boss is still sure enough to be added."""

_OF_LISTENER = re.compile(r"(?i)\b(?:your?|u|ur)\b|(?<!\?)\?(?![?!])")
_HAS_SUBJECT = re.compile(r"(?i)\b(?:is|are|was|were|sounds?|seems?|can|must|it|that)\b|\w['’]s\b")
_NOT_NOW = re.compile(r"(?i)(?:\b(?:have|has)n['’]?t|\bnever|\bused to|\bwent|\bwas going)(?: \w+){0,3} $")


def believed(reading: Reading) -> list[Claim]:
    """Those that are likely enough, in the order of the text."""
    kept: list[Claim] = []
    # Objects that end together are rival readings of the same words: "mild sesame" and "sesame".
    ordered = sorted(reading.claims, key=lambda claim: (claim.object.end, claim.kind, -claim.score))
    for _, rivals in groupby(ordered, lambda claim: (claim.object.end, claim.kind)):
        subjects = set()
        for place, read in enumerate(rivals):
            claim = read._replace(state="holds") if _only_adds(read, reading) else read
            likely = claim.score >= max(_least(claim), _LEAST_TO_SHARE * bool(place))
            if likely and claim.subject not in subjects and not (_is_doubtful(claim, reading) or _lacks_its_word(claim, reading)):
                subjects.add(claim.subject)
                kept.append(claim)
    return kept


def _least(claim: Claim) -> float:
    if claim.state != "holds" and claim.kind not in ("eats", "drinks"):
        return _LEAST_TO_END
    return (_LEAST_BY_KIND | _LEAST_OF_SPEAKER if claim.subject is None else _LEAST_BY_KIND).get(claim.kind, _LEAST)


def _only_adds(claim: Claim, reading: Reading) -> bool:
    news = _NEWS_OF.get(claim.kind) if claim.state == "replaces" and claim.score < _LEAST_TO_END else None
    return bool(news and news.search(reading.text, *reading.sentence(claim.object)))


def _lacks_its_word(claim: Claim, reading: Reading) -> bool:
    """Whether neither its sentence nor one beside it says so. "His wife" says nothing of the speaker's."""
    if claim.kind not in _SAID_AS:
        return False
    start, end = reading.sentence(claim.object, 1).start, reading.sentence(claim.object, -1).end or len(reading.text)
    said = _SAID_AS[claim.kind].finditer(reading.text, start, end)
    return all(not claim.subject and _ANOTHERS.search(reading.text, max(w.start() - 7, 0), w.start()) for w in said)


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
