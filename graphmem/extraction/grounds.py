"""Whether a text's wording bears out a claim. These are the forms in which the reader is often sure and wrong."""

import re

from graphmem.extraction import words
from graphmem.extraction.reader import Claim, Reading


def _any_of(listed: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(rf"\b(?:{said})s?\b", re.IGNORECASE | re.VERBOSE) for kind, said in listed.items()}


_FAMILY = r"""son|daughter|child|children|kid|kiddo|baby|babies|twin|toddler|teenager|little\ (?:one|girl|boy)|heir
    |(?:my|our)\ (?:girls|boys|two|three)|our\ (?:girl|boy)|eldest|oldest|youngest|\w+[ -]year[ -]old|\d+\ ?yo
    |born|birth|m[uo]m+y?|mam+[ay]?|mother|dad|daddy|father|papa|parent|step\w+|raised|adopted"""
_SAID_AS = _any_of(
    {
        "child": _FAMILY,
        "parent": _FAMILY,
        "sibling": r"\w*sister|\w*brother|sibling|twin|sis|bro",
        "spouse": r"""wife|wives|husband|hubby|spouse|missus|\w*marr[iy]\w*|wed\w*|widow\w*|divorc\w+|separat\w+
            |consort|ex""",
        "partner": r"""(?:girl|boy)friend|[gb]f|partner|fianc\w+|engage\w+|propos\w+|marry|dat(?:e|ed|ing)|seeing|lover
            |going\ out|together|relationship|(?:other|better)\ half|broken?|breakup|split|dumped
            |ended|a?re\ done|ex""",
        "allergic": r"""allerg\w*|anaphyla\w+|epi-?pen|intoleran\w+|sensitiv\w+|react\w*|hives|rash\w*|swell\w*|swollen
            |itch\w*|sneez\w+|throat|hay\ ?fever|sick|ill|hospital|casualty|er""",
        "birthday": r"birth\w*|born|b-?day|dob|turn\w*",
    }
)
"""These are hardly ever told without one such word, and the reader guesses them from any closeness or mishap."""
_OWN_SAID_AS = _any_of(
    {
        "home": r"""in|from|here|liv(?:e|ed|ing)|life|mov(?:e|ed|ing)|relocat\w+|emigrat\w+|resid\w+|settl\w+|based
            |local|stay\w*|rent\w*|bought|home\w*|house|flat|apartment|address|city|town|left|leaving|swapped""",
        "pet": rf"""my|our|mine|we|have|got|pet|vet|adopt\w+|rescue|new\ addition|\w+hound|terrier|retriever|spaniel
            |beagle|collie|poodle|{"|".join(sorted(words.PETS))}""",
    }
)
"""The same for the speaker's own, which the reader can take from any place or name."""
_NEWS_OF = {
    "works_at": re.compile(r"(?i)\b(?:(?:first|second|1st) (?:day|week|shift)|(?:day|week) \w+ at|job|hired|joined)\b"),
    "boss": re.compile(r"(?i)\b(?:boss|manager|supervisor|lead|report\w*)\b"),
}
_WORK = re.compile(r"(?i)\b(?:work\w*|employ\w+|shifts?|nights|intern\w*|contract\w*|company|start\w*|y(?:ea)?rs)\b")
_KIN = ("child", "parent", "sibling", "relative", "spouse", "partner")
_OF_WHOEVER = ("works_at", "title", "school", "home", "origin", "age", "birthday")
"""Said with no subject, these are about whoever is being spoken of."""
_REMARKED = ("likes", "goal", "has", "does", "pet", "title")
_ANOTHERS = re.compile(r"(?i)\b(?:his|her|their|your) $")
_OWN_AGE = re.compile(r"(?i)\b(?:i['’]?m|i am|i['’]?ll be|turn\w*|aged?|at|years?|yrs?|birthday)\b|\d ?(?:yo|[mf])\b")
_TO_SOMEBODY = re.compile(r"(?i)\b(?:(?<!promoted )to|with|from|by) an? $")
_AN_AGE = re.compile(r"\d\d?")
_OF_LISTENER = re.compile(r"(?i)\b(?:your?|u|ur)\b|(?<!\?)\?(?![?!])")
_HAS_SUBJECT = re.compile(r"(?i)\b(?:is|are|was|were|sounds?|seems?|can|must|it|that)\b|\w['’]s\b")
_NOT_NOW = re.compile(r"(?i)(?:\b(?:have|has)n['’]?t|\bnever|\bused to|\bwent|\bwas going)(?: \w+){0,3} $")
_ONLY_POSSIBLE = re.compile(
    r"(?i)\b(?:(?:i|we) (?:could|might)|(?:can|could|should|shall|may) (?:i|we))(?: \w+){1,2} $"
)


