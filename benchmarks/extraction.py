"""Score extraction on Re-DocRED: typed names, links from short names, and the relations that map onto ours.

    python benchmarks/extraction.py re-docred.jsonl

Each document is stored in a space of its own, with no title, so the figures are those of `Memory.store`.
The extractor was trained on the first half of the file. Re-DocRED was labelled by Tan et al. (2022).
"""

import argparse
import json
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from graphmem import Database, Memory

TYPES = ("PERSON", "ORG", "LOCATION")
SHORT = ("title", "part", "nickname")
# Each of their relations as ours, and whether it points the other way.
MAPPED = {
    "located in the administrative territorial entity": ("LOCATED_IN", False),
    "contains administrative territorial entity": ("LOCATED_IN", True),
    "country": ("LOCATED_IN", False),
    "continent": ("LOCATED_IN", False),
    "location": ("LOCATED_IN", False),
    "located on terrain feature": ("LOCATED_IN", False),
    "headquarters location": ("LOCATED_IN", False),
    "capital of": ("LOCATED_IN", False),
    "part of": ("PART_OF", False),
    "has part": ("PART_OF", True),
    "parent organization": ("PART_OF", False),
    "subsidiary": ("PART_OF", True),
    "owned by": ("OWNS", True),
    "employer": ("WORKS_AT", False),
    "spouse": ("SPOUSE_OF", False),
}
RELATIONS = sorted({ours for ours, _ in MAPPED.values()})

Document = dict[str, Any]


def labelled(document: Document, name: str) -> set[int]:
    """The labelled entities that go by this name. The labels give "the United States" with its article or without."""

    def bare(words: str) -> str:
        return words.casefold().removeprefix("the ")

    return {i for i, entity in enumerate(document["entities"]) if bare(name) in map(bare, entity["names"])}


def score_names(document: Document, found: set[tuple[str, str]], counts: Counter[str]) -> None:
    wanted = {(name.casefold(), e["type"]) for e in document["entities"] for name in e["names"]}
    wanted = {pair for pair in wanted if pair[1] in TYPES}
    found = {(words.casefold(), type) for words, type in found if type in TYPES}
    counts.update({"names right": len(found & wanted), "names found": len(found), "names": len(wanted)})


def score_links(document: Document, links: list[tuple[str, str]], counts: Counter[str]) -> None:
    """A link can be judged only when both of its names are labelled.

    The labels often leave a short name on its own, as with "Swift" in a text about Taylor Swift. Such links
    count as wrong, and are also counted apart, since the labels give the name to nobody else.
    """
    for words, name in links:
        short, full = labelled(document, words), labelled(document, name)
        counts["links found" if short and full else "links unjudged"] += 1
        counts["links right"] += bool(short & full)
        if short and full and not short & full:
            entities = [document["entities"][i] for i in (*short, *full)]
            alone = all({words.casefold()} == set(map(str.casefold, document["entities"][i]["names"])) for i in short)
            counts["links left apart"] += alone and len({entity["type"] for entity in entities}) == 1


def score_relations(document: Document, found: set[tuple[str, str, str]], counts: Counter[str]) -> None:
    """A relation with an end that is not labelled counts as wrong."""
    wanted = set()
    for relation in document["relations"]:
        if relation["type"] in MAPPED:
            type, backwards = MAPPED[relation["type"]]
            ends = relation["source"], relation["target"]
            wanted.add((type, *(sorted(ends) if type == "SPOUSE_OF" else ends[:: -1 if backwards else 1])))
    hit = set()
    for source, type, target in found:
        if type in RELATIONS:
            pairs = [(a, b) for a in labelled(document, source) for b in labelled(document, target)]
            right = wanted & {(type, *(sorted(pair) if type == "SPOUSE_OF" else pair)) for pair in pairs}
            hit |= right
            counts.update({f"{type} found": 1, f"{type} right": bool(right)})
    counts.update(f"{type} hit" for type, *_ in hit)
    counts.update(type for type, *_ in wanted)


def report(title: str, counts: Counter[str]) -> None:
    def share(part: str, whole: str, kinds: list[str]) -> str:
        top, bottom = (sum(counts[f"{kind} {what}".strip()] for kind in kinds) for what in (part, whole))
        return f"{top / max(bottom, 1):.3f} ({top}/{bottom})"

    f1 = 2 * counts["names right"] / max(counts["names found"] + counts["names"], 1)
    print(title)
    print(f"  typed names  F1 {f1:.3f}  P {share('right', 'found', ['names'])}  R {share('right', '', ['names'])}")
    print(f"  short links  P {share('right', 'found', ['links'])}, {counts['links unjudged']} not labelled")
    counts = counts + Counter({"links decided": counts["links found"] - counts["links left apart"]})
    print(f"    without the short names that the labels leave alone  P {share('right', 'decided', ['links'])}")
    for name, kinds in [("relations", RELATIONS), *((f"  {type}", [type]) for type in RELATIONS)]:
        print(f"  {name:12} P {share('right', 'found', kinds)}  R {share('hit', '', kinds)}")


def measure(documents: list[Document], uri: str | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    user = f"benchmark-{uuid.uuid4().hex}"
    try:
        for number, document in enumerate(documents):
            with Memory(uri, user_id=user, project=str(number)) as memory:
                stored = memory.store(document["text"])
            links = [(mention.words, mention.name) for mention in stored.mentions if mention.rule in SHORT]
            relations = {(f.source, f.type, f.target) for f in stored.facts if f.kind == "relation"}
            score_names(document, {(mention.words, mention.type) for mention in stored.mentions}, counts)
            score_links(document, links, counts)
            score_relations(document, relations, counts)
    finally:
        Database(uri).erase(user)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="Re-DocRED as JSON Lines")
    parser.add_argument("--uri", help="the Neo4j to use, instead of the local one")
    options = parser.parse_args()
    with options.data.open(encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    half = len(documents) // 2
    first, second = measure(documents[:half], options.uri), measure(documents[half:], options.uri)
    report(f"first {half} documents, used for tuning", first)
    report(f"last {len(documents) - half} documents", second)
    report("all", first + second)


if __name__ == "__main__":
    main()
