"""Random histories give the same answers from Neo4j and from the model in reference.py."""

import uuid

import pytest
from histories import ENTITIES, Write, day, days, examples, forgets, grants, histories, play, structured, tagged
from hypothesis import given
from hypothesis import strategies as st
from reference import DAWN, NEVER, SHORT_NAMES, Model, View, key_of
from waiting import at_once

from graphmem import Memory, NotFoundError
from graphmem.extraction import Extraction, Name


def key(type, name):
    return key_of((type, name))


def triple(relation):
    ends = [key(relation.source_type, relation.source), key(relation.target_type, relation.target)]
    source, target = sorted(ends) if relation.type == "SAME_AS" else ends
    return source, relation.type, target


def during(fact, moment):
    start = fact.valid_from or (fact.known_at if fact.kind == "relation" else DAWN)
    return start <= moment < (fact.valid_until or NEVER)


class ShortNames:
    def extract(self, passages):
        return (Extraction([Name(one.text, "PERSON")] if one.text in SHORT_NAMES else []) for one in passages)


short_names = st.builds(
    lambda write, text: Write("store", write.arguments | {"text": text, "entities": [], "known_at": day(9)}),
    tagged,
    st.sampled_from(list(SHORT_NAMES)),
)
readers = st.lists(st.tuples(grants, days, days), min_size=2, max_size=2)


@examples(25)
@given(histories(*[structured] * 6, tagged, forgets), readers)
def test_neo4j_agrees_with_the_model(neo4j, history, readers):
    compare(history, readers)


@examples(10)
@given(histories(structured), histories(short_names, forgets), grants)
def test_text_that_is_linked_by_an_alias_or_a_short_name_agrees_too(neo4j, facts, texts, grant):
    boss = {"type": "PERSON", "name": "David Lee", "aliases": ["Boss"], "known_at": day(1), "scope": ["a", "b"]}
    compare([Write("add_entity", boss), *facts[:8], *texts], [(grant, day(9), day(9))])


def compare(history, readers):
    user = uuid.uuid4().hex

    def open_memory(scopes):
        return Memory(user_id=user, scopes=scopes, extractor=ShortNames())

    results, model = play(open_memory, history), Model(history)
    assert {number: results[number] for number in model.counts} == model.counts

    def check(reader):
        grant, as_of, valid_at = reader
        agree(open_memory(grant).view(as_of=as_of), View(model, grant, as_of), valid_at)

    at_once(check, [*readers, (["*"], day(20), day(20))])


def agree(memory, view, moment):
    expected, relations = view.entities(), view.relations(moment)
    found = {key(entity.type, entity.name): entity for entity in memory.get_entities()}
    assert found.keys() == expected.keys()
    assert [note.id for note in memory.get_memories()] == [said.id for said in view.of("store")]
    stats = memory.stats(valid_at=moment)
    assert (stats.entities, stats.memories, stats.relations) == (len(expected), len(view.of("store")), len(relations))
    assert stats.attributes == sum(len(view.attributes(entity, moment)) for entity in expected)

    for entity in ENTITIES[1:]:
        own = key_of(entity)
        if own not in expected:
            with pytest.raises(NotFoundError):
                memory.get_entity(entity)
            continue
        detail = memory.get_entity(entity, valid_at=moment)
        spellings, aliases, created_at = expected[own]
        assert detail.name in spellings
        assert (set(detail.aliases), detail.created_at) == (aliases, created_at)
        assert detail.attributes == view.attributes(own, moment)

        current = memory.get_entity_relationships(entity, valid_at=moment)
        assert sorted(map(triple, current)) == sorted(found for found in relations if own in found)
        mentioning = [said.id for said in view.of("store") if own in said.keys]
        assert [note.id for note in memory.get_entity_memories(entity)] == mentioning

        hops = view.hops(own, moment)
        near = memory.neighbors(entity, depth=2, valid_at=moment).entities
        assert {key(e.type, e.name): e.hops for e in near} == {other: n for other, n in hops.items() if n <= 2}
        same = {key(e.type, e.name) for e in memory.identities(entity, valid_at=moment)}
        assert same == view.hops(own, moment, "SAME_AS").keys() - {own}
        farthest = max(expected, key=lambda other: hops.get(other, 1.5))
        chain = memory.path(entity, farthest, valid_at=moment)
        assert len(chain) == hops.get(farthest, 0)
        assert relations.issuperset(map(triple, chain))

        history = memory.history(entity)
        for then in map(day, range(13)):
            values = {fact.key: fact.value for fact in history if fact.kind == "attribute" and during(fact, then)}
            assert values == view.attributes(own, then)
            ended = {triple(fact) for fact in history if fact.kind == "relation" and then < (fact.valid_until or NEVER)}
            assert ended >= {found for found in view.relations(then) if own in found}
