"""Structured writes: odd values, bulk rows and snapshots."""

import random
from functools import partial

import pytest

from graphmem import InvalidInputError, Memory, Written

ANA = ("PERSON", "Ana")


def relation(source, type, target, **more):
    return {"source": source, "source_type": "PERSON", "type": type, "target": target, "target_type": "PERSON", **more}


def attribute(entity, key, value, **more):
    return {"entity": entity, "entity_type": "PERSON", "key": key, "value": value, **more}


def current(memory, name):
    return sorted(relation.text for relation in memory.get_entity_relationships(name))


@pytest.mark.parametrize("value", [{"address": {"lines": ["1 Elm"]}}, 2**70, "007", 1.0, False, "", [], "null"])
def test_any_json_value_is_read_back_unchanged(memory, value):
    memory.set_attribute(ANA, "key", value)
    assert repr(memory.get_entity(ANA).attributes["key"]) == repr(value)


def test_a_value_that_json_would_change_is_refused(memory):
    endless = []
    endless.append(endless)
    for value in (float("nan"), {1: 2}, {"a"}, endless):
        with pytest.raises(InvalidInputError, match="value"):
            memory.set_attribute(ANA, "key", value)


@pytest.mark.parametrize("odd", ["a`b", "{x}", "$p", "a // b", "') DETACH DELETE n"])
def test_query_syntax_is_data_in_a_name_and_refused_in_a_type(memory, odd):
    memory.set_attribute(("PERSON", odd), odd, odd)
    assert memory.get_entity(odd).attributes == {odd: odd}
    for write in (lambda: memory.add_entity(odd, "x"), lambda: memory.relate(ANA, odd, ANA)):
        with pytest.raises(InvalidInputError, match="may hold only"):
            write()


ODD_TYPES = ["co-founded", "mentions", "ended", "has attribute", "alias_of", "友達"]


@pytest.mark.parametrize("type", ODD_TYPES)
def test_a_users_types_never_collide_with_graphmems_own(memory, type):
    # Neo4j takes a second or two to plan a recall for each new set of types, so every case has them all, hidden.
    memory.add_facts([relation("Bo", other, "Cy") for other in ODD_TYPES], scope="hidden")
    memory.store("A note.", entities=[("Memory", "RAM")])
    written = memory.relate(ANA, type, ("memory", "RAM"))
    assert memory.get_entity_relationships("RAM", type=type) == memory.recall("RAM").facts == [written]
    stats = memory.stats()
    assert (stats.memories, stats.entity_types, stats.relation_types) == (
        1,
        {"MEMORY": 1, "PERSON": 1},
        {written.type: 1},
    )


def test_lists_can_be_read_a_page_at_a_time(memory):
    memory.add_facts([relation("Ana", "knows", f"Zoë {n}") for n in range(5)])
    assert [entity.name for entity in memory.get_entities(search="ZOE", limit=2, offset=1)] == ["Zoë 1", "Zoë 2"]
    assert [found.target for found in memory.get_entity_relationships(ANA, offset=3)] == ["Zoë 3", "Zoë 4"]
    assert [found.target for found in memory.history(ANA, limit=1)] == ["Zoë 0"]


def test_a_row_with_an_id_is_written_once(memory):
    rows = [
        {"type": "org", "name": "Acme", "id": 1},
        relation("Ana", "knows", "Tom", id=2),
        attribute("Ana", "a", 1, id=3),
    ]
    assert memory.add_facts(rows) == Written(entities=1, relations=1, attributes=1)
    assert memory.add_facts([*rows, attribute("Ana", "a", 2, id=3)]) == Written(attributes=1, unchanged=3)


def test_a_bad_row_is_named_and_nothing_is_written(memory):
    with pytest.raises(InvalidInputError, match="row 2: valid_until must be later"):
        memory.add_facts(
            [relation("A", "knows", "B"), relation("A", "knows", "C", valid_from="2020", valid_until="2019")]
        )
    assert memory.get_entities() == []


def test_a_snapshot_ends_what_it_omits_and_a_repeat_writes_nothing(memory):
    first = [relation("Ana", "reports_to", "Bo"), relation("Tom", "works_at", "Acme"), attribute("Tom", "desk", 4)]
    second = [relation("Ana", "reports_to", "Cy")]
    memory.add_facts(first, snapshot="hr")
    assert memory.add_facts(second, snapshot="hr") == Written(relations=1, ended=3)
    assert (current(memory, "Ana"), current(memory, "Tom")) == (["Ana reports to Cy"], [])
    assert memory.get_entity("Tom").attributes == {}
    assert [entry.target for entry in memory.history("Ana")] == ["Bo", "Cy"]
    assert memory.add_facts(second, snapshot="hr") == Written(unchanged=1)
    memory.add_facts(first, snapshot="hr")
    assert (current(memory, "Ana"), memory.get_entity("Tom").attributes) == (["Ana reports to Bo"], {"desk": 4})


