"""The public data sets as examples. README.md credits them, and benchmarks/datasets.py builds their files."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from graphmem.extraction.pieces import KINDS, NAME_TYPES, STATES, Span
from training.examples import PRONOUNS, Example, Fact, Part, digest, in_order, part, places

Row = dict[str, Any]

_THINGS = ("PRODUCT", "EVENT", "CONCEPT")
_UNLABELLED = {
    "web": (None, *_THINGS, "ANIMAL"),
    "twitter": (None, *_THINGS, "ANIMAL"),
    "wnut17": (None, "EVENT", "CONCEPT"),
    "crossner": (None,),
}
NAME_SETS = tuple(_UNLABELLED)
# An encyclopaedia's sentences are taken to hold none of these.
_PERSONAL = frozenset(KINDS[KINDS.index("likes") : KINDS.index("age")]) - {"does", "speaks", "condition"}


class _Property(NamedTuple):
    """A KnowledgeNet property in our terms."""

    kinds: tuple[str, ...]
    types: tuple[tuple[str, ...], tuple[str, ...]]
    """Of our subject and object."""
    rules_out: tuple[str, ...] = ()
    """The kinds that are all labelled in a sentence that was checked for it."""
    backwards: bool = False


_PERSON, _ORG, _PLACE = ("PERSON",), ("ORG",), ("LOCATION",)
_PROPERTIES = {
    "EMPLOYEE_OR_MEMBER_OF": _Property(("works_at", "member_of"), (_PERSON, _ORG + _PLACE), ("works_at", "member_of")),
    "CEO": _Property(("works_at",), (_PERSON, _ORG), backwards=True),
    "POLITICAL_AFFILIATION": _Property(("member_of",), (_PERSON, ())),
    "PLACE_OF_RESIDENCE": _Property(("home",), (_PERSON, _PLACE), ("home",)),
    "PLACE_OF_BIRTH": _Property(("birthplace",), (_PERSON, _PLACE), ("birthplace",)),
    "DATE_OF_BIRTH": _Property(("birthday",), (_PERSON, ()), ("birthday",)),
    "SPOUSE": _Property(("spouse",), (_PERSON, _PERSON), ("spouse",)),
    "EDUCATED_AT": _Property(("school",), (_PERSON, _ORG), ("school",)),
    "CHILD_OF": _Property(("parent",), (_PERSON, _PERSON), ("parent", "child")),
    "HEADQUARTERS": _Property(("located_in",), (_ORG, _PLACE), ("located_in",)),
    "FOUNDED_BY": _Property(("founded",), (_PERSON + _ORG, _ORG), ("founded",), backwards=True),
    "SUBSIDIARY_OF": _Property(("part_of",), (_ORG, _ORG), ("part_of",)),
}
_I = frozenset({"i", "me", "my"})
_TIMELESS = ("birthplace", "birthday", "parent", "founded")
_PAST = re.compile(
    r"(?i)\b(?:was|were|had|former\w*|ex|prior|before|until|left|(?!based|located|joined)\w{2,}ed(?:ly)?)\b"
)
_PLAIN_WORD = re.compile(r"(?<![\w.-])(?!(?:of|the|and|for|in|at|on|d[aei]|de[lr]|la|v[ao]n|al|s)\b)[a-z]+\b(?![-.]\w)")
_PLAIN_NAME = re.compile(r"[A-Z][\w.&'-]*(?: (?:of |the |and |de |van )*[A-Z&][\w.&'-]*)*")
_NATIONALITY = re.compile(r"\w+(?:[ie]an|can|man|ish|ese|ch|ic|[lq]i|eek|iss|iet)s?")
_CHUNK_WORDS = 45


def rows(file: Path, wanted: Part | None = None) -> list[Row]:
    """A file's rows in that part. Sentences of one document stay in one part."""
    found = map(json.loads, file.read_bytes().splitlines())
    return [row for row in found if wanted is None or wanted == part(row.get("document") or row["text"])]


def names(data: Path, name: str) -> Iterator[Example]:
    for row in rows(data / "extraction" / f"names-{name}.jsonl", "train"):
        text = row["text"]
        found = Example(text, unnamed=_UNLABELLED[name], checked=_PERSONAL if name == "crossner" else frozenset())
        found.names = [(Span(a, b), _types(text[a:b], type)) for a, b, type in row["names"]]
        # Most tweets name nobody but by a handle, and teach little.
        if name != "twitter" or any(None not in types for _, types in found.names) or digest(text)[-2] < "6":
            yield found


