"""What a context says of the person who asks, whatever their words match."""

import re
from typing import Any

import numpy as np

from graphmem.domain import words
from graphmem.domain.timeline import Period
from graphmem.index.features import SPEAKER
from graphmem.index.index_view import IndexView
from graphmem.read import standing

_ME = r"(?:me|myself|the user|this user|my profile|who i am|my life)"
_ABOUT_ME = re.compile(
    rf"\b(?:(?:know|knows|known|remember|recall|learn\w*|told you|tell me|everything|anything|facts|information|info)"
    rf"\b.{{0,30}}\b(?:about|of|on) {_ME}|(?:describe|summari[sz]e|know|remember) {_ME}|who am i|^about {_ME}"
    r"|(?:my|user|user s) profile)(?: (?:so far|now|already|then|please|exactly|again|by now))*$"
)
_ADVICE = frozenset(
    words.terms(
        """suggest suggestion recommend recommendation idea advice advise tip plan choose pick option safe avoid
        buy gift present order book trip holiday party menu meal food eat cook bake recipe dish dinner supper lunch
        lunchbox breakfast brunch snack dessert cake picnic restaurant takeaway takeout grocery shopping drink hungry
        serve ingredient allergy allergic diet workout exercise"""
    )
)
_SHOULD = re.compile(r"\b(?:should|shall|can|could) (?:i|we)\b", re.IGNORECASE)
_ALLERGY = words.terms("allergic allergy intolerant intolerance anaphylaxis")
_LATEST = 200
_MOST_CARED_FOR = 12


def asks_who_they_are(query: str) -> bool:
    return len(query) < _LATEST and bool(_ABOUT_ME.search(" ".join(words.split(words.fold(query)))))


def asks_for_advice(query: str, terms: list[int]) -> bool:
    """Whether dislikes, health and the household's allergies could change the answer."""
    return not _ADVICE.isdisjoint(terms) or bool(_SHOULD.search(query))


def only_speaker(view: IndexView) -> str | None:
    """The id of the one person who has been speaking, if there is just one."""
    rows = view.latest(np.flatnonzero(view.visible), _LATEST)
    speakers = {id for row in rows for id, role in view.mentioned_by(row).items() if role == SPEAKER}
    return speakers.pop() if len(speakers) == 1 else None


def cared_for(view: IndexView, speaker: str, relations: list[Period[Any]]) -> list[str]:
    """The speaker's close family, and whoever they have named when speaking of an allergy."""
    found = [standing.household_member(period.statements[0], speaker) for period in relations]
    for row in view.latest(np.unique(view.with_terms(_ALLERGY).rows), _LATEST):
        if (mentioned := view.mentioned_by(row)).get(speaker) == SPEAKER:
            found += mentioned
    return [id for id in dict.fromkeys(found) if id and id != speaker][:_MOST_CARED_FOR]