def test_a_snapshot_withdraws_only_what_it_said_itself(user, memory):
    rows = [relation("Ana", "knows", "Tom"), attribute("Ana", "desk", 4)]
    memory.add_facts(rows, snapshot="crm")
    memory.add_facts(rows[:1], snapshot="hr")
    Memory(user_id=user, scopes=["x"]).add_facts([relation("Ana", "knows", "Spy")], snapshot="other")
    memory.set_attribute(ANA, "desk", 5)
    memory.add_facts([], snapshot="crm")
    assert memory.add_facts([], snapshot="other") == Written()
    assert (current(memory, "Ana"), memory.get_entity(ANA).attributes) == (["Ana knows Tom"], {"desk": 5})


def test_a_snapshot_follows_changing_values_properties_and_dates(memory):
    for count in (120, 125, 120):
        memory.add_facts(
            [attribute("Ana", "n", count), relation("Ana", "knows", "Tom", properties={"n": count})], snapshot="s"
        )
        assert memory.get_entity(ANA).attributes == memory.get_entity_relationships(ANA)[0].properties == {"n": count}
    memory.add_facts([relation("Bo", "knows", "Cy", valid_from="2000")], snapshot="s")
    memory.add_facts([relation("Bo", "knows", "Cy", valid_from="2000", valid_until="2010")], snapshot="s")
    assert [entry.valid_until.year for entry in memory.history("Bo")] == [2010]


def test_a_value_that_returns_after_an_old_period_was_forgotten_holds(memory):
    for status in ("active", "on leave", "active", "on leave"):
        memory.add_facts([attribute("Ana", "status", status)], snapshot="hr")
    memory.forget(fact=memory.history("Ana", "status")[0])
    assert memory.add_facts([attribute("Ana", "status", "active")], snapshot="hr") == Written(attributes=1, ended=1)
    assert memory.get_entity("Ana").attributes == {"status": "active"}


@pytest.mark.parametrize("row, snapshot", [({}, "hr"), ({"id": "r1"}, None)])
def test_a_row_that_lost_a_scope_to_forget_can_be_written_to_it_again(user, row, snapshot):
    memory, rows = Memory(user_id=user, scopes=["a"]), [attribute("Ana", "desk", 4, scope=["a", "b"], **row)]
    for _ in range(2):
        memory.forget(scope="a")
        assert [memory.add_facts(rows, snapshot=snapshot).attributes for _ in range(2)] == [1, 0]
        assert memory.get_entity("Ana").attributes == {"desk": 4}


def test_a_space_has_a_limit_of_relation_types_and_keeps_only_the_names_in_use(memory, cypher, monkeypatch):
    def listed():
        return cypher("MATCH (s:GraphmemSpace {user_id: $user}) RETURN s.types AS types", user=memory.user_id)[0]

    monkeypatch.setattr("graphmem.domain.limits.RELATION_TYPES", 2)
    with pytest.raises(InvalidInputError, match=r"row 3: .* 2 relation types"):
        memory.add_facts([relation("Ana", type, "Tom") for type in "abc"])
    memory.add_facts([relation("Ana", "treated_for_x", "Tom"), *(relation(n, "met", "Tom") for n in ("Ana", "Eva"))])
    with pytest.raises(InvalidInputError, match="2 relation types"):
        memory.relate("Eva", "knows", "Tom")
    memory.forget(entity="Ana")
    assert listed() == {"types": ["MET"]}
    assert memory.relate("Eva", "knows", "Tom").type == "KNOWS"


def test_a_dated_value_that_returns_to_a_snapshot_holds_again(memory):
    rows = [attribute("Ana", "desk", 4, valid_from="2000")]
    for given in (rows, [], rows):
        memory.add_facts(given, snapshot="s")
    assert memory.get_entity(ANA).attributes == {"desk": 4}
    assert memory.add_facts(rows, snapshot="s") == Written(unchanged=1)