def _types(words: str, type: str) -> tuple[str | None, ...]:
    if words.startswith(("@", "#")):
        return (None, *NAME_TYPES)
    if type not in ("PERSON", "ORG", "PRODUCT", "EVENT") and _NATIONALITY.fullmatch(words):
        return (None, type) if type == "LOCATION" else (None,)
    if type in NAME_TYPES:
        return (type,) if words != words.lower() or type != "PRODUCT" else (None, type)
    if words == words.lower():
        return (None,)
    return _THINGS if " " in words and words[0].isupper() and words.split()[-1][0].isupper() else (None, *_THINGS)


def knowledgenet(data: Path) -> Iterator[Example]:
    for row in rows(data / "extraction" / "knowledgenet.jsonl", "train"):
        text = row["text"]
        ruled_out = [kind for each in row["checked"] if each in _PROPERTIES for kind in _PROPERTIES[each].rules_out]
        found = Example(text, unnamed=(None, *NAME_TYPES), checked=_PERSONAL.union(ruled_out))
        # The set labels no names, but plain words are none, and a fact's ends have types.
        found.names = [(Span(*match.span()), (None,)) for match in _PLAIN_WORD.finditer(text)]
        for fact in (fact for fact in row["facts"] if fact["type"] in _PROPERTIES):
            property = _PROPERTIES[fact["type"]]
            ends = [Span(*fact[end]) for end in ("subject", "object")[:: -1 if property.backwards else 1]]
            timeless = property.kinds[0] in _TIMELESS or not _PAST.search(text)
            states = ("holds", "replaces") if timeless else STATES
            stated = in_order(Fact(ends[0], property.kinds, ends[1], states))
            if ends[0] != ends[1] and not _is_pronoun(text, stated.object, PRONOUNS | {"that"}):
                found.facts.append(stated)
            for end, types in zip(ends, property.types, strict=True):
                if types and _PLAIN_NAME.fullmatch(end.of(text)) and not _is_pronoun(text, end):
                    found.names.append((end, types))
        # Where a sentence gives the name as well as a pronoun, the fact is learned of the name, and else of the first.
        best: dict[tuple[object, ...], Fact] = {}
        for fact in sorted(set(found.facts), key=lambda each: (_is_pronoun(text, each.subject), each)):
            if not (_is_pronoun(text, fact.subject) and fact[1:] in best):
                best[fact if fact[1:] in best else fact[1:]] = fact
        own = [f._replace(subject=None) if _is_pronoun(text, f.subject, _I) else f for f in best.values()]
        found.facts = [*own, *_addresses(text, found.facts)]
        yield found


def _addresses(text: str, facts: list[Fact]) -> Iterator[Fact]:
    """Two places of one fact with only a comma between them, as in "born in Turin, Italy", lie one in the other."""
    places = sorted({fact.object for fact in facts if fact.kinds[0] in ("located_in", "birthplace")})
    for inner, outer in pairwise(places):
        if text[inner.end : outer.start] == ", ":
            yield Fact(inner, ("located_in",), outer, ("holds",))


def _is_pronoun(text: str, span: Span | None, pronouns: frozenset[str] = PRONOUNS) -> bool:
    return span is not None and span.of(text).lower() in pronouns


def re_docred(data: Path) -> Iterator[Example]:
    """The names of the first half of the documents."""
    documents = rows(data / "extraction" / "re-docred.jsonl")
    for document in documents[: len(documents) // 2]:
        typed = {name: entity["type"] for entity in document["entities"] for name in entity["names"]}
        for text in chunks(document["text"], 60):
            found = Example(text, checked=_PERSONAL)
            for name in sorted(typed, key=len, reverse=True):
                for span in places(text, name) if typed[name] not in ("TIME", "NUM") else ():
                    if not any(span.overlaps(other) for other, _ in found.names):
                        found.names.append((span, _types(name, typed[name])))
            yield found


def chunks(text: str, most_words: int = _CHUNK_WORDS) -> list[str]:
    """The text in runs of whole sentences."""
    found = [""]
    for sentence in re.split(r"(?<=[.!?])\s+", " ".join(text.split())):
        if found[-1] and len((found[-1] + sentence).split()) > most_words:
            found.append("")
        found[-1] = f"{found[-1]} {sentence}".strip()
    return found


def public_texts(data: Path) -> dict[str, str]:
    """The texts that our `.labels` files may refer to, by their digests."""
    messages = [row for file in data.glob("longmemeval/*/messages.jsonl") for row in rows(file)]
    turns = {row["content"] for row in messages if row["role"] == "user"}
    posts = [row["text"] for name in NAME_SETS for row in rows(data / "extraction" / f"names-{name}.jsonl")]
    texts = [*(chunk for turn in turns for chunk in chunks(turn)), *(" ".join(post.split()) for post in posts)]
    return {digest(text): text for text in texts}
