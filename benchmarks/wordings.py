"""Score `Memory.store` on everyday wordings: notes, minutes, emails and chat.

    python benchmarks/wordings.py [FILE] [--show]

Each case is a few texts, stored in order in an empty space, with the entities and facts that a reader would
take from them. The cases are model-labelled. They were written before they were run.
"""

import argparse
import json
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from graphmem import Database, Memory, Relation

WRITTEN = datetime(2026, 6, 15, 12, tzinfo=UTC)


def line(relation: Relation) -> str:
    """Such as "Ana WORKS_AT Acme as nurse from 2020-01-01"."""
    ends = relation.source, relation.target
    source, target = sorted(ends) if relation.type in ("SAME_AS", "SPOUSE_OF") else ends
    role = f" as {relation.properties['role'].lower()}" if "role" in relation.properties else ""
    start = f" from {relation.valid_from:%Y-%m-%d}" if relation.valid_from else ""
    return f"{source} {relation.type} {target}{role}{start}"


def learned(memory: Memory, case: dict[str, Any]) -> tuple[set[str], set[str]]:
    """The entities other than roles and the speaker, and the facts that hold after the last text."""
    for minutes, text in enumerate(case["texts"]):
        memory.store(text, speaker=case["speaker"], known_at=WRITTEN + timedelta(minutes=minutes))
    today = WRITTEN + timedelta(days=1)
    entities: set[str] = set()
    facts: set[str] = set()
    for entity in memory.get_entities():
        if entity.type != "ROLE" and entity.name != case["speaker"]:
            entities.add(f"{entity.type} {entity.name}")
        relations = memory.get_entity_relationships(entity, valid_at=today)
        facts.update(map(line, relations))
        roles = {str(relation.properties.get("role")).lower() for relation in relations}
        for key, value in memory.get_entity(entity, valid_at=today).attributes.items():
            # The title that comes with a role is scored as that role.
            if key != "title" or value.lower() not in roles:
                facts.add(f"{entity.name}.{key}={value}")
    return entities, facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", default=Path(__file__).with_suffix(".jsonl"))
    parser.add_argument("--show", action="store_true", help="print what each failing case lacks and adds")
    parser.add_argument("--uri", help="the Neo4j to use, instead of the local one")
    options = parser.parse_args()
    cases = [json.loads(row) for row in options.data.read_text(encoding="utf-8").splitlines()]
    counts: Counter[str] = Counter()
    user = f"benchmark-{uuid.uuid4().hex}"
    try:
        for number, case in enumerate(cases):
            with Memory(options.uri, user_id=user, project=str(number)) as memory:
                results = learned(memory, case)
            faults = []
            for kind, result in zip(("entities", "facts"), results, strict=True):
                found, wanted = ({each.casefold() for each in listed} for listed in (result, case[kind]))
                counts.update({kind: len(wanted), f"{kind} found": len(found), f"{kind} right": len(found & wanted)})
                counts[f"{kind} exact"] += found == wanted
                faults += [*(f"- {each}" for each in wanted - found), *(f"+ {each}" for each in found - wanted)]
            counts["passed"] += not faults
            if faults and options.show:
                print(" >> ".join(case["texts"]), *sorted(faults), sep="\n    ")
    finally:
        Database(options.uri).erase(user)
    print(f"cases with exactly the expected entities and facts: {counts['passed']}/{len(cases)}")
    for kind in ("entities", "facts"):
        right = counts[f"{kind} right"]
        print(
            f"  {kind:8}  exact in {counts[f'{kind} exact']}/{len(cases)} cases"
            f"  P {right}/{counts[f'{kind} found']}  R {right}/{counts[kind]}"
        )


if __name__ == "__main__":
    main()
