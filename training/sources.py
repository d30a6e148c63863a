"""The public data sets as examples. README.md credits them, and gives the shape of their files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphmem.extraction.pieces import KINDS, NAME_TYPES, Span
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
# Each KnowledgeNet property as our kinds, whether it points the other way, and the kinds that checking it rules out.
_PROPERTIES: dict[str, tuple[tuple[str, ...], bool, tuple[str, ...]]] = {
    "EMPLOYEE_OR_MEMBER_OF": (("works_at", "member_of"), False, ("works_at", "member_of")),
    "CEO": (("works_at",), True, ()),
    "POLITICAL_AFFILIATION": (("member_of",), False, ()),
    "PLACE_OF_RESIDENCE": (("home",), False, ("home",)),
    "PLACE_OF_BIRTH": (("birthplace",), False, ("birthplace",)),
    "DATE_OF_BIRTH": (("birthday",), False, ("birthday",)),
    "SPOUSE": (("spouse",), False, ("spouse",)),
    "EDUCATED_AT": (("school",), False, ("school",)),
    "CHILD_OF": (("parent",), False, ("parent", "child")),
    "HEADQUARTERS": (("located_in",), False, ()),
    "FOUNDED_BY": (("founded",), True, ("founded",)),
    "SUBSIDIARY_OF": (("part_of",), False, ("part_of",)),
}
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
        ruled_out = [kind for each in row["checked"] if each in _PROPERTIES for kind in _PROPERTIES[each][2]]
        found = Example(text, unnamed=(None, *NAME_TYPES), checked=_PERSONAL.union(ruled_out))
        for fact in row["facts"]:
            if fact["type"] in _PROPERTIES:
                kinds, backwards, _ = _PROPERTIES[fact["type"]]
                subject, object = (Span(*fact[end]) for end in ("subject", "object")[:: -1 if backwards else 1])
                found.facts.append(in_order(Fact(subject, kinds, object)))
        # Where a sentence gives the name as well as a pronoun, the fact is learned of the name.
        named = {fact[1:] for fact in found.facts if not _is_pronoun(text, fact.subject)}
        found.facts = [f for f in found.facts if not (_is_pronoun(text, f.subject) and f[1:] in named)]
        found.facts = [f for f in found.facts if f.subject != f.object]
        yield found


def _is_pronoun(text: str, span: Span | None) -> bool:
    return span is not None and span.of(text).lower() in PRONOUNS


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
