"""Places that follow one another, each inside the next: "Turin, Italy", "Leeds in northern England"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from graphmem.extraction import lexicon, words
from graphmem.extraction.clauses import Period
from graphmem.extraction.findings import Findings
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.tree import Node

_KIND = "|".join(sorted(words.PLACES_OF | {"department", "area", "borough", "township", "parish"}))
_SIDE = r"(?:(?:north|south|east|west|central|cent[er]{2}|far|upper|lower)(?:east|west)?(?:ern)? (?:- )?)*"
# What may stand between a place and the one that holds it, with a space after each word.
_WITHIN = re.compile(
    rf"(?:(?:{_KIND}) )?(?:, )?(?:in|within|on(?= the island)) (?:the )?{_SIDE}(?:(?:{_KIND}|part) of |(?<=[th] )of )?"
    rf"(?:the )?|(?:region|province|county|district|area) of (?:the )?{_SIDE}"
)
_COMMA = re.compile(rf"(?:(?:{_KIND}) )?, {_SIDE}")
_OF = re.compile(rf"of (?:the )?{_SIDE}")
_AND = re.compile(r"(?:\S+ )?(?:and|or|&) (?:the )?|, the ")
_LONGEST_GAP = 8
_LONGEST_ADDRESS = 5


def from_addresses(sentence: Sequence[Node], findings: Findings) -> None:
    """Put each place of an address in the next. A list of places is no address."""
    for run in _runs(sentence):
        named = [node.mention for node in run if node.mention]
        if 1 < len(named) <= _LONGEST_ADDRESS and _is_address(run, sentence):
            for inner, outer in pairwise(named):
                if _can_contain(outer, inner):
                    findings.relate(inner, "LOCATED_IN", outer, Period())
    for node, link, place in zip(sentence, sentence[1:], sentence[2:], strict=False):
        sited = node.named and node.mention and link.lower == "in" and _has_one_site(node.mention)
        if sited and node.mention and place.named and place.mention and _is_firm_place(place, sentence):
            findings.relate(node.mention, "LOCATED_IN", place.mention, Period())


def _runs(sentence: Sequence[Node]) -> Iterator[list[Node]]:
    run: list[Node] = []
    for node in sentence:
        if not (node.named and node.mention and node.mention.type == "LOCATION"):
            continue
        gap = _gap(run[-1], node, sentence) if run else ""
        region = bool(run) and _last_word(run[-1].mention) in words.REGIONS and _OF.fullmatch(gap)
        if region or _COMMA.fullmatch(gap) or _WITHIN.fullmatch(gap):
            if _is_possessive(node, sentence):
                continue
            run.append(node)
            continue
        if not _AND.fullmatch(gap) or _is_region(run[-1], run[0]):
            yield run
        run = [node]
    yield run


def _gap(first: Node, second: Node, sentence: Sequence[Node]) -> str:
    between = sentence[first.i + 1 : second.i][: _LONGEST_GAP + 1]
    return "".join(f"{node.lower or '?'} " for node in between)


def _last_word(name: Mention | None) -> str:
    return name.span[-1].lower if name and name.span else ""


def _is_possessive(node: Node, sentence: Sequence[Node]) -> bool:
    return any(after.lower in ("'s", "-") for after in sentence[node.i + 1 : node.i + 2])


def _has_one_site(name: Mention) -> bool:
    """A school is where it is said to be, but "Acme in Berlin" may be any of its offices."""
    head = name.words.lower().partition(" of ")[0].rpartition(" ")[2]
    return " " in name.words and head in words.SITED and name.type in ("ORG", "EVENT")


def _is_firm_place(node: Node, sentence: Sequence[Node]) -> bool:
    place = node.mention
    if place is None or place.type != "LOCATION" or _is_possessive(node, sentence):
        return False
    return place.evidence > Evidence.GUESS or node.word.label == "GPE"


def _is_address(run: list[Node], sentence: Sequence[Node]) -> bool:
    before = [node.lower for node in sentence[max(0, run[0].i - 2) : run[0].i]]
    commas = all(_gap(*pair, sentence) == ", " for pair in pairwise(run))
    if commas and (before == [",", "the"] or (before[-1:] == [","] and not _is_region(run[-1], run[-2]))):
        return False
    if any(node.mention and is_large(node.mention.words) for node in run[1:]):
        return True
    after = sentence[run[-1].i + 1 : run[-1].i + 3]
    listed = len(after) == 2 and after[0].lower in (",", "and", "or") and (after[1].named or after[1].lower == "and")
    return not listed and not {"in", "at", "near", "of", "from", "within"}.isdisjoint(before)


def is_large(place: str) -> bool:
    return lexicon.is_country(place) or lexicon.is_state(place)


def _is_region(last: Node, first: Node) -> bool:
    outer, inner = (node.mention.words if node.mention else "" for node in (last, first))
    return is_large(outer) and not (is_large(inner) or is_large(inner.rpartition(" ")[2]))


def _can_contain(outer: Mention, inner: Mention) -> bool:
    if _last_word(inner) in words.CONTINENTS:
        return False
    if lexicon.is_country(outer.words):
        return not lexicon.is_country(inner.words)
    if lexicon.is_state(outer.words):
        return not is_large(inner.words)
    # A well-known city is in a region, but not in another city.
    return not lexicon.is_place(inner.words) or (not is_large(inner.words) and _last_word(outer) in words.REGIONS)
