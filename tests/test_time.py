"""What was known when, and what was true when."""

import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from graphmem import InvalidInputError, NotFoundError, ScopeError
from graphmem.domain import times

WILLIAM, ANA, GLOBEX, SHERIFF = ("PERSON", "William"), ("PERSON", "Ana"), ("ORG", "Globex"), ("ROLE", "Sheriff")


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


def holders(memory, **when):
    return [relation.source for relation in memory.get_entity_relationships(SHERIFF, **when)]


@pytest.mark.parametrize("way", [1, -1])
def test_a_title_holds_for_its_period_whatever_the_order_of_writes(memory, way):
    for title, known_at in [("Duke of Cambridge", "2011"), ("Prince of Wales", "2022")][::way]:
        memory.set_attribute(WILLIAM, "title", title, known_at=known_at)
    assert memory.get_entity(WILLIAM).attributes == {"title": "Prince of Wales"}
    assert memory.get_entity(WILLIAM, as_of="2015").attributes == {"title": "Duke of Cambridge"}
    with pytest.raises(NotFoundError):
        memory.get_entity(WILLIAM, as_of="2010")
    assert [(entry.value, entry.valid_from, entry.valid_until) for entry in memory.history(WILLIAM, "title")] == [
        ("Duke of Cambridge", year(2011), year(2022)),
        ("Prince of Wales", year(2022), None),
    ]


def test_a_reveal_is_hidden_until_its_very_instant(memory):
    john, moment = memory.add_entity("PERSON", "Little John", known_at="1190"), year(1191)
    memory.relate(john, "same_as", ("PERSON", "Reynold Greenleaf"), known_at=moment)
    assert memory.identities(john, as_of=moment - timedelta(microseconds=1)) == []
    assert [entity.name for entity in memory.identities(john, as_of=moment)] == ["Reynold Greenleaf"]


def test_a_role_has_one_holder_on_the_first_day_of_every_term(memory):
    terms = [(f"Holder {n * n % 7}", 1800 + 4 * n) for n in range(40)]
    for name, start in random.Random(1).sample(terms, len(terms)):
        memory.relate(("PERSON", name), "holds", SHERIFF, valid_from=year(start))
    assert [holders(memory, valid_at=year(start)) for _, start in terms] == [[name] for name, _ in terms]


def test_a_shared_role_ends_nobody(memory):
    memory.relate(ANA, "holds", SHERIFF)
    memory.relate(WILLIAM, "holds", SHERIFF, shared=True)
    assert holders(memory) == ["Ana", "William"]


def test_a_relation_said_twice_is_one_and_said_after_its_end_is_a_second_period(memory):
    memory.relate(ANA, "works_at", GLOBEX, properties={"role": "clerk"}, known_at="2010")
    memory.relate(ANA, "works at", GLOBEX, properties={"role": "chief"}, known_at="2012")
    (relation,) = memory.get_entity_relationships(ANA)
    assert (len(relation.origins), relation.properties) == (2, {"role": "chief"})
    memory.unrelate(ANA, "works_at", GLOBEX, known_at="2014")
    assert memory.get_entity_relationships(ANA) == []
    memory.relate(ANA, "works_at", GLOBEX, known_at="2016")
    assert [period.valid_until for period in memory.history(ANA, "works_at")] == [year(2014), None]


def test_an_ending_learned_today_ends_an_undated_statement(memory):
    memory.relate(ANA, "works_at", GLOBEX)
    assert memory.unrelate(ANA, "works_at", GLOBEX, at="2024").valid_until == year(2024)
    assert memory.get_entity_relationships(ANA) == []
    assert memory.history(ANA)[0].valid_until == year(2024)


def test_no_relation_ends_another(memory):
    memory.relate(ANA, "works_at", GLOBEX)
    memory.relate(ANA, "works_at", ("ORG", "Chess club"))
    memory.relate(WILLIAM, "manages", ANA)
    assert len(memory.get_entity_relationships(ANA, type="WORKS_AT")) == 2
    assert [relation.source for relation in memory.get_entity_relationships(ANA, direction="in")] == ["William"]
    assert memory.neighbors(WILLIAM).relations == memory.path(ANA, WILLIAM) == memory.path(WILLIAM, ANA)


def test_a_value_that_comes_back_is_current_and_history_has_them_all(memory):
    for count in (120, 125, 120):
        memory.set_attribute(GLOBEX, "head count", count)
    assert memory.get_entity(GLOBEX).attributes == {"head count": 120}
    assert [entry.value for entry in memory.history(GLOBEX)] == [120, 125, 120]
    memory.set_attribute(GLOBEX, "head count", None)
    assert memory.get_entity(GLOBEX).attributes == {}


def test_an_expired_value_uncovers_the_one_before(memory):
    memory.set_attribute(ANA, "home", "Porto", valid_from="2000")
    memory.set_attribute(ANA, "home", "Oslo", valid_from="2005", valid_until="2006")
    assert [entry.value for entry in memory.history(ANA)] == ["Porto", "Oslo", "Porto"]
    assert memory.get_entity(ANA, valid_at="2006").attributes == {"home": "Porto"}


def test_a_write_dated_in_the_future_waits_and_does_not_move_the_clock(memory):
    memory.store("The launch happened.", known_at="2999")
    stamps = [memory.add_entity("ORG", f"Firm {n}").created_at for n in range(3)]
    assert stamps[0] < stamps[1] < stamps[2] < year(2999)
    assert (memory.stats().memories, memory.stats(as_of="3000").memories) == (0, 1)


def test_a_view_as_of_a_time_sees_no_later_and_cannot_write(memory):
    memory.add_entity("ORG", "Later", known_at="2020")
    view = memory.view(as_of="2015")
    assert view.get_entities(as_of="2030") == view.view(as_of="2030").get_entities() == []
    for write in (lambda: view.store("x"), lambda: view.forget(entity=("ORG", "Later")), lambda: view.add_facts([])):
        with pytest.raises(ScopeError, match="read-only"):
            write()


@pytest.mark.parametrize("moment", [datetime.min, datetime.max, datetime(1969, 12, 31, 23, 59, 59, 1)])  # noqa: DTZ001, DTZ901
def test_the_years_1_to_9999_come_back_exactly(memory, moment):
    moment = moment.replace(tzinfo=UTC)
    memory.relate(ANA, "knows", WILLIAM, known_at=moment)
    assert memory.get_entity_relationships(ANA, as_of=moment)[0].known_at == moment


@pytest.mark.parametrize(
    "when",
    [
        "2015-06",
        "2015-06-01",
        "1 June 2015",
        "June 1st, 2015",
        "jun 2015",
        "2015/06/01",
        "2015-06-01T02:00+02:00",
        date(2015, 6, 1),
        datetime(2015, 6, 1, 1, tzinfo=timezone(timedelta(hours=1))),
    ],
)
def test_a_time_can_be_spelled_in_many_ways(when):
    assert times.parse(when) == datetime(2015, 6, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        (datetime(2015, 6, 1), "no time zone"),  # noqa: DTZ001
        ("03/04/2015", "ambiguous"),
        ("1 June 15", "four-digit"),
        ("1 June 2015 9:00 CST", "offset"),
        ("soon", "not a date"),
        (2015, "must be a datetime"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_reason(when, reason):
    with pytest.raises(InvalidInputError, match=reason):
        times.parse(when)
