"""Score a reader on a part of each set that it was not trained on: `python -m training.score DATA`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from graphmem.extraction import Extraction, LocalExtractor, Passage
from graphmem.extraction.claims import believed
from graphmem.extraction.reader import WEIGHTS, Reader
from training import examples, sources
from training.examples import PRONOUNS, Part
from training.passes import own_lines
from training.sources import Row

_SAID_AT = datetime(2024, 6, 1, tzinfo=UTC)
_TYPES = ("PERSON", "ORG", "LOCATION")
_PERSONA_TURNS = 1000
# Each of our types and keys as a KnowledgeNet property, and whether that points the other way.
_AS_PROPERTY = {
    "WORKS_AT": ("EMPLOYEE_OR_MEMBER_OF", False),
    "MEMBER_OF": ("EMPLOYEE_OR_MEMBER_OF", False),
    "SPOUSE_OF": ("SPOUSE", False),
    "LOCATED_IN": ("HEADQUARTERS", False),
    "PART_OF": ("SUBSIDIARY_OF", False),
    "OWNS": ("SUBSIDIARY_OF", True),
    "home": ("PLACE_OF_RESIDENCE", False),
    "birthplace": ("PLACE_OF_BIRTH", False),
    "STUDIED_AT": ("EDUCATED_AT", False),
    "PARENT_OF": ("CHILD_OF", True),
    "FOUNDED": ("FOUNDED_BY", True),
}


def _read(weights: Path, rows: Sequence[Row], speaker: str | None = None) -> Iterator[tuple[Row, Extraction]]:
    passages = [Passage(row["text"], _SAID_AT, speaker=speaker) for row in rows]
    return zip(rows, LocalExtractor(weights).extract(passages), strict=True)


def _triples(found: Extraction) -> list[tuple[str, str, str]]:
    relations = [(r.source.words, r.type, r.target.words) for r in found.relations if r.source and r.target]
    return relations + [(each.entity.words, each.key, str(each.value)) for each in found.attributes]


def _shares(counts: Counter[str], prefix: str = "") -> str:
    right, found, hit, wanted = (counts[prefix + key] for key in ("right", "found", "hit", "wanted"))
    precision, recall = right / max(found, 1), hit / max(wanted, 1)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return f"precision {precision:.3f} of {found}, recall {recall:.3f} of {wanted}, F1 {f1:.3f}"


def names(weights: Path, rows: Sequence[Row]) -> str:
    """Compares each text's set of people, places and organisations, apart from handles and hashtags."""
    counts: Counter[str] = Counter()
    for row, found in _read(weights, rows):
        handles = set(re.findall(r"[@#](\w+)", row["text"].casefold()))
        sides = [(row["text"][a:b], type) for a, b, type in row["names"]], [(n.words, n.type) for n in found.names]
        folded = ([(words.casefold().removeprefix("the "), type) for words, type in side] for side in sides)
        wanted, got = ({n for n in side if n[1] in _TYPES and n[0].lstrip("@# ") not in handles} for side in folded)
        counts.update(right=len(wanted & got), hit=len(wanted & got), found=len(got), wanted=len(wanted))
    return _shares(counts)


def knowledgenet(weights: Path, rows: Sequence[Row]) -> str:
    """Precision of facts, and recall of the properties that join two names, where a sentence was checked for them."""
    counts: Counter[str] = Counter()
    for row, found in _read(weights, rows):
        organisations = {name.words for name in found.names if name.type == "ORG"}
        for property in {each for each, _ in _AS_PROPERTY.values()}.intersection(row["checked"]):
            labelled = [fact for fact in row["facts"] if fact["type"] == property]
            wanted = [tuple(row["text"][slice(*fact[end])] for end in ("subject", "object")) for fact in labelled]
            wanted = [pair for pair in wanted if PRONOUNS.isdisjoint(end.casefold() for end in pair)]
            wanted += [pair[::-1] for pair in wanted if property == "SPOUSE"]
            got = {(a, b) for a, type, b in _triples(found) if _AS_PROPERTY.get(type) == (property, False)}
            got |= {(b, a) for a, type, b in _triples(found) if _AS_PROPERTY.get(type) == (property, True)}
            needed = {"HEADQUARTERS": 1, "SUBSIDIARY_OF": 2}.get(property, 0)
            got = {pair for pair in got if organisations.issuperset(pair[:needed])}
            right = sum(any(all(map(_alike, pair, other)) for other in wanted) for pair in got)
            named = any(a[0].isupper() and b[0].isupper() for a, b in wanted)
            counts.update(right=right, found=len(got), wanted=named, hit=named and right > 0)
    return _shares(counts)


def _alike(a: str, b: str) -> bool:
    return a.casefold() in b.casefold() or b.casefold() in a.casefold()


def persona(weights: Path, rows: Sequence[Row]) -> str:
    """The share of turns that give a fact with the start of the labelled value's last word."""
    hits = sum(
        any(row["value"].split()[-1][:5] in f"{type} {value}".casefold() for _, type, value in _triples(found))
        for row, found in _read(weights, rows, "Sam Doe")
    )
    return f"recall {hits / len(rows):.3f} of {len(rows)}"


def own(weights: Path, data: Path, part: Part) -> Iterator[str]:
    """Scores the believed claims on our own examples, by file and by kind. Objects need only overlap."""
    reader, counts = Reader(weights), Counter[str]()
    for file, lines in own_lines(data, part).items():
        for example in map(examples.example, lines):
            earlier = example.text[: max(example.own_from - 1, 0)]
            claims = believed(reader.read(example.text[example.own_from :], earlier))
            got = [(c.subject, c.kind, c.state == "over", c.object) for c in claims if c.kind in example.checked]
            facts = [fact for fact in example.facts if fact.kinds[0] not in ("from", "until")]
            wanted = [(fact.subject, fact.kinds[0], fact.states == ("over",), fact.object) for fact in facts]
            for total, matched, these, those in (("found", "right", got, wanted), ("wanted", "hit", wanted, got)):
                for subject, kind, over, object in these:
                    who = subject and subject.of(example.text)
                    same = [o for s, *rest, o in those if rest == [kind, over] and (s and s.of(example.text)) == who]
                    for group in ("all", f"file {file}", "endings" if over else f"kind {kind}"):
                        counts.update({f"{group}:{total}": 1, f"{group}:{matched}": any(map(object.overlaps, same))})
    for group in sorted({key.partition(":")[0] for key in counts}):
        yield f"{group}: {_shares(counts, f'{group}:')}"


def report(weights: Path, data: Path, part: Part) -> Iterator[str]:
    """A line for each figure."""
    folder = data / "extraction"
    for name in ("web", "twitter", "wnut17"):
        yield f"names, {name}: {names(weights, sources.rows(folder / f'names-{name}.jsonl', part))}"
    yield f"KnowledgeNet: {knowledgenet(weights, sources.rows(folder / 'knowledgenet.jsonl', part))}"
    yield f"PersonaExt: {persona(weights, sources.rows(folder / 'persona.jsonl', part)[:_PERSONA_TURNS])}"
    yield from (f"our examples, {line}" for line in own(weights, data, part))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--weights", type=click.Path(exists=True, path_type=Path), default=WEIGHTS, help="[default: ours]")
@click.option("--part", type=click.Choice(["tune", "test"]), default="test", show_default=True)
def main(data: Path, weights: Path, part: Part) -> None:
    """Score the reader on the sets in DATA and on our own examples."""
    for line in report(weights, data, part):
        click.echo(line)


if __name__ == "__main__":
    main()