def is_borne_out(claim: Claim, reading: Reading) -> bool:
    before = reading.text, reading.sentence(claim.object).start, claim.object.start
    if claim.kind == "does" and claim.state != "over" and _NOT_NOW.search(*before):
        return False
    if claim.kind == "birthday" and _AN_AGE.fullmatch(claim.object.of(reading.text)):
        return False
    if claim.kind not in ("instruction", "goal") and _ONLY_POSSIBLE.search(*before):
        return False
    return _has_its_word(claim, reading) and (claim.subject is not None or _is_the_speakers(claim, reading))


def is_news(claim: Claim, reading: Reading) -> bool:
    """Whether its sentence plainly tells of a job or a boss."""
    return claim.kind in _NEWS_OF and bool(_NEWS_OF[claim.kind].search(reading.text, *reading.sentence(claim.object)))


def speaks_of_work(claim: Claim, reading: Reading) -> bool:
    return is_news(claim, reading) or bool(_WORK.search(reading.text, *reading.sentence(claim.object)))


def _has_its_word(claim: Claim, reading: Reading) -> bool:
    """Whether its sentence, or one beside it, has a word for its kind. "His wife" says nothing of the speaker's."""
    said = _SAID_AS.get(claim.kind) or (None if claim.subject else _OWN_SAID_AS.get(claim.kind))
    if not said or (claim.kind in _OWN_SAID_AS and (reading.own_from or claim.state == "over")):
        return True
    text = reading.text
    start, end = reading.sentence(claim.object, 1).start, reading.sentence(claim.object, -1).end or len(text)
    starts = (word.start() for word in said.finditer(text, start, end))
    return any(claim.subject or claim.kind not in _KIN or not _ANOTHERS.search(text, at - 7, at) for at in starts)


def _is_the_speakers(claim: Claim, reading: Reading) -> bool:
    text, (start, end) = reading.text, claim.object
    if claim.kind in _KIN and text.startswith(("'s ", "’s "), end):
        return False  # "Ravi's dad" does not make Ravi the speaker's.
    if claim.kind == "age" and not (reading.own_from or _OWN_AGE.search(text, start - 40, end + 12)):
        return False
    sentence = reading.sentence(claim.object).of(text)
    if claim.kind == "instruction" or words.FIRST_PERSON.search(sentence):
        return True
    if claim.kind in _OF_WHOEVER and _follows_somebody(claim, reading):
        return False
    if claim.kind == "title" and _TO_SOMEBODY.search(text, max(start - 20, 0), start):
        return False
    # With no "I", the speaker is the subject only of a clipped sentence: "Moved to Oslo", not "Tennis is great".
    return not ((claim.kind in _REMARKED and _HAS_SUBJECT.search(sentence)) or _OF_LISTENER.search(sentence))


def _follows_somebody(claim: Claim, reading: Reading) -> bool:
    """Whether the sentence before brings in another person, as in "My sister Jo is ill. Second year at Leeds"."""
    before = reading.sentence(claim.object, 1)
    return any(one.kind in _KIN and one.score > 0.9 and one.object.overlaps(before) for one in reading.claims)
