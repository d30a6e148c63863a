"""Which of the reader's claims are believed. training/README.md says what guided the thresholds."""

from itertools import groupby

from graphmem.extraction import grounds
from graphmem.extraction.reader import Claim, Reading

_LEAST = 0.8
_LEAST_BY_KIND = {"located_in": 0.7, "eats": 0.7, "drinks": 0.7, "allergic": 0.7}
"""Places are checked by their types, and missing what somebody cannot eat costs more than being wrong."""
_LEAST_OF_SPEAKER = {
    "likes": 0.97,
    "goal": 0.97,
    "has": 0.98,
    "does": 0.99,
    "pet": 0.97,
    "title": 0.95,
    "member_of": 0.93,
    "founded": 0.93,
}
"""Chat is full of remarks that look like these."""
_LEAST_FOR_PASSING_JOB = 0.95
"""For the speaker's employer, in a sentence that does not plainly tell of a job. Any regular place looks like one."""
_LEAST_TO_END = 0.93
"""A wrong ending or replacement hides a true fact, so it needs more than a wrong addition does."""
_LEAST_TO_SHARE = 0.9
"""For a second subject of one object, as the reader's commonest mistake is to cross two pairs."""


def believed(reading: Reading) -> list[Claim]:
    """Those that are likely enough, in the order of the text."""
    kept: list[Claim] = []
    # Objects that end together are rival readings of the same words: "mild sesame" and "sesame".
    ordered = sorted(reading.claims, key=lambda claim: (claim.object.end, claim.kind, -claim.score))
    for _, rivals in groupby(ordered, lambda claim: (claim.object.end, claim.kind)):
        subjects = set()
        for place, read in enumerate(rivals):
            claim = read._replace(state="holds") if _only_adds(read, reading) else read
            likely = claim.score >= max(_least(claim, reading), _LEAST_TO_SHARE * bool(place))
            if likely and claim.subject not in subjects and grounds.is_borne_out(claim, reading):
                subjects.add(claim.subject)
                kept.append(claim)
    return kept


def _least(claim: Claim, reading: Reading) -> float:
    if claim.state != "holds" and claim.kind not in ("eats", "drinks"):
        return _LEAST_TO_END
    if claim.kind == "works_at" and claim.subject is None and not grounds.speaks_of_work(claim, reading):
        return _LEAST_FOR_PASSING_JOB
    return (_LEAST_BY_KIND | _LEAST_OF_SPEAKER if claim.subject is None else _LEAST_BY_KIND).get(claim.kind, _LEAST)


def _only_adds(claim: Claim, reading: Reading) -> bool:
    """What is too unsure to replace a job or a boss may still be sure enough to be added."""
    return claim.state == "replaces" and claim.score < _LEAST_TO_END and grounds.is_news(claim, reading)