def title(value, **more):
    return attribute("Ana", "title", value, **more)


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        ([title("VP", valid_from="2024")], [title("Director", valid_from="2023")], "Director"),
        ([title("Eng", valid_from="2020"), title("VP", valid_from="2024")], [title("Eng", valid_from="2020")], "Eng"),
        ([title("Eng", valid_from="2020")], [title("Eng", valid_from="2020", valid_until="2025")], None),
        ([title("Eng", valid_from="2020"), title("VP", valid_from="2090")], [], None),
        ([title("VP")], [title("VP", scope="hr")], "VP"),
        ([title("VP", scope="hr")], [title("VP")], "VP"),
        ([title("Eng"), title("VP", scope="hr")], [title("Eng")], "Eng"),
    ],
)
def test_after_a_correction_an_attribute_is_what_its_source_now_says(user, first, second, value):
    memory = Memory(user_id=user, scopes=["hr"])
    for rows in (first, second):
        memory.add_facts(rows, snapshot="s", scope="public")
    assert [memory.get_entity(ANA, valid_at=when).attributes.get("title") for when in (None, "2091")] == [value] * 2
    assert memory.add_facts(second, snapshot="s", scope="public") == Written(unchanged=len(second))


def test_a_value_that_two_snapshots_give_outlasts_either(memory):
    for name, rows in (("a", [title("VP")]), ("b", [title("VP")]), ("b", [])):
        memory.add_facts(rows, snapshot=name)
    assert memory.get_entity(ANA).attributes == {"title": "VP"}


def test_a_corrected_start_replaces_the_wrong_one(memory):
    for start in ("2020", "2022"):
        memory.add_facts([relation("Ana", "knows", "Tom", valid_from=start)], snapshot="s")
    assert [entry.valid_from.year for entry in memory.history(ANA)] == [2022]


@pytest.mark.parametrize("start", ["2024", "2090"])
def test_a_role_goes_back_to_its_holder_when_a_snapshot_withdraws_the_successor(memory, start):
    ana, bob = (
        relation(n, "holds", "CEO", target_type="ROLE", valid_from=d) for n, d in (("Ana", "2020"), ("Bob", start))
    )
    for rows in ([ana, bob], [ana]):
        memory.add_facts(rows, snapshot="s")
    for when in (None, "2091"):
        assert [held.source for held in memory.get_entity_relationships("CEO", valid_at=when)] == ["Ana"]
    assert memory.add_facts([ana], snapshot="s") == Written(unchanged=1)


def test_a_sync_never_ends_a_row_before_that_row_was_known(memory):
    memory.add_facts([relation("Ana", "knows", "Spy")], snapshot="s", known_at="2024")
    with pytest.raises(InvalidInputError, match="oldest first"):
        memory.add_facts([], snapshot="s", known_at="2020")
    memory.add_facts([relation("Bo", "knows", "Cy", known_at="2999")], snapshot="later")
    memory.add_facts([], snapshot="later")
    assert [entity.name for entity in memory.get_entities()] == ["Ana", "Spy"]


def test_properties_that_start_later_do_not_apply_yet(memory):
    memory.add_facts([relation("Ana", "knows", "Tom", valid_from=y, properties={"since": y}) for y in ("2020", "2090")])
    assert memory.get_entity_relationships(ANA)[0].properties == {"since": "2020"}


@pytest.mark.parametrize("seed", range(4))
def test_each_page_of_an_entitys_facts_is_that_part_of_the_whole(memory, seed):
    chance = random.Random(seed)
    for _ in range(40):
        ends = chance.sample([ANA, ("PERSON", f"Zoë {chance.randrange(12)}")], 2)
        type, year = chance.choice(["knows", "manages"]), chance.choice([None, "2001", "2002", "2003", "2004"])
        details = {"scope": chance.choice(["public", "public", "hidden"]), "known_at": chance.choice([None, "2003"])}
        if chance.random() < 0.25:
            memory.unrelate(ends[0], type, ends[1], at=year, **details)
        else:
            memory.relate(
                ends[0], type, ends[1], **{chance.choice(["valid_from"] * 4 + ["valid_until"]): year}, **details
            )
    memory.set_attribute(ANA, "title", "Chair", valid_from="2002")
    reads = [
        partial(memory.history, ANA),
        partial(memory.history, ANA, "manages"),
        partial(memory.get_entity_relationships, ANA),
        partial(memory.get_entity_relationships, ANA, type="knows", direction="in"),
    ]
    for read in reads:
        whole = read()
        assert [fact for start in range(0, len(whole) + 2, 2) for fact in read(limit=2, offset=start)] == whole
