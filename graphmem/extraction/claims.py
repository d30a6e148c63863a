"""Which of the reader's claims are believed. The thresholds were chosen on the tuning part of the data."""

from collections.abc import Sequence
from itertools import groupby

from graphmem.extraction.reader import Claim

_LEAST = 0.7
_LEAST_BY_KIND: dict[str, float] = {"likes": 0.8, "does": 0.85, "has": 0.85, "goal": 0.9, "called": 0.85}
_LEAST_TO_END = 0.8
"""A wrong ending hides a true fact, so it needs more than a wrong addition does."""
_LEAST_TO_SHARE = 0.9
"""For a second subject of one object, as the reader's commonest mistake is to cross two pairs."""


def believed(claims: Sequence[Claim]) -> list[Claim]:
    """Those that are likely enough, in the order of the text."""
    kept: list[Claim] = []
    # Objects that end together are rival readings of the same words: "mild sesame" and "sesame".
    ordered = sorted(claims, key=lambda claim: (claim.object.end, claim.kind, -claim.score))
    for _, rivals in groupby(ordered, lambda claim: (claim.object.end, claim.kind)):
        subjects = set()
        for place, claim in enumerate(rivals):
            least = _LEAST_BY_KIND.get(claim.kind, _LEAST)
            least = max(least, _LEAST_TO_END * (claim.state == "over"), _LEAST_TO_SHARE * bool(place))
            if claim.score >= least and claim.subject not in subjects:
                subjects.add(claim.subject)
                kept.append(claim)
    return kept
