"""Names are looked up in an index of every scope, which must not let a hidden one bear on a query or a link."""

import os
import random

import pytest
from waiting import at_once

from graphmem import Memory

WORDS = "José Jose Muñoz Munoz O'Brien Brien Dave David Kim Dave-Kim D. The Acme General Motors Corp Inc of Jr Mr. (1)"
ROUNDS = 6 * int(os.environ.get("GRAPHMEM_TEST_EXAMPLES", "1"))


def name(chance):
    return " ".join(chance.choices(WORDS.split(), k=chance.choice([1, 2, 2, 2, 3, 3, 4])))


def declarations(chance, count):
    return [{"type": chance.choice(["PERSON", "ORG"]), "name": name(chance)} for _ in range(count)]


def observed(memory, texts):
    for text in texts:
        found = memory.recall(f"What did {text} do?")
        yield [(entity.type, entity.name) for entity in found.entities], [(m.score, m.via) for m in found.memories]
        stored = memory.store(f"{text} called about the invoice.")
        yield [(mention.words, mention.type, mention.name, mention.rule) for mention in stored.mentions]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_hidden_names_change_no_query_and_no_link(user, seed):
    chance = random.Random(seed)
    visible = declarations(chance, 6)
    shortened = [row["name"].split()[part] for row in visible for part in (slice(1), slice(-1), slice(-1, None))]
    texts = [chance.choice(["", "", "Mr. ", "The "]) + " ".join(words) for words in shortened if words]
    hidden = declarations(chance, 150) + [row | {"aliases": [name(chance)]} for row in visible]
    plain, crowded = Memory(user_id=user), Memory(user_id=user, project="crowded")
    crowded.add_facts(hidden, scope="secret")
    for memory in (plain, crowded):
        memory.add_facts(visible)
    among_hidden, alone = at_once(list, [observed(crowded, texts), observed(plain, texts)])
    assert among_hidden == alone
