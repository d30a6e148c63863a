import random
from datetime import datetime

import pytest

from graphmem import Memory, NotFoundError

ANN, BOB, CY, DEE = (("PERSON", name) for name in ("Ann", "Bob", "Cy", "Dee"))


@pytest.fixture
def memory(user):
    return Memory(user_id=user, extractor=None)


def counted(overview):
    return [(entity.name, entity.memories, entity.relations) for entity in overview.entities]


def without_ids(overview):
    """What an overview says, in a form that two spaces can share."""
    names = {entity.id: entity.name for entity in overview.entities}
    return (
        counted(overview),
        [(relation.text, relation.known_at) for relation in overview.relations],
        [(names[pair.source_id], names[pair.target_id], pair.memories) for pair in overview.together],
        overview.first_known_at,
        overview.last_known_at,
    )


def test_an_empty_space_has_an_empty_overview(memory):
    assert without_ids(memory.overview()) == ([], [], [], None, None)


def test_the_most_connected_come_first_and_ties_go_by_name(memory):
    memory.add_entity(*DEE, known_at="2019")
    memory.relate(CY, "knows", BOB, known_at="2020")
    memory.relate(CY, "knows", ANN, known_at="2021")
    memory.store("They had lunch", entities=[CY, ANN, BOB], known_at="2022")

    overview = memory.overview()
    assert counted(overview) == [("Cy", 1, 2), ("Ann", 1, 1), ("Bob", 1, 1), ("Dee", 0, 0)]
    assert (overview.first_known_at.year, overview.last_known_at.year) == (2019, 2022)
    entities, relations, together, *_ = without_ids(memory.overview(limit=2))
    assert (len(entities), [text for text, _ in relations], together) == (2, ["Cy knows Ann"], [("Cy", "Ann", 1)])
    assert memory.overview(limit=0).entities == []


def test_a_relation_counts_once_and_only_while_it_holds(memory):
    memory.relate(ANN, "spouse_of", BOB, known_at="2020")
    memory.relate(BOB, "spouse_of", ANN, known_at="2021")
    memory.unrelate(ANN, "spouse_of", BOB, known_at="2023")

    assert counted(memory.overview(as_of="2022")) == [("Ann", 0, 1), ("Bob", 0, 1)]
    assert len(memory.overview(valid_at="2022").relations) == 1
    assert counted(memory.overview()) == [("Ann", 0, 0), ("Bob", 0, 0)]
    assert memory.overview().relations == []


def test_around_an_entity_are_those_related_to_it_or_mentioned_with_it(memory):
    memory.relate(DEE, "knows", BOB)
    memory.relate(BOB, "knows", ANN)
    memory.store("They had lunch", entities=[DEE, CY])

    assert counted(memory.overview("Dee")) == [("Dee", 1, 1), ("Bob", 0, 2), ("Cy", 1, 0)]
    assert counted(memory.overview("Ann", limit=1)) == [("Ann", 0, 1)]
    with pytest.raises(NotFoundError):
        memory.overview(DEE, as_of="2000")


def test_a_crowded_memory_gives_a_readable_number_of_pairs(memory):
    memory.store("Everyone came", entities=[("PRODUCT", f"Robot {number}") for number in range(30)])
    assert 29 <= len(memory.overview().together) <= 60


@pytest.mark.parametrize("seed", range(3))
def test_hidden_writes_change_nothing(user, seed):
    chance = random.Random(seed)
    full, clean = (Memory(user_id=user, project=project, extractor=None) for project in ("full", "clean"))
    writes = []
    for day in range(150):
        hidden = chance.choice([{}, {"scope": "secret"}, {"known_at": "2025"}])
        # The hidden writes make hubs of entities that the visible ones hardly touch.
        a, b, c = (f"Part {n}" for n in chance.sample(range(10, 24) if hidden else range(16), 3))
        if chance.random() < 0.3:
            row = {"text": "They were tested", "entities": [("PRODUCT", name) for name in (a, b, c)]}
        else:
            row = {"source": a, "source_type": "PRODUCT", "type": "part_of", "target": b, "target_type": "PRODUCT"}
        writes.append((hidden, {**row, "known_at": f"{1800 + day}", **hidden}))
    for memory, rows in (full, [row for _, row in writes]), (clean, [row for hidden, row in writes if not hidden]):
        memory.store_many(row for row in rows if "text" in row)
        memory.add_facts(row for row in rows if "text" not in row)

    for around in None, clean.overview().entities[0].name:
        for limit in 1, 2, 5, 100:
            seen, expected = (memory.overview(around, limit=limit, as_of="2024") for memory in (full, clean))
            assert without_ids(seen) == without_ids(expected)


def test_finding_gives_those_that_a_name_could_mean_first_and_the_most_mentioned_first(memory):
    richard = memory.add_entity("PERSON", "Richard of the Lion's Heart", aliases=["King Richard"])
    chapter, allan = ("CONCEPT", "King Richard Comes"), ("PERSON", "Allan a Dale")
    kim, lee = ("PERSON", "David Kim"), ("PERSON", "David Lee")
    memory.store("One", entities=[richard, chapter, allan, kim, lee])
    memory.store("Two", entities=[chapter, lee])

    def found(name, **options):
        return [(entity.name, entity.memories) for entity in memory.find_entities(name, **options)]

    assert found("king richard") == [(richard.name, 1), ("King Richard Comes", 2)]
    assert found("Allan-a-Dale") == found("llan") == [("Allan a Dale", 1)]
    assert found("Dave") == found("dav") == [("David Lee", 2), ("David Kim", 1)]
    assert found("Dave", limit=1) == [("David Lee", 2)]
    assert found("Dave", as_of="2000") == found("?") == []


@pytest.mark.parametrize(("zone", "moment"), [("America/Denver", "0001-01-01T00:00Z"), ("+14:00", "9999-12-31T23:00Z")])
def test_the_first_and_last_days_that_can_be_written_are_shown_in_any_zone(user, zone, moment):
    memory = Memory(user_id=user, timezone=zone)
    memory.relate(ANN, "knows", BOB, known_at=moment)
    view = memory.view(as_of=moment)
    assert view.overview().first_known_at == view.as_of == datetime.fromisoformat(moment)
